//! Breaks, thaws and freezes that wait their turn under the tier's budgets.

use std::collections::BTreeMap;

use super::constants::HELD_REFUND_SHARE;
use super::{Allowance, Waits};
use crate::change::{Change, FreezeCause, Notice};
use crate::fracture::FractureRequest;
use crate::impact::Outcome;
use crate::pieces::Rubble;
use crate::settle::Settler;
use crate::statics::{Failure, Mode};
use crate::structure::{BodyRef, Structure};
use crate::support::Supports;
use crate::{MemberId, PieceId, Place, Rules, ShapeKey};

/// How soon a break is needed, the soonest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// It was hit in this step, and is in something's way.
    Struck,
    /// It bears weight.
    Bearing,
    /// It is a member of a moving section, which moves on just the same whether it breaks or not.
    Crack,
}

/// A break that has yet to be made.
#[derive(Clone, Copy, Debug)]
pub struct WaitingBreak {
    /// What is to break, and how.
    pub request: FractureRequest,
    /// How soon the break is needed.
    pub urgency: Urgency,
    /// The step since which it has waited.
    pub since: u64,
}

/// What is to happen to a frozen piece that still has its supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WakeRequest {
    /// A hit or a new load would move it.
    Thaw,
    /// The weight on it is too much.
    Crush,
}

/// How much of its budgets a step has used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    /// Breaks by loads and hits.
    pub breaks: u32,
    /// Thaws by loads and hits.
    pub thaws: u32,
    /// Pieces that froze.
    pub freezes: u32,
}

/// The work that waits.
#[derive(Debug, Default)]
pub struct Backlog {
    /// What the last step did.
    pub spent: Spent,
    /// The breaks, by what is to break.
    pub breaks: BTreeMap<ShapeKey, WaitingBreak>,
    /// The frozen pieces to disturb, each with the step since which it has waited.
    pub wakes: BTreeMap<PieceId, (u64, WakeRequest)>,
    /// For sorting the two into turns.
    break_turns: Vec<(Urgency, u64, ShapeKey)>,
    wake_turns: Vec<(u64, PieceId)>,
}

/// Leaves the first `count` of `turns`, in order.
fn keep_first<T: Ord>(turns: &mut Vec<T>, count: u32) {
    if turns.len() > count as usize {
        turns.select_nth_unstable(count as usize);
        turns.truncate(count as usize);
    }
    turns.sort_unstable();
}

impl Backlog {
    /// Queues a break. One that already waits keeps its place, unless this is more urgent.
    pub fn queue_break(&mut self, new: WaitingBreak) {
        let waiting = self.breaks.entry(new.request.key).or_insert(new);
        if new.urgency < waiting.urgency {
            *waiting = WaitingBreak { since: waiting.since, ..new };
        }
    }

    /// Queues a thaw or a crush. A crush takes the place of a thaw.
    pub fn queue_wake(&mut self, id: PieceId, request: WakeRequest, step: u64) {
        let waiting = self.wakes.entry(id).or_insert((step, request));
        waiting.1 = if request == WakeRequest::Crush { request } else { waiting.1 };
    }

    /// Queues a break by a load or a hit, and tells the game when a standing member first fails.
    fn queue_failure(&mut self, new: WaitingBreak, struck: bool, structure: &Structure, changes: &mut Vec<Change>) {
        let is_news = |&id: &MemberId| {
            structure.member(id).place == Place::Standing && !self.breaks.contains_key(&new.request.key)
        };
        changes.extend(
            new.request.key.member().filter(is_news).map(|member| Change::Notify(Notice::Overload { member, struck })),
        );
        self.queue_break(new);
    }

    /// Queues what a step's hits break, and lists the momentum that they give back.
    pub fn queue_hits(
        &mut self,
        outcome: &Outcome,
        allowance: &Allowance,
        structure: &Structure,
        rubble: &Rubble,
        changes: &mut Vec<Change>,
    ) {
        let breaks_wait = outcome.breaks.len() > allowance.breaks as usize;
        changes.extend(outcome.refunds.iter().map(|&(id, motion)| {
            let is_held = breaks_wait && rubble.row(id).is_some_and(|row| rubble.is_section(row));
            Change::Push(id, motion.scaled(if is_held { HELD_REFUND_SHARE } else { 1.0 }))
        }));
        for broken in &outcome.breaks {
            let request = FractureRequest::new(broken.key, broken.at, broken.mode, broken.severity);
            self.queue_failure(
                WaitingBreak { request, urgency: Urgency::Struck, since: allowance.step },
                true,
                structure,
                changes,
            );
        }
    }

    /// Takes the members that a building's load wave has failed, and queues those that have not moved since.
    pub fn queue_failures(
        &mut self,
        building: u32,
        failures: &mut Vec<Failure>,
        allowance: &Allowance,
        structure: &Structure,
        changes: &mut Vec<Change>,
    ) {
        for Failure { member: index, place, forces, struck } in failures.drain(..) {
            let id = MemberId { building, index };
            if structure.member(id).place == place {
                let severity = if struck { forces.utilization } else { 1.0 };
                let request = FractureRequest::new(ShapeKey::Member(id), forces.at, forces.mode, severity);
                let bears = place == Place::Standing || (forces.mode == Mode::Crushed && !struck);
                let urgency = if bears { Urgency::Bearing } else { Urgency::Crack };
                self.queue_failure(
                    WaitingBreak { request, urgency, since: allowance.step },
                    struck,
                    structure,
                    changes,
                );
            }
        }
    }

    /// Lists the fragments that hits crush, and the loose ones that weight does. Frozen pieces are queued.
    pub fn queue_crushes(
        &mut self,
        outcome: &Outcome,
        allowance: &Allowance,
        rubble: &Rubble,
        supports: &mut Supports,
        changes: &mut Vec<Change>,
    ) {
        changes.extend(outcome.crushes.iter().copied().map(Change::Crush));
        for id in supports.crushed.drain(..).rev() {
            match rubble.loose_row(id) {
                Some(_) => changes.push(Change::Crush(id)),
                // With no room for it, the piece is judged again for as long as the weight is on it.
                None if allowance.thaws == 0 => {}
                None => self.queue_wake(id, WakeRequest::Crush, allowance.step),
            }
        }
        outcome.thaws.iter().for_each(|&id| self.queue_wake(id, WakeRequest::Thaw, allowance.step));
    }

    /// Takes out the breaks that this step has room for.
    pub fn due_breaks(
        &mut self,
        allowance: &Allowance,
        structure: &Structure,
        rubble: &Rubble,
        waits: &mut Waits,
    ) -> Vec<FractureRequest> {
        let Self { breaks, break_turns: turns, spent, .. } = self;
        turns.clear();
        breaks.retain(|&key, WaitingBreak { urgency, since, .. }| {
            let Some(body) = structure.body_ref(key, rubble) else { return false };
            if *urgency < Urgency::Crack || allowance.cracks > 0 {
                turns.push((*urgency, *since, key));
            }
            // If it is still in the way in the next step, it will be hit again.
            if *urgency == Urgency::Struck {
                *urgency = if body == BodyRef::Fixed { Urgency::Bearing } else { Urgency::Crack };
            }
            true
        });
        keep_first(turns, allowance.breaks);
        turns.truncate(turns.partition_point(|turn| turn.0 < Urgency::Crack) + allowance.cracks as usize);
        spent.breaks = turns.len() as u32;
        waits.breaks += turns.iter().filter(|turn| turn.1 < allowance.step).count() as u64;
        turns.iter().filter_map(|turn| Some(breaks.remove(&turn.2)?.request)).collect()
    }

    /// Queues the frozen pieces that their loads would tip, and lists the thaws and crushes that this step has room
    /// for.
    pub fn due_wakes(
        &mut self,
        allowance: &Allowance,
        rubble: &Rubble,
        supports: &mut Supports,
        waits: &mut Waits,
        changes: &mut Vec<Change>,
    ) {
        supports.tipped.drain(..).for_each(|id| self.queue_wake(id, WakeRequest::Thaw, allowance.step));
        let Self { wakes, wake_turns: turns, spent, .. } = self;
        wakes.retain(|&id, _| rubble.frozen_row(id).is_some());
        turns.extend(wakes.iter().map(|(&id, &(since, _))| (since, id)));
        keep_first(turns, allowance.thaws);
        (spent.thaws, spent.freezes) = (turns.len() as u32, 0);
        for (since, id) in turns.drain(..).rev() {
            waits.thaws += u64::from(since < allowance.step);
            changes.push(match wakes.remove(&id) {
                Some((_, WakeRequest::Crush)) => Change::Crush(id),
                _ => Change::QueueThaw(id),
            });
        }
    }

    /// The next freeze that this step has room for, after [`Self::due_wakes`]. Apply each before asking again.
    pub fn next_freeze(
        &mut self,
        allowance: &Allowance,
        settler: &mut Settler,
        (structure, rubble, supports): (&Structure, &Rubble, &mut Supports),
        rules: &Rules,
        waits: &mut Waits,
    ) -> Option<Change> {
        let [most, most_early] = allowance.freezes();
        let change = if self.spent.freezes < most
            && let Some(id) = settler.next_still(structure, rubble, supports, rules)
        {
            waits.freezes += u64::from(settler.still_step < allowance.step);
            Change::Freeze(id, FreezeCause::Still)
        } else if self.spent.freezes < most_early
            && let Some(id) = settler.next_lodged(structure, rubble, supports)
        {
            waits.early_freezes += 1;
            Change::Freeze(id, FreezeCause::Lodged)
        } else {
            return None;
        };
        self.spent.freezes += 1;
        Some(change)
    }
}
