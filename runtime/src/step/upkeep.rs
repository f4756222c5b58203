//! The `apply` job, which closes a step: thaws, freezes, retirements and eruptions.

use rubble_sim::budget::{Allowance, Backlog, retire_oldest};
use rubble_sim::eruption::{Eruption, Grid};
use rubble_sim::settle::{Settler, freeze_under_terrain};
use rubble_sim::steps;

use crate::apply::{Applier, Done};
use crate::config::{Config, seconds};
use crate::entities::{Entities, RecentExplosion};
use crate::journal::Journal;
use crate::{Cause, Eruptions, Explosion};

pub(super) fn settle(
    applier: &mut Applier<'_>,
    settler: &mut Settler,
    allowance: &Allowance,
    backlog: &mut Backlog,
    entities: &Entities,
) -> Done {
    let config = applier.config;
    settler.release_shifted(applier.changes);
    backlog.due_wakes(allowance, applier.rubble, applier.supports, &mut applier.journal.totals.waits, applier.changes);
    applier.flush()?;
    loop {
        let Applier { structure, rubble, supports, journal, .. } = applier;
        let next = backlog.next_freeze(
            allowance,
            settler,
            (structure, rubble, supports),
            &config.rules,
            &mut journal.totals.waits,
        );
        let Some(freeze) = next else { break };
        applier.apply(freeze)?;
    }
    freeze_under_terrain(applier.structure, applier.rubble, applier.changes);
    applier.apply_listed()?;
    retire_oldest(applier.rubble, config.live_pieces, |id| entities.is_prop(id), applier.changes);
    applier.journal.totals.waits.crowded_steps += u64::from(allowance.is_crowded());
    applier.flush_floating()
}

/// Tells the game of this step's eruptions, and forgets the explosions that are too old to explain any.
pub(super) fn report_eruptions(grid: &mut Grid, entities: &mut Entities, journal: &mut Journal, config: &Config) {
    let (time_s, rules) = (seconds(config.step), &config.rules);
    for Eruption { center, pieces } in grid.eruptions.drain(..) {
        if config.eruptions == Eruptions::Log {
            use std::io::Write;
            _ = writeln!(std::io::stderr(), "eruption at {time_s:.2} s: {pieces} pieces at {center:.1}");
        }
        journal.explode(Explosion {
            time_s,
            cause: Cause::Eruption,
            center,
            reach_m: rules.gas_reach_m,
            pieces: Some(pieces),
        });
    }
    let is_old = |recent: &RecentExplosion| recent.step + steps(rules.explained_s) < config.step;
    let world = &mut entities.world;
    while let Some((entity, _)) =
        world.query_mut::<(hecs::Entity, &RecentExplosion)>().into_iter().find(|(_, recent)| is_old(recent))
    {
        _ = world.despawn(entity);
    }
}
