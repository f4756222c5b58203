//! The character controller, and the queries that it stands on.

use rubble::{Body, Gait, Layers, ObjectId, Quat, Terrain, Vec3, World};

use crate::support::*;

fn player(world: &mut World, foot: [f32; 3]) -> ObjectId {
    let id = world.add_mover(&Body::capsule(0.3, 1.8).at(Vec3::from(foot) + Vec3::Y * 0.9).mass_kg(80.0)).unwrap();
    world.set_gait(id, Gait::default()).unwrap();
    id
}

fn foot(world: &World, id: ObjectId) -> Vec3 {
    world.object(id).unwrap().position - Vec3::Y * 0.9
}

/// Where its foot is after it has walked along x for four seconds among `obstacles`.
fn walk_among(obstacles: impl IntoIterator<Item = Body>) -> Vec3 {
    let mut world = one_thread().empty().unwrap();
    obstacles.into_iter().for_each(|body| _ = world.add_obstacle(&body).unwrap());
    let id = player(&mut world, [-2.0, 0.02, 0.0]);
    world.walk(id, [2.0, 0.0, 0.0]).unwrap();
    hurry(&mut world, 4.0);
    foot(&world, id)
}

#[test]
fn a_character_takes_steps_and_slopes_up_to_its_limits() {
    let ledge = |height_m: f32| walk_among([Body::cuboid([20.0, height_m, 9.0]).at([10.0, height_m / 2.0, 0.0])]);
    for height_m in [0.1, 0.25, 0.39] {
        assert!(ledge(height_m).distance(Vec3::new(6.0, height_m, 0.0)) < 0.2, "{height_m}: {}", ledge(height_m));
    }
    assert!(ledge(0.5).x < -0.25 && ledge(0.5).y < 0.05, "{}", ledge(0.5));
    let stairs = walk_among(
        (0..12_u8)
            .map(f32::from)
            .map(|at| Body::cuboid([20.0, 0.18, 9.0]).at([10.0 + 0.28 * at, 0.09 + 0.18 * at, 0.0])),
    );
    assert!(stairs.x > 4.5 && (stairs.y - 2.16).abs() < 0.05, "{stairs}");
    let ramp = |deg: f32| {
        let turn = Quat::from_rotation_z(deg.to_radians());
        walk_among([Body::cuboid([40.0, 1.0, 9.0]).rotated(turn).at(turn * Vec3::Y * -0.5)])
    };
    assert!(ramp(40.0).y > 2.5 && ramp(60.0).y < 0.1, "{} and {}", ramp(40.0), ramp(60.0));
    let turn = Quat::from_rotation_y(45_f32.to_radians());
    let along = walk_among([Body::cuboid([0.2, 9.0, 40.0]).rotated(turn)]);
    assert!(along.x > 2.0 && (along.x - along.z).abs() < 0.7, "{along}");
}

#[test]
fn a_character_falls_jumps_and_then_costs_nothing() {
    let mut world = one_thread().record(true).empty().unwrap();
    let id = player(&mut world, [0.0, 10.0, 0.0]);
    hurry(&mut world, 1.0);
    assert!(!world.stance(id).unwrap().grounded);
    assert_near(10.0 - foot(&world, id).y, G / 2.0, 0.03);
    hurry(&mut world, 2.0);
    assert!(world.stance(id).unwrap().grounded && foot(&world, id).y < 0.03 && world.moved().count() == 0);
    world.walk(id, [1.0, 4.0, 0.0]).unwrap();
    hurry(&mut world, 2.4);
    assert_within(foot(&world, id).y, 16.0 / (2.0 * G), 0.05);
    let mut loaded = one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap();
    for world in [&mut world, &mut loaded] {
        hurry(world, 4.0);
        assert!(foot(world, id).distance(Vec3::X * 2.0) < 0.05, "{}", foot(world, id));
    }
    assert_replays(&world);
}

#[test]
fn a_character_rides_a_falling_floor_and_a_moving_one() {
    let mut run = Run::new(&TABLE.replace("name = \"table\"", "breakable = false"));
    let id = player(&mut run.0, [0.0, 3.27, 0.0]);
    run.to(0.5);
    ["left", "right"].into_iter().for_each(|name| run.0.remove(run.0.find(name).unwrap()).unwrap());
    for step in 31..120 {
        let top_m = run.to(f64::from(step) / 60.0).pieces.center_of_mass[1] + 0.125;
        assert!(run.0.stance(id).unwrap().grounded && (foot(&run.0, id).y - top_m).abs() < 0.15, "step {step}");
    }
    assert_within(foot(&run.0, id).y, 0.27, 0.02);

    let mut world = one_thread().empty().unwrap();
    let id = player(&mut world, [0.0, 1.02, 0.0]);
    let lift = world.add_mover(&Body::cuboid([2.0, 1.0, 2.0]).at([0.0, 0.5, 0.0]).velocity([3.0, 1.0, 0.0])).unwrap();
    hurry(&mut world, 3.0);
    assert!(foot(&world, id).distance(Vec3::new(9.0, 4.0, 0.0)) < 0.15, "{}", foot(&world, id));
    assert_eq!(world.stance(id).unwrap().ground, Some(lift));
}

#[test]
fn a_character_climbs_a_frozen_heap_without_stirring_it_and_kicks_small_props() {
    for seed in 0..4 {
        let heap = "[[heap]]\ncount = 400\npiece_m = [0.3, 0.6]\ncenter = [0, 3, 0]\nsize = [3, 2, 3]\nover_s = 3";
        let mut run = Run::with(heap, one_thread().seed(seed));
        let before = hurry(&mut run.0, 12.0).pieces;
        let can = run.0.add_prop(&Body::cuboid([0.3, 0.6, 0.3]).at([-11.0, 0.3, 0.1]).mass_kg(5.0)).unwrap();
        let (id, mut highest_m) = (player(&mut run.0, [-12.0, 0.02, 0.0]), 0.0_f32);

        for step in 0..900_u16 {
            run.0.walk(id, [2.0, 0.0, -2.0 * foot(&run.0, id).z + (f32::from(step) / 30.0).sin()]).unwrap();
            run.0.step().unwrap();
            highest_m = highest_m.max(foot(&run.0, id).y);
            let inside = run
                .0
                .penetrations(&Body::capsule(0.3, 1.8).at(foot(&run.0, id) + Vec3::Y * 0.9), Layers::PIECES)
                .unwrap();
            let is_frozen = |id: ObjectId| run.0.object(id).unwrap().state == rubble::State::Frozen;
            assert!(inside.iter().all(|own| own.depth_m < 0.02 || !own.object.is_some_and(is_frozen)), "{inside:?}");
        }
        assert!(
            foot(&run.0, id).x > 8.0 && highest_m > 0.5 * before.top_m,
            "seed {seed}: {} after {highest_m} m",
            foot(&run.0, id)
        );
        assert!(run.0.report().pieces.thawed < before.thawed + 40 && run.0.object(can).unwrap().position.x > -10.8);
    }
}

#[test]
fn a_character_gets_out_of_an_overlap_and_passes_the_layers_that_it_ignores() {
    let mut world = one_thread().empty().unwrap();
    let wall = world.add_obstacle(&Body::cuboid([1.0, 4.0, 9.0]).at([0.0, 2.0, 0.0])).unwrap();
    let (id, body) = (player(&mut world, [0.4, -0.2, 0.0]), Body::capsule(0.3, 1.8).at([0.4, 0.7, 0.0]));
    let found = world.penetrations(&body, !Layers::MOVERS).unwrap();
    let found: Vec<_> =
        found.iter().map(|own| (own.object, own.normal.round(), (own.depth_m * 100.0).round())).collect();
    assert_eq!(found, [(None, Vec3::Y, 20.0), (Some(wall), Vec3::X, 40.0)]);
    world.walk(id, Vec3::NEG_X).unwrap();
    hurry(&mut world, 1.0);
    assert!(foot(&world, id).distance(Vec3::X * 0.8) < 0.05, "{}", foot(&world, id));
    let (mut gait, curtain) = (Gait::default(), Layers(1 << 9));
    gait.layers = !curtain;
    world.set_gait(id, gait).and(world.set_layers(wall, curtain)).unwrap();
    let mut world = one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap();
    hurry(&mut world, 4.0);
    assert_within(foot(&world, id).x, -2.2, 0.05);
    assert_eq!(
        world.raycast([5.0, 3.0, 0.0], Vec3::NEG_X, 9.0, |object| curtain.has(object)).unwrap().unwrap().object,
        Some(wall)
    );
}

#[test]
fn a_scene_s_character_crosses_terrain_and_a_curtain_and_stops_on_time() {
    let walker = "[[character]]\nname = \"w\"\ncenter = [1, 1.5, 5]\nradius_m = 0.3\nheight_m = 1.8\nvelocity = [2, 0, 0]\nuntil_s = 6\nignored_layers = [9]
        [[obstacle]]\ncenter = [6, 2, 5]\nsize = [0.2, 4, 8]\nlayers = [9]";
    let mut run = Run::with(walker, one_thread().flat_ground(false));
    let heights = [0.0, 2.0, 0.5, 1.0, 1.0];
    run.0.add_terrain(&Terrain::heightfield(5, [heights; 4].concat(), [4.0, 4.0])).unwrap();
    run.to(8.0);
    let at = foot(&run.0, run.0.find("w").unwrap());
    assert!((12.0..13.1).contains(&at.x) && (at.y - 1.0).abs() < 0.05, "{at}");
}
