//! What holds two bodies together for one step.

use glam::Vec3;

use crate::BodyId;

/// One direction in which two bodies are held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConstraintRow {
    /// A unit vector in the world.
    pub axis: Vec3,
    /// Whether they are held about the axis, and not along it.
    pub is_angular: bool,
    /// How far the first body is ahead of where it should be, in metres or radians.
    pub error: f32,
    /// The least and the most impulse on the first. A row that can only pull is slack until its error is zero.
    pub impulse: [f32; 2],
}

/// Up to six rows between a point of each of two bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    /// One at least is a moving body. `BodyId::NONE` is the world.
    pub bodies: [BodyId; 2],
    /// In the world.
    pub points: [Vec3; 2],
    /// The directions that are held.
    pub rows: [Option<ConstraintRow>; 6],
    /// After a step, the force that the first body was held with.
    pub force_n: Vec3,
}
