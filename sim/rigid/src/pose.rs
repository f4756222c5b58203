use std::ops::Mul;

use glam::{Quat, Vec3};

/// Where a frame lies and how it is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// The frame's origin.
    pub position: Vec3,
    /// Turns the frame's axes into those of the frame around it.
    pub rotation: Quat,
}

impl Pose {
    /// An unturned frame at `position`.
    #[inline]
    pub fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY }
    }

    /// The frame around this one, as seen from inside it.
    #[inline]
    pub fn inverse(self) -> Self {
        Self { position: self.to_inner(Vec3::ZERO), rotation: self.rotation.conjugate() }
    }

    /// Takes a point of this frame to the frame around it.
    #[inline]
    pub fn to_outer(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// Takes a point of the frame around this one into it.
    #[inline]
    pub fn to_inner(self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self { position: self.to_outer(inner.position), rotation: self.rotation * inner.rotation }
    }
}
