//! The `apply` job, which closes a step: thaws, freezes, retirements and eruptions.

use rubble_sim::budget::Allowance;
use rubble_sim::change::{Change, FreezeCause};
use rubble_sim::debris::Debris;
use rubble_sim::eruption::{Eruption, Grid};
use rubble_sim::pieces::ledger::Fate;
use rubble_sim::settle::{Settler, freeze_under_terrain};
use rubble_sim::steps;

use crate::apply::{Applier, Done};
use crate::config::{Config, seconds};
use crate::entities::{Entities, RecentExplosion};
use crate::journal::Journal;
use crate::{Cause, Eruptions, Explosion};

pub(super) fn settle(applier: &mut Applier<'_>, settler: &mut Settler, debris: &Debris, allowance: &Allowance) -> Done {
    let config = applier.config;
    settler.release_shifted(applier.changes);
    applier.flush()?;
    for _ in 0..allowance.freezes(settler.waiting()) {
        let Some(id) = settler.next_still(applier.structure, applier.rubble, applier.supports, &config.rules) else {
            break;
        };
        applier.journal.totals.waits.freezes += u64::from(settler.still_step < config.step);
        applier.apply(Change::Freeze(id, FreezeCause::Still))?;
    }
    while let Some(id) = settler.next_lodged(applier.structure, applier.rubble, applier.supports) {
        applier.journal.totals.waits.early_freezes += 1;
        applier.apply(Change::Freeze(id, FreezeCause::Lodged))?;
    }
    debris.list_stopped(applier.rubble, applier.changes);
    applier.apply_listed()?;
    applier.query(freeze_under_terrain);
    applier.apply_listed()?;
    while applier.rubble.live() > config.live_pieces as usize
        && let Some(id) = applier.supports.next_to_retire(applier.rubble)
    {
        applier.apply(Change::End(id, Fate::Retired))?;
    }
    applier.journal.totals.waits.crowded_steps += u64::from(allowance.has_crowds());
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
