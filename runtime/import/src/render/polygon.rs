//! Convex polygons, and cutting them by planes.

use glam::Vec3;
use rubble_sim::geometry::{Plane, Polytope};

/// A corner that is this close to a plane lies on it, so that a cut leaves no slivers.
pub(super) const ON_PLANE_M: f32 = 1e-4;

/// A corner of a polygon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub(super) at: Vec3,
    /// If the polygon is part of an artist's triangle, the barycentric coordinates in that.
    pub(super) weights: Vec3,
}

/// Its corners run anticlockwise from outside.
#[derive(Clone, Debug)]
pub(super) struct Polygon(pub(super) Vec<Corner>);

impl Polygon {
    pub(super) fn new(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self(points.into_iter().map(|at| Corner { at, weights: Vec3::ZERO }).collect())
    }

    /// A square on a plane that covers all of it that is within `reach_m` of `center`.
    pub(super) fn on(plane: Plane, center: Vec3, reach_m: f32) -> Self {
        let (middle, across) = (center - plane.normal * plane.height(center), plane.normal.any_orthonormal_vector());
        let along = plane.normal.cross(across);
        Self::new([across + along, along - across, -across - along, across - along].map(|way| middle + way * reach_m))
    }

    /// Each face of a polytope, with its plane.
    pub(super) fn faces(polytope: &Polytope) -> impl Iterator<Item = (Self, Plane)> {
        let polygon = |face: &[u8]| Self::new(face.iter().map(|&corner| polytope.vertices()[usize::from(corner)]));
        polytope.faces().map(polygon).zip(polytope.planes())
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Vec3> {
        self.0.iter().map(|corner| corner.at)
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = [Corner; 2]> {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
    }

    pub(super) fn middle(&self) -> Vec3 {
        self.points().sum::<Vec3>() / self.0.len() as f32
    }

    /// Its normal times its area.
    pub(super) fn facing(&self) -> Vec3 {
        let first = self.0[0].at;
        self.0[1..].windows(2).map(|edge| (edge[0].at - first).cross(edge[1].at - first) / 2.0).sum()
    }

    /// What of it is inside a plane, and what is outside. One that lies on the plane is inside.
    pub(super) fn split(self, plane: Plane) -> [Option<Self>; 2] {
        let height = |corner: &Corner| Some(plane.height(corner.at)).filter(|m| m.abs() > ON_PLANE_M).unwrap_or(0.0);
        if self.0.iter().all(|corner| height(corner) <= 0.0) {
            return [Some(self), None];
        }
        if self.0.iter().all(|corner| height(corner) >= 0.0) {
            return [None, Some(self)];
        }
        let [mut inside, mut outside] = [Vec::new(), Vec::new()];
        for [from, to] in self.edges() {
            let (here, there) = (height(&from), height(&to));
            inside.extend((here <= 0.0).then_some(from));
            outside.extend((here >= 0.0).then_some(from));
            if here * there < 0.0 {
                let share = here / (here - there);
                let cut = Corner { at: from.at.lerp(to.at, share), weights: from.weights.lerp(to.weights, share) };
                inside.push(cut);
                outside.push(cut);
            }
        }
        [Some(Self(inside)), Some(Self(outside))]
    }

    /// What of it is inside all the planes.
    pub(super) fn within(self, planes: impl IntoIterator<Item = Plane>) -> Option<Self> {
        planes.into_iter().try_fold(self, |rest, plane| {
            let [inside, _] = rest.split(plane);
            inside
        })
    }
}

/// A plane that is moved outward by so much.
pub(super) fn grown(plane: Plane, by_m: f32) -> Plane {
    Plane { offset: plane.offset + by_m, ..plane }
}
