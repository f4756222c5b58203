//! The shapes that fixtures, spawned bodies and queries can have.

use std::sync::Arc;

use glam::Vec3;
use rubble_rigid::Pose;

use super::{BoxCast, Convex, Cuboid, Polytope, Terrain};

/// The shape of a fixture or a query.
#[derive(Debug)]
pub enum CollisionShape {
    /// A box with these half extents.
    Box(Vec3),
    /// A capsule along y, with this radius and half this length between its caps.
    Capsule(f32, f32),
    /// Any convex shape.
    Convex(Box<Convex>),
    /// Terrain, which is never turned.
    Terrain(Arc<Terrain>),
}

impl CollisionShape {
    /// The box round it when it is at `pose`.
    pub fn outline(&self, pose: Pose) -> Cuboid {
        match *self {
            Self::Box(half) => Cuboid { pose, half },
            Self::Capsule(radius_m, half_m) => Cuboid { pose, half: Vec3::Y * half_m + radius_m },
            Self::Convex(ref convex) => Cuboid { pose, half: convex.half },
            Self::Terrain(ref terrain) => terrain.bounds.within(pose),
        }
    }

    /// The space that it passes through from `pose`, along the unit `direction`.
    pub fn path(&self, pose: Pose, direction: Vec3, reach_m: f32) -> BoxCast {
        BoxCast::new(pose.position, direction, self.outline(pose).bounds(), reach_m)
    }

    /// Its surface, anticlockwise from outside.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        match *self {
            Self::Box(half) => Polytope::cuboid(half).triangles().collect(),
            Self::Capsule(radius_m, half_m) => Polytope::capsule(radius_m, half_m).triangles().collect(),
            Self::Convex(ref convex) => convex.polytope.triangles().collect(),
            Self::Terrain(ref terrain) => terrain.surface.triangles(),
        }
    }
}
