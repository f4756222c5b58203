//! Tells a profiler how the last step ended.

use rubble_profiling::{allocations, timeline};
use rubble_sim::budget::Spent;

use super::World;
use crate::Explosion;
use crate::config::seconds;

impl World {
    pub(super) fn plot(&self) {
        if !timeline::is_listening() {
            return;
        }
        let (awake, live) = (self.loose_pieces(), self.ledger().live);
        timeline::plot("awake pieces", awake as f64);
        timeline::plot("frozen pieces", (live - awake) as f64);
        let (tier, backlog) = (self.tier(), self.state.backlog.read());
        let Spent { breaks, thaws, freezes } = backlog.spent;
        for (name, spent, budget) in [
            ("budget: breaks, %", breaks, tier.breaks_per_step),
            ("budget: thaws, %", thaws, tier.thaws_per_step),
            ("budget: freezes, %", freezes, tier.freezes_per_step),
            ("budget: load work, %", self.state.loads.read().spent, tier.load_work),
        ] {
            timeline::plot(name, 100.0 * f64::from(spent) / f64::from(budget));
        }
        timeline::plot("budget: awake pieces, %", 100.0 * f64::from(self.state.allowance.read().used));
        timeline::plot("waiting breaks", backlog.breaks.len() as f64);
        timeline::plot("waiting thaws", backlog.wakes.len() as f64);
        timeline::plot("contacts", self.state.contacts.read().len() as f64);
        timeline::plot("allocations so far", allocations() as f64);
        let (journal, began_s) = (self.state.journal.read(), seconds(self.steps() - 1));
        for explosion in journal.totals.explosions.iter().rev().take_while(|explosion| explosion.time_s >= began_s) {
            if let Explosion { center, pieces: Some(pieces), .. } = explosion {
                timeline::message(format_args!("eruption: {pieces} pieces at {center:.1}"));
            }
        }
    }
}
