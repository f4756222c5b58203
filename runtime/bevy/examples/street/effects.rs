//! Fire, dust and noise, from the simulation's messages.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use rubble_bevy::prelude::*;
use rubble_bevy::rubble::Cause;

use crate::sound::Sounds;

/// A collapse has thousands of messages, so a frame shows only so many of a kind.
const MOST_A_FRAME: usize = 6;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, make_puffs).add_systems(Update, (explode, raise_dust, drift, expire));
}

/// Despawns its entity in the end.
#[derive(Component)]
pub struct Lifetime(Timer);

impl Lifetime {
    pub fn new(seconds: f32) -> Self {
        Self(Timer::from_seconds(seconds, TimerMode::Once))
    }
}

fn expire(mut mortals: Query<(Entity, &mut Lifetime)>, mut commands: Commands, time: Res<Time>) {
    for (entity, mut lifetime) in &mut mortals {
        if lifetime.0.tick(time.delta()).is_finished() {
            commands.entity(entity).try_despawn();
        }
    }
}

#[derive(Resource)]
struct Puffs {
    ball: Handle<Mesh>,
    fire: Handle<StandardMaterial>,
    dust: Handle<StandardMaterial>,
}

/// A ball that drifts, swells to its radius, and shrinks away.
#[derive(Component)]
#[require(NotShadowCaster)]
struct Puff {
    velocity: Vec3,
    radius_m: f32,
}

fn make_puffs(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let glowing = |color: Color| assets.add(StandardMaterial { unlit: true, ..color.into() });
    let (fire, dust) = (glowing(Color::linear_rgba(3.0, 0.4, 0.02, 0.5)), glowing(Color::srgba(0.7, 0.66, 0.6, 0.3)));
    commands.insert_resource(Puffs { ball: assets.add(Sphere::new(1.0).mesh().ico(2)?), fire, dust });
    Ok(())
}

impl Puffs {
    fn puff(&self, look: &Handle<StandardMaterial>, at: Vec3, puff: Puff, seconds: f32) -> impl Bundle {
        let place = Transform::from_translation(at).with_scale(Vec3::splat(0.01));
        (puff, place, Mesh3d(self.ball.clone()), MeshMaterial3d(look.clone()), Lifetime::new(seconds))
    }
}

fn drift(mut puffs: Query<(&Puff, &Lifetime, &mut Transform)>, time: Res<Time>) {
    for (puff, lifetime, mut transform) in &mut puffs {
        transform.translation += puff.velocity * time.delta_secs();
        let swell = (lifetime.0.fraction().sqrt() * std::f32::consts::PI).sin();
        transform.scale = Vec3::splat((puff.radius_m * swell).max(0.01));
    }
}

fn any_way() -> Vec3 {
    vec3(fastrand::f32(), fastrand::f32(), fastrand::f32()) * 2.0 - 1.0
}

fn explode(
    mut explosions: MessageReader<messages::Explosion>,
    (puffs, sounds): (Res<Puffs>, Res<Sounds>),
    ear: Single<&GlobalTransform, With<Camera3d>>,
    mut commands: Commands,
) {
    for (nth, &messages::Explosion { cause, center, reach_m, .. }) in explosions.read().enumerate() {
        // A pile that throws pieces up by itself passes for a gas line: a jet of flame that roars.
        let is_gas = matches!(cause, Cause::GasLine | Cause::Eruption);
        let (flames, jet_m_s, seconds) = if is_gas { (16, 7.0, 1.6) } else { (4, 1.0, 0.5) };
        for _ in 0..flames {
            let velocity = any_way() * 1.2 + Vec3::Y * jet_m_s * fastrand::f32();
            let flame = Puff { velocity, radius_m: reach_m * (0.25 + 0.35 * fastrand::f32()) };
            commands.spawn(puffs.puff(&puffs.fire, center, flame, seconds));
        }
        if nth == 0 || (is_gas && nth < MOST_A_FRAME) {
            let flash = PointLight { color: Color::srgb(1.0, 0.6, 0.3), intensity: 2e7, ..default() };
            commands.spawn((flash, Transform::from_translation(center + Vec3::Y), Lifetime::new(seconds / 2.0)));
            commands.spawn(
                sounds.play(if is_gas { &sounds.gas } else { &sounds.bang }, center.distance(ear.translation())),
            );
        }
    }
}

fn raise_dust(
    (mut breaks, mut chips): (MessageReader<messages::Dust>, MessageReader<messages::Chip>),
    mut shots: MessageReader<messages::Shot>,
    (puffs, sounds): (Res<Puffs>, Res<Sounds>),
    mut commands: Commands,
) {
    for dust in breaks.read().take(MOST_A_FRAME) {
        let cloud = Puff { velocity: any_way() + Vec3::Y, radius_m: (0.3 * dust.mass_kg.cbrt()).min(2.0) };
        commands.spawn(puffs.puff(&puffs.dust, dust.center, cloud, 1.5));
    }
    breaks.clear();
    for chip in chips.read() {
        commands.spawn(puffs.puff(&puffs.dust, chip.point, Puff { velocity: chip.normal, radius_m: 0.2 }, 0.6));
    }
    if shots.read().count() > 0 {
        commands.spawn(sounds.play(&sounds.shot, 0.0));
    }
}
