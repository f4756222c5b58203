//! Copies a world into the contents of a save.

use rubble_physx::{Motion, Pose};
use rubble_sim::rubble::{Collider, Shape};
use rubble_sim::structure::{Building, Member, Place};
use rubble_sim::{MemberId, Thing};

use super::saved::{self, Figure, Save};
use super::{Coded, Stores, v2};
use crate::ObjectId;
use crate::edit::Upset;
use crate::entities::{Mover, Recent, Trail};
use crate::names::Bearer;
use crate::spec::{FixtureSpec, Material};
use crate::state::State;

fn pose(Pose { position, rotation }: Pose) -> saved::Pose {
    (position, rotation)
}

fn motion(Motion { velocity, spin }: Motion) -> saved::Motion {
    [velocity, spin]
}

fn place(place: Place) -> saved::Place {
    match place {
        Place::Standing => saved::Place::Standing,
        Place::Section(piece) => saved::Place::Section(ObjectId::piece(piece)),
        Place::Gone => saved::Place::Gone,
    }
}

impl State {
    pub(crate) fn capture(&self) -> v2::Save {
        let (structure, entities) = (self.structure.read(), self.entities.read());
        let traits = |member: &Member| v2::MemberTraits { detailed: member.detailed, breakable: member.breakable };
        let additions = |(index, building): (u32, &Building)| v2::Additions {
            members: building.members.iter().map(traits).collect(),
            nodes: entities
                .names
                .members
                .get(&index)
                .iter()
                .flat_map(|names| &names.nodes)
                .map(|node| (node.start, node.end))
                .collect(),
        };
        v2::Save { base: self.base(), buildings: structure.buildings.iter().map(additions).collect() }
    }

    fn base(&self) -> Save {
        let (config, entities, backlog) = (self.config.read(), self.entities.read(), self.backlog.read());
        let (structure, rubble, materials) = (self.structure.read(), self.rubble.read(), &entities.materials);
        let trail = |trail: &Trail| saved::Trail {
            name: trail.name.clone(),
            id: ObjectId::piece(trail.id),
            fate: trail.fate.map(Coded::code),
            center: trail.center,
            peak_speed_m_s: trail.peak_speed_m_s,
        };
        let breaks = backlog.breaks.values().map(|&(since, urgency, wreck)| saved::Break {
            object: ObjectId::of(wreck.thing),
            at: wreck.at,
            pulverised_m: wreck.pulverised_m,
            severity: wreck.severity.min(f32::MAX),
            urgency: urgency.code(),
            since,
        });
        let upsets =
            backlog.upsets.iter().map(|(&id, &(since, upset))| (ObjectId::piece(id), upset == Upset::Crush, since));
        Save {
            setup: Stores::store(&config.setup()),
            step: config.step,
            live_pieces: config.live_pieces,
            materials: (materials.names.iter().zip(&materials.all).zip(&materials.used))
                .map(|((name, material), &used)| (name.clone(), Stores::store(&Material::of(material)), used))
                .collect(),
            fixtures: structure
                .fixtures
                .iter()
                .filter_map(|(index, fixture)| self.fixture(index, fixture.pose))
                .collect(),
            next_fixture: structure.fixtures.next_index,
            buildings: structure.buildings.iter().map(|(index, building)| self.building(index, building)).collect(),
            next_building: structure.buildings.next_index(),
            pieces: (0..rubble.live()).map(|row| self.piece(row)).collect(),
            spare_ids: rubble.spare_ids().map(ObjectId::piece).collect(),
            trails: entities.world.query::<&Trail>().iter().map(trail).collect(),
            agenda: entities.agenda.iter().map(|(step, deed)| (step, Stores::store(deed))).collect(),
            breaks: breaks.collect(),
            upsets: upsets.collect(),
            recent: entities.world.query::<&Recent>().iter().map(Stores::store).collect(),
            quiet: self.grid.read().quiet.clone(),
            totals: self.journal.read().totals.saved(),
        }
    }

    fn fixture(&self, index: u32, at: Pose) -> Option<saved::Fixture> {
        let entities = self.entities.read();
        let entity = entities.world.entity(*entities.fixtures.get(&index)?).ok()?;
        let mover = entity
            .get::<&Mover>()
            .map(|mover| (pose(at), Stores::store(&mover.course), mover.goal.map(|goal| pose(goal.0))));
        Some(saved::Fixture { index, spec: Stores::store(&*entity.get::<&FixtureSpec>()?), mover })
    }

    fn building(&self, index: u32, building: &Building) -> saved::Building {
        let (entities, supports, loads) = (self.entities.read(), self.supports.read(), self.loads.read());
        let members = (0..).zip(&building.members).map(|(at, member)| {
            let id = MemberId { building: index, index: at };
            saved::Member {
                name: entities.names.of(Bearer::Thing(Thing::Member(id))).map(Into::into),
                pose: pose(member.shape.pose),
                half: member.shape.half,
                convex: member.convex.as_ref().map(|convex| convex.polytope.parts()),
                material: member.material.index,
                kg: member.kg,
                sizing: member.sizing,
                damage: member.damage,
                place: place(member.place),
                last_center: member.last_center,
                heir: member.heir.map(ObjectId::piece),
                peak_load_n: supports.burdens.peak_n(id),
                shown: building.cells.hiding(at).is_none(),
                watched: entities.watched.contains(&id),
                gas_line: entities.gas_lines.contains(&id),
            }
        });
        let bonds = building.bonds.iter().map(|bond| {
            let rubble_sim::structure::Bond { owner, other, center, normal, axes, size, area_m2 } = *bond;
            saved::Bond { owner, other, center, normal, axes, size, area_m2 }
        });
        let knocks = loads.graphs[index].knocks().map(|knock| saved::Knock {
            member: knock.load.member,
            at: knock.load.at,
            force_n: knock.load.force,
            place: place(knock.place),
            step: knock.step,
            source: knock.source.map(|(piece, lost)| (ObjectId::piece(piece), motion(lost))),
        });
        saved::Building {
            index,
            name: entities.names.of(Bearer::Building(index)).unwrap_or_default().into_owned(),
            origin: building.origin,
            breakable: building.breakable,
            terrains: building.terrains.clone(),
            members: members.collect(),
            bonds: bonds.collect(),
            knocks: knocks.collect(),
        }
    }

    fn piece(&self, row: usize) -> saved::Piece {
        let rubble = self.rubble.read();
        let (piece, kept) =
            (&rubble.piece[row], self.supports.read().kept(rubble.id[row], &self.structure.read(), &rubble));
        let shape = match piece.shape {
            Shape::Section { building, .. } => saved::Shape::Section { building },
            Shape::Solid(ref solid) => saved::Shape::Solid {
                figure: match solid.collider {
                    Collider::Box => Figure::Box(solid.polytope.size() / 2.0),
                    Collider::Hull => Figure::Hull(solid.polytope.parts()),
                    Collider::Capsule(radius_m, half_m) => Figure::Capsule(radius_m, half_m),
                },
                material: solid.material.index,
                kg: piece.kg,
                breakable: piece.breakable,
                prop: piece.prop,
            },
        };
        let rests = kept.rests.into_iter().map(|rest| saved::Rest {
            on: ObjectId::unless_ground(rest.on),
            own: rest.own.map(ObjectId::member),
            point: rest.point,
            plan: rest.plan,
            upward: rest.upward,
            impulse_n_s: rest.impulse_n_s,
            lift_n_s: rest.lift_n_s,
        });
        saved::Piece {
            id: ObjectId::piece(rubble.id[row]),
            shape,
            pose: pose(rubble.pose[row]),
            loose: (row < rubble.loose()).then(|| saved::Loose {
                motion: motion(rubble.motion[row]),
                last_motion: motion(rubble.last_motion[row]),
                calm_steps: rubble.calm_steps[row],
                backed: rubble.backed[row],
                grounded: rubble.grounded[row],
            }),
            serial: piece.serial,
            rests: rests.collect(),
            jammed: kept.jammed,
            overhang_m: kept.overhang_m,
        }
    }
}
