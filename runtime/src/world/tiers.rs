//! Changes a running world's tier, and where its detail goes.

use std::time::Duration;

use super::World;
use crate::journal::list;
use crate::report::TierChange;
use crate::spec::{Input, TierSpec};
use crate::{Error, Governor, Tier, Vec3};

impl World {
    /// The tier of the next step.
    pub fn tier(&self) -> Tier {
        self.state.config.read().tier
    }

    /// Changes the tier from the next step on. The change is an input, and the report lists it.
    ///
    /// No rubble is deleted for it: the safety limit stays at the highest that the world has had.
    pub fn set_tier(&mut self, tier: Tier) -> Result<(), Error> {
        if tier == self.tier() { Ok(()) } else { self.submit(Input::Tier(TierSpec::of(&tier))).map(drop) }
    }

    pub(super) fn change_tier(&mut self, tier: Tier) {
        let mut config = self.state.config.write();
        (config.tier, config.live_pieces) = (tier, config.live_pieces.max(tier.live_pieces));
        list(&mut self.state.journal.write().totals.tier_changes, TierChange { step: config.step, tier });
        rubble_profiling::timeline::message(format_args!("tier: {}", tier.name));
    }

    /// Says where players are looking, with up to 16 points, from the next step on. An empty list ends that.
    ///
    /// Where rubble is light, it breaks finer within 12 m of a point, and gets PhysX bodies within 6 m while the tier has
    /// room. The points are an input, so they are recorded and saved, and they change the state hash.
    pub fn set_focus(&mut self, points: &[Vec3]) -> Result<(), Error> {
        if points == self.focus() { Ok(()) } else { self.submit(Input::Focus(points.to_owned())).map(drop) }
    }

    /// The points of [`Self::set_focus`].
    pub fn focus(&self) -> Vec<Vec3> {
        self.state.config.read().focus.points().to_owned()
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
