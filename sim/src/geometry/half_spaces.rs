//! Convex solids as the planes of their faces, which is the quickest form to cast a line against.

use glam::Vec3;

use super::{Plane, Polytope};

/// The stretch of a line that is inside a solid, as distances along it. Either may be negative.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    /// Where the line goes in.
    pub enter_m: f32,
    /// Where it comes out.
    pub exit_m: f32,
    /// The outward normal of the face that it goes in by.
    pub normal: Vec3,
}

/// The planes of a convex solid's faces.
#[derive(Clone, Debug)]
pub struct HalfSpaces(Box<[Plane]>);

impl HalfSpaces {
    /// Those of a polytope.
    pub fn new(polytope: &Polytope) -> Self {
        let mut planes = Vec::with_capacity(polytope.faces().count());
        planes.extend(polytope.planes());
        Self(planes.into())
    }

    /// The planes.
    pub fn planes(&self) -> &[Plane] {
        &self.0
    }

    /// How far a point is outside its nearest face, which is negative within.
    pub fn height(&self, point: Vec3) -> f32 {
        nearest_face(&self.0, point).map_or(f32::MAX, |face| face.height(point))
    }
}

/// The planes of the box of these half extents, about the origin.
pub fn box_planes(half: Vec3) -> [Plane; 6] {
    std::array::from_fn(|face| Plane { normal: Vec3::AXES[face / 2] * [1.0, -1.0][face % 2], offset: half[face / 2] })
}

/// Where the line through `origin` along the unit `direction` is inside all of `planes`, if it is anywhere.
#[inline]
pub fn crossing(planes: &[Plane], origin: Vec3, direction: Vec3) -> Option<Crossing> {
    let mut inside = Crossing { enter_m: f32::MIN, exit_m: f32::MAX, normal: -direction };
    for plane in planes {
        let (height_m, closing) = (plane.height(origin), -plane.normal.dot(direction));
        // A line along a face is taken to close on it very slowly, which puts it wholly inside or wholly outside.
        let distance_m = height_m / closing.abs().max(1e-12).copysign(closing);
        if closing.is_sign_negative() {
            inside.exit_m = inside.exit_m.min(distance_m);
        } else if distance_m > inside.enter_m {
            (inside.enter_m, inside.normal) = (distance_m, plane.normal);
        }
    }
    (inside.enter_m <= inside.exit_m).then_some(inside)
}

/// The plane that `point` is furthest outside of, or least far inside.
#[inline]
pub fn nearest_face(planes: &[Plane], point: Vec3) -> Option<Plane> {
    planes.iter().copied().max_by(|a, b| a.height(point).total_cmp(&b.height(point)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_crosses_a_box_or_passes_it() {
        let half = Vec3::new(1.0, 2.0, 3.0);
        for planes in [&box_planes(half)[..], HalfSpaces::new(&Polytope::cuboid(half)).planes()] {
            let inside = crossing(planes, Vec3::new(0.5, 5.0, 0.0), Vec3::NEG_Y).unwrap();
            assert_eq!((inside.enter_m, inside.exit_m, inside.normal), (3.0, 7.0, Vec3::Y));
            for x in [-1.01, 1.01] {
                assert!(crossing(planes, Vec3::new(x, 5.0, 0.0), Vec3::NEG_Y).is_none());
            }
            assert_eq!(nearest_face(planes, Vec3::new(-0.9, 1.0, 0.0)).unwrap().normal, Vec3::NEG_X);
        }
    }
}
