//! Takes out the contacts that the solver would act on though the shapes never meet.
//!
//! A speculative contact is a plane between the nearest features of two shapes, and stops whatever would cross it: a
//! block that flies past a post, or a slab that slides up to a flush seam. A sweep tells what is really in the way.

use glam::Vec3;
use rubble_rigid::{ContactPoint, Manifold, Pose};

use super::ImpactContext;
use super::constants::{COVERED_M, GRAZE_M, IN_THE_WAY_SHARE, MIN_GHOST_M_S, SAME_FACE_COSINE};
use super::hit::Pair;
use crate::structure::Bond;
use crate::{STEP_S, ShapeKey};

/// Ignores or turns the ghost points of a manifold. `velocity_at` gives that of its first part past its second.
pub(super) fn remove(manifold: &mut Manifold<'_>, velocity_at: impl Fn(Vec3) -> Vec3) {
    let is_in_the_way = |point: &ContactPoint| {
        let velocity = velocity_at(point.position);
        let closing_m_s = -velocity.dot(point.normal);
        closing_m_s > MIN_GHOST_M_S.max(point.separation_m / STEP_S)
            && (point.separation_m > 2.0 * GRAZE_M || closing_m_s > IN_THE_WAY_SHARE * velocity.length())
    };
    let nearest = manifold.points.iter().filter(|point| is_in_the_way(point));
    let nearest = nearest.min_by(|a, b| a.separation_m.total_cmp(&b.separation_m));
    let Some(&nearest) = nearest.filter(|point| point.separation_m > -GRAZE_M) else { return };
    let (direction, speed_m_s) = velocity_at(nearest.position).normalize_and_length();
    // Far enough to get well past the margin, however slowly they close.
    let reach_m = (nearest.separation_m.max(0.0) + 4.0 * GRAZE_M) / -direction.dot(nearest.normal);
    let met = (manifold.sweep)(direction, reach_m.max(speed_m_s * STEP_S), GRAZE_M);
    for point in manifold.points.iter_mut().filter(|point| is_in_the_way(point)) {
        match met {
            None => point.max_impulse_n_s = 0.0,
            Some(met) if met.distance_m > 0.0 && met.normal.dot(point.normal) < SAME_FACE_COSINE => {
                point.normal = met.normal;
                point.separation_m = (-met.distance_m * direction.dot(met.normal) - GRAZE_M).max(0.0);
            }
            Some(_) => {}
        }
    }
}

/// Takes out the points at which a member is pushed through a face that a bond covers. Parts of one building that have
/// cracked apart still fit each other exactly, and would wedge on the hidden faces of each other's members.
pub(super) fn remove_hidden(manifold: &mut Manifold<'_>, pair: &Pair, context: &ImpactContext<'_>) {
    let [Some(a), Some(b)] = pair.keys.map(ShapeKey::member) else { return };
    let building = &context.structure.buildings[a.building];
    if a.building != b.building || building.cracks.is_empty() {
        return;
    }
    for (id, body_ref, outward) in [(a, pair.body_refs[0], -1.0), (b, pair.body_refs[1], 1.0)] {
        let frame = body_ref.row().map_or(Pose::at(building.origin), |row| context.poses[row]);
        for point in manifold.points.iter_mut() {
            let (at, normal) = (frame.to_inner(point.position), frame.rotation.conjugate() * point.normal * outward);
            let covers = |bond: &Bond| {
                let within =
                    |axis: usize| (at - bond.center).dot(bond.axes[axis]).abs() < bond.size[axis] / 2.0 + COVERED_M;
                let sign = if bond.owner == id.index { 1.0 } else { -1.0 };
                sign * bond.normal.dot(normal) > SAME_FACE_COSINE && within(0) && within(1) && building.holds(bond)
            };
            if building.bonds_of(id.index).iter().any(|&bond| covers(&building.bonds[bond as usize])) {
                point.max_impulse_n_s = 0.0;
            }
        }
    }
}
