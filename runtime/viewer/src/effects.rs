//! Flashes, fireballs, dust and chips. They run on simulated time, and change nothing in the world.

use glam::{Vec3, Vec4};
use rubble::{Explosion, STEP_S};

use crate::palette::Color;
use crate::render::Sprite;

/// Past this many particles, breaks add no more. Explosions always do.
const CROWDED: usize = 6_000;
const FLASH_S: f32 = 0.25;

#[derive(Clone, Copy, PartialEq, Debug)]
enum Kind {
    Flash,
    Fire,
    Dust,
    Chip,
}

#[derive(Clone, Copy, PartialEq, Debug)]
struct Particle {
    kind: Kind,
    position: Vec3,
    velocity: Vec3,
    radius_m: f32,
    color: Color,
    age_s: f32,
    life_s: f32,
    seed: f32,
}

pub struct Effects {
    pub enabled: bool,
    /// No particle goes below this height.
    pub floor_m: f32,
    particles: Vec<Particle>,
    random: fastrand::Rng,
}

impl Effects {
    pub fn new(enabled: bool, floor_m: f32) -> Self {
        Self { enabled, floor_m, particles: Vec::new(), random: fastrand::Rng::with_seed(1) }
    }

    fn scatter(&mut self) -> Vec3 {
        let direction = Vec3::from([(); 3].map(|()| self.random.f32() - 0.5)).normalize_or_zero();
        direction * self.random.f32().sqrt()
    }

    /// Adds `count` particles like `model`, scattered by `speed_m_s`.
    fn emit(&mut self, count: usize, speed_m_s: f32, model: Particle) {
        for _ in 0..if self.enabled { count } else { 0 } {
            let (outward, seed, stretch) = (self.scatter(), self.random.f32(), 0.6 + 0.8 * self.random.f32());
            self.particles.push(Particle {
                position: model.position + outward * speed_m_s * 0.05,
                velocity: model.velocity + outward * speed_m_s,
                radius_m: model.radius_m * stretch,
                life_s: model.life_s * stretch,
                seed,
                ..model
            });
        }
    }

    /// Its cause makes no difference: an eruption looks like any gas line.
    pub fn explode(&mut self, explosion: &Explosion) {
        self.burst(explosion.center, explosion.reach_m.clamp(1.5, 15.0));
    }

    fn burst(&mut self, position: Vec3, size_m: f32) {
        let at = |kind: Kind, radius_m: f32, life_s: f32, color: Color| Particle {
            kind,
            position,
            velocity: Vec3::Y * size_m * 0.8,
            radius_m,
            color,
            age_s: 0.0,
            life_s,
            seed: 0.0,
        };
        self.emit(14, size_m * 3.0, at(Kind::Dust, size_m * 0.7, 3.0, Vec3::splat(0.36)));
        self.emit(18, size_m * 4.0, at(Kind::Fire, size_m * 0.55, 0.8, Vec3::ONE));
        self.emit(16, size_m * 6.0, at(Kind::Chip, 0.07, 1.5, Vec3::splat(0.25)));
        self.emit(1, 0.0, at(Kind::Flash, size_m * 2.2, FLASH_S, Vec3::new(1.0, 0.92, 0.7)));
    }

    pub fn crumble(&mut self, position: Vec3, velocity: Vec3, mass_kg: f32, color: Color) {
        if self.particles.len() < CROWDED {
            let size_m = (mass_kg / 100.0).cbrt().clamp(0.3, 2.0);
            let dust = Particle {
                kind: Kind::Dust,
                position,
                velocity: velocity * 0.2,
                radius_m: 1.3 * size_m,
                color,
                age_s: 0.0,
                life_s: 2.5,
                seed: 0.0,
            };
            self.emit(1, 7.0, dust);
            self.emit(
                (size_m * 4.0) as usize,
                6.0,
                Particle {
                    kind: Kind::Chip,
                    velocity: velocity * 0.5,
                    radius_m: 0.07,
                    color: color * 0.6,
                    life_s: 1.2,
                    ..dust
                },
            );
        }
    }

    pub fn step(&mut self) {
        self.particles.retain_mut(|particle| {
            let (drag, lift) = match particle.kind {
                Kind::Flash => (60.0, 0.0),
                Kind::Fire => (4.0, 7.0),
                Kind::Dust => (1.4, 0.6),
                Kind::Chip => (0.1, -9.81),
            };
            particle.velocity += (Vec3::Y * lift - particle.velocity * drag) * STEP_S;
            particle.position += particle.velocity * STEP_S;
            if particle.position.y < self.floor_m + 0.1 {
                particle.position.y = self.floor_m + 0.1;
                particle.velocity *=
                    if particle.kind == Kind::Chip { Vec3::new(0.5, -0.3, 0.5) } else { Vec3::new(1.0, 0.0, 1.0) };
            }
            particle.age_s += STEP_S;
            particle.age_s < particle.life_s
        });
    }

    /// Where the brightest flash is, and how bright.
    pub fn light(&self) -> Vec4 {
        let flashes = self.particles.iter().filter(|particle| particle.kind == Kind::Flash);
        let lights =
            flashes.map(|flash| flash.position.extend(flash.radius_m.powi(2) * (1.0 - flash.age_s / flash.life_s)));
        lights.max_by(|a, b| a.w.total_cmp(&b.w)).unwrap_or(Vec4::ZERO)
    }

    /// The particles as sprites, the furthest from `eye` first.
    pub fn sprites(&self, eye: Vec3) -> Vec<Sprite> {
        let sprite = |particle: &Particle| {
            let age = particle.age_s / particle.life_s;
            // Colours are premultiplied, so light with little alpha adds to what is behind it.
            let (growth, color) = match particle.kind {
                Kind::Flash => (1.0, (particle.color * (1.0 - age).powi(2)).extend(0.0)),
                Kind::Fire => {
                    let glow = Vec3::new(1.0, 0.6, 0.2).lerp(Vec3::new(0.75, 0.16, 0.03), (age * 1.6).min(1.0));
                    (0.6 + age.sqrt(), glow.extend(0.78) * (1.0 - age * age))
                }
                Kind::Dust => {
                    (0.6 + 1.8 * age.sqrt(), particle.color.extend(1.0) * 0.3 * (1.0 - age) * (age * 12.0).min(1.0))
                }
                Kind::Chip => (1.0, particle.color.extend(1.0)),
            };
            let shape = [particle.seed, f32::from(particle.kind == Kind::Chip)];
            Sprite { center: particle.position, radius_m: particle.radius_m * growth, color: color.to_array(), shape }
        };
        let mut sprites: Vec<Sprite> = self.particles.iter().map(sprite).collect();
        sprites.sort_by(|a, b| b.center.distance_squared(eye).total_cmp(&a.center.distance_squared(eye)));
        sprites
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_explosion_flashes_burns_leaves_dust_and_clears() {
        let mut effects = Effects::new(true, 0.0);
        effects.burst(Vec3::Y, 2.5);
        assert!(effects.light().w > 0.0 && effects.particles.iter().any(|particle| particle.kind == Kind::Fire));
        (0..140).for_each(|_| effects.step());
        assert!(!effects.particles.is_empty() && effects.particles.iter().all(|particle| particle.kind == Kind::Dust));
        (0..140).for_each(|_| effects.step());
        assert_eq!((effects.particles.len(), effects.light()), (0, Vec4::ZERO));
    }
}
