use std::panic::{AssertUnwindSafe, catch_unwind};

use rubble_jobs::Pool;
use rubble_profiling::{Recorder, timeline};

use super::World;
use crate::state::{Config, State};
use crate::{Error, Rules, Scene, Tier, step};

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
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldBuilder {
    tier: Tier,
    rules: Rules,
    threads: Option<usize>,
    seed: Option<u64>,
    weight: bool,
    eruptions: Eruptions,
}

impl Default for WorldBuilder {
    fn default() -> Self {
        Self {
            tier: Tier::HIGH,
            rules: Rules::default(),
            threads: None,
            seed: None,
            weight: true,
            eruptions: Eruptions::On,
        }
    }
}

impl WorldBuilder {
    /// Sets the times, limits and budgets. The default is [`Tier::HIGH`].
    pub fn tier(self, tier: Tier) -> Self {
        Self { tier, ..self }
    }

    /// Sets the thresholds.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Sets how many threads compute, the caller's included. The default is one a performance core, up to eight.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Replaces the scene's seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// With `false`, standing members feel neither the weight of rubble nor its impacts. For comparison.
    pub fn weight(self, weight: bool) -> Self {
        Self { weight, ..self }
    }

    /// Sets whether eruptions are reported. They are by default.
    pub fn eruptions(self, eruptions: Eruptions) -> Self {
        Self { eruptions, ..self }
    }

    /// Builds the scene's buildings, works out their loads, and places what is there at time zero.
    pub fn build(&self, scene: &Scene) -> Result<World, Error> {
        self.tier.check().and(self.rules.check()).map_err(Error::Input)?;
        catch_unwind(AssertUnwindSafe(|| self.assemble(scene)))
            .unwrap_or_else(|_| Err(Error::Internal("building the world panicked".to_owned())))
    }

    fn assemble(&self, scene: &Scene) -> Result<World, Error> {
        let Self { tier, rules, weight, eruptions, .. } = *self;
        let cores = || rubble_host::performance_cores().min(DEFAULT_THREADS);
        timeline::start();
        let pool = Pool::new(self.threads.unwrap_or_else(cores))?;
        let (seed, live_pieces) = (self.seed.unwrap_or(scene.seed), tier.live_pieces);
        let state = State::new(Config { step: 0, seed, tier, live_pieces, rules, weight, eruptions })?;
        state.edit(&pool, |edit| edit.load(scene))?;
        let jobs = Recorder::new();
        let mut world = World {
            graph: step::graph(&state, &jobs)?,
            state,
            pool,
            inline: Pool::new(1)?,
            jobs,
            whole_step: Recorder::new().zone("step"),
            governor: None,
            news: Default::default(),
            failure: None,
        };
        world.publish().map(|()| world)
    }
}
