#![doc = include_str!("../README.md")]

mod error;
mod graph;
mod loops;
mod plan;
mod pool;
mod resource;
mod signal;
mod sync;

pub use error::Error;
pub use graph::{Graph, GraphBuilder};
pub use loops::Gathered;
pub use pool::{Engagement, MAX_THREADS, Pool, Work};
pub use resource::{Access, Reads, Resource, Writes};
