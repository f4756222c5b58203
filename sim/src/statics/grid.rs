//! Divides walls, slabs and blocks into cells, so that load spreads through them and bonds bear along their length.
//!
//! A cell is one node. Neighbouring cells are joined by *seams*, which make a grillage out of the member's plane and a
//! lattice of springs within it.

use glam::{DVec3, Vec3};

use super::arm::compliance;
use super::constants::YOUNG_OVER_SHEAR;
use super::constants::{
    BEAM_WIDTHS, BEARING_WIDTHS, CELL_M, CELLS_PER_SPAN, FULL_BEARING_SHARE, MAX_ADDED_NODES, MAX_CELLS,
    MAX_CELLS_IN_A_ROW, MIN_CELL_THICKNESSES,
};
use super::sparse::wrench::{SixBySix, six};
use super::stress::Applied;

use crate::structure::{Building, Member};

/// A member's cells, in rows along its y, one row after another along its x.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    /// Along x and y.
    pub(super) counts: [usize; 2],
    /// The half extents of one cell.
    pub(super) half: Vec3,
    /// Whether most of a face of the member is bonded, so that it spans nothing.
    pub(super) is_backed: bool,
}

/// How many times larger than they should be a building's cells must be, to add no more than [`MAX_ADDED_NODES`].
pub(super) fn cell_growth(building: &Building) -> f32 {
    let mut growth = 1.0;
    loop {
        let grids = (0..building.built() as u32).filter_map(|index| Grid::of(building, index, growth));
        if grids.map(|grid| grid.cells() - 1).sum::<usize>() <= MAX_ADDED_NODES {
            return growth;
        }
        growth *= 1.3;
    }
}

fn bears_along_its_length(building: &Building, index: u32) -> bool {
    let shape = &building.members[index as usize].shape;
    let longest_m = (BEARING_WIDTHS * 2.0 * shape.half.y).max(CELL_M[1]).min(FULL_BEARING_SHARE * 2.0 * shape.half.x);
    building.first_bonds_of(index).iter().any(|&bond| building.bonds[bond as usize].extents_in(shape).x > longest_m)
}

fn is_backed(building: &Building, index: u32) -> bool {
    let shape = &building.members[index as usize].shape;
    let bonds = building.first_bonds_of(index).iter().map(|&bond| &building.bonds[bond as usize]);
    let shadows = bonds.map(|bond| bond.area_m2 * bond.normal.dot(shape.pose.rotation * Vec3::Z).abs());
    shadows.sum::<f32>() >= FULL_BEARING_SHARE * 4.0 * shape.half.x * shape.half.y
}

impl Grid {
    pub(super) fn of(building: &Building, index: u32, growth: f32) -> Option<Self> {
        let member = Some(&building.members[index as usize]).filter(|member| member.detailed && !member.is_pane())?;
        let size = 2.0 * member.shape.half;
        let least_m = (MIN_CELL_THICKNESSES * size.z).max(CELL_M[0]);
        let (is_narrow, is_long) = (size.y < 1.5 * least_m, size.x >= BEAM_WIDTHS * size.y);
        if is_narrow && is_long && !bears_along_its_length(building, index) {
            return None;
        }
        let wanted_m = (if is_narrow { size.x } else { size.y } / CELLS_PER_SPAN).min(CELL_M[1]);
        let afforded_m = (size.x * size.y / MAX_CELLS).sqrt().max(size.x / MAX_CELLS_IN_A_ROW);
        let cell_m = wanted_m.max(least_m).max(afforded_m) * growth;
        let counts = (size / cell_m).round().max(Vec3::ONE).with_z(1.0);
        // One rigid cell would be a worse model of something that spans than a beam is.
        let spans = size.x >= 1.5 * least_m;
        let grid = Self {
            counts: [counts.x as usize, counts.y as usize],
            half: member.shape.half / counts,
            is_backed: is_backed(building, index),
        };
        (grid.cells() > 1 || !spans).then_some(grid)
    }

    pub(super) fn cells(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    /// In the member's frame.
    pub(super) fn center(&self, cell: usize) -> Vec3 {
        let along = |at: usize, axis: usize| ((2 * at + 1) as f32 - self.counts[axis] as f32) * self.half[axis];
        Vec3::new(along(cell / self.counts[1], 0), along(cell % self.counts[1], 1), 0.0)
    }

    /// The cell that is nearest to a point in the member's frame.
    pub(super) fn cell_at(&self, point: Vec3) -> usize {
        let [x, y] = [0, 1].map(|axis| {
            let from_the_end = (point[axis] / self.half[axis] + self.counts[axis] as f32) / 2.0;
            (from_the_end as usize).min(self.counts[axis] - 1)
        });
        x * self.counts[1] + y
    }

    /// Where the planes between cells cross an axis of the member.
    pub(super) fn borders(&self, axis: usize) -> impl Iterator<Item = f32> {
        (1..self.counts[axis]).map(move |at| ((2 * at) as f32 - self.counts[axis] as f32) * self.half[axis])
    }

    /// Each pair of neighbouring cells, with the axis along which the second follows the first.
    pub(super) fn seams(&self) -> impl Iterator<Item = ([usize; 2], usize)> {
        let row = self.counts[1];
        let along_x = (row..self.cells()).map(move |cell| ([cell - row, cell], 0));
        along_x.chain((0..self.cells()).filter(move |cell| cell % row > 0).map(|cell| ([cell - 1, cell], 1)))
    }

    /// The share of a twist along `axis` that the seams across it carry. In a plate, those at right angles carry the
    /// rest.
    pub(super) fn twist_share(&self, axis: usize) -> f32 {
        (1.0 + (self.counts[1 - axis] as f32).recip()) / 2.0
    }

    /// The flexibility of the half of a seam that is in one cell, at the seam's middle, for a modulus of one.
    pub(super) fn seam_flexibility(&self, axis: usize) -> SixBySix {
        let (size, across) = (2.0 * self.half.as_dvec3(), 1 - axis);
        let (mut stretch, mut bend) = compliance(size, axis);
        let (length, rows) = (size[axis] / 2.0, self.counts[across] as f64);
        // Bending between the seam and the cell's centre.
        let sway = DVec3::splat(length * length / 3.0);
        stretch.z += sway.z * bend[across];
        if rows > 1.0 {
            let plate_torsion = size[across] * size.z.powi(3) / 3.0 * f64::from(self.twist_share(axis));
            bend[axis] = YOUNG_OVER_SHEAR / plate_torsion;
            // Cells turn under shear in their plane, so the seams of both directions give in series, half each.
            let half_give = YOUNG_OVER_SHEAR / 2.0 * stretch[axis];
            stretch[across] = half_give + (stretch[across] - half_give) / (rows * rows);
        } else {
            stretch[across] += sway[across] * bend.z;
        }
        SixBySix::from_diagonal(&(six(stretch, bend) * length))
    }

    /// A cell's share of the pull and the couple on a member, as a force and a couple.
    pub(super) fn body_load(&self, member: &Member, applied: &Applied<'_>, cell: usize) -> (Vec3, Vec3) {
        let (share, squares) = ((self.cells() as f32).recip(), self.half * self.half);
        // The couple is that of an angular acceleration, which also pulls on cells away from the centre.
        let turning = applied.couple / member.shape.gyration() * share;
        let force = applied.pull * member.kg as f32 * share + turning.cross(self.center(cell));
        (force, turning * (Vec3::splat(squares.element_sum()) - squares) / 3.0)
    }
}
