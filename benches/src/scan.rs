//! The scan for rising pieces and their bucketing, beside a sum of the same column.

use std::hint::black_box;

use glam::Vec3;
use rubble_jobs::Pool;
use rubble_sim::Rules;
use rubble_sim::eruption::{Grid, Scan};

use crate::results::Row;
use crate::times::Times;
use crate::{Bench, Outcome};

const PIECES: usize = 30_000;
/// Enough for a few eruptions at once.
const RISING: usize = 40;
const ROUNDS: u64 = 4000;

/// In sixteen lanes, so that the compiler vectorises it: a plain sum of floats would be a soft baseline.
fn sum(column: &[f32]) -> f32 {
    let (batches, rest) = column.as_chunks::<16>();
    let add = |sums: [f32; 16], batch: &[f32; 16]| std::array::from_fn(|lane| sums[lane] + batch[lane]);
    batches.iter().fold([0.0; 16], add).iter().chain(rest).sum()
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    let (mut random, pool, rules) = (fastrand::Rng::with_seed(1), Pool::new(bench.threads)?, Rules::default());
    let center: Vec<Vec3> = (0..PIECES).map(|_| Vec3::new(random.f32(), 0.1, random.f32()) * 16.0).collect();
    let mut rise: Vec<f32> = (0..PIECES).map(|_| random.f32() * 10.0 - 8.0).collect();
    (0..RISING).for_each(|_| rise[random.usize(..PIECES)] = 9.0);

    let (mut scan, mut grid, mut ours, mut summed) =
        (Scan::default(), Grid::default(), Times::default(), Times::default());
    for step in 0..ROUNDS {
        summed.measure(|| black_box(sum(black_box(&rise))));
        ours.measure(|| {
            scan.run(black_box(&rise), &center, |_| false, std::iter::empty(), &rules, &pool);
            grid.run(&scan, step, &rules, &pool);
        });
    }
    let row = Row::new("scan and buckets, against a sum", ours.median_ms() / summed.median_ms(), "x");
    bench.note(row.at_most(2.0).detail(format!(
        "{:.2} us against {:.2} us; {} of {PIECES} rising, in {} squares",
        ours.median_ms() * 1e3,
        summed.median_ms() * 1e3,
        scan.rising().count(),
        grid.squares().len()
    )));
    Ok(())
}
