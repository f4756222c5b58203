//! Fills an empty world from a save whose numbers have been checked.

use std::collections::HashMap;
use std::sync::Arc;

use rubble_jobs::Gathered;
use rubble_physx::{Motion, Pose};
use rubble_sim::geometry::{Convex, Cuboid, Polytope};
use rubble_sim::load::{Equations, Knock, LoadGraph, PointLoad, Surroundings};
use rubble_sim::rubble::{Collider, Rubble};
use rubble_sim::structure::{Bond, Building, Member, Place};
use rubble_sim::weight::{Kept, KeptRest, Weighing};
use rubble_sim::{Material, MemberId, PieceId, Thing};

use super::cells::section_parts;
use super::pieces::Blank;
use super::{Done, Edit, Upset, Wreck};
use crate::entities::Trail;
use crate::journal::Totals;
use crate::limits::{Checked, require};
use crate::names::{Bearer, MemberNames};
use crate::store::saved::{self, Figure, Save};
use crate::store::v2::{Additions, MemberTraits, Save as NewestSave};
use crate::store::{Coded, Stores};
use crate::{Error, ObjectId};

const PIECES_PER_CHUNK: usize = 128;

fn pose((position, rotation): saved::Pose) -> Pose {
    Pose { position, rotation: crate::spec::unit(rotation) }
}

fn motion([velocity, spin]: saved::Motion) -> Motion {
    Motion { velocity, spin }
}

fn piece_id(id: ObjectId) -> Checked<PieceId> {
    if let Thing::Piece(id) = id.thing() { Ok(id) } else { Err(format!("{id:?} is not a piece")) }
}

fn place(place: saved::Place) -> Checked<Place> {
    Ok(match place {
        saved::Place::Standing => Place::Standing,
        saved::Place::Section(id) => Place::Section(piece_id(id)?),
        saved::Place::Gone => Place::Gone,
    })
}

fn polytope((vertices, faces): &saved::Polytope) -> Checked<Polytope> {
    Polytope::from_parts(vertices.clone(), faces.clone()).ok_or_else(|| "a shape encloses nothing".to_owned())
}

fn material(materials: &[Material], index: u16) -> Checked<Material> {
    materials.get(usize::from(index)).copied().ok_or_else(|| format!("there is no material {index}"))
}

/// None for a section.
fn blank(shape: &saved::Shape, materials: &[Material]) -> Checked<Option<Blank>> {
    let saved::Shape::Solid { ref figure, material: index, kg, breakable, prop } = *shape else { return Ok(None) };
    let (polytope, collider) = match *figure {
        Figure::Box(half) => (Polytope::cuboid(half), Collider::Box),
        Figure::Hull(ref hull) => (polytope(hull)?, Collider::Hull),
        Figure::Capsule(radius_m, half_m) => (Polytope::capsule(radius_m, half_m), Collider::Capsule(radius_m, half_m)),
    };
    let blank = Blank::new(polytope, collider, material(materials, index)?, kg).map_err(|error| error.to_string())?;
    Ok(Some(Blank { breakable, prop, ..blank }))
}

fn building(saved: &saved::Building, added: &Additions, materials: &[Material]) -> Checked<Building> {
    let member = |(saved, traits): (&saved::Member, &MemberTraits)| {
        Ok(Member {
            shape: Cuboid { pose: pose(saved.pose), half: saved.half },
            convex: saved.convex.as_ref().map(|hull| Convex::new(polytope(hull)?).map(Arc::new)).transpose()?,
            material: material(materials, saved.material)?,
            kg: saved.kg,
            sizing: saved.sizing,
            damage: saved.damage,
            detailed: traits.detailed,
            breakable: traits.breakable,
            place: place(saved.place)?,
            body: None,
            last_center: saved.last_center,
            heir: saved.heir.map(piece_id).transpose()?,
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
    building.terrains.clone_from(&saved.terrains);
    for cell in &mut building.cells.all {
        let place = building.members[cell.members[0] as usize].place;
        let hidden = |&at: &u32| !saved.members[at as usize].shown && building.members[at as usize].place == place;
        cell.closed = place != Place::Gone && cell.members.iter().all(hidden);
    }
    Ok(building)
}

impl Edit<'_> {
    /// Any fault in the save is an `Error::Input`.
    pub(crate) fn restore(&mut self, NewestSave { base: save, buildings }: &NewestSave) -> Done {
        self.journal.totals = Totals::restored(&save.totals).map_err(Error::Input)?;
        for (index, (name, material, used)) in save.materials.iter().enumerate() {
            let defined = self.entities.materials.define(name, material.live()).map_err(Error::Input)?;
            require(defined == index, || format!("the material `{name}` is out of place")).map_err(Error::Input)?;
            self.entities.materials.used[index] = *used;
        }
        save.fixtures.iter().try_for_each(|fixture| self.restore_fixture(fixture))?;
        self.structure.fixtures.next_index = save.next_fixture;
        save.buildings
            .iter()
            .zip(buildings)
            .try_for_each(|(building, added)| self.restore_members(building, added))
            .map_err(Error::Input)?;
        self.structure.buildings.skip_to(save.next_building);
        self.restore_pieces(save)?;
        save.buildings.iter().try_for_each(|building| self.erect(building.index))?;
        self.restore_weight(save);
        save.buildings.iter().try_for_each(|building| self.restore_loads(building)).map_err(Error::Input)?;
        self.restore_plans(save).map_err(Error::Input)?;
        self.mend()
    }

    fn restore_fixture(&mut self, saved: &saved::Fixture) -> Done {
        self.structure.fixtures.next_index = saved.index;
        self.fix(&saved.spec.live())?;
        if let (Some(mover), Some((at, course, goal))) = (self.entities.mover(saved.index), &saved.mover) {
            (mover.course, mover.goal) = (course.live(), goal.map(|goal| (pose(goal), 1)));
            self.teleport_mover(saved.index, pose(*at));
        }
        Ok(())
    }

    fn restore_members(&mut self, saved: &saved::Building, added: &Additions) -> Checked {
        self.admit(saved.index, building(saved, added, &self.entities.materials.all)?);
        self.check_free(Some(&saved.name))?;
        self.entities.name(&saved.name, Bearer::Building(saved.index));
        let mut names = MemberNames::default();
        names.nodes = added.nodes.iter().map(|&(first, end)| first..end).collect();
        for (index, member) in (0..).zip(&saved.members) {
            let id = MemberId { building: saved.index, index };
            self.check_free(member.name.as_deref())?;
            let ending = member.name.as_deref().and_then(|name| name.strip_prefix(&saved.name)?.strip_prefix('.'));
            require(names.push(ending), || format!("two members of `{}` have one name", saved.name))?;
            self.enrol(id, member.name.as_deref().filter(|_| ending.is_none()), member.watched, member.gas_line);
            if member.peak_load_n > 0.0 {
                self.supports.burdens.note_peak(id, self.structure.member(id), member.peak_load_n);
            }
            if !matches!(member.place, saved::Place::Gone) {
                self.journal.news.added.push(ObjectId::member(id));
            }
        }
        self.entities.names.members.insert(saved.index, names);
        Ok(())
    }

    fn restore_pieces(&mut self, save: &Save) -> Done {
        let ids = save.pieces.iter().map(|piece| piece.id).chain(save.spare_ids.iter().copied());
        let ids: Vec<PieceId> = ids.map(piece_id).collect::<Checked<_>>().map_err(Error::Input)?;
        *self.rubble = Rubble::with_spare_ids(&ids).ok_or_else(|| Error::Input("its pieces' ids clash".to_owned()))?;
        let mut sections: HashMap<(PieceId, u32), Vec<u32>> = HashMap::new();
        for (id, member) in self.structure.members() {
            if let Place::Section(piece) = member.place {
                sections.entry((piece, id.building)).or_default().push(id.index);
            }
        }
        let (mut blanks, materials) = (Gathered::default(), &self.entities.materials.all);
        self.pool.gather(save.pieces.len(), PIECES_PER_CHUNK, &mut blanks, |range, blanks| {
            blanks.extend(save.pieces[range].iter().map(|piece| blank(&piece.shape, materials)));
        });
        for ((saved, blank), &id) in save.pieces.iter().zip(blanks.drain()).zip(&ids) {
            let (at, scene) = (pose(saved.pose), &mut self.physics.scene);
            let mut add = |parts: Vec<_>, mass| match saved.loose {
                Some(_) => scene.add_moving(at, parts, &mass),
                None => scene.add_fixed(at, parts),
            };
            let (mut piece, body) = match (blank.map_err(Error::Input)?, &saved.shape) {
                (Some(blank), _) => {
                    let body = add(vec![blank.part(id)], blank.mass())?;
                    self.journal.news.added.push(saved.id);
                    (blank.into_piece(), body)
                }
                (None, shape) => {
                    let index = if let saved::Shape::Section { building } = *shape { building } else { u32::MAX };
                    let group = sections.remove(&(id, index)).filter(|group| group.len() > 1);
                    let group = group.ok_or_else(|| Error::Input(format!("{:?} is a section of nothing", saved.id)))?;
                    let building = &mut self.structure.buildings[index];
                    let (parts, opened) = section_parts(building, index, &group);
                    let piece = building.section(index, group);
                    let body = add(parts, piece.mass)?;
                    opened.into_iter().for_each(|cell| building.cells.all[cell as usize].closed = false);
                    (piece, body)
                }
            };
            piece.serial = saved.serial;
            self.rubble.add(piece, body, at, saved.loose.map_or(Motion::default(), |loose| motion(loose.motion)));
            self.supports.admit(id);
        }
        require(sections.is_empty(), || "a member is in a section that is not there".to_owned())
            .map_err(Error::Input)?;
        // From the last row back, so that none changes its row.
        for (row, saved) in save.pieces.iter().enumerate().rev() {
            let Some(loose) = saved.loose else {
                self.rubble.freeze(row);
                continue;
            };
            let rubble = &mut *self.rubble;
            (rubble.last_motion[row], rubble.calm_steps[row]) = (motion(loose.last_motion), loose.calm_steps);
            (rubble.backed[row], rubble.grounded[row]) = (loose.backed, loose.grounded);
            self.physics.scene.set_motion(rubble.body[row], rubble.motion[row]);
        }
        Ok(())
    }

    fn restore_weight(&mut self, save: &Save) {
        let (rubble, structure) = (&*self.rubble, &*self.structure);
        for (saved, &id) in save.pieces.iter().zip(&rubble.id) {
            let rests =
                saved.rests.iter().map(|&saved::Rest { on, own, point, plan, upward, impulse_n_s, lift_n_s }| {
                    let (on, own) =
                        (on.map_or(Thing::Ground, ObjectId::thing), own.and_then(|own| own.thing().member()));
                    KeptRest { on, own, point, plan, upward, impulse_n_s, lift_n_s }
                });
            let kept = Kept { rests: rests.collect(), jammed: saved.jammed, overhang_m: saved.overhang_m };
            self.supports.restore(id, &kept, structure, rubble);
        }
        self.weigh_movers();
        let (rubble, structure, rules) = (&*self.rubble, &*self.structure, &self.config.rules);
        let loads_structure = self.config.weight;
        self.supports.weigh(&Weighing { rubble, structure, contacts: &[], rules, loads_structure, shallow: false });
        self.supports.burdens.review();
    }

    fn restore_loads(&mut self, saved: &saved::Building) -> Checked {
        let (index, burdens, building) =
            (saved.index, &self.supports.burdens, &mut self.structure.buildings[saved.index]);
        let around =
            Surroundings { index, rubble: self.rubble, burdens, rules: &self.config.rules, step: self.config.step };
        self.loads.graphs.insert(index, LoadGraph::new(Equations::of(building)?, building, None, &around, self.pool));
        self.loads.wake(index);
        let graph = &mut self.loads.graphs[index];
        // They were heard before.
        graph.verdict.creaks.clear();
        for knock in &saved.knocks {
            graph.knock(Knock {
                load: PointLoad { member: knock.member, at: knock.at, force: knock.force_n },
                place: place(knock.place)?,
                step: knock.step,
                source: knock.source.map(|(id, lost)| piece_id(id).map(|id| (id, motion(lost)))).transpose()?,
            });
        }
        Ok(())
    }

    fn restore_plans(&mut self, save: &Save) -> Checked {
        for (step, deed) in &save.agenda {
            let deed = deed.live();
            self.check_deed(&deed)?;
            self.entities.agenda.plan(*step, deed);
        }
        for &saved::Break { object, at, pulverised_m, severity, urgency, since } in &save.breaks {
            let thing = object.thing();
            if !matches!(thing, Thing::Fixture(_)) && self.structure.holder_of_object(thing, self.rubble).is_some() {
                self.backlog.add_break(Wreck { thing, at, pulverised_m, severity }, Coded::decode(urgency)?, since);
            }
        }
        for &(id, crush, since) in &save.upsets {
            self.backlog.add_upset(piece_id(id)?, if crush { Upset::Crush } else { Upset::Thaw }, since);
        }
        for &saved::Trail { ref name, id, fate, center, peak_speed_m_s } in &save.trails {
            self.check_free(Some(name))?;
            let (id, fate) = (piece_id(id)?, fate.map(Coded::decode).transpose()?);
            self.entities.follow(Trail { name: name.clone(), id, fate, center, peak_speed_m_s });
        }
        save.recent.iter().for_each(|recent| _ = self.entities.world.spawn((recent.live(),)));
        Ok(())
    }
}
