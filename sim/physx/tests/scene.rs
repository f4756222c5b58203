//! PhysX behind the safe face.

use glam::{Mat3, Vec3};
use rubble_jobs::Pool;
use rubble_physx::{Geometry, Hull, Part, Scene};
use rubble_rigid::{BodyId, Mass, Pose};

const STEP: f32 = 1.0 / 60.0;

fn part(geometry: Geometry<'_>, tag: u64) -> [Part<'_>; 1] {
    [Part { geometry, pose: Pose::default(), friction: 0.7, tag }]
}

fn cube_mass(kg: f32, side: f32) -> Mass {
    Mass { kg, center: Vec3::ZERO, inertia: Mat3::IDENTITY * kg * side * side / 6.0 }
}

fn ground() -> Scene {
    let mut scene = Scene::new(Vec3::NEG_Y * 9.81).unwrap();
    scene.add_fixed(Pose::default(), part(Geometry::HalfSpace, 0)).unwrap();
    scene
}

fn cube(scene: &mut Scene, at: Vec3, side: f32, kg: f32, tag: u64) -> BodyId {
    scene.add_moving(Pose::at(at), part(Geometry::Box(Vec3::splat(side / 2.0)), tag), &cube_mass(kg, side)).unwrap()
}

fn run(scene: &mut Scene, steps: usize, pool: &Pool) {
    (0..steps).for_each(|_| scene.step(STEP, pool).unwrap());
}

#[test]
fn a_resting_cube_keeps_reporting_its_weight() {
    let (mut scene, mut contacts) = (ground(), Vec::new());
    cube(&mut scene, Vec3::new(2.0, 0.5, 0.0), 1.0, 100.0, 7);
    run(&mut scene, 300, &Pool::new(1).unwrap());
    scene.contacts(&mut contacts);
    let [contact] = contacts[..] else { panic!("{contacts:?}") };
    assert_eq!(contact.tags, [0, 7]);
    assert!(contact.normal.abs_diff_eq(Vec3::NEG_Y, 1e-4) && contact.point.abs_diff_eq(Vec3::X * 2.0, 0.02));
    assert!((contact.impulse_n_s / STEP - 981.0).abs() < 10.0, "{contact:?}");
}

#[test]
fn a_frozen_body_stays_and_a_thawed_one_falls() {
    let (mut scene, pool) = (ground(), Pool::new(1).unwrap());
    let body = cube(&mut scene, Vec3::Y * 5.0, 1.0, 100.0, 1);
    scene.freeze(body).unwrap();
    run(&mut scene, 30, &pool);
    assert_eq!(scene.pose(body).position.y, 5.0);
    scene.thaw(body, &cube_mass(100.0, 1.0)).unwrap();
    run(&mut scene, 120, &pool);
    assert!((scene.pose(body).position.y - 0.5).abs() < 0.01);
}

#[test]
fn a_backed_cube_bears_a_thousand_times_its_mass() {
    let (mut scene, pool) = (ground(), Pool::new(1).unwrap());
    let light = cube(&mut scene, Vec3::Y * 0.25, 0.5, 20.0, 1);
    let heavy = cube(&mut scene, Vec3::Y * 0.75, 0.5, 20_000.0, 2);
    scene.set_footing(light, 0.0, true);
    run(&mut scene, 120, &pool);
    assert!(scene.pose(heavy).position.abs_diff_eq(Vec3::Y * 0.75, 0.01), "{:?}", scene.pose(heavy));
}

#[test]
fn scenes_side_by_side_agree_on_any_number_of_threads() {
    let pile = |threads: usize| {
        let mut scene = ground();
        let place = |i: u64| Vec3::new((i % 5) as f32 * 0.55 + (i % 7) as f32 * 0.02, 1.0 + i as f32 * 0.13, 0.0);
        let bodies: Vec<_> = (0..300).map(|i| cube(&mut scene, place(i), 0.4, 150.0, i + 1)).collect();
        run(&mut scene, 200, &Pool::new(threads).unwrap());
        bodies.iter().map(|&body| scene.pose(body)).collect::<Vec<_>>()
    };
    let [one, two, five] =
        [1, 2, 5].map(|threads| std::thread::spawn(move || pile(threads))).map(|t| t.join().unwrap());
    assert!(one == two && one == five);
}

#[test]
fn a_hull_that_physx_refuses_is_our_error() {
    let error = Hull::new(&[0.0, 1.0, 2.0, 3.0, 4.0].map(Vec3::splat)).unwrap_err().to_string();
    assert!(error.starts_with("PhysX: could not cook a hull: "), "{error}");
    assert!(Hull::new(&[Vec3::NAN; 8]).is_err());
    assert!(Hull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).is_ok());
}

#[test]
fn a_sensor_is_named_once_when_it_is_entered_and_stops_nothing() {
    let (mut scene, pool, mut sensed) = (ground(), Pool::new(1).unwrap(), Vec::new());
    scene.add_fixed(Pose::at(Vec3::Y * 3.0), part(Geometry::Sensor(Vec3::ONE), 5)).unwrap();
    let falling = cube(&mut scene, Vec3::Y * 6.0, 1.0, 100.0, 7);
    for _ in 0..120 {
        run(&mut scene, 1, &pool);
        scene.contacts(&mut Vec::new());
        sensed.extend(scene.next_sensed().map(|tag| (tag, scene.pose(falling).position.y)));
    }
    assert!(matches!(sensed[..], [(5, 4.2..4.55)]), "{sensed:?}");
    assert!((scene.pose(falling).position.y - 0.5).abs() < 0.01);
}

#[test]
fn a_slight_change_of_mass_weighs_at_once_and_moves_the_centre_within_a_tenth_of_a_second() {
    let (pool, mut contacts) = (Pool::new(1).unwrap(), Vec::new());
    for (shift_m, steps) in [(0.03, 8), (1.0, 1)] {
        let mut scene = ground();
        let body = cube(&mut scene, Vec3::Y * 5.0, 10.0, 1000.0, 7);
        run(&mut scene, 60, &pool);
        let mut pressed = |scene: &mut Scene, steps: usize| {
            run(scene, steps, &pool);
            scene.contacts(&mut contacts);
            (contacts[0].impulse_n_s / STEP / 9.81, contacts[0].point.x)
        };
        let (_, before_m) = pressed(&mut scene, 1);
        scene.set_mass(body, &Mass { center: Vec3::X * shift_m, ..cube_mass(970.0, 10.0) });
        let (kg, _) = pressed(&mut scene, 1);
        let (_, after_m) = pressed(&mut scene, steps);
        assert!((kg - 970.0).abs() < 10.0 && ((after_m - before_m) / shift_m - 1.0).abs() < 0.2, "{kg} {after_m}");

        // A change that is still waiting goes with the body's actor.
        scene.set_mass(body, &Mass { center: Vec3::X * (shift_m + 0.01), ..cube_mass(969.0, 10.0) });
        scene.freeze(body).unwrap();
        run(&mut scene, 10, &pool);
    }
}

#[test]
fn all_but_one_of_a_bodys_many_contacts_can_be_dropped() {
    for kept in 1..=70 {
        let (mut scene, mut contacts) = (ground(), Vec::new());
        cube(&mut scene, Vec3::Y * 50.0, 20.0, 1000.0, 99);
        for tag in 1..=70 {
            cube(&mut scene, Vec3::new(0.25 * tag as f32 - 9.0, 60.09, 0.0), 0.2, 1.0, tag);
        }
        let drop_others = |manifold: rubble_rigid::Manifold<'_>| {
            let dropped = manifold.points.iter_mut().filter(|_| manifold.tags[0] != kept);
            dropped.for_each(|point| point.max_impulse_n_s = 0.0);
        };
        scene.step_modifying(STEP, &Pool::new(1).unwrap(), &drop_others).unwrap();
        scene.contacts(&mut contacts);
        assert_eq!(contacts.iter().map(|contact| contact.tags).collect::<Vec<_>>(), [[kept, 99]]);
    }
}

/// Bars of 0.1 m square and 60 m long, side by side.
fn grating(bars: u64, along_x: bool, first_tag: u64) -> impl Iterator<Item = Part<'static>> {
    let turned = move |at: Vec3| if along_x { at } else { Vec3::new(at.z, at.y, at.x) };
    (0..bars).map(move |bar| Part {
        geometry: Geometry::Box(turned(Vec3::new(30.0, 0.05, 0.05))),
        pose: Pose::at(turned(Vec3::Z * (bar as f32 - bars as f32 / 2.0) * 0.2)),
        friction: 0.7,
        tag: first_tag + bar,
    })
}

#[test]
fn two_bodies_may_touch_in_more_places_than_physx_can_count() {
    let (mut scene, pool, mut contacts) = (ground(), Pool::new(2).unwrap(), Vec::new());
    let lower = scene.add_fixed(Pose::at(Vec3::Y), grating(260, true, 1)).unwrap();
    let upper = scene.add_moving(Pose::at(Vec3::Y * 1.1), grating(260, false, 1000), &cube_mass(1e5, 40.0)).unwrap();
    run(&mut scene, 3, &pool);
    scene.contacts(&mut contacts);
    assert_eq!(contacts.len(), 43_000);
    assert!((scene.pose(upper).position.y - 1.1).abs() < 0.005, "{:?}", scene.pose(upper));

    // Once there is room again, no pair is missing.
    scene.retain_parts(lower, |tag| tag % 20 == 0);
    run(&mut scene, 2, &pool);
    scene.contacts(&mut contacts);
    assert_eq!(contacts.len(), 13 * 260);
}

#[test]
fn a_body_of_more_parts_than_physx_can_count_is_refused() {
    let error = ground().add_fixed(Pose::default(), grating(66_000, true, 1)).unwrap_err();
    assert!(error.to_string().contains("more than 43000 parts"), "{error}");
}
