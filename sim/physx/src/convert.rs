//! Between glam's types and PhysX's.

use glam::{Quat, Vec3};
use physx_sys::{PxQuat, PxTransform, PxVec3};

use crate::Pose;

pub(crate) fn px_vec(v: Vec3) -> PxVec3 {
    PxVec3 { x: v.x, y: v.y, z: v.z }
}

pub(crate) fn vec(v: PxVec3) -> Vec3 {
    Vec3::new(v.x, v.y, v.z)
}

pub(crate) fn px_pose(pose: Pose) -> PxTransform {
    let [x, y, z, w] = pose.rotation.normalize().to_array();
    PxTransform { q: PxQuat { x, y, z, w }, p: px_vec(pose.position) }
}

pub(crate) fn pose(t: PxTransform) -> Pose {
    Pose { position: vec(t.p), rotation: Quat::from_xyzw(t.q.x, t.q.y, t.q.z, t.q.w) }
}
