//! Sizes members to a design utilization.

use super::Strain;
use crate::structure::Building;

/// Builders repeat their sections, so no member is sized for less than the one this far up the order of loading.
const TYPICAL: f32 = 0.75;
/// Nor does any keep less than this share of its material's strength.
const LEAST: f32 = 0.25;
/// A slab in the air is sized exactly, unless it spans next to nothing.
const LEAST_FOR_A_SLAB: f32 = 0.005;

/// Scales each member's capacity so that its strain, found at its material's own strength, becomes `design`.
pub(super) fn size_members(building: &mut Building, strains: &[Strain], design: f32) {
    let exact: Vec<bool> =
        (0..).zip(&building.members).map(|(index, member)| member.is_slab() && !building.is_anchored(index)).collect();
    let mut others: Vec<f32> =
        strains.iter().zip(&exact).filter(|(_, exact)| !**exact).map(|(strain, _)| strain.utilization).collect();
    others.sort_by(f32::total_cmp);
    let typical = others.get((others.len().saturating_sub(1) as f32 * TYPICAL) as usize).copied().unwrap_or(0.0);
    for ((member, strain), exact) in building.members.iter_mut().zip(strains).zip(exact) {
        let least = if exact { LEAST_FOR_A_SLAB } else { (typical / design).max(LEAST) };
        member.sizing = (strain.utilization / design).max(least);
    }
}
