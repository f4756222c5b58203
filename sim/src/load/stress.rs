//! A member's utilization, from all the forces on it.
//!
//! The member is cut at a number of places. Whatever acts on one side of a cut must pass through it, so the stresses
//! there follow from equilibrium alone.

use glam::{Vec2, Vec3, Vec3Swizzles};
use wide::f32x4;

use super::PointLoad;
use super::seat::{Seat, Stresses, per_strength};
use super::wrench::{Six, halves};
use crate::structure::Member;

const CUTS: usize = 16;
/// These are evenly spaced; the rest go where the largest forces enter.
const EVEN_CUTS: usize = 9;

/// How a member gives way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Bent, pulled or sheared apart.
    #[default]
    Snapped,
    /// Squashed.
    Crushed,
}

/// How hard a member is working.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Strain {
    /// The share of its capacity in use, at the worst place.
    pub utilization: f32,
    /// How it would give way there.
    pub mode: Mode,
    /// That place, in the member's frame.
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
}

/// Adds up what acts on one member after another.
#[derive(Debug, Default)]
pub(super) struct Checker {
    actions: Vec<Action>,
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
        let points = self.points.iter().flat_map(|load| [load.at, load.force]);
        let values = [self.pull, self.couple].into_iter().chain(points).flat_map(|vector| vector.to_array());
        let stir = |digest: u64, value: f32| {
            (digest.rotate_left(23) ^ u64::from(value.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        values.fold(stir(1, capacity), stir) | 1
    }
}

impl Checker {
    /// `bonds` gives the seat of each bond that holds, with the wrench on the bond's owner.
    pub(super) fn check<'a>(
        &mut self,
        member: &Member,
        applied: Applied<'_>,
        bonds: impl Iterator<Item = (&'a Seat, Six)>,
    ) -> Strain {
        let (half, to_member) = (member.shape.half, member.shape.pose.rotation.conjugate());
        let mut strain = Strain::default();
        self.actions.clear();
        for (seat, wrench) in bonds {
            let (force, couple) = halves(&wrench);
            let (force, couple) = (force.as_vec3(), couple.as_vec3());
            if let Some(joint) = &seat.joint {
                strain.consider(joint.stresses(force, couple), joint.per_strength, seat.center);
                if joint.on_ground {
                    (strain.ground_reaction_n, strain.ground_moment_nm) = (force.y, couple.length());
                }
            }
            let sign = if seat.joint.is_some() { 1.0 } else { -1.0 };
            let (force, couple) = (to_member * force * sign, to_member * couple * sign);
            self.actions.push(Action { center: seat.center, half: seat.half, force, couple });
        }
        self.actions.extend(applied.points.iter().map(|load| {
            // A point load spreads out on its way to the middle of the member's thickness.
            let spread = (half - load.at.abs()).clamp(Vec3::ZERO, Vec3::splat(half.z));
            Action { center: load.at, half: spread, force: load.force, couple: Vec3::ZERO }
        }));
        self.actions.sort_unstable_by(|a, b| b.force.length_squared().total_cmp(&a.force.length_squared()));
        let force = applied.pull * member.kg as f32;
        self.actions.push(Action { center: Vec3::ZERO, half, force, couple: applied.couple });

        for axis in cut_axes(member) {
            self.cut(member, axis, &mut strain);
        }
        strain.utilization /= member.capacity();
        strain
    }

    /// Just inside the edges of the actions, and at the middles of those that are small.
    fn places(&self, axis: usize, half_m: f32) -> [f32; CUTS] {
        let inner = half_m * 0.998;
        let mut places = std::array::from_fn(|cut| inner * ((2 * cut) as f32 / (EVEN_CUTS - 1) as f32 - 1.0).min(1.0));
        let local = self.actions.iter().filter(|action| action.half[axis] < half_m / 2.0);
        let special = local.flat_map(|action| {
            let (center, half) = (action.center[axis], action.half[axis]);
            [center - half.copysign(center), center]
        });
        let inside = special.filter(|place| place.abs() < inner);
        places[EVEN_CUTS..].iter_mut().zip(inside).for_each(|(slot, place)| *slot = place);
        places
    }

    fn cut(&self, member: &Member, axis: usize, strain: &mut Strain) {
        // Renamed so that x crosses the cuts.
        let renamed = |v: Vec3| match axis {
            0 => v,
            1 => v.yzx(),
            _ => v.zxy(),
        };
        let half = renamed(member.shape.half);
        let places = self.places(axis, half.x);
        let mut sums = [[f32x4::ZERO; 6]; CUTS / 4];
        for action in &self.actions {
            let (center, force) = (renamed(action.center), renamed(action.force));
            let length = (2.0 * renamed(action.half).x).max(1e-4);
            let (start, per_m) = (center.x - length / 2.0, length.recip());
            let couple = renamed(action.couple) + center.with_x(0.0).cross(force);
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

        let (width, depth, per_strength) = (2.0 * half.y, 2.0 * half.z, per_strength(&member.material));
        let (per_area, (twist_bends, twist_shears)) = ((width * depth).recip(), twist_stresses(width, depth));
        let per_modulus = Vec2::new(6.0 * per_area / depth, 6.0 * per_area / width);
        let length = |a: f32x4, b: f32x4| (a * a + b * b).sqrt();
        let (mut worst, mut most_shear_n, mut most_moment_nm) = (None, f32x4::ZERO, f32x4::ZERO);
        let mut most = strain.utilization;
        for ([push_n, y_n, z_n, twist_nm, y_nm, z_nm], places) in sums.into_iter().zip(places.as_chunks::<4>().0) {
            let (axial, shear_n) = (push_n * -per_area, length(y_n, z_n));
            let bending = length(y_nm.abs() * per_modulus.x + z_nm.abs() * per_modulus.y, twist_nm * twist_bends);
            let shear = shear_n * per_area + twist_nm.abs() * twist_shears;
            let normal = ((bending - axial) * per_strength.x).fast_max((bending + axial) * per_strength.y);
            for (cut, utilization) in normal.fast_max(shear * per_strength.z).to_array().into_iter().enumerate() {
                if utilization > most {
                    let [axial, bending, shear] = [axial, bending, shear].map(|stress| stress.to_array()[cut]);
                    (most, worst) = (utilization, Some((Stresses { axial, bending, shear }, places[cut])));
                }
            }
            if axis == 0 {
                let larger =
                    |most_n: f32, tension_n: f32| if tension_n.abs() > most_n.abs() { tension_n } else { most_n };
                strain.axial_n = (-push_n).to_array().into_iter().fold(strain.axial_n, larger);
                most_shear_n = most_shear_n.fast_max(shear_n);
                most_moment_nm = most_moment_nm.fast_max(length(y_nm, z_nm));
            }
        }
        if let Some((stresses, place)) = worst {
            strain.consider(stresses, per_strength, Vec3::AXES[axis] * place);
        }
        strain.shear_n = most_shear_n.to_array().into_iter().fold(strain.shear_n, f32::max);
        strain.moment_nm = most_moment_nm.to_array().into_iter().fold(strain.moment_nm, f32::max);
    }
}

/// The directions in which a member spans.
pub(super) fn cut_axes(member: &Member) -> impl Iterator<Item = usize> {
    let half = member.shape.half;
    (0..3).filter(move |&axis| half[axis] >= 0.3 * half.x || (axis == 1 && member.is_plate()))
}

/// The bending and the shear stress from a unit twist. A plate bends along its diagonals, and a bar is sheared round
/// its section.
pub(super) fn twist_stresses(width: f32, depth: f32) -> (f32, f32) {
    let (area, long, short) = (width * depth, width.max(depth), width.min(depth));
    if long >= 4.0 * short { (3.0 / (area * short), 0.0) } else { (0.0, (3.0 + 1.8 * short / long) / (area * short)) }
}

impl Strain {
    #[inline]
    fn consider(&mut self, Stresses { axial, bending, shear }: Stresses, per_strength: Vec3, at: Vec3) {
        let compression = (bending - axial) * per_strength.x;
        let utilization = compression.max((bending + axial) * per_strength.y).max(shear * per_strength.z);
        if utilization > self.utilization {
            let mode = if utilization == compression && -axial > bending { Mode::Crushed } else { Mode::Snapped };
            (self.utilization, self.mode, self.at) = (utilization, mode, at);
        }
    }
}
