use glam::Vec3;
use rubble_jobs::{Gathered, Pool};
use wide::f32x4;

use crate::Rules;

/// Scanning this many floats takes about as long as handing them to another thread.
const ROWS_PER_CHUNK: usize = 65_536;
/// Rows that are dismissed with one comparison.
const BATCH: usize = 64;

/// A real explosion, which explains the pieces that rise near it.
#[derive(Clone, Copy, Debug)]
pub struct Cause {
    /// Where it was.
    pub center: Vec3,
    /// Its reach.
    pub reach_m: f32,
    /// How long ago it was.
    pub age_s: f32,
}

/// The pieces that rise fast for no reason.
#[derive(Debug, Default)]
pub struct Scan {
    /// Centres, and the squares of the distances that they explain.
    causes: Vec<(Vec3, f32)>,
    rising: Gathered<Vec3>,
}

impl Scan {
    /// Scans the upward speeds `rise` of pieces that are at `center`. `is_thrown` says which rows the game threw.
    pub fn run(
        &mut self,
        rise: &[f32],
        center: &[Vec3],
        is_thrown: impl Fn(usize) -> bool + Sync,
        causes: impl Iterator<Item = Cause>,
        rules: &Rules,
        pool: &Pool,
    ) {
        self.causes.clear();
        self.causes.extend(causes.filter(|cause| cause.age_s <= rules.explained_s).map(|cause| {
            (cause.center, (rules.explained_reaches * cause.reach_m + rules.explained_spread_m_s * cause.age_s).powi(2))
        }));
        let explained = |at: Vec3| self.causes.iter().any(|&(center, square)| center.distance_squared(at) <= square);
        let limit = rules.eruption_rise_m_s;
        pool.gather(rise.len(), ROWS_PER_CHUNK, &mut self.rising, |rows, found| {
            let mut look = |first: usize, speeds: &[f32]| {
                let fast = (first..).zip(speeds).filter(|&(row, &speed)| speed > limit && !is_thrown(row));
                found.extend(fast.map(|(row, _)| center[row]).filter(|&at| !explained(at)));
            };
            let (batches, rest) = rise[rows.clone()].as_chunks::<BATCH>();
            for (index, batch) in batches.iter().enumerate() {
                // A maximum for each quarter, so that a find costs a look at only sixteen rows.
                let lanes = |at: usize| f32x4::from(batch.as_chunks::<4>().0[at]);
                let most: [f32x4; 4] = std::array::from_fn(|quarter| {
                    let at = 4 * quarter;
                    lanes(at).fast_max(lanes(at + 1)).fast_max(lanes(at + 2).fast_max(lanes(at + 3)))
                });
                let rises = |most: f32x4| most.simd_gt(f32x4::splat(limit)).any();
                if rises(most[0].fast_max(most[1]).fast_max(most[2].fast_max(most[3]))) {
                    for quarter in (0..4).filter(|&quarter| rises(most[quarter])) {
                        look(rows.start + index * BATCH + 16 * quarter, &batch[16 * quarter..][..16]);
                    }
                }
            }
            look(rows.end - rest.len(), rest);
        });
    }

    /// Where they are, in the order of their rows.
    pub fn rising(&self) -> impl Iterator<Item = Vec3> {
        self.rising.iter().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(rise: &[f32], causes: &[Cause]) -> Vec<usize> {
        let center: Vec<_> = (0..rise.len()).map(|row| Vec3::X * row as f32).collect();
        let mut scan = Scan::default();
        scan.run(rise, &center, |_| false, causes.iter().copied(), &Rules::default(), &Pool::new(3).unwrap());
        scan.rising().map(|at| at.x as usize).collect()
    }

    #[test]
    fn it_finds_what_a_plain_loop_finds_at_any_length() {
        let mut random = fastrand::Rng::with_seed(2);
        for length in [0, 1, 15, 16, 17, 65_536, 140_003] {
            let rise: Vec<f32> = (0..length).map(|_| random.i32(-9..=8) as f32).collect();
            assert_eq!(found(&rise, &[]), (0..length).filter(|&row| rise[row] > 7.0).collect::<Vec<_>>());
        }
    }

    #[test]
    fn an_explosion_explains_further_as_it_ages_and_nothing_after_four_seconds() {
        let first = |age_s| found(&[9.0; 300], &[Cause { center: Vec3::ZERO, reach_m: 2.0, age_s }])[0];
        assert_eq!([0.0, 0.5, 4.0, 4.02].map(first), [7, 37, 247, 0]);
    }
}
