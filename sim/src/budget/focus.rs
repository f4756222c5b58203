//! The points that a game wants the finest rubble near.

use glam::{Vec3, Vec3Swizzles};

use super::constants::{FOCUS_BODIES_M, FOCUS_FRAGMENTS_M};

/// Up to [`Self::MOST`] points.
#[derive(Clone, Copy, Debug, Default)]
pub struct Focus {
    points: [Vec3; Self::MOST],
    count: usize,
}

impl Focus {
    /// The most points.
    pub const MOST: usize = 16;

    /// Keeps as many of `points` as there is room for.
    pub fn new(points: &[Vec3]) -> Self {
        let mut focus = Self { count: points.len().min(Self::MOST), ..Self::default() };
        focus.points[..focus.count].copy_from_slice(&points[..focus.count]);
        focus
    }

    /// The points.
    pub fn points(&self) -> &[Vec3] {
        &self.points[..self.count]
    }

    /// Whether the fragments of a break at `at` will land near a point. They fall, so height does not count.
    pub(super) fn wants_fragments(&self, at: Vec3) -> bool {
        self.points().iter().any(|point| point.xz().distance_squared(at.xz()) < FOCUS_FRAGMENTS_M * FOCUS_FRAGMENTS_M)
    }

    /// Whether a light piece at `at` is near enough to a point to be worth a body.
    pub(super) fn wants_body(&self, at: Vec3) -> bool {
        self.points().iter().any(|point| point.distance_squared(at) < FOCUS_BODIES_M * FOCUS_BODIES_M)
    }
}
