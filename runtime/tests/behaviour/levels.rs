//! A level's file as a scene.

use rubble::{Building, Kind, Scene, SceneOptions, Vec3, World};
use serde_json::json;

use crate::meshes::*;
use crate::support::*;

/// Two huts that touch, a crate on one and another beside it, on ground at `ground_m`, all under one root.
fn level(ground_m: f32) -> Vec<u8> {
    let ground = quad([[-40.0, 0.0, -40.0], [-40.0, 0.0, 40.0], [40.0, 0.0, 40.0], [40.0, 0.0, -40.0]].map(Vec3::from));
    let group = |name: &str, x: f32, children: [usize; 2]| {
        (json!({ "name": name, "translation": [x, 0, 0], "children": children }), vec![])
    };
    let (walls, roof) = (|| cuboid([0.0; 3], [4.0, 1.5, 4.0]), || cuboid([0.0, 1.5, 0.0], [4.0, 1.7, 4.0]));
    glb(&[
        (json!({ "name": "Root", "translation": [0, ground_m, 0], "children": [1, 4, 7, 8, 9, 10] }), vec![]),
        group("HutA", 0.0, [2, 3]),
        node("Walls", "brick", walls()),
        node("Roof", "wood", roof()),
        group("HutB", 4.0, [5, 6]),
        node("Walls.001", "brick", walls()),
        node("Roof.001", "wood", roof()),
        node("Plane", "grass", ground),
        node("Crate", "wood", cuboid([1.0, 1.7, 1.0], [2.0, 2.7, 2.0])),
        node(
            "Barrel",
            "steel",
            lathe(&[[0.0, 0.0], [0.3, 0.0], [0.3, 1.0], [0.29, 1.0], [0.29, 0.01], [0.0, 0.01]], 16)
                .into_iter()
                .map(|at| at - Vec3::X * 3.0)
                .collect(),
        ),
        (json!({ "name": "Sun" }), vec![]),
    ])
}

fn names(world: &World) -> Vec<String> {
    world.buildings().into_iter().map(|(_, name)| name).collect()
}

#[test]
fn groups_become_buildings_the_ground_terrain_and_loose_things_props() {
    for (ground_m, name) in [(0.0, "level.glb"), (-5.0, "valley.GLB")] {
        let scene = Scene::find(file(name, &level(ground_m))).unwrap();
        let mut run = Run(one_thread().build(&scene).unwrap());
        let kinds = ["Plane", "Crate", "Barrel"].map(|name| run.0.object(run.0.find(name).unwrap()).unwrap().kind);
        assert_eq!(
            (names(&run.0), kinds),
            (vec!["HutA".to_owned(), "HutB".to_owned()], [Kind::Terrain, Kind::Prop, Kind::Prop])
        );
        assert_eq!((run.0.has_flat_ground(), scene.notes().len()), (ground_m == 0.0, 3));
        // The barrel has the mass of its skin, and not of its hull.
        assert_near(run.0.object(run.0.find("Barrel").unwrap()).unwrap().mass_kg, 162.0, 0.03);
        let report = run.to(4.0);
        assert_eq!((report.members.standing, report.pieces.frozen), (4, 2));
        assert_near(report.buildings["HutA"].outside_load_n, 420.0 * G, 0.01);
    }
}

#[test]
fn a_scene_takes_a_whole_level_or_one_node_of_it() {
    let path = file("street.glb", &level(0.0));
    let text = "format = 1\nseconds = 1\nremove = [{ name = 'HutA.Roof' }, { name = 'Crate' }]
        level = [{ model = 'street.glb', origin = [100, 0, 0], scale = 2 }]
        building = [{ name = 'b', model = 'street.glb', node = 'HutB', materials = { brick = 'timber' } }]";
    let mut run = Run(one_thread().build(&Scene::load(file("street.toml", text.as_bytes())).unwrap()).unwrap());
    assert_eq!(names(&run.0), ["HutA", "HutB", "b"]);
    let weights_n = run.to(0.1).buildings.into_values().map(|building| building.weight_n / f64::from(G));
    weights_n
        .zip([8.0 * 45_600.0, 8.0 * 46_944.0, 27.2 * 420.0])
        .for_each(|(got, expected)| assert_near(got, expected, 0.002));

    let (_, done) = raised(&Building::from_gltf(&path).unwrap());
    assert!(done.notes.iter().any(|note| note.contains("`Plane` is left out")) && done.nodes.len() == 6);
    let error =
        one_thread().empty().unwrap().add_building(&Building::from_gltf(&path).unwrap().node("HutC")).unwrap_err();
    assert!(error.to_string().contains("no node `HutC`; did you mean `Hut"), "{error}");
}

#[test]
fn a_model_whose_parts_are_grouped_is_one_building_that_is_set_down_and_can_be_demolished() {
    let legs = [0.0, 3.7].map(|x| cuboid([x, -2.0, 0.0], [x + 0.3, 1.0, 2.0]));
    let bytes = glb(&[
        (json!({ "name": "Legs", "children": [1, 2] }), vec![]),
        node("Left", "", legs[0].clone()),
        node("Right", "", legs[1].clone()),
        (json!({ "name": "Top", "children": [4, 5] }), vec![]),
        node("Slab", "", cuboid([0.0, 1.0, 0.0], [4.0, 1.2, 2.0])),
        node("Vent", "", cuboid([1.0, 1.3, 1.0], [1.5, 1.8, 1.5])),
    ]);
    let mut options = SceneOptions::default();
    (options.scale, options.demolish, options.material) = (Some(2.0), true, Some("brick".to_owned()));
    let scene = Scene::find_with(file("gate.glb", &bytes), &options).unwrap();
    assert!(scene.notes()[0].contains("y = -4.00 m") && scene.seconds() >= 30.0);
    let mut run = Run(one_thread().build(&scene).unwrap());
    let before = run.to(0.9);
    assert_eq!((names(&run.0), before.members.standing), (vec!["gate".to_owned()], 4));
    assert_near(before.mass_kg.standing, 8.0 * 5.325 * 1900.0, 0.002);
    assert_eq!(run.to(1.5).members.standing, 0);
    assert!(Scene::find_with("two-bay-office", &options).unwrap_err().cause.contains("are for a model"));
}
