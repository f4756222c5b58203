//! The `commands` job, which opens a step: whatever is due appears, goes off or is taken away, and the movers move.

use rubble_jobs::Pool;
use rubble_sim::budget::Allowance;
use rubble_sim::settle::{damped_motion, rolled_motion, solver_settings};
use rubble_sim::structure::CellOpener;
use rubble_sim::support::FootLoad;

use crate::apply::{Applier, Done};
use crate::commands::{execute, movers};
use crate::entities::Entities;
use crate::schedule::Schedule;

/// The job's scratch space.
#[derive(Default)]
pub(super) struct CommandsJob {
    foot_loads: Vec<FootLoad>,
    cells: CellOpener,
}

impl CommandsJob {
    pub(super) fn run(
        &mut self,
        applier: &mut Applier<'_>,
        entities: &mut Entities,
        schedule: &mut Schedule,
        allowance: &mut Allowance,
        pool: &Pool,
    ) -> Done {
        let config = applier.config;
        allowance.renew(applier.rubble, &config.tier, config.step);
        let loose = applier.rubble.loose();
        while let Some(command) = schedule.next_due(config.step) {
            execute(command, applier, entities, schedule, allowance, pool)?;
            entities.catch_up(applier.journal, schedule, config);
        }
        movers::drive(applier, entities)?;
        applier.flush()?;
        if allowance.is_weighing_step() {
            movers::weigh(applier, entities, &mut self.foot_loads);
        }
        self.cells.run(applier.structure, applier.rubble, applier.changes);
        applier.apply_listed()?;
        if applier.rubble.loose() != loose {
            allowance.renew(applier.rubble, &config.tier, config.step);
        }
        set_up_solver(applier, allowance);
        let (awake, totals) = (applier.rubble.loose() as u64, &mut applier.journal.totals);
        totals.peak_awake = totals.peak_awake.max(awake);
        totals.awake_steps += awake;
        Ok(())
    }
}

/// Tells PhysX how to treat each loose piece in the coming step.
fn set_up_solver(applier: &mut Applier<'_>, allowance: &Allowance) {
    let Applier { config, physics, rubble, .. } = applier;
    let scene = &mut physics.scene;
    allowance.set_detail(rubble);
    for row in 0..rubble.loose() {
        let body = rubble.body[row];
        scene.set_solver_settings(body, solver_settings(rubble, row, &config.rules));
        if let Some(motion) = damped_motion(rubble, row).or_else(|| rolled_motion(rubble, row, &config.rules)) {
            rubble.set_motion(row, motion);
            scene.set_motion(body, motion);
        }
        scene.set_footing(body, if rubble.is_calm(row) { 0.0 } else { -rubble.rise[row] }, rubble.grounded[row]);
    }
}
