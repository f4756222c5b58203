//! The dense matrix that a front is factorised in, a tile of columns at a time, so that a large one can take many steps.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, MatMut, MatRef, Par};
use rubble_jobs::Pool;

use super::wrench::SixBySix;

/// The columns of so many nodes make a tile.
const TILE_NODES: usize = 24;
/// A tile's rows are updated in parallel, so many at a time.
const ROWS_PER_CHUNK: usize = 192;
/// With fewer earlier columns than this at a time, an update would wait for memory.
const MIN_DEPTH: usize = 48;
/// Dense kernels do this many multiply-adds in the time of one unit of work.
pub(super) const DENSE_SPEED: usize = 16;

/// The matrix was not positive definite, through rounding.
pub(super) struct Singular;

/// The stiffness that eliminated nodes leave among their neighbours. Only its lower triangle is kept up.
#[derive(Debug, Default)]
pub(super) struct Remainder {
    pub(super) ranks: Vec<u32>,
    /// Column after column.
    matrix: Vec<f64>,
}

/// A front's symmetric matrix, as the columns to be eliminated and the square that is left. Its memory is used again:
/// fresh pages cost more than the sums.
#[derive(Default)]
pub(super) struct Frontal {
    /// Its nodes, ascending.
    pub(super) ranks: Vec<u32>,
    /// How many columns are to be eliminated.
    own: usize,
    columns: Vec<f64>,
    rest: Vec<f64>,
    /// The columns that were last added, and how many earlier columns they have been updated with.
    tile: Range<usize>,
    depth: usize,
    starts: Vec<usize>,
    stack: Option<MemBuffer>,
}

impl Frontal {
    pub(super) fn bytes(&self) -> usize {
        size_of::<f64>() * self.columns.capacity()
    }

    /// Starts with no columns. The first `own_nodes` of the ranks are to be eliminated. It takes the memory of `rest`.
    pub(super) fn begin(&mut self, own_nodes: usize, rest: &mut Remainder) {
        (self.own, self.tile, self.depth, self.rest) = (6 * own_nodes, 0..0, 0, std::mem::take(&mut rest.matrix));
        let size = self.size();
        for (values, count) in [(&mut self.columns, size * self.own), (&mut self.rest, (size - self.own).pow(2))] {
            values.clear();
            values.reserve_exact(count);
        }
    }

    fn size(&self) -> usize {
        6 * self.ranks.len()
    }

    /// Adds the next tile, all zeros. False if there is none left.
    pub(super) fn add_tile(&mut self, budget: &mut i64) -> bool {
        let (size, first) = (self.size(), self.tile.end);
        let end = (first + 6 * TILE_NODES).min(if first < self.own { self.own } else { size });
        match first.checked_sub(self.own) {
            Some(_) => self.rest.resize((end - self.own) * (size - self.own), 0.0),
            None => self.columns.resize(end * size, 0.0),
        }
        (self.tile, self.depth) = (first..end, 0);
        *budget -= (4 * (size - first) * (end - first) / 3) as i64;
        first < end
    }

    fn start(&self, rank: u32) -> usize {
        6 * self.ranks.partition_point(|&other| other < rank)
    }

    /// Whether the columns of a rank are in the tile.
    pub(super) fn is_in_tile(&self, rank: u32) -> bool {
        (self.ranks[self.tile.start / 6]..=self.ranks[self.tile.end / 6 - 1]).contains(&rank)
    }

    /// A column, and the row at which its storage starts.
    fn column(&mut self, column: usize) -> (&mut [f64], usize) {
        let size = self.size();
        match column.checked_sub(self.own) {
            Some(later) => (&mut self.rest[later * (size - self.own)..], self.own),
            None => (&mut self.columns[column * size..], 0),
        }
    }

    /// Adds a block in the rows of one rank, and the columns of one in the tile that is not later.
    pub(super) fn add_block(&mut self, rows: u32, columns: u32, block: &SixBySix) {
        let (row, column) = (self.start(rows), self.start(columns));
        for (offset, source) in block.as_slice().as_chunks::<6>().0.iter().enumerate() {
            let (target, first) = self.column(column + offset);
            add_six(&mut target[row - first..], source);
        }
    }

    /// Adds those columns of a remainder that are in the tile.
    pub(super) fn add_remainder(&mut self, remainder: &Remainder) {
        let skipped = remainder.ranks.partition_point(|&rank| rank < self.ranks[self.tile.start / 6]);
        let count = remainder.ranks[skipped..].iter().take_while(|&&rank| self.is_in_tile(rank)).count();
        if count == 0 {
            return;
        }
        let (mut starts, mut place) = (std::mem::take(&mut self.starts), self.tile.start / 6);
        starts.clear();
        starts.extend(remainder.ranks[skipped..].iter().map(|&rank| {
            place += self.ranks[place..].iter().take_while(|&&other| other < rank).count();
            6 * place
        }));
        let columns = remainder.matrix.chunks(6 * remainder.ranks.len()).skip(6 * skipped).take(6 * count);
        for (column, source) in columns.enumerate() {
            let node = column / 6;
            let (target, first) = self.column(starts[node] + column % 6);
            let sources = source.as_chunks::<6>().0[skipped..].iter().zip(&starts).skip(node);
            sources.for_each(|(source, start)| add_six(&mut target[start - first..], source));
        }
        self.starts = starts;
    }

    /// Whether the tile has yet to be updated with some of the columns that were eliminated before it.
    pub(super) fn needs_update(&self) -> bool {
        !self.tile.is_empty() && self.depth < self.tile.start.min(self.own)
    }

    /// Updates the tile with about as many of those as `budget` pays for.
    pub(super) fn update(&mut self, budget: &mut i64, pool: &Pool) {
        let (size, own, Range { start, end }) = (self.size(), self.own, self.tile.clone());
        let (width, earlier) = (end - start, start.min(own));
        let column_work = ((size - start) * width - width * width / 2).div_ceil(DENSE_SPEED);
        let depth = (*budget as usize / column_work).max(MIN_DEPTH).min(earlier - self.depth);
        let (done, later) = self.columns.split_at_mut(earlier * size);
        let done = MatRef::from_column_major_slice(done, size, earlier).subcols(self.depth, depth);
        let tile = match start.checked_sub(own) {
            Some(first) => {
                MatMut::from_column_major_slice_mut(&mut self.rest[first * (size - own)..], size - own, width)
                    .subrows_mut(first, size - start)
            }
            None => MatMut::from_column_major_slice_mut(later, size, width).subrows_mut(start, size - start),
        };
        let ((top, bottom), across) = (tile.split_at_row_mut(width), done.subrows(start, width));
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        triangular::matmul(top, lower, Accum::Add, across, full, across.transpose(), full, -1.0, Par::Seq);
        pool.for_each(row_chunks(bottom), |(first, rows)| {
            let down = done.subrows(end + first, rows.nrows());
            matmul(rows, Accum::Add, down, across.transpose(), -1.0, Par::Seq);
        });
        self.depth += depth;
        *budget -= (depth * column_work) as i64;
    }

    /// Turns the updated tile into columns of the Cholesky factor, if it is to be eliminated.
    pub(super) fn eliminate(&mut self, budget: &mut i64, pool: &Pool) -> Result<(), Singular> {
        let (size, Range { start, end }) = (self.size(), self.tile.clone());
        if start == end || start >= self.own {
            return Ok(());
        }
        let width = end - start;
        let tile = MatMut::from_column_major_slice_mut(&mut self.columns[start * size..], size, width);
        let (mut top, bottom) = tile.subrows_mut(start, size - start).split_at_row_mut(width);
        let scratch = room(&mut self.stack, cholesky_in_place_scratch::<f64>(width, Par::Seq, Default::default()));
        cholesky_in_place(top.as_mut(), Default::default(), Par::Seq, scratch, Default::default())
            .map_err(|_| Singular)?;
        let top = top.as_ref();
        pool.for_each(row_chunks(bottom), |(_, rows)| {
            solve_lower_triangular_in_place(top, rows.transpose_mut(), Par::Seq)
        });
        *budget -= ((size - start) * width * width / (2 * DENSE_SPEED)) as i64;
        Ok(())
    }

    /// The leading columns of the Cholesky factor, once all tiles are done.
    pub(super) fn cholesky(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.columns, self.size(), self.own)
    }

    /// Gives up the square that is left.
    pub(super) fn finish(&mut self, rest: &mut Remainder) {
        rest.matrix = std::mem::take(&mut self.rest);
        rest.ranks.clear();
        rest.ranks.extend(&self.ranks[self.own / 6..]);
    }
}

/// The rows of a matrix in chunks, each with the index of its first.
fn row_chunks(matrix: MatMut<'_, f64>) -> impl Iterator<Item = (usize, MatMut<'_, f64>)> + Send {
    let (rows, mut left) = (matrix.nrows(), Some(matrix));
    (0..rows).step_by(ROWS_PER_CHUNK).filter_map(move |first| {
        let (chunk, later) = left.take()?.split_at_row_mut(ROWS_PER_CHUNK.min(rows - first));
        left = Some(later);
        Some((first, chunk))
    })
}

fn room(stack: &mut Option<MemBuffer>, needed: StackReq) -> &mut MemStack {
    stack.take_if(|buffer| !MemStack::new(buffer).can_hold(needed));
    MemStack::new(stack.get_or_insert_with(|| MemBuffer::new(needed)))
}

#[inline]
fn add_six(target: &mut [f64], source: &[f64; 6]) {
    target[..6].iter_mut().zip(source).for_each(|(target, source)| *target += source);
}
