//! A bound on what a wrench can do to a member's utilization, far cheaper than cutting the member to find out.

use glam::{Mat3, Vec3};

use super::bond_end::BondEnd;
use super::grid::Grid;
use super::sparse::wrench::SixF32;
use super::stress::{cut_axes, twist_stresses};
use crate::structure::Member;

/// The most utilization for each newton and newton metre at any of a member's bonds, in the building's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct UtilizationBound([f32; 6]);

impl UtilizationBound {
    /// At the strength of the member's material.
    pub(super) fn of(member: &Member, grid: Option<&Grid>, bond_ends: &[BondEnd]) -> Self {
        let (size, material) = (2.0 * grid.map_or(member.shape.half, |grid| grid.half), member.material);
        let normal_pa = material.tensile_pa.min(material.compressive_pa);
        let (mut force, mut moment) = (Vec3::ZERO, Vec3::ZERO);
        for axis in cut_axes(size / 2.0) {
            let (j, k) = ((axis + 1) % 3, (axis + 2) % 3);
            let (area, (bends, shears)) = (size[j] * size[k], twist_stresses(size[j], size[k], grid, axis));
            let (mut direct, mut turning, mut lever) = (Vec3::splat(material.shear_pa.recip()), Vec3::ZERO, size / 2.0);
            (direct[axis], lever[axis]) = (normal_pa.recip(), size[axis]);
            turning[axis] = bends / normal_pa + shears / material.shear_pa;
            (turning[j], turning[k]) = (6.0 / (area * size[k] * normal_pa), 6.0 / (area * size[j] * normal_pa));
            let next = |v: Vec3| Vec3::new(v.y, v.z, v.x);
            let levered = next(lever) * next(next(turning)) + next(next(lever)) * next(turning);
            (force, moment) = (force.max(direct / area + levered), moment.max(turning));
        }
        let spread = Mat3::from_quat(member.shape.pose.rotation).abs();
        (force, moment) = (spread * force, spread * moment);

        for joint in bond_ends.iter().filter_map(|bond_end| bond_end.joint.as_ref()) {
            force = force.max(Vec3::AXES.map(|unit| joint.most_utilization(unit, Vec3::ZERO)).into());
            moment = moment.max(Vec3::AXES.map(|unit| joint.most_utilization(Vec3::ZERO, unit)).into());
        }
        Self([force.x, force.y, force.z, moment.x, moment.y, moment.z])
    }

    /// The most utilization that `wrench` can add or take away.
    #[inline]
    pub(super) fn bound(&self, wrench: SixF32) -> f32 {
        self.0.iter().zip(wrench).map(|(bound, part)| bound * part.abs()).sum()
    }
}
