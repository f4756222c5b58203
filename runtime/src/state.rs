//! The resources that a step's jobs share.

use rubble_jobs::{Access, Resource};
use rubble_rigid::Contact;
use rubble_sim::budget::Allowance;
use rubble_sim::change::Change;
use rubble_sim::debris::Debris;
use rubble_sim::eruption::{Grid, Scan};
use rubble_sim::fracture::Failures;
use rubble_sim::impact::{Caps, Impacts};
use rubble_sim::pieces::Rubble;
use rubble_sim::query::SceneQuery;
use rubble_sim::settle::Settler;
use rubble_sim::statics::{LoadGraphs, LocalModels};
use rubble_sim::structure::Structure;
use rubble_sim::support::Supports;

use crate::Error;
use crate::apply::{Applier, Applying};
use crate::config::Config;
use crate::entities::Entities;
use crate::journal::Journal;
use crate::physics::Physics;
use crate::schedule::Schedule;

pub(crate) struct State {
    pub(crate) config: Resource<Config>,
    pub(crate) physics: Resource<Physics>,
    pub(crate) rubble: Resource<Rubble>,
    pub(crate) contacts: Resource<Vec<Contact>>,
    pub(crate) structure: Resource<Structure>,
    pub(crate) loads: Resource<LoadGraphs>,
    pub(crate) supports: Resource<Supports>,
    pub(crate) entities: Resource<Entities>,
    pub(crate) schedule: Resource<Schedule>,
    pub(crate) allowance: Resource<Allowance>,
    pub(crate) failures: Resource<Failures>,
    pub(crate) caps: Resource<Caps>,
    pub(crate) locals: Resource<LocalModels>,
    pub(crate) changes: Resource<Vec<Change>>,
    pub(crate) journal: Resource<Journal>,
    pub(crate) scan: Resource<Scan>,
    pub(crate) grid: Resource<Grid>,
    pub(crate) settler: Resource<Settler>,
    pub(crate) impacts: Resource<Impacts>,
    pub(crate) debris: Resource<Debris>,
}

impl State {
    pub(crate) fn new(config: Config) -> Result<Self, Error> {
        Ok(Self {
            config: Resource::new(config),
            physics: Resource::new(Physics::new(config.flat_ground)?),
            rubble: Resource::default(),
            contacts: Resource::default(),
            structure: Resource::default(),
            loads: Resource::default(),
            supports: Resource::default(),
            entities: Resource::default(),
            schedule: Resource::default(),
            allowance: Resource::default(),
            failures: Resource::default(),
            caps: Resource::default(),
            locals: Resource::default(),
            changes: Resource::default(),
            journal: Resource::default(),
            scan: Resource::default(),
            grid: Resource::default(),
            settler: Resource::default(),
            impacts: Resource::default(),
            debris: Resource::default(),
        })
    }

    /// What a job declares in order to apply changes.
    pub(crate) fn applying(&self) -> Applying {
        let Self { config, physics, rubble, structure, supports, journal, changes, .. } = self;
        (
            config.reads(),
            physics.writes(),
            rubble.writes(),
            structure.writes(),
            supports.writes(),
            journal.writes(),
            changes.writes(),
        )
    }

    /// Looks at the world's shapes between steps.
    pub(crate) fn query<R>(&self, ask: impl FnOnce(&SceneQuery<'_>) -> R) -> R {
        crate::physics::query(&self.config.read(), &self.structure.read(), &self.rubble.read(), ask)
    }

    /// Changes the world between steps. Unless `change` is refused, whatever it leaves without support then falls.
    pub(crate) fn change<R>(
        &self,
        change: impl FnOnce(&mut Applier<'_>, &mut Entities, &mut Schedule, &mut LoadGraphs) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let access = (self.applying(), self.entities.writes(), self.schedule.writes(), self.loads.writes());
        access.with(|(refs, entities, schedule, loads)| {
            let mut applier = Applier::new(refs);
            let made = change(&mut applier, entities, schedule, loads)?;
            applier.flush()?;
            loads.wake_changed(applier.structure);
            entities.catch_up(applier.journal, schedule, applier.config);
            Ok(made)
        })
    }
}
