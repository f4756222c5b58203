//! Fills an empty world from a save whose numbers have been checked.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rubble_jobs::{Gathered, Pool};
use rubble_rigid::{BodyId, Motion, Pose};
use rubble_sim::change::{Crack, Wound};
use rubble_sim::fracture::{Failures, FractureRequest};
use rubble_sim::geometry::{Convex, Cuboid, Polytope};
use rubble_sim::pieces::{Collider, FragmentDef, Origin, Rubble};
use rubble_sim::statics::{Equations, ImpactLoad, LoadContext, LoadGraph, LoadGraphs, PointLoad, Sizing};
use rubble_sim::structure::{Bond, Building, Member};
use rubble_sim::support::{SavedContact, SavedSupport, WeightContext};
use rubble_sim::{Material, MemberId, PieceId, Place, ShapeKey};

use super::saved::{self, Figure, Save};
use super::v2::{Additions, MemberTraits, PieceTraits, Save as NewestSave};
use super::{Coded, Stores};
use crate::apply::{Applier, Done};
use crate::commands::inputs::check_command;
use crate::commands::{buildings, fixtures, movers};
use crate::entities::{Entities, GasLines, PieceHistory, Watched};

use crate::journal::Totals;
use crate::limits::{Checked, require};
use crate::names::{MemberNames, NameOwner};
use crate::physics::parts;
use crate::schedule::Schedule;
use crate::spec::Command;
use crate::state::State;
use crate::{Error, ObjectId, Preparation};

const PIECES_PER_CHUNK: usize = 128;

pub(super) fn pose((position, rotation): saved::Pose) -> Pose {
    Pose { position, rotation: crate::spec::unit(rotation) }
}

fn motion([velocity, spin]: saved::Motion) -> Motion {
    Motion { velocity, spin }
}

fn piece_id(id: ObjectId) -> Checked<PieceId> {
    if let ShapeKey::Piece(id) = id.key() { Ok(id) } else { Err(format!("{id:?} is not a piece")) }
}

fn place(place: saved::Place) -> Checked<Place> {
    Ok(match place {
        saved::Place::Standing => Place::Standing,
        saved::Place::Section(id) => Place::Section(piece_id(id)?),
        saved::Place::Gone => Place::Gone,
    })
}

pub(super) fn polytope((vertices, faces): &saved::Polytope) -> Checked<Polytope> {
    Polytope::from_parts(vertices.clone(), faces.clone()).ok_or_else(|| "a shape encloses nothing".to_owned())
}

fn material(materials: &[Material], index: u16) -> Checked<Material> {
    materials.get(usize::from(index)).copied().ok_or_else(|| format!("there is no material {index}"))
}

/// None for a section.
fn fragment(shape: &saved::Shape, materials: &[Material]) -> Checked<Option<FragmentDef>> {
    let saved::Shape::Solid { ref figure, material: index, kg, breakable, .. } = *shape else { return Ok(None) };
    let (polytope, collider) = match *figure {
        Figure::Box(half) => (Polytope::cuboid(half), Collider::Box),
        Figure::Hull(ref hull) => (polytope(hull)?, Collider::Hull),
        Figure::Capsule(radius_m, half_m) => (Polytope::capsule(radius_m, half_m), Collider::Capsule(radius_m, half_m)),
    };
    Ok(Some(FragmentDef::uncooked(polytope, collider, material(materials, index)?, kg, breakable)))
}

fn building(saved: &saved::Building, added: &Additions, materials: &[Material]) -> Checked<Building> {
    let member = |(saved, traits): (&saved::Member, &MemberTraits)| {
        Ok(Member {
            shape: Cuboid { pose: pose(saved.pose), half: saved.half },
            convex: saved.convex.as_ref().map(|hull| Convex::new(polytope(hull)?).map(Arc::new)).transpose()?,
            material: material(materials, saved.material)?,
            kg: saved.kg,
            sizing: saved.sizing,
            least_hit_sizing: traits.least_hit_sizing,
            damage: saved.damage,
            detailed: traits.detailed,
            breakable: traits.breakable,
            place: place(saved.place)?,
            body: None,
            last_center: saved.last_center,
            heir: saved.heir.map(piece_id).transpose()?,
            parent: traits.parent,
        })
    };
    let members = saved.members.iter().zip(&added.members).map(member).collect::<Checked<_>>()?;
    let mut building = Building::unbonded(saved.origin, members, saved.breakable);
    let bond = |&saved::Bond { owner, other, center, normal, axes, size, area_m2 }| Bond {
        owner,
        other,
        center,
        normal,
        axes,
        size,
        area_m2,
    };
    building.bond(saved.bonds.iter().map(bond).collect());
    building.cracks.extend(added.cracks.iter().map(|&(member, bond, at)| Crack { member, bond, at }));
    building.yielded.clone_from(&added.yielded);
    building.terrains.clone_from(&saved.terrains);
    for cell in &mut building.cells.all {
        let place = building.members[cell.members[0] as usize].place;
        let hidden = |&at: &u32| !saved.members[at as usize].shown && building.members[at as usize].place == place;
        cell.closed = place != Place::Gone && cell.members.iter().all(hidden);
    }
    Ok(building)
}

impl State {
    /// Any fault in the save is an `Error::Input`.
    pub(crate) fn restore(&self, newest: &NewestSave, pool: &Pool) -> Done {
        let NewestSave { base: save, buildings, pieces, wounds, .. } = newest;
        self.change(|applier, entities, schedule, loads| {
            applier.journal.totals = Totals::restored(&save.totals).map_err(Error::Input)?;
            restore_materials(save, entities).map_err(Error::Input)?;
            save.fixtures.iter().try_for_each(|fixture| restore_fixture(fixture, applier, entities))?;
            applier.structure.fixtures.next_index = save.next_fixture;
            for (building, added) in save.buildings.iter().zip(buildings) {
                restore_members(building, added, applier, entities).map_err(Error::Input)?;
            }
            applier.structure.buildings.skip_to(save.next_building);
            restore_pieces(save, pieces, applier, entities, pool)?;
            let rubble = &mut *applier.rubble;
            for (row, traits) in pieces.iter().enumerate() {
                (rubble.intruding[row], rubble.thrown_step[row]) = (traits.intruding, traits.thrown_step);
                (rubble.light[row], rubble.whole_of[row]) = (traits.light, traits.whole_of);
                if entities.is_prop(rubble.id[row]) {
                    rubble.piece[row].origin = Origin::Prop;
                } else if traits.placed {
                    rubble.piece[row].origin = Origin::Placed;
                }
            }
            save.buildings.iter().try_for_each(|building| applier.add_standing_bodies(building.index))?;
            restore_weight(save, applier, entities);
            save.buildings
                .iter()
                .try_for_each(|building| restore_loads(building, applier, loads, pool))
                .map_err(Error::Input)?;
            applier.structure.wounds.0.extend(wounds.iter().map(|&(id, at, volume_m3)| Wound {
                key: id.key(),
                at,
                volume_m3,
            }));
            super::heritage::restore(newest, applier).map_err(Error::Input)?;
            super::bodies::restore(&newest.bodies, applier, entities)?;
            restore_plans(newest, applier, entities, schedule, &mut self.failures.write()).map_err(Error::Input)
        })
    }
}

fn restore_materials(save: &Save, entities: &mut Entities) -> Checked {
    for (index, (name, material, used)) in save.materials.iter().enumerate() {
        let defined = entities.materials.define(name, material.live())?;
        require(defined == index, || format!("the material `{name}` is out of place"))?;
        entities.materials.used[index] = *used;
    }
    Ok(())
}

fn restore_fixture(saved: &saved::Fixture, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    applier.structure.fixtures.next_index = saved.index;
    fixtures::add(&saved.spec.live(), applier, entities)?;
    if let (Some(mover), Some((at, course, goal))) = (entities.mover_mut(saved.index), &saved.mover) {
        (mover.course, mover.goal) = (course.live(), goal.map(|goal| (pose(goal), 1)));
        movers::teleport(saved.index, pose(*at), applier);
    }
    Ok(())
}

fn restore_members(
    saved: &saved::Building,
    added: &Additions,
    applier: &mut Applier<'_>,
    entities: &mut Entities,
) -> Checked {
    buildings::add_members(saved.index, building(saved, added, &entities.materials.all)?, applier, entities);
    entities.check_free(Some(&saved.name), applier.rubble)?;
    entities.name(&saved.name, NameOwner::Building(saved.index));
    let (mut names, mut gas_lines, mut watched) = (MemberNames::default(), GasLines::default(), Watched::default());
    names.nodes = added.nodes.iter().map(|&(first, end)| first..end).collect();
    for (index, member) in (0..).zip(&saved.members) {
        let id = MemberId { building: saved.index, index };
        entities.check_free(member.name.as_deref(), applier.rubble)?;
        let ending = member.name.as_deref().and_then(|name| name.strip_prefix(&saved.name)?.strip_prefix('.'));
        require(names.push(ending), || format!("two members of `{}` have one name", saved.name))?;
        if let (Some(name), None) = (&member.name, ending) {
            entities.name(name, NameOwner::Shape(ShapeKey::Member(id)));
        }
        watched.0.extend(member.watched.then_some(index));
        gas_lines.0.extend(member.gas_line.then_some(index));
        if member.peak_load_n > 0.0 {
            applier.supports.applied_loads.note_peak(id, applier.structure.member(id), member.peak_load_n);
        }
        if !matches!(member.place, saved::Place::Gone) {
            applier.journal.feed.added.push(ObjectId::member(id));
        }
    }
    entities.names.members.insert(saved.index, names);
    entities.add_building(saved.index, Preparation::default(), gas_lines, watched);
    Ok(())
}

fn restore_pieces(
    save: &Save,
    traits: &[PieceTraits],
    applier: &mut Applier<'_>,
    entities: &mut Entities,
    pool: &Pool,
) -> Done {
    let ids = save.pieces.iter().map(|piece| piece.id).chain(save.spare_ids.iter().copied());
    let ids: Vec<PieceId> = ids.map(piece_id).collect::<Checked<_>>().map_err(Error::Input)?;
    *applier.rubble = Rubble::with_spare_ids(&ids).ok_or_else(|| Error::Input("its pieces' ids clash".to_owned()))?;
    let mut sections: HashMap<(PieceId, u32), Vec<u32>> = HashMap::new();
    for (id, member) in applier.structure.members() {
        if let Place::Section(piece) = member.place {
            sections.entry((piece, id.building)).or_default().push(id.index);
        }
    }
    let (mut fragments, materials) = (Gathered::default(), &entities.materials.all);
    pool.gather(save.pieces.len(), PIECES_PER_CHUNK, &mut fragments, |range, fragments| {
        fragments.extend(save.pieces[range].iter().map(|piece| fragment(&piece.shape, materials)));
    });
    // The loose come first, then the light, and then the frozen, of which only sections have actors from the start.
    let rank = |(saved, traits): (&saved::Piece, &PieceTraits)| saved.loose.map_or(2, |_| u8::from(traits.light));
    require(save.pieces.iter().zip(traits).map(rank).is_sorted(), || "its pieces are out of order".to_owned())
        .map_err(Error::Input)?;
    let mut bodies = Vec::new();
    for (((saved, traits), fragment), &id) in save.pieces.iter().zip(traits).zip(fragments.drain()).zip(&ids) {
        let (at, scene) = (pose(saved.pose), &mut applier.physics.scene);
        let mut add = |parts: Vec<_>, mass| match saved.loose {
            Some(_) => scene.add_moving(at, parts, &mass),
            None => scene.add_fixed(at, parts),
        };
        let (def, body) = match (fragment.map_err(Error::Input)?, &saved.shape) {
            (Some(fragment), _) => {
                let body = if rank((saved, traits)) == 0 {
                    add(vec![parts::fragment(&fragment.solid, id)], fragment.mass())?
                } else {
                    BodyId::NONE
                };
                applier.journal.feed.added.push(saved.id);
                (fragment.into(), body)
            }
            (None, shape) => {
                require(!traits.light, || format!("{:?} is a section, and light", saved.id)).map_err(Error::Input)?;
                let index = if let saved::Shape::Section { building } = *shape { building } else { u32::MAX };
                let group = sections.remove(&(id, index)).filter(|group| group.len() > 1);
                let group = group.ok_or_else(|| Error::Input(format!("{:?} is a section of nothing", saved.id)))?;
                let building = &mut applier.structure.buildings[index];
                let (parts, opened) = parts::section(building, index, &group);
                let def = building.section(index, group);
                let body = add(parts, def.mass)?;
                opened.into_iter().for_each(|cell| building.cells.all[cell as usize].closed = false);
                (def, body)
            }
        };
        if matches!(saved.shape, saved::Shape::Solid { prop: true, .. }) {
            entities.add_prop(id);
        }
        // Each is added as light, so that it keeps its row.
        bodies.push(body);
        applier.rubble.add(
            def,
            saved.serial,
            BodyId::NONE,
            at,
            saved.loose.map_or(Motion::default(), |loose| motion(loose.motion)),
        );
        applier.supports.admit(id);
    }
    require(sections.is_empty(), || "a member is in a section that is not there".to_owned()).map_err(Error::Input)?;
    applier.rubble.body.copy_from_slice(&bodies);
    // From the last row back, so that none changes its row.
    for (row, saved) in save.pieces.iter().enumerate().rev() {
        let Some(loose) = saved.loose else {
            applier.mark_region(row);
            applier.rubble.freeze(row);
            continue;
        };
        let rubble = &mut *applier.rubble;
        (rubble.last_motion[row], rubble.calm_steps[row]) = (motion(loose.last_motion), loose.calm_steps);
        (rubble.backed[row], rubble.grounded[row]) = (loose.backed, loose.grounded);
    }
    let rubble = &mut *applier.rubble;
    for row in (0..rubble.moving()).take_while(|&row| !traits[row].light) {
        applier.physics.scene.set_motion(rubble.body[row], rubble.motion[row]);
        rubble.join_the_loose(row);
    }
    Ok(())
}

fn restore_weight(save: &Save, applier: &mut Applier<'_>, entities: &mut Entities) {
    let (rubble, structure) = (&*applier.rubble, &*applier.structure);
    for (saved, &id) in save.pieces.iter().zip(&rubble.id) {
        let contacts =
            saved.rests.iter().map(|&saved::Rest { on, own, point, plan, upward, impulse_n_s, lift_n_s }| {
                let (on, own) = (on.map_or(ShapeKey::Ground, ObjectId::key), own.and_then(|own| own.key().member()));
                SavedContact { on, own, point, plan, upward, impulse_n_s, lift_n_s }
            });
        let support = SavedSupport { contacts: contacts.collect(), jammed: saved.jammed, overhang_m: saved.overhang_m };
        applier.supports.restore(id, &support, structure, rubble);
    }
    movers::weigh(applier, entities, &mut Vec::new());
    let (rubble, structure, rules) = (&*applier.rubble, &*applier.structure, &applier.config.rules);
    let loads_structure = applier.config.weight;
    applier.supports.weigh(&WeightContext { rubble, structure, contacts: &[], rules, loads_structure, shallow: false });
    applier.supports.applied_loads.review();
    applier.supports.publish(applier.structure, applier.rubble);
}

fn restore_loads(saved: &saved::Building, applier: &mut Applier<'_>, loads: &mut LoadGraphs, pool: &Pool) -> Checked {
    let (index, applied_loads, building) =
        (saved.index, &applier.supports.applied_loads, &mut applier.structure.buildings[saved.index]);
    let around = LoadContext {
        index,
        rubble: applier.rubble,
        applied_loads,
        rules: &applier.config.rules,
        step: applier.config.step,
    };
    loads.graphs.insert(index, LoadGraph::new(Equations::of(building)?, building, Sizing::default(), &around, pool).0);
    loads.wake(index);
    let graph = &mut loads.graphs[index];
    // They were heard before.
    graph.verdict.creaks.clear();
    for impact_load in &saved.knocks {
        graph.add_impact_load(ImpactLoad {
            load: PointLoad { member: impact_load.member, at: impact_load.at, force_n: impact_load.force_n },
            place: place(impact_load.place)?,
            step: impact_load.step,
        });
    }
    Ok(())
}

fn restore_plans(
    NewestSave { base: save, projectiles, .. }: &NewestSave,
    applier: &mut Applier<'_>,
    entities: &mut Entities,
    schedule: &mut Schedule,
    failures: &mut Failures,
) -> Checked {
    let mut planned: Vec<(u64, Command)> = save.agenda.iter().map(|(step, command)| (*step, command.live())).collect();
    planned.extend(projectiles.iter().map(|(_, step, projectile)| (*step, Command::Fire(projectile.live()))));
    // A projectile has its place, and the others fill those that are left.
    let others = (0..).filter(|place| projectiles.binary_search_by_key(place, |own| own.0).is_err());
    let places = others.take(save.agenda.len()).chain(projectiles.iter().map(|own| own.0));
    for (_, (step, command)) in places.zip(planned).collect::<BTreeMap<_, _>>() {
        check_command(&command, applier.rubble, entities, schedule)?;
        schedule.plan(step, command);
    }
    for &saved::Break { object, at, pulverised_m, severity, .. } in &save.breaks {
        let key = object.key();
        if !matches!(key, ShapeKey::Fixture(_)) && applier.structure.object_body(key, applier.rubble).is_some() {
            failures.0.insert(key, FractureRequest::plain(key, at, pulverised_m, severity));
        }
    }
    for &(id, crush, _) in &save.upsets {
        if crush { &mut applier.supports.crushed } else { &mut applier.supports.tipped }.push(piece_id(id)?);
    }
    for &saved::Trail { ref name, id, fate, center, peak_speed_m_s } in &save.trails {
        entities.check_free(Some(name), applier.rubble)?;
        let (id, fate) = (piece_id(id)?, fate.map(Coded::decode).transpose()?);
        entities.follow(id, PieceHistory { name: name.clone(), fate, center, peak_speed_m_s }, applier.rubble);
    }
    save.recent.iter().for_each(|recent| _ = entities.world.spawn((recent.live(),)));
    Ok(())
}
