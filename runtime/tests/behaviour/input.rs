//! Scenes and settings that must be refused, and ordinary ones that must not.

use rubble::{Body, Building, Error, Event, Material, Quat, Rules, Scene, Terrain, Tier, Vec3, World};

use crate::support::*;

#[test]
fn a_bad_scene_is_refused_with_its_line_and_cause() {
    let piece = "[[piece]]\ncenter = [0, 1, 0]\nsize = [1, 1, 1]";
    let heap = "[[heap]]\ncenter = [0, 5, 0]\nsize = [9, 9, 9]";
    let frame = "[[building]]\nname = \"b\"\nframe = { bay_m = [6, 6], storey_m = 3";
    let cases = [
        (format!("{piece}\nvelocty = [0, 1, 0]"), 6, "did you mean `velocity`"),
        (format!("{piece}\nvelocity = [0, nan, 0]"), 6, "`velocity` must be a finite number"),
        (format!("{piece}\nvelocity = [0, 1]"), 6, "must have 3 numbers"),
        (format!("{piece}\nmass_kg = \"5\""), 6, "`mass_kg` must be a number"),
        (format!("{piece}\nmaterial = \"concret\""), 6, "did you mean `concrete`"),
        (format!("{piece}\nat_s = -1"), 6, "`at_s` must be from 0"),
        (format!("{piece}\nname = \"a\"\n{piece}\nname = \"a\""), 7, "`a` is used twice"),
        (format!("{piece}\nname = \"a\"\nat_s = 2\n[[remove]]\nname = \"a\""), 9, "before it appears"),
        (piece.replace("[1, 1, 1]", "[1, 0, 1]"), 5, "`size` must be from 0.01"),
        (piece.replace("size = [1, 1, 1]", ""), 3, "a piece needs `size`"),
        (piece.replace("[[piece]]", "[piece]"), 3, "write `[[piece]]`"),
        (format!("{heap}\npiece_m = [1, 2]\ncount = 2000000000"), 7, "`count` must be from 0 to the limit"),
        (format!("{heap}\npiece_m = [2, 1]\ncount = 2"), 6, "the smaller first"),
        (format!("{frame}, bays = [900, 900], storeys = 900 }}"), 5, "past the limit"),
        (format!("{frame}, bays = [1, 1.5], storeys = 1 }}"), 5, "`bays` must be a whole number"),
        (
            format!("watch = [\"b.slab.0.0.1\"]\n{frame}, bays = [1, 1], storeys = 1 }}"),
            3,
            "did you mean `b.slab.0.0.0`",
        ),
        ("[[remove]]\nname = \"ghost\"".to_owned(), 4, "nothing is named `ghost`"),
        ("[[building]]\nname = \"empty\"".to_owned(), 3, "needs a `frame`"),
        ("[material.mud]\nfriction = 7".to_owned(), 4, "`friction` must be from 0 to 2"),
        ("\nseed = = 3".to_owned(), 4, ""),
        ("seed =\u{a0}3".to_owned(), 3, "U+00A0"),
        (format!("{piece}\nname = “a”"), 6, "U+201C"),
        ("[[terrain]]\ncell_m = [1, 1]\nheights = [\n[0, 0],\n[0],\n]".to_owned(), 7, "this row of `heights` has 1"),
        ("[[terrain]]\nvertices = [[0, 0, 0]]\ntriangles = [[0, 1, 2]]".to_owned(), 3, "names vertex 1"),
        ("[[building]]\nmodel = \"none.glb\"".to_owned(), 4, "none.glb: cannot be read"),
    ];
    for (body, line, cause) in cases {
        let error = Scene::parse(&format!("format = 1\nseconds = 1\n{body}"), "bad.toml").unwrap_err().to_string();
        assert!(error.starts_with(&format!("bad.toml:{line}: ")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_newer_format_is_named_before_its_unknown_keys() {
    let error = Scene::parse("seconds = 1\nformat = 2\nwind = 3", "new.toml").unwrap_err();
    assert!(error.line == Some(2) && error.cause.contains("format 2 is newer"), "{error}");
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let text = "format = 1\nseconds = 1\n[[piece]]\nname = \"Träger\"\ncenter = [0, 1, 0]\nsize = [1, 1, 1]\nmaterial = \"Steel\"\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("as saved é.toml");
    for bytes in
        [text.into(), windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        std::fs::write(&path, bytes).unwrap();
        let report = one_thread().build(&Scene::load(&path).unwrap()).unwrap().report();
        assert_eq!((report.mass_kg.created, report.center("Träger").y), (7850.0, 1.0));
    }
    std::fs::write(&path, text.chars().map(|letter| letter as u8).collect::<Vec<_>>()).unwrap();
    let error = Scene::load(&path).unwrap_err();
    assert!(error.line == Some(4) && error.cause.contains("UTF-8"), "{error}");
}

#[test]
fn a_scenes_own_material_sets_weight_and_strength() {
    let report = Run::new(&format!(
        "{}\n[material.foam]\ndensity_kg_m3 = 240\ntensile_pa = 1.5e6",
        TABLE.replace("4] }", "4], material = \"foam\" }")
    ))
    .to(0.1);
    let concrete = Run::new(TABLE).to(0.1);
    assert_near(report.mass_kg.created, concrete.mass_kg.created / 10.0, 1e-6);
    assert_near(report.loads("slab").utilization, concrete.loads("slab").utilization, 1e-3);
}

#[test]
fn bad_settings_are_refused_by_name() {
    let (mut tier, mut rules) = (Tier::LOW, Rules::default());
    (tier.solver_iterations, rules.still_m) = (0, f32::NAN);
    for (builder, name) in [
        (World::builder().tier(tier), "solver_iterations"),
        (World::builder().rules(rules), "still_m"),
        (World::builder().threads(0), "threads"),
    ] {
        assert!(matches!(builder.build(&scene("")), Err(Error::Input(cause)) if cause.contains(name)));
    }
}

#[test]
fn every_bad_number_from_rust_is_refused_by_name_and_changes_nothing() {
    let mut run = Run::with(TABLE, one_thread().record(true));
    let (world, cube) = (&mut run.0, || Body::cuboid([1.0; 3]).at([9.0, 0.5, 0.0]));
    let (mover, prop) = (world.add_mover(&cube()).unwrap(), world.add_prop(&cube().at([20.0, 0.5, 0.0])).unwrap());
    let before = (world.save_bytes().unwrap(), world.replay().unwrap().to_bytes().unwrap());
    let refused = |outcome: Result<(), Error>, word: &str| {
        assert!(matches!(&outcome, Err(Error::Input(cause)) if cause.contains(word)), "{word}: {outcome:?}");
    };
    let frame = || Building::frame([1, 1], [5.0, 5.0], 1, 3.0);
    for bad in [f32::NAN, f32::INFINITY, -1e30, 1e30] {
        let (vector, turn) = (Vec3::new(0.0, bad, 0.0), Quat::from_xyzw(0.0, bad, 0.0, 1.0));
        for (body, word) in [
            (Body::cuboid([1.0, bad, 1.0]), "`size`"),
            (Body::capsule(bad, 2.0), "`radius_m`"),
            (Body::capsule(0.5, bad), "`height_m`"),
            (Body::hull([Vec3::ZERO, Vec3::X, Vec3::Z, vector]), "`points`"),
            (cube().at(vector), "`position`"),
            (cube().rotated(turn), "`rotation`"),
            (cube().velocity(vector), "`velocity`"),
            (cube().mass_kg(bad), "`mass_kg`"),
        ] {
            for add in [World::add_piece, World::add_prop, World::add_mover, World::add_obstacle] {
                refused(add(world, &body).map(drop), word);
            }
            refused(world.overlap(&body).map(drop), word);
            refused(world.sweep(&body, Vec3::X, 1.0, |_| true).map(drop), word);
            refused(world.add_building(&frame().member(body)).map(drop), &format!("member 0: {word}"));
        }
        for (building, word) in [
            (frame().at(vector), "`origin`"),
            (frame().rotated(turn), "`rotation`"),
            (frame().design_utilization(bad), "`design_utilization`"),
            (frame().gas_lines(bad), "`gas_lines`"),
            (Building::frame([1, 1], [bad, 5.0], 1, 3.0), "`bay_m`"),
            (Building::frame([1, 1], [5.0, 5.0], 1, bad), "`storey_m`"),
        ] {
            refused(world.add_building(&building).map(drop), word);
        }
        for (terrain, word) in [
            (Terrain::heightfield(2, [0.0, 0.0, 0.0, bad], [1.0; 2]), "`heights`"),
            (Terrain::heightfield(2, [0.0; 4], [1.0, bad]), "`cell_m`"),
            (Terrain::heightfield(2, [0.0; 4], [1.0; 2]).at(vector), "`position`"),
            (Terrain::mesh([Vec3::X, Vec3::Z, vector], [[0, 1, 2]]), "`vertices`"),
        ] {
            refused(world.add_terrain(&terrain).map(drop), word);
        }
        let (mut material, mut tier) = (Material::default(), Tier::LOW);
        (material.shear_pa, tier.fragment_m) = (bad, bad);
        refused(world.define_material("odd", material).map(drop), "`shear_pa`");
        refused(world.set_tier(tier), "`fragment_m`");
        refused(world.blast(vector, 1.0, 1.0), "`center`");
        refused(world.blast(Vec3::Y, bad, 1.0), "`reach_m`");
        refused(world.charge(Vec3::Y, 1.0, bad, 0.0), "`speed_m_s`");
        refused(world.charge(Vec3::Y, 1.0, 1.0, bad), "`delay_s`");
        refused(world.damage(Vec3::Y, 1.0, bad), "`share`");
        refused(world.drive(mover, vector, Quat::IDENTITY), "`position`");
        refused(world.teleport(prop, Vec3::Y, turn), "`rotation`");
        refused(world.push(prop, vector, Vec3::Y), "`impulse_n_s`");
        refused(world.push(prop, Vec3::Y, vector), "`point`");
        refused(world.raycast(vector, Vec3::X, 1.0, |_| true).map(drop), "`origin`");
    }
    let copies = (0..500).fold(Building::new(), |building, _| building.member(cube()));
    let block = (0..64_000).fold(Building::new(), |building, at: u32| {
        building.member(cube().at([at % 40, at / 40 % 40, at / 1600].map(|place| place as f32 + 0.5)))
    });
    for (building, word) in [
        (Building::new(), "needs a"),
        (Building::frame([0, 1], [5.0; 2], 1, 3.0), "`bays`"),
        (Building::frame([1000, 1000], [5.0; 2], 1000, 3.0), "past the limit"),
        (frame().named("table"), "`table` is in use"),
        (frame().member(cube().named("a")).member(cube().named("a")), "`a` is used twice"),
        (frame().walls("bricks"), "did you mean `brick`"),
        (copies, "lie in each other"),
        (block, "GiB"),
    ] {
        refused(world.add_building(&building).map(drop), word);
    }
    for (body, word) in [
        (Body::cuboid([1.0, 0.0, 1.0]), "`size`"),
        (Body::capsule(1.0, 1.0), "twice its radius"),
        (Body::hull([Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z]), "is flat"),
        (Body::hull(std::iter::repeat(Vec3::X)), "past the limit"),
        (cube().named("slab"), "in use"),
        (cube().named(""), "empty"),
        (cube().material("stele"), "did you mean `steel`"),
    ] {
        refused(world.add_prop(&body).map(drop), word);
    }
    refused(world.add_terrain(&Terrain::heightfield(0, [0.0; 5], [1.0; 2])).map(drop), "whole rows");
    refused(world.add_terrain(&Terrain::mesh([Vec3::X], [[0, 0, 1]])).map(drop), "vertex 1");
    refused(world.add_terrain(&Terrain::mesh([Vec3::X], [[0, 0, 0]])).map(drop), "some area");
    refused(world.raycast(Vec3::Y, Vec3::ZERO, 1.0, |_| true).map(drop), "`direction`");
    refused(world.raycast(Vec3::Y, Vec3::X, f32::NAN, |_| true).map(drop), "`reach_m`");
    refused(world.push(prop, Vec3::Y * 1e7, Vec3::Y), "velocity after");
    refused(world.push(mover, Vec3::Y, Vec3::Y), "is fixed");
    refused(world.drive(prop, Vec3::Y, Quat::IDENTITY), "only a mover");
    refused(world.teleport(world.find("slab").unwrap(), Vec3::Y, Quat::IDENTITY), "only a mover, a prop or a piece");
    refused(World::builder().setting("stil_m", 1.0).map(drop), "did you mean `still_m`");
    refused(World::builder().setting("live_pieces", 1.5).map(drop), "whole number");
    assert!(before == (world.save_bytes().unwrap(), world.replay().unwrap().to_bytes().unwrap()));
    run.to(0.1);
}

#[test]
fn a_scene_that_is_too_deep_or_too_large_is_refused_at_once() {
    for nest in ["[".repeat(100_000), "{ a = ".repeat(100_000)] {
        assert!(Scene::parse(&format!("format = 1\nwatch = {nest}"), "deep.toml").is_err());
    }
    assert!(Scene::parse(&format!("format = 1\n{}b = 1", "a.".repeat(100_000)), "deep.toml").is_err());
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 40).unwrap();
    let errors = [
        Scene::load(file.path()).unwrap_err().into(),
        Building::from_gltf(file.path()).unwrap_err(),
        one_thread().load(file.path()).unwrap_err(),
        rubble::Replay::load(file.path()).unwrap_err(),
    ];
    assert!(errors.iter().all(|error: &Error| error.to_string().contains("larger than the limit")), "{errors:?}");
}

#[test]
fn a_piece_that_leaves_the_world_is_lost_and_reported_and_the_rest_go_on() {
    let mut world = one_thread().setting("world_m", 100.0).unwrap().empty().unwrap();
    let shot = world.add_piece(&Body::cuboid([1.0; 3]).at([0.0, 50.0, 0.0]).velocity([400.0, 0.0, 0.0])).unwrap();
    world.add_piece(&Body::cuboid([1.0; 3]).at([0.0, 1.0, 0.0])).unwrap();
    let mut lost = Vec::new();
    for _ in 0..200 {
        world.step().and(world.validate()).unwrap();
        lost.extend(
            world
                .events()
                .iter()
                .filter_map(|event| if let Event::Lost { object, .. } = event { Some(*object) } else { None }),
        );
    }
    let report = world.report();
    assert_eq!((lost, report.ledger.lost, report.mass_kg.lost, report.pieces.frozen), (vec![shot], 1, 2400.0, 1));
}
