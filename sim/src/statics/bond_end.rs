//! What checking a member needs to know of each of its bonds, copied into one place so that it is quick to read.

use glam::{Vec2, Vec3};

use super::arm::Arm;
use super::patch::Patch;
use crate::Material;
use crate::structure::Building;

/// Where a patch of a bond meets a member, or a seam meets one of its cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct BondEnd {
    pub(super) link: u32,
    /// The box of the patch, in the member's frame.
    pub(super) center: Vec3,
    pub(super) half: Vec3,
    /// From the middle of the bond to that of the patch, in the building's axes.
    pub(super) offset: Vec3,
    /// The node that it loads, counted from the member's first.
    pub(super) node: u16,
    /// Whether it is at the link's first end, which the link's wrench acts on.
    pub(super) first: bool,
    pub(super) seam: bool,
    /// Whether it is at a joint that can hold the member up, which a gasket cannot.
    pub(super) bears: bool,
    /// Only the bond's owner answers for the joint itself.
    pub(super) joint: Option<Joint>,
}

/// A bond's patch, in the building's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Joint {
    normal: Vec3,
    /// The axes that it bends about, each scaled to give the stress from a moment.
    bending: [Vec3; 2],
    per_area: f32,
    per_twist: f32,
    pub(super) per_strength: Vec3,
    pub(super) on_ground: bool,
    /// Whether it cracks and goes on bearing.
    pub(super) cracks: bool,
    /// If it is a gasket, the weight of the glass that it holds.
    glazing_n: Option<f32>,
}

/// In pascals. Tension is positive; the other two are sizes.
#[derive(Clone, Copy)]
pub(super) struct Stresses {
    pub(super) axial: f32,
    pub(super) bending: f32,
    pub(super) shear: f32,
}

impl Stresses {
    #[inline]
    pub(super) fn utilization(self, per_strength: Vec3) -> f32 {
        let Self { axial, bending, shear } = self;
        (Vec3::new(bending - axial, bending + axial, shear) * per_strength).max_element()
    }
}

/// One over the strengths in compression, tension and shear.
pub(super) fn per_strength(material: &Material) -> Vec3 {
    Vec3::new(material.compressive_pa, material.tensile_pa, material.shear_pa).recip()
}

impl BondEnd {
    /// At the end of an `arm` that leads to a `patch` or else to a seam, in a member whose nodes begin at `first_node`.
    pub(super) fn new(building: &Building, arm: &Arm, patch: Option<&Patch>, first_node: usize) -> Self {
        let joint = patch.filter(|_| arm.side == 0).map(|patch @ Patch { part: bond, glazing_n, .. }| {
            let material = |member: u32| building.members[member as usize].material;
            let per_modulus = Vec2::splat(6.0 / bond.area_m2) / bond.size;
            Joint {
                normal: bond.normal,
                bending: [bond.axes[1] * per_modulus.x, bond.axes[0] * per_modulus.y],
                per_area: bond.area_m2.recip(),
                per_twist: 6.0 / (bond.size.length() * bond.area_m2),
                per_strength: per_strength(&material(bond.owner).joined(material(bond.other.unwrap_or(bond.owner)))),
                on_ground: bond.other.is_none(),
                cracks: patch.mortar(building).is_some(),
                glazing_n: *glazing_n,
            }
        });
        Self {
            link: arm.link,
            center: arm.end.as_vec3(),
            half: arm.patch.as_vec3() / 2.0,
            offset: patch.map_or(Vec3::ZERO, |patch| patch.part.center - building.bonds[patch.bond as usize].center),
            node: (arm.node as usize - first_node) as u16,
            first: arm.side == 0,
            seam: patch.is_none(),
            bears: patch.is_some_and(|patch| patch.glazing_n.is_none()),
            joint,
        }
    }
}

impl Joint {
    #[inline]
    pub(super) fn stresses(&self, force: Vec3, couple: Vec3) -> Stresses {
        if let Some(weight_n) = self.glazing_n {
            // A gasket holds its glass, and lets go under as much again: that is put as a shear at the joint's
            // strength.
            let shear = (force.length() / weight_n - 1.0).max(0.0) / self.per_strength.z;
            return Stresses { axial: 0.0, bending: 0.0, shear };
        }
        let across_n = force.reject_from_normalized(self.normal).length();
        Stresses {
            axial: force.dot(self.normal) * self.per_area,
            bending: couple.dot(self.bending[0]).abs() + couple.dot(self.bending[1]).abs(),
            shear: across_n * self.per_area + couple.dot(self.normal).abs() * self.per_twist,
        }
    }

    /// The most utilization that this can cause.
    pub(super) fn most_utilization(&self, force: Vec3, couple: Vec3) -> f32 {
        if let Some(weight_n) = self.glazing_n {
            return force.length() / weight_n;
        }
        let Stresses { axial, bending, shear } = self.stresses(force, couple);
        ((axial.abs() + bending) * self.per_strength.truncate().max_element()).max(shear * self.per_strength.z)
    }
}
