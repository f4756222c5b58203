//! The `commands` job, which opens a step: whatever is due appears, goes off or is taken away, and the movers move.

use rubble_jobs::Pool;
use rubble_sim::budget::Allowance;
use rubble_sim::debris::Actors;
use rubble_sim::pieces::{HeldBy, Rubble};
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
    actors: Actors,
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
        allowance.renew(applier.rubble, &config.tier, &config.focus, config.step);
        let counts = |rubble: &Rubble| (rubble.loose(), rubble.moving());
        let before = counts(applier.rubble);
        while let Some(command) = schedule.next_due(config.step) {
            let (bodies, dust_kg) = (applier.rubble.loose(), applier.journal.totals.ledgers.mass.dust);
            execute(command, applier, entities, schedule, allowance, pool)?;
            // A command that made dust has broken something. Its new bodies are counted now, so that the next of many
            // charges in one step finds only the room that is left.
            if applier.rubble.loose() > bodies && applier.journal.totals.ledgers.mass.dust != dust_kg {
                allowance.renew(applier.rubble, &config.tier, &config.focus, config.step);
            }
            entities.catch_up(applier.journal, schedule, config);
        }
        movers::drive(applier, entities)?;
        applier.review_joints()?;
        applier.flush()?;
        if allowance.is_weighing_step() {
            movers::weigh(applier, entities, &mut self.foot_loads);
        }
        let placer = &mut applier.physics.placer;

        placer.take_back(applier.rubble, applier.changes);
        placer.drop_idle_actors(applier.rubble, applier.changes);
        placer.grant(applier.rubble, &config.tier, &config.focus, applier.changes);
        applier.apply_listed()?;
        applier.physics.placer.thin_out(applier.rubble, applier.changes);
        applier.apply_listed()?;
        self.actors.run(applier.structure, applier.rubble, pool, applier.changes);
        self.cells.run(applier.structure, applier.rubble, applier.changes);
        applier.apply_listed()?;
        if counts(applier.rubble) != before {
            allowance.renew(applier.rubble, &config.tier, &config.focus, config.step);
        }
        set_up_solver(applier, allowance);
        let (awake, totals) = (applier.rubble.moving() as u64, &mut applier.journal.totals);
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
        // Mass scaling conserves no momentum, so two bodies that are also joined could lift each other with it.
        let is_grounded = rubble.grounded[row] && rubble.held_by[row] == HeldBy::Nothing;
        scene.set_footing(body, if rubble.is_calm(row) { 0.0 } else { -rubble.rise[row] }, is_grounded);
    }
}
