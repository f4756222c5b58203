//! A surface with its holes capped, which has an inside.

use std::sync::OnceLock;

use glam::{DVec3, Vec3};
use rubble_sim::geometry::{BoxCast, Tree};

use crate::model::Bounds;
use crate::surface::{Sets, Surface};

/// Rays go this way, which no modeller's edge lies along. It is nearly upright, so that few boxes lie in their path.
const RAY: Vec3 = Vec3::new(0.013_71, 0.999_852_6, 0.010_33);

#[derive(Debug)]
pub(crate) struct Solid {
    pub(crate) surface: Surface,
    /// A fan over each hole. Where a fan strays outside its hole, its triangles face both ways and cancel.
    pub(crate) caps: Vec<[Vec3; 3]>,
    /// Negative if it is inside out.
    pub(crate) volume_m3: f32,
    /// The area of its own surface alone.
    pub(crate) area_m2: f32,
    tree: OnceLock<Tree>,
}

impl Solid {
    pub(crate) fn new(surface: Surface) -> Self {
        let (rim, at) = (surface.boundary(), |vertex: u32| surface.vertices[vertex as usize]);
        let (mut holes, mut sums) =
            (Sets::new(surface.vertices.len()), vec![(Vec3::ZERO, 0.0); surface.vertices.len()]);
        rim.iter().for_each(|&[from, to]| holes.join(from as usize, to as usize));
        for &[from, to] in &rim {
            let (sum, length_m) = (&mut sums[holes.of(from as usize)], at(from).distance(at(to)));
            *sum = (sum.0 + at(from).midpoint(at(to)) * length_m, sum.1 + length_m);
        }
        let cap = |&[from, to]: &[u32; 2]| {
            let (moment, length_m) = sums[holes.of(from as usize)];
            [moment / length_m.max(f32::MIN_POSITIVE), at(to), at(from)]
        };
        let (caps, area_m2) = (rim.iter().map(cap).collect(), surface.area_m2());
        let mut solid = Self { surface, caps, volume_m3: 0.0, area_m2, tree: OnceLock::new() };
        let apex = solid.surface.bounds().center().as_dvec3();
        let cones = (0..solid.count()).map(|index| solid.triangle(index).map(|corner| corner.as_dvec3() - apex));
        solid.volume_m3 = cones.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f64>() as f32;
        solid
    }

    fn count(&self) -> usize {
        self.surface.faces.len() + self.caps.len()
    }

    fn triangle(&self, index: usize) -> [Vec3; 3] {
        let faces = &self.surface.faces;
        faces.get(index).map_or_else(|| self.caps[index - faces.len()], |face| self.surface.triangle(face))
    }

    /// Twice its volume over its area: the thickness of a wall, and a third of that of a cube.
    pub(crate) fn thickness_m(&self) -> f32 {
        2.0 * self.volume_m3 / self.area_m2.max(f32::MIN_POSITIVE)
    }

    /// The area of the caps that do not face the ground. A model's underside is often left out, and that is no opening.
    pub(crate) fn openings_m2(&self, up: Vec3) -> f32 {
        let (middle, mut sides_m2, mut top_m2) = (self.surface.bounds().center(), 0.0, 0.0);
        for &[a, b, c] in &self.caps {
            let facing = (b - a).cross(c - a) / 2.0;
            if facing.normalize_or_zero().dot(up).abs() <= 0.9 {
                sides_m2 += facing.length();
            } else if (a - middle).dot(up) > 0.0 {
                // The caps of rings within rings cancel, as on a wall that has an inner face and an outer one.
                top_m2 += facing.dot(up);
            }
        }
        sides_m2 + f32::abs(top_m2)
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| {
            let mut tree = Tree::default();
            for index in 0..self.count() {
                let bounds = Bounds::of(self.triangle(index));
                tree.insert(bounds.center(), bounds.size() / 2.0 + 1e-4, index as u64);
            }
            tree
        })
    }

    /// Its triangles and caps whose boxes meet a box.
    pub(crate) fn triangles_in(&self, Bounds(low, high): Bounds) -> Vec<[Vec3; 3]> {
        let mut found = Vec::new();
        self.tree().overlap(low, high, |index, _| found.push(self.triangle(index as usize)));
        found
    }

    /// Whether the surface winds round a point: a ray from there leaves it more often than it enters.
    pub(crate) fn contains(&self, point: Vec3) -> bool {
        let (ray, mut winding): (DVec3, i32) = (RAY.into(), 0);
        self.tree().search(&BoxCast::new(point, RAY, Vec3::ZERO, f32::MAX), &mut |index| {
            let [a, b, c] = self.triangle(index as usize).map(|corner| corner.as_dvec3() - point.as_dvec3());
            let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|edge| edge.dot(ray));
            let ahead = a.dot(b.cross(c));
            winding += i32::from(ahead > 0.0 && sides.iter().all(|&side| side > 0.0));
            winding -= i32::from(ahead < 0.0 && sides.iter().all(|&side| side < 0.0));
        });
        winding > 0
    }

    /// The share of its surface that has its inside just behind.
    pub(crate) fn backed_share(&self) -> f32 {
        const SAMPLES: usize = 200;
        let (faces, depth_m) = (&self.surface.faces, (self.thickness_m() / 8.0).min(0.002));
        let (mut backed_m2, mut all_m2) = (0.0, f32::MIN_POSITIVE);
        for face in faces.iter().step_by(faces.len().div_ceil(SAMPLES).max(1)) {
            let (facing, middle) = (self.surface.facing(face), self.surface.triangle(face).iter().sum::<Vec3>() / 3.0);
            backed_m2 += facing.length() * f32::from(self.contains(middle - facing.normalize_or_zero() * depth_m));
            all_m2 += facing.length();
        }
        backed_m2 / all_m2
    }
}
