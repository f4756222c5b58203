//! Tangents for a mesh whose file has none, by MikkTSpace, as glTF asks.

use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::Vec3;

use super::Primitive;

/// For each triangle, its corners' tangents with the signs of their bitangents.
pub(super) type Tangents = Vec<[[f32; 4]; 3]>;

struct Faces<'a>(&'a Primitive, Tangents);

impl Primitive {
    /// The normal at a corner of a triangle.
    pub(super) fn normal(&self, triangle: usize, corner: usize) -> Vec3 {
        let given = self.normals.get(self.triangles[triangle][corner] as usize).and_then(|own| own.try_normalize());
        given.unwrap_or_else(|| {
            let [a, b, c] = self.corners(triangle);
            (b - a).cross(c - a).normalize_or(Vec3::Y)
        })
    }

    /// Empty if it has tangents of its own, or no UVs to make any from.
    pub(super) fn missing_tangents(&self) -> Tangents {
        if !self.tangents.is_empty() || self.uvs[0].is_empty() {
            return Vec::new();
        }
        let mut faces = Faces(self, vec![[[0.0, 0.0, 0.0, 1.0]; 3]; self.triangles.len()]);
        generate_tangents(&mut faces).map(|()| faces.1).unwrap_or_default()
    }
}

impl Geometry for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.0.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.corners(face)[corner].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.normal(face, corner).into()
    }

    /// glTF's v runs down the image, and its bitangents point up it.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.0.uvs[0][self.0.triangles[face][corner] as usize];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        space.into_iter().for_each(|space| self.1[face][corner] = space.tangent_encoded());
    }
}
