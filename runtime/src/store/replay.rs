//! Replays: the inputs and digests that a world records, and their files.

use std::path::Path;
use std::sync::OnceLock;

use super::container::{REPLAY, decode, open};
use super::models::ModelTables;
use super::v1::replay::Maker;
use super::{Stores, v1, v2};
use crate::error::guarded;
use crate::limits::{Checked, require};
use crate::spec::{Input, Setup};
use crate::{Building, Error, Vec3, World, file};

#[derive(Clone, Debug)]
pub(crate) enum Start {
    Empty(Setup),
    /// The bytes of a whole save, which has its own version.
    Saved(Vec<u8>),
}

/// All that was done to a world, and what came of it. Steps are counted from its start.
#[derive(Clone, Debug)]
pub(crate) struct Tape {
    pub(crate) start: Start,
    /// Each with the number of steps that had been run.
    pub(crate) inputs: Vec<(u64, Input)>,
    /// A digest of the world after each step.
    pub(crate) digests: Vec<u32>,
}

impl Maker {
    fn this() -> &'static Self {
        static THIS: OnceLock<Maker> = OnceLock::new();
        THIS.get_or_init(|| Self {
            release: env!("CARGO_PKG_VERSION").to_owned(),
            system: std::env::consts::OS.to_owned(),
            processor: rubble_host::processor(),
            sample: sample().unwrap_or(0),
        })
    }
}

fn sample() -> Result<u64, Error> {
    let mut world = World::builder().threads(1).empty()?;
    world.add_building(&Building::frame([1, 1], [4.0, 5.0], 1, 3.0).design_utilization(0.5))?;
    world.charge(Vec3::new(0.5, 1.0, 2.0), 3.0, 10.0, 0.0)?;
    (0..90).try_for_each(|_| world.step()).map(|()| world.state_hash())
}

/// Every input that a world had, with a digest of each step. Get one from [`World::replay`], and run it with
/// [`WorldBuilder::play`](crate::WorldBuilder::play).
#[derive(Clone, Debug)]
pub struct Replay {
    maker: Maker,
    pub(crate) tape: Tape,
    state_hash: u64,
}

impl Replay {
    pub(crate) fn new(tape: Tape, state_hash: u64) -> Self {
        Self { maker: Maker::this().clone(), tape, state_hash }
    }

    /// Reads a replay file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        open(path.as_ref(), Self::read)
    }

    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(bytes, "the replay")
    }

    fn read(bytes: &[u8], name: &str) -> Result<Self, Error> {
        guarded("reading a replay", || {
            let stored: v2::Replay = match REPLAY.unpack(bytes) {
                Ok((1, contents)) => decode::<v1::replay::Replay>(contents).map(Into::into),
                Ok((2, contents)) => decode(contents),
                Ok((version, _)) => Err(REPLAY.unread(version)),
                Err(cause) => Err(cause),
            }
            .map_err(|cause| Error::Read(format!("{name} {cause}")))?;
            let damaged = |cause: String| Error::Read(format!("{name} is damaged: {cause}"));
            let models = stored.models.live().map_err(damaged)?;
            let inputs = stored.inputs.iter().map(|(step, input)| Ok((*step, input.live(&models)?)));
            let inputs = inputs.collect::<Checked<_>>().map_err(damaged)?;
            let tape = Tape { start: stored.start.live(), inputs, digests: stored.digests };
            tape.check().map_err(damaged)?;
            Ok(Self { maker: stored.maker, tape, state_hash: stored.state_hash })
        })
    }

    /// Writes a replay file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        file::write(path.as_ref(), &self.to_bytes()?)
    }

    /// What [`Self::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut models = ModelTables::default();
        REPLAY.pack(&v2::Replay {
            maker: self.maker.clone(),
            start: Stores::store(&self.tape.start),
            inputs: self
                .tape
                .inputs
                .iter()
                .map(|(step, input)| (*step, v2::Input::store(input, &mut models)))
                .collect(),
            digests: self.tape.digests.clone(),
            state_hash: self.state_hash,
            models: models.finish(),
        })
    }

    /// How many steps it has.
    pub fn steps(&self) -> u64 {
        self.tape.digests.len() as u64
    }

    /// The [`World::state_hash`] that it ended with.
    pub fn state_hash(&self) -> u64 {
        self.state_hash
    }

    /// Why it may not play here as it was recorded, a sentence for each reason. With none, it should.
    pub fn caveats(&self) -> Vec<String> {
        let (then, now) = (&self.maker, Maker::this());
        let kinds = [
            ("by Rubble", &then.release, &now.release),
            ("on the system", &then.system, &now.system),
            ("on the processor", &then.processor, &now.processor),
        ];
        let differing = kinds.into_iter().filter(|(_, then, now)| then != now);
        let mut caveats: Vec<String> = differing
            .map(|(kind, then, now)| format!("It was recorded {kind} {then:?}, and this is {now:?}."))
            .collect();
        if then.sample != now.sample {
            caveats.push(
                "It was recorded by a build or a processor that computes a sample collapse differently.".to_owned(),
            );
        }
        caveats
    }
}

impl Tape {
    fn check(&self) -> Checked {
        if let Start::Empty(setup) = &self.start {
            setup.tier_and_rules()?;
        }
        let steps = self.inputs.iter().map(|(step, _)| *step).chain([self.digests.len() as u64]);
        require(steps.is_sorted(), || "its inputs are out of order".to_owned())?;
        self.inputs
            .iter()
            .try_for_each(|(step, input)| input.check().map_err(|cause| format!("at step {step}, {cause}")))
    }
}
