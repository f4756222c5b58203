//! Tells a profiler how the last step ended.

use rubble_profiling::{allocations, timeline};

use super::World;
use crate::{Cause, Event, Explosion};

impl World {
    pub(super) fn plot(&self) {
        if !timeline::is_listening() {
            return;
        }
        let (awake, live) = (self.loose_pieces(), self.ledger().live);
        timeline::plot("awake pieces", awake as f64);
        timeline::plot("frozen pieces", (live - awake) as f64);
        timeline::plot("allocations so far", allocations() as f64);
        for event in self.events() {
            if let Event::Explosion(Explosion { cause: Cause::Eruption, center, pieces: Some(pieces), .. }) = event {
                timeline::message(format_args!("eruption: {pieces} pieces at {center:.1}"));
            }
        }
    }
}
