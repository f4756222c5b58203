//! What an artist made for drawing: vertices with all their attributes, materials and textures.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::Checked;

/// Triangles of one material. Each attribute but the positions is empty, or has a value for each of those.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Primitive {
    /// An index into the model's materials.
    pub material: Option<u32>,
    /// In the mesh's frame.
    pub positions: Vec<Vec3>,
    /// With none, each triangle is flat.
    pub normals: Vec<Vec3>,
    /// Each with the sign of its bitangent.
    pub tangents: Vec<[f32; 4]>,
    /// The first two sets.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear, with alpha.
    pub colors: Vec<[f32; 4]>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// A mesh as it is drawn.
pub type ArtMesh = Vec<Primitive>;

/// A material of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// Empty if it has none.
    pub name: String,
    /// Its base colour: linear, with alpha.
    pub color: [f32; 4],
    /// The index of the texture that multiplies that.
    pub texture: Option<u32>,
    /// The set of UVs that the texture is read by.
    pub uv_set: u32,
    /// The columns of the affine map that they go through first.
    pub uv_transform: [[f32; 2]; 3],
    /// What has less alpha is not drawn.
    pub alpha_cutoff: Option<f32>,
    /// Whether the backs of its faces are drawn.
    pub double_sided: bool,
    /// All of it, as the file has it.
    pub json: String,
}

/// An image, and how it is sampled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    /// An index into the images.
    pub image: u32,
    /// As the file has it.
    pub sampler_json: String,
}

/// The materials of a model, by the file's indices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Palette {
    /// Its materials.
    pub looks: Vec<Look>,
    /// Its textures. One whose image was not read is none.
    pub textures: Vec<Option<Texture>>,
    /// The files of the images that were read, each with its media type.
    pub images: Vec<(String, Vec<u8>)>,
}

/// A mesh in its place in a cooked model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArtNode {
    /// The index of its node in the file.
    pub index: u32,
    /// What it draws.
    pub mesh: Arc<ArtMesh>,
    /// Into the frame of the members' corners.
    pub transform: Mat4,
    /// The index of the cooked node that was made of it, unless it was left out.
    pub cooked: Option<u32>,
}

/// All that is drawn of a cooked model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Art {
    /// In the order of the file.
    pub nodes: Vec<ArtNode>,
    /// Their materials.
    pub palette: Arc<Palette>,
    /// Metres to one of the model's units.
    pub scale: f32,
}

impl Primitive {
    /// Checks that its lists fit together, and that all its numbers are finite.
    pub fn check(&self) -> Checked<()> {
        let (count, [first, second]) = (self.positions.len(), &self.uvs);
        let lengths = [self.normals.len(), self.tangents.len(), first.len(), second.len(), self.colors.len()];
        let is_sound = lengths.iter().all(|length| [0, count].contains(length))
            && self.triangles.as_flattened().iter().all(|&corner| (corner as usize) < count)
            && self.positions.iter().chain(&self.normals).all(|vector| vector.is_finite())
            && first.iter().chain(second).all(|uv| uv.is_finite())
            && self.tangents.iter().chain(&self.colors).flatten().all(|part| part.is_finite());
        is_sound.then_some(()).ok_or_else(|| "a mesh is misshapen".to_owned())
    }

    pub(super) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|corner| self.positions[corner as usize])
    }
}

impl ArtNode {
    /// The order of a triangle's corners that is anticlockwise once it is placed.
    pub(super) fn winding(&self) -> [usize; 3] {
        if self.transform.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] }
    }
}

impl Art {
    /// The most triangles that a model may have, with each instance counted, and keep its meshes.
    pub const MOST_TRIANGLES: usize = 1 << 22;

    /// How many triangles it draws.
    pub fn triangles(&self) -> usize {
        self.nodes.iter().flat_map(|node| node.mesh.iter()).map(|primitive| primitive.triangles.len()).sum()
    }

    /// Checks its indices and its places, given the number of cooked nodes. Its meshes are checked apart.
    pub fn check(&self, cooked_nodes: usize) -> Checked<()> {
        let Palette { looks, textures, images } = &*self.palette;
        let is_within = |index: Option<u32>, count: usize| index.is_none_or(|index| (index as usize) < count);
        let fits = |node: &ArtNode| {
            node.transform.is_finite()
                && is_within(node.cooked, cooked_nodes)
                && node.mesh.iter().all(|primitive| is_within(primitive.material, looks.len()))
        };
        let is_sound = self.scale.is_finite()
            && self.nodes.iter().all(fits)
            && textures.iter().flatten().all(|texture| is_within(Some(texture.image), images.len()));
        is_sound.then_some(()).ok_or_else(|| "its meshes and its materials do not agree".to_owned())?;
        crate::check_count("triangles", self.triangles(), Self::MOST_TRIANGLES)
    }
}
