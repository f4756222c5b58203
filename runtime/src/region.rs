//! The places where what a character can walk on has changed.

use glam::{Vec3, Vec3Swizzles};

/// The changes whose centres lie in one square of the ground plan with this side share a region.
const SQUARE_M: f32 = 8.0;

/// An unturned box in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// Its least corner.
    pub low: Vec3,
    /// Its greatest corner.
    pub high: Vec3,
}

/// A region for each square that has one, in the order of the squares.
#[derive(Debug, Default)]
pub(crate) struct Regions(pub(crate) Vec<([i32; 2], Region)>);

impl Regions {
    /// Takes in the unturned box round `center`.
    pub(crate) fn add(&mut self, center: Vec3, half: Vec3) {
        let (square, low, high) =
            ((center.xz() / SQUARE_M).floor().as_ivec2().to_array(), center - half, center + half);
        match self.0.binary_search_by_key(&square, |known| known.0) {
            Ok(at) => self.0[at].1 = Region { low: low.min(self.0[at].1.low), high: high.max(self.0[at].1.high) },
            Err(at) => self.0.insert(at, (square, Region { low, high })),
        }
    }
}
