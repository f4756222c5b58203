//! Reads how a model's materials look. What cannot be read has glTF's default, and refuses nothing.

use std::collections::HashMap;

use glam::{Affine2, Vec2};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::data::Data;
use super::json::Root;
use crate::Checked;
use crate::render::{Look, Palette, Texture};

/// Where the base colour and its texture are, in the two ways of describing a material.
const COLORS: [[&str; 2]; 2] = [
    ["/pbrMetallicRoughness/baseColorFactor", "/pbrMetallicRoughness/baseColorTexture"],
    [
        "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseFactor",
        "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture",
    ],
];

fn parsed<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}

fn look(material: &Value) -> Look {
    let [color, texture] = [0, 1].map(|part| COLORS.iter().find_map(|paths| material.pointer(paths[part])));
    let texture = texture.unwrap_or(&Value::Null);
    let transform = &texture["extensions"]["KHR_texture_transform"];
    let uv_transform = Affine2::from_scale_angle_translation(
        parsed(&transform["scale"]).unwrap_or(Vec2::ONE),
        -parsed::<f32>(&transform["rotation"]).unwrap_or(0.0),
        parsed(&transform["offset"]).unwrap_or(Vec2::ZERO),
    );
    Look {
        name: parsed(&material["name"]).unwrap_or_default(),
        color: color.and_then(parsed).unwrap_or([1.0; 4]),
        texture: parsed(&texture["index"]),
        uv_set: parsed(&transform["texCoord"]).or(parsed(&texture["texCoord"])).unwrap_or(0),
        uv_transform: uv_transform.to_cols_array_2d(),
        alpha_cutoff: (material["alphaMode"] == "MASK").then(|| parsed(&material["alphaCutoff"]).unwrap_or(0.5)),
        double_sided: material["doubleSided"] == true,
        json: material.to_string(),
    }
}

/// An image's media type and its file.
fn image(image: &Value, data: &Data<'_>) -> Checked<(String, Vec<u8>)> {
    let bytes = match (image["uri"].as_str(), parsed(&image["bufferView"])) {
        (Some(uri), _) => data.fetch(uri, "picture")?,
        (None, view) => data.copy(view.ok_or("it has no image")?)?,
    };
    let kind = match bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => "png",
        [0xff, 0xd8, ..] => "jpeg",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
        [0xab, b'K', b'T', b'X', ..] => "ktx2",
        _ => return Err("its image is not PNG, JPEG, WebP or KTX2".to_owned()),
    };
    Ok((format!("image/{kind}"), bytes))
}

/// The materials alone.
pub(super) fn palette(root: &Root) -> Palette {
    Palette { looks: root.materials.iter().map(look).collect(), ..Palette::default() }
}

/// Adds the textures, and notes those that cannot be read.
pub(super) fn add_textures(root: &Root, data: &Data<'_>, palette: &mut Palette, notes: &mut Vec<String>) {
    let mut places = HashMap::new();
    for (index, texture) in root.textures.as_array().into_iter().flatten().enumerate() {
        let extensions = texture["extensions"].as_object().into_iter().flat_map(|all| all.values());
        let source = [texture].into_iter().chain(extensions).find_map(|own| parsed::<usize>(&own["source"]));
        let place = source.and_then(|source| {
            *places.entry(source).or_insert_with(|| {
                let read = image(&root.images[source], data);
                let read = read.map_err(|cause| notes.push(format!("texture {index} is passed over: {cause}")));
                palette.images.push(read.ok()?);
                Some(palette.images.len() as u32 - 1)
            })
        });
        let sampler = parsed::<usize>(&texture["sampler"]).map_or(&Value::Null, |sampler| &root.samplers[sampler]);
        palette.textures.push(place.map(|image| Texture { image, sampler_json: sampler.to_string() }));
    }
}
