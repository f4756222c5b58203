//! Traces, allocation counts and the way to a game's own profiler. With the `tracy` feature, the same zones go to Tracy too.

pub use rubble_profiling::{CountingAllocator, Listener, Trace, allocations, listen, tracy};
