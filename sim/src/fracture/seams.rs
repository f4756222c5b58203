//! Finds where the fragments of a member that has yielded still hold on to each other and to its neighbours.

use glam::{Mat3, Quat, Vec2, Vec3};
use rubble_rigid::Pose;

use super::constants::{
    CONCRETE_TIE_SHARE, METAL_TIE_SHARE, SEAM_GAP_M, SEAM_SAMPLE_M, SPAN_TIE_SHARE, TIED_BOND_GAP_M,
};
use crate::change::{Across, Change, Seam};

use crate::pieces::FragmentDef;
use crate::structure::Structure;
use crate::{MemberId, ShapeKey};

/// About how far a point of its member's frame is outside a fragment.
fn distance_m(def: &FragmentDef, point: Vec3) -> f32 {
    def.solid.half_spaces.height(point - def.center)
}

/// A frame at `position` whose x is `along`, and whose z is as near to `normal` as that allows.
fn frame(position: Vec3, along: Vec3, normal: Vec3) -> Pose {
    let out = normal.reject_from_normalized(along).try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
    Pose { position, rotation: Quat::from_mat3(&Mat3::from_cols(along, out.cross(along), out)).normalize() }
}

/// The face that two fragments share, and its size.
fn shared_face(a: &FragmentDef, b: &FragmentDef) -> Option<(Pose, Vec2)> {
    let on = |own: &FragmentDef, other: &FragmentDef| {
        let corners = own.solid.polytope.vertices().iter().map(|&corner| corner + own.center);
        corners.filter(|&corner| distance_m(other, corner) < SEAM_GAP_M).collect::<Vec<_>>()
    };
    let corners = [on(a, b), on(b, a)].concat();
    let furthest = |from: Vec3| corners.iter().copied().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
    let first = furthest(*corners.first()?)?;
    let pose = frame(Vec3::ZERO, (furthest(first)? - first).try_normalize()?, b.center - a.center);
    let inner = corners.iter().map(|&corner| pose.to_inner(corner));
    let (low, high) = inner.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    Some((Pose { position: pose.to_outer(low.midpoint(high)), ..pose }, (high - low).truncate()))
}

/// Lists the ties of the `fragments` of a member at `pose`.
pub(super) fn list_ties(id: MemberId, pose: Pose, fragments: &[FragmentDef], structure: &Structure) -> Vec<Change> {
    let (building, member) = (&structure.buildings[id.building], structure.member(id));
    let is_fold = member.material.is_metal();
    let share = if is_fold { METAL_TIE_SHARE } else { CONCRETE_TIE_SHARE };
    let (tie_pa, half) = (share * member.material.tensile_pa * member.capacity(), member.shape.half);
    let mut ties = Vec::new();
    let mut tie = |fragment: usize, across: Across, own: Pose, size: Vec2| {
        // No face is stronger than the member's own section, or deeper than it is thick.
        let size = size.min(Vec2::new(2.0 * if member.is_plate() { half.x } else { half.y }, 2.0 * half.z));
        let left = if is_fold || matches!(across, Across::Bond(..)) { 1.0 } else { SPAN_TIE_SHARE };
        let seam = Seam {
            fragment,
            across,
            pose: pose * own,
            size,
            is_fold,
            strength_n: left * tie_pa * size.element_product(),
        };
        ties.extend((size.min_element() > half.z / 2.0).then(|| Change::Tie(Box::new(seam))));
    };
    for (index, a) in fragments.iter().enumerate() {
        for (other, b) in fragments[..index].iter().enumerate() {
            shared_face(a, b).into_iter().for_each(|(own, size)| tie(index, Across::Fragment(other), own, size));
        }
    }
    let mut edges: Vec<(usize, Across, Pose, Vec2)> = Vec::new();
    for &index in building.bonds_of(id.index) {
        let bond = &building.bonds[index as usize];
        let other = bond.across(id.index).map(|index| MemberId { index, ..id });
        if !building.holds(bond) || other.is_some_and(|other| !structure.member(other).material.is_ductile()) {
            continue;
        }
        let (long, inward) = (bond.size.max_position(), member.shape.pose.inverse());
        let own = inward * frame(bond.center, bond.axes[long], bond.normal);
        let count = (bond.size[long] / SEAM_SAMPLE_M).ceil();
        let pitch_m = bond.size[long] / count;
        let holder = |sample: u32| {
            let x = (sample as f32 + 0.5 - count / 2.0) * pitch_m;
            let distances = fragments.iter().map(|def| distance_m(def, own.to_outer(Vec3::X * x))).enumerate();
            let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1));
            nearest.filter(|nearest| nearest.1 < TIED_BOND_GAP_M).map(|nearest| (nearest.0, x))
        };
        let held: Vec<(usize, f32)> = (0..count as u32).filter_map(holder).collect();
        for run in held.chunk_by(|a, b| a.0 == b.0) {
            let middle = own * Pose::at(Vec3::X * run[0].1.midpoint(run[run.len() - 1].1));
            let across = Across::Bond(other.map_or(ShapeKey::Ground, ShapeKey::Member), id, index);
            edges.push((run[0].0, across, middle, Vec2::new(run.len() as f32 * pitch_m, bond.size[1 - long])));
        }
    }
    if !is_fold {
        // Concrete turns about its longest edge, and tears along the others. Held on two, it could not sag.
        edges.sort_by(|a, b| a.0.cmp(&b.0).then(b.3.x.total_cmp(&a.3.x)));
        edges.dedup_by_key(|edge| edge.0);
    }
    edges.into_iter().for_each(|(fragment, across, own, size)| tie(fragment, across, own, size));
    ties
}
