//! Saves and replays as bytes. `docs/stability.md` gives the layout.

mod capture;
mod checks;
mod container;
mod replay;
pub(crate) mod saved;
mod totals;

pub(crate) use container::{SAVE, open};
pub use replay::Replay;
pub(crate) use replay::{Start, Tape};
