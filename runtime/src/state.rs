//! The resources that a step's jobs share.

use glam::Vec3;
use rubble_jobs::{Reads, Resource, Writes};
use rubble_physx::{Contact, Geometry, Part, Pose, Scene};
use rubble_sim::eruption::{Grid, Scan};
use rubble_sim::impact::Impacts;
use rubble_sim::load::LoadGraph;
use rubble_sim::rubble::Rubble;
use rubble_sim::settle::Settler;
use rubble_sim::structure::Structure;
use rubble_sim::weight::Supports;
use rubble_sim::{GRAVITY_M_S2, Material, Rules, Slots, Thing, Tier};

use crate::edit::{Backlog, Edit};
use crate::entities::Entities;
use crate::journal::Journal;
use crate::probe::Probe;
use crate::spec::{Numbers, Setup, TierSpec};
use crate::{Error, Eruptions};

/// What holds for a whole step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Config {
    /// The steps that have ended.
    pub(crate) step: u64,
    pub(crate) seed: u64,
    pub(crate) tier: Tier,
    /// The safety limit: the highest of any tier so far.
    pub(crate) live_pieces: u32,
    pub(crate) rules: Rules,
    pub(crate) weight: bool,
    pub(crate) flat_ground: bool,
    pub(crate) eruptions: Eruptions,
}

impl Config {
    pub(crate) fn setup(&self) -> Setup {
        let Self { seed, weight, flat_ground, .. } = *self;
        Setup { seed, tier: TierSpec::of(&self.tier), rules: Numbers::of(&self.rules), weight, flat_ground }
    }
}

/// The time at which a step begins.
pub(crate) fn seconds(step: u64) -> f64 {
    step as f64 / 60.0
}

pub(crate) struct Physics {
    pub(crate) scene: Scene,
    /// Whether the last step had anything to move, and how it went.
    pub(crate) stepped: Option<Result<(), Error>>,
    /// Whether a mover moves in this step.
    pub(crate) driven: bool,
}

#[derive(Default)]
pub(crate) struct Loads {
    /// By building.
    pub(crate) graphs: Slots<LoadGraph>,
    /// The buildings, ascending, that may have a wave to run or a verdict to carry out. No other costs a step anything.
    pub(crate) busy: Vec<u32>,
    /// Whether a wave ran out of budget in this step.
    pub(crate) waited: bool,
    /// The work that the waves did in it.
    pub(crate) spent: u32,
}

impl Loads {
    pub(crate) fn wake(&mut self, building: u32) {
        if let (Err(place), Some(_)) = (self.busy.binary_search(&building), self.graphs.get(building)) {
            self.busy.insert(place, building);
        }
    }

    /// Whether a building has a wave to run.
    pub(crate) fn has_work(&self, building: u32, structure: &Structure, supports: &Supports) -> bool {
        self.graphs[building].is_busy(&structure.buildings[building], supports.burdens.revision(building))
    }
}

pub(crate) struct State {
    pub(crate) config: Resource<Config>,
    pub(crate) physics: Resource<Physics>,
    pub(crate) rubble: Resource<Rubble>,
    pub(crate) contacts: Resource<Vec<Contact>>,
    pub(crate) structure: Resource<Structure>,
    pub(crate) loads: Resource<Loads>,
    pub(crate) supports: Resource<Supports>,
    pub(crate) entities: Resource<Entities>,
    pub(crate) backlog: Resource<Backlog>,
    pub(crate) journal: Resource<Journal>,
    pub(crate) scan: Resource<Scan>,
    pub(crate) grid: Resource<Grid>,
    pub(crate) settler: Resource<Settler>,
    pub(crate) impacts: Resource<Impacts>,
}

/// What a job declares in order to make an [`Edit`].
pub(crate) type Editing = (
    Reads<Config>,
    Writes<Physics>,
    Writes<Rubble>,
    Writes<Structure>,
    Writes<Loads>,
    Writes<Supports>,
    Writes<Entities>,
    (Writes<Backlog>, Writes<Journal>),
);

impl State {
    pub(crate) fn new(config: Config) -> Result<Self, Error> {
        let mut scene = Scene::new(Vec3::NEG_Y * GRAVITY_M_S2)?;
        if config.flat_ground {
            let (friction, tag) = (Material::CONCRETE.friction, Thing::Ground.tag());
            let ground = Part { geometry: Geometry::HalfSpace, pose: Pose::default(), friction, tag };
            scene.add_fixed(Pose::default(), [ground])?;
        }
        Ok(Self {
            config: Resource::new(config),
            physics: Resource::new(Physics { scene, stepped: None, driven: false }),
            rubble: Resource::default(),
            contacts: Resource::default(),
            structure: Resource::default(),
            loads: Resource::default(),
            supports: Resource::default(),
            entities: Resource::default(),
            backlog: Resource::default(),
            journal: Resource::default(),
            scan: Resource::default(),
            grid: Resource::default(),
            settler: Resource::default(),
            impacts: Resource::default(),
        })
    }

    pub(crate) fn editing(&self) -> Editing {
        (
            self.config.reads(),
            self.physics.writes(),
            self.rubble.writes(),
            self.structure.writes(),
            self.loads.writes(),
            self.supports.writes(),
            self.entities.writes(),
            (self.backlog.writes(), self.journal.writes()),
        )
    }

    /// Looks at the world's shapes between steps.
    pub(crate) fn probe<R>(&self, look: impl FnOnce(&Probe<'_>) -> R) -> R {
        let (structure, rubble, physics) = (self.structure.read(), self.rubble.read(), self.physics.read());
        let flat_ground = self.config.read().flat_ground;
        look(&Probe { structure: &structure, rubble: &rubble, scene: &physics.scene, flat_ground })
    }

    /// Edits the world between steps.
    pub(crate) fn edit<R>(&self, pool: &rubble_jobs::Pool, change: impl FnOnce(&mut Edit<'_>) -> R) -> R {
        let refs = (
            &*self.config.read(),
            &mut *self.physics.write(),
            &mut *self.rubble.write(),
            &mut *self.structure.write(),
            &mut *self.loads.write(),
            &mut *self.supports.write(),
            &mut *self.entities.write(),
            (&mut *self.backlog.write(), &mut *self.journal.write()),
        );
        change(&mut Edit::new(refs, pool))
    }
}
