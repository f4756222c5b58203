//! Meshes for drawing.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use rubble::{BuildingId, MeshJob, ObjectId, RenderMesh, Submesh};

use crate::boundary::{RubbleStatus, call, give, list, need};
use crate::specs::{RubbleQuat, RubbleVec3};
use crate::world::{RubbleWorld, reading};

/// One mesh for drawing, which is cut when it is first read. It needs nothing more of its world.
pub struct RubbleRenderMesh {
    job: MeshJob,
    /// With the names of its submeshes' materials.
    made: OnceLock<(RenderMesh, Vec<CString>)>,
}

/// The vertices and the indices of a mesh, with glTF's conventions. They stay valid until it is freed.
#[repr(C)]
pub struct RubbleMeshData {
    pub vertex_count: usize,
    /// Three numbers to a vertex, in the object's frame.
    pub positions: *const f32,
    /// Three to a vertex.
    pub normals: *const f32,
    /// Four to a vertex: the last is the sign of the bitangent.
    pub tangents: *const f32,
    /// Two to a vertex: the artist's on the artist's faces, and in metres on all others.
    pub uvs: *const f32,
    /// Two to a vertex, or null.
    pub second_uvs: *const f32,
    /// Four to a vertex, linear, or null.
    pub colors: *const f32,
    pub index_count: usize,
    /// Three to a triangle, anticlockwise from outside.
    pub indices: *const u32,
    pub reserved: [u64; 7],
}

/// The triangles of a mesh that have one material.
#[repr(C)]
pub struct RubbleSubmesh {
    pub first_index: usize,
    pub index_count: usize,
    /// The index of their material in the glTF file. It is -1 if they are not an artist's faces, or have none.
    pub slot: i64,
    /// The name of that, or an empty one. It stays valid until the mesh is freed.
    pub slot_name: *const c_char,
    /// What the object is made of.
    pub material: u32,
    /// Whether they were inside the material until a cut opened it.
    pub is_cut: bool,
    pub reserved: [u64; 3],
}

/// Where a building's model stands.
#[repr(C)]
pub struct RubbleOriginal {
    /// Whether all that was made of it still stands whole. If not, or if there is no model, all else is zero.
    pub is_untouched: bool,
    /// Where the model's origin is.
    pub position: RubbleVec3,
    pub rotation: RubbleQuat,
    /// Metres to one of the file's units.
    pub scale: f32,
    pub reserved: [u32; 7],
}

fn boxed(job: MeshJob) -> *mut RubbleRenderMesh {
    Box::into_raw(Box::new(RubbleRenderMesh { job, made: OnceLock::new() }))
}

impl RubbleRenderMesh {
    fn made(&self) -> Result<&(RenderMesh, Vec<CString>), rubble::Error> {
        if let Some(made) = self.made.get() {
            return Ok(made);
        }
        let mesh = self.job.run()?;
        let name = |part: &Submesh| part.look.as_ref().and_then(|look| CString::new(look.name()).ok());
        let names = mesh.submeshes.iter().map(|part| name(part).unwrap_or_default()).collect();
        Ok(self.made.get_or_init(|| (mesh, names)))
    }
}

/// Gives an object's mesh for drawing, not yet cut. It never changes.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_render_mesh(
    world: Option<&RubbleWorld>,
    id: u64,
    mesh: Option<&mut MaybeUninit<*mut RubbleRenderMesh>>,
) -> RubbleStatus {
    reading(world, |world| {
        let out = need("mesh", mesh)?.write(std::ptr::null_mut());
        world.mesh_job(ObjectId::from_bits(id)).map(|job| *out = boxed(job))
    })
}

/// Says whether a building can be drawn with its own model, in place of the members whose lineages have a node. If so,
/// `mesh` gets all of that uncut, in metres from its origin, and `nodes` the indices of its nodes in the glTF file. If
/// not, `mesh` gets null. Ask again when one of the building's members detaches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_original(
    world: Option<&RubbleWorld>,
    building: u64,
    original: Option<&mut MaybeUninit<RubbleOriginal>>,
    mesh: Option<&mut MaybeUninit<*mut RubbleRenderMesh>>,
    nodes: *mut usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let found = world.original(BuildingId::from_bits(building))?;
        let nowhere = (rubble::Vec3::ZERO, rubble::Quat::from_array([0.0; 4]), 0.0);
        let (position, rotation, scale) = found.as_ref().map_or(nowhere, |own| (own.position, own.rotation, own.scale));
        let (is_untouched, position, rotation) = (found.is_some(), position.into(), rotation.into());
        give(original, RubbleOriginal { is_untouched, position, rotation, scale, reserved: [0; 7] });
        // SAFETY: the header's contract.
        unsafe { list(found.iter().flat_map(|own| own.nodes.iter().copied()), nodes, capacity, count) };
        if let Some(mesh) = mesh {
            mesh.write(found.map_or(std::ptr::null_mut(), |own| boxed(own.job)));
        }
        Ok(())
    })
}

/// Cuts a mesh on the calling thread, unless that was done, and gives its vertices and its submeshes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_render_mesh_read(
    mesh: Option<&RubbleRenderMesh>,
    data: Option<&mut MaybeUninit<RubbleMeshData>>,
    submeshes: *mut RubbleSubmesh,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    call(|| {
        let (mesh, names) = need("mesh", mesh)?.made()?;
        let numbers = |all: &[f32]| if all.is_empty() { std::ptr::null() } else { all.as_ptr() };
        let own = RubbleMeshData {
            vertex_count: mesh.positions.len(),
            positions: numbers(mesh.positions.as_flattened()),
            normals: numbers(mesh.normals.as_flattened()),
            tangents: numbers(mesh.tangents.as_flattened()),
            uvs: numbers(mesh.uvs.as_flattened()),
            second_uvs: numbers(mesh.second_uvs.as_flattened()),
            colors: numbers(mesh.colors.as_flattened()),
            index_count: mesh.indices.len(),
            indices: mesh.indices.as_ptr(),
            reserved: [0; 7],
        };
        give(data, own);
        let parts = mesh.submeshes.iter().zip(names).map(|(part, name)| RubbleSubmesh {
            first_index: part.indices.start,
            index_count: part.indices.len(),
            slot: part.look.as_ref().map_or(-1, |look| look.slot() as i64),
            slot_name: name.as_ptr(),
            material: part.material as u32,
            is_cut: part.is_cut,
            reserved: [0; 3],
        });
        // SAFETY: the header's contract.
        unsafe { list(parts, submeshes, capacity, count) };
        Ok(())
    })
}

/// Frees a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_render_mesh_free(mesh: Option<Box<RubbleRenderMesh>>) {
    call(|| {
        drop(mesh);
        Ok(())
    });
}
