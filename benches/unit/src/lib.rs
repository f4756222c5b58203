//! Stock PhysX and the unit R, for Rubble's benchmarks and for the Bevy plug-in's.
#![allow(missing_docs)]

pub mod stock;
pub mod times;
pub mod unit;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
