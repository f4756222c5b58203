//! Copies a world into the contents of a save.

use rubble_rigid::{Motion, Pose};
use rubble_sim::pieces::{Collider, Origin, Shape};
use rubble_sim::structure::{Building, Member};
use rubble_sim::{MemberId, Place, ShapeKey};

use super::models::ModelTables;
use super::saved::{self, Figure, Save};
use super::{Coded, Stores, v2};
use crate::ObjectId;
use crate::entities::{GasLines, Mover, PieceHistory, PieceRef, RecentExplosion, Watched};
use crate::heritage::JOINT_ENDS;
use crate::names::NameOwner;
use crate::spec::{Command, FixtureSpec, Material};
use crate::state::State;

pub(super) fn pose(Pose { position, rotation }: Pose) -> saved::Pose {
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
        let (rubble, journal, mut models) = (self.rubble.read(), self.journal.read(), ModelTables::default());
        let heritage = &journal.heritage;
        let ancestors = super::heritage::capture_ancestors(heritage, &structure, &rubble, &mut models);
        let traits = |member: &Member| v2::MemberTraits {
            detailed: member.detailed,
            breakable: member.breakable,
            parent: member.parent,
            least_hit_sizing: member.least_hit_sizing,
        };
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
            yielded: building.yielded.clone(),
            cracks: building.cracks.iter().map(|crack| (crack.member, crack.bond, crack.at)).collect(),
            model: heritage.skins.get(&index).map(|own| (models.index(own.skin.cooked()), own.turn)),
        };
        let placement = |(id, at): (ObjectId, Pose)| (id, pose(at));
        let descent = |row: usize| heritage.descent(ShapeKey::Piece(rubble.id[row]), &structure);
        let of_pieces =
            (0..rubble.live()).map(|row| (ObjectId::piece(rubble.id[row]), descent(row).data)).filter(|own| own.1 != 0);
        let pieces = (0..rubble.live()).map(|row| v2::PieceTraits {
            placed: rubble.piece[row].origin == Origin::Placed,
            intruding: rubble.intruding[row],
            thrown_step: rubble.thrown_step[row],
            light: rubble.light[row],
            whole_of: rubble.whole_of[row],
            lineage: descent(row)
                .parent
                .map(|parent| ([parent, descent(row).source].map(placement), descent(row).unshrink)),
        });
        let projectile = |(place, (step, command)): (u32, (u64, &Command))| match command {
            Command::Fire(projectile) => Some((place, step, Stores::store(projectile))),
            _ => None,
        };
        let wounds = structure.wounds.0.iter().filter(|wound| structure.body_ref(wound.key, &rubble).is_some());
        v2::Save {
            base: self.base(),
            buildings: structure.buildings.iter().map(additions).collect(),
            pieces: pieces.collect(),
            focus: self.config.read().focus.points().to_owned(),
            user_data: heritage.data.iter().map(|(&id, &data)| (id, data)).chain(of_pieces).collect(),
            bodies: self.bodies(),
            attachments: heritage
                .attachments
                .range(..JOINT_ENDS)
                .map(|(&id, own)| (id, placement((own.to, own.pose))))
                .collect(),
            last_attachment: heritage.last_attachment,
            projectiles: (0..).zip(self.schedule.read().iter()).filter_map(projectile).collect(),
            wounds: wounds.map(|wound| (ObjectId::of(wound.key), wound.at, wound.volume_m3)).collect(),
            ancestors,
            models: models.finish(),
        }
    }

    fn base(&self) -> Save {
        let (config, entities, failures) = (self.config.read(), self.entities.read(), self.failures.read());
        let (structure, rubble, materials) = (self.structure.read(), self.rubble.read(), &entities.materials);
        let history = |(&PieceRef(id), history): (&PieceRef, &PieceHistory)| saved::Trail {
            name: history.name.clone(),
            id: ObjectId::piece(id),
            fate: history.fate.map(Coded::code),
            center: history.center,
            peak_speed_m_s: history.peak_speed_m_s,
        };
        let breaks = failures.0.values().map(|request| saved::Break {
            object: ObjectId::of(request.key),
            at: request.at,
            pulverised_m: request.pulverised_m,
            severity: request.severity.min(f32::MAX),
            urgency: 0,
            since: config.step,
        });
        let supports = self.supports.read();
        let upsets = supports.tipped.iter().map(|&id| (id, false)).chain(supports.crushed.iter().map(|&id| (id, true)));
        let upsets = upsets.map(|(id, crush)| (ObjectId::piece(id), crush, config.step));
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
            trails: entities.world.query::<(&PieceRef, &PieceHistory)>().iter().map(history).collect(),
            agenda: self
                .schedule
                .read()
                .iter()
                .filter(|(_, command)| !matches!(command, Command::Fire(_)))
                .map(|(step, command)| (step, Stores::store(command)))
                .collect(),
            breaks: breaks.collect(),
            upsets: upsets.collect(),
            recent: entities.world.query::<&RecentExplosion>().iter().map(Stores::store).collect(),
            quiet: self.grid.read().quiet.clone(),
            totals: self.journal.read().totals.saved(),
        }
    }

    fn fixture(&self, index: u32, at: Pose) -> Option<saved::Fixture> {
        let entities = self.entities.read();
        let mover = entities
            .fixture::<Mover>(index)
            .map(|mover| (pose(at), Stores::store(&mover.course), mover.goal.map(|goal| pose(goal.0))));
        Some(saved::Fixture { index, spec: Stores::store(&*entities.fixture::<FixtureSpec>(index)?), mover })
    }

    fn building(&self, index: u32, building: &Building) -> saved::Building {
        let (entities, supports, loads) = (self.entities.read(), self.supports.read(), self.loads.read());
        let (watched, gas_lines) = (entities.building::<Watched>(index), entities.building::<GasLines>(index));
        let members = (0..).zip(&building.members).map(|(at, member)| {
            let id = MemberId { building: index, index: at };
            saved::Member {
                name: entities.names.of(NameOwner::Shape(ShapeKey::Member(id))).map(Into::into),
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
                peak_load_n: supports.applied_loads.peak_n(id),
                shown: building.cells.hiding(at).is_none(),
                watched: watched.as_ref().is_some_and(|watched| watched.0.contains(&at)),
                gas_line: gas_lines.as_ref().is_some_and(|lines| lines.0.contains(&at)),
            }
        });
        let bonds = building.bonds.iter().map(|bond| {
            let rubble_sim::structure::Bond { owner, other, center, normal, axes, size, area_m2 } = *bond;
            saved::Bond { owner, other, center, normal, axes, size, area_m2 }
        });
        let impact_loads = loads.graphs[index].impact_loads().map(|impact_load| saved::Knock {
            member: impact_load.load.member,
            at: impact_load.load.at,
            force_n: impact_load.load.force_n,
            place: place(impact_load.place),
            step: impact_load.step,
            source: None,
        });
        saved::Building {
            index,
            name: entities.names.of(NameOwner::Building(index)).unwrap_or_default().into_owned(),
            origin: building.origin,
            breakable: building.breakable,
            terrains: building.terrains.clone(),
            members: members.collect(),
            bonds: bonds.collect(),
            knocks: impact_loads.collect(),
        }
    }

    fn piece(&self, row: usize) -> saved::Piece {
        let rubble = self.rubble.read();
        let (piece, kept) =
            (&rubble.piece[row], self.supports.read().saved(rubble.id[row], &self.structure.read(), &rubble));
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
                prop: self.entities.read().is_prop(rubble.id[row]),
            },
        };
        let rests = kept.contacts.into_iter().map(|rest| saved::Rest {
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
            loose: (row < rubble.moving()).then(|| saved::Loose {
                motion: motion(rubble.motion[row]),
                last_motion: motion(rubble.last_motion[row]),
                calm_steps: rubble.calm_steps[row],
                backed: rubble.backed[row],
                grounded: rubble.grounded[row],
            }),
            serial: rubble.serial[row],
            rests: rests.collect(),
            jammed: kept.jammed,
            overhang_m: kept.overhang_m,
        }
    }
}
