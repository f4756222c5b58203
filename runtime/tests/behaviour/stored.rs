//! Saves and replays.

use std::path::Path;

use rubble::{Body, Building, Error, Eruptions, Quat, Replay, Report, Scene, Terrain, Tier, World};

use crate::support::*;

fn house() -> Building {
    let whole = Building::from_gltf_bytes(include_bytes!("../../scenes/house.glb")).unwrap();
    whole.named("house").node("Stairs").map_material("M_Wood_Oak", "brick").reinforce(true)
}

/// A world with something of every kind in it, whose buildings are about to fall.
fn lively(builder: rubble::WorldBuilder) -> World {
    let text = format!(
        "seed = 7\nwatch = [\"{FLOOR}\"]\npiece = [{}{}]
        heap = [{{ count = 40, piece_m = [0.3, 0.6], center = [3, 4.5, 3], size = [4, 1, 4], over_s = 4 }}]
        mover = [{{ center = [-9, 1, 0], size = [1, 1, 1], velocity = [0, 0, 1], at_s = 1, until_s = 5 }}]
        remove = [{{ at_s = 4.5, name = \"late\" }}]\n{OFFICE}\n[material.mud]\ndensity_kg_m3 = 1500",
        block("early", [9.0, 4.0, 3.0], [1.0; 3], 300.0, ""),
        block("late", [-20.0, 1.0, 0.0], [1.0; 3], 300.0, "at_s = 4"),
    );
    let mut world = builder.tier(Tier::LOW).build(&scene(&text)).unwrap();
    world
        .add_terrain(&Terrain::heightfield(2, [1.0, 1.5, 1.0, 1.5], [20.0, 20.0]).at([35.0, 0.0, -5.0]).material("mud"))
        .unwrap();
    world
        .add_terrain(
            &Terrain::mesh([[0.0; 3], [0.0, 0.0, 5.0], [5.0, 1.0, 0.0]].map(Into::into), [[0, 1, 2]])
                .at([-40.0, 0.0, 0.0]),
        )
        .unwrap();
    let wedge = Body::hull([[0.0, 9.0, 0.0], [4.0, 9.0, 0.0], [0.0, 9.0, 4.0], [0.0, 10.0, 0.0]]);
    let tower = Building::frame([1, 1], [5.0, 5.0], 3, 3.0).walls("brick").gas_lines(0.5).member(wedge);
    world.add_building(&tower.at([40.0, 1.0, 0.0]).design_utilization(0.5)).unwrap();
    world.add_building(&house().at([0.0, 0.0, -40.0])).unwrap();
    world.add_prop(&Body::capsule(0.3, 1.0).at([-5.0, 1.0, 9.0]).named("barrel")).unwrap();
    world
        .add_obstacle(&Body::hull([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).at([0.0, 0.0, 20.0]))
        .unwrap();
    world.add_mover(&Body::capsule(0.3, 1.8).at([9.0, 7.9, 3.0]).mass_kg(80.0).named("player")).unwrap();
    world.damage([0.0, 1.0, 0.0], 0.5, 0.2).unwrap();
    world.charge([40.0, 2.5, 2.5], 3.0, 10.0, 1.5).unwrap();
    world.charge([12.0, 1.5, 3.0], 4.0, 10.0, 3.5).unwrap();
    world
}

/// Plays the game's part until `seconds`.
fn play(world: &mut World, seconds: f64) {
    while world.seconds() < seconds {
        let (player, frame) = (world.find("player").unwrap(), world.steps());
        world.drive(player, [9.0 - frame as f32 / 100.0, 7.9, 3.0], Quat::IDENTITY).unwrap();
        if frame % 50 < 2 {
            let barrel = world.object(world.find("barrel").unwrap()).unwrap();
            world.push(barrel.id, [0.0, 300.0, 0.0], barrel.position).unwrap();
            world.set_tier(Tier::ALL[frame as usize / 50 % 2]).unwrap();
        }
        world.advance([0.017, 0.04][frame as usize % 2]).unwrap();
    }
}

/// All of a report that a save keeps exactly.
fn kept(report: &Report) -> serde_json::Value {
    let mut json = serde_json::to_value(report).unwrap();
    ["step_ms", "jobs_ms", "contact_reading_ms", "threads", "buildings", "named", "mass_kg"]
        .into_iter()
        .for_each(|key| _ = json[key].take());
    json
}

#[test]
fn a_save_brings_everything_back_at_any_moment_and_two_loads_go_on_alike() {
    let mut world = lively(one_thread());
    for seconds in [0.0, 1.4, 2.2, 3.0, 3.9, 4.6, 16.0] {
        play(&mut world, seconds);
        let bytes = world.save_bytes().unwrap();
        let [mut one, mut two] = [1, 2].map(|threads| World::builder().threads(threads).load_bytes(&bytes).unwrap());
        let (before, after) = (world.report(), one.report());
        assert_eq!(kept(&after), kept(&before));
        assert_near(after.mass_kg.live, before.mass_kg.live, 1e-9);
        assert_eq!((after.mass_kg.dust, after.mass_kg.standing), (before.mass_kg.dust, before.mass_kg.standing));
        for (then, now) in world.objects().into_iter().zip(one.objects()) {
            assert_eq!((then.id, then.position, then.state, then.kind), (now.id, now.position, now.state, now.kind));
            assert_eq!(world.name(then.id), one.name(now.id));
        }
        assert!(after.named.keys().eq(before.named.keys()));
        assert_in_balance(&after);
        // Loads are found anew, and in mid-fall those of the saved world lag.
        for (then, now) in before.buildings.values().zip(after.buildings.values()).filter(|_| seconds == 16.0) {
            assert_within(now.outside_load_n, then.outside_load_n, 0.01 * then.outside_load_n + 1.0);
            assert_within(now.max_utilization, then.max_utilization, 0.01);
        }
        [&mut one, &mut two].into_iter().for_each(|world| play(world, seconds + 1.0));
        assert_eq!((one.state_hash(), one.validate()), (two.state_hash(), Ok(())));
    }
}

#[test]
fn what_was_pending_in_a_save_still_happens() {
    let mut world = lively(one_thread());
    play(&mut world, 1.0);
    let mut loaded = Run(one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap());
    assert_eq!(loaded.0.advance(0.0).map(|_| loaded.0.added().count()), Ok(world.objects().len()));
    let (report, original) = (loaded.to(6.0), Run(world).to(6.0));
    let charges = report.explosions.iter().filter(|explosion| explosion.cause == rubble::Cause::Charge);
    assert_eq!(charges.map(|charge| charge.time_s).collect::<Vec<_>>(), [1.5, 3.5]);
    assert_near(report.mass_kg.created, original.mass_kg.created, 0.003);
    assert_eq!(report.state("late"), original.state("late"));
}

#[test]
fn a_frozen_heap_that_is_loaded_stays_frozen_and_falls_when_its_floor_goes() {
    let mut run = Run::new(&format!(
        "heap = [{{ count = 80, piece_m = [0.3, 0.5], center = [0, 4.5, 0], size = [2, 2, 2] }}]{TABLE}"
    ));
    let before = run.to(14.0);
    let mut loaded = Run(one_thread().load_bytes(&run.0.save_bytes().unwrap()).unwrap());
    let after = loaded.to(16.0);
    assert_eq!((before.pieces.loose, &after.state_hash), (0, &before.state_hash));
    assert_near(after.loads("slab").outside_load_n, before.loads("slab").outside_load_n, 1e-4);
    loaded.0.remove(loaded.0.find("slab").unwrap()).unwrap();
    assert!(loaded.to(19.0).pieces.top_m < 2.0);
}

#[test]
fn a_large_building_goes_on_falling_after_a_load() {
    let mut world = one_thread().tier(Tier::LOW).build(&Scene::builtin("office-collapse").unwrap()).unwrap();
    for seconds in [1.5, 2.5, 4.0] {
        hurry(&mut world, seconds);
        world = one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap();
    }
    let report = hurry(&mut world, 9.0);
    assert!(
        report.ledger.lost == 0 && report.ledger.live > 700 && report.pieces.center_of_mass[1] < 8.0,
        "{:?}",
        report.pieces
    );
}

#[test]
fn a_replay_ends_alike_on_any_threads_with_eruptions_on_or_off() {
    let mut world = lively(World::builder().threads(2).record(true));
    assert!(world.blast([0.0; 3], f32::NAN, 1.0).is_err());
    play(&mut world, 3.0);
    let mut loaded = one_thread().record(true).tier(Tier::HIGH).load_bytes(&world.save_bytes().unwrap()).unwrap();
    for world in [&mut world, &mut loaded] {
        play(world, 5.0);
        world.remove_building(world.buildings()[0].0).unwrap();
        let replay = Replay::from_bytes(&world.replay().unwrap().to_bytes().unwrap()).unwrap();
        assert_eq!(replay.caveats(), [""; 0]);
        for (threads, eruptions) in [(1, Eruptions::Off), (3, Eruptions::On)] {
            let mut playback = World::builder().threads(threads).eruptions(eruptions).play(&replay).unwrap();
            while playback.step().unwrap() {}
            assert_eq!((playback.first_difference(), playback.world().state_hash()), (None, world.state_hash()));
            assert_eq!(playback.world().report().tier_changes, world.report().tier_changes);
        }
    }
}

/// Changes the first `from` in a file, and mends its checksum.
fn doctored(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
    bytes[at..][..to.len()].copy_from_slice(to);
    let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[28..]);
    bytes[20..28].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

#[test]
fn a_replay_names_the_first_step_that_differs_and_says_why_it_may() {
    let mut run = Run::with("piece = [{ center = [0, 0.5, 0], size = [1, 1, 1] }]", one_thread().record(true));
    run.to(77.0 / 60.0);
    run.0.blast([0.0; 3], 3.0, 12.345).unwrap();
    run.to(3.0);
    let bytes =
        doctored(run.0.replay().unwrap().to_bytes().unwrap(), &12.345_f32.to_le_bytes(), &12.346_f32.to_le_bytes());
    let replay = Replay::from_bytes(&doctored(bytes, std::env::consts::ARCH.as_bytes(), b"z80")).unwrap();
    assert!(matches!(&replay.caveats()[..], [caveat] if caveat.contains("processor \"z80")));
    let mut playback = one_thread().play(&replay).unwrap();
    while playback.step().unwrap() {}
    assert_eq!((playback.first_difference(), playback.world().steps()), (Some(78), 180));
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let mut world = Run::with(TABLE, one_thread().record(true)).0;
    world.add_piece(&Body::cuboid([1.0; 3]).at([12.345, 1.0, 0.0])).unwrap();
    let (save, replay) = (world.save_bytes().unwrap(), world.replay().unwrap().to_bytes().unwrap());
    let readers: [fn(&[u8]) -> _; 2] =
        [|bytes| one_thread().load_bytes(bytes).map(drop), |bytes| Replay::from_bytes(bytes).map(drop)];
    for (read, (own, other)) in readers.into_iter().zip([(&save, &replay), (&replay, &save)]) {
        let with = |at: usize, byte: u8| [&own[..at], &[byte], &own[at + 1..]].concat();
        for (bytes, cause) in [
            (Vec::new(), "cut short"),
            (own[..own.len() - 1].to_vec(), "cut short"),
            ([&own[..], b"\n"].concat(), "after its end"),
            (with(99, !own[99]), "checksum"),
            (with(8, 99), "has format 99"),
            (b"format = 1".to_vec(), "is not a Rubble"),
            (other.clone(), ", not a "),
            (
                doctored(own.clone(), &12.345_f32.to_le_bytes(), &f32::NAN.to_le_bytes()),
                "`position` must be a finite number",
            ),
        ] {
            assert!(
                matches!(read(&bytes), Err(Error::Read(said)) if said.contains(cause)),
                "{cause}: {:?}",
                read(&bytes)
            );
        }
        assert!((0..own.len()).all(|at| read(&with(at, own[at] ^ 16)).is_err()));
    }
}

#[test]
fn a_cooked_member_whose_faces_do_not_wrap_it_is_refused() {
    let bytes = std::fs::read(fixture("format-1.rubble")).unwrap();
    // One member has a corner's x and y set to zero. Another has its first two faces name the wrong corners.
    let twisted = doctored(bytes.clone(), &[146, 153, 153, 62, 32, 188, 55, 191], &[0; 8]);
    let open = doctored(bytes, &[30, 4, 0, 1, 2, 3, 4, 0, 3, 4, 5], &[30, 4, 0, 1, 3, 0, 3, 4, 2, 4, 5]);
    for bytes in [twisted, open] {
        let refusal = Building::from_cooked_bytes(&bytes).unwrap_err().to_string();
        assert!(refusal.contains("not a closed, convex shape"), "{refusal}");
    }
}

#[test]
fn a_save_takes_the_place_of_the_last_whole_and_leaves_nothing_beside_it() {
    let (folder, mut run) = (tempfile::tempdir().unwrap(), Run::new(TABLE));
    let path = folder.path().join("partie sauvée");
    run.0.save(&path).unwrap();
    run.to(1.0);
    run.0.save(&path).unwrap();
    assert!(
        matches!(run.0.save(folder.path().join("no/folder")), Err(Error::Write(cause)) if cause.contains("no/folder"))
    );
    assert!(matches!(run.0.save(folder.path()), Err(Error::Write(_))));
    assert_eq!((one_thread().load(&path).unwrap().steps(), folder.path().read_dir().unwrap().count()), (60, 1));
}

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Writes the files of a new format, and never touches those of one that was released.
#[test]
#[ignore = "run it once for each new format"]
fn write_the_files_of_this_format() {
    let mut world = lively(one_thread().record(true));
    play(&mut world, 3.7);
    let (save, replay) = (world.save_bytes().unwrap(), world.replay().unwrap().to_bytes().unwrap());
    let report = serde_json::to_vec_pretty(&kept(&world.report())).unwrap();
    let objects = serde_json::to_vec(&objects(&one_thread().load_bytes(&save).unwrap())).unwrap();
    let cooked = world.site().cook(&house(), |_| {}).unwrap();
    for (name, bytes) in [
        (format!("format-{}.objects.json", save[8]), &objects),
        (format!("format-{}.rubble", cooked[8]), &cooked),
        (format!("format-{}.save", save[8]), &save),
        (format!("format-{}.json", save[8]), &report),
        (format!("format-{}.replay", replay[8]), &replay),
    ] {
        std::io::Write::write_all(&mut std::fs::File::create_new(fixture(&name)).unwrap(), bytes).unwrap();
    }
}

/// Every object of a world, with its pose and its loads.
fn objects(world: &World) -> serde_json::Value {
    let describe = |object: rubble::Object| {
        let loads = world.member_loads(object.id).ok().map(|loads| {
            let outside = [loads.utilization, loads.outside_load_n, loads.peak_outside_load_n];
            let inside =
                [loads.ground_reaction_n, loads.ground_moment_nm, loads.axial_n, loads.shear_n, loads.moment_nm];
            [&outside[..], &inside].concat()
        });
        serde_json::json!({
            "id": object.id.to_bits(), "name": world.name(object.id), "kind": format!("{:?}", object.kind),
            "state": format!("{:?}", object.state), "material": object.material, "mass_kg": object.mass_kg,
            "position": object.position, "rotation": object.rotation, "velocity": object.velocity, "loads": loads,
        })
    };
    world.objects().into_iter().map(describe).collect()
}

fn json_fixture(name: &str) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

/// Compares a world with what the release that wrote its save read from it.
fn assert_same_objects(world: &World, then: &serde_json::Value) {
    let (now, numbers) = (objects(world), |list: &serde_json::Value| -> Vec<f64> {
        serde_json::from_value(list.clone()).unwrap_or_else(|_| list.as_f64().into_iter().collect())
    });
    assert_eq!(now.as_array().unwrap().len(), then.as_array().unwrap().len());
    for (now, then) in now.as_array().unwrap().iter().zip(then.as_array().unwrap()) {
        ["id", "name", "kind", "state", "material"].into_iter().for_each(|key| assert_eq!(now[key], then[key]));
        for key in ["mass_kg", "position", "rotation", "velocity", "loads"] {
            let (got, expected) = (numbers(&now[key]), numbers(&then[key]));
            assert_eq!(got.len(), expected.len());
            for (at, (got, expected)) in got.into_iter().zip(expected).enumerate() {
                // Loads are solved for anew, and all but the first of them are in newtons.
                let (share, least) =
                    if key == "loads" { (1e-3, if at == 0 { 1e-3 } else { 5.0 }) } else { (1e-6, 1e-5) };
                assert!((got - expected).abs() <= share * expected.abs() + least, "{key} of {now}, against {then}");
            }
        }
    }
}

#[test]
fn a_setting_that_is_no_longer_known_does_not_stop_a_file_from_opening() {
    let [save, replay] = ["format-1.save", "format-1.replay"].map(|name| {
        let bytes = doctored(std::fs::read(fixture(name)).unwrap(), b"gas_delay_s", b"gone_away_s");
        doctored(bytes, b"freeze_after_s", b"thawed_after_s")
    });
    assert_same_objects(&one_thread().load_bytes(&save).unwrap(), &json_fixture("format-1.objects.json"));
    assert!(one_thread().play(&Replay::from_bytes(&replay).unwrap()).unwrap().step().unwrap());
}

#[test]
fn the_files_of_every_format_open_whole() {
    (1..=2).for_each(open_the_files_of);
    let mut world = one_thread().empty().unwrap();
    world
        .add_building(&Building::from_cooked_bytes(&std::fs::read(fixture("format-1.rubble")).unwrap()).unwrap())
        .unwrap();
    assert_eq!((world.find_all("house.Stairs").len(), Run(world).to(0.5).members.standing), (15, 15));
}

fn open_the_files_of(format: u32) {
    let mut run = Run(one_thread().load(fixture(&format!("format-{format}.save"))).unwrap());
    assert_same_objects(&run.0, &json_fixture(&format!("format-{format}.objects.json")));
    let then: serde_json::Value = json_fixture(&format!("format-{format}.json"));
    let now: serde_json::Value = serde_json::from_str(&kept(&run.0.report()).to_string()).unwrap();
    for key in ["steps", "tier", "tier_changes", "ledger", "members", "explosions", "waited"] {
        assert_eq!(now[key], then[key], "{key}");
    }
    assert!(run.to(5.0).named.contains_key("late") && run.0.materials().contains(&"mud".to_owned()));

    let replay = Replay::load(fixture(&format!("format-{format}.replay"))).unwrap();
    let mut playback = one_thread().play(&replay).unwrap();
    while playback.step().unwrap() {}
    // Another build or processor may end elsewhere, but has had the same inputs. Holes may add members.
    let report = kept(&playback.world().report());
    assert!(
        ["steps", "tier_changes"].iter().all(|key| report[key] == then[key])
            && report["members"]["total"].as_u64() >= then["members"]["total"].as_u64()
    );
}
