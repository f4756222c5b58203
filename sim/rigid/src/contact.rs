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
    /// Whether it is the pull of a tie, which holds a piece up but is no hit.
    pub is_tie: bool,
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

/// A point at which two parts touch, or may touch within the step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ContactPoint {
    /// Where it is, as the step begins.
    pub position: Vec3,
    /// The direction in which the first part is pushed.
    pub normal: Vec3,
    /// The gap along the normal; negative where the parts overlap.
    pub separation_m: f32,
    /// The most impulse that the solver may apply along the normal. At zero it ignores the point.
    pub max_impulse_n_s: f32,
}

/// The contact points of two parts, before they are solved.
pub struct Manifold<'a> {
    /// The parts' tags, the lower first.
    pub tags: [u64; 2],
    /// The points, whose normals, separations and limits may be changed.
    pub points: &'a mut [ContactPoint],
    /// Where the first part meets the second if it moves along a unit direction, up to a distance. One of the two is
    /// first shrunk all round by a margin. The arguments are in that order, in metres.
    pub sweep: &'a dyn Fn(Vec3, f32, f32) -> Option<Touch>,
}

/// Sees each manifold of a moving body between the narrow phase and the solver, on any thread and in any order.
pub type ContactModifier<'a> = dyn Fn(Manifold<'_>) + Sync + 'a;
