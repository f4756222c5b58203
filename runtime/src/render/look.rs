//! How a model's materials and the world's look.

use std::sync::Arc;

use rubble_import::render::{self, Palette};
use xxhash_rust::xxh3::xxh3_64;

/// A material of a model. A game that has loaded the model itself needs only its [`slot`](Self::slot).
///
/// Two are equal if they are one material of one reading of a file.
#[derive(Clone)]
pub struct Look {
    pub(super) palette: Arc<Palette>,
    pub(super) slot: usize,
}

impl Look {
    pub(super) fn own(&self) -> &render::Look {
        &self.palette.looks[self.slot]
    }

    /// Its index among the materials of the glTF file.
    pub fn slot(&self) -> usize {
        self.slot
    }

    /// Empty if it has none.
    pub fn name(&self) -> &str {
        &self.own().name
    }

    /// Its base colour: linear, with alpha.
    pub fn color(&self) -> [f32; 4] {
        self.own().color
    }

    /// The file of the image that multiplies its colour: PNG, JPEG, WebP or KTX2. Only the models of a
    /// [`Scene`](crate::Scene) are read with their images.
    pub fn image(&self) -> Option<&[u8]> {
        let texture = self.palette.textures.get(self.own().texture? as usize)?.as_ref()?;
        Some(&self.palette.images[texture.image as usize].1)
    }

    /// Where that image is read at a vertex, given the vertex's first and second UVs.
    pub fn image_uv(&self, uv: [f32; 2], second_uv: [f32; 2]) -> [f32; 2] {
        let uv = if self.own().uv_set == 0 { uv } else { second_uv };
        glam::Affine2::from_cols_array_2d(&self.own().uv_transform).transform_point2(uv.into()).into()
    }

    /// If it is a cut-out, the alpha below which nothing is drawn.
    pub fn alpha_cutoff(&self) -> Option<f32> {
        self.own().alpha_cutoff
    }

    /// Whether the backs of its faces are drawn.
    pub fn is_double_sided(&self) -> bool {
        self.own().double_sided
    }
}

impl PartialEq for Look {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.palette, &other.palette) && self.slot == other.slot
    }
}

impl Eq for Look {}

impl std::hash::Hash for Look {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.palette), self.slot).hash(state);
    }
}

impl std::fmt::Debug for Look {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Look").field("slot", &self.slot).field("name", &self.name()).finish_non_exhaustive()
    }
}

/// A linear colour for one of the world's materials. One that is not built in gets its own from its name.
pub(crate) fn material_color(name: &str) -> [f32; 3] {
    match name {
        "concrete" => [0.55, 0.52, 0.46],
        "steel" => [0.11, 0.15, 0.22],
        "brick" => [0.43, 0.10, 0.05],
        "stone" => [0.61, 0.52, 0.35],
        "timber" => [0.52, 0.28, 0.09],
        "glass" => [0.27, 0.55, 0.68],
        _ => [0, 8, 16].map(|shift| 0.1 + 0.5 * f32::from((xxh3_64(name.as_bytes()) >> shift) as u8) / 255.0),
    }
}
