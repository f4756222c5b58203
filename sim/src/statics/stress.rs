//! A member's utilization, from all the forces on it.
//!
//! The member, or each of its cells, is cut at a number of places. Whatever acts on one side of a cut must pass through
//! it, so the stresses there follow from equilibrium alone.

use glam::{Vec2, Vec3, Vec3Swizzles};
use wide::f32x4;

use super::PointLoad;
use super::bond_end::{BondEnd, Stresses, per_strength};
use super::constants::POISSON_RATIO;
use super::grid::Grid;
use super::sparse::wrench::{Six, halves};
use crate::structure::Member;

const CUTS: usize = 16;
/// This many of a member's cuts are evenly spaced. The others go where the largest forces enter.
const EVEN_CUTS: usize = 9;

/// How a member gives way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Bent, pulled or sheared apart.
    #[default]
    Snapped,
    /// Failed in compression.
    Crushed,
    /// Bowed out under compression.
    Buckled,
}

/// How hard a member is working.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MemberForces {
    /// The share of its capacity in use, at the worst place.
    pub utilization: f32,
    /// How it would give way there.
    pub mode: Mode,
    /// Where the utilization is highest, in the member's frame.
    pub at: Vec3,
    /// The largest force along its longest axis; tension is positive.
    pub axial_n: f32,
    /// The largest force across that axis.
    pub shear_n: f32,
    /// The largest moment that bends that axis.
    pub moment_nm: f32,
    /// What the ground pushes it up with.
    pub ground_reaction_n: f32,
    /// The size of the ground's moment on it, about the middle of its foot.
    pub ground_moment_nm: f32,
}

/// A force and a couple spread evenly over a box, in the member's frame.
#[derive(Clone, Copy, Debug)]
struct Action {
    center: Vec3,
    half: Vec3,
    force: Vec3,
    couple: Vec3,
    /// The cell that it acts on, if the member has any.
    cell: usize,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// A joint that can hold the member up.
    Bearing,
    Seam,
    Load,
}

/// What passes through the cuts across one axis, with the axes renamed so that x crosses the cuts.
struct Cuts {
    places: [f32; CUTS],
    /// The force and the couple of all that is behind each cut, four cuts at a time.
    sums: [[f32x4; 6]; CUTS / 4],
}

/// Adds up what acts on one member after another.
#[derive(Debug, Default)]
pub(super) struct Checker {
    actions: Vec<Action>,
    /// The actions across the seams between cells.
    seams: Vec<Action>,
    /// Whether masonry may crack. Where it does, only its thrust counts. If not, it fails in tension like all else.
    pub(super) cracks: bool,
}

/// What acts on a member besides its bonds, in its frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Applied<'a> {
    /// On each kilogram.
    pub(super) pull: Vec3,
    pub(super) couple: Vec3,
    pub(super) points: &'a [PointLoad],
}

impl Applied<'_> {
    /// An odd number that changes when these loads or the member's `capacity` do.
    pub(super) fn digest(&self, capacity: f32) -> u64 {
        let points = self.points.iter().flat_map(|load| [load.at, load.force_n]);
        let values = [self.pull, self.couple].into_iter().chain(points).flat_map(|vector| vector.to_array());
        let mark_dirty = |digest: u64, value: f32| {
            (digest.rotate_left(23) ^ u64::from(value.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        values.fold(mark_dirty(1, capacity), mark_dirty) | 1
    }
}

impl Checker {
    /// A hit breaks masonry where it would crack, but it takes more than a cracked joint to break anything else.
    pub(super) fn for_hit(member: &Member) -> Self {
        Self { cracks: !member.material.is_masonry(), ..Self::default() }
    }

    /// `bonds` gives the seat of each patch and seam that holds, with the wrench on its link's first end.
    pub(super) fn check<'a>(
        &mut self,
        member: &Member,
        grid: Option<&Grid>,
        applied: Applied<'_>,
        bonds: impl Iterator<Item = (&'a BondEnd, Six)>,
    ) -> MemberForces {
        let (half, to_member) = (member.shape.half, member.shape.pose.rotation.conjugate());
        let (mut forces, mut ground_nm) = (MemberForces::default(), Vec3::ZERO);
        self.actions.clear();
        self.seams.clear();
        for (bond_end, wrench) in bonds {
            let (force, couple) = halves(&wrench);
            let (force, couple) = (force.as_vec3(), couple.as_vec3());
            if let Some(joint) = &bond_end.joint {
                let mut stresses = joint.stresses(force, couple);
                if self.cracks && joint.cracks && stresses.utilization(joint.per_strength) > member.capacity() {
                    stresses = Stresses { axial: stresses.axial.min(0.0), bending: 0.0, shear: 0.0 };
                }
                forces.consider(stresses, joint.per_strength, bond_end.center);
                if joint.on_ground {
                    forces.ground_reaction_n += force.y;
                    ground_nm += couple + bond_end.offset.cross(force);
                }
            }
            let sign = if bond_end.first { 1.0 } else { -1.0 };
            let (force, couple) = (to_member * force * sign, to_member * couple * sign);
            let kind = if bond_end.seam {
                Kind::Seam
            } else if bond_end.bears {
                Kind::Bearing
            } else {
                Kind::Load
            };
            let action = Action {
                center: bond_end.center,
                half: bond_end.half,
                force,
                couple,
                cell: bond_end.node.into(),
                kind,
            };
            if bond_end.seam { &mut self.seams } else { &mut self.actions }.push(action);
        }
        forces.ground_moment_nm = ground_nm.length();
        self.actions.extend(applied.points.iter().map(|load| {
            // A point load spreads out on its way to the middle of the member's thickness.
            let spread = (half - load.at.abs()).clamp(Vec3::ZERO, Vec3::splat(half.z));
            let cell = grid.map_or(0, |grid| grid.cell_at(load.at));
            Action { center: load.at, half: spread, force: load.force_n, couple: Vec3::ZERO, cell, kind: Kind::Load }
        }));
        self.actions.sort_unstable_by(|a, b| b.force.length_squared().total_cmp(&a.force.length_squared()));
        let force = applied.pull * member.kg as f32;
        self.actions.push(Action {
            center: Vec3::ZERO,
            half,
            force,
            couple: applied.couple,
            cell: 0,
            kind: Kind::Load,
        });

        let cracks = self.cracks && member.detailed && member.material.is_masonry();
        let lengthwise = Cuts::new(&self.actions, half, 0);
        lengthwise.note_forces(&mut forces);
        match grid {
            Some(grid) => self.check_cells((member, cracks), grid, &applied, &mut forces),
            None => {
                lengthwise.note_stresses((member, cracks), None, 0, Vec3::ZERO, &mut forces);
                for axis in cut_axes(half).skip(1) {
                    Cuts::new(&self.actions, half, axis).note_stresses(
                        (member, cracks),
                        None,
                        axis,
                        Vec3::ZERO,
                        &mut forces,
                    );
                }
            }
        }
        forces.utilization /= member.capacity();
        forces
    }

    fn check_cells(
        &mut self,
        checked @ (member, _): (&Member, bool),
        grid: &Grid,
        applied: &Applied<'_>,
        forces: &mut MemberForces,
    ) {
        self.actions.pop();
        self.actions.append(&mut self.seams);
        self.actions.iter_mut().for_each(|action| action.center -= grid.center(action.cell));
        self.actions.extend((0..grid.cells()).map(|cell| {
            let (force, couple) = grid.body_load(member, applied, cell);
            Action { center: Vec3::ZERO, half: grid.half, force, couple, cell, kind: Kind::Load }
        }));
        self.actions.sort_by_key(|action| action.cell);
        for actions in self.actions.chunk_by(|a, b| a.cell == b.cell) {
            let (mut along, center) = (Cuts::of_cell(actions, grid, 0), grid.center(actions[0].cell));
            if cut_axes(grid.half).any(|axis| axis == 1) {
                let mut across = Cuts::of_cell(actions, grid, 1);
                if grid.counts[1] > 1 {
                    // A grillage knows no Poisson's ratio, so that is added to its moments.
                    let (about_y, about_x, aspect) = (along.middle(4), across.middle(5), grid.half.y / grid.half.x);
                    along.sums.iter_mut().for_each(|sums| sums[4] -= f32x4::from(POISSON_RATIO * about_x * aspect));
                    across.sums.iter_mut().for_each(|sums| sums[5] -= f32x4::from(POISSON_RATIO * about_y / aspect));
                }
                across.note_stresses(checked, Some(grid), 1, center, forces);
            }
            along.note_stresses(checked, Some(grid), 0, center, forces);
        }
    }
}

fn renamed(vector: Vec3, axis: usize) -> Vec3 {
    match axis {
        0 => vector,
        1 => vector.yzx(),
        _ => vector.zxy(),
    }
}

fn length(a: f32x4, b: f32x4) -> f32x4 {
    (a * a + b * b).sqrt()
}

impl Cuts {
    /// Across an `axis` of a box with these `half` extents, that `actions` are on.
    #[inline]
    fn new(actions: &[Action], half: Vec3, axis: usize) -> Self {
        let places = Self::places(actions, axis, half[axis]);
        let mut sums = [[f32x4::ZERO; 6]; CUTS / 4];
        for action in actions {
            let (center, force) = (renamed(action.center, axis), renamed(action.force, axis));
            let length = (2.0 * action.half[axis]).max(1e-4);
            let (start, per_m) = (center.x - length / 2.0, length.recip());
            let couple = renamed(action.couple, axis) + center.with_x(0.0).cross(force);
            for (sums, &places) in sums.iter_mut().zip(places.as_chunks::<4>().0) {
                let ahead = f32x4::from(places) - start;
                let behind = ahead.fast_max(f32x4::ZERO).fast_min(length.into());
                let (share, lever) = (behind * per_m, behind * 0.5 - ahead);
                sums[0] += share * force.x;
                sums[1] += share * force.y;
                sums[2] += share * force.z;
                sums[3] += share * couple.x;
                sums[4] += share * (couple.y - lever * force.z);
                sums[5] += share * (couple.z + lever * force.y);
            }
        }
        Self { places, sums }
    }

    /// Cuts a cell. One that is bonded all along the axis spans nothing, and only follows its neighbours. What
    /// its patches pass to each other within it comes of its being rigid, so it is cut only at the seam behind it.
    fn of_cell(actions: &[Action], &Grid { half, is_backed, .. }: &Grid, axis: usize) -> Self {
        let is_bonded = |place: f32| {
            let covers = |action: &Action| (action.center[axis] - place * half[axis]).abs() < action.half[axis];
            actions.iter().any(|action| action.kind == Kind::Bearing && covers(action))
        };
        if !is_backed && ![-0.75, -0.25, 0.25, 0.75].into_iter().all(is_bonded) {
            return Self::new(actions, half, axis);
        }
        let seam = actions.iter().find(|action| action.kind == Kind::Seam && action.center[axis] < -half[axis] / 2.0);
        let [force, couple] =
            seam.map_or([Vec3::ZERO; 2], |seam| [seam.force, seam.couple].map(|part| renamed(part, axis)));
        let sums = [force.x, force.y, force.z, couple.x, couple.y, couple.z].map(f32x4::from);
        Self { places: [-half[axis]; CUTS], sums: [sums; CUTS / 4] }
    }

    /// Just inside the edges of the actions, and at the middles of those that are small.
    fn places(actions: &[Action], axis: usize, half_m: f32) -> [f32; CUTS] {
        let inner = half_m * 0.998;
        let mut places = std::array::from_fn(|cut| inner * ((2 * cut) as f32 / (EVEN_CUTS - 1) as f32 - 1.0).min(1.0));
        let local = actions.iter().filter(|action| action.half[axis] < half_m / 2.0);
        let special = local.flat_map(|action| {
            let (center, half) = (action.center[axis], action.half[axis]);
            [center - half.copysign(center), center]
        });
        let inside = special.filter(|place| place.abs() < inner);
        places[EVEN_CUTS..].iter_mut().zip(inside).for_each(|(slot, place)| *slot = place);
        places
    }

    /// One of the six sums, at the cut through the middle.
    fn middle(&self, part: usize) -> f32 {
        self.sums[EVEN_CUTS / 2 / 4][part].to_array()[EVEN_CUTS / 2 % 4]
    }

    /// For cuts across the whole of a member's longest axis.
    fn note_forces(&self, forces: &mut MemberForces) {
        let larger = |most_n: f32, tension_n: f32| if tension_n.abs() > most_n.abs() { tension_n } else { most_n };
        let (mut most_shear_n, mut most_moment_nm) = (f32x4::ZERO, f32x4::ZERO);
        for [push_n, y_n, z_n, _, y_nm, z_nm] in self.sums {
            forces.axial_n = (-push_n).to_array().into_iter().fold(forces.axial_n, larger);
            most_shear_n = most_shear_n.fast_max(length(y_n, z_n));
            most_moment_nm = most_moment_nm.fast_max(length(y_nm, z_nm));
        }
        forces.shear_n = most_shear_n.to_array().into_iter().fold(0.0, f32::max);
        forces.moment_nm = most_moment_nm.to_array().into_iter().fold(0.0, f32::max);
    }

    /// For cuts across an `axis` of a whole member, or of the cell of its `grid` that is at `center`. The member
    /// comes with whether it cracks.
    fn note_stresses(
        &self,
        (member, cracks): (&Member, bool),
        grid: Option<&Grid>,
        axis: usize,
        center: Vec3,
        forces: &mut MemberForces,
    ) {
        let half = renamed(grid.map_or(member.shape.half, |grid| grid.half), axis);
        let (width, depth, per_strength) = (2.0 * half.y, 2.0 * half.z, per_strength(&member.material));
        let (per_area, (twist_bends, twist_shears)) =
            ((width * depth).recip(), twist_stresses(width, depth, grid, axis));
        let per_modulus = Vec2::new(6.0 * per_area / depth, 6.0 * per_area / width);
        let (mut worst, mut most) = (None, forces.utilization);
        for (&[push_n, y_n, z_n, twist_nm, y_nm, z_nm], places) in self.sums.iter().zip(self.places.as_chunks::<4>().0)
        {
            let axial = push_n * -per_area;
            let bending = length(y_nm.abs() * per_modulus.x + z_nm.abs() * per_modulus.y, twist_nm * twist_bends);
            let shear = length(y_n, z_n) * per_area + twist_nm.abs() * twist_shears;
            let normal = ((bending - axial) * per_strength.x).fast_max((bending + axial) * per_strength.y);
            for (cut, mut utilization) in normal.fast_max(shear * per_strength.z).to_array().into_iter().enumerate() {
                if utilization <= most {
                    continue;
                }
                let [axial, bending, shear] = [axial, bending, shear].map(|stress| stress.to_array()[cut]);
                let mut stresses = Stresses { axial, bending, shear };
                // A cell cracks at its seams. A beam has none, so its thrust must be within it: a thrust at a corner bends
                // it by six times its own stress.
                let holds_thrust = bending <= -6.0 * axial && shear <= -member.material.friction * axial;
                if cracks && utilization > member.capacity() && (grid.is_some() || holds_thrust) {
                    stresses = Stresses { axial: axial.min(0.0), bending: 0.0, shear: 0.0 };
                    utilization = stresses.utilization(per_strength);
                }
                if utilization > most {
                    (most, worst) = (utilization, Some((stresses, places[cut])));
                }
            }
        }
        if let Some((stresses, place)) = worst {
            forces.consider(stresses, per_strength, center + Vec3::AXES[axis] * place);
        }
    }
}

/// The directions in which a box of these half extents spans, the first first.
pub(super) fn cut_axes(half: Vec3) -> impl Iterator<Item = usize> {
    (0..3).filter(move |&axis| half[axis] >= 0.3 * half.x || (axis == 1 && half.y >= 4.0 * half.z))
}

/// The bending and the shear stress from a unit twist about an `axis` of a member or of a cell of its `grid`. A plate
/// bends along its diagonals, and a bar is sheared round its section.
pub(super) fn twist_stresses(width: f32, depth: f32, grid: Option<&Grid>, axis: usize) -> (f32, f32) {
    let (area, long, short) = (width * depth, width.max(depth), width.min(depth));
    match grid.filter(|grid| grid.counts[1] > 1 && axis < 2) {
        Some(grid) => (3.0 / (area * short * grid.twist_share(axis)), 0.0),
        None if long >= 4.0 * short => (3.0 / (area * short), 0.0),
        None => (0.0, (3.0 + 1.8 * short / long) / (area * short)),
    }
}

impl MemberForces {
    #[inline]
    fn consider(&mut self, stresses: Stresses, per_strength: Vec3, at: Vec3) {
        let (Stresses { axial, bending, .. }, utilization) = (stresses, stresses.utilization(per_strength));
        let compression = (bending - axial) * per_strength.x;
        if utilization > self.utilization {
            let mode = if utilization == compression && -axial > bending { Mode::Crushed } else { Mode::Snapped };
            (self.utilization, self.mode, self.at) = (utilization, mode, at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::scatter;

    #[test]
    fn four_cuts_at_a_time_give_what_a_plain_loop_gives() {
        let (random, half) = (&mut fastrand::Rng::with_seed(1), Vec3::new(3.0, 1.0, 0.5));
        let mut any = |_| {
            let [center, extent, force, couple] = [(); 4].map(|()| scatter(random));
            Action {
                center: center * half / 2.0,
                half: extent.abs() / 2.0 + 0.01,
                force,
                couple,
                cell: 0,
                kind: Kind::Load,
            }
        };
        let actions: Vec<Action> = (0..9).map(&mut any).collect();
        let cuts = Cuts::new(&actions, half, 0);
        for (cut, place) in cuts.places.into_iter().enumerate() {
            let (mut force, mut couple) = (Vec3::ZERO, Vec3::ZERO);
            for action in &actions {
                let start = action.center.x - action.half.x;
                let end = place.clamp(start, action.center.x + action.half.x);
                let share = (end - start) / (2.0 * action.half.x);
                force += action.force * share;
                couple +=
                    (action.couple + action.center.with_x((start + end) / 2.0 - place).cross(action.force)) * share;
            }
            let sums = cuts.sums[cut / 4].map(|sum| sum.to_array()[cut % 4]);
            assert!(
                Vec3::from_slice(&sums).abs_diff_eq(force, 1e-4)
                    && Vec3::from_slice(&sums[3..]).abs_diff_eq(couple, 1e-4)
            );
        }
    }
}
