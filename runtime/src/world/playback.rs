//! Steps a world through a replay.

use super::World;
use crate::{Error, Replay};

/// A world that is being stepped through a [`Replay`]. Get one from [`WorldBuilder::play`](crate::WorldBuilder::play).
#[derive(Debug)]
pub struct Playback {
    world: World,
    replay: Replay,
    /// How many of its steps and of its inputs have been run.
    steps: usize,
    inputs: usize,
    first_difference: Option<u64>,
}

impl Playback {
    pub(super) fn new(world: World, replay: Replay) -> Result<Self, Error> {
        let mut playback = Self { world, replay, steps: 0, inputs: 0, first_difference: None };
        playback.feed().map(|()| playback)
    }

    /// Runs the next step, or returns `false` if there is none. It goes on past a difference.
    pub fn step(&mut self) -> Result<bool, Error> {
        let Some(&digest) = self.replay.tape.digests.get(self.steps) else { return Ok(false) };
        self.feed()?;
        self.world.run(1)?;
        self.steps += 1;
        self.expect(self.world.digest() == digest);
        if self.steps == self.replay.tape.digests.len() {
            self.feed()?;
        }
        Ok(true)
    }

    /// Gives the world the inputs that came before the next step.
    fn feed(&mut self) -> Result<(), Error> {
        while let Some((_, input)) =
            self.replay.tape.inputs.get(self.inputs).filter(|(step, _)| *step <= self.steps as u64)
        {
            self.inputs += 1;
            match self.world.submit(input.clone()) {
                // It was accepted when it was recorded.
                Err(error) if error.is_bad_input() => self.expect(false),
                outcome => _ = outcome?,
            }
        }
        if self.steps == self.replay.tape.digests.len() {
            self.expect(self.world.state_hash() == self.replay.state_hash());
        }
        Ok(())
    }

    fn expect(&mut self, same: bool) {
        if !same {
            self.first_difference.get_or_insert(self.world.steps());
        }
    }

    /// What [`World::steps`] was when the world was first found to differ from the recording, if it has been.
    pub fn first_difference(&self) -> Option<u64> {
        self.first_difference
    }

    /// The world so far, with the events and the feed of its last step.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Hands the world over, to be played on from here.
    pub fn into_world(self) -> World {
        self.world
    }
}
