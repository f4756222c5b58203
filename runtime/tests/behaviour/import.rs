//! Artists' meshes keep their shape, openings and mass as members.

use rubble::{Building, Quat, Scene, Vec3, World};
use serde_json::json;

use crate::meshes::*;
use crate::support::*;

const HOUSE: &[u8] = include_bytes!("../../scenes/house.glb");

fn kg(world: &World) -> f64 {
    world.report().mass_kg.created
}

#[track_caller]
fn assert_sound(world: &World) {
    let check = world.check(world.buildings()[0].0).unwrap();
    assert!(check.stands(), "{check:?}");
    assert_in_balance(&world.report());
}

/// 9 m by 3 m by 0.3 m, with a door at x = 1.5 and windows at 4.5 and 7.5. It has 6.48 m³.
fn wall() -> Mesh {
    let xs = [0.0, 1.0, 2.0, 4.0, 5.0, 6.5, 8.5, 9.0];
    cells([&xs, &[0.0, 1.0, 2.1, 3.0], &[0.0, 0.3]], |[x, y, _]| !matches!((x, y), (1, 0 | 1) | (3 | 5, 1)))
}

#[test]
fn a_wall_keeps_its_door_and_windows_however_it_is_turned_in_its_mesh() {
    for turn in [0.0, 0.5, 2.2].map(Quat::from_rotation_y) {
        let mesh = wall().into_iter().map(|corner| turn * corner + Vec3::X * 300.0).collect();
        let (world, done) = raised(&modelled(&[node("Wall", "brick", mesh)]));
        assert_near(kg(&world), 6.48 * 1900.0, 0.002);
        assert!(done.nodes[0].members.len() <= 12 && done.nodes[0].shape_error_m < 0.005, "{done:?}");
        for (x, y) in (0..90).flat_map(|x| (0..30).map(move |y| (x as f32 / 10.0 + 0.05, y as f32 / 10.0 + 0.05))) {
            let is_window = (1.0..2.1).contains(&y) && ((4.0..5.0).contains(&x) || (6.5..8.5).contains(&x));
            let is_open = is_window || (y < 2.1 && (1.0..2.0).contains(&x));
            let met = distance(&world, turn * Vec3::new(x, y, -1.0) + Vec3::X * 300.0, turn * Vec3::Z);
            assert!(met.map_or(is_open, |met| !is_open && (met - 1.0).abs() < 0.005), "{met:?} at {x}, {y}");
        }
        assert_sound(&world);
    }
}

#[test]
fn an_i_beam_a_pipe_and_a_chimney_keep_their_sections_and_their_mass() {
    let section = [-0.15, -0.005, 0.005, 0.15];
    let post = cells([&section, &[0.0, 4.0], &[-0.15, -0.135, 0.135, 0.15]], |[x, _, z]| x == 1 || z != 1);
    let (world, done) = raised(&modelled(&[node("Post", "steel", post)]));
    assert_near(kg(&world), (0.009 + 0.0027) * 4.0 * 7850.0, 0.002);
    assert_eq!(done.nodes[0].members.len(), 3);
    assert_within(distance(&world, [-1.0, 2.0, 0.0], Vec3::X).unwrap(), 0.995, 0.002);

    // A polygon of 32 sides has this share of its circle's area.
    let ring_m2 = |outer: f64, inner: f64| 0.99359 * std::f64::consts::PI * (outer * outer - inner * inner);
    let tube = |outer: f32, inner: f32, height: f32| {
        lathe(&[[inner, 0.0], [outer, 0.0], [outer, height], [inner, height], [inner, 0.0]], 32)
    };
    let (world, done) = raised(&modelled(&[node("Pipe", "steel", tube(0.05, 0.045, 3.0))]));
    assert_near(kg(&world), ring_m2(0.05, 0.045) * 3.0 * 7850.0, 0.005);
    assert_eq!(done.nodes[0].members.len(), 1);

    for (material, kg_m3, outer, inner) in [("brick", 1900.0, 2.0, 1.5), ("steel", 7850.0, 1.0, 0.99)] {
        let (world, done) = raised(&modelled(&[node("Chimney", material, tube(outer, inner, 30.0))]));
        assert_near(kg(&world), ring_m2(outer.into(), inner.into()) * 30.0 * kg_m3, 0.005);
        assert_eq!(distance(&world, [0.0, 40.0, 0.0], Vec3::NEG_Y), None);
        // Some rays run right along the seams between members.
        let seams = (0..32).map(|at| std::f32::consts::TAU * at as f32 / 32.0);
        for heading in (0..40).map(|at| at as f32).chain(seams).map(|angle| Quat::from_rotation_y(angle) * Vec3::X) {
            assert_within(distance(&world, [0.0, 11.0, 0.0], heading).unwrap(), inner, 0.06);
        }
        assert!(done.nodes[0].members.len() < 250);
        assert_sound(&world);
    }
}

#[test]
fn open_inverted_and_carelessly_wound_meshes_are_the_solids_that_they_look_like() {
    let steps = cells([&[0.0, 1.0, 2.0], &[0.0, 0.5, 1.0], &[0.0, 1.0]], |[x, y, _]| y <= x);
    let mut careless = steps.clone();
    careless.chunks_mut(3).step_by(5).for_each(|corners| corners.swap(0, 1));
    let doubled = [&steps[..], &steps].concat();
    for mesh in [without(&steps, |corner| corner.y == 0.0), steps.iter().rev().copied().collect(), careless, doubled] {
        let (world, _) = raised(&modelled(&[node("Steps", "concrete", mesh)]));
        assert_near(kg(&world), 1.5 * 2400.0, 0.005);
        assert_within(distance(&world, [0.5, 2.0, 0.5], Vec3::NEG_Y).unwrap(), 1.5, 0.005);
    }
    let cavity = cuboid([0.2; 3], [1.8; 3]).into_iter().rev();
    let (world, _) =
        raised(&modelled(&[node("Vault", "concrete", cuboid([0.0; 3], [2.0; 3]).into_iter().chain(cavity).collect())]));
    assert_near(kg(&world), (8.0 - 4.096) * 2400.0, 0.005);
}

#[test]
fn parts_that_overlap_weigh_once_in_one_mesh_or_in_several() {
    let parts = [
        cuboid([0.0; 3], [4.0, 3.0, 0.4]),
        cuboid([1.0, 0.0, -2.0], [1.4, 2.0, 2.0]),
        cuboid([2.0, 1.0, 0.1], [2.2, 1.2, 0.3]),
    ];
    let several =
        ["Wall", "Cross", "Lost"].into_iter().zip(parts.clone()).map(|(name, mesh)| node(name, "concrete", mesh));
    for nodes in [vec![node("Soup", "concrete", parts.concat())], several.collect()] {
        let (world, done) = raised(&modelled(&nodes));
        assert_near(kg(&world), (4.8 + 3.2 - 0.32) * 2400.0, 0.002);
        assert_eq!(world.check(world.buildings()[0].0).unwrap(), Default::default());
        assert_eq!(done.notes.iter().any(|note| note.contains("`Lost` is left out: it lies inside")), nodes.len() > 1);
    }
}

#[test]
fn a_skin_becomes_walls_round_its_openings_and_a_block_is_hollowed_on_request() {
    let planes: [&[f32]; 3] = [&[0.0, 3.0, 4.0, 8.0], &[0.0, 2.0, 4.0], &[0.0, 6.0]];
    let block = cells(planes, |_| true);
    let is_door = |corner: Vec3| corner.z == 0.0 && corner.y <= 2.0 && (3.0..=4.0).contains(&corner.x);
    let skin = without(&without(&block, is_door), |corner| corner.y == 0.0);
    let (world, done) = raised(&modelled(&[node("Skin", "concrete", skin)]));
    assert_near(kg(&world), (192.0 - 7.6 * 5.6 * 3.8 - 0.4) * 2400.0, 0.005);
    assert_within(distance(&world, [3.5, 1.0, -1.0], Vec3::Z).unwrap(), 6.8, 0.005);
    assert!(done.notes[0].contains("became sheets"));
    assert_sound(&world);

    let building = modelled(&[node("Block", "concrete", block)]);
    let (world, done) = raised(&building);
    assert!(done.notes[0].contains("`Block` is a solid block 4.0 m thick") && world.report().members.total == 1);
    let (world, _) = raised(&building.clone().hollow(0.25));
    assert_near(kg(&world), (192.0 - 7.5 * 5.5 * 3.5) * 2400.0, 0.005);
    assert_within(distance(&world, [-1.0, 1.0, 1.0], Vec3::X).unwrap(), 1.0, 0.005);
    assert_sound(&world);
    assert_near(kg(&raised(&building.scale(0.1).hollow(0.25)).0), 0.192 * 2400.0, 0.005);
}

#[test]
fn thin_panes_and_flat_sheets_are_members() {
    let sheet = quad([[4.0, 1.0, 0.1], [5.0, 1.0, 0.1], [5.0, 2.1, 0.1], [4.0, 2.1, 0.1]].map(Vec3::from));
    let both_sides: Mesh = sheet.iter().chain(sheet.iter().rev()).copied().collect();
    let panes =
        [(cuboid([4.0, 1.0, 0.1], [5.0, 2.1, 0.104]), 0.004), (cuboid([4.0, 1.0, 0.1], [5.0, 2.1, 0.101]), 0.001)];
    for (pane, thickness_m) in panes.into_iter().chain([(sheet, 0.006), (both_sides, 0.006)]) {
        let (world, _) = raised(&modelled(&[node("Wall", "brick", wall()), node("Pane", "M_Glass", pane)]));
        assert_near(world.object(world.find("m.Pane").unwrap()).unwrap().mass_kg, 1.1 * thickness_m * 2500.0, 0.01);
        assert_within(distance(&world, [4.5, 1.5, -1.0], Vec3::Z).unwrap(), 1.1, 0.007);
        assert_sound(&world);
    }
}

#[test]
fn materials_go_by_their_words_the_table_or_the_building() {
    let names =
        ["M_Brick_Red", "OakPlanks.001", "rusty METAL", "M_Mud_Brick_02", "Glass_Dirty", "colormap", "Steal", "M_Wood"];
    let cube = |at: usize| cuboid([2.0 * at as f32, 0.0, 0.0], [2.0 * at as f32 + 0.5, 0.5, 0.5]);
    let nodes: Vec<_> = names.iter().enumerate().map(|(at, name)| node(name, name, cube(at))).collect();
    let mut world = one_thread().empty().unwrap();
    world.define_material("mud brick", Default::default()).unwrap();
    let building = modelled(&nodes).material("timber").map_material("m_wood", "steel").map_material("M_Wod", "steel");
    let id = world.add_building(&building).unwrap();
    let became = names.map(|name| {
        world.materials()[world.object(world.find(&format!("m.{name}")).unwrap()).unwrap().material].clone()
    });
    assert_eq!(became, ["brick", "timber", "steel", "mud brick", "glass", "timber", "timber", "steel"]);
    let notes = world.preparation(id).unwrap().notes.join("\n");
    for said in [
        "`colormap` names none",
        "building's, timber; did you mean `steel`?",
        "no such material; did you mean `M_Wood`?",
    ] {
        assert!(notes.contains(said), "{notes}");
    }
    assert!(
        world
            .add_building(&building.named("n").map_material("x", "stele"))
            .unwrap_err()
            .to_string()
            .contains("`steel`")
    );
}

#[test]
fn a_mesh_is_split_by_its_materials_but_not_by_its_paint() {
    let pier = cells([&[0.0, 1.0], &[0.0, 2.0, 3.0], &[0.0, 1.0]], |_| true);
    let (lower, upper) = (without(&pier, |corner| corner.y >= 2.0), without(&pier, |corner| corner.y <= 2.0));
    let stacked = [cuboid([0.0; 3], [1.0, 2.0, 1.0]), cuboid([0.0, 2.0, 0.0], [1.0, 3.0, 1.0])];
    for [lower, upper] in [[lower, upper], stacked] {
        let (world, _) = raised(&modelled(&[(json!({}), vec![("brick", lower), ("wood", upper)])]));
        assert_near(kg(&world), 2.0 * 1900.0 + 420.0, 0.002);
    }
    let (sides, top) = (
        without(&pier, |corner| corner.y == 3.0),
        pier.chunks(3).filter(|corners| corners.iter().all(|at| at.y == 3.0)),
    );
    let (world, _) =
        raised(&modelled(&[(json!({}), vec![("brick", sides), ("wood", top.flatten().copied().collect())])]));
    assert_near(kg(&world), 3.0 * 1900.0, 0.002);
}

#[test]
fn collision_proxies_stand_for_their_node() {
    let (world, done) = raised(&modelled(&[
        node("UCX_Wall_01", "", cuboid([0.0; 3], [4.0, 3.0, 0.3])),
        node("Wall", "brick", wall()),
        node("UCX_Wall.002", "", cuboid([4.0, 0.0, 0.0], [9.0, 3.0, 0.3])),
    ]));
    assert_eq!((world.find_all("m.Wall").len(), world.report().members.total, done.nodes.len()), (2, 2, 1));
    assert_near(kg(&world), 8.1 * 1900.0, 0.002);
    assert!(done.notes[0].contains("collision proxies"));
}

#[test]
fn extras_set_material_and_mass_and_make_parts_unbreakable_ignored_or_gas_lines() {
    let at = |x: f32| vec![("brick", cuboid([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]))];
    let building = modelled(&[
        (
            json!({ "name": "Pair", "children": [1, 2], "extras": { "mass_kg": 100, "rubble_material": "Steel" } }),
            vec![],
        ),
        (json!({ "name": "A" }), at(0.0)),
        (json!({ "name": "B", "extras": { "Unbreakable": 1, "lod": [1] } }), at(2.0)),
        (json!({ "name": "Decal", "extras": { "ignore": true } }), at(4.0)),
        (json!({ "name": "Pipe", "extras": { "gas line": "yes", "material": 3 } }), at(6.0)),
    ]);
    let mut world = one_thread().setting("gas_chance", 1.0).unwrap().empty().unwrap();
    let id = world.add_building(&building).unwrap();
    let object = world.object(world.find("m.A").unwrap()).unwrap();
    assert_eq!((object.mass_kg, &*world.materials()[object.material], world.find("m.Decal")), (50.0, "steel", None));
    assert!(world.preparation(id).unwrap().notes.iter().any(|note| note.contains("`Pipe`: its property `material`")));
    world.charge([3.0, 0.5, 0.5], 6.0, 5.0, 0.0).unwrap();
    let mut run = Run(one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap());
    let report = run.to(4.0);
    assert_eq!((report.members.standing, run.0.object(run.0.find("m.B").unwrap()).is_ok()), (1, true));
    assert!(report.explosions.iter().any(|explosion| explosion.cause == rubble::Cause::GasLine));
}

#[test]
fn a_nodes_name_finds_watches_and_removes_all_that_was_made_of_it() {
    let bytes = glb(&[node("Wall", "brick", wall()), node("Shed", "brick", cuboid([0.0, 0.0, 5.0], [1.0, 1.0, 6.0]))]);
    let (first, _) = raised(&Building::from_gltf_bytes(&bytes).unwrap().named("m"));
    let mut world = one_thread().load_bytes(&first.save_bytes().unwrap()).unwrap();
    let all = world.find_all("m.Wall");
    assert!(all.len() > 4 && all == first.find_all("m.Wall") && world.find("m.Wall") == Some(all[0]));
    assert_eq!((world.name(all[1]).unwrap(), world.find_all("m.Wall/1")), ("m.Wall/1".to_owned(), vec![all[1]]));
    world.remove(all[0]).unwrap();
    assert_eq!((world.objects().len(), world.validate()), (1, Ok(())));

    file("named.glb", &bytes);
    let text = "format = 1\nseconds = 1\nwatch = ['m.Wall']\nremove = [{ at_s = 0.1, name = 'm.Wall' }]\nbuilding = [{ name = 'm', model = 'named.glb' }]";
    let report = Run(one_thread().build(&Scene::load(file("named.toml", text.as_bytes())).unwrap()).unwrap()).to(0.3);
    assert_eq!((report.members.standing, report.named.len()), (1, all.len()));
    assert_near(report.mass_kg.removed, 6.48 * 1900.0, 0.002);
}

#[test]
fn parts_that_are_a_centimetre_out_of_place_change_little() {
    let segment = |ring: u32, side: u32| {
        let turn = Quat::from_rotation_y(std::f32::consts::TAU * side as f32 / 12.0);
        let corner = |at: Vec3| {
            let heading = Quat::from_rotation_y(-at.z * std::f32::consts::TAU / 12.0);
            turn * heading * Vec3::new(1.5 + 0.5 * at.x, 2.0 * (at.y + ring as f32), 0.0)
        };
        cuboid([0.0; 3], [1.0; 3]).into_iter().map(corner).collect::<Mesh>()
    };
    let chimney = |most_m: f32, seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut placed = |mesh| {
            (json!({ "translation": ([(); 3].map(|()| (2.0 * random.f32() - 1.0) * most_m)) }), vec![("brick", mesh)])
        };
        let (world, _) = raised(&modelled(&(0..120).map(|at| placed(segment(at / 12, at % 12))).collect::<Vec<_>>()));
        assert_sound(&world);
        (world.report().buildings["m"].max_utilization, kg(&world))
    };
    let (exact, exact_kg) = chimney(0.0, 0);
    assert_near(exact, 1900.0 * G * 20.0 / 7e6, 0.1);
    for (utilization, kg) in (0..4).map(|seed| chimney(0.01, seed)) {
        assert_near(utilization, exact, 0.3);
        assert_near(kg, exact_kg, 0.015);
    }
}

#[test]
fn reinforcing_strengthens_only_the_overloaded_and_ties_on_what_floats() {
    let building = modelled(&[
        node("Post", "concrete", cuboid([0.0, 0.1, 0.0], [1.0, 4.0, 1.0])),
        node("Arm", "concrete", cuboid([1.0, 3.8, 0.4], [13.0, 4.0, 0.6])),
        node("Lamp", "concrete", cuboid([-0.4, 3.0, 0.4], [-0.2, 3.2, 0.6])),
    ]);
    let (world, done) = raised(&building);
    assert!(world.check(world.buildings()[0].0).unwrap().floating.len() == 3 && done.tied.is_empty());
    let (world, done) = raised(&building.reinforce(true));
    assert!(matches!(done.reinforced[..], [(1, factor)] if (5.0..6.0).contains(&factor)), "{done:?}");
    let tied: Vec<_> = done.tied.iter().map(|&(member, to, gap_m)| (member, to, (gap_m * 100.0).round())).collect();
    assert_eq!(tied, [(0, None, 10.0), (2, Some(0), 20.0)]);
    assert_sound(&world);
    assert_eq!(Run(world).to(1.0).members.detached, 0);
}

#[test]
fn the_house_stands_on_its_own_materials_falls_when_it_is_cut_and_freezes() {
    let (world, done) = raised(&Building::from_gltf_bytes(HOUSE).unwrap());
    assert!(done.nodes.iter().all(|node| node.shape_error_m < 0.02 && node.mass_error.abs() < 0.01), "{done:?}");
    assert_sound(&world);
    let mut run = Run(one_thread().build(&Scene::builtin("house").unwrap()).unwrap());
    let before = run.to(0.9);
    assert!(before.members.detached == 0 && before.members.total < 150);
    let after = hurry(&mut run.0, 20.0);
    assert!(after.mass_kg.standing < 100.0 && after.pieces.center_of_mass[1] < 1.5, "{after:?}");
    assert!(after.pieces.frozen > 150 && after.pieces.loose < after.pieces.frozen / 10, "{:?}", after.pieces);
}

/// The file is the fuzzer's: its own seed, with corners moved until faces pass through each other.
#[test]
fn a_mesh_that_can_be_cut_without_end_is_cooked_and_opens_again() {
    let tangled = Building::from_gltf_bytes(include_bytes!("../fixtures/tangled.glb")).unwrap();
    let mut world = one_thread().empty().unwrap();
    let cooked = world.site().cook(&tangled, |_| {}).unwrap();
    world.add_building(&Building::from_cooked_bytes(&cooked).unwrap()).unwrap();
    assert!((3..2_000).contains(&world.report().members.total));
}
