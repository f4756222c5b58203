//! Changes a running world's tier.

use std::time::Duration;

use super::World;
use crate::report::TierChange;
use crate::{Error, Governor, Tier};

impl World {
    /// The tier of the next step.
    pub fn tier(&self) -> Tier {
        self.state.config.read().tier
    }

    /// Changes the tier from the next step on. The change is an input, and the report lists it.
    ///
    /// No rubble is deleted for it: the safety limit stays at the highest that the world has had.
    pub fn set_tier(&mut self, tier: Tier) -> Result<(), Error> {
        tier.check().map_err(Error::Input)?;
        let mut config = self.state.config.write();
        if config.tier != tier {
            (config.tier, config.live_pieces) = (tier, config.live_pieces.max(tier.live_pieces));
            self.state.journal.write().tier_changes.push(TierChange { step: config.step, tier });
            rubble_profiling::timeline::message(format_args!("tier: {}", tier.name));
        }
        Ok(())
    }

    /// Lets a governor set the tier after each step, or with `None` stops it.
    pub fn govern(&mut self, governor: impl Into<Option<Governor>>) -> Result<(), Error> {
        let governor = governor.into();
        governor.iter().try_for_each(Governor::check)?;
        self.governor = governor;
        Ok(())
    }

    /// Runs `step` under the governor's eye, if there is one.
    pub(super) fn governed(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        let start = self.governor.as_mut().map_or(Duration::ZERO, |governor| (governor.clock)());
        step(self)?;
        let tier = self.tier();
        let Some(governor) = &mut self.governor else { return Ok(()) };
        let took = (governor.clock)().saturating_sub(start);
        let next = governor.observe(&tier, took);
        self.set_tier(next)
    }
}
