//! A world's running totals, to and from a save.

use rubble_sim::pieces::ledger::Ledgers;

use super::{Coded, Stores, saved};
use crate::journal::{Totals, list};
use crate::limits::Checked;
use crate::report::TierChange;
use crate::spec::TierSpec;
use crate::{Cause, Explosion};

impl Totals {
    /// A count or a mass is only ever added at the end of its list.
    fn numbers(&mut self) -> ([&mut u64; 16], [&mut f64; 6]) {
        let Self { ledgers: Ledgers { pieces, mass }, peak_awake, awake_steps, thawed, waits, .. } = self;
        let counts = [
            &mut pieces.created,
            &mut pieces.chipped,
            &mut pieces.consumed,
            &mut pieces.retired,
            &mut pieces.lost,
            peak_awake,
            awake_steps,
            thawed,
            &mut waits.load_steps,
            &mut waits.longest_verdict_steps,
            &mut waits.coarser_breaks,
            &mut waits.breaks,
            &mut waits.freezes,
            &mut waits.thaws,
            &mut waits.crowded_steps,
            &mut waits.early_freezes,
        ];
        (
            counts,
            [
                &mut mass.created,
                &mut mass.chipped,
                &mut mass.dust,
                &mut mass.removed,
                &mut mass.retired,
                &mut mass.lost,
            ],
        )
    }

    pub(super) fn saved(&self) -> saved::Totals {
        let mut copy = self.clone();
        let (counts, masses) = copy.numbers();
        let explosion = |&Explosion { time_s, cause, center, reach_m, pieces }| {
            (time_s, Cause::code(cause), center, reach_m, pieces)
        };
        saved::Totals {
            counts: counts.map(|count| *count).into(),
            masses_kg: masses.map(|kg| *kg).into(),
            detach_steps: self.detach_steps,
            explosions: self.explosions.iter().map(explosion).collect(),
            tier_changes: self
                .tier_changes
                .iter()
                .map(|change| (change.step, Stores::store(&TierSpec::of(&change.tier))))
                .collect(),
        }
    }

    pub(crate) fn restored(saved: &saved::Totals) -> Checked<Self> {
        let mut totals = Self { detach_steps: saved.detach_steps, ..Self::default() };
        let (counts, masses) = totals.numbers();
        counts.into_iter().zip(&saved.counts).for_each(|(count, saved)| *count = *saved);
        masses.into_iter().zip(&saved.masses_kg).for_each(|(kg, saved)| *kg = *saved);
        for &(time_s, cause, center, reach_m, pieces) in &saved.explosions {
            list(&mut totals.explosions, Explosion { time_s, cause: Cause::decode(cause)?, center, reach_m, pieces });
        }
        for (step, tier) in &saved.tier_changes {
            list(&mut totals.tier_changes, TierChange { step: *step, tier: TierSpec::tier(&tier.live())? });
        }
        Ok(totals)
    }
}
