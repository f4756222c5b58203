//! Rubble's data and kernels, a module a concept. This crate is an internal part of `rubble-runtime`.
//!
//! Kernels read columns and list [changes](change::Change), which the runtime applies. A module uses only those above
//! it in the table of `docs/architecture.md`, and a test holds them to that.
#![forbid(unsafe_code)]

pub mod budget;
pub mod change;
pub mod character;
pub mod debris;
pub mod eruption;
pub mod fracture;
pub mod gas;
pub mod geometry;
pub mod heap;
mod ids;
pub mod impact;
pub mod joint;
mod material;
pub mod pieces;
pub mod query;
mod rules;
mod settings;
pub mod settle;
mod slots;
pub mod statics;
pub mod structure;
pub mod support;
#[cfg(test)]
mod testing;

pub use budget::Tier;
pub use ids::{CellId, MemberId, PieceId, Place, ShapeKey, SupportKey};
pub use material::{Fabric, Material};
pub use rules::Rules;
pub use settings::Settings;
pub use slots::Slots;

/// The length of a step, and of a load wave.
pub const STEP_S: f32 = 1.0 / 60.0;
/// The acceleration of gravity, which points down the y axis.
pub const GRAVITY_M_S2: f32 = 9.81;

/// The whole number of steps nearest to a time.
pub fn steps(seconds: f32) -> u64 {
    (f64::from(seconds) * 60.0).round() as u64
}

/// A generator for one `purpose` and `subject` under a world's `seed`, so that no draw depends on another's order.
pub fn random(seed: u64, purpose: Purpose, subject: u64) -> fastrand::Rng {
    let mix = |value: u64| fastrand::Rng::with_seed(value).u64(..);
    fastrand::Rng::with_seed(mix(mix(seed ^ mix(purpose as u64)) ^ subject))
}

/// What random numbers are drawn for.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    /// The shapes and places of a heap's pieces.
    Heap,
    /// The cracks in something that breaks.
    Fracture,
    /// Which members of a frame have gas lines.
    GasRoute,
    /// Whether and when a gas line goes off.
    GasIgnition,
    /// How many fragments a break gets, when there is not room for all.
    Fineness,
    /// The shape of a hole.
    Hole,
}
