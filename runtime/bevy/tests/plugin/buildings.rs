//! Buildings, from their files to their fall.

use bevy::prelude::*;
use rubble_bevy::prelude::*;
use rubble_bevy::rubble::{self, Cause};

use crate::support::*;

fn mass_kg(app: &mut App) -> f64 {
    app.simulation().report().mass_kg.standing
}

#[test]
fn a_house_from_a_file_stands_where_its_entity_is_and_falls_with_messages_for_every_event() {
    let mut app = server();
    app.listen::<messages::Detach>();
    app.listen::<messages::Explosion>();
    let place = Transform::from_xyz(100.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI));
    let house = app.load("house.glb");
    let house = app.build((house, place));
    let roof = |rubble: &mut Rubble| rubble.cast_ray(Ray3d::new(vec3(95.0, 30.0, 3.5), Dir3::NEG_Y), 50.0, &[]);
    let hit = app.rubble(roof).unwrap().unwrap();
    assert!(hit.point.y > 6.0 && hit.object.unwrap().entity == Some(house), "{hit:?}");

    // Several steps to a frame lose no message.
    app.frame_rate(15.0);
    app.rubble(move |rubble| rubble.demolish(house, 0.0)).unwrap();
    app.frames(60);
    let (report, detached) = (app.simulation().report(), app.heard::<messages::Detach>());
    assert!(report.mass_kg.standing < 0.2 * report.mass_kg.created && report.ledger.live > 100);
    assert_eq!(detached.len() as u64, report.members.detached);
    assert!(detached.iter().all(|own| own.member.entity == Some(house) && own.center.distance(hit.point) < 15.0));
    let explosions = app.heard::<messages::Explosion>();
    assert!(explosions.len() == report.explosions.len() && explosions[0].cause == Cause::Charge);

    app.world_mut().despawn(house);
    app.frames(1);
    assert!(app.simulation().buildings().is_empty() && app.simulation().ledger().live > 100);
}

#[test]
fn bevys_threads_give_the_result_that_the_runtime_does_alone_and_none_is_started() {
    let mut app = server();
    let mut alone = rubble::World::builder().threads(1).empty().unwrap();
    for world in [&mut alone, app.simulation()] {
        let office = world.add_building(&Building::frame([3, 2], [6.0; 2], 5, 3.5).design_utilization(0.5)).unwrap();
        world.demolish(office, 0.0).unwrap();
    }
    (0..150).for_each(|_| alone.step().unwrap());
    app.frames(150);
    assert_eq!(app.simulation().state_hash(), alone.state_hash());
    let lent = bevy::tasks::ComputeTaskPool::get().thread_num();
    assert!((1..=lent + 1).contains(&app.simulation().report().threads) && alone.ledger().live > 300);
    if cfg!(target_os = "linux") {
        let names = std::fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path().join("comm"));
        let names: Vec<_> = names.filter_map(|name| std::fs::read_to_string(name).ok()).collect();
        assert!(names.iter().any(|name| name.starts_with("Compute")), "{names:?}");
        assert!(!names.iter().any(|name| name.starts_with("rubble-")), "{names:?}");
    }
}

#[test]
fn a_model_can_be_scaled_and_adjusted_for_each_entity() {
    let mut app = server();
    let chimney = app.load("chimney.glb");
    let masses = [
        (chimney.clone(), 1.0),
        (chimney.clone(), 0.5),
        (chimney.with(|own| own.scale(0.5)).with(|own| own.named("small")), 1.0),
    ]
    .map(|(chimney, scale)| {
        let entity = app.build((chimney, Transform::from_scale(Vec3::splat(scale))));
        let found = (mass_kg(&mut app), app.simulation().buildings()[0].1 == "small");
        app.world_mut().despawn(entity);
        found
    });
    assert!((masses[0].0 / masses[1].0 - 8.0).abs() < 0.3, "{masses:?}");
    assert_eq!(masses[2], (masses[1].0, true));
}

#[test]
fn buffers_beside_a_model_and_cooked_files_load_and_bad_files_are_told_of() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join("town").join(name), bytes).unwrap();
    std::fs::create_dir(folder.path().join("town")).unwrap();
    let glb = std::fs::read("assets/house.glb").unwrap();
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let json = std::str::from_utf8(&glb[20..end]).unwrap();
    let naming = |uri: &str| json.replace(r#""buffers":[{"#, &format!(r#""buffers":[{{"uri":"{uri}","#));
    write("house.gltf", naming("no%20%231.bin").as_bytes());
    write("no #1.bin", &glb[end + 8..]);
    write("lost.gltf", naming("lost.bin").as_bytes());
    write("text.glb", b"hello");
    let site = rubble::World::builder().threads(1).empty().unwrap().site();
    write("house.rubble", &site.cook(&Building::from_gltf_bytes(&glb).unwrap().reinforce(true), |_| {}).unwrap());

    let mut app = server_with(AssetPlugin { file_path: folder.path().display().to_string(), ..default() }, default());
    let [once, twice] = [("town/house.gltf", 0.0), ("town/house.rubble", 30.0)].map(|(file, x)| {
        let house = app.load(file);
        app.build((house, Transform::from_xyz(x, 0.0, 0.0)));
        mass_kg(&mut app)
    });
    assert!(once > 5e4 && (twice / once - 2.0).abs() < 1e-3, "{once} and {twice} kg");

    let stretched = Transform::from_scale(vec3(1.0, 2.0, 1.0));
    for (file, cause) in [
        ("town/lost.gltf", "lost.bin"),
        ("town/text.glb", "not glTF"),
        ("none.glb", "none.glb"),
        ("town/house.gltf", "one scale"),
    ] {
        let bad = app.load(file);
        let bad = app.spawn((bad, stretched));
        app.until(|app| app.failures().last().is_some_and(|last| last.0 == Some(bad)));
        assert!(app.failures().last().unwrap().1.contains(cause), "{:?}", app.failures());
    }
    app.frames(3);
    assert_eq!((app.failures().len(), app.simulation().buildings().len()), (4, 2));
}

#[test]
fn a_changed_model_is_built_anew_and_one_that_is_despawned_early_never_stands() {
    let mut app = server();
    let model = app.world_mut().add_asset(Model::from(hut()));
    let early = app.spawn((Destructible::new(model.clone()), Transform::from_xyz(50.0, 0.0, 0.0)));
    app.frames(1);
    app.world_mut().despawn(early);
    app.build(Destructible::new(model.clone()));
    let before = mass_kg(&mut app);
    *app.world_mut().resource_mut::<Assets<Model>>().get_mut(&model).unwrap() =
        Building::frame([1, 1], [5.0; 2], 4, 3.0).into();
    app.until(|app| mass_kg(app) > 1.5 * before);
    assert_eq!(app.simulation().buildings().len(), 1);
}

#[test]
fn a_save_takes_entities_back_and_despawns_those_that_came_later() {
    let mut app = server();
    let hut = app.made(hut());
    let hut = app.build(hut);
    let old = app.spawn((Prop(Body::cuboid([1.0; 3])), Transform::from_xyz(20.0, 50.0, 0.0)));
    app.frames(1);
    let (save, standing_kg) = (app.simulation().save_bytes().unwrap(), mass_kg(&mut app));
    let later = app.spawn((Obstacle(Body::cuboid([1.0; 3])), Transform::from_xyz(-20.0, 0.5, 0.0)));
    app.rubble(move |rubble| rubble.demolish(hut, 0.0)).unwrap();
    app.frames(90);
    assert!(app.simulation().load_bytes(&save[..save.len() / 2]).is_err() && mass_kg(&mut app) < standing_kg / 2.0);

    app.simulation().load_bytes(&save).unwrap();
    let newest = app.spawn((Obstacle(Body::cuboid([1.0; 3])), Transform::from_xyz(-30.0, 0.5, 0.0)));
    app.frames(3);
    assert!(app.world().get_entity(later).is_err() && mass_kg(&mut app) == standing_kg);
    assert_at(app.transform(old).translation, [20.0, 50.0, 0.0], 0.05);
    assert_at(app.object(newest).position.to_bevy(), [-30.0, 0.5, 0.0], 1e-3);
    app.rubble(move |rubble| rubble.demolish(hut, 0.0)).unwrap();
}
