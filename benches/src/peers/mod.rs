//! Other people's engines. Without the `peers` feature none is built, and each function here returns none.
#![cfg_attr(not(feature = "peers"), allow(unused_variables))]

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod blast;
#[cfg(feature = "peers")]
mod box3d;
#[cfg(feature = "peers")]
mod rapier;

use rubble_sim::structure::Building;

use crate::Outcome;
use crate::graph::Scheduler;
use crate::loads::Solver;
use crate::stock::Engine;

pub fn rigid_bodies(threads: usize) -> Outcome<Vec<Box<dyn Engine>>> {
    #[cfg(feature = "peers")]
    return Ok(vec![Box::new(box3d::Box3d::new(threads)), Box::new(rapier::Rapier::new(threads)?)]);
    #[cfg(not(feature = "peers"))]
    Ok(Vec::new())
}

pub fn bevy(threads: usize) -> Option<Scheduler> {
    #[cfg(feature = "peers")]
    return bevy::scheduler(threads);
    #[cfg(not(feature = "peers"))]
    None
}

pub fn blast(building: &Building) -> Option<Box<dyn Solver>> {
    #[cfg(feature = "peers")]
    return Some(Box::new(blast::Blast::new(building)?));
    #[cfg(not(feature = "peers"))]
    None
}
