//! A player who climbs rubble and weighs on it.

use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use rubble_bevy::prelude::*;

const WALK_M_S: f32 = 4.0;
const RUN_M_S: f32 = 8.0;
const JUMP_M_S: f32 = 4.5;
const RAD_PER_DOT: f32 = 0.002;
const ARROWS_RAD_S: f32 = 1.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (look, walk).chain());
}

/// The camera is where rubble is finest. Most of a pile is hidden, which a depth prepass saves shading.
fn spawn(mut commands: Commands) {
    // Slabs lie at all angles in a pile, and take clambering.
    let mut gait = rubble_bevy::rubble::Gait::default();
    (gait.step_m, gait.slope_deg) = (1.2, 65.0);
    commands.spawn((
        Character::new(gait),
        Transform::from_xyz(0.0, 0.9, 12.0),
        Visibility::default(),
        children![(Camera3d::default(), DepthPrepass, Transform::from_xyz(0.0, 0.75, 0.0))],
    ));
}

fn axis(keys: &ButtonInput<KeyCode>, less: KeyCode, more: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn look(
    mut camera: Single<&mut Transform, With<Camera3d>>,
    mut cursor: Single<&mut CursorOptions>,
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (mouse, time): (Res<AccumulatedMouseMotion>, Res<Time>),
) {
    if keys.just_pressed(KeyCode::Escape) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::None, true);
    } else if buttons.just_pressed(MouseButton::Left) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, false);
    }
    let arrows =
        vec2(axis(&keys, KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(&keys, KeyCode::ArrowUp, KeyCode::ArrowDown));
    let turn = arrows * ARROWS_RAD_S * time.delta_secs() + mouse.delta * RAD_PER_DOT * f32::from(!cursor.visible);
    let (yaw, pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
    camera.rotation = Quat::from_euler(EulerRot::YXZ, yaw - turn.x, (pitch - turn.y).clamp(-1.5, 1.5), 0.0);
}

fn walk(
    mut player: Single<&mut Character>,
    camera: Single<&Transform, With<Camera3d>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    let ahead = camera.forward().with_y(0.0).normalize();
    let way =
        ahead * axis(&keys, KeyCode::KeyS, KeyCode::KeyW) + camera.right() * axis(&keys, KeyCode::KeyA, KeyCode::KeyD);
    let speed_m_s = if keys.pressed(KeyCode::ShiftLeft) { RUN_M_S } else { WALK_M_S };
    // A jump stays until a step takes it, since not every frame has one.
    let rise_m_s = if keys.just_pressed(KeyCode::Space) { JUMP_M_S } else { player.velocity.y };
    player.velocity = (way.normalize_or_zero() * speed_m_s).with_y(rise_m_s);
}
