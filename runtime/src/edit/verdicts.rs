//! Carries out what impacts and load waves decided.

use rubble_sim::impact::{Impact, Outcome};
use rubble_sim::load::Failure;
use rubble_sim::settle::note_calm;
use rubble_sim::structure::Place;
use rubble_sim::{MemberId, Thing};

use super::backlog::{Upset, Urgency};
use super::breakage::Wreck;
use super::{Done, Edit};
use crate::{Event, ObjectId};

/// A section whose breaks have to wait keeps this share of what they give back. It is not getting anywhere, and at its
/// full speed it would hammer the same rubble step after step, and shoot it out.
const HELD: f32 = 0.97;

impl Edit<'_> {
    pub(crate) fn give_way(&mut self, outcome: &Outcome) -> Done {
        if let Some(Err(error)) = &self.physics.stepped {
            return Err(error.clone());
        }
        self.open_the_sensed()?;
        self.drop_the_lost();
        (0..self.rubble.loose()).for_each(|row| note_calm(self.rubble, row));
        for &(id, down_n) in &outcome.downward_n {
            self.supports.burdens.note_impact(id, self.structure.member(id), down_n);
        }
        for &(building, knock) in &outcome.knocks {
            self.loads.graphs[building].knock(knock);
            self.loads.wake(building);
        }
        // The ground sorts first.
        for &Impact { things: [other, thing], point, force_n, speed_m_s } in &outcome.impacts {
            let (object, other) = (ObjectId::of(thing), ObjectId::unless_ground(other));
            self.journal.tell(Event::Impact { object, other, point, force_n: -force_n, speed_m_s });
        }
        let (step, held) = (self.config.step, outcome.breaks.len() > self.backlog.allowance.breaks as usize);
        for &(id, motion) in &outcome.refunds {
            let section = self.rubble.row(id).is_some_and(|row| self.rubble.piece[row].solid().is_none());
            self.push(id, motion.scaled(if held && section { HELD } else { 1.0 }));
        }

        for broken in &outcome.breaks {
            broken.thing.member().into_iter().for_each(|id| self.note_overload(id, true));
            self.backlog.add_break(
                Wreck::new(broken.thing, broken.at, broken.mode, broken.severity),
                Urgency::Struck,
                step,
            );
        }
        (0..self.loads.busy.len()).try_for_each(|place| self.carry_out_verdict(self.loads.busy[place]))?;
        let mut busy = std::mem::take(&mut self.loads.busy);
        busy.retain(|&building| self.loads.has_work(building, self.structure, self.supports));
        self.loads.busy = busy;

        outcome.crushes.iter().for_each(|&id| self.crush(id));
        while let Some(id) = self.supports.crushed.pop() {
            match self.rubble.loose_row(id) {
                Some(_) => self.crush(id),
                // With no room for that, it is judged again for as long as the weight is on it.
                None if self.backlog.allowance.thaws == 0 => {}
                None => self.backlog.add_upset(id, Upset::Crush, step),
            }
        }
        outcome.thaws.iter().for_each(|&id| self.backlog.add_upset(id, Upset::Thaw, step));
        self.break_in_turn()
    }

    fn carry_out_verdict(&mut self, building: u32) -> Done {
        let (graph, longest) = (&self.loads.graphs[building], &mut self.journal.totals.waits.longest_verdict_steps);
        *longest = graph.longest_wait().max(*longest);
        let mut verdict = std::mem::take(&mut self.loads.graphs[building].verdict);
        for id in verdict.creaks.drain(..).map(|index| MemberId { building, index }) {
            if self.structure.member(id).place == Place::Standing {
                let utilization = self.loads.graphs[building].strains()[id.index as usize].utilization;
                let center = self.structure.center(id, self.rubble);
                self.journal.tell(Event::Creak { member: ObjectId::member(id), center, utilization });
            }
        }
        verdict.refunds.drain(..).for_each(|(id, motion)| self.push(id, motion));
        for Failure { member, place, strain, struck } in verdict.failures.drain(..) {
            let id = MemberId { building, index: member };
            if self.structure.member(id).place == place {
                self.note_overload(id, struck);
                let wreck = Wreck::new(
                    Thing::Member(id),
                    strain.at,
                    strain.mode,
                    if struck { strain.utilization } else { 1.0 },
                );
                self.backlog.add_break(
                    wreck,
                    Urgency::of_failure(place == Place::Standing, strain.mode, struck),
                    self.config.step,
                );
            }
        }
        // The game may have taken some away since.
        verdict.hinges.retain(|&index| self.structure.member(MemberId { building, index }).place == Place::Standing);
        if !verdict.hinges.is_empty() {
            self.topple(building, &std::mem::take(&mut verdict.hinges))?;
        }
        self.loads.graphs[building].verdict = verdict;
        Ok(())
    }

    fn note_overload(&mut self, id: MemberId, struck: bool) {
        if self.structure.member(id).place == Place::Standing && !self.backlog.is_to_break(Thing::Member(id)) {
            let outside_load_n = self.supports.burdens.load_n(id);
            self.journal.tell(Event::Overload { member: ObjectId::member(id), struck, outside_load_n });
        }
    }
}
