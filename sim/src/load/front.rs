//! One dense step of the sparse Cholesky factorisation.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, Par};

use super::layout::{Layout, Role};
use super::model::{GROUND, Model};
use super::panel::{self, Panel, RANK, Strip, strips};
use super::wrench::SixBySix;

/// Holds a falling section still. Its loads balance, so the pin carries nothing and its stiffness matters little.
const PIN_STIFFNESS: f64 = 1e10;
/// Dense kernels do this many multiply-adds in the time of one unit of work.
const DENSE_SPEED: usize = 20;
/// The work of a front that does not depend on its size.
const OVERHEAD: usize = 6_000;
/// A sweep reads this many entries in the time of one unit of work.
const SWEEP_SPEED: usize = 3;

/// A node's six values, as the sweeps hold them.
pub(super) type Rough = [f32; 6];

/// Room for the values of one front at a time.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    values: Vec<Strip>,
    panel: panel::Scratch,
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
    panel: Panel,
}

impl Front {
    pub(super) fn new(own: std::ops::Range<u32>, branches: usize) -> Self {
        Self { own, branches, links: Vec::new(), ranks: Vec::new(), slots: Vec::new(), panel: Panel::default() }
    }

    /// The work of one sweep through it.
    pub(super) fn sweep_work(&self) -> usize {
        self.panel.entries() / SWEEP_SPEED + 12 * self.panel.shape().1 + 8 * self.slots.len() + 40
    }

    /// The work of taking one link out of it.
    pub(super) fn weaken_work(&self) -> usize {
        self.panel.entries() / 2 + 60 * self.panel.shape().1 + 40 * self.slots.len()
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
        let links =
            || self.links.iter().filter(|&&link| layout.links[link as usize]).map(|&link| &model.links[link as usize]);
        let mut ranks = std::mem::take(&mut self.ranks);
        ranks.clear();
        ranks.extend(self.own.clone().filter(|&rank| layout.roles[rank as usize] != Role::Absent));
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
        for rank in self.own.clone().filter(|&rank| layout.roles[rank as usize] == Role::Pinned) {
            sum.add_block(start(rank), start(rank), &SixBySix::from_diagonal_element(PIN_STIFFNESS));
        }
        for remainder in below {
            sum.add_remainder(remainder, &remainder.ranks.iter().map(|&rank| start(rank)).collect::<Vec<_>>());
        }

        let eliminated = sum.eliminate();
        let remainder = Remainder { ranks: ranks[own / 6..].to_vec(), matrix: sum.rest };
        self.panel.fill(sum.panel.as_ref());
        self.ranks = ranks;
        eliminated.map(|()| remainder)
    }

    pub(super) fn place(&mut self, slot: impl Fn(u32) -> usize) {
        self.slots.clear();
        self.slots.extend(self.ranks.iter().map(|&rank| slot(rank)));
    }

    /// Solves with the factor, in its block's `values`. Says how much work that was, as do the next two.
    pub(super) fn forward(&self, values: &mut [Rough], scratch: &mut Scratch) -> usize {
        if is_zero(values, self.own_slots()) {
            return 0;
        }
        self.gather(values, 1, &mut scratch.values);
        self.panel.forward(&mut scratch.values);
        scatter(&scratch.values, &self.slots, values);
        self.sweep_work()
    }

    /// Solves with the factor's transpose.
    pub(super) fn backward(&self, values: &mut [Rough], scratch: &mut Scratch) -> usize {
        if self.own_slots().is_empty() || is_zero(values, &self.slots) {
            return 0;
        }
        self.gather(values, 1, &mut scratch.values);
        self.panel.backward(&mut scratch.values, &mut scratch.panel);
        scatter(&scratch.values, self.own_slots(), values);
        self.sweep_work()
    }

    /// Takes out the stiffness of one link, given as [`RANK`] of its block's vectors, end to end.
    pub(super) fn weaken(&mut self, loss: &mut [Rough], scratch: &mut Scratch) -> Result<usize, Singular> {
        let width = loss.len() / RANK;
        if loss.chunks(width).all(|vector| is_zero(vector, self.own_slots())) {
            return Ok(0);
        }
        self.gather(loss, RANK, &mut scratch.values);
        let sound = self.panel.weaken(&mut scratch.values, &mut scratch.panel);
        let vectors = scratch.values.chunks(scratch.values.len() / RANK).zip(loss.chunks_mut(width));
        vectors.for_each(|(local, vector)| scatter(local, &self.slots, vector));
        sound.then(|| self.weaken_work()).ok_or(Singular)
    }

    fn own_slots(&self) -> &[usize] {
        &self.slots[..self.panel.shape().1 / 6]
    }

    /// Copies its part of `count` vectors.
    fn gather(&self, vectors: &[Rough], count: usize, local: &mut Vec<Strip>) {
        let strips = strips(6 * self.slots.len());
        local.resize(count * strips, Strip::default());
        for (local, vector) in local.chunks_mut(strips).zip(vectors.chunks(vectors.len() / count)) {
            local[strips - 1] = Strip::default();
            let nodes = local.as_flattened_mut().as_chunks_mut().0.iter_mut();
            nodes.zip(&self.slots).for_each(|(local, &slot)| *local = vector[slot]);
        }
    }
}

fn is_zero(values: &[Rough], slots: &[usize]) -> bool {
    slots.iter().all(|&slot| values[slot] == Rough::default())
}

fn scatter(local: &[Strip], slots: &[usize], values: &mut [Rough]) {
    slots.iter().zip(local.as_flattened().as_chunks().0).for_each(|(&slot, &value)| values[slot] = value);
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
