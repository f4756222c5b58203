//! Sizes members to a design utilization, and strengthens those that would fail as built.

use super::MemberForces;
use super::constants::{MIN_SIZING, MIN_SLAB_SIZING, REINFORCE_ABOVE, REINFORCE_TO, TYPICAL_LOAD_QUANTILE};
use crate::structure::Building;

/// Strengthens the members that their `member_forces` overload. Returns each with the factor.
pub(super) fn reinforce(building: &mut Building, member_forces: &[MemberForces]) -> Vec<(u32, f32)> {
    let overloaded = (0..)
        .zip(member_forces)
        .filter(|&(index, forces)| forces.utilization > REINFORCE_ABOVE && building.is_breakable(index));
    let factors: Vec<_> = overloaded.map(|(index, forces)| (index, forces.utilization / REINFORCE_TO)).collect();
    factors.iter().for_each(|&(index, factor)| building.members[index as usize].sizing *= factor);
    factors
}

/// Scales each member's capacity so that its forces, found at its material's own strength, becomes `design`.
pub(super) fn size_members(building: &mut Building, member_forces: &[MemberForces], design: f32) {
    let exact: Vec<bool> =
        (0..).zip(&building.members).map(|(index, member)| member.is_slab() && !building.is_anchored(index)).collect();
    let mut others: Vec<f32> =
        member_forces.iter().zip(&exact).filter(|(_, exact)| !**exact).map(|(forces, _)| forces.utilization).collect();
    others.sort_by(f32::total_cmp);
    let typical =
        others.get((others.len().saturating_sub(1) as f32 * TYPICAL_LOAD_QUANTILE) as usize).copied().unwrap_or(0.0);
    for ((member, forces), exact) in building.members.iter_mut().zip(member_forces).zip(exact) {
        let least = if exact { MIN_SLAB_SIZING } else { (typical / design).max(MIN_SIZING) };
        let before = std::mem::replace(&mut member.sizing, (forces.utilization / design).max(least));
        member.least_hit_sizing = if member.is_upright() { before } else { 0.0 };
    }
}
