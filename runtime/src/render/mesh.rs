//! A mesh as a renderer takes it.

use std::ops::Range;
use std::sync::Arc;

use rubble_import::render::{Indexed, Palette, Side, Vertex};

use super::Look;

/// An object's surface in its own frame, with glTF's conventions. Each list but the last two has a value for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RenderMesh {
    /// In metres.
    pub positions: Vec<[f32; 3]>,
    /// Unit vectors.
    pub normals: Vec<[f32; 3]>,
    /// Unit vectors along u, each with the sign of its bitangent.
    pub tangents: Vec<[f32; 4]>,
    /// The artist's on the artist's faces, or zero where those have none. On all other faces they are in metres.
    pub uvs: Vec<[f32; 2]>,
    /// The artist's second set. Empty if no face has one.
    pub second_uvs: Vec<[f32; 2]>,
    /// The artist's vertex colours, linear. Empty if no face has any, and white where only some have.
    pub colors: Vec<[f32; 4]>,
    /// Three to a triangle, anticlockwise from outside.
    pub indices: Vec<u32>,
    /// The indices by material. The cut faces come last.
    pub submeshes: Vec<Submesh>,
}

/// The triangles of a [`RenderMesh`] that have one material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Submesh {
    /// Their place among its indices.
    pub indices: Range<usize>,
    /// Whether they were inside the material until a cut opened it.
    pub is_cut: bool,
    /// The model's material, if they are an artist's faces that have one. If not, draw them as `material` looks.
    pub look: Option<Look>,
    /// What the object is made of, as an index into [`World::materials`](crate::World::materials).
    pub material: usize,
}

impl RenderMesh {
    pub(super) fn new(indexed: Indexed, material: usize, palette: Option<&Arc<Palette>>) -> Self {
        let vertices = || indexed.vertices.iter();
        let mut mesh = Self {
            positions: vertices().map(|vertex| vertex.position.into()).collect(),
            normals: vertices().map(|vertex| vertex.normal.into()).collect(),
            tangents: vertices().map(|vertex| vertex.tangent.extend(vertex.handedness).into()).collect(),
            uvs: vertices().map(|vertex| vertex.uv.into()).collect(),
            second_uvs: if_any(&indexed.vertices, |vertex| vertex.second_uv.map(Into::into), [0.0; 2]),
            colors: if_any(&indexed.vertices, |vertex| vertex.color, [1.0; 4]),
            ..Self::default()
        };
        for (side, indices) in indexed.indices {
            let slot = if let Side::Outer(slot) = side { slot } else { None };
            let look = palette.zip(slot).map(|(palette, slot)| Look { palette: palette.clone(), slot: slot as usize });
            let place = mesh.indices.len()..mesh.indices.len() + indices.len();
            mesh.submeshes.push(Submesh { indices: place, is_cut: side == Side::Cut, look, material });
            mesh.indices.extend(indices);
        }
        mesh
    }
}

/// An attribute of every vertex, unless none has it.
fn if_any<T: Copy>(vertices: &[Vertex], own: impl Fn(&Vertex) -> Option<T>, default: T) -> Vec<T> {
    let has_any = vertices.iter().any(|vertex| own(vertex).is_some());
    vertices.iter().take_while(|_| has_any).map(|vertex| own(vertex).unwrap_or(default)).collect()
}
