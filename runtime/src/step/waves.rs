//! The `loads` job.

use std::sync::atomic::{AtomicBool, Ordering};

use rubble_jobs::Pool;
use rubble_sim::load::Surroundings;
use rubble_sim::rubble::Rubble;
use rubble_sim::structure::Structure;
use rubble_sim::weight::Supports;

use crate::state::{Config, Loads};

/// Shares the load work evenly among the buildings that have a wave to run.
pub(super) fn run_waves(
    fallen_work: u32,
    config: &Config,
    rubble: &Rubble,
    structure: &Structure,
    supports: &Supports,
    loads: &mut Loads,
    pool: &Pool,
) {
    let around = |index: u32| Surroundings {
        index,
        rubble,
        burdens: &supports.burdens,
        rules: &config.rules,
        step: config.step,
    };
    let all = (0..).zip(&structure.buildings).zip(&loads.graphs);
    let busy =
        all.filter(|&((index, building), graph)| graph.is_busy(building, supports.burdens.revision(index))).count();
    let waited = AtomicBool::new(false);
    if busy > 0 {
        pool.for_each(
            (0..structure.buildings.len() as u32).zip(&structure.buildings).zip(&mut loads.graphs),
            |((index, building), graph)| {
                let work = if building.stands() { config.tier.load_work } else { fallen_work };
                let budget = i64::from(work) / busy as i64 + 1;
                waited.fetch_or(graph.advance(building, &around(index), budget, pool), Ordering::Relaxed);
            },
        );
    }
    loads.waited = waited.into_inner();
    loads.spent = if busy > 0 { loads.graphs.iter().map(|graph| graph.spent).sum::<i64>() as u32 } else { 0 };
}
