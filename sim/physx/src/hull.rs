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
        Self::simplified(points, u8::MAX)
    }

    /// Cooks a convex hull of `points` that has at most `most_vertices`, which is at least 8.
    pub fn simplified(points: &[Vec3], most_vertices: u8) -> Result<Self, Error> {
        let sdk = Sdk::get()?;
        if points.len() < 4 || !points.iter().all(|point| point.is_finite()) {
            return Err(Error::failed_to("cook a hull without four finite points"));
        }
        // SAFETY: the descriptor points into `points`, which outlives the call; a `Vec3` is three floats.
        let mesh = unsafe {
            let mut description = PxConvexMeshDesc_new();
            description.points.count = points.len() as u32;
            description.points.stride = size_of::<Vec3>() as u32;
            description.points.data = points.as_ptr().cast();
            description.flags = PxConvexFlags::ComputeConvex | PxConvexFlags::FastInertiaComputation;
            description.vertexLimit = most_vertices.into();
            let insertion = PxPhysics_getPhysicsInsertionCallback_mut(sdk.physics);
            phys_PxCreateConvexMesh(&PxCookingParams_new(&sdk.scale), &description, insertion, null_mut())
        };
        let hull = Self(made(mesh, "cook a hull")?);
        // The cooker also complains of input that it went on to mend.
        Error::take();
        Ok(hull)
    }

    /// Its vertices.
    pub fn vertices(&self) -> Vec<Vec3> {
        // SAFETY: the mesh is alive and has that many.
        let vertices = unsafe {
            std::slice::from_raw_parts(PxConvexMesh_getVertices(self.0), PxConvexMesh_getNbVertices(self.0) as usize)
        };
        vertices.iter().copied().map(crate::convert::vec).collect()
    }

    /// For each face, its number of corners and then their vertices, anticlockwise from outside.
    pub fn faces(&self) -> Vec<u8> {
        let mut faces = Vec::new();
        // SAFETY: the mesh is alive, and each polygon names a run of its index buffer.
        unsafe {
            for index in 0..PxConvexMesh_getNbPolygons(self.0) {
                let mut face = PxHullPolygon { mPlane: [0.0; 4], mNbVerts: 0, mIndexBase: 0 };
                PxConvexMesh_getPolygonData(self.0, index, &mut face);
                let first = PxConvexMesh_getIndexBuffer(self.0).add(face.mIndexBase.into());
                faces.push(face.mNbVerts as u8);
                faces.extend(std::slice::from_raw_parts(first, face.mNbVerts.into()));
            }
        }
        faces
    }
}

impl Drop for Hull {
    fn drop(&mut self) {
        // SAFETY: gives up the one reference that `new` took.
        unsafe { PxConvexMesh_release_mut(self.0) }
    }
}
