//! Opens a step: whatever is due appears, goes off or is taken away, and the movers move.

use glam::Vec3;
use hecs::Entity;
use rubble_jobs::Gathered;
use rubble_physx::{Motion, Pose};
use rubble_sim::geometry::Cuboid;
use rubble_sim::heap::{Room, any_rotation, lump};
use rubble_sim::ledger::Fate;
use rubble_sim::rubble::Shape;
use rubble_sim::settle::{handling, quietened};
use rubble_sim::structure::{Building, Place};
use rubble_sim::weight::Support;
use rubble_sim::{Allowance, MemberId, STEP_S, Thing, steps};

use super::pieces::Blank;
use super::{Done, Edit};
use crate::Cause;
use crate::ObjectId;
use crate::entities::{Drive, Explosive, Fixture, GasLine, Name, Pour, Removal, Trail};
use crate::scene::{PieceSpec, Target};

/// A mover thaws what it would reach in this many steps, so that the piece is loose before it is touched.
const PLOUGH_STEPS: f32 = 3.0;
const LUMPS_PER_CHUNK: usize = 32;

impl Edit<'_> {
    pub(crate) fn prepare(&mut self) -> Done {
        self.backlog.allowance = Allowance::new(self.rubble, &self.config.tier);
        while let Some(entity) = self.entities.next_due(self.config.step) {
            self.act(entity)?;
        }
        self.drive_movers();
        self.mend()?;
        self.open_ahead()?;
        self.physics.fences.clear();
        if self.backlog.allowance.is_crowded() {
            self.physics.fences.extend(self.structure.buildings.iter_mut().filter_map(Building::standing_bounds));
            self.physics
                .fences
                .extend(self.entities.world.query_mut::<&Fixture>().into_iter().map(|fixture| fixture.shape));
        }
        for row in 0..self.rubble.loose() {
            let body = self.rubble.body[row];
            self.physics.scene.set_handling(
                body,
                handling(
                    self.rubble,
                    row,
                    &self.config.tier,
                    &self.backlog.allowance,
                    &self.physics.fences,
                    &self.config.rules,
                ),
            );
            if let Some(motion) = quietened(self.rubble, row) {
                self.rubble.set_motion(row, motion);
                self.physics.scene.set_motion(body, motion);
            }
            self.physics.scene.set_footing(
                body,
                if self.rubble.is_calm(row) { 0.0 } else { -self.rubble.rise[row] },
                self.rubble.grounded[row],
            );
        }
        let awake = self.rubble.loose() as u64;
        self.journal.peak_awake = self.journal.peak_awake.max(awake);
        self.journal.awake_steps += awake;
        Ok(())
    }

    pub(super) fn act(&mut self, entity: Entity) -> Done {
        if let Ok(piece) = self.entities.world.remove_one::<PieceSpec>(entity) {
            return self.appear(entity, piece);
        }
        if self.entities.world.satisfies::<&Pour>(entity) {
            return self.pour(entity);
        }
        let rules = &self.config.rules;
        let ignite = |GasLine(member)| Explosive {
            cause: Cause::GasLine,
            center: self.structure.center(member, self.rubble),
            reach_m: rules.gas_reach_m,
            speed_m_s: rules.gas_speed_m_s,
        };
        if let Some(explosive) = self.entities.copy(entity).or_else(|| self.entities.copy(entity).map(ignite)) {
            self.explode(explosive)?;
        } else if let Some(Removal(target)) = self.entities.copy(entity) {
            self.take_away(target)?;
        }
        _ = self.entities.world.despawn(entity);
        Ok(())
    }

    fn appear(&mut self, entity: Entity, piece: PieceSpec) -> Done {
        let PieceSpec { shape, material, kg, velocity, breakable } = piece;
        let motion = Motion { velocity, spin: Vec3::ZERO };
        let id = self.add_solid(Blank::cuboid(shape.half, material, kg), shape.pose, motion, breakable)?;
        self.journal.books.mass.created += kg;
        if self.entities.world.satisfies::<&Name>(entity) {
            let trail = Trail { id, fate: None, center: shape.pose.position, peak_speed_m_s: velocity.length() };
            _ = self.entities.world.insert_one(entity, trail);
            self.entities.trails.insert(id, entity);
        } else {
            _ = self.entities.world.despawn(entity);
        }
        Ok(())
    }

    /// Adds the pieces of a heap that are due by now.
    fn pour(&mut self, entity: Entity) -> Done {
        let Ok(mut pour) = self.entities.world.remove_one::<Pour>(entity) else { return Ok(()) };
        let heap = pour.heap;
        let (elapsed, over) = (self.config.step - heap.step, steps(heap.over_s).max(1));
        let due = (u64::from(heap.count) * (elapsed + 1)).div_ceil(over).min(heap.count.into()) as u32;
        let seeds: Vec<u64> = (pour.arrived..due).map(|_| pour.random.u64(..)).collect();
        let mut blanks = Gathered::default();
        self.pool.gather(seeds.len(), LUMPS_PER_CHUNK, &mut blanks, |range, blanks| {
            blanks.extend(seeds[range].iter().map(|&seed| {
                let mut random = fastrand::Rng::with_seed(seed);
                let shape = lump(heap.piece_m.x + random.f32() * (heap.piece_m.y - heap.piece_m.x), &mut random);
                let kg = f64::from(shape.bulk().volume * heap.material.density_kg_m3);
                Blank::convex(shape, heap.material, kg)
            }));
        });

        // No corner of a lump is further from its centre than its longest side is long.
        let mut room = Room::new(heap.region, heap.piece_m.y, seeds.len() + self.rubble.live());
        if !heap.overlap && !seeds.is_empty() {
            self.furnish(&mut room);
        } else if !seeds.is_empty() {
            // Pieces that are pressed into a pile push it apart, and would be trapped in one that stayed frozen.
            let near = |&row: &usize| {
                heap.region.distance(self.rubble.center[row]) < self.rubble.piece[row].radius_m + heap.piece_m.y
            };
            self.backlog
                .unsupported
                .extend((self.rubble.loose()..self.rubble.live()).filter(near).map(|row| self.rubble.id[row]));
        }
        for blank in blanks.drain() {
            let (blank, random) = (blank?, &mut pour.random);
            let position =
                if heap.overlap { room.anywhere(random) } else { room.take(blank.solid.polytope.radius(), random) };
            self.journal.books.mass.created += blank.kg;
            self.add_solid(
                blank,
                Pose { position, rotation: any_rotation(random) },
                Motion::default(),
                heap.breakable,
            )?;
        }
        if due < heap.count {
            _ = self.entities.world.insert_one(entity, Pour { arrived: due, ..pour });
            self.entities.schedule(entity, self.config.step + 1);
        } else {
            _ = self.entities.world.despawn(entity);
        }
        Ok(())
    }

    /// Tells a room what is already there.
    fn furnish(&self, room: &mut Room) {
        for (piece, &center) in
            self.rubble.piece.iter().zip(&self.rubble.center).filter(|(piece, _)| piece.solid().is_some())
        {
            room.avoid_sphere(center, piece.radius_m);
        }
        self.structure
            .members()
            .filter_map(|(id, _)| self.structure.located(id, self.rubble))
            .for_each(|shape| room.avoid_box(shape));
        self.entities.world.query::<&Fixture>().iter().for_each(|fixture| room.avoid_box(fixture.shape));
    }

    fn take_away(&mut self, target: Target) -> Done {
        match target {
            Target::Member(id) => {
                let member = self.structure.member(id);
                if member.place != Place::Gone {
                    self.journal.books.mass.removed += member.kg;
                    // Taken away quietly, its gas line goes with it.
                    self.entities.gas_lines.remove(&id);
                    self.take_member(id)?;
                } else if let Some(heir) = member.heir {
                    self.end(heir, Fate::Removed);
                }
            }
            Target::Piece(index) => {
                if let Some(trail) = self.entities.copy::<Trail>(self.entities.listed_pieces[index]) {
                    self.end(trail.id, Fate::Removed);
                }
            }
            Target::Fixture(index) => {
                if let Some(fixture) = self.entities.fixture(index) {
                    _ = self.entities.world.despawn(self.entities.fixtures[index as usize]);
                    self.physics.scene.remove(fixture.body);
                    self.journal.news.removed.push(ObjectId(Thing::Fixture(index)));
                    self.release(Support::Part(Thing::Fixture(index)));
                    self.supports.forget_fixture(index, self.rubble);
                }
            }
        }
        Ok(())
    }

    fn drive_movers(&mut self) {
        self.physics.driven = false;
        for (fixture, drive) in self.entities.world.query_mut::<(&mut Fixture, &Drive)>() {
            fixture.moved = drive.steps.contains(&self.config.step) && drive.velocity != Vec3::ZERO;
            if !fixture.moved {
                continue;
            }
            let stride = drive.velocity * STEP_S;
            fixture.shape.pose.position += stride;
            self.physics.scene.drive(fixture.body, fixture.shape.pose);
            self.physics.driven = true;
            self.supports.release(Support::Part(Thing::Fixture(fixture.index)), &mut self.backlog.unsupported);

            let Cuboid { pose, half } = fixture.shape;
            let ahead = stride * (PLOUGH_STEPS / 2.0);
            let swept = Cuboid {
                pose: Pose { position: pose.position + ahead, ..pose },
                half: half + (pose.rotation.conjugate() * ahead).abs(),
            };
            for row in self.rubble.loose()..self.rubble.live() {
                let piece = &self.rubble.piece[row];
                if swept.distance(self.rubble.center[row]) < piece.radius_m {
                    let blade = swept.within(self.rubble.pose[row].inverse());
                    let in_the_way = match &piece.shape {
                        Shape::Solid(solid) => blade.may_meet(Vec3::AXES, |direction| solid.polytope.span(direction)),
                        Shape::Section { building, members } => members.iter().any(|&index| {
                            let shape = self.structure.member(MemberId { building: *building, index }).shape;
                            blade.may_meet(shape.axes(), |direction| shape.span(direction))
                        }),
                    };
                    self.backlog.unsupported.extend(in_the_way.then_some(self.rubble.id[row]));
                }
            }
        }
    }
}
