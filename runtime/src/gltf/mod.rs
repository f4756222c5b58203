//! Reads a glTF model as members.
//!
//! The gltf crate parses the file. Its validation and its readers index into whatever the file says, and so can panic
//! on a damaged one: every index and range is checked here instead.

mod data;
mod nodes;
mod solid;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::Vec3;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Mesh, Root};

use self::data::Data;
use self::nodes::Placement;
use crate::limits::{self, Checked, MODEL_BYTES, POSITION_M, require};
use crate::{Body, file};

/// These change how a mesh's corners are stored. Any other extension is only of looks, or is understood.
const UNREAD: [&str; 4] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization"];

pub(crate) fn load(path: &Path) -> Checked<Vec<Body>> {
    read(&file::read_named(path, MODEL_BYTES)?, path.parent())
}

/// Buffers that the model names are looked for in `folder`.
pub(crate) fn read(bytes: &[u8], folder: Option<&Path>) -> Checked<Vec<Body>> {
    file::check_size(bytes.len() as u64, MODEL_BYTES)?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let claims_nothing = matches!(bytes, [b'g', b'l', b'T', b'F', _, _, _, _, ..12, 0, 0, 0, ..]);
    require(!claims_nothing, || "its header gives a length shorter than itself".to_owned())?;
    let model = gltf::Gltf::from_slice_without_validation(bytes).map_err(|error| format!("is not glTF 2: {error}"))?;
    let root = model.document.into_json();
    require(root.asset.version.starts_with("2."), || format!("is glTF {}, not glTF 2", root.asset.version))?;
    if let Some(name) = root.extensions_required.iter().find(|name| UNREAD.contains(&name.as_str())) {
        return Err(format!("needs {name}: export it without compression"));
    }
    let data = Data::new(&root, model.blob, folder)?;
    let (mut hulls, mut names, mut members) = (HashMap::new(), HashSet::new(), Vec::new());
    for placement in nodes::placements(&root, &data)? {
        let mut name = placement.name(&root);
        while !names.insert(name.clone()) {
            name = format!("{name}#{}", members.len());
        }
        let member = member(&root, &data, &placement, &mut hulls).map_err(|cause| format!("node `{name}`: {cause}"))?;
        members.push(member.named(name));
    }
    require(!members.is_empty(), || "its scene has no node with a mesh".to_owned()).map(|()| members)
}

fn find<'a, T>(all: &'a [T], index: Index<T>, what: &str) -> Checked<&'a T> {
    all.get(index.value()).ok_or_else(|| format!("there is no {what} {index}"))
}

/// `hulls` has the corners of the meshes that were met before, in their own frames.
fn member(root: &Root, data: &Data<'_>, at: &Placement, hulls: &mut HashMap<usize, Vec<Vec3>>) -> Checked<Body> {
    let (mesh, linear) = (find(&root.meshes, at.mesh, "mesh")?, glam::Mat3::from_mat4(at.transform));
    require(linear.inverse().is_finite(), || "its transform flattens it, or is not finite".to_owned())?;
    let corners = match hulls.get(&at.mesh.value()) {
        Some(own) => own.iter().map(|&corner| linear * corner).collect(),
        None => {
            let mut triangles = triangles(mesh, data)?;
            for corner in triangles.as_flattened_mut() {
                *corner = linear * *corner;
                limits::check_vector("POSITION", *corner, &POSITION_M)?;
            }
            let corners = solid::corners(&triangles)?;
            hulls.insert(at.mesh.value(), corners.iter().map(|&corner| linear.inverse() * corner).collect());
            corners
        }
    };
    let material = mesh.primitives.iter().find_map(|primitive| primitive.material);
    let material = material.map(|index| find(&root.materials, index, "material")).transpose()?;
    let mut body = Body::hull(corners).at(at.transform.w_axis.truncate());
    body.material = material.and_then(|material| material.name.clone()).filter(|name| !name.is_empty());
    body.check().map(|()| body)
}

fn triangles(mesh: &Mesh, data: &Data<'_>) -> Checked<Vec<[Vec3; 3]>> {
    let mut triangles = Vec::new();
    for primitive in &mesh.primitives {
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else { continue };
        let mut corners: Vec<Vec3> = data.floats(positions)?.into_iter().map(Vec3::from_array).collect();
        if let Some(indices) = primitive.indices {
            let corner =
                |index: u32| corners.get(index as usize).copied().ok_or_else(|| format!("it has no vertex {index}"));
            corners = data.indices(indices)?.into_iter().map(corner).collect::<Checked<_>>()?;
        }
        let each = 2..corners.len();
        match primitive.mode {
            Valid(Mode::Triangles) => triangles.extend(corners.as_chunks::<3>().0),
            Valid(Mode::TriangleFan) => triangles.extend(each.map(|at| [corners[0], corners[at - 1], corners[at]])),
            Valid(Mode::TriangleStrip) => {
                triangles.extend(each.map(|at| [corners[at - 2 + at % 2], corners[at - 1 - at % 2], corners[at]]));
            }
            _ => {}
        }
        limits::check_count("corners in a mesh", 3 * triangles.len(), limits::HULL_POINTS)?;
    }
    require(!triangles.is_empty(), || "its mesh has no triangles".to_owned()).map(|()| triangles)
}
