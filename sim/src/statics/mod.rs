//! The frame model of a building: the forces in its members and bonds, and which members they overload.
//!
//! `model` turns members and bonds into nodes and elastic links, once, with a `grid` of cells in walls and slabs and a
//! `patch` of a bond for each. `applied` sums the rubble's weight on each member. `solver` keeps `forces` in balance
//! with the `sparse` factorisation. `checks` has `stress` find the utilizations of the members that may have changed,
//! and `verdict` decides which fail. One such pass is a *load wave*: `wave` runs it a slice in each step, `graphs`
//! does so for every building, and `local` and `pushover` answer a hard hit at once, from a `substructure`.
//!
//! Masonry `cracks` at each `seat` that is overloaded, until it settles or is a `mechanism`. Slender members are checked
//! for `buckling`.

mod applied;
mod arm;
mod bond_end;
mod bound;
mod buckling;
mod case;
mod checks;
mod constants;
mod cracks;
mod equations;
mod estimate;
mod forces;
mod graphs;
mod grid;
mod local;
mod mechanism;
mod model;
mod patch;
mod pushover;
mod route;
mod seat;
mod sizing;
mod solver;
mod sparse;
mod stress;
mod substructure;
#[cfg(test)]
mod tests;
mod verdict;
mod wave;

pub use applied::AppliedLoads;
pub(crate) use applied::Side;
pub use case::{ImpactLoad, PointLoad};
pub(crate) use constants::MIN_SPARE_SHARE;
pub use equations::Equations;
pub use graphs::LoadGraphs;
pub use local::{LocalModel, LocalModels};
pub use pushover::Pushover;
pub use stress::{MemberForces, Mode};
pub use verdict::{Failure, Verdict};
pub use wave::{LoadContext, LoadGraph, Sizing};
