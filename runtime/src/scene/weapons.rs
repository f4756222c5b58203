//! Reads the tables of damage and of projectiles.

use super::fields::{Read, Table};
use super::read::{Reader, at};
use crate::Projectile;
use crate::limits::{self, CALIBER_M, FLIGHT_M, POSITION_M, PROJECTILE_KG, PROJECTILE_M_S, REACH_M, SHARE, TIME_S};
use crate::spec::{Command, Input};

const PROJECTILE: &[&str] =
    &["at_s", "origin", "velocity", "mass_kg", "caliber_m", "reach_m", "count", "over_s", "spread_deg"];

impl Reader<'_> {
    pub(super) fn weapons(&mut self, top: &Table<'_>) -> Read<()> {
        for table in top.tables("damage", &[&["at_s", "center", "reach_m", "share"]])? {
            let command = Command::Damage {
                center: table.need("center")?.reals(&POSITION_M)?.into(),
                reach_m: table.need("reach_m")?.real(&REACH_M)? as f32,
                share: table.real("share", &SHARE)?.unwrap_or(1.0) as f32,
            };
            self.add(&table, Input::Plan(at(&table)?, command))?;
        }
        let mut total = 0;
        for (index, table) in (0..).zip(top.tables("projectile", &[PROJECTILE])?) {
            let Projectile(mut first) = Projectile::new(
                table.need("origin")?.reals(&POSITION_M)?,
                table.need("velocity")?.reals(&PROJECTILE_M_S)?,
            )
            .tag(index);
            for (key, range, value) in [
                ("mass_kg", PROJECTILE_KG, &mut first.mass_kg),
                ("caliber_m", CALIBER_M, &mut first.caliber_m),
                ("reach_m", FLIGHT_M, &mut first.reach_m),
            ] {
                *value = table.real(key, &range)?.map_or(*value, |real| real as f32);
            }
            let count = table.get("count").map_or(Ok(1), |count| count.whole(0, limits::SCENE_PROJECTILES as u64))?;
            total += count as usize;
            limits::check_count("projectiles", total, limits::SCENE_PROJECTILES).map_err(|cause| table.fault(cause))?;
            let (start, steps) = (at(&table)?, table.real("over_s", &TIME_S)?.unwrap_or(0.0) * 60.0);
            let spread = (table.real("spread_deg", &(0.0..=45.0))?.unwrap_or(0.0) as f32).to_radians().tan();
            let (mut random, (way, speed_m_s)) =
                (fastrand::Rng::with_seed(index), first.velocity.normalize_and_length());
            let (across, up) = way.any_orthonormal_pair();
            for shot in 0..count {
                let (sin, cos) = (random.f32() * std::f32::consts::TAU).sin_cos();
                let stray = (across * cos + up * sin) * spread * random.f32().sqrt();
                let mut own = first;
                own.velocity = if spread > 0.0 { (way + stray).normalize() * speed_m_s } else { first.velocity };
                let step = start + (steps * shot as f64 / count as f64) as u64;
                self.add(&table, Input::Plan(step, Command::Fire(own)))?;
            }
        }
        Ok(())
    }
}
