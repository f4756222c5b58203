//! The path of a box or a ray, as a broad phase sees it.

use std::cell::Cell;

use glam::{Vec3, Vec3A};

/// The space that an unturned box passes through on a straight path.
#[derive(Clone, Debug)]
pub struct BoxCast {
    /// Where its centre starts.
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    /// Its half extents.
    pub half: Vec3,
    /// How far it goes. Whoever wants only the first thing shortens it at each find.
    pub length_m: Cell<f32>,
    /// One over each part of `direction`, which is finite.
    pub(super) per_m: Vec3A,
}

impl BoxCast {
    /// A box on its way.
    pub fn new(origin: Vec3, direction: Vec3, half: Vec3, length_m: f32) -> Self {
        let per_m = direction.map(|part| part.abs().max(1e-20).copysign(part).recip());
        Self { origin, direction, half, length_m: length_m.into(), per_m: per_m.into() }
    }

    /// A box that stays where it is.
    pub fn around(center: Vec3, half: Vec3) -> Self {
        Self::new(center, Vec3::X, half, 0.0)
    }

    /// The box between two corners, which stays where it is.
    pub fn between(low: Vec3, high: Vec3) -> Self {
        Self::around((low + high) / 2.0, (high - low) / 2.0)
    }

    /// How far it has come when it meets the unturned box round `center`, if it does.
    #[inline]
    pub fn meets(&self, center: Vec3, half: Vec3) -> Option<f32> {
        self.meets_between(center - half, center + half)
    }

    /// As [`Self::meets`], for the box between two corners.
    #[inline]
    pub fn meets_between(&self, low: Vec3, high: Vec3) -> Option<f32> {
        let (origin, half) = (Vec3A::from(self.origin), Vec3A::from(self.half));
        let (a, b) =
            ((Vec3A::from(low) - half - origin) * self.per_m, (Vec3A::from(high) + half - origin) * self.per_m);
        let enter = a.min(b).max_element().max(0.0);
        (enter <= a.max(b).min_element().min(self.length_m.get())).then_some(enter)
    }
}
