use std::ptr::null_mut;

use glam::Vec3;
use physx_sys::*;

use crate::sdk::{Error, Sdk, made};

/// A convex shape, cooked for PhysX. Bodies that use it keep it alive.
#[derive(Debug)]
pub struct Hull(pub(crate) *mut PxConvexMesh);

// SAFETY: a cooked mesh never changes, and its reference count is atomic.
unsafe impl Send for Hull {}
// SAFETY: as above.
unsafe impl Sync for Hull {}

impl Hull {
    /// Cooks the convex hull of `points`. Any thread may do so at any time.
    pub fn new(points: &[Vec3]) -> Result<Self, Error> {
        let sdk = Sdk::get()?;
        if !(4..=255).contains(&points.len()) || !points.iter().all(|point| point.is_finite()) {
            return Err(Error::failed_to("cook a hull without 4 to 255 finite points"));
        }
        // SAFETY: the descriptor points into `points`, which outlives the call; a `Vec3` is three floats.
        let mesh = unsafe {
            let mut description = PxConvexMeshDesc_new();
            description.points.count = points.len() as u32;
            description.points.stride = size_of::<Vec3>() as u32;
            description.points.data = points.as_ptr().cast();
            description.flags = PxConvexFlags::ComputeConvex | PxConvexFlags::FastInertiaComputation;
            let insertion = PxPhysics_getPhysicsInsertionCallback_mut(sdk.physics);
            phys_PxCreateConvexMesh(&PxCookingParams_new(&sdk.scale), &description, insertion, null_mut())
        };
        let hull = Self(made(mesh, "cook a hull")?);
        // The cooker also complains of input that it went on to mend.
        Error::take();
        Ok(hull)
    }
}

impl Drop for Hull {
    fn drop(&mut self) {
        // SAFETY: gives up the one reference that `new` took.
        unsafe { PxConvexMesh_release_mut(self.0) }
    }
}
