//! Reads a glTF file. Every index and range in it is checked as it is followed.

mod compressed;
mod data;
mod extras;
mod json;
mod materials;
mod nodes;
mod primitives;

use std::sync::Arc;

use self::data::Data;
use self::json::Root;
use crate::model::{Bounds, all_faults, quoted};
use crate::render::Primitive;
use crate::{Buffers, Checked, Mesh, Model, words};

const UNDERSTOOD: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
];
/// An extension with one of these words in its name changes how a model looks or moves, and not its shape.
const OF_LOOKS: [&str; 9] =
    ["material", "materials", "texture", "textures", "light", "lights", "image", "techniques", "animation"];

fn find<'a, T>(all: &'a [T], index: usize, what: &str) -> Checked<&'a T> {
    all.get(index).ok_or_else(|| format!("there is no {what} {index}"))
}

pub(crate) fn read(bytes: &[u8], buffers: Buffers<'_>, textures: bool) -> Checked<Model> {
    if matches!(bytes, [b'g', b'l', b'T', b'F', _, _, _, _, ..12, 0, 0, 0, ..]) {
        return Err("its header gives a length shorter than itself".to_owned());
    }
    let binary = bytes.starts_with(b"glTF").then(|| ::gltf::Glb::from_slice(bytes)).transpose();
    let binary = binary.map_err(|error| format!("is not glTF 2: {error}"))?;
    let text =
        binary.as_ref().map_or(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), |binary| &binary.json);
    let root: Root = serde_json::from_slice(text).map_err(|error| format!("is not glTF 2: {error}"))?;
    if !root.asset.version.starts_with("2.") {
        return Err(format!("is not glTF 2: its version is {:?}", root.asset.version));
    }
    let is_of_looks = |name: &str| words(name).iter().any(|word| OF_LOOKS.contains(&word.as_str()));
    let unknown =
        root.extensions_required.iter().filter(|name| !UNDERSTOOD.contains(&name.as_str()) && !is_of_looks(name));
    all_faults(
        unknown.map(|name| format!("needs the extension {}, which Rubble does not know", quoted(name))).collect(),
    )?;

    let data = Data::new(&root, binary.as_ref().and_then(|binary| binary.bin.as_deref()).unwrap_or_default(), buffers);
    let (mut palette, meshes) = (materials::palette(&root), vec![Mesh::default(); root.meshes.len()]);
    let materials = palette.looks.iter().map(|look| look.name.clone()).collect();
    let (mut model, mut faults) = (Model { materials, meshes, ..Model::default() }, Vec::new());
    nodes::walk(&root, &data, &mut model, &mut faults)?;
    let mut tried = vec![false; root.meshes.len()];
    for node in model.nodes.iter().filter(|node| !node.extras.ignore) {
        let Some(index) = node.mesh else { continue };
        let mut passed_over = Vec::new();
        let read = find(&root.meshes, index, "mesh").and_then(|mesh| {
            let primitives = if std::mem::replace(&mut tried[index], true) { &[][..] } else { &mesh.primitives };
            primitives.iter().try_for_each(|primitive| {
                let read = primitives::read(primitive, &root, &data, &mut passed_over)?;
                read.into_iter().for_each(|primitive| model.meshes[index].add(primitive));
                Ok(())
            })
        });
        model.notes.extend(passed_over.iter().map(|cause| format!("node {}: {cause}", quoted(&node.name))));
        let cause = read.err().or((!node.transform.is_finite()).then(|| "its transform is not finite".to_owned()));
        faults.extend(cause.map(|cause| format!("node {}: {cause}", quoted(&node.name))));
    }
    all_faults(faults)?;
    for mesh in model.meshes.iter_mut().filter(|mesh| !mesh.triangles.is_empty()) {
        let Bounds(low, high) = Bounds::of(mesh.triangles.iter().flat_map(|(corners, _)| *corners));
        mesh.corners = Some([low, high]);
    }
    if model.nodes.iter().all(|node| node.mesh.is_none()) {
        return Err("its scene has no node with a mesh".to_owned());
    }
    if textures {
        materials::add_textures(&root, &data, &mut palette, &mut model.notes);
    }
    Ok(Model { palette: Arc::new(palette), ..model })
}

impl Mesh {
    fn add(&mut self, primitive: Primitive) {
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| primitive.positions[corner as usize]);
        self.triangles.extend(primitive.triangles.iter().map(|triangle| (corners(triangle), primitive.material)));
        Arc::make_mut(&mut self.art).push(primitive);
    }
}
