use glam::Vec3;
use rubble_jobs::{Gathered, Pool};

use super::Scan;
use crate::{Rules, steps};

const PIECES_PER_CHUNK: usize = 4096;

/// A square of the ground plan that has pieces rising in it with no cause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Square {
    /// The floors of x and z over the side of a square.
    pub index: [i32; 2],
    /// How many pieces.
    pub pieces: u32,
    sum: Vec3,
}

/// A pile that threw pieces up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eruption {
    /// The mean position of the pieces.
    pub center: Vec3,
    /// How many there were.
    pub pieces: u32,
}

/// Counts rising pieces by square.
#[derive(Debug, Default)]
pub struct Grid {
    points: Vec<Vec3>,
    partial: Gathered<Square>,
    squares: Vec<Square>,
    /// Squares that erupted, with the step at which they may again.
    pub quiet: Vec<([i32; 2], u64)>,
    /// What the last run found. The caller takes them.
    pub eruptions: Vec<Eruption>,
}

impl Grid {
    /// Buckets what `scan` found at `step`.
    pub fn run(&mut self, scan: &Scan, step: u64, rules: &Rules, pool: &Pool) {
        self.points.clear();
        self.points.extend(scan.rising());
        pool.gather(self.points.len(), PIECES_PER_CHUNK, &mut self.partial, |range, squares| {
            for &point in &self.points[range] {
                let index = [point.x, point.z].map(|along| floor(along / rules.eruption_square_m));
                add(squares, Square { index, pieces: 1, sum: point });
            }
        });
        self.squares.clear();
        self.partial.iter().for_each(|&square| add(&mut self.squares, square));

        self.quiet.retain(|&(_, until)| step < until);
        for square in self.squares.iter().filter(|square| square.pieces >= rules.eruption_pieces) {
            if self.quiet.iter().all(|&(index, _)| index != square.index) {
                self.quiet.push((square.index, step + steps(rules.eruption_quiet_s)));
                self.eruptions.push(Eruption { center: square.sum / square.pieces as f32, pieces: square.pieces });
            }
        }
    }

    /// The squares that had rising pieces in the last run.
    pub fn squares(&self) -> &[Square] {
        &self.squares
    }
}

/// Without SSE 4.1, `f32::floor` is a call that costs more than all the rest.
fn floor(value: f32) -> i32 {
    (value as i32).saturating_sub(i32::from(value < value as i32 as f32))
}

/// Adds to a list that is sorted by index.
fn add(squares: &mut Vec<Square>, more: Square) {
    match squares.binary_search_by_key(&more.index, |square| square.index) {
        Ok(at) => {
            squares[at].pieces += more.pieces;
            squares[at].sum += more.sum;
        }
        Err(at) => squares.insert(at, more),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn erupt(grid: &mut Grid, center: &[Vec3], step: u64) -> Vec<Eruption> {
        let (mut scan, pool) = (Scan::default(), Pool::new(2).unwrap());
        scan.run(&vec![9.0; center.len()], center, |_| false, std::iter::empty(), &Rules::default(), &pool);
        grid.run(&scan, step, &Rules::default(), &pool);
        std::mem::take(&mut grid.eruptions)
    }

    #[test]
    fn twelve_in_one_square_erupt_and_then_it_is_quiet_for_three_seconds() {
        let (mut grid, center) = (Grid::default(), Vec3::new(-3.0, 1.0, 9.0));
        assert_eq!(erupt(&mut grid, &[center; 11], 0), []);
        assert_eq!(erupt(&mut grid, &[center; 12], 2), [Eruption { center, pieces: 12 }]);
        assert_eq!(erupt(&mut grid, &[center; 12], 180), []);
        assert_eq!(erupt(&mut grid, &[center; 9000], 182), [Eruption { center, pieces: 9000 }]);
    }

    #[test]
    fn the_two_sides_of_an_axis_are_different_squares() {
        let mut grid = Grid::default();
        assert_eq!(erupt(&mut grid, &[[Vec3::X; 8], [Vec3::NEG_X; 8]].concat(), 0), []);
        assert_eq!(grid.squares().iter().map(|square| square.index).collect::<Vec<_>>(), [[-1, 0], [0, 0]]);
    }
}
