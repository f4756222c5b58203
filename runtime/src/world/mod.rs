//! The public face: a world, its steps, and what can be asked of it.

mod builder;
mod objects;
mod plots;
mod summary;
mod tiers;
mod validate;

pub use builder::{Eruptions, WorldBuilder};
pub use objects::{MemberLoads, Object, ObjectId, RayHit, RisingSquare, State};

use glam::Vec3;
use rubble_jobs::{Graph, Pool};
use rubble_profiling::{Recorder, Zone, timeline};
use rubble_sim::Material;
use rubble_sim::geometry::Cuboid;

use crate::entities::Explosive;
use crate::journal::News;
use crate::limits::{self, MASS_KG, POSITION_M, REACH_M, SIZE_M, SPEED_M_S};
use crate::scene::PieceSpec;
use crate::state::seconds;
use crate::{Cause, Error, Event, Governor};

/// With fewer loose pieces than this, waking a worker costs more than the worker saves.
const FEW_PIECES: usize = 64;

/// Buildings, their rubble, and the threads that simulate them. A process may have any number.
pub struct World {
    state: crate::state::State,
    graph: Graph,
    pool: Pool,
    /// The calling thread alone.
    inline: Pool,
    jobs: Recorder,
    whole_step: Zone,
    governor: Option<Governor>,
    news: News,
    failure: Option<Error>,
}

impl World {
    /// Starts a world with the default settings.
    pub fn builder() -> WorldBuilder {
        WorldBuilder::default()
    }

    /// Advances by [`STEP_S`](crate::STEP_S). The calling thread works too.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.failure.is_none() {
            let zone = self.whole_step.clone();
            self.failure = self.governed(|world| zone.measure(|| world.run_jobs())).err();
            self.plot();
            timeline::frame_mark();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn run_jobs(&mut self) -> Result<(), Error> {
        self.graph.run(if self.is_quiet() { &self.inline } else { &self.pool })?;
        self.state.config.write().step += 1;
        self.publish()
    }

    fn is_quiet(&self) -> bool {
        let (rubble, supports) = (self.state.rubble.read(), self.state.supports.read());
        let (structure, loads) = (self.state.structure.read(), self.state.loads.read());

        let mut buildings = (0..).zip(&structure.buildings).zip(&loads.graphs);
        rubble.loose() < FEW_PIECES
            && !buildings.any(|((index, building), graph)| {
                building.members.len() >= FEW_PIECES && graph.is_busy(building, supports.burdens.revision(index))
            })
    }

    /// Moves the journal's news to where callers can borrow it.
    fn publish(&mut self) -> Result<(), Error> {
        let mut journal = self.state.journal.write();
        self.news.clear();
        std::mem::swap(&mut self.news, &mut journal.news);
        journal.failure.take().map_or(Ok(()), Err)
    }

    /// The steps that have been run.
    pub fn steps(&self) -> u64 {
        self.state.config.read().step
    }

    /// The simulated time.
    pub fn seconds(&self) -> f64 {
        seconds(self.steps())
    }

    /// What happened in the last step, in order.
    pub fn events(&self) -> &[Event] {
        &self.news.events
    }

    /// Sets off a blast at the start of the next step. It throws pieces at `speed_m_s` at its centre.
    pub fn blast(&mut self, center: Vec3, reach_m: f32, speed_m_s: f32) -> Result<(), Error> {
        limits::check_vector("center", center, &POSITION_M)
            .and(limits::check("reach_m", reach_m.into(), &REACH_M))
            .and(limits::check("speed_m_s", speed_m_s.into(), &SPEED_M_S))
            .map_err(Error::Input)?;
        self.state.entities.write().plan(Explosive { cause: Cause::Blast, center, reach_m, speed_m_s }, self.steps());
        Ok(())
    }

    /// Lets go of an unbreakable concrete block of the full extents `size`, at the start of the next step.
    pub fn drop_block(&mut self, center: Vec3, size: Vec3, mass_kg: f32) -> Result<(), Error> {
        limits::check_vector("center", center, &POSITION_M)
            .and(limits::check_vector("size", size, &SIZE_M))
            .and(limits::check("mass_kg", mass_kg.into(), &MASS_KG))
            .map_err(Error::Input)?;
        let (shape, material) = (Cuboid::upright(center, size), Material::CONCRETE);
        let piece = PieceSpec { shape, material, kg: mass_kg.into(), velocity: Vec3::ZERO, breakable: false };
        self.state.entities.write().plan_piece(piece, None, self.steps());
        Ok(())
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("steps", &self.steps())
            .field("threads", &self.pool.threads())
            .finish_non_exhaustive()
    }
}
