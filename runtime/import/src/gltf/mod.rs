//! Reads a glTF file. Every index and range in it is checked as it is followed.

mod compressed;
mod data;
mod extras;
mod json;
mod nodes;

use glam::Vec3;

use self::data::Data;
use self::json::{Primitive, Root};
use crate::model::{Bounds, all_faults, quoted};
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

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

fn find<'a, T>(all: &'a [T], index: usize, what: &str) -> Checked<&'a T> {
    all.get(index).ok_or_else(|| format!("there is no {what} {index}"))
}

pub(crate) fn read(bytes: &[u8], buffers: Buffers<'_>) -> Checked<Model> {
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
    let name = |material: &json::Material| material.name.clone().unwrap_or_default();
    let (materials, meshes) = (root.materials.iter().map(name).collect(), vec![Mesh::default(); root.meshes.len()]);
    let (mut model, mut faults) = (Model { materials, meshes, ..Model::default() }, Vec::new());
    nodes::walk(&root, &data, &mut model, &mut faults)?;
    let mut tried = vec![false; root.meshes.len()];
    for node in model.nodes.iter().filter(|node| !node.extras.ignore) {
        let Some(index) = node.mesh else { continue };
        let read = find(&root.meshes, index, "mesh").and_then(|mesh| {
            let primitives = if std::mem::replace(&mut tried[index], true) { &[][..] } else { &mesh.primitives };
            primitives.iter().try_for_each(|primitive| add_triangles(primitive, &root, &data, &mut model.meshes[index]))
        });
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
    Ok(model)
}

fn add_triangles(primitive: &Primitive, root: &Root, data: &Data<'_>, mesh: &mut Mesh) -> Checked<()> {
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    let (Some(positions), TRIANGLES..=FAN) = (primitive.attributes.position, mode) else { return Ok(()) };
    primitive.material.into_iter().try_for_each(|index| find(&root.materials, index as usize, "material").map(drop))?;
    let (vertices, indices, mode) = match &primitive.extensions.draco {
        Some(draco) => data.draco(draco, positions).map(|(vertices, indices)| (vertices, Some(indices), TRIANGLES))?,
        None => (data.floats(positions)?, primitive.indices.map(|indices| data.indices(indices)).transpose()?, mode),
    };
    let corner = |index: u32| {
        let corner = Vec3::from(*find(&vertices, index as usize, "vertex")?);
        corner.is_finite().then_some(corner).ok_or_else(|| format!("its vertex {index} is not finite"))
    };
    let indices = indices.unwrap_or_else(|| (0..vertices.len() as u32).collect());
    let corners: Vec<Vec3> = indices.into_iter().map(corner).collect::<Checked<_>>()?;
    let places = (2..corners.len()).step_by(if mode == TRIANGLES { 3 } else { 1 }).map(|at| match mode {
        STRIP => [at - 2 + at % 2, at - 1 - at % 2, at],
        FAN => [0, at - 1, at],
        _ => [at - 2, at - 1, at],
    });
    mesh.triangles.extend(places.map(|places| (places.map(|at| corners[at]), primitive.material)));
    Ok(())
}
