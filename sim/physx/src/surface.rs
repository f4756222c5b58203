//! Terrain, cooked for PhysX.

use std::ptr::{from_ref, null_mut};

use glam::{Vec2, Vec3};
use physx_sys::*;

use crate::convert::{px_pose, vec};
use crate::query::GUARD;
use crate::sdk::{Error, Sdk, made};
use crate::{Placed, Pose};

/// PhysX keeps a height as 16 bits. This many of their steps span a heightfield, and none is finer than the next.
const HEIGHT_STEPS: f32 = 65_000.0;
const FINEST_STEP_M: f32 = 1e-5;

#[derive(Debug)]
enum Cooked {
    Heights { raw: *mut PxHeightField, points: [u32; 2], scale: Vec3 },
    Triangles(*mut PxTriangleMesh),
}

/// A heightfield or a triangle mesh. Bodies that use it keep it alive.
#[derive(Debug)]
pub struct Surface {
    cooked: Cooked,
    /// Where the origin of PhysX's form of it is.
    pub(crate) offset: Vec3,
}

// SAFETY: it never changes, and its reference count is atomic.
unsafe impl Send for Surface {}
// SAFETY: as above.
unsafe impl Sync for Surface {}

impl Surface {
    /// A grid of at least two by two finite `heights`, in rows of `columns` along x, from the origin on.
    pub fn heightfield(columns: usize, heights: &[f32], cell_m: Vec2) -> Result<Self, Error> {
        let (sdk, rows) = (Sdk::get()?, heights.len() / columns);
        let (low, high) = heights.iter().fold((f32::MAX, f32::MIN), |(low, high), &y| (low.min(y), high.max(y)));
        let (middle, step_m) = ((low + high) / 2.0, ((high - low) / HEIGHT_STEPS).max(FINEST_STEP_M));
        // PhysX's rows run the other way. The second half of a sample is its materials.
        let sample = |at: usize| [((heights[at % rows * columns + at / rows] - middle) / step_m).round() as i16, 0];
        let samples: Vec<[i16; 2]> = (0..rows * columns).map(sample).collect();
        // SAFETY: the descriptor points into `samples`, which outlives the call.
        let raw = unsafe {
            let mut description = PxHeightFieldDesc_new();
            (description.nbRows, description.nbColumns) = (columns as u32, rows as u32);
            description.samples.stride = size_of::<PxHeightFieldSample>() as u32;
            description.samples.data = samples.as_ptr().cast();
            phys_PxCreateHeightField(&description, PxPhysics_getPhysicsInsertionCallback_mut(sdk.physics))
        };
        let (points, scale) = ([columns as u32, rows as u32], Vec3::new(cell_m.x, step_m, cell_m.y));
        let cooked = Cooked::Heights { raw: made(raw, "make a heightfield")?, points, scale };
        Ok(Self { cooked, offset: Vec3::Y * middle })
    }

    /// A mesh of finite `vertices`, whose `triangles` run anticlockwise from the open side.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        let sdk = Sdk::get()?;
        assert!(triangles.as_flattened().iter().all(|&index| (index as usize) < vertices.len()));
        // SAFETY: the descriptor points into the two slices, and every index was just checked.
        let raw = unsafe {
            let mut description = PxTriangleMeshDesc_new();
            (description.points.count, description.triangles.count) = (vertices.len() as u32, triangles.len() as u32);
            description.points.stride = size_of::<Vec3>() as u32;
            description.triangles.stride = size_of::<[u32; 3]>() as u32;
            description.points.data = vertices.as_ptr().cast();
            description.triangles.data = triangles.as_ptr().cast();
            let insertion = PxPhysics_getPhysicsInsertionCallback_mut(sdk.physics);
            phys_PxCreateTriangleMesh(&PxCookingParams_new(&sdk.scale), &description, insertion, null_mut())
        };
        let surface = Self { cooked: Cooked::Triangles(made(raw, "cook a mesh")?), offset: Vec3::ZERO };
        // The cooker also complains of input that it went on to mend.
        Error::take();
        Ok(surface)
    }

    pub(crate) fn with_raw<R>(&self, work: impl FnOnce(*const PxGeometry) -> R) -> R {
        let flags = PxMeshGeometryFlags::empty();
        // SAFETY: these only fill in plain structures.
        unsafe {
            match self.cooked {
                Cooked::Heights { raw, scale, .. } => {
                    work(from_ref(&PxHeightFieldGeometry_new(raw, flags, scale.y, scale.x, scale.z)).cast())
                }
                Cooked::Triangles(raw) => {
                    work(from_ref(&PxTriangleMeshGeometry_new(raw, &PxMeshScale_new(), flags)).cast())
                }
            }
        }
    }

    /// `index` is one that PhysX gave, or one of [`Self::triangles`].
    fn triangle(&self, index: u32) -> [Vec3; 3] {
        let (pose, none) = (px_pose(Pose::at(self.offset)), null_mut());
        let mut found = PxTriangle { verts: [PxVec3 { x: 0.0, y: 0.0, z: 0.0 }; 3] };
        // SAFETY: the geometry is of the kind that each call takes, and has such a triangle.
        self.with_raw(|raw| unsafe {
            match self.cooked {
                Cooked::Heights { .. } => PxMeshQuery_getTriangle_1(raw.cast(), &pose, index, &mut found, none, none),
                Cooked::Triangles(_) => PxMeshQuery_getTriangle(raw.cast(), &pose, index, &mut found, none, none),
            }
        });
        found.verts.map(vec)
    }

    /// All its triangles, anticlockwise from the open side.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        match self.cooked {
            Cooked::Heights { points: [x, z], .. } => {
                let cells = (0..(x - 1) * z).filter(|corner| corner % z < z - 1);
                cells.flat_map(|cell| [2 * cell, 2 * cell + 1]).map(|index| self.triangle(index)).collect()
            }
            Cooked::Triangles(raw) => {
                // SAFETY: the mesh is alive.
                let count = unsafe { PxTriangleMesh_getNbTriangles(raw) };
                (0..count).map(|index| self.triangle(index)).collect()
            }
        }
    }

    /// Its triangles that may meet `probe`, which is a box in its own frame.
    pub fn triangles_near(&self, probe: &Placed<'_>) -> Vec<[Vec3; 3]> {
        let (pose, mut indices, mut overflow) = (px_pose(Pose::at(self.offset)), vec![0; 64], true);
        while std::mem::take(&mut overflow) {
            indices.resize(4 * indices.len().max(64), 0);
            let (room, most) = (indices.as_mut_ptr(), indices.len() as u32);
            let count = self.with_raw(|raw| {
                // SAFETY: the geometry is of the kind that each call takes, and there is room for `most` indices.
                probe.with_raw(|shape, at| unsafe {
                    let full = &raw mut overflow;
                    match self.cooked {
                        Cooked::Heights { .. } => {
                            PxMeshQuery_findOverlapHeightField(shape, at, raw.cast(), &pose, room, most, 0, full, GUARD)
                        }
                        Cooked::Triangles(_) => PxMeshQuery_findOverlapTriangleMesh(
                            shape,
                            at,
                            raw.cast(),
                            &pose,
                            room,
                            most,
                            0,
                            full,
                            GUARD,
                        ),
                    }
                })
            });
            overflow |= count == most;
            indices.truncate(if overflow { most } else { count } as usize);
        }
        indices.sort_unstable();
        indices.into_iter().map(|index| self.triangle(index)).collect()
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: gives up the one reference that it was made with.
        unsafe {
            match self.cooked {
                Cooked::Heights { raw, .. } => PxHeightField_release_mut(raw),
                Cooked::Triangles(raw) => PxTriangleMesh_release_mut(raw),
            }
        }
    }
}
