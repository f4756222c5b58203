//! Bullets and shells.

use glam::Vec3;
use rubble_sim::fracture;

use crate::limits::{self, Checked, require};

/// A bullet or a shell for [`World::fire`](crate::World::fire). It flies straight, and arrives within one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projectile(pub(crate) fracture::Projectile);

impl Projectile {
    /// A rifle's bullet of 9.5 g and 7.62 mm, which flies up to 1 km. Such a bullet has about 840 m/s.
    pub fn new(origin: impl Into<Vec3>, velocity: impl Into<Vec3>) -> Self {
        let (origin, velocity) = (origin.into(), velocity.into());
        Self(fracture::Projectile { origin, velocity, mass_kg: 0.0095, caliber_m: 0.00762, reach_m: 1_000.0, tag: 0 })
    }

    /// Sets its mass.
    #[must_use]
    pub fn mass_kg(self, mass_kg: f32) -> Self {
        Self(fracture::Projectile { mass_kg, ..self.0 })
    }

    /// Sets its diameter. A thinner one goes deeper.
    #[must_use]
    pub fn caliber_m(self, caliber_m: f32) -> Self {
        Self(fracture::Projectile { caliber_m, ..self.0 })
    }

    /// Sets how far it flies if nothing stops it.
    #[must_use]
    pub fn reach_m(self, reach_m: f32) -> Self {
        Self(fracture::Projectile { reach_m, ..self.0 })
    }

    /// Gives it a number of the game's own, which its events carry.
    #[must_use]
    pub fn tag(self, tag: u64) -> Self {
        Self(fracture::Projectile { tag, ..self.0 })
    }
}

pub(super) fn check_projectile(projectile: &fracture::Projectile) -> Checked {
    let fracture::Projectile { origin, velocity, mass_kg, caliber_m, reach_m, .. } = *projectile;
    limits::check_vector("origin", origin, &limits::POSITION_M)?;
    limits::check_vector("velocity", velocity, &limits::PROJECTILE_M_S)?;
    require(velocity.length() >= 1.0, || format!("a projectile's `velocity` must be at least 1 m/s, not {velocity}"))?;
    limits::check("mass_kg", mass_kg, &limits::PROJECTILE_KG)?;
    limits::check("caliber_m", caliber_m, &limits::CALIBER_M)?;
    limits::check("reach_m", reach_m, &limits::FLIGHT_M)
}
