//! Finds piles that throw pieces up by themselves. It only looks: nothing here changes the simulation.

mod bucket;
mod scan;

pub use bucket::{Eruption, Grid, Square};
pub use scan::{Cause, Scan};
