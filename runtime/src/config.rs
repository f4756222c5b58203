//! A world's settings, and its clock.

use rubble_sim::budget::Focus;
use rubble_sim::{Rules, Tier};

use crate::Eruptions;
use crate::spec::{Numbers, Setup, TierSpec};

/// What holds for a whole step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Config {
    /// The steps that have ended.
    pub(crate) step: u64,
    pub(crate) seed: u64,
    pub(crate) tier: Tier,
    /// The safety limit: the highest of any tier so far.
    pub(crate) live_pieces: u32,
    pub(crate) rules: Rules,
    pub(crate) weight: bool,
    pub(crate) flat_ground: bool,
    pub(crate) eruptions: Eruptions,
    pub(crate) focus: Focus,
}

impl Config {
    pub(crate) fn setup(&self) -> Setup {
        let Self { seed, weight, flat_ground, .. } = *self;
        Setup { seed, tier: TierSpec::of(&self.tier), rules: Numbers::of(&self.rules), weight, flat_ground }
    }
}

/// The time at which a step begins.
pub(crate) fn seconds(step: u64) -> f64 {
    step as f64 / 60.0
}
