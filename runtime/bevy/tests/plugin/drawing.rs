//! What is drawn, as Bevy's meshes say it.

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use rubble_bevy::prelude::*;
use rubble_bevy::rubble::{Kind, State};
use rubble_bevy::{RubbleMesh, Surfaces};

use crate::support::*;

fn client(assets: AssetPlugin) -> App {
    let no_card = RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() };
    let plugins = DefaultPlugins.set(no_card).set(assets).disable::<bevy::winit::WinitPlugin>();
    let mut app = App::new();
    app.add_plugins((
        plugins.disable::<bevy::log::LogPlugin>().disable::<bevy::audio::AudioPlugin>(),
        RubblePlugin::default(),
        RubbleDebugPlugin,
    ));
    started(app)
}

/// Each mesh's entity, its material, and the corners of its triangles in the world.
fn drawn(app: &mut App) -> Vec<(Entity, Handle<StandardMaterial>, Vec<Vec3>)> {
    let mut query = app
        .world_mut()
        .query_filtered::<(Entity, &Mesh3d, &MeshMaterial3d<StandardMaterial>, &GlobalTransform), With<RubbleMesh>>();
    let meshes = app.world().resource::<Assets<Mesh>>();
    let corners = |mesh: &Mesh3d, place: &GlobalTransform| {
        meshes
            .get(mesh)
            .unwrap()
            .triangles()
            .unwrap()
            .flat_map(|own| own.vertices)
            .map(|at| place.transform_point(at))
            .collect()
    };
    query
        .iter(app.world())
        .map(|(entity, mesh, material, place)| (entity, material.0.clone(), corners(mesh, place)))
        .collect()
}

#[track_caller]
fn assert_all_is_drawn_once_in_its_place(app: &mut App) {
    let share = app.world().resource::<Time<Fixed>>().overstep_fraction();
    let mut expected = Vec::new();
    for object in app.simulation().objects().into_iter().filter(|own| matches!(own.kind, Kind::Member | Kind::Piece)) {
        let pose = object.interpolated(if object.state == State::Loose { share } else { 1.0 }).to_bevy();
        let mesh = app.simulation().render_mesh(object.id).unwrap();
        expected.extend(mesh.indices.iter().map(|&index| pose * Vec3::from(mesh.positions[index as usize])));
    }
    let found: Vec<_> = drawn(app).into_iter().flat_map(|own| own.2).collect();
    assert_eq!(found.len(), expected.len());
    // Along each axis, the two sets of corners are the same once they are sorted.
    for axis in 0..3 {
        let [mut found, mut expected] =
            [&found, &expected].map(|corners| corners.iter().map(|at| at[axis]).collect::<Vec<_>>());
        [&mut found, &mut expected].into_iter().for_each(|own| own.sort_unstable_by(f32::total_cmp));
        let worst_m = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(worst_m < 1e-3, "{worst_m} m out along axis {axis}");
    }
}

fn built_and_drawn(app: &mut App, building: Destructible) -> Entity {
    let entity = app.build(building);
    app.until(|app| !drawn(app).is_empty());
    entity
}

fn come_to_rest(app: &mut App) {
    app.until(|app| app.simulation().loose_pieces() == 0);
    app.frames(90);
}

#[test]
fn in_every_frame_of_a_collapse_each_object_is_drawn_once_in_its_place() {
    for frame_hz in [25.0, 90.0] {
        let mut app = client(default());
        app.frame_rate(frame_hz);
        let hut = app.made(hut().walls("brick"));
        let hut = built_and_drawn(&mut app, hut);
        let save = app.simulation().save_bytes().unwrap();
        let watch = |app: &mut App, seconds: f64| {
            for _ in 0..(seconds * frame_hz) as usize {
                app.update();
                assert_all_is_drawn_once_in_its_place(app);
            }
        };
        app.rubble(|rubble| rubble.blast(vec3(2.5, 1.5, -0.2), 1.0, 40.0)).unwrap();
        watch(&mut app, 0.3);
        app.rubble(move |rubble| rubble.demolish(hut, 0.0)).unwrap();
        watch(&mut app, 2.0);
        come_to_rest(&mut app);
        assert_all_is_drawn_once_in_its_place(&mut app);
        assert!(app.simulation().ledger().live > 100);

        // Out of their batches again, and then all gone.
        app.rubble(|rubble| rubble.blast(vec3(2.5, 0.5, 2.5), 3.0, 10.0)).unwrap();
        watch(&mut app, 0.5);
        app.simulation().load_bytes(&save).unwrap();
        app.frames(3);
        app.until(|app| !drawn(app).is_empty());
        assert_all_is_drawn_once_in_its_place(&mut app);
        app.world_mut().despawn(hut);
        app.frames(8);
        assert!(drawn(&mut app).is_empty());
    }
}

#[test]
fn frozen_rubble_is_a_few_meshes_that_nothing_touches() {
    let mut app = client(default());
    let meshes = app.world().resource::<Assets<Mesh>>().len();
    for at in 0..1_600 {
        let place = [(at % 40) as f32 * 0.7 + 1.0, 0.2, (at / 40) as f32 * 0.7 + 1.0];
        app.simulation().add_piece(&Body::cuboid([0.3; 3]).at(place)).unwrap();
    }
    app.frames(1);
    assert_eq!(drawn(&mut app).len(), 1_600);
    come_to_rest(&mut app);
    assert_all_is_drawn_once_in_its_place(&mut app);
    let (before, tick) = (drawn(&mut app), app.world_mut().change_tick());
    assert!((4..=12).contains(&before.len()), "{} meshes", before.len());
    assert_eq!(app.world().resource::<Assets<Mesh>>().len(), meshes + before.len());
    app.frames(60);
    let now = app.world_mut().change_tick();
    let is_touched =
        |entity: Entity| app.world().entity(entity).get_change_ticks::<Transform>().unwrap().is_changed(tick, now);
    assert!(!before.iter().any(|own| is_touched(own.0)));

    // One that thaws costs one batch.
    let piece = app.simulation().objects()[0];
    app.simulation().set_motion(piece.id, [0.0, 3.0, 0.0], [0.0; 3]).unwrap();
    app.frames(1);
    assert_eq!(before.iter().filter(|own| app.world().get_entity(own.0).is_err()).count(), 1);
}

#[test]
fn fragments_keep_the_files_own_materials_and_have_inner_faces() {
    let mut app = client(default());
    let [outer, inner] = [Color::WHITE, Color::BLACK].map(|color| app.world_mut().add_asset::<StandardMaterial>(color));
    app.world_mut().resource_mut::<Surfaces>().set("Brick", outer, inner.clone());
    let house = app.load("house.glb");
    let house = built_and_drawn(&mut app, house);
    let artists = |app: &mut App| {
        let paths = drawn(app).into_iter().filter_map(|own| own.1.path().map(ToString::to_string));
        paths.collect::<std::collections::BTreeSet<_>>()
    };
    let inner_corners =
        |app: &mut App| drawn(app).iter().filter(|own| own.1 == inner).map(|own| own.2.len()).sum::<usize>();
    let (standing, inner_before) = (artists(&mut app), inner_corners(&mut app));
    assert!(standing.len() >= 3 && standing.iter().all(|path| path.starts_with("house.glb#Material")), "{standing:?}");

    app.rubble(move |rubble| rubble.demolish(house, 0.0)).unwrap();
    app.frames(45);
    assert_all_is_drawn_once_in_its_place(&mut app);
    assert!(inner_corners(&mut app) > 2 * inner_before);

    // Its fragments go on breaking after the house has been despawned.
    app.world_mut().despawn(house);
    app.frames(10);
    app.rubble(|rubble| rubble.damage(vec3(5.0, 0.0, -3.5), 30.0, 1.0)).unwrap();
    app.frames(10);
    let materials =
        drawn(&mut app).into_iter().filter(|own| own.1.path().is_some()).map(|own| own.1).collect::<Vec<_>>();
    let loaded = app.world().resource::<Assets<StandardMaterial>>();
    assert!(materials.len() > 200 && materials.iter().any(|own| loaded.get(own).unwrap().base_color_texture.is_some()));
}

#[test]
fn a_model_that_bevy_cannot_load_is_drawn_in_its_colours() {
    let (folder, mut glb) = (tempfile::tempdir().unwrap(), std::fs::read("assets/house.glb").unwrap());
    let image = glb.windows(4).position(|bytes| bytes == b"IHDR" || bytes == b"JFIF").unwrap();
    glb[image - 6..image + 60].fill(0);
    std::fs::write(folder.path().join("house.glb"), glb).unwrap();
    let mut app = client(AssetPlugin { file_path: folder.path().display().to_string(), ..default() });
    let house = app.load("house.glb");
    built_and_drawn(&mut app, house);
    let (drawn, world) = (drawn(&mut app), app.world());
    let image_of = |own: &Handle<StandardMaterial>| {
        world.resource::<Assets<StandardMaterial>>().get(own).unwrap().base_color_texture.clone()
    };
    assert!(
        drawn.iter().filter_map(|own| image_of(&own.1)).all(|image| world.resource::<Assets<Image>>().contains(&image))
    );
    assert_all_is_drawn_once_in_its_place(&mut app);
}

#[test]
fn the_camera_is_the_focus_and_members_are_outlined_by_their_utilization() {
    let mut app = client(default());
    app.spawn((Camera3d::default(), Transform::from_xyz(1.0, 2.0, 3.0)));
    for (x, share) in [(0.0, 0.1), (20.0, 0.95)] {
        app.simulation().add_building(&hut().at([x, 0.0, 0.0]).design_utilization(share)).unwrap();
    }
    app.frames(3);
    assert_at(app.simulation().focus()[0].to_bevy(), [1.0, 2.0, 3.0], 0.0);
    let gizmos = app.world().resource::<Assets<GizmoAsset>>();
    let lines = gizmos.iter().flat_map(|(_, own)| own.buffer().list_positions.iter().zip(&own.buffer().list_colors));
    let ends: Vec<_> = lines.map(|(at, color)| (at.x > 10.0, color.red > color.green)).collect();
    assert!(ends.contains(&(true, true)) && !ends.contains(&(false, true)));
    assert_eq!(ends.len(), 2 * 12 * app.simulation().objects().len());
}
