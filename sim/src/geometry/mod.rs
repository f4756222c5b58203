//! Shapes, and a tree of boxes to find them by.

mod box_cast;
mod convex;
mod cooked;
mod cuboid;
mod half_spaces;
mod polytope;
mod shape;
mod tree;

pub use box_cast::BoxCast;
pub use convex::MOST_VERTICES;
pub use cooked::{Convex, CookedHull, Terrain};
pub use cuboid::Cuboid;
pub use half_spaces::{Crossing, HalfSpaces, box_planes, crossing, nearest_face};
pub use polytope::{MassProperties, Plane, Polytope};
pub use shape::CollisionShape;
pub use tree::{Leaf, Tree};

use glam::{Mat3, Vec3};

/// The inertia tensor of a unit mass at `offset`.
pub fn point_inertia(offset: Vec3) -> Mat3 {
    Mat3::IDENTITY * offset.length_squared() - outer(offset, offset)
}

fn outer(a: Vec3, b: Vec3) -> Mat3 {
    Mat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// A point of the cube from -1 to 1, evenly likely.
pub fn scatter(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}
