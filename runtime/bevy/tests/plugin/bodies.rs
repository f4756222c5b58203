//! Props, movers, characters and ground, and the clock that they move by.

use bevy::prelude::*;
use rubble_bevy::prelude::*;
use rubble_bevy::rubble::{self, State, Terrain};

use crate::support::*;

fn cube() -> Prop {
    Prop(Body::cuboid([1.0; 3]))
}

#[test]
fn a_prop_falls_in_real_time_at_any_frame_rate_and_any_fixed_rate() {
    for (frame_hz, fixed_hz) in [(60, 60), (144, 60), (20, 60), (60, 64), (60, 30)] {
        let mut app = server();
        app.insert_resource(Time::<Fixed>::from_hz(fixed_hz.into())).frame_rate(frame_hz.into());
        let prop = app.spawn((cube(), Transform::from_xyz(0.0, 100.0, 0.0)));
        app.frames(2 * frame_hz as usize);
        // It is drawn up to two steps behind.
        assert_at(app.transform(prop).translation, [0.0, 100.0 - 19.3, 0.0], 0.6);
    }
}

#[test]
fn frames_between_steps_show_an_even_motion_and_fixed_systems_see_the_true_pose() {
    let mut app = server();
    app.frame_rate(144.0);
    let lift =
        app.spawn((Mover::new(Body::cuboid([1.0; 3]).velocity([3.0, 0.0, 0.0])), Transform::from_xyz(0.0, 5.0, 0.0)));
    app.frames(10);
    let id = app.object(lift).id;
    app.add_systems(FixedUpdate, move |transform: Single<&Transform, With<Mover>>, simulation: Res<Simulation>| {
        assert_at(transform.translation, simulation.object(id).unwrap().position.to_bevy(), 1e-5);
    });
    for _ in 0..100 {
        let before = app.transform(lift).translation;
        app.update();
        assert_at(app.transform(lift).translation - before, [3.0 / 144.0, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn a_mover_goes_where_the_game_moves_it_in_either_schedule_and_pushes_props() {
    for is_fixed in [true, false] {
        let mut app = server();
        app.frame_rate(144.0);
        let plough = app.spawn((Mover::new(Body::cuboid([1.0, 1.0, 4.0])), Transform::from_xyz(0.0, 0.55, 0.0)));
        let prop = app.spawn((cube(), Transform::from_xyz(2.0, 0.5, 0.0)));
        let drive = |mut own: Single<&mut Transform, With<Mover>>, time: Res<Time>| {
            own.translation.x += 2.0 * time.delta_secs()
        };
        if is_fixed {
            app.add_systems(FixedUpdate, drive)
        } else {
            app.add_systems(Update, drive)
        };
        app.frames(288);
        assert_at(app.transform(plough).translation, [4.0, 0.55, 0.0], 0.07);
        assert_at(app.object(plough).position.to_bevy(), [4.0, 0.55, 0.0], 0.07);
        assert_at(app.transform(prop).translation, [5.0, 0.5, 0.0], 0.2);
    }
}

#[test]
fn a_prop_keeps_its_own_origin_under_a_parent_and_can_be_teleported() {
    let mut app = server();
    let level = Transform::from_xyz(10.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let level = app.spawn(level.with_scale(Vec3::splat(2.0)));
    let corners = (0..8).map(|bits| [0, 1, 2].map(|axis| (bits >> axis & 1) as f32));
    let prop = app.spawn((Prop(Body::hull(corners)), Transform::from_xyz(1.0, 0.5, 0.0), ChildOf(level)));
    app.until(|app| {
        app.world().get::<rubble_bevy::ObjectHandle>(prop).is_some() && app.object(prop).state == State::Frozen
    });
    assert_at(app.transform(prop).translation, [1.0, 0.0, 0.0], 0.01);
    assert_at(app.object(prop).position.to_bevy(), [10.5, 0.5, -2.5], 0.02);

    // At rest it is neither written nor taken for moved.
    app.frames(2);
    let changed = |app: &App| app.world().entity(prop).get_change_ticks::<Transform>().unwrap().changed;
    let before = changed(&app);
    app.frames(5);
    assert_eq!((changed(&app), app.object(prop).state), (before, State::Frozen));

    app.transform(prop).translation = vec3(-1.0, 3.0, 0.0);
    app.frames(1);
    assert_at(app.object(prop).position.to_bevy(), [10.5, 6.5, 1.5], 0.02);
    app.frames(120);
    assert_at(app.transform(prop).translation, [-1.0, 0.0, 0.0], 0.03);
}

#[test]
fn a_character_climbs_a_step_jumps_once_and_is_turned_and_teleported_by_the_game() {
    let mut app = server();
    app.frame_rate(144.0);
    app.spawn((Obstacle(Body::cuboid([20.0, 0.3, 4.0])), Transform::from_xyz(12.0, 0.15, 0.0)));
    let player = app.spawn((Character::default(), Transform::from_xyz(0.0, 0.9, 0.0)));
    app.add_systems(Update, |mut own: Single<&mut Transform, With<Character>>| own.rotate_y(0.01));
    let wish = |app: &mut App, velocity| app.world_mut().get_mut::<Character>(player).unwrap().velocity = velocity;
    wish(&mut app, vec3(2.0, 0.0, 0.0));
    app.frames(288);
    assert_at(app.transform(player).translation, [4.0, 1.2, 0.0], 0.15);
    assert!(app.transform(player).rotation.angle_between(Quat::from_rotation_y(2.88)) < 0.01);

    wish(&mut app, vec3(0.0, 4.0, 0.0));
    app.frames(60);
    let normal = |app: &App| app.world().get::<Character>(player).unwrap().ground_normal();
    assert!(app.transform(player).translation.y > 1.9 && normal(&app).is_none());
    app.frames(100);
    assert_at(normal(&app).unwrap(), Vec3::Y, 1e-3);

    app.transform(player).translation = vec3(-30.0, 0.9, 0.0);
    app.frames(10);
    assert_at(app.object(player).position.to_bevy(), [-30.0, 0.9, 0.0], 0.05);
    assert_eq!(app.failures(), []);
}

#[test]
fn despawning_or_replacing_removes_an_object_and_ground_goes_with_its_last_building() {
    let mut app = server_with(default(), RubblePlugin::new(rubble::World::builder().flat_ground(false)));
    let ground =
        app.spawn((Ground(Terrain::heightfield(2, [0.0; 4], [40.0, 40.0])), Transform::from_xyz(-20.0, 3.0, -20.0)));
    let hut = app.made(hut());
    let hut = app.build((hut, Transform::from_xyz(0.0, 3.0, 0.0)));
    let table = app.spawn((Obstacle(Body::cuboid([2.0; 3])), Transform::from_xyz(-9.0, 4.0, 0.0)));
    let prop = app.spawn((cube(), Transform::from_xyz(-9.0, 5.5, 0.0)));
    app.frames(240);
    assert_eq!((app.simulation().report().members.detached, app.object(prop).state), (0, State::Frozen));
    app.world_mut().despawn(table);
    app.frames(120);
    assert_at(app.transform(prop).translation, [-9.0, 3.5, 0.0], 0.05);

    let old = app.object(prop).id;
    app.world_mut().entity_mut(prop).insert(Prop(Body::cuboid([0.5; 3])));
    app.frames(60);
    assert!(app.simulation().object(old).is_err());
    assert_at(app.transform(prop).translation, [-9.0, 3.25, 0.0], 0.05);

    for entity in [ground, prop, hut] {
        app.world_mut().despawn(entity);
        app.frames(1);
    }
    assert_eq!((app.simulation().objects().len(), app.failures()), (0, vec![]));
}

#[test]
fn a_prop_that_breaks_takes_its_entity_along() {
    let mut app = server();
    app.listen::<messages::Fracture>();
    let prop = app.spawn((Prop(cube().0.breakable(true)), Transform::from_xyz(0.0, 0.5, 0.0)));
    app.frames(1);
    app.rubble(|rubble| rubble.damage(Vec3::Y * 0.5, 2.0, 1.0)).unwrap();
    app.frames(2);
    assert_eq!(app.heard::<messages::Fracture>()[0].object.entity, Some(prop));
    assert!(app.world().get_entity(prop).is_err() && app.simulation().ledger().live > 1);
}

#[test]
fn queries_name_entities_and_pass_through_those_that_are_excluded() {
    let mut app = server();
    let [near, far] = [3.0, 6.0].map(|x| app.spawn((Obstacle(cube().0), Transform::from_xyz(x, 2.0, 0.0))));
    let prop = app.spawn((Prop(cube().0.mass_kg(10.0)), Transform::from_xyz(0.0, 50.0, 9.0)));
    assert!(
        app.rubble(move |rubble| rubble.push(prop, Vec3::X, Vec3::ZERO))
            .unwrap_err()
            .to_string()
            .contains("not been added")
    );
    app.frames(1);
    app.rubble(move |rubble| {
        let (ray, ball) = (Ray3d::new(Vec3::Y * 2.0, Dir3::X), Body::capsule(0.5, 1.0));
        let hits = [
            rubble.cast_ray(ray, 20.0, &[]),
            rubble.cast_ray(ray, 20.0, &[near]),
            rubble.cast_shape(&ball, ray.origin, Dir3::X, 20.0, &[]),
        ];
        let hits = hits
            .map(|hit| hit.unwrap().map(|hit| (hit.object.unwrap().entity.unwrap(), (hit.distance_m * 10.0).round())));
        assert_eq!(hits, [(near, 25.0), (far, 55.0), (near, 20.0)].map(Some));
        assert_eq!(rubble.overlap(&ball, vec3(6.0, 2.0, 0.0)).unwrap()[0].entity, Some(far));
        rubble
            .set_motion(prop, Vec3::ZERO, Vec3::ZERO)
            .and(rubble.push(prop, Vec3::X * 30.0, vec3(0.0, 50.0, 9.0)))
            .unwrap();
    });
    assert_at(app.object(prop).velocity.to_bevy(), [3.0, 0.0, 0.0], 0.01);
}

#[test]
fn what_is_refused_is_told_once_with_its_cause_and_can_be_mended() {
    let mut app = server();
    let flat = Ground(Terrain::heightfield(2, [0.0; 4], [4.0, 4.0]));
    let entities = [
        (app.spawn(Prop(Body::cuboid([-1.0; 3]))), "size"),
        (app.spawn((flat, Transform::from_scale(Vec3::splat(2.0)))), "scaled"),
        (app.spawn((cube(), Obstacle(cube().0))), "only one"),
        (app.spawn(Mover::new(cube().0).strength_n(1e5)), "mass"),
        (app.spawn((cube(), Transform::from_xyz(f32::NAN, 0.0, 0.0))), "NaN"),
    ];
    app.frames(5);
    let failures = app.failures();
    for (entity, cause) in entities {
        assert!(failures.iter().any(|own| own.0 == Some(entity) && own.1.contains(cause)), "{cause}: {failures:?}");
    }
    assert_eq!((failures.len(), app.simulation().objects().len()), (5, 0));
    app.world_mut().entity_mut(entities[0].0).insert(cube());
    app.frames(1);
    assert_eq!(app.simulation().objects().len(), 1);
}

#[test]
fn an_app_that_lacks_what_the_plug_in_needs_ends_with_an_error() {
    let no_threads = RubblePlugin::new(rubble::World::builder().threads(0));
    assert!(App::new().add_plugins((MinimalPlugins, RubblePlugin::default())).should_exit().is_some());
    assert!(App::new().add_plugins((MinimalPlugins, AssetPlugin::default(), no_threads)).should_exit().is_some());
}

#[cfg(feature = "render")]
#[test]
fn the_debug_plug_in_is_harmless_on_a_server() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), RubblePlugin::default(), RubbleDebugPlugin));
    let mut app = started(app);
    app.frames(3);
    assert_eq!(app.simulation().steps(), 3);
}

#[test]
fn the_focus_follows_its_entities() {
    let mut app = server();
    let player = app.spawn(Transform::from_xyz(5.0, 0.0, 0.0));
    app.spawn((Focus, Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(player)));
    app.frames(1);
    assert_eq!(app.simulation().focus(), [rubble::Vec3::new(5.0, 2.0, 0.0)]);
    app.world_mut().despawn(player);
    app.frames(1);
    assert_eq!(app.simulation().focus(), []);
}
