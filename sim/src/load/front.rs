//! One dense step of the sparse Cholesky factorisation.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, Par};
use wide::f64x4;

use super::model::{GROUND, Model};
use super::wrench::{Six, SixBySix};

/// Holds a falling section still. Its loads balance, so the pin carries nothing and its stiffness matters little.
const PIN_STIFFNESS: f64 = 1e10;
/// Dense kernels do this many multiply-adds in the time of one unit of work.
const DENSE_SPEED: usize = 20;
/// The work of a front that does not depend on its size.
const OVERHEAD: usize = 6_000;

/// What takes part in the equations now.
#[derive(Debug)]
pub(super) struct Layout {
    /// Each node's place in the order of elimination. Fronts name nodes by this rank.
    pub(super) ranks: Vec<u32>,
    /// By rank.
    pub(super) live_nodes: Vec<bool>,
    /// By rank.
    pub(super) pinned: Vec<bool>,
    pub(super) live_links: Vec<bool>,
}

/// The stiffness that eliminated nodes leave among their neighbours. Only its lower triangle is kept up.
#[derive(Debug)]
pub(super) struct Remainder {
    pub(super) ranks: Vec<u32>,
    matrix: Mat<f64>,
}

impl Default for Remainder {
    fn default() -> Self {
        Self { ranks: Vec::new(), matrix: Mat::new() }
    }
}

impl Remainder {
    /// The strain energy that the eliminated nodes' links take up when its own nodes move by `motion`.
    pub(super) fn energy_j(&self, motion: &[f64]) -> f64 {
        let term = |at: usize| {
            let column = &self.matrix.col_as_slice(at)[at..];
            motion[at] * (0.5 * column[0] * motion[at] + dot(&column[1..], &motion[at + 1..]))
        };
        (0..motion.len()).map(term).sum()
    }

    pub(super) fn energy_work(&self) -> usize {
        self.matrix.ncols().pow(2) / 2
    }
}

/// The matrix was not positive definite, through rounding.
pub(super) struct Singular;

#[derive(Debug)]
pub(super) struct Front {
    pub(super) own: std::ops::Range<u32>,
    /// How many fronts pass their remainders to it.
    pub(super) branches: usize,
    /// The links whose earlier node is one of its own.
    pub(super) links: Vec<u32>,
    /// Its own live nodes, then the later ones that they touch.
    ranks: Vec<u32>,
    /// Where those are in its block's vectors.
    slots: Vec<usize>,
    /// The factor's columns for its own nodes.
    panel: Mat<f64>,
}

impl Front {
    pub(super) fn new(own: std::ops::Range<u32>, branches: usize) -> Self {
        Self { own, branches, links: Vec::new(), ranks: Vec::new(), slots: Vec::new(), panel: Mat::new() }
    }

    /// The work of one sweep through it.
    pub(super) fn sweep_work(&self) -> usize {
        self.panel.nrows() * self.panel.ncols() + OVERHEAD / 50
    }

    /// The work of factorising it, going by the last time.
    pub(super) fn factor_work(&self) -> usize {
        let (rows, columns) = self.panel.shape();
        if rows == 0 { 0 } else { rows * rows * columns / (2 * DENSE_SPEED) + rows * rows * 2 / 3 + OVERHEAD }
    }

    pub(super) fn factor(
        &mut self,
        model: &Model,
        layout: &Layout,
        below: &[&Remainder],
    ) -> Result<Remainder, Singular> {
        let links = || {
            self.links.iter().filter(|&&link| layout.live_links[link as usize]).map(|&link| &model.links[link as usize])
        };
        let mut ranks = std::mem::take(&mut self.ranks);
        ranks.clear();
        ranks.extend(self.own.clone().filter(|&rank| layout.live_nodes[rank as usize]));
        let own = 6 * ranks.len();
        ranks.extend(
            links().flat_map(|link| link.nodes).filter(|&node| node != GROUND).map(|node| layout.ranks[node as usize]),
        );
        ranks.extend(below.iter().flat_map(|remainder| &remainder.ranks));
        ranks.sort_unstable();
        ranks.dedup();
        let size = 6 * ranks.len();
        let mut sum = Sum { panel: Mat::zeros(size, own), rest: Mat::zeros(size - own, size - own) };
        let start = |rank: u32| 6 * ranks.partition_point(|&other| other < rank);

        for link in links() {
            let starts = link.nodes.map(|node| (node != GROUND).then(|| start(layout.ranks[node as usize])));
            for (rows, columns) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
                if let (Some(row), Some(column)) = (starts[rows], starts[columns])
                    && row >= column
                {
                    sum.add_block(row, column, &link.block(rows, columns));
                }
            }
        }
        for rank in self.own.clone().filter(|&rank| layout.pinned[rank as usize]) {
            sum.add_block(start(rank), start(rank), &SixBySix::from_diagonal_element(PIN_STIFFNESS));
        }
        for remainder in below {
            sum.add_remainder(remainder, &remainder.ranks.iter().map(|&rank| start(rank)).collect::<Vec<_>>());
        }

        let eliminated = sum.eliminate();
        let remainder = Remainder { ranks: ranks[own / 6..].to_vec(), matrix: sum.rest };
        (self.ranks, self.panel) = (ranks, sum.panel);
        eliminated.map(|()| remainder)
    }

    pub(super) fn place(&mut self, slot: impl Fn(u32) -> usize) {
        self.slots.clear();
        self.slots.extend(self.ranks.iter().map(|&rank| slot(rank)));
    }

    /// Solves with the factor, in its block's `values`.
    pub(super) fn forward(&self, values: &mut [Six], local: &mut Vec<f64>) {
        self.gather(values, local);
        for pivot in 0..self.panel.ncols() {
            let column = &self.panel.col_as_slice(pivot)[pivot..];
            let solved = local[pivot] / column[0];
            local[pivot] = solved;
            local[pivot + 1..].iter_mut().zip(&column[1..]).for_each(|(value, entry)| *value -= entry * solved);
        }
        self.scatter(local, values);
    }

    /// Solves with the factor's transpose.
    pub(super) fn backward(&self, values: &mut [Six], local: &mut Vec<f64>) {
        self.gather(values, local);
        for pivot in (0..self.panel.ncols()).rev() {
            let column = &self.panel.col_as_slice(pivot)[pivot..];
            local[pivot] = (local[pivot] - dot(&column[1..], &local[pivot + 1..])) / column[0];
        }
        self.scatter(&local[..self.panel.ncols()], values);
    }

    fn gather(&self, values: &[Six], local: &mut Vec<f64>) {
        local.clear();
        self.slots.iter().for_each(|&slot| local.extend_from_slice(values[slot].as_slice()));
    }

    fn scatter(&self, local: &[f64], values: &mut [Six]) {
        self.slots.iter().zip(local.as_chunks::<6>().0).for_each(|(&slot, &value)| values[slot] = value.into());
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let lanes = a.iter().zip(b).fold(f64x4::ZERO, |sum, (&a, &b)| sum + f64x4::from(a) * f64x4::from(b));
    a_rest.iter().zip(b_rest).fold(lanes.reduce_add(), |sum, (a, b)| sum + a * b)
}

/// A front's symmetric matrix, as the columns to be eliminated and the square that is left.
struct Sum {
    panel: Mat<f64>,
    rest: Mat<f64>,
}

impl Sum {
    /// A column, and the row at which its storage starts.
    fn column(&mut self, column: usize) -> (&mut [f64], usize) {
        match column.checked_sub(self.panel.ncols()) {
            Some(later) => (self.rest.col_as_slice_mut(later), self.panel.ncols()),
            None => (self.panel.col_as_slice_mut(column), 0),
        }
    }

    fn add_block(&mut self, row: usize, column: usize, block: &SixBySix) {
        for (offset, source) in block.as_slice().as_chunks::<6>().0.iter().enumerate() {
            let (target, first) = self.column(column + offset);
            add_six(&mut target[row - first..], source);
        }
    }

    fn add_remainder(&mut self, remainder: &Remainder, starts: &[usize]) {
        for column in 0..remainder.matrix.ncols() {
            let node = column / 6;
            let (target, first) = self.column(starts[node] + column % 6);
            let source = remainder.matrix.col_as_slice(column)[6 * node..].as_chunks::<6>().0;
            source
                .iter()
                .zip(&starts[node..])
                .for_each(|(source, start)| add_six(&mut target[start - first..], source));
        }
    }

    fn eliminate(&mut self) -> Result<(), Singular> {
        let own = self.panel.ncols();
        if own == 0 {
            return Ok(());
        }
        let (mut top, mut bottom) = self.panel.as_mut().split_at_row_mut(own);
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(own, Par::Seq, Default::default()));
        cholesky_in_place(top.as_mut(), Default::default(), Par::Seq, MemStack::new(&mut scratch), Default::default())
            .map_err(|_| Singular)?;
        solve_lower_triangular_in_place(top.as_ref(), bottom.as_mut().transpose_mut(), Par::Seq);
        let (lower, full, bottom) = (BlockStructure::TriangularLower, BlockStructure::Rectangular, bottom.as_ref());
        matmul(self.rest.as_mut(), lower, Accum::Add, bottom, full, bottom.transpose(), full, -1.0, Par::Seq);
        Ok(())
    }
}

#[inline]
fn add_six(target: &mut [f64], source: &[f64; 6]) {
    target[..6].iter_mut().zip(source).for_each(|(target, source)| *target += source);
}
