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
    supports.burdens.revised.iter().for_each(|&building| loads.wake(building));
    let busy = loads.busy.iter().filter(|&&building| loads.has_work(building, structure, supports)).count();
    let waited = AtomicBool::new(false);
    loads.spent = 0;
    if busy > 0 {
        pool.for_each(loads.graphs.pick_mut(&loads.busy), |(index, graph)| {
            let building = &structure.buildings[index];
            let work = if building.stands() { config.tier.load_work } else { fallen_work };
            let budget = i64::from(work) / busy as i64 + 1;
            waited.fetch_or(graph.advance(building, &around(index), budget, pool), Ordering::Relaxed);
        });
        loads.spent = loads.busy.iter().map(|&building| loads.graphs[building].spent).sum::<i64>() as u32;
    }
    loads.waited = waited.into_inner();
}
