use glam::Vec3;
use serde::{Serialize, Serializer};

use crate::ObjectId;

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// An explosion, real or only seen and heard.
    Explosion(Explosion),
    /// A member stopped standing: it broke, lost its path to the ground, or was removed.
    #[non_exhaustive]
    Detach {
        /// The member.
        member: ObjectId,
    },
    /// A load was too much for a standing member. Its `Detach` follows.
    #[non_exhaustive]
    Overload {
        /// The member.
        member: ObjectId,
        /// Whether it took an impact, and not resting loads alone.
        struck: bool,
        /// The weight of the rubble that lay on it.
        outside_load_n: f32,
    },
    /// A break or a crushing left matter too small to simulate, for the game to draw as chips and dust.
    #[non_exhaustive]
    Dust {
        /// Where.
        center: Vec3,
        /// How the matter was moving.
        velocity: Vec3,
        /// How much.
        mass_kg: f32,
        /// Its index in [`Scene::materials`](crate::Scene::materials).
        material: usize,
    },
}

/// What set off an explosion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// A charge, which destroys the members in its reach.
    Charge,
    /// A blast, which damages them.
    Blast,
    /// A gas line whose member detached: a small blast.
    GasLine,
    /// A pile threw pieces up by itself. Show it as a gas line; it pushes nothing.
    Eruption,
}

/// An explosion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explosion {
    /// When, since the world began.
    pub time_s: f64,
    /// What set it off.
    pub cause: Cause,
    /// Where.
    #[serde(serialize_with = "as_array")]
    pub center: Vec3,
    /// How far it reaches. An eruption has a gas line's reach, to be drawn at that size.
    pub reach_m: f32,
    /// For an eruption, how many pieces rose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pieces: Option<u32>,
}

fn as_array<S: Serializer>(vector: &Vec3, serializer: S) -> Result<S::Ok, S::Error> {
    vector.to_array().serialize(serializer)
}
