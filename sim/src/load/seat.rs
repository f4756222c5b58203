//! What checking a member needs to know of each of its bonds, copied into one place so that it is quick to read.

use glam::{Vec2, Vec3};

use super::arm::Arm;
use crate::Material;
use crate::structure::Building;

/// Where a bond meets a member.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub(super) link: u32,
    /// The box of the patch, in the member's frame.
    pub(super) center: Vec3,
    pub(super) half: Vec3,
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
}

/// In pascals. Tension is positive; the other two are sizes.
pub(super) struct Stresses {
    pub(super) axial: f32,
    pub(super) bending: f32,
    pub(super) shear: f32,
}

/// One over the strengths in compression, tension and shear.
pub(super) fn per_strength(material: &Material) -> Vec3 {
    Vec3::new(material.compressive_pa, material.tensile_pa, material.shear_pa).recip()
}

impl Seat {
    /// At the end of an `arm` that leads to a bond.
    pub(super) fn new(building: &Building, arm: &Arm) -> Self {
        let bond = &building.bonds[arm.link as usize];
        let joint = (arm.side == 0).then(|| {
            let material = |member: u32| building.members[member as usize].material;
            let per_modulus = Vec2::splat(6.0 / bond.area_m2) / bond.size;
            Joint {
                normal: bond.normal,
                bending: [bond.axes[1] * per_modulus.x, bond.axes[0] * per_modulus.y],
                per_area: bond.area_m2.recip(),
                per_twist: 6.0 / (bond.size.length() * bond.area_m2),
                per_strength: per_strength(&material(bond.owner).joined(material(bond.other.unwrap_or(bond.owner)))),
                on_ground: bond.other.is_none(),
            }
        });
        Self { link: arm.link, center: arm.end.as_vec3(), half: arm.patch.as_vec3() / 2.0, joint }
    }
}

impl Joint {
    #[inline]
    pub(super) fn stresses(&self, force: Vec3, couple: Vec3) -> Stresses {
        let across_n = force.reject_from_normalized(self.normal).length();
        Stresses {
            axial: force.dot(self.normal) * self.per_area,
            bending: couple.dot(self.bending[0]).abs() + couple.dot(self.bending[1]).abs(),
            shear: across_n * self.per_area + couple.dot(self.normal).abs() * self.per_twist,
        }
    }

    /// The most utilization that this can cause.
    pub(super) fn most_utilization(&self, force: Vec3, couple: Vec3) -> f32 {
        let Stresses { axial, bending, shear } = self.stresses(force, couple);
        ((axial.abs() + bending) * self.per_strength.truncate().max_element()).max(shear * self.per_strength.z)
    }
}
