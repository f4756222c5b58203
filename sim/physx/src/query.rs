//! Rays, sweeps and overlaps against one shape at a time. Finding the shapes worth trying is the caller's affair.

use std::ptr::null_mut;

use glam::Vec3;
use physx_sys::*;

use crate::convert::{px_pose, px_vec, vec};
use crate::{Geometry, Pose, Touch};

pub(crate) const GUARD: PxGeometryQueryFlags = PxGeometryQueryFlags::SimdGuard;
const WANTED: PxHitFlags = PxHitFlags::Position.union(PxHitFlags::Normal);

/// More than the gap that rounding leaves between shapes that touch, near the origin.
const SEAM_M: f32 = 2e-4;

/// A shape somewhere.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    /// The shape.
    pub geometry: Geometry<'a>,
    /// Where it is.
    pub pose: Pose,
}

fn touch(distance_m: f32, point: PxVec3, normal: PxVec3, origin: Vec3, direction: Vec3) -> Touch {
    if distance_m > 0.0 {
        Touch { distance_m, point: vec(point), normal: vec(normal) }
    } else {
        Touch { distance_m: 0.0, point: origin, normal: -direction }
    }
}

impl Placed<'_> {
    pub(crate) fn with_raw<R>(&self, work: impl FnOnce(*const PxGeometry, &PxTransform) -> R) -> R {
        self.geometry.with_raw(|raw| work(raw, &px_pose(self.geometry.raw_pose(self.pose))))
    }

    /// Where a ray along the unit `direction` meets this within `reach_m`. It meets terrain from either side.
    pub fn raycast(&self, origin: Vec3, direction: Vec3, reach_m: f32) -> Option<Touch> {
        self.meet(origin, direction, reach_m).or_else(|| {
            // A ray along the seam between two shapes can miss both by rounding. One just beside it meets one of them.
            let aside_m = SEAM_M + 4.0 * f32::EPSILON * self.pose.position.abs().max_element();
            // Most seams are upright or level, so it is both to one side and above.
            let side = direction.cross(Vec3::Y).normalize_or(Vec3::X);
            let aside = (side + side.cross(direction) / 2.0) * aside_m;
            self.meet(origin + aside, direction, reach_m).filter(|touch| touch.distance_m > 0.0)
        })
    }

    fn meet(&self, origin: Vec3, direction: Vec3, reach_m: f32) -> Option<Touch> {
        // SAFETY: there is room for the one hit that is asked for.
        self.with_raw(|raw, pose| unsafe {
            let (mut hit, size) = (PxGeomRaycastHit_new(), size_of::<PxGeomRaycastHit>() as u32);
            let (from, along, flags) = (px_vec(origin), px_vec(direction), WANTED | PxHitFlags::MeshBothSides);
            let hits =
                PxGeometryQuery_raycast(&from, &along, raw, pose, reach_m, flags, 1, &mut hit, size, GUARD, null_mut());
            (hits > 0).then(|| touch(hit.distance, hit.position, hit.normal, origin, direction))
        })
    }

    /// Where the convex `probe` meets this, if it moves up to `reach_m` along the unit `direction`.
    pub fn sweep(&self, probe: &Placed<'_>, direction: Vec3, reach_m: f32) -> Option<Touch> {
        self.with_raw(|raw, pose| {
            // SAFETY: both geometries are alive.
            probe.with_raw(|moved, from| unsafe { sweep((moved, from), (raw, pose), direction, reach_m) })
        })
    }

    /// The shortest move that takes the convex `probe` out of this, as a direction and a distance.
    pub fn penetration(&self, probe: &Placed<'_>) -> Option<(Vec3, f32)> {
        let (mut direction, mut depth_m) = (px_vec(Vec3::ZERO), 0.0);
        // On its own, PhysX gives a depth for a capsule that is only near the corner of a hull.
        let overlaps = self.overlaps(probe)
            && self.with_raw(|raw, pose| {
                // SAFETY: both geometries are alive, and the answer is written to this stack.
                probe.with_raw(|other, at| unsafe {
                    PxGeometryQuery_computePenetration(&mut direction, &mut depth_m, other, at, raw, pose, GUARD)
                })
            });
        (overlaps && depth_m > 0.0 && vec(direction).is_finite()).then(|| (vec(direction), depth_m))
    }

    /// Whether the convex `probe` overlaps this.
    pub fn overlaps(&self, probe: &Placed<'_>) -> bool {
        self.with_raw(|raw, pose| {
            // SAFETY: both geometries are alive.
            probe.with_raw(|other, at| unsafe { PxGeometryQuery_overlap(other, at, raw, pose, GUARD, null_mut()) })
        })
    }
}

/// # Safety
/// Both geometries are alive, and the one that is `moved` is convex.
pub(crate) unsafe fn sweep(
    (moved, from): (*const PxGeometry, &PxTransform),
    (target, at): (*const PxGeometry, &PxTransform),
    direction: Vec3,
    reach_m: f32,
) -> Option<Touch> {
    // SAFETY: the caller's promise. The hit is written to this stack.
    unsafe {
        // PhysX's usual sweep of a box over a heightfield reads past the end of a variable.
        let kinds = (PxGeometry_getType(moved), PxGeometry_getType(target));
        let is_precise = matches!(kinds, (PxGeometryType::Box, PxGeometryType::Heightfield));
        let flags = if is_precise { WANTED | PxHitFlags::PreciseSweep } else { WANTED };
        let (mut hit, along) = (PxGeomSweepHit_new(), px_vec(direction));
        PxGeometryQuery_sweep(&along, reach_m, moved, from, target, at, &mut hit, flags, 0.0, GUARD, null_mut())
            .then(|| touch(hit.distance, hit.position, hit.normal, vec(from.p), direction))
    }
}
