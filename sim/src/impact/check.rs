//! Finds how much of a step's hit forces one thing can carry.

use glam::{Vec3, Vec3Swizzles};

use super::ImpactContext;
use super::constants::{DISLODGED_UTILIZATION, FROZEN_FRICTION, NEGLIGIBLE_UTILIZATION, SURE_UTILIZATION};
use super::hit::{FailureCheck, HitForce};
use super::strength::bending;
use crate::pieces::bearing_n;
use crate::statics::{Mode, PointLoad};
use crate::structure::{BodyRef, Member};
use crate::{MemberId, PieceId, STEP_S, ShapeKey};

#[derive(Debug)]
pub(super) struct CheckResult {
    /// The share of the hit forces that it can carry; one if all.
    pub(super) carried: f32,
    /// Where it would break, in its own frame, and how.
    pub(super) at: Vec3,
    pub(super) mode: Mode,
    /// For a standing member that breaks, what it passed to its neighbours first.
    pub(super) passed: Vec<PointLoad>,
    pub(super) worth_a_wave: bool,
}

impl CheckResult {
    const HOLDS: Self =
        Self { carried: 1.0, at: Vec3::ZERO, mode: Mode::Snapped, passed: Vec::new(), worth_a_wave: false };

    /// Tries `hit_forces`, which all belong to one failure check.
    pub(super) fn new(hit_forces: &[HitForce], context: &ImpactContext<'_>) -> Self {
        match hit_forces[0].check {
            FailureCheck::Member(id) => Self::member(id, hit_forces, context),
            FailureCheck::Break(id) | FailureCheck::Crush(id) | FailureCheck::Dislodge(id) => {
                Self::piece(id, hit_forces, context)
            }
        }
        .unwrap_or(Self::HOLDS)
    }

    fn member(id: MemberId, hit_forces: &[HitForce], context: &ImpactContext<'_>) -> Option<Self> {
        let building =
            Some(&context.structure.buildings[id.building]).filter(|building| building.is_breakable(id.index))?;
        let most = most_utilization(
            context.structure.member(id),
            hit_forces.iter().map(|hit_force| hit_force.force_n.length()).sum(),
        );
        let holds = Self { worth_a_wave: most > NEGLIGIBLE_UTILIZATION, ..Self::HOLDS };
        if most < SURE_UTILIZATION {
            return Some(holds);
        }
        let loads: Vec<PointLoad> =
            hit_forces.iter().filter_map(|hit_force| hit_force.on_member(id, context)).collect();
        let total: Vec3 = loads.iter().map(|load| load.force_n).sum();
        let body_ref = context.structure.body_ref(ShapeKey::Member(id), context.rubble)?;
        // A loose section gives under the hit forces, and each of its members takes its own share of them as inertia.
        let pull = body_ref
            .row()
            .filter(|&row| row < context.rubble.loose())
            .map_or(Vec3::ZERO, |row| total / -context.rubble.mass_kg[row]);
        let graph = &context.graphs[id.building];
        let Some((forces, mut passed)) =
            graph.strike(building, &loads, pull).filter(|answer| answer.0.utilization > SURE_UTILIZATION)
        else {
            return Some(holds);
        };
        let resting =
            if body_ref == BodyRef::Fixed { graph.member_forces()[id.index as usize].utilization } else { 0.0 };
        let carried = (1.0 - resting).max(0.05) / forces.utilization;
        // In a section the same force slows every member alike, and would break all at once where a real one's
        // stress wave is spent on the first.
        passed.retain(|_| body_ref == BodyRef::Fixed);
        // Neighbours that cannot move are also thrust sideways, as real ones are not: only what is along the hit goes
        // on.
        let along = (building.members[id.index as usize].shape.pose.rotation * total).normalize_or_zero();
        for load in &mut passed {
            let along = building.members[load.member as usize].shape.pose.rotation.conjugate() * along;
            load.force_n = load.force_n.project_onto_normalized(along) * carried;
        }

        Some(Self { carried, at: hardest(&loads, |load| load.force_n)?.at, mode: forces.mode, passed, ..holds })
    }

    fn piece(id: PieceId, hit_forces: &[HitForce], context: &ImpactContext<'_>) -> Option<Self> {
        let row = context.rubble.row(id)?;
        let (piece, pose) = (&context.rubble.piece[row], context.rubble.last_pose[row]);
        let hardest = hardest(hit_forces, |hit_force| hit_force.force_n)?;
        let own = |force: Vec3| pose.rotation.conjugate() * force;
        let total: Vec3 = hit_forces.iter().map(|hit_force| hit_force.force_n).sum();
        let utilization = match hardest.check {
            FailureCheck::Break(_) => {
                let solid = piece.solid()?;
                hit_forces.iter().map(|hit_force| bending(solid, own(hit_force.force_n), hit_force.spread_m)).sum()
            }
            FailureCheck::Crush(_) => {
                total.length().max(hardest.force_n.length())
                    / bearing_n(piece.solid()?, own(hardest.force_n).normalize())
            }
            _ => {
                let down_n = (-total.y).max(0.0);
                let sliding_n = total.xz().length() + total.y.max(0.0) - FROZEN_FRICTION * down_n;
                let tipping_n =
                    down_n * context.supports.beyond_contacts_m(id, hardest.point) / context.rubble.radius_m[row];
                let holding_n =
                    context.rubble.mass_kg[row] * context.rules.dislodge_m_s / STEP_S + context.supports.load_n(id);
                // Once loose it takes its true share of the momentum in the next step, so here it takes none.
                if sliding_n.max(tipping_n) > holding_n { DISLODGED_UTILIZATION } else { 0.0 }
            }
        };
        (utilization > 1.0).then(|| Self {
            carried: utilization.recip(),
            at: pose.to_inner(hardest.point),
            ..Self::HOLDS
        })
    }
}

fn hardest<T>(items: &[T], force: impl Fn(&T) -> Vec3) -> Option<&T> {
    items.iter().max_by(|a, b| force(a).length_squared().total_cmp(&force(b).length_squared()))
}

/// The most that a force could use of a member: at its tip, in its weakest direction.
fn most_utilization(member: &Member, force_n: f32) -> f32 {
    let size = member.shape.half * 2.0;
    let material = &member.material;
    let stress = 6.0 * size.x / size.z / material.tensile_pa.min(material.compressive_pa) + 1.0 / material.shear_pa;
    force_n * stress / (size.y * size.z) / member.capacity()
}
