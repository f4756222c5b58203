//! Irregular pieces, and room for them in a region.

use glam::{IVec3, Quat, Vec3};

use crate::geometry::{Cuboid, Plane, Polytope, scatter};

/// Places tried at one height before the region counts as full there.
const TRIES: usize = 40;
const NONE: u32 = u32::MAX;

/// An irregular convex lump whose longest side is `longest_m`.
pub(super) fn lump(longest_m: f32, random: &mut fastrand::Rng) -> Polytope {
    let half = Vec3::new(1.0, 0.55 + 0.35 * random.f32(), 0.4 + 0.35 * random.f32());
    let mut lump = Polytope::cuboid(half * 3.0);
    for face in (Cuboid { pose: Default::default(), half }).planes() {
        let normal = (face.normal + scatter(random) * 0.28).normalize();
        lump = lump.clip(Plane::through(face.normal * face.offset, normal)).unwrap_or(lump);
    }
    let scale = longest_m / lump.size().max_element();
    lump.map(|point| point * scale)
}

/// An evenly likely rotation.
pub(super) fn any_rotation(random: &mut fastrand::Rng) -> Quat {
    let split = random.f32();
    let [(a, b), (c, d)] = [(); 2].map(|()| (random.f32() * std::f32::consts::TAU).sin_cos());
    let (first, second) = ((1.0 - split).sqrt(), split.sqrt());
    Quat::from_xyzw(first * a, first * b, second * c, second * d)
}

/// What is in the way in and above a region.
#[derive(Debug)]
pub(super) struct FreeSpace {
    region: Cuboid,
    /// No piece to be placed has a larger radius.
    largest_m: f32,
    /// How far above the region pieces go, because it is full.
    lift_m: f32,
    /// Spheres, each with the next in its bucket of the hashed grid.
    spheres: Vec<(Vec3, f32, u32)>,
    buckets: Vec<u32>,
    /// Spheres too large for the grid.
    boulders: Vec<(Vec3, f32)>,
    boxes: Vec<Cuboid>,
}

impl FreeSpace {
    /// An empty `region`, which is unturned, for about `expected` things and pieces of radii up to `largest_m`.
    pub(super) fn new(region: Cuboid, largest_m: f32, expected: usize) -> Self {
        let buckets = vec![NONE; expected.next_power_of_two()];
        Self { region, largest_m, lift_m: 0.0, spheres: Vec::new(), buckets, boulders: Vec::new(), boxes: Vec::new() }
    }

    fn matters(&self, center: Vec3, bounds: Vec3) -> bool {
        let (offset, reach) = (center - self.region.pose.position, self.region.half + bounds + self.largest_m);
        offset.x.abs() <= reach.x && offset.z.abs() <= reach.z && offset.y >= -reach.y
    }

    fn cell(&self, point: Vec3) -> IVec3 {
        (point / (2.0 * self.largest_m)).floor().as_ivec3()
    }

    fn bucket(&self, cell: IVec3) -> usize {
        let [x, y, z] = cell.wrapping_mul(IVec3::new(73_856_093, 19_349_663, 83_492_791)).to_array();
        (x ^ y ^ z) as usize & (self.buckets.len() - 1)
    }

    /// Keeps pieces out of a sphere.
    pub(super) fn avoid_sphere(&mut self, center: Vec3, radius_m: f32) {
        if !self.matters(center, Vec3::splat(radius_m)) {
        } else if radius_m > self.largest_m {
            self.boulders.push((center, radius_m));
        } else {
            let bucket = self.bucket(self.cell(center));
            self.spheres.push((center, radius_m, self.buckets[bucket]));
            self.buckets[bucket] = self.spheres.len() as u32 - 1;
        }
    }

    /// Keeps pieces out of a box.
    pub(super) fn avoid_box(&mut self, cuboid: Cuboid) {
        if self.matters(cuboid.pose.position, cuboid.bounds()) {
            self.boxes.push(cuboid);
        }
    }

    /// Any point of the region.
    pub(super) fn anywhere(&self, random: &mut fastrand::Rng) -> Vec3 {
        self.region.pose.position + scatter(random) * self.region.half
    }

    /// Takes a free place for a sphere that is `off_the_ground`: in the region if there is one, else above it.
    pub(super) fn take(
        &mut self,
        radius_m: f32,
        random: &mut fastrand::Rng,
        off_the_ground: impl Fn(Vec3) -> bool,
    ) -> Vec3 {
        loop {
            for _ in 0..TRIES {
                let center = self.anywhere(random) + Vec3::Y * self.lift_m;
                if self.is_free(center, radius_m) && off_the_ground(center) {
                    self.avoid_sphere(center, radius_m);
                    return center;
                }
            }
            self.lift_m += self.largest_m;
        }
    }

    fn is_free(&self, center: Vec3, radius_m: f32) -> bool {
        let clear = |other: Vec3, reach: f32| center.distance_squared(other) >= (radius_m + reach).powi(2);
        let around = (0..27).map(|at| self.cell(center) + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
        let mut near = around.flat_map(|cell| {
            let first = self.spheres.get(self.buckets[self.bucket(cell)] as usize);
            std::iter::successors(first, |&&(_, _, next)| self.spheres.get(next as usize))
        });
        near.all(|&(other, reach, _)| clear(other, reach))
            && self.boulders.iter().all(|&(other, reach)| clear(other, reach))
            && self.boxes.iter().all(|cuboid| cuboid.distance(center) >= radius_m)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lump_has_the_longest_side_asked_for() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let lump = lump(0.8, &mut random);
            assert!((lump.size().max_element() - 0.8).abs() < 1e-4 && lump.mass_properties().volume > 0.02);
        }
    }

    #[test]
    fn a_full_region_overflows_upward_and_nothing_overlaps() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut room = FreeSpace::new(Cuboid::upright(Vec3::ZERO, Vec3::splat(3.0)), 0.5, 200);
        let shelf = Cuboid::upright(Vec3::Y * 2.0, Vec3::new(9.0, 0.2, 9.0));
        room.avoid_box(shelf);
        let places: Vec<_> = (0..200).map(|_| room.take(0.4, &mut random, |center| center.y >= 0.4)).collect();
        for (index, place) in places.iter().enumerate() {
            assert!(place.y >= 0.4 && place.x.abs() <= 1.5 && shelf.distance(*place) >= 0.4);
            assert!(places[..index].iter().all(|other| other.distance(*place) >= 0.799));
        }
    }
}
