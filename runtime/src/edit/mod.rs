//! Every change to the world. Only here are bodies made, changed or removed, and always in an order that does not
//! depend on threads.

mod backlog;
mod blast;
mod breakage;
mod buildings;
mod cells;
mod commands;
mod fixtures;
mod inputs;
mod members;
mod movers;
mod pieces;
mod restore;
mod spawn;
mod upkeep;
mod verdicts;

pub(crate) use backlog::{Backlog, Upset, Urgency};
pub(crate) use breakage::Wreck;
pub(crate) use inputs::Made;

use rubble_jobs::{Access, Pool};
use rubble_sim::rubble::Rubble;
use rubble_sim::structure::Structure;
use rubble_sim::weight::Supports;

use self::members::Wound;
use crate::Error;
use crate::entities::Entities;
use crate::journal::Journal;
use crate::probe::Probe;
use crate::state::{Config, Editing, Loads, Physics};

/// The whole world, lent to one job.
pub(crate) struct Edit<'a> {
    config: &'a Config,
    physics: &'a mut Physics,
    rubble: &'a mut Rubble,
    structure: &'a mut Structure,
    loads: &'a mut Loads,
    supports: &'a mut Supports,
    entities: &'a mut Entities,
    backlog: &'a mut Backlog,
    journal: &'a mut Journal,
    pool: &'a Pool,
    /// Members were taken from these places, and what is left has yet to be regrouped.
    wounds: Vec<Wound>,
}

type Done = Result<(), Error>;

impl<'a> Edit<'a> {
    pub(crate) fn new(refs: <Editing as Access>::Refs<'a>, pool: &'a Pool) -> Self {
        let (config, physics, rubble, structure, loads, supports, entities, (backlog, journal)) = refs;
        Self {
            config,
            physics,
            rubble,
            structure,
            loads,
            supports,
            entities,
            backlog,
            journal,
            pool,
            wounds: Vec::new(),
        }
    }

    /// Makes a change as a job: a failure goes in the journal.
    pub(crate) fn run(refs: <Editing as Access>::Refs<'a>, pool: &'a Pool, change: impl FnOnce(&mut Self) -> Done) {
        let mut edit = Self::new(refs, pool);
        let outcome = change(&mut edit).and_then(|()| edit.mend());
        edit.journal.note(outcome);
    }

    /// Lets fall whatever the changes so far have left without support.
    fn mend(&mut self) -> Done {
        self.regroup()?;
        while let Some(id) = self.backlog.unsupported.pop() {
            self.thaw(id)?;
        }
        self.structure.touched.drain(..).for_each(|building| self.loads.wake(building));
        Ok(())
    }

    fn probe(&self) -> Probe<'_> {
        let (structure, rubble, flat_ground) = (&*self.structure, &*self.rubble, self.config.flat_ground);
        Probe { structure, rubble, scene: &self.physics.scene, flat_ground }
    }
}
