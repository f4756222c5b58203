//! The shapes that parts and queries can have.

use std::ptr::from_ref;

use glam::{Quat, Vec3};
use physx_sys::*;

use crate::convert::px_vec;
use crate::{Hull, Pose, Surface};

/// The shape of a part.
#[derive(Clone, Copy, Debug)]
pub enum Geometry<'a> {
    /// A box with these half extents.
    Box(Vec3),
    /// A box with these half extents that pushes nothing. [`Scene::next_sensed`](crate::Scene::next_sensed) names it
    /// after a step in which it met a part of another body, if either body moves.
    Sensor(Vec3),
    /// All that is near a stretch of the y axis.
    Capsule {
        /// The capsule's radius.
        radius_m: f32,
        /// How far the stretch runs each way. Zero makes a sphere.
        half_m: f32,
    },
    /// A convex hull.
    Hull(&'a Hull),
    /// Everything below y = 0. For fixed bodies only.
    HalfSpace,
    /// Terrain. For fixed bodies only.
    Surface(&'a Surface),
}

impl Geometry<'_> {
    /// Lends `work` PhysX's form of this, which is valid until it returns.
    pub(crate) fn with_raw<R>(self, work: impl FnOnce(*const PxGeometry) -> R) -> R {
        // SAFETY: these only fill in plain structures. The meshes that they point to are borrowed by `self`.
        unsafe {
            match self {
                Self::Box(half) | Self::Sensor(half) => work(from_ref(&PxBoxGeometry_new_1(px_vec(half))).cast()),
                Self::Capsule { radius_m, half_m } if half_m > 0.0 => {
                    work(from_ref(&PxCapsuleGeometry_new(radius_m, half_m)).cast())
                }
                Self::Capsule { radius_m, .. } => work(from_ref(&PxSphereGeometry_new(radius_m)).cast()),
                Self::HalfSpace => work(from_ref(&PxPlaneGeometry_new()).cast()),
                Self::Hull(hull) => {
                    let tight = PxConvexMeshGeometryFlags::TightBounds;
                    work(from_ref(&PxConvexMeshGeometry_new(hull.0, &PxMeshScale_new(), tight)).cast())
                }
                Self::Surface(surface) => surface.with_raw(work),
            }
        }
    }

    /// Where PhysX's form of this goes, for this to be at `pose`. Its capsules and planes lie along x.
    pub(crate) fn raw_pose(self, pose: Pose) -> Pose {
        match self {
            Self::Capsule { .. } | Self::HalfSpace => {
                Pose { rotation: pose.rotation * Quat::from_rotation_arc(Vec3::X, Vec3::Y), ..pose }
            }
            Self::Surface(surface) => pose * Pose::at(surface.offset),

            Self::Box(_) | Self::Sensor(_) | Self::Hull(_) => pose,
        }
    }
}
