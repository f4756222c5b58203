//! Writes a binary glTF file: its buffer, meshes and materials.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Look, RenderMesh, Submesh};
use crate::Error;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
/// Lengths in the file have 32 bits. This leaves room for its JSON.
const MOST_BYTES: usize = 3 << 30;

#[derive(Clone, PartialEq, Eq, Hash)]
enum MaterialKey {
    Model(Look),
    /// One of the world's, and whether it is for cut faces.
    Plain(usize, bool),
}

#[derive(Default)]
pub(super) struct Glb {
    buffer: Vec<u8>,
    /// The JSON of each top list, with commas between its items, and their number.
    lists: HashMap<&'static str, (String, usize)>,
    materials: HashMap<MaterialKey, usize>,
    /// By the address of a palette, which `materials` keeps alive, and an index in that.
    textures: HashMap<(usize, usize), usize>,
    images: HashMap<(usize, u32), usize>,
    extensions: BTreeSet<String>,
    /// Those of them that a texture cannot be read without.
    required: BTreeSet<&'static str>,
}

impl Glb {
    /// Adds an item to a top list, and gives its index.
    pub(super) fn push(&mut self, list: &'static str, item: impl std::fmt::Display) -> usize {
        let (text, count) = self.lists.entry(list).or_default();
        *text += &format!("{}{item}", if *count > 0 { "," } else { "" });
        *count += 1;
        *count - 1
    }

    fn view(&mut self, bytes: impl IntoIterator<Item = u8>, target: Option<u32>) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Adds an accessor, with its bounds if it is to have them.
    fn accessor<const N: usize>(&mut self, values: &[[f32; N]], target: Option<u32>, is_bounded: bool) -> usize {
        let view = self.view(values.as_flattened().iter().flat_map(|part| part.to_le_bytes()), target);
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        let mut accessor = json!({ "bufferView": view, "componentType": FLOAT, "count": values.len(), "type": shape });
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = |part: usize| values.iter().map(|value| value[part]).reduce(pick);
            if is_bounded {
                accessor[key] = (0..N).filter_map(bound).collect();
            }
        }
        self.push("accessors", accessor)
    }

    /// Adds the times of an animation's keys.
    pub(super) fn times(&mut self, times_s: &[[f32; 1]]) -> usize {
        self.accessor(times_s, None, true)
    }

    /// Adds the values of an animation's keys.
    pub(super) fn values<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.accessor(values, None, false)
    }

    /// Adds a mesh, unless it is empty, given the names and the colours of the world's materials.
    pub(super) fn mesh(&mut self, mesh: &RenderMesh, materials: &[(String, [f32; 3])]) -> Option<usize> {
        mesh.indices.first()?;
        let target = Some(VERTICES);
        let mut attributes = json!({
            "POSITION": self.accessor(&mesh.positions, target, true),
            "NORMAL": self.accessor(&mesh.normals, target, false),
            "TANGENT": self.accessor(&mesh.tangents, target, false),
            "TEXCOORD_0": self.accessor(&mesh.uvs, target, false),
        });
        if !mesh.second_uvs.is_empty() {
            attributes["TEXCOORD_1"] = self.accessor(&mesh.second_uvs, target, false).into();
        }
        if !mesh.colors.is_empty() {
            attributes["COLOR_0"] = self.accessor(&mesh.colors, target, false).into();
        }
        let primitive = |part: &Submesh| {
            let indices = &mesh.indices[part.indices.clone()];
            let view = self.view(indices.iter().flat_map(|index| index.to_le_bytes()), Some(INDICES));
            let accessor =
                json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" });
            let (indices, material) = (self.push("accessors", accessor), self.material(part, materials));
            json!({ "attributes": attributes, "indices": indices, "material": material })
        };
        let primitives: Vec<Value> = mesh.submeshes.iter().map(primitive).collect();
        Some(self.push("meshes", json!({ "primitives": primitives })))
    }

    fn material(&mut self, part: &Submesh, materials: &[(String, [f32; 3])]) -> usize {
        let key = part.look.clone().map_or(MaterialKey::Plain(part.material, part.is_cut), MaterialKey::Model);
        if let Some(&known) = self.materials.get(&key) {
            return known;
        }
        let material = if let Some(look) = &part.look {
            let mut material = Value::Object(serde_json::from_str(&look.own().json).unwrap_or_default());
            self.adopt(&mut material, look);
            material
        } else {
            let (name, [red, green, blue]) = &materials[part.material];
            json!({
                "name": if part.is_cut { format!("{name}.inner") } else { name.clone() },
                "pbrMetallicRoughness": { "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0 },
            })
        };
        let index = self.push("materials", material);
        *self.materials.entry(key).or_insert(index)
    }

    /// Points a part of a model's material at this file's textures, and notes its extensions.
    fn adopt(&mut self, part: &mut Value, look: &Look) {
        let Some(fields) = part.as_object_mut() else { return };
        self.extensions.extend(
            fields.get("extensions").and_then(Value::as_object).into_iter().flat_map(|all| all.keys().cloned()),
        );
        fields.retain(|key, value| {
            if key.ends_with("Texture") {
                let index = value["index"].as_u64().and_then(|index| self.texture(look, index as usize));
                let Some(index) = index else { return false };
                value["index"] = index.into();
            }
            if key != "extras" {
                self.adopt(value, look);
            }
            true
        });
    }

    fn texture(&mut self, Look { palette, .. }: &Look, index: usize) -> Option<usize> {
        let (address, own) = (Arc::as_ptr(palette).addr(), palette.textures.get(index)?.as_ref()?);
        if let Some(&known) = self.textures.get(&(address, index)) {
            return Some(known);
        }
        let (kind, bytes) = &palette.images[own.image as usize];
        let image = self.images.get(&(address, own.image)).copied().unwrap_or_else(|| {
            let view = self.view(bytes.iter().copied(), None);
            self.push("images", json!({ "bufferView": view, "mimeType": kind }))
        });
        self.images.insert((address, own.image), image);
        let extension = match kind.as_str() {
            "image/webp" => Some("EXT_texture_webp"),
            "image/ktx2" => Some("KHR_texture_basisu"),
            _ => None,
        };
        self.required.extend(extension);
        let source = json!({ "source": image });
        let mut texture = extension.map_or(source.clone(), |extension| json!({ "extensions": { extension: source } }));
        let sampler = Value::Object(serde_json::from_str(&own.sampler_json).unwrap_or_default());
        texture["sampler"] = self.push("samplers", sampler).into();
        let made = self.push("textures", texture);
        Some(*self.textures.entry((address, index)).or_insert(made))
    }

    pub(super) fn check_size(&self, more_bytes: usize) -> Result<(), Error> {
        let bytes = self.buffer.len() + self.lists.values().map(|list| list.0.len()).sum::<usize>() + more_bytes;
        if bytes > MOST_BYTES {
            return Err(Error::Write(format!("the animation is past the limit of {} GiB", MOST_BYTES >> 30)));
        }
        Ok(())
    }

    /// The file, with one scene of all its nodes.
    pub(super) fn finish(mut self) -> Result<Vec<u8>, Error> {
        let nodes: Vec<usize> = (0..self.lists.get("nodes").map_or(0, |list| list.1)).collect();
        let scene = if nodes.is_empty() {
            String::new()
        } else {
            format!(r#","scene":0,"scenes":[{}]"#, json!({ "nodes": nodes }))
        };
        if !self.buffer.is_empty() {
            self.push("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        for extension in std::mem::take(&mut self.required) {
            self.push("extensionsRequired", json!(extension));
            self.extensions.insert(extension.to_owned());
        }
        std::mem::take(&mut self.extensions).into_iter().for_each(|name| _ = self.push("extensionsUsed", json!(name)));
        self.check_size(0)?;
        let mut lists: Vec<String> =
            self.lists.iter().map(|(name, list)| format!(r#","{name}":[{}]"#, list.0)).collect();
        lists.sort_unstable();
        let mut text = format!(r#"{{"asset":{{"version":"2.0","generator":"Rubble"}}{scene}{}}}"#, lists.concat());
        text += &" ".repeat(text.len().next_multiple_of(4) - text.len());
        let chunks = [(b"JSON", text.as_bytes()), (b"BIN\0", &self.buffer)];
        let chunks = chunks.iter().filter(|chunk| !chunk.1.is_empty());
        let length = 12 + chunks.clone().map(|chunk| 8 + chunk.1.len() as u32).sum::<u32>();
        let mut file = [*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat();
        for (kind, bytes) in chunks {
            file.extend([(bytes.len() as u32).to_le_bytes(), **kind].concat());
            file.extend_from_slice(bytes);
        }
        Ok(file)
    }
}
