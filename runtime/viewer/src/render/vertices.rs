//! Turns the runtime's meshes into the vertices that the shader takes.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rubble::{Look, RenderMesh};

use super::textures::Textures;
use crate::palette::srgb;

/// What `surface` can be besides a layer of the textures, as in `scene.wgsl`: a face in the object's own colour, a cut
/// face, and an artist's face with no image.
const PLAIN: u32 = u32::MAX;
const CUT: u32 = u32::MAX - 1;
const UNTEXTURED: u32 = u32::MAX - 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    position: Vec3,
    slot: u32,
    uv: [f32; 2],
    normal: [i8; 4],
    /// In sRGB, and then the alpha below which its image is not drawn.
    color: [u8; 4],
    surface: u32,
}

impl Vertex {
    pub(super) fn in_slot(self, slot: u32) -> Self {
        Self { slot, ..self }
    }
}

pub(super) fn bytes(color: Vec4) -> [u8; 4] {
    (color * 255.0).round().to_array().map(|channel| channel as u8)
}

/// Three to a triangle, with no slot yet.
pub(super) fn vertices(mesh: &RenderMesh, textures: &mut Textures) -> Vec<Vertex> {
    let mut all = Vec::with_capacity(mesh.indices.len());
    for part in &mesh.submeshes {
        let (look, plain) = (part.look.as_ref(), if part.is_cut { CUT } else { PLAIN });
        let unnamed = if part.is_cut || mesh.colors.is_empty() { plain } else { UNTEXTURED };
        let surface = look.map_or(unnamed, |look| textures.layer(look).unwrap_or(UNTEXTURED));
        let vertex = |index: u32, facing: f32| {
            let at = index as usize;
            let color = mesh.colors.get(at).map_or(Vec4::ONE, |&own| own.into());
            let color = srgb((color * look.map_or(Vec4::ONE, |look| look.color().into())).truncate());
            let (uv, second_uv) = (mesh.uvs[at], mesh.second_uvs.get(at).copied().unwrap_or_default());
            Vertex {
                position: mesh.positions[at].into(),
                slot: 0,
                uv: look.map_or(uv, |look| look.image_uv(uv, second_uv)),
                normal: (Vec3::from(mesh.normals[at]) * facing * 127.0)
                    .round()
                    .extend(0.0)
                    .to_array()
                    .map(|part| part as i8),
                color: bytes(color.extend(look.and_then(Look::alpha_cutoff).unwrap_or(0.0))),
                surface,
            }
        };
        let indices = mesh.indices[part.indices.clone()].iter();
        all.extend(indices.clone().map(|&index| vertex(index, 1.0)));
        if look.is_some_and(Look::is_double_sided) {
            all.extend(indices.rev().map(|&index| vertex(index, -1.0)));
        }
    }
    all
}

/// A square rod from the origin along x.
pub(super) fn rod(length_m: f32, radius_m: f32) -> Vec<Vertex> {
    let sides = [Vec3::Y, Vec3::Z, Vec3::NEG_Y, Vec3::NEG_Z].into_iter().flat_map(|normal| {
        [(0.0, -1.0), (0.0, 1.0), (1.0, 1.0), (0.0, -1.0), (1.0, 1.0), (1.0, -1.0)].map(|(along, across)| Vertex {
            position: Vec3::X * along * length_m + (normal + Vec3::X.cross(normal) * across) * radius_m,
            normal: (normal * 127.0).extend(0.0).to_array().map(|part| part as i8),
            color: [255, 255, 255, 0],
            surface: PLAIN,
            ..Vertex::zeroed()
        })
    });
    sides.collect()
}
