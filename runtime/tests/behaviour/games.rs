//! The game's own things: movers, props, queries, damage, and buildings that come and go.

use rubble::{Body, Building, Error, Kind, Material, Quat, State, Tier, Vec3};

use crate::support::*;

fn player(at: [f32; 3]) -> Body {
    Body::capsule(0.3, 1.8).at(at).mass_kg(80.0)
}

#[test]
fn a_mover_weighs_on_the_floor_that_it_stands_on_and_only_while_it_does() {
    let mut run = Run::new(TABLE);
    let id = run.0.add_mover(&player([2.0, 4.15, 0.0])).unwrap();
    let report = run.to(0.3);
    assert_near(report.loads("slab").outside_load_n, 80.0 * G, 1e-4);
    assert!(report.loads("right").ground_reaction_n > report.loads("left").ground_reaction_n + 400.0);
    assert_in_balance(&report);
    run.0.drive(id, [2.0, 5.0, 0.0], Quat::IDENTITY).unwrap();
    assert_eq!(run.to(0.6).loads("slab").outside_load_n, 0.0);
    run.0.teleport(id, [0.0, 4.15, 0.0], Quat::IDENTITY).unwrap();
    assert_near(run.to(0.9).loads("slab").outside_load_n, 80.0 * G, 1e-4);
    run.0.remove(id).unwrap();
    assert_eq!(run.to(1.2).loads("slab").outside_load_n, 0.0);
}

#[test]
fn a_movers_weight_goes_down_through_frozen_rubble_which_stays_frozen() {
    let mut run =
        Run::new(&format!("piece = [{}]{TABLE}", block("plate", [0.0, 3.35, 0.0], [3.0, 0.2, 3.0], 500.0, "")));
    run.to(3.0);
    let id = run.0.add_mover(&player([-1.0, 4.37, 0.0])).unwrap();
    for step in 0..60 {
        run.0.drive(id, [-1.0 + step as f32 / 30.0, 4.37, 0.0], Quat::IDENTITY).and(run.0.step()).unwrap();
    }
    let report = run.to(4.5);
    assert_near(report.loads("slab").outside_load_n, 580.0 * G, 1e-3);
    assert_eq!(report.pieces.thawed, 0);
}

#[test]
fn a_heavy_vehicle_breaks_the_floor_and_a_light_one_does_not() {
    for (kg, down) in [(None, false), (Some(2_000.0), false), (Some(60_000.0), true)] {
        let mut run = Run::new(OFFICE);
        let body = kg.into_iter().fold(Body::cuboid([3.0, 2.0, 2.0]).at([3.0, 4.55, 3.0]), Body::mass_kg);
        run.0.add_mover(&body).unwrap();
        assert_eq!(run.to(1.0).members.detached > 0, down);
    }
}

#[test]
fn a_driven_box_or_capsule_ploughs_only_the_frozen_rubble_in_its_way() {
    for body in [Body::cuboid([1.0, 1.8, 1.0]), Body::capsule(0.5, 1.8)] {
        let mut run = Run::new("");
        let pieces = [0.0, 4.0].map(|z| run.0.add_piece(&Body::cuboid([0.8, 1.2, 0.8]).at([0.0, 0.6, z])).unwrap());
        run.to(3.0);
        let id = run.0.add_mover(&body.at([-3.0, 0.92, 0.0])).unwrap();
        for frame in 1..=40 {
            run.0.drive(id, [-3.0 + frame as f32 * 0.1, 0.92, 0.0], Quat::IDENTITY).unwrap();
            run.0.advance(3.0 / 60.0).unwrap();
            // The frame's stride is shared among its steps.
            assert_within(run.0.object(id).unwrap().velocity.x, 2.0, 1e-3);
        }
        let [pushed, spared] = pieces.map(|id| run.0.object(id).unwrap());
        assert!(pushed.position.distance(Vec3::Y * 0.6) > 0.8 && spared.state == State::Frozen, "{pushed:?}");
        assert_eq!(run.0.report().pieces.thawed, 1);
    }
}

#[test]
fn a_mover_that_only_turns_sweeps_rubble_aside() {
    let mut run = Run::new("");
    let piece = run.0.add_piece(&Body::cuboid([0.5; 3]).at([0.0, 0.25, -2.0])).unwrap();
    let boom = run.0.add_mover(&Body::cuboid([6.0, 0.6, 0.3]).at([0.0, 0.35, 0.0])).unwrap();
    run.to(3.0);
    for step in 0..120 {
        run.0.drive(boom, [0.0, 0.35, 0.0], Quat::from_rotation_y(step as f32 / 60.0)).and(run.0.step()).unwrap();
    }
    assert!(run.0.object(piece).unwrap().position.x < -0.5);
}

#[test]
fn a_piece_never_freezes_on_an_obstacle_that_was_just_removed() {
    for step in 118..136 {
        let mut run = Run::new("");
        let shelf = run.0.add_obstacle(&Body::cuboid([2.0; 3]).at([0.0, 1.0, 0.0])).unwrap();
        let piece = run.0.add_piece(&Body::cuboid([1.0; 3]).at([0.0, 2.5, 0.0])).unwrap();
        run.to(f64::from(step) / 60.0);
        run.0.remove(shelf).unwrap();
        run.to(4.0);
        assert!(run.0.object(piece).unwrap().position.y < 0.6);
    }
}

#[test]
fn props_of_every_shape_rest_weigh_move_on_request_and_are_never_retired() {
    let mut tier = Tier::LOW;
    tier.live_pieces = 1;
    let mut run = Run::with(TABLE, one_thread().tier(tier));
    let wedge = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.6, 0.0]];
    let lying = Body::capsule(0.25, 1.0).rotated(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let bodies = [
        Body::cuboid([0.5; 3]).at([-2.0, 3.5, 0.0]),
        lying.at([0.0, 3.5, 0.0]),
        Body::hull(wedge).at([1.0, 3.25, 0.0]),
    ];
    let props = bodies.map(|body| run.0.add_prop(&body.material("TIMBER")).unwrap());
    let report = run.to(3.0);
    assert_near(report.loads("slab").outside_load_n, 420.0 * (0.125 + 0.163_62 + 0.1) * G, 1e-3);
    assert!(report.pieces.frozen == 3 && props.iter().all(|&id| run.0.object(id).unwrap().kind == Kind::Prop));

    let crate_ = run.0.object(props[0]).unwrap();
    run.0.push(crate_.id, Vec3::Y * crate_.mass_kg * 3.0, crate_.position).unwrap();
    assert!(run.0.object(crate_.id).unwrap().velocity.abs_diff_eq(Vec3::Y * 3.0, 1e-4));
    run.0.teleport(props[2], [20.0, 1.0, 0.0], Quat::IDENTITY).unwrap();
    assert_near(run.to(6.0).loads("slab").outside_load_n, 420.0 * (0.125 + 0.163_62) * G, 1e-3);
    assert!(run.0.object(props[2]).unwrap().position.distance(Vec3::X * 20.0) < 0.5);
}

#[test]
fn queries_see_members_hidden_or_not_and_loose_and_frozen_rubble() {
    let mut run = Run::new("");
    run.0.add_building(&Building::frame([3, 3], [6.0, 6.0], 8, 3.5).named("t").at([100.0, 0.0, 0.0])).unwrap();
    let frozen = run.0.add_piece(&Body::cuboid([1.0; 3]).at([0.0, 0.5, 0.0])).unwrap();
    run.to(3.0);
    let loose = run.0.add_piece(&Body::cuboid([1.0; 3]).at([0.0, 5.0, 0.0])).unwrap();
    let (world, ball) = (&run.0, Body::capsule(0.25, 0.5));
    let roof = world.find("t.slab.7.1.1").unwrap();
    for (x, passed, met, top) in [
        (109.0, None, Some(roof), 28.0),
        (0.0, None, Some(loose), 5.5),
        (0.0, Some(loose), Some(frozen), 1.0),
        (9.0, None, None, 0.0),
    ] {
        let from = Vec3::new(x, 50.0, if x > 100.0 { 9.0 } else { 0.0 });
        let ray =
            world.raycast(from, Vec3::NEG_Y * 7.0, f32::INFINITY, |object| Some(object.id) != passed).unwrap().unwrap();
        let sweep = world
            .sweep(&ball.clone().at(from), Vec3::NEG_Y, 60.0, |object| Some(object.id) != passed)
            .unwrap()
            .unwrap();
        assert_eq!((ray.object, sweep.object), (met, met));
        assert!(ray.point.abs_diff_eq(from.with_y(top), 2e-3) && ray.normal.y > 0.999 && sweep.normal.y > 0.999);
        assert_within(sweep.distance_m, ray.distance_m - 0.25, 5e-3);
        assert_eq!(world.overlap(&ball.clone().at(ray.point)).unwrap(), Vec::from_iter(met));
        assert_eq!(world.raycast(from, Vec3::NEG_Y, 21.0, |_| true), Ok(None));
    }
    assert_eq!(
        world.sweep(&ball.at([0.0, 0.6, 0.0]), Vec3::X, 1.0, |_| true).unwrap().map(|hit| hit.distance_m),
        Some(0.0)
    );
}

#[test]
fn rays_agree_with_trying_every_triangle_in_mid_collapse() {
    let mut run = Run::new("");
    run.0.add_building(&Building::frame([2, 2], [6.0, 6.0], 9, 3.5).design_utilization(0.6)).unwrap();
    run.0.charge([0.0, 2.0, 6.0], 9.0, 10.0, 0.0).unwrap();
    hurry(&mut run.0, 1.8);
    let world = &run.0;
    let placed = |object: rubble::Object| {
        world
            .mesh(object.id)
            .unwrap()
            .into_iter()
            .map(move |corners| corners.map(|at| object.position + object.rotation * at))
    };
    let (triangles, mut random): (Vec<_>, _) =
        (world.objects().into_iter().flat_map(placed).collect(), fastrand::Rng::with_seed(3));
    let mut met = 0;
    for _ in 0..200 {
        let target = Vec3::new(random.f32() * 12.0, 0.5 + random.f32() * 25.0, random.f32() * 12.0);
        let direction = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5).normalize();
        let from = target - direction * 80.0;
        let distance = |&[a, b, c]: &[Vec3; 3]| {
            let [u, v, t] = (glam::Mat3::from_cols(b - a, c - a, -direction).inverse() * (from - a)).to_array();
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(t)
        };
        let expected = triangles.iter().filter_map(distance).fold(999.0, f32::min);
        let hit = world.raycast(from, direction, 500.0, |_| true).unwrap();
        assert_within(hit.map_or(999.0, |hit| hit.distance_m), expected, 0.02);
        met += u32::from(hit.is_some());
    }
    assert!(met > 50);
}

#[test]
fn damage_adds_up_until_a_member_breaks_and_throws_nothing() {
    let mut run = Run::new(&format!("piece = [{{ name = \"p\", center = [9, 0.5, 0], size = [3, 1, 1] }}]{TABLE}"));
    let before = run.to(3.0).loads("left").utilization;
    run.0.damage([-3.0, 1.0, 0.0], 0.05, 0.5).and(run.0.damage([9.0, 1.0, 0.0], 0.05, 0.5)).unwrap();
    let report = run.to(3.2);
    assert_near(report.loads("left").utilization, 2.0 * before, 1e-3);
    assert_eq!((report.members.detached, report.pieces.frozen, report.explosions.len()), (0, 1, 0));
    run.0.damage([-3.0, 1.0, 0.0], 0.05, 0.5).and(run.0.damage([9.0, 1.0, 0.0], 0.05, 1.0)).and(run.0.step()).unwrap();
    assert!(["left", "p"].iter().all(|name| run.0.object(run.0.find(name).unwrap()).is_err()));
    assert!(run.0.added().count() >= 4 && run.0.added().all(|piece| piece.velocity.length() < 1.0));
}

#[test]
fn buildings_come_and_go_at_any_moment_of_a_collapse() {
    let building = Building::frame([2, 2], [5.0, 5.0], 9, 3.0).design_utilization(0.6).gas_lines(0.3).named("b");
    let mut run = Run::new("");
    for (round, seconds) in [0.0, 0.02, 0.7, 1.9, 3.1].into_iter().enumerate() {
        let at = Vec3::X * 80.0 * round as f32;
        let id = run.0.add_building(&building.clone().at(at).rotated(Quat::from_rotation_y(round as f32))).unwrap();
        run.0.charge(at + Vec3::Y, 9.0, 10.0, 0.0).unwrap();
        run.to(run.0.seconds() + seconds);
        run.0.remove_building(id).and(run.0.validate()).unwrap();
        assert!(matches!((run.0.remove_building(id), run.0.members(id)), (Err(Error::Stale(_)), Err(Error::Stale(_)))));
        assert!(
            run.0.objects().iter().all(|object| object.kind == Kind::Piece) && run.0.find("b.column.0.0.0").is_none()
        );
    }
    let report = run.to(run.0.seconds() + 3.0);
    assert!(report.ledger.live > 50 && report.mass_kg.removed > 0.0 && report.buildings.is_empty());
}

#[test]
fn rubble_frozen_on_a_building_falls_when_that_is_removed() {
    let mut run = Run::new(&format!("piece = [{}]{TABLE}", block("p", [0.0, 3.75, 0.0], [1.0; 3], 100.0, "")));
    assert_eq!(run.to(3.0).pieces.frozen, 1);
    run.0.remove_building(run.0.buildings()[0].0).unwrap();
    assert_within(run.to(5.0).center("p").y, 0.5, 0.02);
}

#[test]
fn a_material_can_change_until_something_is_made_of_it() {
    let (mut world, mut foam) = (Run::new("").0, Material::preset("Timber").unwrap());
    foam.density_kg_m3 = 50.0;
    let index = world.define_material("foam", Material::default()).and(world.define_material("Foam", foam)).unwrap();
    let piece = world.add_piece(&Body::cuboid([1.0; 3]).material("foam")).and_then(|id| world.object(id)).unwrap();
    assert_eq!((piece.mass_kg, piece.material, &*world.materials()[index]), (50.0, index, "foam"));
    assert_eq!(world.define_material("foam", foam), Ok(index));
    assert!(world.define_material("foam", Material::default()).unwrap_err().to_string().contains("in use"));
}
