//! The `fracture` job, which carries out what hits and load waves decided.

use rubble_jobs::Pool;
use rubble_sim::CellId;
use rubble_sim::budget::Allowance;
use rubble_sim::change::Change;
use rubble_sim::fracture::Failures;
use rubble_sim::impact::Outcome;
use rubble_sim::settle::{count_calm_steps, end_lost};
use rubble_sim::statics::{LoadGraphs, LocalModels};

use crate::apply::{Applier, Done};
use crate::commands::break_all;

pub(super) fn run(
    applier: &mut Applier<'_>,
    outcome: &Outcome,
    (loads, locals): (&mut LoadGraphs, &mut LocalModels),
    allowance: &Allowance,
    failures: &mut Failures,
    pool: &Pool,
) -> Done {
    applier.physics.stepped.clone().unwrap_or(Ok(()))?;
    while let Some(tag) = applier.physics.scene.next_sensed() {
        applier.changes.push(Change::OpenCell(CellId::from_tag(tag)));
    }
    end_lost(applier.rubble, &applier.config.rules, applier.changes);
    applier.apply_listed()?;
    count_calm_steps(applier.rubble, &applier.config.rules);
    applier.supports.publish(applier.structure, applier.rubble);

    outcome.load_members(applier.structure, &mut applier.supports.applied_loads, loads);
    outcome.list_changes(applier.changes);
    failures.add_hits(&outcome.breaks, applier.structure, applier.changes);
    applier.apply_listed()?;

    for place in 0..loads.busy.len() {
        let building = loads.busy[place];
        let (graph, longest) = (&mut loads.graphs[building], &mut applier.journal.totals.waits.longest_verdict_steps);
        *longest = graph.longest_wait().max(*longest);
        failures.add_wave(building, &mut graph.verdict.failures, applier.structure, applier.changes);
        loads.take_verdict(building, applier.structure, applier.rubble, applier.changes);
        applier.apply_listed()?;
    }
    loads.share(applier.structure, locals);
    applier.supports.list_overloads(applier.changes);
    break_all(&failures.take(), applier, allowance, pool)?;
    for place in 0..loads.busy.len() {
        loads.take_parts(loads.busy[place], applier.structure, applier.changes);
        applier.apply_listed()?;
    }
    loads.rest_idle(applier.structure, &applier.supports.applied_loads);
    applier.structure.regroup(applier.rubble, applier.changes);
    applier.apply_listed()?;
    for kick in &outcome.kicks {
        kick.list_changes(applier.structure, applier.rubble, applier.changes);
        applier.apply_listed()?;
    }
    applier.flush()
}
