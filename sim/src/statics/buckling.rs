//! How near slender members are to buckling: each between the things that hold it, and all together as they sway.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use rubble_jobs::Pool;

use super::bond_end::BondEnd;
use super::case::LoadCase;
use super::constants::{BOWING_FACTOR, MIN_SWAY_EULER_SHARE, MIN_SWAY_SLENDERNESS, SWAY_ROUNDS, SWAYING_SHARE};
use super::model::{MemberModel, Model};
use super::solver::Solver;
use super::sparse::GROUND;
use super::sparse::wrench::{Six, halves, motion_at, six, wrench_from};
use super::{MemberForces, Mode};
use crate::structure::{Building, Member};

/// Young's modulus times the second moment of a member's section, about its weak axis.
fn rigidity_nm2(member: &Member) -> f32 {
    let size = 2.0 * member.shape.half;
    member.material.young_pa * size.y * size.z.powi(3) / 12.0
}

/// Euler's load for a member of this effective length.
fn euler_n(member: &Member, length_m: f32) -> f32 {
    rigidity_nm2(member) * (PI / length_m).powi(2)
}

/// The load that crushes a bar, over that which buckles it between pins at its ends. Zero for what is no bar.
pub(super) fn slenderness(member: &Member, has_cells: bool) -> f32 {
    let size = 2.0 * member.shape.half;
    let is_bar = !has_cells && !member.is_plate();
    f32::from(is_bar) * size.y * size.z * member.material.compressive_pa / euler_n(member, size.x)
}

/// The joints that bear on a member, in order along it.
fn joints<'a>(model: &'a Model, member: usize, holds: &[bool]) -> Vec<&'a BondEnd> {
    let mut all: Vec<_> = model.bond_ends(member).iter().filter(|end| end.bears && holds[end.link as usize]).collect();
    all.sort_by(|a, b| a.center.x.total_cmp(&b.center.x));
    all
}

/// Raises the utilization in a member's `forces` to the share of its buckling load that it has, if its joints stay put.
pub(super) fn check_braced(
    (building, model): (&Building, &Model),
    index: usize,
    holds: &[bool],
    forces: &mut MemberForces,
) {
    let (member, push_n) = (&building.members[index], -forces.axial_n);
    let (half_m, capacity) = (member.shape.half.x, member.capacity());
    if model.limbs[index].slenderness == 0.0 || push_n <= forces.utilization * capacity * euler_n(member, 4.0 * half_m)
    {
        return;
    }
    let joints = joints(model, index, holds);
    let (Some(first), Some(last)) = (joints.first(), joints.last()) else { return };
    // The stiffness against turning of all that is bonded at a place along it, as E I / L. The ground's is infinite.
    let restraint_nm = |along_m: f32| -> f32 {
        let near = joints.iter().filter(|end| (end.center.x - along_m).abs() <= 3.0 * member.shape.half.y);
        let of_joint = |end: &&BondEnd| {
            let node = model.links[end.link as usize].nodes[usize::from(end.first)];
            model.nodes.get(node as usize).map_or(f32::INFINITY, |node| {
                let other = &building.members[node.member as usize];
                rigidity_nm2(other) / (2.0 * other.shape.half.x)
            })
        };
        near.map(of_joint).sum()
    };
    // The effective length and the middle of each span, by the usual fit to the alignment chart of braced frames.
    let spans = joints.windows(2).map(|pair| [pair[0].center.x, pair[1].center.x]).map(|[from, to]| {
        let [a, b] = [from, to].map(|end| rigidity_nm2(member) / (to - from).max(1e-3) / restraint_nm(end));
        let factor = (3.0 * a * b + 1.4 * (a + b) + 0.64) / (3.0 * a * b + 2.0 * (a + b) + 1.28);
        (factor.min(1.0) * (to - from), from.midpoint(to))
    });
    // With one joint, it is a cantilever under what rests on it.
    let is_held_once = last.center.x - first.center.x <= 3.0 * member.shape.half.y;
    let overhang = is_held_once.then(|| (2.0 * (half_m + first.center.x.abs()), first.center.x / 2.0));
    if let Some((length_m, at)) = spans.chain(overhang).max_by(|a, b| a.0.total_cmp(&b.0)) {
        forces.buckle(push_n / (euler_n(member, length_m) * capacity), Vec3::X * at);
    }
}

/// A length of a compressed member between two joints.
struct Strut {
    member: usize,
    /// Each end as its own node there, or else that of what it is bonded to, and the way from that.
    ends: [(u32, DVec3); 2],
    axis: DVec3,
    middle_m: f32,
    /// The force across it for each metre that it leans by.
    push_n_m: f64,
    /// How far its second end is to the side of its first.
    lean: DVec3,
}

fn struts((building, model, case): (&Building, &Model, &LoadCase), holds: &[bool], all: &[MemberForces]) -> Vec<Strut> {
    let mut struts = Vec::new();
    for (index, (limb, forces)) in model.limbs.iter().zip(all).enumerate() {
        let (member, &MemberModel { slenderness, rotation, .. }) = (&building.members[index], limb);
        if slenderness < MIN_SWAY_SLENDERNESS
            || case.island_of[index] != Some(0)
            || -forces.axial_n < MIN_SWAY_EULER_SHARE * euler_n(member, 2.0 * member.shape.half.x)
            || !(member.detailed || member.is_upright())
        {
            continue;
        }
        for pair in joints(model, index, holds).windows(2) {
            let length_m = pair[1].center.x - pair[0].center.x;
            let ends = [pair[0], pair[1]].map(|end| {
                let (link, other) = (&model.links[end.link as usize], usize::from(end.first));
                let is_at_node = link.offsets[1 - other].length() <= f64::from(3.0 * member.shape.half.y);
                let side = if is_at_node { 1 - other } else { other };
                (link.nodes[side], link.offsets[side])
            });
            let (axis, middle_m) = (rotation * DVec3::X, pair[0].center.x + length_m / 2.0);
            // Any start will do that has some of every mode in it.
            let lean = DVec3::new(1.0, 0.3, 0.7 + 0.1 * (struts.len() % 3) as f64).reject_from_normalized(axis);
            let push_n_m = f64::from(-BOWING_FACTOR * forces.axial_n / length_m);
            let strut = Strut { member: index, ends, axis, middle_m, push_n_m, lean };
            struts.extend((length_m > 3.0 * member.shape.half.y).then_some(strut));
        }
    }
    struts
}

/// Finds the softest way in which the standing struts can lean, by inverse iteration. Returns the members that lean
/// most in that, each with the share of its buckling load that it has, and the place.
pub(super) fn check_sway(
    around: (&Building, &Model, &LoadCase),
    all: &[MemberForces],
    solver: &mut Solver,
    budget: &mut i64,
    pool: &Pool,
) -> Vec<(usize, f32, Vec3)> {
    let (mut struts, (building, model, _)) = (struts(around, &solver.forces.holds, all), around);
    let mut share = 0.0;
    for _ in 0..if struts.is_empty() { 0 } else { SWAY_ROUNDS } {
        let mut loads = vec![Six::zeros(); model.nodes.len()];
        for Strut { ends, push_n_m, lean, .. } in &struts {
            for (&(node, offset), sign) in ends.iter().zip([-1.0, 1.0]).filter(|(end, _)| end.0 != GROUND) {
                loads[node as usize] += wrench_from(&six(lean * (sign * push_n_m), DVec3::ZERO), offset);
            }
        }
        let Some(motions) = solver.solve_apart(model, &loads, budget, pool) else { return Vec::new() };
        let (mut now, mut cross) = (0.0, 0.0);
        for strut in &mut struts {
            let [a, b] = strut.ends.map(|(node, offset)| {
                motions.get(node as usize).map_or(DVec3::ZERO, |motion| halves(&motion_at(motion, offset)).0)
            });
            let lean = (b - a).reject_from_normalized(strut.axis);
            (now, cross) =
                (now + strut.push_n_m * lean.length_squared(), cross + strut.push_n_m * lean.dot(strut.lean));
            strut.lean = lean;
        }
        share = now / cross;
        if !share.is_normal() {
            return Vec::new();
        }
        struts.iter_mut().for_each(|strut| strut.lean /= share);
    }
    let work = |strut: &Strut| strut.push_n_m * strut.lean.length_squared();
    let most = struts.iter().map(work).fold(0.0, f64::max);
    let swaying = struts.iter().filter(|strut| work(strut) >= SWAYING_SHARE * most);
    let own = |strut: &Strut| share as f32 / building.members[strut.member].capacity();
    swaying.map(|strut| (strut.member, own(strut), Vec3::X * strut.middle_m)).collect()
}

impl MemberForces {
    pub(super) fn buckle(&mut self, utilization: f32, at: Vec3) {
        if utilization > self.utilization {
            (self.utilization, self.mode, self.at) = (utilization, Mode::Buckled, at);
        }
    }
}
