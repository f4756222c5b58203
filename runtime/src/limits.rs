//! The ranges that input must lie in. PhysX is built without its own checks, so nothing reaches it unchecked.

use std::ops::RangeInclusive;

use glam::Vec3;

pub(crate) type Range = RangeInclusive<f64>;

pub(crate) const POSITION_M: Range = -5_000.0..=5_000.0;
pub(crate) const SIZE_M: Range = 0.01..=2_000.0;
pub(crate) const REGION_M: Range = 0.0..=10_000.0;
pub(crate) const LUMP_M: Range = 0.05..=50.0;
pub(crate) const REACH_M: Range = 0.01..=1_000.0;
pub(crate) const VELOCITY_M_S: Range = -500.0..=500.0;
pub(crate) const SPEED_M_S: Range = 0.0..=500.0;
pub(crate) const MASS_KG: Range = 0.001..=1e10;
pub(crate) const TIME_S: Range = 0.0..=1e6;
pub(crate) const FILE_BYTES: u64 = 64 << 20;
pub(crate) const MEMBERS: usize = 500_000;
pub(crate) const PIECES: usize = 1_000_000;

/// Says what is wrong with the value of `name`, if anything.
pub(crate) fn check(name: &str, value: f64, range: &Range) -> Result<(), String> {
    // Compared as the simulation will hold it, so that a limit itself passes in either width.
    if (*range.start() as f32..=*range.end() as f32).contains(&(value as f32)) {
        Ok(())
    } else if value.is_finite() {
        Err(format!("`{name}` must be from {} to {}, not {value}", range.start(), range.end()))
    } else {
        Err(format!("`{name}` must be a finite number, not {value}"))
    }
}

pub(crate) fn check_vector(name: &str, value: Vec3, range: &Range) -> Result<(), String> {
    value.to_array().into_iter().try_for_each(|part| check(name, part.into(), range))
}
