//! What it takes to break or crush a piece.

use glam::Vec3;

use crate::Rules;
use crate::rubble::{Piece, Rubble, Solid};

/// A free bar struck at its middle or its end bends by about this share of force times length.
const FREE_BENDING: f32 = 1.0 / 8.0;
/// A piece that lands flat is still not borne evenly, and bends by at least this share of that.
const FLAT_LANDING: f32 = 0.4;

/// The shape of the piece in row `lower`, if that in row `upper` can crush it at all.
pub(super) fn crushable<'a>(rubble: &'a Rubble, upper: usize, lower: usize, rules: &Rules) -> Option<&'a Solid> {
    let piece = &rubble.piece[lower];
    let heavy = rubble.piece[upper].mass.kg >= rules.crush_mass_ratio * piece.mass.kg;
    piece.solid().filter(|_| heavy && piece.breakable)
}

/// The force along `direction` with which the piece in row `upper` crushes that in row `lower`, if it can at all.
pub fn crushing_force_n(rubble: &Rubble, upper: usize, lower: usize, direction: Vec3, rules: &Rules) -> Option<f32> {
    Some(bearing_n(crushable(rubble, upper, lower, rules)?, rubble.pose[lower].rotation.conjugate() * direction))
}

/// Its compressive strength times its mean cross-section across `direction`, which is in its own frame.
pub(super) fn bearing_n(solid: &Solid, direction: Vec3) -> f32 {
    let (low, high) = solid.polytope.span(direction);
    solid.material.compressive_pa * solid.volume() / (high - low)
}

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
