//! Makes the meshes and the glTF files of tests.

use std::path::{Path, PathBuf};

use base64::Engine;
use rubble::{Building, Preparation, Quat, Vec3, World};
use serde_json::{Value, json};

use crate::support::one_thread;

/// Three corners to a triangle.
pub type Mesh = Vec<Vec3>;

/// An outline in x and y, drawn out from z = -0.5 to 0.5. Its first corner sees all the others.
pub fn prism(outline: &[[f32; 2]]) -> Mesh {
    let (count, at) = (outline.len(), |corner: usize, z: f32| Vec3::new(outline[corner][0], outline[corner][1], z));
    let caps =
        (2..count).flat_map(|i| [at(0, -0.5), at(i, -0.5), at(i - 1, -0.5), at(0, 0.5), at(i - 1, 0.5), at(i, 0.5)]);
    let side = |i: usize| {
        [(i, -0.5), (i + 1, -0.5), (i + 1, 0.5), (i, -0.5), (i + 1, 0.5), (i, 0.5)].map(|(i, z)| at(i % count, z))
    };
    caps.chain((0..count).flat_map(side)).collect()
}

pub fn quad([a, b, c, d]: [Vec3; 4]) -> Mesh {
    vec![a, b, c, a, c, d]
}

/// The surface of those cells of a grid that are `solid`, given the places of the planes between them.
pub fn cells(planes: [&[f32]; 3], solid: impl Fn([usize; 3]) -> bool) -> Mesh {
    let is_solid = |at: [usize; 3]| (0..3).all(|axis| at[axis] < planes[axis].len() - 1) && solid(at);
    let all = (0..planes[0].len())
        .flat_map(|x| (0..planes[1].len()).flat_map(move |y| (0..planes[2].len()).map(move |z| [x, y, z])));
    let mut mesh = Vec::new();
    for (at, axis) in all.flat_map(|at| [0, 1, 2].map(|axis| (at, axis))) {
        let mut before = at;
        before[axis] = at[axis].wrapping_sub(1);
        if is_solid(before) != is_solid(at) {
            let mut corners = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[first, second]| {
                let mut corner = at;
                (corner[(axis + 1) % 3], corner[(axis + 2) % 3]) =
                    (at[(axis + 1) % 3] + first, at[(axis + 2) % 3] + second);
                Vec3::from([0, 1, 2].map(|axis| planes[axis][corner[axis]]))
            });
            if is_solid(at) {
                corners.reverse();
            }
            mesh.extend(quad(corners));
        }
    }
    mesh
}

pub fn cuboid(low: [f32; 3], high: [f32; 3]) -> Mesh {
    cells([&[low[0], high[0]], &[low[1], high[1]], &[low[2], high[2]]], |_| true)
}

/// A path of radii and heights, turned about y. It goes up the outside.
pub fn lathe(path: &[[f32; 2]], sides: u32) -> Mesh {
    let at = |[radius, y]: [f32; 2], side: u32| {
        Quat::from_rotation_y(std::f32::consts::TAU * (side % sides) as f32 / sides as f32) * Vec3::new(radius, y, 0.0)
    };
    let quads = path.windows(2).flat_map(|leg| {
        (0..sides).map(move |side| [at(leg[0], side), at(leg[0], side + 1), at(leg[1], side + 1), at(leg[1], side)])
    });
    quads.flat_map(quad).collect()
}

/// Those triangles whose corners are not all `dropped`.
pub fn without(mesh: &[Vec3], dropped: impl Fn(Vec3) -> bool) -> Mesh {
    mesh.chunks(3).filter(|corners| !corners.iter().all(|&corner| dropped(corner))).flatten().copied().collect()
}

pub fn embedded((mut root, bytes): (Value, Vec<u8>)) -> Vec<u8> {
    let text = base64::engine::general_purpose::STANDARD.encode(bytes);
    root["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{text}").into();
    root.to_string().into()
}

pub fn binary((root, bytes): (Value, Vec<u8>)) -> Vec<u8> {
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: root.to_string().into_bytes().into(), bin: Some(bytes.into()) }.to_vec().unwrap()
}

pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("modèles à moi");
    std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(folder.join(name), bytes)).unwrap();
    folder.join(name)
}

/// A node's JSON, and its mesh: triangles with the name of their material.
pub type Node<'a> = (Value, Vec<(&'a str, Mesh)>);

pub fn node<'a>(name: &str, material: &'a str, mesh: Mesh) -> Node<'a> {
    (json!({ "name": name }), vec![(material, mesh)])
}

/// The `.glb` of these nodes.
pub fn glb(nodes: &[Node<'_>]) -> Vec<u8> {
    let (mut bytes, mut accessors, mut materials, mut meshes, mut placed) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (own, parts) in nodes {
        placed.push(own.clone());
        let primitives = parts.iter().map(|(material, mesh)| {
            accessors.push(json!({ "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": "VEC3", "count": mesh.len() }));
            bytes.extend(mesh.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
            materials.push(json!({ "name": material }));
            json!({ "attributes": { "POSITION": accessors.len() - 1 }, "material": materials.len() - 1 })
        });
        let primitives: Vec<_> = primitives.collect();
        if !primitives.is_empty() {
            placed.last_mut().unwrap()["mesh"] = meshes.len().into();
            meshes.push(json!({ "primitives": primitives }));
        }
    }
    let root = json!({
        "asset": { "version": "2.0" }, "nodes": placed, "meshes": meshes, "accessors": accessors, "materials": materials,
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }], "buffers": [{ "byteLength": bytes.len() }],
    });
    binary((root, bytes))
}

/// The building `m` of these nodes.
pub fn modelled(nodes: &[Node<'_>]) -> Building {
    Building::from_gltf_bytes(&glb(nodes)).unwrap().named("m")
}

/// A world with just this building, and what was made of it.
pub fn raised(building: &Building) -> (World, Preparation) {
    let mut world = one_thread().empty().unwrap();
    let id = world.add_building(building).unwrap();
    let preparation = world.preparation(id).unwrap();
    (world, preparation)
}

/// How far a ray goes before it meets an object.
pub fn distance(world: &World, from: impl Into<Vec3>, direction: Vec3) -> Option<f32> {
    world
        .raycast(from, direction, 100.0, |_| true)
        .unwrap()
        .filter(|hit| hit.object.is_some())
        .map(|hit| hit.distance_m)
}
