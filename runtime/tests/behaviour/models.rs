//! Reading glTF.

use rubble::{Building, Error, Scene, Vec3, World};
use serde_json::{Value, json};

use crate::meshes::{binary, embedded, file, prism};
use crate::support::*;

/// Mesh 0 is a unit cube of steel, 1 a wedge, 2 an L, and 3 a flat triangle. Accessor 4 has three translations.
fn model(nodes: Value) -> (Value, Vec<u8>) {
    let lists = [
        prism(&[[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]),
        prism(&[[0.0, 0.0], [3.0, 0.0], [0.0, 3.0]]),
        prism(&[[0.0, 0.0], [4.0, 0.0], [4.0, 1.0], [1.0, 1.0], [1.0, 4.0], [0.0, 4.0]]),
        vec![Vec3::ZERO, Vec3::X, Vec3::Y],
        [0.5, 1.5, 2.5].map(|y| Vec3::Y * y).into(),
    ];
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    for list in &lists {
        accessors.push(json!({ "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": "VEC3", "count": list.len() }));
        bytes.extend(list.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
    }
    let mut meshes: Vec<_> =
        (0..4).map(|mesh| json!({ "primitives": [{ "attributes": { "POSITION": mesh } }] })).collect();
    meshes[0]["primitives"][0]["material"] = 0.into();
    let root = json!({
        "asset": { "version": "2.0" }, "nodes": nodes, "meshes": meshes, "accessors": accessors,
        "materials": [{ "name": "Steel.001" }], "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "byteLength": bytes.len() }],
    });
    (root, bytes)
}

fn raise(bytes: &[u8]) -> Result<World, Error> {
    let mut world = one_thread().empty()?;
    world.add_building(&Building::from_gltf_bytes(bytes)?.named("m")).map(|_| world)
}

#[test]
fn nested_mirrored_and_instanced_nodes_are_where_the_model_puts_them() {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let world = raise(&embedded(model(json!([
        { "translation": [10, 0, 0], "rotation": [0, half, 0, half], "children": [1] },
        { "name": "post", "mesh": 0, "translation": [2, 1.5, 0], "scale": [1, 3, 0.5] },
        { "name": "wedge", "mesh": 1 },
        { "name": "wedge", "mesh": 1, "matrix": [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] },
        { "name": "stack", "mesh": 0, "translation": [0, 0, 9], "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 4 } } } },
    ]))))
    .unwrap();
    for (name, center, kg) in [
        ("m.post", [10.0, 1.5, -2.0], 1.5 * 7850.0),
        ("m.wedge", [1.0, 1.0, 0.0], 4.5 * 2400.0),
        ("m.wedge#2", [-2.0, 1.0, 0.0], 9.0 * 2400.0),
        ("m.stack.2", [0.0, 2.5, 9.0], 7850.0),
    ] {
        let object = world.object(world.find(name).unwrap()).unwrap();
        assert!(object.position.abs_diff_eq(center.into(), 1e-3), "{name}: {object:?}");
        assert_near(object.mass_kg, kg, 1e-3);
        assert!(world.mesh(object.id).unwrap().iter().all(|&[a, b, c]| (b - a).cross(c - a).dot(a) > 0.0));
    }
    assert_eq!(world.check(world.buildings()[0].0).unwrap(), Default::default());
    assert_in_balance(&world.report());
}

#[test]
fn a_games_own_file_system_is_asked_for_a_models_buffers() {
    let read = |uri: &str| {
        let (mut root, bytes) = model(json!([{ "mesh": 1 }]));
        root["buffers"][0]["uri"] = uri.into();
        let find = |name: &str| (name == "data/my numbers.bin").then(|| bytes.clone());
        Building::from_gltf_files(root.to_string().as_bytes(), |name| {
            find(name).ok_or(std::io::ErrorKind::NotFound.into())
        })
    };
    let whole = Building::from_gltf_bytes(&binary(model(json!([{ "mesh": 1 }]))));
    assert_eq!(read("data/my%20numbers.bin").unwrap(), whole.unwrap());
    for (uri, cause) in [("other.bin", "cannot be read"), ("/my%20numbers.bin", "nor a file beside it")] {
        let error = read(uri).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(".bin"), "{error}");
    }
}

#[test]
fn the_three_forms_of_file_read_alike_from_a_scene_beside_them() {
    let made = || model(json!([{ "mesh": 1 }, { "mesh": 0, "translation": [-0.5, 2, 0] }]));
    let (mut root, bytes) = made();
    root["buffers"][0]["uri"] = "my%20numbers.bin".into();
    file("my numbers.bin", &bytes);
    let marked = format!("\u{feff}{root:#}").replace('\n', "\r\n");
    for (name, bytes) in [("a b.gltf", embedded(made())), ("é.GLB", binary(made())), ("c.gltf", marked.into())] {
        file(name, &bytes);
        let path = file(
            "scene.toml",
            format!(
                "format = 1\nseconds = 1\nwatch = [\"b.node1\"]\nbuilding = [{{ name = \"b\", model = {name:?} }}]"
            )
            .as_bytes(),
        );
        let report = Run(one_thread().build(&Scene::load(path).unwrap()).unwrap()).to(0.2);
        assert!(report.members.standing == 2 && report.loads("b.node1").utilization > 0.0);
    }
}

#[test]
fn a_bad_model_is_refused_with_its_node_and_cause() {
    let edited = |pointer: &str, value: Value| {
        let (mut root, bytes) = model(json!([{ "name": "Wall", "mesh": 0, "scale": [1, 1, 1], "children": [] }]));
        *root.pointer_mut(pointer).unwrap() = value;
        embedded((root, bytes))
    };
    for (bytes, cause) in [
        (edited("/nodes/0/mesh", 9.into()), "there is no mesh 9"),
        (edited("/nodes/0/scale", json!([0, 0, 0])), "`Wall` is left out: it is too small"),
        (edited("/nodes/0/scale/1", 1e9.into()), "must be from -5000"),
        (edited("/nodes/0/children", json!([0])), "no node with a mesh"),
        (
            edited("/nodes", json!([{ "children": [1] }, { "name": "loop", "children": [1] }])),
            "`loop`: it has two parents",
        ),
        (edited("/accessors/0/count", 9999.into()), "past the end"),
        (edited("/accessors/0/count", u64::MAX.into()), "past the limit"),
        (edited("/accessors/0/byteOffset", u64::MAX.into()), "past the end"),
        (edited("/accessors/0/type", "VEC2".into()), "accessor 0 must have 3"),
        (edited("/meshes/0/primitives/0/attributes/POSITION", 77.into()), "there is no accessor 77"),
        (edited("/asset/version", "1.0".into()), "not glTF 2"),
        (br#"{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":3}],"bufferViews":[{"buffer":0,"byteLength":36}],"buffers":[{"byteLength":36,"uri":"/x"}]}"#.into(), "beside it"),
        (
            br#"{"asset":{"version":"2.0"},"extensionsRequired":["KHR_materials_sheen","VENDOR_folded"]}"#.into(),
            "needs the extension `VENDOR_folded`",
        ),
        (b"glTF\x02\0\0\0\x03\0\0\0".into(), "its header"),
        (b"[".repeat(100_000), "is not glTF 2"),
    ] {
        let error = raise(&bytes).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(cause), "{cause}: {error}");
    }
}

#[test]
fn every_fault_of_a_model_is_given_at_once() {
    let nodes = json!([{ "name": "A", "mesh": 8 }, { "mesh": 0 }, { "name": "B", "mesh": 0, "extras": { "mass": -1 } }, { "name": "C", "mesh": 9 }]);
    let said = raise(&embedded(model(nodes))).unwrap_err().to_string();
    assert_eq!(said.lines().count(), 3);
    assert!(
        ["`A`: there is no mesh 8", "`B`: its `mass` must be from", "`C`: there is no mesh 9"]
            .iter()
            .all(|fault| said.contains(fault)),
        "{said}"
    );
}

#[test]
fn what_the_format_allows_opens() {
    let (mut root, mut bytes) = model(json!([
        { "name": "bar", "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "ROTATION": 5, "SCALE": 6 } } } },
        { "name": "hidden", "mesh": 0, "scale": [0, 0, 0] },
        { "name": "wire", "mesh": 3 },
    ]));
    // A quarter turn about y in normalised shorts, and a scale in plain bytes.
    for (kind, shape, normalized, numbers) in
        [(5122, "VEC4", true, vec![0, 0, 0x82, 0x5a, 0, 0, 0x82, 0x5a]), (5121, "VEC3", false, vec![4, 1, 2, 0])]
    {
        let accessor = json!({ "bufferView": 0, "byteOffset": bytes.len(), "componentType": kind, "type": shape, "normalized": normalized, "count": 1 });
        root["accessors"].as_array_mut().unwrap().push(accessor);
        bytes.extend(numbers);
    }
    root["bufferViews"][0]["byteLength"] = bytes.len().into();
    root["meshes"][3]["primitives"][0]["mode"] = 1.into();
    root["scenes"] = json!([{ "name": "Empty" }, { "nodes": [0, 1, 2] }]);
    root["animations"] = json!([{ "samplers": [], "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] }]);
    root["extensionsRequired"] =
        json!(["KHR_mesh_quantization", "KHR_texture_basisu", "EXT_lights_ies", "VENDOR_materials_fur"]);
    let world = raise(&binary((root, bytes))).unwrap();
    assert!(extents(&world, world.find("m.bar.0").unwrap()).abs_diff_eq(Vec3::new(2.0, 1.0, 4.0), 1e-3));
    let notes = world.preparation(world.buildings()[0].0).unwrap().notes;
    assert!(
        ["`hidden` is left out", "`wire` is left out"].iter().all(|said| notes.iter().any(|note| note.contains(said))),
        "{notes:?}"
    );
}

/// The built-in house, packed by gltfpack 1.3.0 (`-cc -kn -km -ke`) and by gltf-pipeline 4.3.1 (`-d`, 16 bits).
#[test]
fn meshopt_and_draco_give_the_house_that_was_packed() {
    let plain = raise(include_bytes!("../../scenes/house.glb")).unwrap().report();
    for packed in [&include_bytes!("../fixtures/house-meshopt.glb")[..], include_bytes!("../fixtures/house-draco.glb")]
    {
        let report = raise(packed).unwrap().report();
        assert_near(report.mass_kg.standing, plain.mass_kg.standing, 0.003);
        assert_near(report.buildings["m"].max_utilization, plain.buildings["m"].max_utilization, 0.1);
        // Damage anywhere in a stream is refused or read as some other shape, and never fails the runtime.
        for at in (packed.len() * 2 / 3..packed.len()).step_by(197) {
            let damaged = [&packed[..at], &[!packed[at]], &packed[at + 1..]].concat();
            assert!(Building::from_gltf_bytes(&damaged).err().is_none_or(|error| error.is_bad_input()));
        }
    }
}

#[test]
fn a_fallback_material_serves_for_those_that_are_not_known() {
    let (mut root, bytes) = model(json!([{ "mesh": 0, "translation": [0, 0.5, 0] }]));
    root["materials"][0]["name"] = "Ivy".into();
    let mut world = one_thread().empty().unwrap();
    world.add_building(&Building::from_gltf_bytes(&binary((root, bytes))).unwrap().material("brick")).unwrap();
    assert_near(world.report().mass_kg.standing, 1900.0, 1e-4);
}

#[test]
fn the_arch_bridge_stands_evenly_and_falls_when_it_is_cut() {
    let mut run = Run(one_thread().build(&Scene::builtin("arch-bridge").unwrap()).unwrap());
    assert_eq!(run.0.check(run.0.buildings()[0].0).unwrap(), Default::default());
    let reactions =
        ["east", "west"].map(|side| run.0.member_loads(run.0.find(&format!("bridge.{side}.pier")).unwrap()).unwrap());
    assert_near(reactions[0].ground_reaction_n, reactions[1].ground_reaction_n, 0.01);
    let before = run.to(0.9);
    assert_in_balance(&before);
    let after = hurry(&mut run.0, 6.0);
    assert!(before.members.detached == 0 && after.members.detached > after.members.total / 2 && after.ledger.lost == 0);
}

#[test]
fn a_check_lists_floating_overlapping_and_overloaded_members() {
    let world = Run::new(
        r#"building = [{ member = [
            { name = "post", center = [0, 2, 0], size = [1, 4, 1] },
            { name = "arm", center = [10.5, 3.9, 0], size = [20, 0.2, 0.2] },
            { name = "stub", center = [-0.75, 1, 0], size = [1, 0.4, 0.5] },
            { name = "cloud", center = [0, 9, 0], size = [1, 1, 1] },
        ] }]"#,
    )
    .0;
    let (check, id) = (world.check(world.buildings()[0].0).unwrap(), |name| world.find(name).unwrap());
    assert!(!check.stands() && check.floating == [id("cloud")]);
    assert!(
        matches!(check.overloaded[..], [(arm, share)] if arm == id("arm") && (share - 9.42).abs() < 0.1),
        "{check:?}"
    );
    assert!(
        matches!(check.overlapping[..], [(pair, m3)] if pair == [id("post"), id("stub")] && (m3 - 0.05).abs() < 1e-3)
    );
}
