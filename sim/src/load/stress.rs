//! A member's utilization, from all the forces on it.
//!
//! The member is cut at a number of places. Whatever acts on one side of a cut must pass through it, so the stresses
//! there follow from equilibrium alone.

use glam::{Vec2, Vec3};

use super::PointLoad;
use super::arm::Arm;
use super::wrench::{Six, halves};
use crate::Material;
use crate::structure::{Bond, Building, Member};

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
    /// A number, never zero, that changes when these loads or the member's `capacity` do.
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
    /// `bonds` gives each arm that leads to a bond which holds, with the wrench on the bond's owner.
    pub(super) fn check<'a>(
        &mut self,
        building: &Building,
        member: &Member,
        applied: Applied<'_>,
        bonds: impl Iterator<Item = (&'a Arm, Six)>,
    ) -> Strain {
        let (half, to_member) = (member.shape.half, member.shape.pose.rotation.conjugate());
        let mut strain = Strain::default();
        self.actions.clear();
        for (arm, wrench) in bonds {
            let bond = &building.bonds[arm.link as usize];
            let (force, couple) = halves(&wrench);
            let (force, couple, center) = (force.as_vec3(), couple.as_vec3(), arm.end.as_vec3());
            if arm.side == 0 {
                let other = bond.other.map_or(member.material, |other| building.members[other as usize].material);
                strain.consider(bond_stresses(bond, force, couple), &member.material.joined(other), center);
            }
            if bond.other.is_none() {
                (strain.ground_reaction_n, strain.ground_moment_nm) = (force.y, couple.length());
            }
            let sign = if arm.side == 0 { 1.0 } else { -1.0 };
            let (force, couple) = (to_member * force * sign, to_member * couple * sign);
            self.actions.push(Action { center, half: arm.patch.as_vec3() / 2.0, force, couple });
        }
        self.actions.extend(applied.points.iter().map(|load| {
            // A point load spreads out on its way to the middle of the member's thickness.
            let spread = (half - load.at.abs()).clamp(Vec3::ZERO, Vec3::splat(half.z));
            Action { center: load.at, half: spread, force: load.force, couple: Vec3::ZERO }
        }));
        self.actions.sort_unstable_by(|a, b| b.force.length_squared().total_cmp(&a.force.length_squared()));
        let force = applied.pull * member.kg as f32;
        self.actions.push(Action { center: Vec3::ZERO, half, force, couple: applied.couple });

        for axis in (0..3).filter(|&axis| half[axis] >= 0.3 * half.x || (axis == 1 && member.is_plate())) {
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
        let renamed = |v: Vec3| Vec3::new(v[axis], v[(axis + 1) % 3], v[(axis + 2) % 3]);
        let half = renamed(member.shape.half);
        let places = self.places(axis, half.x);
        let (mut forces, mut moments) = ([[0.0_f32; CUTS]; 3], [[0.0_f32; CUTS]; 3]);
        for action in &self.actions {
            let (center, force) = (renamed(action.center), renamed(action.force));
            let length = (2.0 * action.half[axis]).max(1e-4);
            let (start, per_m) = (center.x - length / 2.0, length.recip());
            let couple = renamed(action.couple) + center.with_x(0.0).cross(force);
            for cut in 0..CUTS {
                let behind = (places[cut] - start).clamp(0.0, length);
                let (share, lever) = (behind * per_m, start + behind / 2.0 - places[cut]);
                forces[0][cut] += share * force.x;
                forces[1][cut] += share * force.y;
                forces[2][cut] += share * force.z;
                moments[0][cut] += share * couple.x;
                moments[1][cut] += share * (couple.y - lever * force.z);
                moments[2][cut] += share * (couple.z + lever * force.y);
            }
        }

        let (width, depth) = (2.0 * half.y, 2.0 * half.z);
        let (area, long, short) = (width * depth, width.max(depth), width.min(depth));
        let per_modulus = Vec2::new(6.0 / (area * depth), 6.0 / (area * width));
        // A plate resists twisting by bending along its diagonals, and a bar by shear round its section.
        let (twist_bends, twist_shears) = if long >= 4.0 * short {
            (3.0 / (area * short), 0.0)
        } else {
            (0.0, (3.0 + 1.8 * short / long) / (area * short))
        };
        for (cut, place) in places.into_iter().enumerate() {
            let (tension_n, twist_nm) = (-forces[0][cut], moments[0][cut].abs());
            let shear_n = Vec2::new(forces[1][cut], forces[2][cut]).length();
            let moment = Vec2::new(moments[1][cut], moments[2][cut]);
            let stresses = Stresses {
                axial: tension_n / area,
                bending: Vec2::new(moment.abs().dot(per_modulus), twist_nm * twist_bends).length(),
                shear: shear_n / area + twist_nm * twist_shears,
            };
            strain.consider(stresses, &member.material, Vec3::AXES[axis] * place);
            if axis == 0 {
                strain.axial_n = if tension_n.abs() > strain.axial_n.abs() { tension_n } else { strain.axial_n };
                strain.shear_n = strain.shear_n.max(shear_n);
                strain.moment_nm = strain.moment_nm.max(moment.length());
            }
        }
    }
}

/// In pascals. Tension is positive; the other two are sizes.
struct Stresses {
    axial: f32,
    bending: f32,
    shear: f32,
}

fn bond_stresses(bond: &Bond, force: Vec3, couple: Vec3) -> Stresses {
    let moment = Vec2::new(couple.dot(bond.axes[1]), couple.dot(bond.axes[0])).abs();
    let twist_n = 6.0 * couple.dot(bond.normal).abs() / bond.size.length();
    Stresses {
        axial: force.dot(bond.normal) / bond.area_m2,
        bending: 6.0 * (moment / bond.size).element_sum() / bond.area_m2,
        shear: (force.reject_from_normalized(bond.normal).length() + twist_n) / bond.area_m2,
    }
}

impl Strain {
    #[inline]
    fn consider(&mut self, Stresses { axial, bending, shear }: Stresses, material: &Material, at: Vec3) {
        let compression = (bending - axial) / material.compressive_pa;
        let utilization = compression.max((bending + axial) / material.tensile_pa).max(shear / material.shear_pa);
        if utilization > self.utilization {
            let mode = if utilization == compression && -axial > bending { Mode::Crushed } else { Mode::Snapped };
            (self.utilization, self.mode, self.at) = (utilization, mode, at);
        }
    }
}
