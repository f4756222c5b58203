//! Breaks, thaws and freezes that wait their turn under the tier's budgets.

use std::collections::BTreeMap;

use rubble_sim::load::Mode;
use rubble_sim::settle::{Settler, lies_firm};
use rubble_sim::structure::Holder;
use rubble_sim::weight::Tread;
use rubble_sim::{Allowance, PieceId, Thing};

use super::breakage::Wreck;
use super::{Done, Edit};

/// How soon a break is needed, the soonest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// It was hit in this step, and is in something's way.
    Struck,
    /// It bears weight.
    Bearing,
    /// It is a crack in something that moves on just the same.
    Crack,
}

impl Urgency {
    /// For a member that a load wave found to fail.
    pub(super) fn of_failure(stands: bool, mode: Mode, struck: bool) -> Self {
        if stands || (mode == Mode::Crushed && !struck) { Self::Bearing } else { Self::Crack }
    }
}

/// What is to happen to a frozen piece that still has its supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Upset {
    Thaw,
    Crush,
}

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    /// What this step may do.
    pub(crate) allowance: Allowance,
    /// How many breaks, thaws and freezes it has done under that.
    pub(crate) spent: [u32; 3],
    /// Frozen pieces that thaw before the job ends, whatever the budget.
    pub(super) unsupported: Vec<PieceId>,
    /// Each with the step since which it has waited.
    pub(crate) breaks: BTreeMap<Thing, (u64, Urgency, Wreck)>,
    pub(crate) upsets: BTreeMap<PieceId, (u64, Upset)>,
    /// For sorting those into turns.
    break_turns: Vec<(Urgency, u64, Thing)>,
    upset_turns: Vec<(u64, PieceId)>,
    /// Room that other work borrows, so as not to allocate.
    pub(super) buildings: Vec<u32>,
    pub(super) treads: Vec<Tread>,
}

impl Backlog {
    pub(super) fn add_break(&mut self, wreck: Wreck, urgency: Urgency, step: u64) {
        let waiting = self.breaks.entry(wreck.thing).or_insert((step, urgency, wreck));
        if urgency < waiting.1 {
            (waiting.1, waiting.2) = (urgency, wreck);
        }
    }

    pub(super) fn is_to_break(&self, thing: Thing) -> bool {
        self.breaks.contains_key(&thing)
    }

    pub(super) fn add_upset(&mut self, id: PieceId, upset: Upset, step: u64) {
        let waiting = self.upsets.entry(id).or_insert((step, upset));
        waiting.1 = if upset == Upset::Crush { upset } else { waiting.1 };
    }

    /// How many breaks and thaws are waiting.
    pub(crate) fn waiting(&self) -> [usize; 2] {
        [self.breaks.len(), self.upsets.len()]
    }
}

/// Leaves the first `count` of `turns`, in order.
fn keep_first<T: Ord>(turns: &mut Vec<T>, count: u32) {
    if turns.len() > count as usize {
        turns.select_nth_unstable(count as usize);
        turns.truncate(count as usize);
    }
    turns.sort_unstable();
}

impl Edit<'_> {
    pub(super) fn break_in_turn(&mut self) -> Done {
        let Backlog { allowance, breaks, break_turns: turns, spent, .. } = self.backlog;
        turns.clear();
        breaks.retain(|&thing, (since, urgency, _)| {
            let Some(holder) = self.structure.holder(thing, self.rubble) else { return false };
            if *urgency < Urgency::Crack || allowance.cracks > 0 {
                turns.push((*urgency, *since, thing));
            }
            // If it is still in the way in the next step, it will be hit again.
            if *urgency == Urgency::Struck {
                *urgency = if holder == Holder::Fixed { Urgency::Bearing } else { Urgency::Crack };
            }
            true
        });
        keep_first(turns, allowance.breaks);
        turns.truncate(turns.partition_point(|turn| turn.0 < Urgency::Crack) + allowance.cracks as usize);
        spent[0] = turns.len() as u32;
        self.journal.totals.waits.breaks += turns.iter().filter(|turn| turn.1 < self.config.step).count() as u64;
        let due: Vec<Wreck> = turns.iter().filter_map(|turn| Some(breaks.remove(&turn.2)?.2)).collect();
        self.wreck(&due)
    }

    pub(super) fn thaw_in_turn(&mut self) {
        let Backlog { allowance, upsets, upset_turns: turns, spent, .. } = self.backlog;
        upsets.retain(|&id, _| self.rubble.frozen_row(id).is_some());
        turns.clear();
        turns.extend(upsets.iter().map(|(&id, &(since, _))| (since, id)));
        keep_first(turns, allowance.thaws);
        spent[1] = turns.len() as u32;
        while let Some((since, id)) = self.backlog.upset_turns.pop() {
            self.journal.totals.waits.thaws += u64::from(since < self.config.step);
            match self.backlog.upsets.remove(&id) {
                Some((_, Upset::Crush)) => self.crush(id),
                _ => self.backlog.unsupported.push(id),
            }
        }
    }

    pub(super) fn freeze_in_turn(&mut self, settler: &mut Settler) -> Done {
        let (most, mut frozen) = (self.config.tier.freezes_per_step, 0);
        while frozen < most
            && let Some(id) = settler.ripe.pop()
        {
            // The settler looked at the columns of an earlier step.
            let still = |&row: &usize| settler.is_still(self.rubble, row, &self.config.rules);
            if let Some(row) = self.rubble.loose_row(id).filter(still)
                && self.supports.may_freeze(id, self.structure, self.rubble)
            {
                self.freeze(row)?;
                frozen += 1;
                self.journal.totals.waits.freezes += u64::from(settler.ripe_step < self.config.step);
            }
        }
        for id in settler.lodged.drain(..) {
            if frozen < most.min(self.backlog.allowance.surplus)
                && let Some(row) = self.rubble.loose_row(id)
                && lies_firm(id, row, self.rubble, self.supports)
                && self.supports.may_freeze(id, self.structure, self.rubble)
            {
                self.freeze(row)?;
                self.supports.jam(id);
                frozen += 1;
                self.journal.totals.waits.early_freezes += 1;
            }
        }
        self.backlog.spent[2] = frozen;
        Ok(())
    }
}
