//! Brings in the pieces that are asked for, one by one and in heaps.

use glam::Vec3;
use rubble_jobs::Gathered;
use rubble_physx::{Motion, Pose};
use rubble_sim::geometry::{Beam, Cuboid, Polytope};
use rubble_sim::heap::{Room, any_rotation, lump};
use rubble_sim::nearby::nearby;
use rubble_sim::rubble::Collider;
use rubble_sim::structure::Form;
use rubble_sim::{PieceId, Purpose, Thing, random, steps};

use super::pieces::Blank;
use super::{Done, Edit};
use crate::Error;
use crate::entities::Trail;
use crate::spec::{Body, Deed, Heap};

const LUMPS_PER_CHUNK: usize = 32;

impl Edit<'_> {
    pub(super) fn spawn(&mut self, body: &Body, prop: bool) -> Result<PieceId, Error> {
        let material = self.entities.materials.named(body.material.as_deref()).map_err(Error::Input)?;
        let (polytope, collider, volume) = match body.form().map_err(Error::Input)? {
            Form::Box(half) => (Polytope::cuboid(half), Collider::Box, 8.0 * half.as_dvec3().element_product()),
            Form::Capsule(radius_m, half_m) => {
                let volume = std::f32::consts::PI * radius_m * radius_m * (2.0 * half_m + radius_m * 4.0 / 3.0);
                (Polytope::capsule(radius_m, half_m), Collider::Capsule(radius_m, half_m), volume.into())
            }
            Form::Convex(convex) => (convex.polytope.clone(), Collider::Hull, convex.polytope.bulk().volume.into()),
            Form::Terrain(_) => return Err(Error::Internal("a body is terrain".to_owned())),
        };
        let kg = body.mass_kg.unwrap_or(volume * f64::from(material.density_kg_m3));
        let blank = Blank::new(polytope, collider, material, kg).map_err(|error| Error::Input(error.to_string()))?;
        let pose = body.pose() * Pose::at(blank.center);
        let blank = Blank { breakable: body.breakable.unwrap_or(!prop), prop, ..blank };
        let id = self.add_solid(blank, pose, Motion { velocity: body.velocity, spin: Vec3::ZERO })?;
        self.journal.totals.books.mass.created += kg;
        self.entities.materials.note_use(&material);
        // A name that was taken while the piece waited stays with whatever took it.
        if let Some(name) = body.name.clone().filter(|name| self.check_free(Some(name)).is_ok()) {
            let peak_speed_m_s = body.velocity.length();
            self.entities.follow(Trail { name, id, fate: None, center: pose.position, peak_speed_m_s });
        }
        Ok(id)
    }

    /// Adds the pieces of a heap that are due by now.
    pub(super) fn pour(&mut self, mut heap: Box<Heap>) -> Done {
        let material = self.entities.materials.named(heap.material.as_deref()).map_err(Error::Internal)?;
        let fresh = || random(self.config.seed, Purpose::Heap, heap.index);
        let (mut random, count) = (heap.random.map_or_else(fresh, fastrand::Rng::with_seed), u64::from(heap.count));
        heap.steps = heap.steps.saturating_add(1);
        let due = (count * u64::from(heap.steps)).div_ceil(steps(heap.over_s).max(1)).clamp(heap.arrived.into(), count);
        let seeds: Vec<u64> = (heap.arrived.into()..due).map(|_| random.u64(..)).collect();
        if !seeds.is_empty() {
            let mut blanks = Gathered::default();
            self.pool.gather(seeds.len(), LUMPS_PER_CHUNK, &mut blanks, |range, blanks| {
                blanks.extend(seeds[range].iter().map(|&seed| {
                    let mut random = fastrand::Rng::with_seed(seed);
                    let shape = lump(heap.piece_m.x + random.f32() * (heap.piece_m.y - heap.piece_m.x), &mut random);
                    let kg = f64::from(shape.bulk().volume * material.density_kg_m3);
                    Blank::new(shape, Collider::Hull, material, kg)
                }));
            });
            let mut room = self.make_room(&heap, seeds.len());
            for blank in blanks.drain() {
                let blank = Blank { breakable: heap.breakable, ..blank? };
                let (radius_m, probe) = (blank.solid.polytope.radius(), self.probe());
                let position = if heap.overlap {
                    room.anywhere(&mut random)
                } else {
                    room.take(radius_m, &mut random, |center| probe.is_off_the_ground(center, radius_m))
                };
                self.journal.totals.books.mass.created += blank.kg;
                self.add_solid(blank, Pose { position, rotation: any_rotation(&mut random) }, Motion::default())?;
            }
        }
        if due < count {
            (heap.arrived, heap.random) = (due as u32, Some(random.get_seed()));
            self.entities.agenda.plan(self.config.step + 1, Deed::Pour(heap));
        }
        Ok(())
    }

    /// Finds what is in the way of so many more pieces of a heap or, if they may overlap it, thaws it.
    fn make_room(&mut self, heap: &Heap, count: usize) -> Room {
        // No corner of a lump is further from its centre than its longest side is long.
        let (region, largest_m, rubble) = (Cuboid::upright(heap.center, heap.size), heap.piece_m.y, &*self.rubble);
        if heap.overlap {
            // Pieces that are pressed into a pile push it apart, and would be trapped in one that stayed frozen.
            let near = |&row: &usize| region.distance(rubble.center[row]) < rubble.piece[row].radius_m + largest_m;
            self.backlog.unsupported.extend((rubble.loose()..rubble.live()).filter(near).map(|row| rubble.id[row]));
            return Room::new(region, largest_m, 0);
        }
        let mut room = Room::new(region, largest_m, count + rubble.live());
        let column = Beam::new(heap.center, Vec3::Y, region.half + largest_m, f32::MAX);
        nearby(&column, self.structure, rubble, &mut |thing| match thing {
            Thing::Piece(id) => {
                rubble
                    .row(id)
                    .into_iter()
                    .for_each(|row| room.avoid_sphere(rubble.center[row], rubble.piece[row].radius_m));
            }
            Thing::Member(id) => self.structure.outline(id, rubble).into_iter().for_each(|shape| room.avoid_box(shape)),
            Thing::Fixture(index) => {
                let solid = self.structure.fixtures.get(index).filter(|fixture| fixture.terrain().is_none());
                solid.into_iter().for_each(|fixture| room.avoid_box(fixture.outline()));
            }
            Thing::Ground => {}
        });
        room
    }
}
