//! Finds piles that throw pieces up by themselves. It only looks: nothing here changes the simulation.

mod bucket;
mod scan;
mod thrown;

pub use bucket::{Eruption, Grid, Square};
pub use scan::{Cause, Scan};
pub use thrown::mark_thrown;
