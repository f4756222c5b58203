//! A front's columns of the factor L·D·Lᵀ, and the kernels that run over them.
//!
//! They are rounded to single precision, which halves what a sweep reads. The caller corrects what that leaves out of
//! balance. They lie in strips of rows, one after another, so every kernel reads memory in one straight run.

use faer::MatRef;
use pulp::{Arch, Simd, WithSimd};

pub(super) const LANES: usize = 16;
/// A link's stiffness is the sum of this many outer products.
pub(super) const RANK: usize = 6;
/// Smaller entries are rounding noise, and their products would be subnormal, which some processors are slow at.
const NOISE: f64 = 1e-14;
/// A loss that leaves less than this share of some stiffness leaves too few digits of it.
const LEAST_LEFT: f64 = 1e-5;

/// Values for the rows of one strip.
pub(super) type Strip = [f32; LANES];

/// The number of strips that it takes to hold a value for each of `rows`.
pub(super) fn strips(rows: usize) -> usize {
    rows.div_ceil(LANES)
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Column(Strip);

#[derive(Debug, Default)]
pub(super) struct Panel {
    rows: usize,
    /// The diagonal of D.
    pivots: Vec<f64>,
    /// For each strip, the columns of L that reach it. The diagonal's ones are stored too.
    columns: Vec<Column>,
}

/// What the kernels write as they go.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    sums: Vec<Strip>,
    turns: Vec<Turn>,
}

/// How one column and the vectors of a loss change each other.
#[derive(Clone, Copy, Debug, Default)]
struct Turn {
    taken: [f32; RANK],
    given: [f32; RANK],
}

impl Panel {
    /// Empties it, to be filled from the leading columns of a Cholesky factor.
    pub(super) fn begin(&mut self, cholesky: MatRef<'_, f64>) {
        self.rows = cholesky.nrows();
        self.pivots.clear();
        self.pivots.extend((0..cholesky.ncols()).map(|at| cholesky[(at, at)].powi(2)));
        let count = (0..strips(self.rows)).map(|strip| self.width(strip)).sum();
        self.columns.clear();
        self.columns.reserve_exact(count);
    }

    /// Takes the next strip of that factor, given one over each entry of its diagonal. Says how many entries that was.
    pub(super) fn fill(&mut self, strip: usize, cholesky: MatRef<'_, f64>, scales: &[f64]) -> usize {
        let (first, width) = (strip * LANES, self.width(strip));
        let rows = cholesky.subrows(first, LANES.min(self.rows - first)).subcols(0, width);
        self.columns.extend(rows.col_iter().zip(scales).enumerate().map(|(at, (column, scale))| {
            let (source, mut target) = (column.try_as_col_major().expect("it is dense").as_slice(), [0.0; LANES]);
            for (target, entry) in target.iter_mut().zip(source.iter().map(|entry| entry * scale)) {
                *target = if entry.abs() > NOISE { entry as f32 } else { 0.0 };
            }
            if at > first {
                target[..at - first].fill(0.0);
            }
            Column(target)
        }));
        width * LANES
    }

    pub(super) fn shape(&self) -> (usize, usize) {
        (self.rows, self.pivots.len())
    }

    pub(super) fn entries(&self) -> usize {
        self.columns.len() * LANES
    }

    fn width(&self, strip: usize) -> usize {
        self.pivots.len().min((strip + 1) * LANES)
    }

    /// Solves with L·D. The rows past its columns are left with what they are to bear.
    pub(super) fn forward(&self, values: &mut [Strip]) {
        Arch::new().dispatch(Forward(self, values));
    }

    /// Solves with Lᵀ, given the values of the rows past its columns.
    pub(super) fn backward(&self, values: &mut [Strip], scratch: &mut Scratch) {
        scratch.sums.clear();
        scratch.sums.resize(self.pivots.len(), [0.0; LANES]);
        Arch::new().dispatch(Backward(self, values, &mut scratch.sums));
    }

    /// Takes the outer products of `loss`, which is [`RANK`] vectors end to end, from the matrix that it is a factor
    /// of. What the later columns are to lose is left in `loss`. False if that has spoilt it.
    ///
    /// This is method C1 of Gill, Golub, Murray and Saunders, "Methods for modifying matrix factorizations", 1974.
    pub(super) fn downdate(&mut self, loss: &mut [Strip], scratch: &mut Scratch) -> bool {
        scratch.turns.clear();
        Arch::new().dispatch(Downdate(self, loss, &mut scratch.turns))
    }
}

/// Adds `scale` times `values` to `sum`.
#[inline(always)]
fn add_scaled<S: Simd>(simd: S, sum: &mut Strip, scale: f32, values: &Strip) {
    let scale = simd.splat_f32s(scale);
    for (sum, &value) in S::as_mut_simd_f32s(sum).0.iter_mut().zip(S::as_simd_f32s(values).0) {
        *sum = simd.mul_add_e_f32s(scale, value, *sum);
    }
}

struct Forward<'a>(&'a Panel, &'a mut [Strip]);

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(panel, values) = self;
        let mut later = &panel.columns[..];
        for strip in 0..values.len() {
            let columns;
            (columns, later) = later.split_at(panel.width(strip));
            let (before, diagonal) = columns.split_at(columns.len().min(strip * LANES));
            // Columns come in sixes and strips in sixteens, so they pair up.
            let mut sums = [[0.0; LANES]; 2];
            for (pair, solved) in before.as_chunks::<2>().0.iter().zip(values.as_flattened().as_chunks::<2>().0) {
                add_scaled(simd, &mut sums[0], solved[0], &pair[0].0);
                add_scaled(simd, &mut sums[1], solved[1], &pair[1].0);
            }
            let mut left: Strip = std::array::from_fn(|lane| values[strip][lane] - sums[0][lane] - sums[1][lane]);
            for (lane, column) in diagonal.iter().enumerate() {
                values[strip][lane] = left[lane];
                add_scaled(simd, &mut left, -values[strip][lane], &column.0);
            }
            values[strip][diagonal.len()..].copy_from_slice(&left[diagonal.len()..]);
        }
        values.as_flattened_mut().iter_mut().zip(&panel.pivots).for_each(|(value, &pivot)| *value /= pivot as f32);
    }
}

struct Backward<'a>(&'a Panel, &'a mut [Strip], &'a mut [Strip]);

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(panel, values, sums) = self;
        let mut earlier = &panel.columns[..];
        for (strip, values) in values.iter_mut().enumerate().rev() {
            let columns;
            (earlier, columns) = earlier.split_at(earlier.len() - panel.width(strip));
            let (before, diagonal) = columns.split_at(columns.len().min(strip * LANES));
            if !diagonal.is_empty() {
                let known: Strip = std::array::from_fn(|lane| if lane < diagonal.len() { 0.0 } else { values[lane] });
                for ((value, sum), column) in values.iter_mut().zip(&mut sums[before.len()..]).zip(diagonal) {
                    add_products(simd, sum, &column.0, &known);
                    let vectors = S::as_simd_f32s(sum).0.iter().copied();
                    *value -= simd.reduce_sum_f32s(vectors.fold(simd.splat_f32s(0.0), |a, b| simd.add_f32s(a, b)));
                }
                for row in (1..diagonal.len()).rev() {
                    let solved = values[row];
                    values
                        .iter_mut()
                        .zip(&diagonal[..row])
                        .for_each(|(value, column)| *value -= column.0[row] * solved);
                }
            }
            let solved = *values;
            for (sum, column) in sums.iter_mut().zip(before).rev() {
                add_products(simd, sum, &column.0, &solved);
            }
        }
    }
}

#[inline(always)]
fn add_products<S: Simd>(simd: S, sum: &mut Strip, a: &Strip, b: &Strip) {
    let factors = S::as_simd_f32s(a).0.iter().zip(S::as_simd_f32s(b).0);
    for (sum, (&a, &b)) in S::as_mut_simd_f32s(sum).0.iter_mut().zip(factors) {
        *sum = simd.mul_add_e_f32s(a, b, *sum);
    }
}

struct Downdate<'a>(&'a mut Panel, &'a mut [Strip], &'a mut Vec<Turn>);

impl WithSimd for Downdate<'_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self(Panel { pivots, columns, .. }, loss, turns) = self;
        let (strips, mut later) = (loss.len() / RANK, &mut columns[..]);
        // The share of the stiffness along each vector that is left, as far as the columns so far can tell.
        let mut left = [1.0_f64; RANK];
        for strip in 0..strips {
            let columns;
            (columns, later) = later.split_at_mut(pivots.len().min((strip + 1) * LANES));
            let (before, diagonal) = columns.split_at_mut(turns.len());
            let mut vectors: [Strip; RANK] = std::array::from_fn(|vector| loss[vector * strips + strip]);
            for (column, turn) in before.iter_mut().zip(&*turns) {
                turn.apply(simd, &mut column.0, &mut vectors);
            }
            (0..RANK).for_each(|vector| loss[vector * strips + strip] = vectors[vector]);
            for (lane, (column, pivot)) in diagonal.iter_mut().zip(&mut pivots[before.len()..]).enumerate() {
                let turn =
                    Turn::at(std::array::from_fn(|vector| loss[vector * strips + strip][lane]), pivot, &mut left);
                turn.apply(simd, &mut column.0, &mut vectors);
                (0..RANK).for_each(|vector| loss[vector * strips + strip] = vectors[vector]);
                turns.push(turn);
            }
        }
        for (vector, left) in loss.chunks_mut(strips).zip(left) {
            let scale = left.sqrt().recip() as f32;
            vector.as_flattened_mut().iter_mut().for_each(|value| *value *= scale);
        }
        left.iter().all(|&left| left > LEAST_LEFT)
    }
}

impl Turn {
    /// For the column at whose `pivot` the vectors have these `entries`.
    #[inline(always)]
    fn at(entries: [f32; RANK], pivot: &mut f64, left: &mut [f64; RANK]) -> Self {
        let mut turn = Self::default();
        let mut give = pivot.recip();
        for (vector, left) in left.iter_mut().enumerate() {
            let entry = f64::from(entries[vector]);
            let after = *left - entry * entry * give;
            let share = give / after;
            (turn.taken[vector], turn.given[vector]) = (-entries[vector], (-entry * share) as f32);
            (give, *left) = (share * *left, after);
        }
        *pivot = give.recip();
        turn
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, column: &mut Strip, vectors: &mut [Strip; RANK]) {
        let mut entries = *column;
        for (at, vector) in vectors.iter_mut().enumerate() {
            add_scaled(simd, vector, self.taken[at], &entries);
            add_scaled(simd, &mut entries, self.given[at], vector);
        }
        *column = entries;
    }
}

#[cfg(test)]
mod tests {
    use faer::{Mat, Side};

    use super::*;

    fn panel_of(matrix: &Mat<f64>, columns: usize) -> Panel {
        let mut panel = Panel::default();
        let factor = matrix.llt(Side::Lower).unwrap();
        let cholesky = factor.L().subcols(0, columns);
        let scales: Vec<f64> = (0..columns).map(|at| cholesky[(at, at)].recip()).collect();
        panel.begin(cholesky);
        (0..strips(matrix.nrows())).for_each(|strip| _ = panel.fill(strip, cholesky, &scales));
        panel
    }

    fn random(rows: usize, columns: usize) -> Mat<f64> {
        let mut rng = fastrand::Rng::with_seed((rows * columns) as u64);
        Mat::from_fn(rows, columns, |_, _| rng.f64() - 0.5)
    }

    fn in_strips(vectors: &Mat<f64>) -> Vec<Strip> {
        let padded = strips(vectors.nrows()) * LANES;
        let entry =
            |at: usize| if at % padded < vectors.nrows() { vectors[(at % padded, at / padded)] as f32 } else { 0.0 };
        (0..padded * vectors.ncols()).map(entry).collect::<Vec<_>>().as_chunks().0.to_vec()
    }

    #[test]
    fn two_sweeps_solve_the_equations() {
        for size in [6, 18, 48, 66] {
            let (root, answer) = (random(size, 2 * size), random(size, 1));
            let matrix = &root * root.transpose();
            let (panel, mut values) = (panel_of(&matrix, size), in_strips(&(&matrix * &answer)));
            panel.forward(&mut values);
            panel.backward(&mut values, &mut Scratch::default());
            (0..size).for_each(|row| assert!((f64::from(values.as_flattened()[row]) - answer[(row, 0)]).abs() < 1e-4));
        }
    }

    #[test]
    fn a_weakened_panel_is_that_of_the_weaker_matrix() {
        for (size, columns) in [(6, 6), (30, 6), (66, 18), (66, 48)] {
            let (root, loss) = (random(size, 2 * size), random(size, RANK));
            let weaker = &root * root.transpose();
            let mut panel = panel_of(&(&weaker + &loss * loss.transpose()), columns);
            assert!(panel.downdate(&mut in_strips(&loss), &mut Scratch::default()));
            let expected = panel_of(&weaker, columns);
            let entries = |panel: &Panel| panel.columns.iter().flat_map(|column| column.0).collect::<Vec<_>>();
            entries(&panel)
                .iter()
                .zip(entries(&expected))
                .for_each(|(got, expected)| assert!((got - expected).abs() < 1e-4));
            panel
                .pivots
                .iter()
                .zip(&expected.pivots)
                .for_each(|(got, expected)| assert!((got / expected - 1.0).abs() < 1e-4));
        }
    }

    #[test]
    fn the_vector_kernels_agree_with_scalar_ones() {
        assert!(!cfg!(target_arch = "aarch64") || format!("{:?}", Arch::new()).contains("Neon"));
        let (root, loss, load) = (random(66, 132), random(66, RANK), random(66, 1));
        let matrix = &root * root.transpose() + &loss * loss.transpose();
        let [vector, scalar] = [Arch::new(), Arch::Scalar].map(|arch| {
            let (mut panel, mut loss, mut values) = (panel_of(&matrix, 48), in_strips(&loss), in_strips(&load));
            assert!(arch.dispatch(Downdate(&mut panel, &mut loss, &mut Vec::new())));
            arch.dispatch(Forward(&panel, &mut values));
            arch.dispatch(Backward(&panel, &mut values, &mut [[0.0; LANES]; 48]));
            [values, loss].concat().concat()
        });
        vector.iter().zip(scalar).for_each(|(vector, scalar)| assert!((vector - scalar).abs() < 1e-5));
    }

    #[test]
    fn a_loss_of_all_that_holds_it_is_refused() {
        let loss = random(6, RANK);
        assert!(!panel_of(&(&loss * loss.transpose()), 6).downdate(&mut in_strips(&loss), &mut Scratch::default()));
    }
}
