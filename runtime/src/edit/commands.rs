//! Opens a step: whatever is due appears, goes off or is taken away, and the movers move.

use rubble_sim::ledger::Fate;
use rubble_sim::settle::{handling, quietened};
use rubble_sim::structure::Place;
use rubble_sim::{Allowance, Thing};

use super::{Done, Edit};
use crate::Cause;
use crate::names::Bearer;
use crate::spec::{Deed, Explosive};
use crate::state::Config;

impl Edit<'_> {
    pub(crate) fn prepare(&mut self) -> Done {
        let Config { step, tier, rules, .. } = self.config;
        self.backlog.allowance = Allowance::new(self.rubble, tier);
        while let Some(deed) = self.entities.agenda.next_due(*step) {
            self.act(deed)?;
        }
        self.drive_movers();
        self.mend()?;
        if step.is_multiple_of(crate::step::WEIGH_STEPS) {
            self.weigh_movers();
        }
        self.open_ahead()?;
        for row in 0..self.rubble.loose() {
            let (body, scene) = (self.rubble.body[row], &mut self.physics.scene);
            scene.set_handling(body, handling(self.rubble, row, tier, &self.backlog.allowance, self.structure, rules));
            if let Some(motion) = quietened(self.rubble, row) {
                self.rubble.set_motion(row, motion);
                scene.set_motion(body, motion);
            }
            let falling_m_s = if self.rubble.is_calm(row) { 0.0 } else { -self.rubble.rise[row] };
            scene.set_footing(body, falling_m_s, self.rubble.grounded[row]);
        }
        let (awake, totals) = (self.rubble.loose() as u64, &mut self.journal.totals);
        totals.peak_awake = totals.peak_awake.max(awake);
        totals.awake_steps += awake;
        Ok(())
    }

    pub(super) fn act(&mut self, deed: Deed) -> Done {
        match deed {
            Deed::Piece(body) => self.spawn(&body, false).map(drop),
            Deed::Pour(heap) => self.pour(heap),
            Deed::Charge(explosive) => self.explode(explosive, Cause::Charge),
            Deed::Blast(explosive) => self.explode(explosive, Cause::Blast),
            Deed::Damage { center, reach_m, share } => self.damage(center, reach_m, share),
            Deed::Ignite(member) => {
                let Some(id) = member.thing().member().filter(|&id| self.structure.find(id).is_some()) else {
                    return Ok(());
                };
                let (center, rules) = (self.structure.center(id, self.rubble), &self.config.rules);
                let explosive = Explosive { center, reach_m: rules.gas_reach_m, speed_m_s: rules.gas_speed_m_s };
                self.explode(explosive, Cause::GasLine)
            }
            Deed::Remove(name) => match self.entities.names.bearer(&name) {
                Some(Bearer::Thing(thing)) if self.standing_on(thing).is_none() => self.take_namesakes(thing),
                _ => Ok(()),
            },
        }
    }

    /// Quietly takes away all that a thing's name stands for.
    pub(super) fn take_namesakes(&mut self, thing: Thing) -> Done {
        self.entities.names.namesakes(thing).into_iter().try_for_each(|thing| self.take_away(thing))
    }

    /// Quietly takes away a thing, or the piece that a member fell as.
    fn take_away(&mut self, thing: Thing) -> Done {
        match thing {
            Thing::Member(id) => {
                let member = self.structure.member(id);
                if member.place != Place::Gone {
                    self.journal.totals.books.mass.removed += member.kg;
                    // Its gas line goes with it.
                    self.entities.gas_lines.remove(&id);
                    self.take_member(id)?;
                } else if let Some(heir) = member.heir {
                    self.end(heir, Fate::Removed);
                }
            }
            Thing::Piece(id) => self.end(id, Fate::Removed),
            Thing::Fixture(index) => self.unfix(index),
            Thing::Ground => {}
        }
        Ok(())
    }
}
