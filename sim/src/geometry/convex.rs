//! Convex shapes from a game: their hulls, and the boxes that stand for them in statics.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Mat3, Quat, Vec3};
use rubble_rigid::Pose;

use super::cooked::simplified_hull;
use super::{Cuboid, Polytope};

/// A hull with more vertices is simplified to this many.
pub const MOST_VERTICES: u8 = 64;
/// Points that are flatter than this enclose nothing.
const THINNEST_M: f32 = 0.004;
/// Points enclose nothing if their thickness is under this share of their length: the cooker's tolerance would swallow
/// it.
const THINNEST_SHARE: f32 = 5e-4;
/// A shape that comes this close to every corner of the box round it is that box.
const FULL_M: f32 = 0.002;

/// Whether finite points enclose enough for a hull, going by a large tetrahedron among them.
fn has_depth(points: &[Vec3]) -> bool {
    let Some(&first) = points.first() else { return false };
    let furthest = |from: Vec3, part: &dyn Fn(Vec3) -> Vec3| {
        let parts = points.iter().map(|&point| part(point - from));
        parts.fold(Vec3::ZERO, |most, part| if part.length_squared() > most.length_squared() { part } else { most })
    };
    let corner = first + furthest(first, &|offset| offset);
    let length = furthest(corner, &|offset| offset);
    let along = length.normalize_or_zero();
    let normal = along.cross(furthest(corner, &|offset| offset.reject_from_normalized(along))).normalize_or_zero();
    let depth_m = furthest(corner, &|offset| normal * normal.dot(offset)).length();
    depth_m >= THINNEST_M.max(THINNEST_SHARE * length.length())
}

impl Polytope {
    /// The convex hull of finite `points`, or why there is none.
    pub fn hull(points: &[Vec3]) -> Result<Self, String> {
        if !has_depth(points) {
            return Err("is flat, or has fewer than four corners".to_owned());
        }
        // The cooker's tolerances grow with the distance from the origin.
        let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let middle = (low + high) / 2.0;
        let mut near: Vec<Vec3> = points.iter().map(|&point| point - middle).collect();
        near.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
        near.dedup();
        Ok(simplified_hull(&near)?.map(|point| point + middle))
    }

    /// A polytope just inside a capsule along y.
    pub fn capsule(radius_m: f32, half_m: f32) -> Self {
        const AROUND: u8 = 10;
        let latitudes: &[f32] = &[-0.67, -0.33, -0.0, 0.0, 0.33, 0.67];
        let rings = latitudes.iter().filter(|latitude| half_m > 0.0 || latitude.to_bits() != 0);
        let mut vertices: Vec<Vec3> = (rings.flat_map(|&latitude| {
            let (rise, out) = (latitude * FRAC_PI_2).sin_cos();
            let start = Vec3::new(out * radius_m, rise * radius_m + half_m.copysign(latitude), 0.0);
            (0..AROUND).map(move |at| Quat::from_rotation_y(TAU * f32::from(at) / f32::from(AROUND)) * start)
        }))
        .collect();
        let (poles, mut faces) = (vertices.len() as u8, Vec::new());
        vertices.extend([Vec3::NEG_Y, Vec3::Y].map(|pole| pole * (half_m + radius_m)));
        for (at, next) in (0..poles).map(|at| (at, at - at % AROUND + (at + 1) % AROUND)) {
            faces.extend((at < AROUND).then_some([3, poles, next, at]).into_iter().flatten());
            if at + AROUND < poles {
                faces.extend([4, at, next, next + AROUND, at + AROUND]);
            } else {
                faces.extend([3, at, next, poles + 1]);
            }
        }
        Self { vertices, faces }
    }

    /// The smallest box round it that lies flat on a face and along an edge of that.
    fn snug_box(&self) -> Cuboid {
        let frames = self.faces().zip(self.planes()).flat_map(|(face, plane)| {
            face.windows(2).filter_map(move |edge| {
                let [from, to] = [edge[0], edge[1]].map(|corner| self.vertices[usize::from(corner)]);
                let along = (to - from).reject_from_normalized(plane.normal).try_normalize()?;
                Some([along, plane.normal, along.cross(plane.normal)])
            })
        });
        let around = |axes: [Vec3; 3]| {
            let (spans, turn) = (axes.map(|axis| self.span(axis)), Mat3::from_cols(axes[0], axes[1], axes[2]));
            let position = turn * Vec3::from(spans.map(|(low, high)| (low + high) / 2.0));
            let pose = Pose { position, rotation: Quat::from_mat3(&turn).normalize() };
            Cuboid { pose, half: spans.map(|(low, high)| (high - low) / 2.0).into() }
        };
        // Upright axes win ties, such as those among the boxes round a triangle.
        frames.map(around).fold(
            around(Vec3::AXES),
            |best, next| {
                if next.volume() < 0.999 * best.volume() { next } else { best }
            },
        )
    }

    /// The box with its volume, centroid and proportions, longest axis first; and, unless it is that box, itself in
    /// that box's frame.
    pub fn fit(&self) -> (Cuboid, Option<Self>) {
        let (snug, mass_properties) = (self.snug_box(), self.mass_properties());
        let fill = mass_properties.volume / snug.volume() as f32;
        let corners = snug.polytope();
        if self.planes().all(|plane| corners.span(plane.normal).1 < plane.offset + FULL_M) {
            return (snug.longest_first(), None);
        }
        // A gable keeps its thickness and a round column its length: the axis along which it is most nearly a prism.
        let prism_m3 = Vec3::from(snug.axes().map(|axis| {
            let shadow = self.triangles().map(|[a, b, c]| (b - a).cross(c - a).dot(axis).max(0.0));
            shadow.sum::<f32>() * snug.reach(axis)
        }));
        let mut half = snug.half * fill.sqrt();
        half[prism_m3.min_position()] = snug.half[prism_m3.min_position()];
        let shape = Cuboid { pose: Pose { position: mass_properties.center, ..snug.pose }, half }.longest_first();
        (shape, Some(self.clone().map(|point| shape.pose.to_inner(point))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_corners_of_a_box_at_any_angle_are_that_box() {
        let pose = Pose { position: Vec3::new(300.0, 4.0, -7.0), rotation: Quat::from_scaled_axis(Vec3::ONE * 0.4) };
        let corners = Cuboid { pose, half: Vec3::new(0.2, 3.0, 1.0) }.polytope();
        let (shape, rest) = Polytope::hull(corners.vertices()).unwrap().fit();
        assert!(rest.is_none() && shape.half.abs_diff_eq(Vec3::new(3.0, 1.0, 0.2), 1e-3), "{shape:?}");
        assert!(shape.pose.position.abs_diff_eq(pose.position, 1e-3));
    }

    #[test]
    fn a_large_block_keeps_a_small_chamfer() {
        let cut = crate::geometry::Plane::through(Vec3::new(4.9, 5.0, 0.0), Vec3::new(0.6, 0.8, 0.0));
        assert!(Polytope::cuboid(Vec3::splat(5.0)).clip(cut).unwrap().fit().1.is_some());
    }

    #[test]
    fn a_gable_keeps_its_thickness_and_a_round_column_its_length() {
        let gable = [-0.1, 0.1].map(|z| [[-3.0, 0.0, z], [3.0, 0.0, z], [0.0, 2.0, z]].map(Vec3::from)).concat();
        let shape = Polytope::hull(&gable).unwrap().fit().0;
        assert!((shape.half.z - 0.1).abs() < 1e-4 && (shape.volume() - 1.2).abs() < 1e-3, "{shape:?}");
        let rim =
            |at: u32| Quat::from_rotation_y(TAU * (at / 2) as f32 / 200.0) * Vec3::new(0.3, (at % 2 * 4) as f32, 0.0);
        let (shape, rest) = Polytope::hull(&(0..400).map(rim).collect::<Vec<_>>()).unwrap().fit();
        assert!((shape.half.x - 2.0).abs() < 0.02 && (shape.volume() / 1.131 - 1.0).abs() < 0.03, "{shape:?}");
        assert!(rest.unwrap().vertices().len() <= 2 * usize::from(MOST_VERTICES));
    }

    #[test]
    fn flat_and_needle_shaped_points_have_no_hull() {
        let square = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z];
        for points in [&square[..], &square[..2], &[], &[Vec3::ONE; 9], &[0.0, 1.0, 2.0, 3.0].map(Vec3::splat)] {
            assert!(Polytope::hull(points).unwrap_err().contains("flat"));
        }
    }

    #[test]
    fn a_capsules_polytope_is_closed_and_nearly_fills_it() {
        for (half_m, volume) in [(0.0, 4.189), (2.0, 16.755)] {
            let mass_properties = Polytope::capsule(1.0, half_m).mass_properties();
            assert!(
                (0.85..1.0).contains(&(mass_properties.volume / volume)) && mass_properties.center.length() < 1e-4,
                "{mass_properties:?}"
            );
        }
    }
}
