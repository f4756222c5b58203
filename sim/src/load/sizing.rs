//! Sizes members to a design utilization, and strengthens those that would fail as built.

use super::Strain;
use crate::structure::Building;

/// Builders repeat their sections, so no member is sized for less than the one this far up the order of loading.
const TYPICAL: f32 = 0.75;
/// Nor does any keep less than this share of its material's strength.
const LEAST: f32 = 0.25;
/// A slab in the air is sized exactly, unless it spans next to nothing.
const LEAST_FOR_A_SLAB: f32 = 0.005;
/// A member that is this near to failing as built is strengthened until it runs at the second share.
const OVERLOADED: f32 = 0.95;
const REINFORCED: f32 = 0.6;

/// Strengthens the members that their `strains` overload. Returns each with the factor.
pub(super) fn reinforce(building: &mut Building, strains: &[Strain]) -> Vec<(u32, f32)> {
    let overloaded =
        (0..).zip(strains).filter(|&(index, strain)| strain.utilization > OVERLOADED && building.is_breakable(index));
    let factors: Vec<_> = overloaded.map(|(index, strain)| (index, strain.utilization / REINFORCED)).collect();
    factors.iter().for_each(|&(index, factor)| building.members[index as usize].sizing *= factor);
    factors
}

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
