//! Things touch where they meet and nowhere else, and go on moving for as long as real ones would.

use rubble::report::NamedState::{Chipped, Consumed, Frozen};
use rubble::{Body, Quat, State, Tier, Vec3};

use crate::support::*;

#[test]
fn a_near_miss_touches_nothing_and_a_graze_does() {
    let past_post = |speed_m_s: f32, gap_m: f32, turn_deg: f32| {
        let turn = Quat::from_rotation_y(turn_deg.to_radians());
        let (start, velocity) = (turn * Vec3::new(-0.23 * speed_m_s, 3.0, 0.25 + gap_m), turn * Vec3::X * speed_m_s);
        let turned = format!("rotation_deg = [0, {turn_deg}, 0]");
        let shot = block("shot", start.into(), [0.3; 3], 65.0, &format!("velocity = {velocity}, {turned}"));
        let post = format!("{{ center = [0, 2, 0], size = [0.2, 4, 0.2], material = \"glass\", {turned} }}");
        let report = Run::new(&format!("piece = [{shot}]\n[[building]]\nmember = [{post}]")).to(0.5);
        (report.members.detached, (report.center("shot") - start - velocity * 0.5).with_y(0.0).length())
    };
    for (speed_m_s, turn_deg) in [(8.0, 0.0), (25.0, 30.0), (47.0, 135.0), (90.0, -70.0)] {
        let (broken, off_m) = past_post(speed_m_s, 0.03, turn_deg);
        assert!(broken == 0 && off_m < 0.01, "at {speed_m_s} m/s: {broken} broken, {off_m} m off");
        let (broken, off_m) = past_post(speed_m_s, -0.08, turn_deg);
        assert!(broken == 1 || off_m > 0.3, "at {speed_m_s} m/s: {off_m} m off");
    }
}

#[test]
fn a_slab_slides_over_flush_seams_as_far_as_friction_says_and_stops_at_a_step() {
    let slide_m = |speed_m_s: f32, table: &str, step_m: f32| {
        let tile = |at: u8| {
            let height_m = if at > 2 { 0.5 + step_m } else { 0.5 };
            format!("{{ center = [{}, {}, 0], size = [0.9, {height_m}, 3] }},", 0.9 * f32::from(at), height_m / 2.0)
        };
        let slab = block("slab", [0.0, 0.6, 0.0], [0.8, 0.2, 0.8], 300.0, &format!("velocity = [{speed_m_s}, 0, 0]"));
        let tiles: String = (0..20).map(tile).collect();
        Run::new(&format!("piece = [{slab}]\n{table} = [{tiles}]")).to(3.0).center("slab").x
    };
    for table in ["obstacle", "[[building]]\nmember"] {
        for speed_m_s in [6.0, 10.0, 14.0] {
            assert_near(slide_m(speed_m_s, table, 0.0), speed_m_s * speed_m_s / (2.0 * 0.7 * G), 0.05);
        }
        assert!(slide_m(6.0, table, 0.15) < 2.0);
    }
}

#[test]
fn a_stack_that_is_dropped_or_set_down_stays_plumb() {
    for (count, drop_m, tier) in
        [(3, 0.5, Tier::HIGH), (3, 1.0, Tier::LOW), (4, 0.2, Tier::MEDIUM), (8, 0.0, Tier::LOW)]
    {
        let one = |at: u8| {
            block(&format!("b{at}"), [0.0, drop_m + 0.25 + 0.5 * f32::from(at), 0.0], [1.0, 0.5, 1.0], 500.0, "")
        };
        let blocks: String = (0..count).map(one).collect();
        let report = Run::with(&format!("piece = [{blocks}]"), one_thread().tier(tier)).to(5.0);
        let off_m = report.center(&format!("b{}", count - 1)).distance(Vec3::Y * (0.5 * f32::from(count) - 0.25));
        assert!(off_m < if drop_m > 0.0 { 0.15 } else { 0.01 }, "{count} from {drop_m} m: {off_m} m off");
    }
}

#[test]
fn a_hard_landing_shatters_concrete_of_any_size_and_not_steel() {
    let landed = |side_m: f32, speed_m_s: f32, material: &str| {
        let size = format!("size = {:?}, material = \"{material}\", velocity = [0, -{speed_m_s}, 0]", [side_m; 3]);
        Run::new(&format!("piece = [{{ name = \"p\", center = [0, {side_m}, 0], {size} }}]")).to(4.0).state("p")
    };
    for side_m in [1.0, 2.5, 5.0] {
        assert!(matches!(landed(side_m, 28.0, "concrete"), Consumed | Chipped), "{side_m} m");
        assert_eq!([landed(side_m, 6.0, "concrete"), landed(side_m, 28.0, "steel")], [Frozen; 2], "{side_m} m");
    }
}

#[test]
fn a_wall_just_past_its_balance_falls_and_one_just_short_of_it_stands() {
    for (height_m, thickness_m, tier) in [(3.0_f32, 0.4_f32, Tier::LOW), (10.0, 1.0, Tier::HIGH)] {
        for (past_deg, rest_m) in [(0.2, thickness_m / 2.0), (-0.2, height_m / 2.0)] {
            let lean_deg = (thickness_m / height_m).atan().to_degrees() + past_deg;
            let (sin, cos) = lean_deg.to_radians().sin_cos();
            let center = [0.0, (height_m * cos + thickness_m * sin) / 2.0, 0.0];
            let wall = block(
                "wall",
                center,
                [thickness_m, height_m, 2.0],
                9000.0,
                &format!("rotation_deg = [0, 0, {lean_deg}]"),
            );
            let report = Run::with(&format!("piece = [{wall}]"), one_thread().tier(tier)).to(12.0);
            assert_within(report.center("wall").y, rest_m, 0.02);
        }
    }
}

#[test]
fn a_block_thrown_under_a_canopy_of_terrain_lands_on_what_is_below() {
    let canopy = "vertices = [[-5, 8, -5], [-5, 8, 5], [5, 8, 5], [5, 8, -5]], triangles = [[0, 1, 2], [0, 2, 3]]";
    let thrown = block("b", [-7.0, 6.0, 0.0], [1.0; 3], 2400.0, "velocity = [6, 0, 0]");
    for (below, rest_m) in
        [("flat_ground = true", 0.5), ("obstacle = [{ center = [0, 1, 0], size = [30, 2, 30] }]", 2.5)]
    {
        let report = Run::new(&format!("{below}\nterrain = [{{ {canopy} }}]\npiece = [{thrown}]")).to(6.0);
        assert_within(report.center("b").y, rest_m, 0.02);
    }
}

#[test]
fn a_nudge_dislodges_a_frozen_piece_on_ice_and_not_on_concrete() {
    let thaws = |friction: f32| {
        let mut run = Run::new("");
        let mut material = rubble::Material::preset("concrete").unwrap();
        material.friction = friction;
        run.0.define_material("it", material).unwrap();
        let body = |size: [f32; 3], center: [f32; 3]| Body::cuboid(size).at(center).material("it").breakable(false);
        run.0.add_obstacle(&body([9.0, 1.0, 9.0], [0.0, 0.5, 0.0])).unwrap();
        run.0.add_piece(&body([1.0, 0.4, 1.0], [0.0, 1.2, 0.0]).mass_kg(100.0)).unwrap();
        run.0.add_piece(&body([1.0, 0.4, 1.0], [0.0, 1.6, 0.0]).mass_kg(1500.0)).unwrap();
        assert_eq!(run.to(3.0).pieces.frozen, 2);
        // 120 N s starts the lower block alone at over 0.5 m/s. Concrete's friction under both takes 180 N s.
        run.0.add_piece(&body([0.1; 3], [-0.7, 1.25, 0.0]).mass_kg(20.0).velocity([6.0, 0.0, 0.0])).unwrap();
        run.to(3.5).pieces.thawed
    };
    assert!(thaws(0.02) > 0 && thaws(0.7) == 0);
}

#[test]
fn a_section_of_round_members_rolls_some_metres_and_stops() {
    let drum = |z: f32| {
        let rim = (0..32).map(|side| Quat::from_rotation_z(side as f32 * std::f32::consts::TAU / 32.0) * Vec3::X * 2.5);
        Body::hull(rim.flat_map(|point| [0.0, 3.0].map(|along| point + Vec3::new(0.0, 2.6, z + along))))
    };
    let mut run = Run::new("");
    run.0.add_building(&rubble::Building::new().member(drum(-3.0)).member(drum(0.0)).breakable(false)).unwrap();
    assert_eq!(run.to(0.5).ledger.live, 1);
    let objects = run.0.objects();
    run.0.push(objects[0].id, Vec3::X * 2.0 * objects[0].mass_kg * 3.0, [0.0, 2.5, 0.0]).unwrap();
    // It rolls at 2 m/s, and a resistance of 0.05 stops a cylinder from that within 6.1 m and 6.1 s.
    let pieces = run.to(11.0).pieces;
    assert!(pieces.loose == 0 && (2.0..6.5).contains(&pieces.center_of_mass[0]), "{pieces:?}");
}

#[test]
fn balls_and_logs_roll_some_metres_and_stop() {
    let log = Body::capsule(0.3, 3.0).rotated(Quat::from_rotation_x(90_f32.to_radians()));
    for body in [Body::capsule(0.3, 0.6), log] {
        let mut run = Run::new("");
        let id = run.0.add_prop(&body.at([0.0, 0.3, 0.0]).velocity([4.0, 0.0, 0.0])).unwrap();
        run.to(14.0);
        let object = run.0.object(id).unwrap();
        assert!(object.state == State::Frozen && (5.0..20.0).contains(&object.position.x), "{object:?}");
    }
}

#[test]
fn a_block_that_is_pinched_between_two_walls_is_not_shot_out() {
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut world = rubble::World::builder().threads(1).empty().unwrap();
        for side in [-1.0, 1.0] {
            let wall = rubble::Body::cuboid([2.0, 4.0, 4.0]).rotated(rubble::Quat::from_rotation_y(random.f32() * 0.3));
            world.add_obstacle(&wall.at([side * (1.2 + random.f32() * 0.6), 2.0, 0.0])).unwrap();
        }
        let block = rubble::Body::cuboid([2.0; 3]).mass_kg(60_000.0).at([0.0, 1.0, 0.0]).breakable(false);
        let block = world.add_piece(&block).unwrap();
        let speeds = (0..60).map(|_| world.step().and(world.object(block)).unwrap().velocity.length());
        let fastest_m_s = speeds.fold(0.0, f32::max);
        assert!(fastest_m_s < 40.0, "{fastest_m_s}");
    }
}
