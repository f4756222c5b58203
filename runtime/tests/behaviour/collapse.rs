//! Whole buildings coming down.

use rubble::{Scene, State, Tier, World};

use crate::support::*;

#[test]
fn the_office_collapses_into_thousands_of_pieces_that_all_stay_and_freeze() {
    let scene = Scene::builtin("office-collapse").unwrap();
    let mut world = World::builder().threads(2).build(&scene).unwrap();
    let early = hurry(&mut world, 4.0).state_hash;
    let report = hurry(&mut world, scene.seconds());
    assert!(report.members.total >= 1500 && report.members.standing * 20 < report.members.total);
    assert!(report.ledger.live >= 2000 && report.mass_kg.live > 0.9 * report.mass_kg.created, "{:?}", report.ledger);
    assert_eq!((report.pieces.loose, report.ledger.lost, report.ledger.retired), (0, 0, 0));
    assert!(
        report.pieces.top_m < 12.0
            && world.objects().iter().all(|object| object.position.y > 0.0 && object.state != State::Loose)
    );
    assert!(report.jobs_ms.values().all(|timing| timing.total > 0.0) && report.jobs_ms.len() >= 6);
    for threads in [1, 5] {
        assert_eq!(hurry(&mut World::builder().threads(threads).build(&scene).unwrap(), 4.0).state_hash, early);
    }
}

#[test]
fn a_collapse_gains_no_energy_at_any_tier() {
    let charges: String = (0..12)
        .map(|i| {
            format!(
                "{{ at_s = {}, center = [{}, 1.5, {}], reach_m = 1, speed_m_s = 5 }},",
                0.1 * (i / 3) as f32,
                6 * (i / 3),
                6 * (i % 3)
            )
        })
        .collect();
    let frame =
        "frame = { bays = [3, 2], bay_m = [6, 6], storeys = 7, storey_m = 3.5, walls = true, wall_height_m = 1 }";
    let scene = scene(&format!("charge = [{charges}]\n[[building]]\ndesign_utilization = 0.35\n{frame}"));
    for (seed, tier) in (0..).zip(Tier::ALL) {
        let mut world = World::builder().tier(tier).seed(seed).build(&scene).unwrap();
        // The charges throw fragments, and have all gone off by now.
        hurry(&mut world, 0.35);
        let start_j = energy_j(&world);
        let mut least_j = start_j;
        while world.seconds() < 8.0 {
            world.step().unwrap();
            least_j = least_j.min(energy_j(&world));
            let gained = (energy_j(&world) - least_j) / start_j;
            assert!(gained < 0.02, "{} gained {gained} of its energy by {} s", tier.name, world.seconds());
        }
        assert!(least_j < 0.25 * start_j, "{} kept {least_j} of {start_j} J", tier.name);
    }
}

#[test]
fn every_built_in_building_stands_for_ten_seconds_if_nothing_touches_it() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes");
    let mut members = 0;
    for (name, about) in Scene::builtins() {
        assert!(!about.is_empty() && Scene::builtin(name).is_some(), "{name}");
        let file = folder.join(name).with_extension("toml");
        let mut keys: toml::Table = std::fs::read_to_string(&file).unwrap().parse().unwrap();
        keys.retain(|key, _| !["charge", "blast", "heap", "piece", "mover", "remove", "rope"].contains(&key));
        let copy = tempfile::tempdir().unwrap();
        for model in ["house.glb", "arch-bridge.gltf"] {
            std::fs::copy(folder.join(model), copy.path().join(model)).unwrap();
        }
        std::fs::write(copy.path().join("untouched.toml"), keys.to_string()).unwrap();
        let scene = Scene::load(copy.path().join("untouched.toml")).unwrap();
        let report = hurry(&mut World::builder().build(&scene).unwrap(), 10.0);
        assert_eq!((report.members.standing, report.ledger.created), (report.members.total, 0), "{name}");
        assert!(report.buildings.values().all(|building| building.max_utilization < 1.0), "{name}");
        assert_in_balance(&report);
        members += report.members.total;
    }
    assert!(members > 9680 + 1644, "{members}");
}

#[test]
fn the_weight_of_rubble_brings_far_more_of_the_warehouse_down() {
    let scene = Scene::builtin("partial-collapse").unwrap();
    let [with, without] =
        [true, false].map(|weight| Run(one_thread().weight(weight).build(&scene).unwrap()).to(14.0).members);
    assert!(with.detached > 2 * without.detached && without.detached > 0, "{with:?} against {without:?}");
}

/// Steps until `seconds`, and says how long after the charges at 0.5 s the centre of mass had made nine tenths of its
/// fall. On the way it is never lower than free fall would have it.
fn nine_tenths_s(world: &mut World, seconds: f64) -> f64 {
    let mut heights_m = Vec::new();
    while world.seconds() < seconds {
        hurry(world, 0.5 + 0.1 * heights_m.len() as f64);
        let objects = world.objects();
        let moment: f32 = objects.iter().map(|object| object.position.y * object.mass_kg).sum();
        let time_s = 0.1 * heights_m.len() as f32 + 0.05;
        heights_m.push(moment / objects.iter().map(|object| object.mass_kg).sum::<f32>());
        assert!(heights_m[heights_m.len() - 1] > heights_m[0] - 0.5 * G * time_s * time_s, "at {time_s} s");
    }
    let passed_m = 0.1 * heights_m[0] + 0.9 * heights_m[heights_m.len() - 1];
    0.1 * heights_m.iter().position(|&height_m| height_m < passed_m).unwrap() as f64
}

#[test]
fn the_office_falls_as_fast_at_every_tier() {
    let scene = Scene::builtin("office-collapse").unwrap();
    let times_s = Tier::ALL.map(|tier| nine_tenths_s(&mut World::builder().tier(tier).build(&scene).unwrap(), 5.5));
    for time_s in times_s {
        assert!(time_s <= 4.2, "{times_s:?}");
        assert_near(time_s, times_s[2], 0.15);
    }
}

#[test]
fn the_tower_comes_down_whole_within_ten_seconds_at_the_low_tier_and_then_rests() {
    let scene = Scene::builtin("tower-80").unwrap();
    let mut world = World::builder().tier(Tier::LOW).build(&scene).unwrap();
    let time_s = nine_tenths_s(&mut world, 13.0);
    assert!(time_s <= 10.0, "{time_s}");
    let report = hurry(&mut world, scene.seconds());
    let (pieces, ledger) = (report.pieces, report.ledger);
    assert!(ledger.live >= 4000 && report.mass_kg.live > 0.75 * report.mass_kg.created, "{ledger:?}");
    assert_eq!((report.members.standing, ledger.lost, ledger.retired), (0, 0, 0));
    assert!(pieces.center_of_mass[1] < 15.0 && pieces.loose < 100, "{pieces:?}");
}

#[test]
fn the_tower_gathers_speed_through_a_loose_pile_as_through_a_frozen_one() {
    let [frozen, loose] = [Tier::LOW.awake_pieces, 1_000_000].map(|awake| {
        let mut tier = Tier::LOW;
        tier.awake_pieces = awake;
        let mut world = World::builder().tier(tier).build(&Scene::builtin("tower-80").unwrap()).unwrap();
        hurry(&mut world, 3.5);
        -world.object(world.find("tower.slab.79.2.2").unwrap()).unwrap().velocity.y
    });
    assert!(frozen > 0.5 * G * 3.0, "{frozen}");
    assert_near(loose, frozen, 0.2);
}
