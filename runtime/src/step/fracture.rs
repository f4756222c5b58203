//! The `fracture` job, which carries out what hits and load waves decided.

use rubble_jobs::Pool;
use rubble_sim::CellId;
use rubble_sim::budget::{Allowance, Backlog};
use rubble_sim::change::{Change, Notice};
use rubble_sim::impact::Outcome;
use rubble_sim::settle::{count_calm_steps, end_lost};
use rubble_sim::statics::LoadGraphs;

use crate::apply::{Applier, Done};
use crate::commands::break_all;

pub(super) fn run(
    applier: &mut Applier<'_>,
    outcome: &Outcome,
    loads: &mut LoadGraphs,
    allowance: &Allowance,
    backlog: &mut Backlog,
    pool: &Pool,
) -> Done {
    applier.physics.stepped.clone().unwrap_or(Ok(()))?;
    while let Some(tag) = applier.physics.scene.next_sensed() {
        applier.changes.push(Change::OpenCell(CellId::from_tag(tag)));
    }
    end_lost(applier.rubble, &applier.config.rules, applier.changes);
    applier.apply_listed()?;
    count_calm_steps(applier.rubble);

    outcome.load_members(applier.structure, &mut applier.supports.applied_loads, loads);
    applier.changes.extend(outcome.impacts.iter().map(|&impact| Change::Notify(Notice::Impact(impact))));
    backlog.queue_hits(outcome, allowance, applier.structure, applier.rubble, applier.changes);
    applier.apply_listed()?;

    for place in 0..loads.busy.len() {
        let building = loads.busy[place];
        let (graph, longest) = (&mut loads.graphs[building], &mut applier.journal.totals.waits.longest_verdict_steps);
        *longest = graph.longest_wait().max(*longest);
        backlog.queue_failures(building, &mut graph.verdict.failures, allowance, applier.structure, applier.changes);
        loads.take_verdict(building, applier.structure, applier.rubble, applier.changes);
        applier.apply_listed()?;
    }
    loads.rest_idle(applier.structure, &applier.supports.applied_loads);

    backlog.queue_crushes(outcome, allowance, applier.rubble, applier.supports, applier.changes);
    applier.apply_listed()?;
    let due = backlog.due_breaks(allowance, applier.structure, applier.rubble, &mut applier.journal.totals.waits);
    break_all(&due, applier, allowance, pool)?;
    applier.flush()
}
