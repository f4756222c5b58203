//! Tells a profiler how the last step ended.

use rubble_profiling::{allocations, timeline};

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
        timeline::plot("budget: awake pieces, %", 100.0 * f64::from(self.state.allowance.read().most_used()));
        timeline::plot("load work", self.state.loads.read().spent.into());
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
