//! Writes a small first input for each target into `corpus`, with something of every kind in it.

use std::path::Path;

// Instrumented code calls into it.
use libfuzzer_sys as _;
use rubble::{Body, Building, Error, Quat, Scene, Terrain, Tier, Vec3};
use rubble_fuzz::builder;

const SCENE: &str = include_str!("../small.toml");

/// A tetrahedron with sparse positions, as a strip: once instanced, and once mirrored under a parent.
const MODEL: &str = r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0,2]}],
"nodes":[{"children":[1],"translation":[0,0,0],"rotation":[0,0,0,1]},{"name":"a","mesh":0,"scale":[-1,2,1]},
{"mesh":0,"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1,"mode":5,"material":0}]}],"materials":[{"name":"Steel"}],
"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":4,
"sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0,"byteOffset":0}}},
{"bufferView":1,"byteOffset":0,"componentType":5121,"type":"SCALAR","count":6}],
"bufferViews":[{"buffer":0,"byteLength":48,"byteStride":12},{"buffer":0,"byteOffset":48,"byteLength":6}],
"buffers":[{"byteLength":56}]}"#;

/// An L-shaped solid of two materials, an open copy that overlaps it, a proxy and a sheet, with extras.
const CONCAVE: &str = r#"{"asset":{"version":"2.0"},"nodes":[{"name":"L","mesh":0,"extras":{"mass":900,"gas_line":1}},
{"name":"open","mesh":1,"translation":[0.3,0,0.2],"scale":[3,2,3],"extras":{"unbreakable":true}},
{"name":"UCX_pane","mesh":1,"translation":[0,5,0]},{"name":"sheet","mesh":2,"translation":[0,0,4],"extras":{"material":"glass"}}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1,"material":0},{"attributes":{"POSITION":0},"indices":2,"material":1}]},
{"primitives":[{"attributes":{"POSITION":0},"indices":1}]},{"primitives":[{"attributes":{"POSITION":0},"indices":2}]}],
"materials":[{"name":"M_Brick"},{"name":"Wood"}],"accessors":[{"bufferView":0,"componentType":5121,"type":"VEC3","count":12},
{"bufferView":0,"byteOffset":36,"componentType":5121,"type":"SCALAR","count":48},
{"bufferView":0,"byteOffset":84,"componentType":5121,"type":"SCALAR","count":12}],
"bufferViews":[{"buffer":0,"byteLength":96}],"buffers":[{"byteLength":96}]}"#;

fn concave() -> Vec<u8> {
    let outline = [[0, 0], [3, 0], [3, 1], [1, 1], [1, 3], [0, 3]];
    let corners = [0, 1].into_iter().flat_map(|z| outline.into_iter().flat_map(move |[x, y]| [x, y, z]));
    let sides = (0..6).flat_map(|at| [at, (at + 1) % 6, (at + 1) % 6 + 6, at, (at + 1) % 6 + 6, at + 6]);
    let (back, front) = ((2..6).flat_map(|at| [0, at, at - 1]), (8..12).flat_map(|at| [6, at - 1, at]));
    glb(CONCAVE, &corners.chain(sides).chain(back).chain(front).collect::<Vec<u8>>())
}

fn tetrahedra() -> Vec<u8> {
    let corners = [Vec3::ZERO, Vec3::Y, Vec3::X, Vec3::Z].into_iter().flat_map(|corner| corner.to_array());
    let numbers: Vec<u8> = corners.flat_map(f32::to_le_bytes).chain([0, 1, 2, 3, 0, 1, 0, 0]).collect();
    glb(MODEL, &numbers)
}

fn glb(text: &str, numbers: &[u8]) -> Vec<u8> {
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let (whole, json, binary) = (length(28 + text.len() + numbers.len()), length(text.len()), length(numbers.len()));
    [b"glTF\x02\0\0\0", &whole[..], &json, b"JSON", text.as_bytes(), &binary, b"BIN\0", numbers].concat()
}

fn main() -> Result<(), Error> {
    let mut world =
        builder().record(true).setting("freeze_after_s", 0.1)?.build(&Scene::parse(SCENE, "small.toml")?)?;
    let wedge = Body::hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    world.add_terrain(&Terrain::mesh([Vec3::ZERO, Vec3::Z, Vec3::X], [[0, 1, 2]]).at([9.0, 0.1, 9.0]))?;
    let hut = world.add_building(&Building::new().member(wedge.clone()).at([-9.0, 0.0, 0.0]))?;
    world.add_building(&Building::from_gltf_bytes(&concave())?.node("L").at([0.0, 0.0, -9.0]))?;
    let (prop, mover) =
        (world.add_prop(&Body::capsule(0.3, 1.0).at([9.0, 1.0, 9.0]))?, world.add_mover(&wedge.mass_kg(80.0))?);
    world.drive(mover, Vec3::X * 0.1, Quat::IDENTITY).and(world.advance(0.04))?;
    world.push(prop, Vec3::Y, Vec3::ONE).and(world.teleport(mover, Vec3::Z * 20.0, Quat::IDENTITY))?;
    world.damage(Vec3::Y, 1.0, 0.5).and(world.set_tier(Tier::LOW)).and(world.step())?;
    let [early, replay] = [world.save_bytes()?, world.replay()?.to_bytes()?];
    world.remove_building(hut).and(world.remove(prop))?;
    (0..30).try_for_each(|_| world.step())?;
    let seeds = [
        ("scene/small", SCENE.into()),
        ("gltf/small", tetrahedra()),
        ("gltf/concave", concave()),
        ("cooked/concave", world.site().cook(&Building::from_gltf_bytes(&concave())?, |_| {})?),
        ("replay/small", replay),
        ("save/early", early),
        ("save/late", world.save_bytes()?),
    ];
    Building::from_gltf_bytes(&tetrahedra()).map(drop)?;
    seeds.into_iter().try_for_each(|(name, bytes)| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
        let written = std::fs::create_dir_all(path.with_file_name("")).and_then(|()| std::fs::write(&path, bytes));
        written.map_err(|error| Error::Write(format!("{}: {error}", path.display())))
    })
}
