//! The contents of a replay, format 1.

use serde::{Deserialize, Serialize};

use super::inputs::{Input, Setup};

#[derive(Serialize, Deserialize)]
pub(crate) struct Replay {
    pub(crate) maker: Maker,
    pub(crate) start: Start,
    /// Each with the number of steps that had been run.
    pub(crate) inputs: Vec<(u64, Input)>,
    /// A digest of the world after each step.
    pub(crate) digests: Vec<u32>,
    pub(crate) state_hash: u64,
}

/// What results depend on besides the inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Maker {
    pub(crate) release: String,
    pub(crate) system: String,
    pub(crate) processor: String,
    /// The hash of a tiny collapse, which tells apart builds that compute differently.
    pub(crate) sample: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Start {
    Empty(Setup),
    /// The bytes of a whole save, which has its own version.
    Saved(Vec<u8>),
}
