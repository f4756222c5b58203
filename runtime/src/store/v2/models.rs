//! The cooked models of a file, with their meshes and materials. Each is stored once, and named by its index.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Models {
    pub(crate) cooked: Vec<Cooked>,
    pub(crate) meshes: Vec<Vec<Primitive>>,
    pub(crate) palettes: Vec<Palette>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cooked {
    pub(crate) origin: Vec3,
    pub(crate) nodes: Vec<CookedNode>,
    pub(crate) notes: Vec<String>,
    pub(crate) art: Option<Art>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CookedNode {
    pub(crate) name: String,
    pub(crate) members: Vec<CookedMember>,
    pub(crate) unbreakable: bool,
    pub(crate) gas_line: bool,
    pub(crate) shape_error_m: f32,
    pub(crate) volume_m3: f32,
    pub(crate) overlap_m3: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CookedMember {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) faces: Vec<u8>,
    pub(crate) material: Option<String>,
    pub(crate) fill: f32,
    pub(crate) mass_kg: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Art {
    pub(crate) nodes: Vec<ArtNode>,
    pub(crate) palette: u32,
    pub(crate) scale: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ArtNode {
    pub(crate) index: u32,
    pub(crate) mesh: u32,
    /// By columns.
    pub(crate) transform: [f32; 16],
    pub(crate) cooked: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Primitive {
    pub(crate) material: Option<u32>,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Vec<Vec3>,
    pub(crate) tangents: Vec<[f32; 4]>,
    pub(crate) uvs: [Vec<Vec2>; 2],
    pub(crate) colors: Vec<[f32; 4]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Palette {
    pub(crate) looks: Vec<Look>,
    pub(crate) textures: Vec<Option<Texture>>,
    pub(crate) images: Vec<(String, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Look {
    pub(crate) name: String,
    pub(crate) color: [f32; 4],
    pub(crate) texture: Option<u32>,
    pub(crate) uv_set: u32,
    pub(crate) uv_transform: [[f32; 2]; 3],
    pub(crate) alpha_cutoff: Option<f32>,
    pub(crate) double_sided: bool,
    pub(crate) json: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Texture {
    pub(crate) image: u32,
    pub(crate) sampler_json: String,
}
