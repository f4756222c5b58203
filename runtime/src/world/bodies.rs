//! The strengths, gaits, motions and layers of a game's bodies.

use glam::Vec3;
use rubble_sim::ShapeKey;

use super::World;
use crate::entities::Mover;
use crate::spec::Input;
use crate::{Error, Gait, Layers, ObjectId};

/// How a character stood after the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stance {
    /// Whether it stands on anything.
    pub grounded: bool,
    /// What that is; none for the flat ground, or in the air.
    pub ground: Option<ObjectId>,
    /// Out of the surface under it; zero in the air.
    pub normal: Vec3,
}

impl World {
    /// Has a mover that has a [mass](crate::Body::mass_kg) ram standing members, as a piece of that mass would, with no
    /// more force than `strength_n`.
    ///
    /// [`Event::Recoil`](crate::Event::Recoil) tells what it loses. One that keeps its own velocity slows by that; one
    /// that is driven goes where it is told. More than its strength on top of it is an
    /// [`Event::MoverCrush`](crate::Event::MoverCrush).
    pub fn set_strength(&mut self, mover: ObjectId, strength_n: f32) -> Result<(), Error> {
        self.submit(Input::Strength(mover, strength_n)).map(drop)
    }

    /// Makes a mover a character, or changes how it walks. From then on it falls, stands, rides what is under it and
    /// gets out of overlaps by itself. A capsule suits it best.
    pub fn set_gait(&mut self, mover: ObjectId, gait: Gait) -> Result<(), Error> {
        self.submit(Input::Gait(mover, gait)).map(drop)
    }

    /// Has a character try to keep a level velocity over its ground. An upward part is a jump, which it makes in the next
    /// step if it stands then.
    pub fn walk(&mut self, character: ObjectId, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.submit(Input::Walk(character, velocity.into())).map(drop)
    }

    /// What a character stands on.
    pub fn stance(&self, character: ObjectId) -> Result<Stance, Error> {
        self.object(character)?;
        let entities = self.state.entities.read();
        let walker = match character.key() {
            ShapeKey::Fixture(index) => entities.fixture::<Mover>(index).and_then(|mover| mover.walker),
            _ => None,
        };
        let ground = walker.ok_or_else(|| Error::Input(format!("{character:?} is not a character")))?.1.ground;
        Ok(Stance {
            grounded: ground.is_some(),
            ground: ground.and_then(|(key, _)| ObjectId::unless_ground(key)),
            normal: ground.map_or(Vec3::ZERO, |(_, touch)| touch.normal),
        })
    }

    /// Sets the velocity and the spin of a prop, a piece or a fallen member's section. A frozen one thaws. A mover takes
    /// the velocity alone, and keeps it until it is driven.
    pub fn set_motion(&mut self, id: ObjectId, velocity: impl Into<Vec3>, spin: impl Into<Vec3>) -> Result<(), Error> {
        self.submit(Input::Motion(id, velocity.into(), spin.into())).map(drop)
    }

    /// Puts a prop, a mover, an obstacle or terrain in these layers, and in no others.
    pub fn set_layers(&mut self, id: ObjectId, layers: Layers) -> Result<(), Error> {
        self.submit(Input::Layers(id, layers)).map(drop)
    }
}
