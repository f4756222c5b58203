//! What it takes to break a piece by bending.

use glam::Vec3;

use super::constants::{FLAT_LANDING, FREE_BENDING};
use crate::pieces::{Piece, Solid};

/// Whether a force is even a fair part of what would break a piece in its weakest direction.
pub(super) fn may_break(piece: &Piece, force_n: f32, shortest_m: f32) -> bool {
    let long_enough = |solid: &&Solid| piece.breakable && solid.size.max_element() > shortest_m;
    let weakest = |solid: &Solid| Vec3::AXES[solid.size.min_position()];
    piece.solid().filter(long_enough).is_some_and(|solid| bending(solid, weakest(solid) * force_n, 0.0) > 0.25)
}

/// The share of its tensile strength that a `force` in its own frame, spread along `spread_m`, bends a solid by.
pub(super) fn bending(solid: &Solid, force: Vec3, spread_m: f32) -> f32 {
    let (axis, length) = (solid.size.max_position(), solid.size.max_element());
    let mut across = force.abs() / solid.size;
    across[axis] = 0.0;
    let lever_m = length * FREE_BENDING * (1.0 - spread_m / length).max(FLAT_LANDING);
    6.0 * across.element_sum() * lever_m * length / solid.volume() / solid.material.tensile_pa
}
