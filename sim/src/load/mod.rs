//! The load graph: the forces in a building's members and bonds, from statics and stiffness.
//!
//! `model` turns members and bonds into nodes and elastic links, once. `dissect`, `factor`, `block` and `front` solve for the nodes'
//! displacements, redoing only what damage touched. `stress` cuts each member to find its utilization. `wave` runs
//! those within a step's budget, and `local` answers a hard hit at once.

mod arm;
mod block;
mod case;
mod dissect;
mod equations;
mod factor;
mod front;
mod local;
mod model;
mod route;
mod sizing;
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
