//! Traces and allocation counts. With the `tracy` feature, the same zones go to Tracy too.

pub use rubble_profiling::{CountingAllocator, Trace, allocations, tracy};
