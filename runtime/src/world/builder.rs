use std::path::Path;
use std::sync::Arc;

use rubble_jobs::Pool;
use rubble_profiling::{Recorder, timeline};
use rubble_sim::Settings;
use rubble_sim::budget::Focus;

use super::{Playback, World};
use crate::config::Config;
use crate::error::guarded;
use crate::spec::{Setup, unknown_setting};
use crate::state::State;
use crate::store::saved::Save;
use crate::store::{Start, Stores, Tape, open, read_save};
use crate::{Error, Replay, Rules, Scene, Tier, limits, step};

/// The most threads that a world takes unless it is told to. PhysX's solver gains little from more.
const DEFAULT_THREADS: usize = 8;

/// Whether piles that throw pieces up by themselves are reported. The simulation is the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Eruptions {
    /// They are not looked for.
    Off,
    /// They are reported as explosions.
    #[default]
    On,
    /// They are also listed on standard error.
    Log,
}

impl Eruptions {
    /// What the variable `ERUPTIONS` asks for: `0`, `1` or `log`. The library reads it only through this call.
    pub fn from_env() -> Result<Self, Error> {
        match std::env::var_os("ERUPTIONS").unwrap_or_default().to_string_lossy().trim().to_lowercase().as_str() {
            "0" | "off" => Ok(Self::Off),
            "" | "1" | "on" => Ok(Self::On),
            "log" => Ok(Self::Log),
            other => Err(Error::Input(format!("ERUPTIONS must be 0, 1 or log, not `{other}`"))),
        }
    }
}

/// The settings of a world that is yet to be built.
///
/// A save and a replay bring their own seed, rules, weight and ground, and a replay its own tiers.
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldBuilder {
    tier: Option<Tier>,
    rules: Rules,
    threads: Option<usize>,
    host: Option<Host>,
    seed: Option<u64>,
    weight: bool,
    flat_ground: Option<bool>,
    eruptions: Eruptions,
    catch_up_steps: u32,
    record: bool,
}

#[derive(Clone, Debug)]
enum Host {
    GlobalRayon,
    /// With how many threads it has.
    Lent(usize, Spawn),
}

#[derive(Clone)]
struct Spawn(Arc<dyn Fn(Help) + Send + Sync>);

type Help = Box<dyn FnOnce() + Send>;

impl std::fmt::Debug for Spawn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Spawn")
    }
}

impl Default for WorldBuilder {
    fn default() -> Self {
        Self {
            tier: None,
            rules: Rules::default(),
            threads: None,
            host: None,
            seed: None,
            weight: true,
            flat_ground: None,
            eruptions: Eruptions::On,
            catch_up_steps: 4,
            record: false,
        }
    }
}

impl WorldBuilder {
    /// Sets the times, limits and budgets. The default is [`Tier::HIGH`], or a save's own.
    pub fn tier(self, tier: Tier) -> Self {
        Self { tier: Some(tier), ..self }
    }

    /// Sets the thresholds.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Sets one field of the [`Rules`] or of the [`Tier`] by its name, as from a console or a file of settings.
    pub fn setting(mut self, name: &str, value: f64) -> Result<Self, Error> {
        let mut tier = self.tier.unwrap_or_default();
        if tier.set_number(name, value) {
            self.tier = Some(tier);
        } else if !self.rules.set_number(name, value) {
            return Err(Error::Input(unknown_setting(name, value, &[tier.numbers(), self.rules.numbers()].concat())));
        }
        tier.check().and(self.rules.check()).map(|()| self).map_err(Error::Input)
    }

    /// Sets how many threads compute, the caller's included. The default is one a performance core, up to eight.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Has the world start no thread, and borrow those of the game's pool of so many `threads` for the length of each step.
    ///
    /// `spawn` is to have that pool run a function, and must not run it itself. A step never waits for a thread to be free,
    /// and may itself be called from that pool.
    pub fn thread_pool(self, threads: usize, spawn: impl Fn(Box<dyn FnOnce() + Send>) + Send + Sync + 'static) -> Self {
        Self { host: Some(Host::Lent(threads, Spawn(Arc::new(spawn)))), ..self }
    }

    /// As [`Self::thread_pool`], for a pool of rayon's.
    pub fn rayon_pool(self, pool: Arc<rayon::ThreadPool>) -> Self {
        self.thread_pool(pool.current_num_threads(), move |help| pool.spawn(help))
    }

    /// Runs the world's jobs on rayon's global pool, and starts no threads of its own.
    pub fn global_rayon_pool(self) -> Self {
        Self { host: Some(Host::GlobalRayon), ..self }
    }

    /// Replaces the scene's seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// With `false`, standing members feel neither the weight of rubble nor its impacts. For comparison.
    pub fn weight(self, weight: bool) -> Self {
        Self { weight, ..self }
    }

    /// Sets whether all that is below y = 0 is solid ground. It is, unless the scene has terrain or says otherwise.
    pub fn flat_ground(self, flat_ground: bool) -> Self {
        Self { flat_ground: Some(flat_ground), ..self }
    }

    /// Sets whether eruptions are reported. They are by default.
    pub fn eruptions(self, eruptions: Eruptions) -> Self {
        Self { eruptions, ..self }
    }

    /// Sets the most steps that one [`World::advance`] runs, from 1 to 1,000. The default is 4.
    pub fn catch_up_steps(self, steps: u32) -> Self {
        Self { catch_up_steps: steps, ..self }
    }

    /// Has the world keep all its inputs, for [`World::replay`]. That takes four bytes a step besides the inputs.
    pub fn record(self, record: bool) -> Self {
        Self { record, ..self }
    }

    /// Builds a world with nothing in it.
    pub fn empty(&self) -> Result<World, Error> {
        self.build(&Scene::default())
    }

    /// Builds the scene's buildings, works out their loads, and places what is there at time zero.
    pub fn build(&self, scene: &Scene) -> Result<World, Error> {
        guarded("building a world", || {
            timeline::start();
            let _span = timeline::span("build world");
            let Self { rules, weight, eruptions, .. } = *self;
            let (tier, flat_ground) = (self.tier.unwrap_or_default(), self.flat_ground.unwrap_or(scene.flat_ground));
            tier.check().and(rules.check()).and(limits::check_name(tier.name)).map_err(Error::Input)?;
            let (seed, live_pieces) = (self.seed.unwrap_or(scene.seed), tier.live_pieces);
            let config = Config {
                step: 0,
                seed,
                tier,
                live_pieces,
                rules,
                weight,
                flat_ground,
                eruptions,
                focus: Focus::default(),
            };
            let mut world = self.assemble(config, || Start::Empty(config.setup()))?;
            for (line, input) in &scene.inputs {
                world.submit(input.clone()).map_err(|error| match error {
                    Error::Input(cause) => scene.fault(*line, cause).into(),
                    other => other,
                })?;
            }
            for (name, spin) in &scene.spins {
                let piece = world.find(name).map(|id| world.object(id)).transpose()?;
                piece.into_iter().try_for_each(|piece| world.set_motion(piece.id, piece.velocity, *spin))?;
            }
            for (building, _) in world.buildings().into_iter().filter(|_| scene.demolish) {
                world.demolish(building, crate::scene::DEMOLITION_DELAY_S)?;
            }
            Ok(world)
        })
    }

    /// Builds the world that was saved in a file. Its ids are those of the world that was saved.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<World, Error> {
        open(path.as_ref(), |bytes, name| self.restore(bytes, name))
    }

    /// Loads a world from the bytes that [`World::save_bytes`] gave.
    pub fn load_bytes(&self, bytes: &[u8]) -> Result<World, Error> {
        self.restore(bytes, "the save")
    }

    /// Builds the world that a replay starts with, to be stepped through it.
    pub fn play(&self, replay: &Replay) -> Result<Playback, Error> {
        let plain = Self { tier: None, ..self.clone() };
        let world = match &replay.tape.start {
            Start::Saved(bytes) => plain.restore(bytes, "the save that the replay starts from")?,
            Start::Empty(setup) => {
                let (tier, rules) = setup.tier_and_rules().map_err(Error::Read)?;
                plain
                    .tier(tier)
                    .rules(rules)
                    .seed(setup.seed)
                    .weight(setup.weight)
                    .flat_ground(setup.flat_ground)
                    .empty()?
            }
        };
        Playback::new(world, replay.clone())
    }

    fn restore(&self, bytes: &[u8], name: &str) -> Result<World, Error> {
        let damaged = |cause: String| Error::Read(format!("{name} is damaged: {cause}"));
        guarded("loading a save", || {
            timeline::start();
            let _span = timeline::span("load world");
            let save = read_save(bytes).map_err(|cause| Error::Read(format!("{name} {cause}")))?;
            let setup = save.base.setup.live();
            let (tier, rules) = save.check().and_then(|()| setup.tier_and_rules()).map_err(damaged)?;
            let (Save { step, live_pieces, .. }, Setup { seed, weight, flat_ground, .. }) = (&save.base, setup);
            let (step, live_pieces) = (*step, *live_pieces);
            let config = Config {
                step,
                seed,
                tier,
                live_pieces,
                rules,
                weight,
                flat_ground,
                eruptions: self.eruptions,
                focus: Focus::new(&save.focus),
            };
            let mut world = self.assemble(config, || Start::Saved(bytes.to_owned()))?;
            let helpers = world.pool.engage();
            let restored = world.state.restore(&save, &world.pool);
            drop(helpers);
            restored.and_then(|()| world.validate()).map_err(|error| damaged(error.to_string()))?;
            world.state.grid.write().quiet = save.base.quiet;
            self.tier.into_iter().try_for_each(|tier| world.set_tier(tier)).map(|()| world)
        })
    }

    fn pool(&self) -> Result<Pool, Error> {
        let threads =
            |most: usize| self.threads.unwrap_or(rubble_host::performance_cores().min(DEFAULT_THREADS).min(most));
        Ok(match self.host.clone() {
            None => Pool::new(threads(usize::MAX)),
            Some(Host::GlobalRayon) => Pool::borrowing(threads(rayon::current_num_threads() + 1), rayon::spawn),
            Some(Host::Lent(lent, Spawn(spawn))) => {
                Pool::borrowing(threads(lent.saturating_add(1)), move |help| spawn(help))
            }
        }?)
    }

    fn assemble(&self, config: Config, start: impl FnOnce() -> Start) -> Result<World, Error> {
        limits::check("catch_up_steps", self.catch_up_steps, &(1.0..=1000.0)).map_err(Error::Input)?;
        let (pool, state, jobs) = (self.pool()?, State::new(config)?, Recorder::new());
        Ok(World {
            graph: step::graph(&state, &jobs)?,
            state,
            pool,
            inline: Pool::new(1)?,
            jobs,
            whole_step: Recorder::new().zone("step"),
            governor: None,
            feed: Default::default(),
            mailbox: Default::default(),
            tape: self.record.then(|| Tape { start: start(), inputs: Vec::new(), digests: Vec::new() }),
            catch_up_steps: self.catch_up_steps,
            owed_steps: 0.0,
            failure: None,
        })
    }
}
