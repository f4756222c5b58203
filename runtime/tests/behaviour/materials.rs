//! Masonry cracks, slender members buckle, steel and reinforced concrete yield, and heaps push on walls.

use std::f32::consts::PI;

use rubble::{Body, BondState, Building, Event, JointKind, Quat, State, Vec3, World};

use crate::support::*;

/// The least value from `low` to `high` for which `is_past` holds.
fn threshold(mut low: f32, mut high: f32, is_past: impl Fn(f32) -> bool) -> f32 {
    assert!(!is_past(low) && is_past(high));
    for _ in 0..8 {
        let middle = low.midpoint(high);
        *if is_past(middle) { &mut high } else { &mut low } = middle;
    }
    high
}

fn states(world: &World, state: BondState) -> usize {
    let members = world.members(world.buildings()[0].0).unwrap();
    members.iter().flat_map(|&id| world.bonds(id).unwrap()).filter(|bond| bond.state == state).count()
}

/// A half circle of voussoirs with next to no mortar, whose middle line has a radius of 5 m.
fn arch(thickness_share: f32) -> World {
    let mut run = Run::new("[material.dry]\ntensile_pa = 100\nshear_pa = 100");
    let voussoir = |at: u8| {
        let corner = |bits: u8| {
            let (sin, cos) = (f32::from(at + (bits & 1)) * PI / 24.0).sin_cos();
            let radius_m = 5.0 * (1.0 + thickness_share * (f32::from(bits >> 1 & 1) - 0.5));
            Vec3::new(radius_m * cos, radius_m * sin, f32::from(bits >> 2))
        };
        Body::hull((0..8).map(corner)).material("dry")
    };
    run.0.add_building(&(0..24).map(voussoir).fold(Building::new(), Building::member)).unwrap();
    run.0
}

#[test]
fn the_thinnest_arch_that_stands_is_milankovitch_s() {
    let thinnest = threshold(0.05, 0.2, |share| hurry(&mut arch(share), 1.0).members.detached == 0);
    println!("thinnest arch: {thinnest}");
    assert_near(thinnest, 0.1075, 0.25);
    let [thin, thick] = [0.07, 0.15].map(arch);
    assert_eq!([&thin, &thick].map(|world| world.check(world.buildings()[0].0).unwrap().stands()), [false, true]);
}

#[test]
fn a_cracked_arch_goes_on_bearing_and_keeps_its_cracks_in_a_save() {
    let mut world = arch(0.15);
    assert_in_balance(&hurry(&mut world, 1.0));
    let mut loaded = one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap();
    assert!(states(&world, BondState::Cracked) > 0 && states(&world, BondState::Whole) > 0);
    assert_eq!(states(&loaded, BondState::Cracked), states(&world, BondState::Cracked));
    assert_eq!(hurry(&mut loaded, 2.0).members.detached, 0);
}

#[test]
fn a_post_buckles_at_euler_s_load() {
    let euler_n = PI * PI * 210e9 * 0.1_f32.powi(4) / 12.0 / 36.0;
    // A tie to a tower holds its top, and is too thin to keep that from turning.
    let tower = "{ center = [3.05, 3, 0], size = [2, 6, 2] }, { center = [0, 3, 3.05], size = [2, 6, 2] },
        { center = [1.05, 5.95, 0], size = [2, 0.03, 0.03], material = \"steel\" },
        { center = [0, 5.95, 1.05], size = [0.03, 0.03, 2], material = \"steel\" },";
    for (braces, length_share) in [("", 2.0_f32), (tower, 0.7)] {
        let expected_kg = euler_n / length_share.powi(2) / G;
        let fails = |kg: f32| {
            let post = "{ name = \"post\", center = [0, 3, 0], size = [0.1, 6, 0.1], material = \"steel\" }";
            let mut run = Run::new(&format!("[[building]]\nmember = [{braces}{post}]"));
            run.0.add_mover(&Body::capsule(0.04, 0.4).at([0.0, 6.2, 0.0]).mass_kg(kg)).unwrap();
            run.to(0.5).members.detached > 0
        };
        let kg = threshold(0.3 * expected_kg, 2.0 * expected_kg, fails);
        println!("buckles at {kg} kg, Euler {expected_kg}");
        assert_near(kg, expected_kg, 0.25);
    }
}

#[test]
fn an_overloaded_steel_arm_folds_and_hangs_in_one_piece_where_a_timber_one_snaps() {
    let arm = |material: &str, kg: f32| {
        let mut run = Run::new(&format!(
            "[[building]]\nmember = [{{ center = [-0.5, 4, 0], size = [1, 8, 1] }},
            {{ name = \"arm\", center = [2, 7, 0], size = [4, 0.1, 0.1], material = \"{material}\" }}]"
        ));
        run.0.add_piece(&Body::cuboid([0.4; 3]).at([3.7, 7.25, 0.0]).mass_kg(kg).breakable(false)).unwrap();
        let told = events(&mut run.0, 15.0);
        let parts = run.0.objects().into_iter().filter(|own| run.0.lineage(own.id).unwrap().parent.is_some());
        let lowest_m = parts.map(|own| own.position.y).fold(f32::MAX, f32::min);
        (told.iter().filter(|event| matches!(event, Event::Yield { .. })).count(), lowest_m, run.0)
    };
    let (yields, lowest_m, world) = arm("steel", 2_000.0);
    assert!(yields > 0 && (4.9..6.95).contains(&lowest_m), "{yields} folds, down to {lowest_m} m");
    assert_eq!((world.joints().len(), world.report().pieces.loose), (yields, 0));
    assert_eq!(states(&world, BondState::Yielded), 2);
    assert!(matches!(arm("timber", 150.0), (0, ..1.0, _)));
}

#[test]
fn a_slab_that_fails_hangs_by_its_bars_freezes_and_still_weighs() {
    let mut run = Run::new(
        r#"watch = ["wall"]
        [[building]]
        member = [
          { name = "wall", center = [-0.5, 6, 0], size = [1, 12, 3] },
          { name = "prop", center = [7.5, 4.95, 0], size = [0.4, 9.9, 3] },
          { center = [4, 9.95, 0], size = [8, 0.1, 3] },
        ]"#,
    );
    assert_eq!(run.to(0.5).members.detached, 0);
    run.0.remove(run.0.find("prop").unwrap()).unwrap();
    let report = run.to(25.0);
    let hanging: Vec<_> =
        run.0.objects().into_iter().filter(|own| own.state == State::Frozen && own.position.y > 3.0).collect();
    let hanging_n = hanging.iter().map(|own| own.mass_kg * G).sum::<f32>();
    assert!(
        report.pieces.loose == 0
            && hanging_n > 5_000.0
            && hanging.iter().all(|own| own.position.y < 9.9 && own.position.x > -0.1),
        "{report:?} {hanging:?}"
    );

    assert_near(report.loads("wall").outside_load_n, hanging_n, 0.05);
    let bars = run.0.joints();
    assert!(bars.iter().all(|own| own.kind == JointKind::Bars && own.points[0].distance(own.points[1]) < 0.13));
    let mut run = Run(one_thread().load_bytes(&run.0.save_bytes().unwrap()).unwrap());
    assert_eq!(
        (run.to(26.0).pieces.loose, run.0.joints().len(), states(&run.0, BondState::Yielded)),
        (0, bars.len(), 2)
    );
    run.0.remove(run.0.find("wall").unwrap()).unwrap();
    assert!(run.to(32.0).pieces.top_m < 4.0 && states(&run.0, BondState::Yielded) == 0);
}

#[test]
fn a_heap_pushes_the_walls_of_its_bin_as_rankine_says_and_bursts_a_weak_one() {
    let bin = |material: &str, count: u32| {
        let sides = [0.0, 0.5, 1.0, 1.5].map(|turns: f32| Quat::from_rotation_y(turns * PI));
        let wall = |side: usize| {
            Body::cuboid([0.24, 4.0, 5.0]).rotated(sides[side]).at(sides[side] * Vec3::new(2.67, 2.0, 0.0))
        };
        let heap = format!(
            "[[heap]]\ncount = {count}\npiece_m = [0.3, 0.5]\ncenter = [0, 4.5, 0]\nsize = [4, 1, 4]\nover_s = 10"
        );
        let mut run = Run::new(&heap);
        (1..4).for_each(|side| _ = run.0.add_obstacle(&wall(side)).unwrap());
        run.0.add_building(&Building::new().member(wall(0).material(material).named("wall"))).unwrap();
        hurry(&mut run.0, 18.0);
        run.0
    };
    let world = bin("steel", 2_000);
    let (report, loads) = (world.report(), world.member_loads(world.find("wall").unwrap()).unwrap());
    let depth_m = 2.0 * report.pieces.center_of_mass[1];
    let foot_pa = 0.27 * report.mass_kg.live as f32 * G / 26.0;
    println!("heap {depth_m} deep: {} Nm, Rankine {}", loads.ground_moment_nm, foot_pa * 5.0 * depth_m * depth_m / 6.0);
    assert_near(loads.ground_moment_nm, foot_pa * 5.0 * depth_m * depth_m / 6.0, 0.35);
    let burst = bin("brick", 2_000);
    assert!(
        burst.report().members.detached > 0 && burst.report().pieces.center_of_mass[0] > 0.3,
        "{:?}",
        burst.report().pieces
    );
}

#[test]
fn a_car_at_walking_pace_leaves_a_lightly_designed_frame_standing() {
    let car = block("car", [-2.4, 0.8, 0.0], [4.0, 1.4, 1.7], 1_200.0, "velocity = [2, 0, 0]");
    let mut run = Run::new(&format!("piece = [{car}]{OFFICE}"));
    let told = events(&mut run.0, 2.0);
    assert!(told.iter().any(|event| matches!(event, Event::Impact { other: Some(_), .. })));
    assert_eq!(run.0.report().members.detached, 0);
}

#[test]
fn a_felled_chimney_leans_and_breaks_in_the_air_a_third_to_a_half_of_the_way_up() {
    for (courses, side_m) in [(40_u8, 3.0), (24, 1.8)] {
        let block = |size: [f32; 3], at: [f32; 3]| Body::cuboid(size).at(at).material("brick");
        let foot = [-1.0, 0.0, 1.0].map(|at| block([side_m / 3.0, 1.0, side_m], [at * side_m / 3.0, 0.5, 0.0]));
        let shaft = (1..courses).map(|at| block([side_m, 1.0, side_m], [0.0, f32::from(at) + 0.5, 0.0]));
        let mut world = one_thread().empty().unwrap();
        let chimney =
            world.add_building(&foot.into_iter().chain(shaft).fold(Building::new(), Building::member)).unwrap();
        let members = world.members(chimney).unwrap();
        members[1..3].iter().for_each(|&id| world.remove(id).unwrap());
        let parted = |world: &World| {
            let is_broken = |at: &usize| {
                world
                    .bonds(members[*at])
                    .unwrap()
                    .iter()
                    .any(|own| own.other == Some(members[at + 1]) && own.state == BondState::Broken)
            };
            (6..members.len() - 1).find(is_broken)
        };
        while parted(&world).is_none() && world.seconds() < 15.0 {
            world.step().unwrap();
        }
        let top = world.object(members[members.len() - 1]).unwrap();
        let share = (parted(&world).unwrap() - 1) as f32 / f32::from(courses);
        println!("{courses} m: breaks {share} of the way up, with its top at {}", top.position);
        assert!(
            (0.3..0.55).contains(&share) && top.position.x > side_m && top.position.y > 10.0,
            "{share} with {top:?}"
        );
    }
}

#[test]
fn a_felled_steel_frame_crumples_with_no_gain_of_energy_and_freezes() {
    let mut world = one_thread().empty().unwrap();
    let bar = |size: [f32; 3], at: [f32; 3]| Body::cuboid(size).at(at).material("steel");
    let storey = |y: f32| {
        let legs = [[0.0, 0.0], [0.0, 3.0], [3.0, 0.0], [3.0, 3.0]].map(|[x, z]| bar([0.1, 3.0, 0.1], [x, y + 1.5, z]));
        let beams =
            [0.0, 3.0].map(|at| [bar([2.9, 0.1, 0.1], [1.5, y + 2.95, at]), bar([0.1, 0.1, 2.9], [at, y + 2.95, 1.5])]);
        legs.into_iter().chain(beams.into_iter().flatten())
    };
    let members = [0.0, 3.0, 6.0, 9.0].into_iter().flat_map(storey).chain([bar([3.1, 0.1, 3.1], [1.5, 12.05, 1.5])]);
    let tower = world.add_building(&members.fold(Building::new(), Building::member)).unwrap();
    assert_eq!(hurry(&mut world, 0.5).members.detached, 0);
    world.members(tower).unwrap()[2..4].iter().for_each(|&id| world.remove(id).unwrap());
    let start_j = energy_j(&world);
    while world.seconds() < 25.0 {
        world.step().unwrap();
        assert!(energy_j(&world) < 1.01 * start_j, "at {} s", world.seconds());
    }
    let (pieces, folds) =
        (world.report().pieces, world.joints().iter().filter(|own| own.kind == JointKind::Fold).count());
    assert!(folds > 10 && pieces.top_m < 6.0 && pieces.loose == 0, "{folds} folds: {pieces:?}");
}
