//! How busy each part of the world is. A budget applies to each neighbourhood by itself, so that what goes on in one
//! place changes nothing in another.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::constants::{SECTION_PIECES, SQUARE_M};
use crate::pieces::Rubble;

/// The loose pieces of some squares of the ground plan.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Crowd {
    /// What they count as against `Tier::awake_pieces`.
    pub(super) awake: usize,
    /// The members of their sections, which have yet to break.
    pub(super) members: usize,
    /// How many of them were frozen before.
    pub(super) thawed: usize,
    /// The light pieces that are on the move there.
    pub(super) light: usize,
    /// The mass of the heaviest that is not calm.
    pub(super) heaviest_kg: f32,
}

impl Crowd {
    /// How many bodies there would soon be if no piece were light.
    pub(super) fn busy(&self) -> usize {
        self.awake + self.members + self.light
    }

    fn join(&mut self, other: Self) {
        self.awake += other.awake;
        self.members += other.members;
        self.light += other.light;
        self.thawed += other.thawed;
        self.heaviest_kg = self.heaviest_kg.max(other.heaviest_kg);
    }
}

/// The squares that have loose pieces, in order.
#[derive(Debug, Default)]
pub(super) struct Crowds {
    squares: Vec<([i32; 2], Crowd)>,
    /// For each of the squares, the crowd of its neighbourhood.
    around: Vec<Crowd>,
}

fn square(point: Vec3) -> [i32; 2] {
    // Truncation makes the squares along the axes twice as wide, which does no harm, and is far cheaper than `floor`.
    (point.xz() / SQUARE_M).as_ivec2().to_array()
}

impl Crowds {
    pub(super) fn count(&mut self, rubble: &Rubble) {
        self.squares.clear();
        for row in 0..rubble.loose() {
            let members = rubble.member_count[row] as usize;
            let awake = 1 + (members.saturating_sub(1) / 2).min(SECTION_PIECES);
            let heaviest_kg = if rubble.is_calm(row) { 0.0 } else { rubble.mass_kg[row] };
            self.add(
                rubble.center[row],
                Crowd { awake, members, thawed: rubble.has_thawed[row].into(), light: 0, heaviest_kg },
            );
        }
        // Light pieces are many, and most follow one of their own square.
        for run in rubble.center[rubble.loose()..rubble.moving()].chunk_by(|&a, &b| square(a) == square(b)) {
            self.add(run[0], Crowd { light: run.len(), ..Crowd::default() });
        }
        self.sum();
    }

    /// Adds to the square that a point is in. Call [`Self::sum`] before asking again.
    pub(super) fn add(&mut self, point: Vec3, own: Crowd) {
        match self.find(square(point)) {
            Ok(at) => self.squares[at].1.join(own),
            Err(at) => self.squares.insert(at, (square(point), own)),
        }
    }

    pub(super) fn sum(&mut self) {
        let mut around = std::mem::take(&mut self.around);
        around.clear();
        around.extend(self.squares.iter().map(|&(index, _)| self.sum_around(index)));
        self.around = around;
    }

    fn find(&self, index: [i32; 2]) -> Result<usize, usize> {
        self.squares.binary_search_by_key(&index, |square| square.0)
    }

    fn sum_around(&self, index: [i32; 2]) -> Crowd {
        let mut sum = Crowd::default();
        for neighbour in (0..9).map(|at| IVec2::from(index).saturating_add(IVec2::new(at / 3 - 1, at % 3 - 1))) {
            self.find(neighbour.to_array()).into_iter().for_each(|at| sum.join(self.squares[at].1));
        }
        sum
    }

    /// The crowd of the square that a point is in, and of the eight round that.
    pub(super) fn near(&self, point: Vec3) -> Crowd {
        self.find(square(point)).map_or_else(|_| self.sum_around(square(point)), |at| self.around[at])
    }

    /// The most pieces in any neighbourhood.
    pub(super) fn most_awake(&self) -> usize {
        self.around.iter().map(|crowd| crowd.awake).max().unwrap_or(0)
    }
}
