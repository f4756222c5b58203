//! Where shapes meet.

use glam::Vec3;

/// Two parts that touched in the last step, with their contact points merged into one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The parts' tags, the lower first.
    pub tags: [u64; 2],
    /// The centre of pressure, where the bodies were when the step began.
    pub point: Vec3,
    /// The direction in which the first part is pushed.
    pub normal: Vec3,
    /// The impulse along the normal. It holds depenetration too, and no friction.
    pub impulse_n_s: f32,
    /// How far the parts overlapped at the deepest point when the step began; zero if they did not.
    pub depth_m: f32,
    /// The lower corner of the box round the touching points.
    pub low: Vec3,
    /// The upper corner of that box.
    pub high: Vec3,
}

impl Contact {
    /// What to sort by before summing, so that the sum does not depend on threads.
    #[inline]
    pub fn order(&self) -> u128 {
        u128::from(self.tags[0]) << 64 | u128::from(self.tags[1])
    }
}

/// Where a ray or a sweep first met a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// How far it had come; zero if it began inside.
    pub distance_m: f32,
    /// The place; where it began, if that was inside.
    pub point: Vec3,
    /// Out of the shape; against the direction of travel, if it began inside.
    pub normal: Vec3,
}
