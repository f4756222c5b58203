//! Zones, plots and allocation counts.
//!
//! A [`Recorder`] holds named [`Zone`]s. Each pass through a zone is one sample, kept in a
//! histogram, so recording allocates nothing and memory stays flat however long a game runs. Each pass
//! also goes on the [`timeline`], for Tracy (with the `tracy` feature), a [`Trace`] or a [`Listener`].
//!
//! ```
//! let recorder = rubble_profiling::Recorder::new();
//! let zone = recorder.zone("sum");
//! let sum: u32 = zone.measure(|| (0..100).sum());
//! assert_eq!((sum, zone.timing().samples), (4950, 1));
//! ```

mod listener;
mod memory;
mod recorder;
pub mod timeline;
mod trace;
pub mod tracy;
mod zone;

pub use listener::{Listener, listen};
pub use memory::{CountingAllocator, Heap, allocations};
pub use recorder::Recorder;
pub use trace::Trace;
pub use zone::{Timing, Zone};
