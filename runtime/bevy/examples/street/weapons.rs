//! A rifle, rockets, charges and a lorry.

use bevy::ecs::system::SystemParam;
use bevy::input::common_conditions::{input_just_pressed, input_pressed};
use bevy::prelude::*;
use rubble_bevy::prelude::*;

use crate::effects::Lifetime;

const SIGHT_M: f32 = 300.0;
const RELOAD_S: f32 = 0.08;
const ROCKET_M_S: f32 = 60.0;
const LORRY_M: Vec3 = vec3(2.4, 2.5, 6.0);

pub fn plugin(app: &mut App) {
    let trigger = input_pressed(MouseButton::Left).or_else(input_pressed(KeyCode::Digit1));
    let launcher = input_just_pressed(MouseButton::Right).or_else(input_just_pressed(KeyCode::Digit2));
    app.add_systems(FixedUpdate, (shoot.run_if(trigger), fly_rockets)).add_systems(
        Update,
        (
            launch_rocket.run_if(launcher),
            stick_charge.run_if(input_just_pressed(KeyCode::Digit3)),
            set_off_charges.run_if(input_just_pressed(KeyCode::Digit4)),
            demolish.run_if(input_just_pressed(KeyCode::Digit5)),
            send_lorry.run_if(input_just_pressed(KeyCode::Digit6)),
        ),
    );
}

#[derive(SystemParam)]
struct Aim<'w, 's> {
    camera: Single<'w, 's, &'static GlobalTransform, With<Camera3d>>,
}

impl Aim<'_, '_> {
    /// It starts outside the player.
    fn ray(&self) -> Ray3d {
        Ray3d::new(self.camera.translation() + self.camera.forward() * 0.6, self.camera.forward())
    }
}

fn painted(assets: &AssetServer, shape: impl Into<Mesh>, color: Color) -> impl Bundle {
    (Mesh3d(assets.add(shape.into())), MeshMaterial3d::<StandardMaterial>(assets.add(color.into())))
}

fn shoot(mut rubble: Rubble, aim: Aim, time: Res<Time>, mut ready_s: Local<f32>) -> Result {
    if time.elapsed_secs() >= *ready_s {
        *ready_s = time.elapsed_secs() + RELOAD_S;
        rubble.fire(aim.ray(), 840.0)?;
    }
    Ok(())
}

#[derive(Component)]
struct Rocket;

fn launch_rocket(mut commands: Commands, assets: Res<AssetServer>, aim: Aim) {
    let start = Transform::from_translation(aim.ray().origin).looking_to(aim.ray().direction, Vec3::Y);
    commands.spawn((Rocket, start, painted(&assets, Cuboid::new(0.1, 0.1, 0.6), Color::BLACK), Lifetime::new(5.0)));
}

/// A rocket is the game's own. It looks ahead by one step's flight.
fn fly_rockets(
    mut rockets: Query<(Entity, &mut Transform), With<Rocket>>,
    mut rubble: Rubble,
    mut commands: Commands,
    time: Res<Time>,
) -> Result {
    for (rocket, mut transform) in &mut rockets {
        let (path, flight_m) = (Ray3d::new(transform.translation, transform.forward()), ROCKET_M_S * time.delta_secs());
        transform.translation = path.get_point(flight_m);
        if let Some(hit) = rubble.cast_ray(path, flight_m, &[])? {
            rubble.blast(hit.point, 1.2, 40.0)?;
            commands.entity(rocket).despawn();
        }
    }
    Ok(())
}

#[derive(Component)]
struct Charge;

fn stick_charge(mut commands: Commands, assets: Res<AssetServer>, rubble: Rubble, aim: Aim) -> Result {
    if let Some(hit) = rubble.cast_ray(aim.ray(), SIGHT_M, &[])? {
        let look = painted(&assets, Cuboid::from_length(0.3), Color::srgb(0.9, 0.1, 0.1));
        commands.spawn((Charge, Transform::from_translation(hit.point), look));
    }
    Ok(())
}

fn set_off_charges(
    charges: Query<(Entity, &Transform), With<Charge>>,
    mut rubble: Rubble,
    mut commands: Commands,
) -> Result {
    for (charge, transform) in &charges {
        rubble.charge(transform.translation, 2.5, 12.0, 0.0)?;
        commands.entity(charge).despawn();
    }
    Ok(())
}

/// A hit on a member names the entity of its building.
fn demolish(mut rubble: Rubble, buildings: Query<(), With<Destructible>>, aim: Aim) -> Result {
    let target = rubble.cast_ray(aim.ray(), SIGHT_M, &[])?.and_then(|hit| hit.object?.entity);
    if let Some(building) = target.filter(|&entity| buildings.contains(entity)) {
        rubble.demolish(building, 0.0)?;
    }
    Ok(())
}

/// A mover with a mass and a strength rams what it meets, and is slowed by it.
fn send_lorry(mut commands: Commands, assets: Res<AssetServer>, aim: Aim) {
    let ahead = aim.ray().direction.with_y(0.0).normalize();
    let body = Body::cuboid(LORRY_M.to_array()).mass_kg(12_000.0).velocity((ahead * 20.0).to_array());
    let part = |size: Vec3, at: Vec3, color: Color| {
        (painted(&assets, Cuboid::from_size(size), color), Transform::from_translation(at))
    };
    commands.spawn((
        Mover::new(body).strength_n(3e6),
        Transform::from_translation((aim.ray().origin + ahead * 4.0).with_y(1.4)).looking_to(ahead, Vec3::Y),
        Visibility::default(),
        Lifetime::new(20.0),
        children![
            part(vec3(2.4, 2.0, 4.2), vec3(0.0, 0.25, 0.9), Color::WHITE),
            part(vec3(2.3, 1.6, 1.7), vec3(0.0, 0.05, -2.15), Color::srgb(0.8, 0.2, 0.1)),
            part(vec3(2.3, 0.7, 1.0), vec3(0.0, -1.05, -2.0), Color::BLACK),
            part(vec3(2.3, 0.7, 1.8), vec3(0.0, -1.05, 1.7), Color::BLACK),
        ],
    ));
}
