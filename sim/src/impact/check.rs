//! Finds how much of its strength hit forces take from one thing.

use glam::{Vec3, Vec3Swizzles};

use super::ImpactContext;

use super::hit::{FailureCheck, HitForce};
use super::strength::{bending, shatter_m_s};
use crate::pieces::bearing_n;
use crate::statics::{MIN_SPARE_SHARE, Mode, PointLoad};
use crate::structure::{BodyRef, Member};
use crate::{MemberId, PieceId, STEP_S, ShapeKey};

#[derive(Debug, Default)]
pub(super) struct CheckResult {
    /// The share of its whole strength that the forces use. It is in proportion to them.
    pub(super) utilization: f32,
    /// The share of that strength which its resting loads leave.
    pub(super) spare: f32,
    /// How it would break.
    pub(super) mode: Mode,
    /// Whether it is the shock that would break it.
    pub(super) shatters: bool,
    /// For a standing member, what it passes to its neighbours.
    pub(super) passed: Vec<PointLoad>,
}

impl CheckResult {
    /// Tries `hit_forces`, which all belong to one failure check. None if that cannot fail.
    pub(super) fn new(hit_forces: &[HitForce], context: &ImpactContext<'_>) -> Option<Self> {
        match hit_forces[0].check {
            FailureCheck::Member(id) => Self::member(id, hit_forces, context),
            FailureCheck::Break(id) | FailureCheck::Crush(id) | FailureCheck::Dislodge(id) => {
                Self::piece(id, hit_forces, context)
            }
        }
    }

    fn member(id: MemberId, hit_forces: &[HitForce], context: &ImpactContext<'_>) -> Option<Self> {
        let (building, local) = (&context.structure.buildings[id.building], context.locals.get(&id.building)?);
        let loads: Vec<PointLoad> =
            hit_forces.iter().filter_map(|hit_force| hit_force.on_member(id, context)).collect();
        let total_n: Vec3 = loads.iter().map(|load| load.force_n).sum();
        let body_ref = context.structure.body_ref(ShapeKey::Member(id), context.rubble)?;
        // A loose section gives under the hit forces, and each of its members takes its own share of them as inertia.
        let loose = body_ref.row().filter(|&row| row < context.rubble.loose());
        let pull = loose.map_or(Vec3::ZERO, |row| total_n / -context.rubble.mass_kg[row]);
        let (forces, mut passed) = local.strike(building, &loads, pull)?;
        let resting = if body_ref == BodyRef::Fixed { local.resting[id.index as usize] } else { 0.0 };
        // Neighbours that cannot move are also thrust sideways, as real ones are not: only what is along the hit goes on.
        let along = (building.members[id.index as usize].shape.pose.rotation * total_n).normalize_or_zero();
        for load in &mut passed {
            let along = building.members[load.member as usize].shape.pose.rotation.conjugate() * along;
            load.force_n = load.force_n.dot(along) * along;
        }
        let spare = (1.0 - resting).max(MIN_SPARE_SHARE);
        Some(Self { utilization: forces.utilization, spare, mode: forces.mode, shatters: false, passed })
    }

    fn piece(id: PieceId, hit_forces: &[HitForce], context: &ImpactContext<'_>) -> Option<Self> {
        let (rubble, row) = (context.rubble, context.rubble.row(id)?);
        let (piece, pose, hardest) = (&rubble.piece[row], context.poses[row], &hit_forces[hardest(hit_forces)]);
        let own = |force_n: Vec3| pose.rotation.conjugate() * force_n;
        let total_n: Vec3 = hit_forces.iter().map(|hit_force| hit_force.force_n).sum();
        let (direction, force_n) = hardest.force_n.normalize_and_length();
        let mut shatters = false;
        let utilization = match hardest.check {
            FailureCheck::Break(_) => {
                let solid = piece.solid()?;
                let bent: f32 =
                    hit_forces.iter().map(|hit_force| bending(solid, own(hit_force.force_n), hit_force.spread_m)).sum();
                // However hard a piece is squeezed, no point of it changes speed by more than that of the hit.
                let most_m_s = shatter_m_s(&solid.material, context.rules);
                let jolt_m_s =
                    || total_n.length() * STEP_S / rubble.effective_mass_kg(row, pose, hardest.point, direction);
                let shock = if hardest.closing_m_s > most_m_s { jolt_m_s() / most_m_s } else { 0.0 };
                shatters = shock > bent;
                bent.max(shock)
            }
            FailureCheck::Crush(_) => total_n.length().max(force_n) / bearing_n(piece.solid()?, own(direction)),
            _ => {
                let (bedding, down_n, plan) = (rubble.bedding[row], (-total_n.y).max(0.0), hardest.point.xz());
                let sliding_n = total_n.xz().length() + total_n.y.max(0.0) - bedding.friction * down_n;
                let overhang_m = plan.distance(plan.max(bedding.plan[0]).min(bedding.plan[1]));
                let starting_n = rubble.mass_kg[row] * context.rules.dislodge_m_s / STEP_S;
                sliding_n.max(down_n * overhang_m / rubble.radius_m[row])
                    / (starting_n + bedding.friction * bedding.load_n)
            }
        };
        Some(Self { utilization, spare: 1.0, shatters, ..Self::default() })
    }
}

/// The index of the largest force.
pub(super) fn hardest(hit_forces: &[HitForce]) -> usize {
    let size = |&index: &usize| hit_forces[index].force_n.length_squared();
    (0..hit_forces.len()).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(0)
}

/// The most that a force could use of a member: at its tip, in its weakest direction. It is far cheaper than a check.
pub(super) fn most_utilization(member: &Member, force_n: f32) -> f32 {
    let size = member.shape.half * 2.0;
    let material = &member.material;
    let stress = 6.0 * size.x / size.z / material.tensile_pa.min(material.compressive_pa) + 1.0 / material.shear_pa;
    force_n * stress / (size.y * size.z) / member.capacity()
}
