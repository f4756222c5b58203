//! A street to bring down. Read this file first, and then `player.rs`, `weapons.rs` and `effects.rs`.

mod effects;
mod player;
mod sound;
mod weapons;

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use rubble_bevy::prelude::*;
use rubble_bevy::rubble::Governor;

const KEYS: &str = "WASD walk, Shift run, Space jump. Mouse or arrows look; Esc frees the mouse
Left click or 1 rifle, right click or 2 rocket, 3 stick a charge, 4 set them off
5 demolish that building, 6 send a lorry, U utilization, G plain graphics";

fn main() -> AppExit {
    App::new()
        .set_error_handler(bevy::ecs::error::warn)
        .add_plugins((DefaultPlugins, RubblePlugin::default(), RubbleDebugPlugin))
        .add_plugins((player::plugin, weapons::plugin, effects::plugin, sound::plugin))
        .insert_resource(ClearColor(Color::srgb(0.6, 0.73, 0.88)))
        .insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() })
        .add_systems(Startup, (build_street, build_surroundings, govern, toggle_utilization))
        .add_systems(Update, (show_status, toggle_utilization.run_if(input_just_pressed(KeyCode::KeyU))))
        .add_systems(Update, toggle_graphics.run_if(input_just_pressed(KeyCode::KeyG)))
        .run()
}

/// A building comes from an artist's file or from code, and can be spawned any number of times.
fn build_street(mut commands: Commands, assets: Res<AssetServer>) {
    let facing = |x: f32, z: f32, turn: f32| Transform::from_xyz(x, 0.0, z).with_rotation(Quat::from_rotation_y(turn));
    for (file, place) in [
        ("house.glb", facing(-7.0, 0.0, FRAC_PI_2)),
        ("house.glb", facing(-7.0, -15.0, FRAC_PI_2)),
        ("house-kit.glb", facing(8.0, -12.0, -FRAC_PI_2)),
        ("water-tower.glb", facing(13.0, -24.0, 0.0)),
        ("chimney.glb", facing(-12.0, -33.0, 0.0)),
    ] {
        commands.spawn((Destructible::new(assets.load(file)), place));
    }
    let office = Building::frame([6, 4], [6.0, 6.0], 12, 3.5).design_utilization(0.35).gas_lines(0.02);
    commands.spawn((Destructible::new(assets.add(office.into())), facing(-18.0, -75.0, 0.0)));
}

/// The game draws its own things. All below y = 0 is solid ground, unless the plug-in's settings say otherwise.
fn build_surroundings(mut commands: Commands, assets: Res<AssetServer>) {
    let painted = |mesh: Mesh, color: Color| {
        let material = StandardMaterial { perceptual_roughness: 1.0, ..color.into() };
        (Mesh3d(assets.add(mesh)), MeshMaterial3d(assets.add(material)))
    };
    let level = |width: f32, length: f32| Mesh::from(Plane3d::new(Vec3::Y, vec2(width, length) / 2.0));
    commands
        .spawn((painted(level(2000.0, 2000.0), Color::srgb(0.33, 0.4, 0.25)), Transform::from_xyz(0.0, -0.02, 0.0)));
    commands.spawn(painted(level(9.0, 100.0), Color::srgb(0.25, 0.25, 0.27)));
    let wooden = painted(Cuboid::from_length(0.8).into(), Color::srgb(0.6, 0.42, 0.2));
    for place in [vec3(3.5, 0.4, 2.0), vec3(3.5, 0.4, 1.0), vec3(3.5, 1.2, 1.5)] {
        let body = Body::cuboid([0.8; 3]).material("timber").mass_kg(30.0);
        commands.spawn((Prop(body), wooden.clone(), Transform::from_translation(place)));
    }
    let sun = DirectionalLight { illuminance: 6000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(vec3(-2.0, -3.0, -1.5), Vec3::Y)));
    commands.spawn((
        Status,
        Text::default(),
        TextFont::from_font_size(14.0),
        TextShadow { offset: Vec2::ONE, ..default() },
    ));
    commands.spawn((Text::new("+"), Node { margin: UiRect::all(Val::Auto), ..default() }));
}

/// The governor lowers the tier when steps take too long, or a Mac gets hot.
fn govern(mut simulation: ResMut<Simulation>) -> Result {
    Ok(simulation.govern(Governor::new(Duration::from_millis(8)))?)
}

fn toggle_utilization(mut gizmos: ResMut<GizmoConfigStore>) {
    gizmos.config_mut::<RubbleGizmos>().0.enabled ^= true;
}

fn toggle_graphics(mut sun: Single<&mut DirectionalLight>, mut msaa: Single<&mut Msaa>) {
    sun.shadow_maps_enabled ^= true;
    **msaa = if sun.shadow_maps_enabled { Msaa::Sample4 } else { Msaa::Off };
}

#[derive(Component)]
struct Status;

fn show_status(
    mut text: Single<&mut Text, With<Status>>,
    simulation: Res<Simulation>,
    player: Single<&Transform, With<Character>>,
) {
    let (tier, pieces, moving) = (simulation.tier().name, simulation.ledger().live, simulation.loose_pieces());
    let step_ms = simulation.last_timings()[0].1.as_secs_f32() * 1e3;
    let (Vec3 { x, y, z }, seconds) = (player.translation, simulation.seconds());
    let status = format!(
        "Tier {tier}, step {step_ms:.2} ms, pieces {pieces}, moving {moving}, x {x:.1}, y {y:.1}, z {z:.1}, time {seconds:.1} s"
    );
    debug!("{status}");
    text.0 = format!("{status}\n{KEYS}");
}
