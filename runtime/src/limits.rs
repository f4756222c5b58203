//! The ranges that input must lie in. PhysX is built without its own checks, so nothing reaches it unchecked.

use std::ops::RangeInclusive;

use glam::{Quat, Vec3};

pub(crate) type Range = RangeInclusive<f64>;

pub(crate) const POSITION_M: Range = -5_000.0..=5_000.0;
/// Where rubble may have got to.
pub(crate) const WORLD_M: Range = -100_000.0..=100_000.0;
pub(crate) const SIZE_M: Range = 0.01..=2_000.0;
pub(crate) const REGION_M: Range = 0.0..=10_000.0;
pub(crate) const LUMP_M: Range = 0.05..=50.0;
pub(crate) const REACH_M: Range = 0.01..=1_000.0;
pub(crate) const VELOCITY_M_S: Range = -500.0..=500.0;
pub(crate) const SPEED_M_S: Range = 0.0..=500.0;
pub(crate) const MASS_KG: Range = 0.001..=1e10;
pub(crate) const PROJECTILE_M_S: Range = -3_000.0..=3_000.0;
pub(crate) const PROJECTILE_KG: Range = 1e-5..=100.0;
pub(crate) const CALIBER_M: Range = 0.001..=0.5;
pub(crate) const FLIGHT_M: Range = 0.01..=20_000.0;
pub(crate) const TIME_S: Range = 0.0..=1e6;
pub(crate) const SHARE: Range = 0.0..=1.0;
pub(crate) const DESIGN_UTILIZATION: Range = 0.001..=10.0;
pub(crate) const BAY_M: Range = 1.0..=50.0;
pub(crate) const STOREY_M: Range = 1.0..=30.0;
pub(crate) const WALL_M: Range = 0.1..=100.0;
pub(crate) const SCALE: Range = 1e-4..=1e4;
pub(crate) const HOLLOW_M: Range = 0.004..=10.0;
pub(crate) const ROPE_M: Range = 0.01..=10_000.0;
pub(crate) const STRENGTH: Range = 0.001..=1e15;
pub(crate) const STEP_M: Range = 0.0..=10.0;
pub(crate) const SLOPE_DEG: Range = 0.0..=85.0;
/// The most that the solver allows.
pub(crate) const SPIN_RAD_S: Range = -40.0..=40.0;
pub(crate) const CELL_M: Range = 0.01..=1_000.0;

pub(crate) const SCENE_BYTES: u64 = 64 << 20;
pub(crate) const MODEL_BYTES: u64 = rubble_import::MOST_BYTES;
/// The largest save, replay or cooked building.
pub(crate) const STORED_BYTES: u64 = 1 << 30;

/// In a world at one time.
pub(crate) const MEMBERS: usize = rubble_sim::structure::MAX_MEMBERS;
/// The most pieces in a world, counting those that are yet to appear.
pub(crate) const PIECES: usize = 1_000_000;
/// Each of them is a pair with every other for the solver.
pub(crate) const PROPS_IN_ONE_SPOT: usize = 64;
/// In a world's whole life.
pub(crate) const BUILDINGS: usize = 1 << 22;
/// Obstacles, movers and terrains at one time.
pub(crate) const FIXTURES: usize = 100_000;
/// Charges, pieces and the like that wait for their step.
pub(crate) const PLANNED: usize = 2_000_000;
pub(crate) const SCENE_PROJECTILES: usize = 100_000;
pub(crate) const ATTACHMENTS: usize = 1_000_000;
/// The joints that a game can have at one time.
pub(crate) const JOINTS: usize = 100_000;
pub(crate) const QUEUED_COMMANDS: usize = 16_384;
pub(crate) const MATERIALS: usize = 4096;
pub(crate) const NAME_BYTES: usize = 1024;
/// Bays along a side of a frame, and its storeys.
pub(crate) const BAYS: u32 = 1000;
pub(crate) const PANELS: u32 = 8;
pub(crate) const HULL_POINTS: usize = 1_000_000;
/// Heights, vertices or triangles of one terrain.
pub(crate) const MESH_ITEMS: usize = 1 << 24;
/// The explosions and the tier changes that a report lists.
pub(crate) const LISTED: usize = 10_000;

/// What is wrong with some input, if anything.
pub(crate) type Checked<T = ()> = Result<T, String>;

pub(crate) fn check(name: &str, value: impl Into<f64>, range: &Range) -> Checked {
    let value = value.into();
    // Compared as the simulation will hold it, so that a limit itself passes in either width.
    if (*range.start() as f32..=*range.end() as f32).contains(&(value as f32)) {
        Ok(())
    } else if value.is_finite() {
        Err(format!("`{name}` must be from {} to {}, not {value:?}", range.start(), range.end()))
    } else {
        Err(format!("`{name}` must be a finite number, not {value}"))
    }
}

pub(crate) fn check_vector(name: &str, value: Vec3, range: &Range) -> Checked {
    value.to_array().into_iter().try_for_each(|part| check(name, part, range))
}

pub(crate) fn check_rotation(rotation: Quat) -> Checked {
    require((rotation.length() - 1.0).abs() < 0.01, || format!("`rotation` must be a unit quaternion, not {rotation}"))
}

pub(crate) fn check_count(what: &str, count: usize, most: usize) -> Checked {
    require(count <= most, || format!("{count} {what} are past the limit of {most}"))
}

pub(crate) fn check_name(name: &str) -> Checked {
    require(!name.is_empty(), || "a name must not be empty".to_owned())?;
    check_count("bytes in a name", name.len(), NAME_BYTES)
}

pub(crate) fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(otherwise()) }
}
