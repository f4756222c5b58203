//! The dense matrices that a front is factorised in. Their memory is used again: fresh pages cost more than the sums.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, MatMut, MatRef, Par};

use super::wrench::SixBySix;

/// The matrix was not positive definite, through rounding.
pub(super) struct Singular;

/// The stiffness that eliminated nodes leave among their neighbours. Only its lower triangle is kept up.
#[derive(Debug, Default)]
pub(super) struct Remainder {
    pub(super) ranks: Vec<u32>,
    /// Column after column.
    matrix: Vec<f64>,
}

/// Room for the columns that a front eliminates.
#[derive(Default)]
pub(super) struct DenseScratch {
    columns: Vec<f64>,
    starts: Vec<usize>,
    stack: Option<MemBuffer>,
}

impl DenseScratch {
    pub(super) fn bytes(&self) -> usize {
        size_of::<f64>() * self.columns.capacity()
    }
}

/// A front's symmetric matrix, as the columns to be eliminated and the square that is left.
pub(super) struct Sum<'a> {
    /// Its nodes, ascending.
    ranks: &'a [u32],
    /// How many columns are to be eliminated.
    own: usize,
    dense: &'a mut DenseScratch,
    rest: &'a mut Remainder,
}

impl<'a> Sum<'a> {
    /// All zeros. The first `own_nodes` of `ranks` are to be eliminated, and what they leave goes in `rest`.
    pub(super) fn new(
        ranks: &'a [u32],
        own_nodes: usize,
        dense: &'a mut DenseScratch,
        rest: &'a mut Remainder,
    ) -> Self {
        let (size, own) = (6 * ranks.len(), 6 * own_nodes);
        for (values, count) in [(&mut dense.columns, size * own), (&mut rest.matrix, (size - own).pow(2))] {
            values.clear();
            values.reserve_exact(count);
            values.resize(count, 0.0);
        }
        rest.ranks.clear();
        rest.ranks.extend(&ranks[own_nodes..]);
        Self { ranks, own, dense, rest }
    }

    fn start(&self, rank: u32) -> usize {
        6 * self.ranks.partition_point(|&other| other < rank)
    }

    /// A column, and the row at which its storage starts.
    fn column(&mut self, column: usize) -> (&mut [f64], usize) {
        let size = 6 * self.ranks.len();
        match column.checked_sub(self.own) {
            Some(later) => (&mut self.rest.matrix[later * (size - self.own)..], self.own),
            None => (&mut self.dense.columns[column * size..], 0),
        }
    }

    /// Adds a block in the rows of one rank and the columns of another that is not later.
    pub(super) fn add_block(&mut self, rows: u32, columns: u32, block: &SixBySix) {
        let (row, column) = (self.start(rows), self.start(columns));
        for (offset, source) in block.as_slice().as_chunks::<6>().0.iter().enumerate() {
            let (target, first) = self.column(column + offset);
            add_six(&mut target[row - first..], source);
        }
    }

    pub(super) fn add_remainder(&mut self, remainder: &Remainder) {
        let mut starts = std::mem::take(&mut self.dense.starts);
        starts.clear();
        starts.extend(remainder.ranks.iter().map(|&rank| self.start(rank)));
        for (column, source) in remainder.matrix.chunks((6 * starts.len()).max(1)).enumerate() {
            let node = column / 6;
            let (target, first) = self.column(starts[node] + column % 6);
            let sources = source.as_chunks::<6>().0.iter().zip(&starts).skip(node);
            sources.for_each(|(source, start)| add_six(&mut target[start - first..], source));
        }
        self.dense.starts = starts;
    }

    /// Gives the columns of the Cholesky factor.
    pub(super) fn eliminate(self) -> Result<MatRef<'a, f64>, Singular> {
        let (size, own, DenseScratch { columns, stack, .. }) = (6 * self.ranks.len(), self.own, self.dense);
        if own > 0 {
            let (mut top, mut bottom) = MatMut::from_column_major_slice_mut(columns, size, own).split_at_row_mut(own);
            let scratch = room(stack, cholesky_in_place_scratch::<f64>(own, Par::Seq, Default::default()));
            cholesky_in_place(top.as_mut(), Default::default(), Par::Seq, scratch, Default::default())
                .map_err(|_| Singular)?;
            solve_lower_triangular_in_place(top.as_ref(), bottom.as_mut().transpose_mut(), Par::Seq);
            let rest = MatMut::from_column_major_slice_mut(&mut self.rest.matrix, size - own, size - own);
            let (lower, full, bottom) = (BlockStructure::TriangularLower, BlockStructure::Rectangular, bottom.as_ref());
            matmul(rest, lower, Accum::Add, bottom, full, bottom.transpose(), full, -1.0, Par::Seq);
        }
        Ok(MatRef::from_column_major_slice(columns, size, own))
    }
}

fn room(stack: &mut Option<MemBuffer>, needed: StackReq) -> &mut MemStack {
    stack.take_if(|buffer| !MemStack::new(buffer).can_hold(needed));
    MemStack::new(stack.get_or_insert_with(|| MemBuffer::new(needed)))
}

#[inline]
fn add_six(target: &mut [f64], source: &[f64; 6]) {
    target[..6].iter_mut().zip(source).for_each(|(target, source)| *target += source);
}
