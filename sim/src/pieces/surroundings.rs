//! What a piece's columns say of the things around it, for kernels that run while the solver does.

use glam::{Vec2, Vec3};

use crate::MemberId;

/// How a piece lay when it was last weighed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bedding {
    /// Its weight, with all that rests on it.
    pub load_n: f32,
    /// The corners of the box round its support contacts, in plan.
    pub plan: [Vec2; 2],
    /// The coefficient of friction between it and what it lies on.
    pub friction: f32,
    /// The member that takes most of its load, directly or through the pile, if any takes some.
    pub floor: Option<Floor>,
}

/// A member under a pile.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    /// The member.
    pub member: MemberId,
    /// Where in the world the load reaches it.
    pub point: Vec3,
    /// The share of the load that does.
    pub share: f32,
}

/// How finely a loose piece is simulated in this step, which follows from how busy its own neighbourhood is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Whether so many pieces are loose near it that it may freeze early.
    pub crowded: bool,
    /// Whether so much moves round it that new rubble is light.
    pub in_collapse: bool,
    /// Position iterations of the solver while it moves, and while it is coming to rest.
    pub iterations: [u8; 2],
    /// Debris shorter than this does not break further in its hits, though it can be crushed.
    pub shortest_breaking_m: f32,
    /// The mass of the heaviest moving piece near it, which bounds what can be driving it from behind.
    pub heaviest_near_kg: f32,
}
