//! What it takes to crush a fragment, by a hit or by resting weight.

use glam::Vec3;

use super::{Rubble, Solid};
use crate::Rules;

/// The shape of the piece in row `lower`, if that in row `upper` can crush it at all.
pub(crate) fn crushable<'a>(rubble: &'a Rubble, upper: usize, lower: usize, rules: &Rules) -> Option<&'a Solid> {
    let piece = &rubble.piece[lower];
    let heavy = rubble.mass_kg[upper] >= rules.crush_mass_ratio * rubble.mass_kg[lower];
    piece.solid().filter(|_| heavy && piece.breakable)
}

/// The force along `direction` with which the piece in row `upper` crushes that in row `lower`, if it can at all.
pub(crate) fn crushing_force_n(
    rubble: &Rubble,
    upper: usize,
    lower: usize,
    direction: Vec3,
    rules: &Rules,
) -> Option<f32> {
    Some(bearing_n(crushable(rubble, upper, lower, rules)?, rubble.pose[lower].rotation.conjugate() * direction))
}

/// Its compressive strength times its mean cross-section across `direction`, which is in its own frame.
pub(crate) fn bearing_n(solid: &Solid, direction: Vec3) -> f32 {
    let (low, high) = solid.polytope.span(direction);
    solid.material.compressive_pa * solid.volume() / (high - low)
}
