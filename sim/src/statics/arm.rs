//! The elastic path inside a member from one of its nodes to a bond, or to its next node.

use glam::DVec3;

use super::constants::{MIN_JOINT_M, SHEAR_AREA_SHARE, YOUNG_OVER_SHEAR};
use super::sparse::wrench::{Six, SixBySix, halves, matrix_of, six};
use crate::structure::Member;

/// Two-point Gauss quadrature on 0..1, which is exact for a beam's cubics.
pub(super) const GAUSS: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];

/// A path that runs along the member's x, then y, then z. All is in the member's frame.
#[derive(Clone, Debug)]
pub(super) struct Arm {
    pub(super) link: u32,
    /// Which of the link's two ends this is.
    pub(super) side: usize,
    pub(super) node: u32,
    pub(super) start: DVec3,
    pub(super) end: DVec3,
    /// The extents of the bond's patch; zero on the way to another node.
    pub(super) patch: DVec3,
    /// The two extents of each leg's cross-section, in the places of the leg's other axes.
    sections: [DVec3; 3],
    /// The end's motion when the member's own mass is pulled along each of its axes at 1 m/s².
    pub(super) sag: [Six; 3],
}

impl Arm {
    /// `normal` is the bond's; with `patch` it is zero for an arm between nodes.
    pub(super) fn new(
        member: &Member,
        link: (u32, usize),
        node: u32,
        ends: [DVec3; 2],
        patch: DVec3,
        normal: DVec3,
    ) -> Self {
        let size = member.shape.half.as_dvec3() * 2.0;
        let section = |axis: usize| {
            // Force leaves a bond through its patch, and spreads out in whatever runs on past the member's thickness.
            let spread = ((ends[1] - ends[0])[axis].abs() - size.z).max(0.0);
            (patch + normal.abs() * size + spread).clamp(DVec3::splat(MIN_JOINT_M).min(size), size)
        };
        let sections = [size, section(1), section(2)];
        Self { link: link.0, side: link.1, node, start: ends[0], end: ends[1], patch, sections, sag: [Six::zeros(); 3] }
    }

    /// How the end moves under a `wrench` at the point `at`, which enters the path `reach` of the way along each leg.
    pub(super) fn give(&self, young_pa: f64, reach: DVec3, at: DVec3, wrench: &Six) -> Six {
        let (force, moment) = halves(wrench);
        let (mut shift, mut turn, mut from) = (DVec3::ZERO, DVec3::ZERO, self.start);
        for axis in 0..3 {
            let leg = DVec3::AXES[axis] * (self.end - self.start) * reach[axis];
            let length = leg[axis].abs();
            if length > 0.0 {
                let (stretch, bend) = compliance(self.sections[axis], axis);
                for point in GAUSS.map(|along| from + leg * along) {
                    let curve = bend * (moment + (at - point).cross(force)) * (length / 2.0);
                    turn += curve;
                    shift += stretch * force * (length / 2.0) + curve.cross(self.end - point);
                }
            }
            from[axis] = self.end[axis];
        }
        six(shift, turn) / young_pa
    }

    /// The end's motion for each unit wrench on it.
    pub(super) fn flexibility(&self, young_pa: f64) -> SixBySix {
        let (stretch, bend) = compliance(self.sections[0], 0);
        matrix_of(|wrench| {
            self.give(young_pa, DVec3::ONE, self.end, wrench)
                + six(stretch, bend).component_mul(wrench) * (MIN_JOINT_M / young_pa)
        })
    }
}

/// The flexibility of a cell of the extents `size` toward a `patch` of those extents, for a modulus of one. The cell
/// meets the patch's bond at `via`, from its centre, and with that `normal`; the whole `bond` has those extents.
///
/// The cell is a prism with the patch's own section, so the patches on it are as stiff as their areas warrant. On the
/// way to a patch on the face of a plate it also bends and twists. The tilt of that leg under a force is left out: it
/// would pinch a wall whose foot lies across two cells.
pub(super) fn cell_flexibility(size: DVec3, via: DVec3, patch: DVec3, normal: DVec3, bond: DVec3) -> SixBySix {
    let (axis, least) = (normal.abs().max_position(), DVec3::splat(MIN_JOINT_M).min(size));
    let length = via[axis].abs().max(size[axis] / 4.0);
    let (stretch, bend) = compliance(patch.clamp(least, size), axis);
    // A cell is rigid, so under an even strain it slips along a neighbour whose cells end elsewhere. That must not read
    // as stress: along a bond, it gives over its own length.
    let (lengthwise, [j, k]) = ((bond.min(size) / 2.0).max(DVec3::splat(length)), [(axis + 1) % 3, (axis + 2) % 3]);
    let (mut shifting, mut turning) = (stretch * lengthwise, bend);
    shifting[axis] = stretch[axis] * length;
    (turning[j], turning[k]) = (bend[j] * lengthwise[k], bend[k] * lengthwise[j]);
    turning[axis] *= lengthwise[j].max(lengthwise[k]);
    let share = (patch[j] * patch[k] / (bond[j] * bond[k]).max(f64::MIN_POSITIVE)).min(1.0);
    for along in (0..2).filter(|_| axis == 2) {
        // Force spreads out from a patch that is all of its bond.
        let section = (patch + via[along].abs() * share).clamp(least, size).with_z(size.z);
        let bent = compliance(section, along).1.with_z(0.0) * via[along].abs();
        shifting.z += bent[1 - along] * via[along].powi(2) / 2.0;
        turning += bent;
    }
    SixBySix::from_diagonal(&six(shifting, turning))
}

/// Strain for a unit force and curvature for a unit moment, by axis, in a prism along `axis` with a modulus of one.
pub(super) fn compliance(section: DVec3, axis: usize) -> (DVec3, DVec3) {
    let (j, k) = ((axis + 1) % 3, (axis + 2) % 3);
    let area = section[j] * section[k];
    let (long, short) = (section[j].max(section[k]), section[j].min(section[k]));
    let ratio = short / long;
    let mut stretch = DVec3::splat(YOUNG_OVER_SHEAR / (SHEAR_AREA_SHARE * area));
    stretch[axis] = 1.0 / area;
    let mut bend = DVec3::ZERO;
    bend[axis] = YOUNG_OVER_SHEAR / (long * short.powi(3) * (1.0 / 3.0 - 0.21 * ratio * (1.0 - ratio.powi(4) / 12.0)));
    bend[j] = 12.0 / (area * section[k] * section[k]);
    bend[k] = 12.0 / (area * section[j] * section[j]);
    (stretch, bend)
}
