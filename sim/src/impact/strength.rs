//! What it takes to break a piece: by bending, or by the shock of a hit.

use glam::Vec3;

use super::constants::{FLAT_LANDING, FREE_BENDING};
use crate::pieces::Solid;
use crate::{Material, Rules};

/// The sudden change of speed that shatters a material. One that is as strong in tension as in compression dents instead.
pub(super) fn shatter_m_s(material: &Material, rules: &Rules) -> f32 {
    if material.tensile_pa >= material.compressive_pa {
        return f32::INFINITY;
    }
    rules.shatter_strengths * material.compressive_pa / (material.density_kg_m3 * material.young_pa).sqrt()
}

/// The share of its tensile strength that a `force` in its own frame, spread along `spread_m`, bends a solid by.
pub(super) fn bending(solid: &Solid, force: Vec3, spread_m: f32) -> f32 {
    let (axis, length) = (solid.size.max_position(), solid.size.max_element());
    let mut across = force.abs() / solid.size;
    across[axis] = 0.0;
    let lever_m = length * FREE_BENDING * (1.0 - spread_m / length).max(FLAT_LANDING);
    6.0 * across.element_sum() * lever_m * length / solid.volume() / solid.material.tensile_pa
}
