//! The load graph: the forces in a building's members and bonds, from statics and stiffness.
//!
//! `model` turns members and bonds into nodes and elastic links, once, with a `grid` of cells in walls and slabs and a
//! `patch` of a bond for each. `solver` keeps `forces` in balance, with a
//! `factor` that follows the damage. `checks` has `stress` cut the members that may have changed, to find their
//! utilizations. `wave` runs those within a step's budget, and `local` answers a hard hit at once.

mod arm;
mod block;
mod branches;
mod case;
mod checks;
mod dense;
mod dissect;
mod equations;
mod estimate;
mod factor;
mod forces;
mod frailty;
mod front;
mod grid;
mod layout;
mod local;
mod model;
mod panel;
mod patch;
mod route;
mod seat;
mod sizing;
mod solver;
mod stress;
#[cfg(test)]
mod tests;
mod verdict;
mod wave;
mod wrench;

pub use case::{Knock, PointLoad};
pub use equations::Equations;
pub use stress::{Mode, Strain};
pub use verdict::{Failure, Verdict};
pub use wave::{LoadGraph, Surroundings};
