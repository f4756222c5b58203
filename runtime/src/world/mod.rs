//! The public face: a world, its steps, and what can be done to it and asked of it.

mod bodies;
mod builder;
mod buildings;
mod changes;
mod demolition;
mod feed;
mod hashes;
mod joints;
mod lineage;
mod meshes;
mod objects;
mod playback;
mod plots;
mod queries;
mod sender;
mod summary;
mod tiers;
mod validate;

pub use bodies::Stance;
pub use builder::{Eruptions, WorldBuilder};
pub use buildings::{Check, MemberLoads};
pub use joints::{Bond, BondState, JointState};
pub use lineage::{Lineage, Placement};
pub use meshes::Original;
pub use objects::{Kind, Object, State};
pub use playback::Playback;
pub use queries::{Hit, Penetration, RisingSquare};
pub use sender::{Reply, Sender};

use std::path::Path;

use rubble_jobs::{Graph, Pool};
use rubble_profiling::{Recorder, Zone, timeline};
use rubble_sim::budget::Focus;

use self::sender::Mailbox;
use crate::commands::inputs::{self, Made};
use crate::config::seconds;
use crate::entities::Mover;
use crate::error::guarded;
use crate::journal::Feed;
use crate::spec::{Command, Input};
use crate::store::{SAVE, Tape};
use crate::{Error, Governor, Replay, file, limits};

/// Frames of 1/60 s, rounded to floats, still take one step each.
const ROUNDING_STEPS: f64 = 1e-4;

/// Buildings, their rubble, and the threads that simulate them. A process may have any number.
///
/// Change it between steps, call [`Self::advance`] once a frame, and draw what [`Self::added`], [`Self::moved`] and
/// [`Self::removed`] give. A change that is refused leaves it as it was.
pub struct World {
    state: crate::state::State,
    graph: Graph,
    pool: Pool,
    /// The calling thread alone.
    inline: Pool,
    jobs: Recorder,
    whole_step: Zone,
    governor: Option<Governor>,
    feed: Feed,
    mailbox: Mailbox,
    tape: Option<Tape>,
    catch_up_steps: u32,
    /// The part of a step that frames have taken and the world has not.
    owed_steps: f64,
    failure: Option<Error>,
}

impl World {
    /// Starts a world with the default settings.
    pub fn builder() -> WorldBuilder {
        WorldBuilder::default()
    }

    /// Runs the commands that other threads have sent, and then one step of [`STEP_S`](crate::STEP_S). The calling
    /// thread works too.
    pub fn step(&mut self) -> Result<(), Error> {
        self.take_commands()?;
        self.run(1)
    }

    /// Runs the commands that other threads have sent, and then the steps that a frame of `seconds` makes due, which
    /// may be none.
    ///
    /// Returns how far time has come toward the next step, from 0 to 1, for [`Object::interpolated`]. It runs no more
    /// steps than [`WorldBuilder::catch_up_steps`] allows, and forgets the rest of a longer frame.
    pub fn advance(&mut self, seconds: f32) -> Result<f32, Error> {
        limits::check("seconds", seconds, &limits::TIME_S).map_err(Error::Input)?;
        self.take_commands()?;
        let owed = self.owed_steps + f64::from(seconds) * 60.0;
        let due = (owed + ROUNDING_STEPS).floor();
        self.owed_steps = (owed - due).max(0.0);
        let steps = (due as u32).min(self.catch_up_steps);
        if steps > 1 && self.state.entities.read().world.query::<&Mover>().iter().any(|mover| mover.goal.is_some()) {
            self.submit(Input::Pace(steps))?;
        }
        self.run(steps).map(|()| self.owed_steps as f32)
    }

    fn run(&mut self, steps: u32) -> Result<(), Error> {
        self.unless_failed("a step", |world| {
            for _ in 0..steps {
                let zone = world.whole_step.clone();
                world.governed(|world| zone.measure(|| world.run_jobs()))?;
                world.plot();
                timeline::frame_mark();
            }
            world.publish();
            Ok(())
        })
    }

    fn run_jobs(&mut self) -> Result<(), Error> {
        self.graph.run(if self.is_worth_threads() { &self.pool } else { &self.inline })?;
        self.state.config.write().step += 1;
        self.state.journal.write().close_step();
        if let Some(digest) = self.tape.is_some().then(|| self.digest()) {
            self.tape.iter_mut().for_each(|tape| tape.digests.push(digest));
        }
        // Half a step has run, whatever the cause was.
        self.state.journal.write().failure.take().map_or(Ok(()), |error| Err(Error::Internal(error.to_string())))
    }

    fn is_worth_threads(&self) -> bool {
        let (structure, supports, loads) =
            (self.state.structure.read(), self.state.supports.read(), self.state.loads.read());
        let working = loads.working(&structure, &supports.applied_loads);
        let members = working.map(|building| structure.buildings[building].members.len()).sum();
        // An explosion or a heap may make thousands of pieces in a world that was at rest.
        let is_large = |command: &Command| matches!(command, Command::Charge(_) | Command::Blast(_) | Command::Pour(_));
        let (schedule, step) = (self.state.schedule.read(), self.steps());
        schedule.iter().take_while(|&(due, _)| due <= step).any(|(_, command)| is_large(command))
            || rubble_sim::budget::is_worth_threads(self.state.rubble.read().moving(), members)
    }

    /// Does `work`, unless the world has failed. If `work` fails part of the way, so has the world.
    fn unless_failed<T>(&mut self, what: &str, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.check_sound()?;
        let outcome = guarded(what, || work(self));
        self.failure = outcome.as_ref().err().filter(|error| matches!(error, Error::Internal(_))).cloned();
        outcome
    }

    fn check_sound(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Checks an input, carries it out and records it. Only a prepared building comes in another way.
    fn submit(&mut self, input: Input) -> Result<Made, Error> {
        self.unless_failed("a change", |world| {
            input.check().map_err(Error::Input)?;
            match &input {
                Input::Tier(tier) => world.change_tier(tier.tier().map_err(Error::Input)?),
                Input::Focus(points) => world.state.config.write().focus = Focus::new(points),
                _ => {}
            }
            let helpers = matches!(input, Input::Building(_) | Input::Plan(..)).then(|| world.pool.engage());
            let made = match &input {
                Input::Building(building) => {
                    let design = world.site().design(building, &world.pool, &mut |_| {}).map_err(Error::Input)?;
                    world.add_design(building.name.as_deref(), design)?.to_bits()
                }
                _ => world.state.change(|applier, entities, schedule, loads| {
                    inputs::carry_out(&input, applier, entities, schedule, loads, &world.pool)
                })?,
            };
            drop(helpers);
            world.record(input);
            Ok(made)
        })
    }

    fn record(&mut self, input: Input) {
        if let Some(tape) = &mut self.tape {
            tape.inputs.push((tape.digests.len() as u64, input));
        }
    }

    /// The steps that have been run, those before a save included.
    pub fn steps(&self) -> u64 {
        self.state.config.read().step
    }

    /// The simulated time.
    pub fn seconds(&self) -> f64 {
        seconds(self.steps())
    }

    /// Writes a file for [`WorldBuilder::load`], whole or not at all. Commands that are still queued are not in it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        file::write(path.as_ref(), &self.save_bytes()?)
    }

    /// What [`Self::save`] writes.
    pub fn save_bytes(&self) -> Result<Vec<u8>, Error> {
        self.check_sound()?;
        let _span = timeline::span("save world");
        guarded("saving", || SAVE.pack(&self.state.capture()))
    }

    /// What has been recorded so far: see [`WorldBuilder::record`]. The recording goes on.
    pub fn replay(&self) -> Result<Replay, Error> {
        let tape = self.tape.clone().ok_or_else(|| Error::Input("this world was not built to record".to_owned()))?;
        guarded("recording", || Ok(Replay::new(tape, self.state_hash())))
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
