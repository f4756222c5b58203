//! Timing zones and their percentiles.
//!
//! A [`Recorder`] holds named [`Zone`]s. Each pass through a zone is one sample, kept in a
//! histogram, so recording allocates nothing and memory stays flat however long a game runs.
//!
//! ```
//! let recorder = rubble_profiling::Recorder::new();
//! let zone = recorder.zone("sum");
//! let sum: u32 = zone.measure(|| (0..100).sum());
//! assert_eq!((sum, zone.timing().samples), (4950, 1));
//! ```
#![forbid(unsafe_code)]

mod recorder;
mod zone;

pub use recorder::Recorder;
pub use zone::{Timing, Zone};
