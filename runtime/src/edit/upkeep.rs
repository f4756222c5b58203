//! Closes a step: thaws, freezes, retirements and eruptions.

use rubble_sim::eruption::Grid;
use rubble_sim::ledger::Fate;
use rubble_sim::settle::Settler;
use rubble_sim::weight::Support;
use rubble_sim::{Thing, steps};

use super::backlog::Upset;
use super::{Done, Edit};
use crate::entities::{Recent, Trail};
use crate::state::seconds;
use crate::{Cause, Eruptions, Explosion};

/// A loose piece is asked whether it is under terrain once in this many steps.
const BURIAL_STEPS: u32 = 4;

impl Edit<'_> {
    pub(crate) fn conclude(&mut self, settler: &mut Settler, grid: &mut Grid) -> Done {
        settler.shifted.drain(..).for_each(|id| self.release(Support::Piece(id)));
        self.supports.tipped.drain(..).for_each(|id| self.backlog.add_upset(id, Upset::Thaw, self.config.step));
        self.thaw_in_turn();
        self.mend()?;
        self.freeze_in_turn(settler)?;
        self.freeze_the_buried()?;
        self.retire_the_oldest();
        self.thaw_the_floating()?;
        self.follow_the_named();
        self.report_eruptions(grid);
        self.journal.totals.waits.crowded_steps += u64::from(self.backlog.allowance.is_crowded());
        self.journal.totals.waits.load_steps += u64::from(self.loads.waited);
        Ok(())
    }

    pub(super) fn drop_the_lost(&mut self) {
        for row in (0..self.rubble.loose()).rev() {
            if !self.rubble.is_finite(row) || self.rubble.center[row].abs().max_element() > self.config.rules.world_m {
                self.end(self.rubble.id[row], Fate::Lost);
            }
        }
    }

    /// Terrain is only a skin. A piece that breaks off under it, or is pressed through it, stays there in the earth.
    fn freeze_the_buried(&mut self) -> Done {
        if !self.structure.fixtures.has_terrain() {
            return Ok(());
        }
        for row in (0..self.rubble.loose()).rev() {
            let (id, center, steps) = (self.rubble.id[row], self.rubble.center[row], self.rubble.loose_steps[row]);
            let is_due = steps <= 1 || steps.is_multiple_of(BURIAL_STEPS);
            let Some(terrain) = is_due.then(|| self.structure.fixtures.covering(center)).flatten() else { continue };
            let is_under =
                |member| self.structure.fixtures.covering(self.structure.center(member, self.rubble)).is_some();
            if self.rubble.things(row).filter_map(Thing::member).all(is_under) {
                self.supports.bed(id, Thing::Fixture(terrain), center, self.rubble.piece[row].radius_m);
                self.freeze(row)?;
            }
        }
        Ok(())
    }

    fn retire_the_oldest(&mut self) {
        let (live, loose) = (self.rubble.live(), self.rubble.loose());
        let excess = live.saturating_sub(self.config.live_pieces as usize);
        if excess > 0 {
            let rubble = (loose..live).filter(|&row| !self.rubble.piece[row].prop);
            let mut resting: Vec<_> = rubble.map(|row| (self.rubble.piece[row].serial, self.rubble.id[row])).collect();
            if excess < resting.len() {
                resting.select_nth_unstable(excess);
            }
            resting.iter().take(excess).for_each(|&(_, id)| self.end(id, Fate::Retired));
        }
    }

    /// Frozen pieces lose their frozen and fixed supports only through `release`. A loose one can be left in the air
    /// by anything, so each that has riders is asked for its way to the ground.
    pub(super) fn thaw_the_floating(&mut self) -> Done {
        loop {
            self.mend()?;
            if self.rubble.loose() == self.rubble.live() {
                return Ok(());
            }
            for row in 0..self.rubble.loose() {
                let id = self.rubble.id[row];
                if self.supports.riders_pose(id).is_some()
                    && !self.supports.is_grounded(id, self.structure, self.rubble)
                {
                    self.release(Support::Piece(id));
                }
            }
            if self.backlog.unsupported.is_empty() {
                return Ok(());
            }
        }
    }

    fn follow_the_named(&mut self) {
        for trail in self.entities.world.query_mut::<&mut Trail>() {
            if let Some(row) = self.rubble.row(trail.id) {
                trail.center = self.rubble.center[row];
                trail.peak_speed_m_s = trail.peak_speed_m_s.max(self.rubble.motion[row].velocity.length());
            }
        }
    }

    fn report_eruptions(&mut self, grid: &mut Grid) {
        let (time_s, rules) = (seconds(self.config.step), &self.config.rules);
        for eruption in grid.eruptions.drain(..) {
            let (center, pieces) = (eruption.center, eruption.pieces);
            if self.config.eruptions == Eruptions::Log {
                use std::io::Write;
                _ = writeln!(std::io::stderr(), "eruption at {time_s:.2} s: {pieces} pieces at {center:.1}");
            }
            self.journal.explode(Explosion {
                time_s,
                cause: Cause::Eruption,
                center,
                reach_m: rules.gas_reach_m,
                pieces: Some(pieces),
            });
        }
        let spent = |recent: &Recent| recent.step + steps(rules.explained_s) < self.config.step;
        let world = &mut self.entities.world;
        while let Some((entity, _)) =
            world.query_mut::<(hecs::Entity, &Recent)>().into_iter().find(|(_, recent)| spent(recent))
        {
            _ = world.despawn(entity);
        }
    }
}
