//! Format 2 of saves and replays, and format 1 of cooked buildings. Each is what format 1 has, and then more.
//!
//! They are stored by position. Once a release has written them, nothing in this folder may change.

mod bodies;
mod models;

pub(crate) use bodies::{Bodies, Freedom, Gait, Joint, JointKind, Mover, NewJoint, Walker};
pub(crate) use models::{Art, ArtNode, Cooked, CookedMember, CookedNode, Look, Models, Palette, Primitive, Texture};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::v1;
use crate::ObjectId;

#[derive(Serialize, Deserialize)]
pub(crate) struct Save {
    pub(crate) base: v1::save::Save,
    /// One for each of its buildings.
    pub(crate) buildings: Vec<Additions>,
    /// One for each of its pieces.
    pub(crate) pieces: Vec<PieceTraits>,
    pub(crate) focus: Vec<Vec3>,
    /// The projectiles that are yet to be fired, each with its place among all that is planned, and its step.
    pub(crate) projectiles: Vec<(u32, u64, Projectile)>,
    /// The craters: what each is in, where in the frame of that, and its volume.
    pub(crate) wounds: Vec<(ObjectId, Vec3, f32)>,
    /// The game's data, on each object that has any of its own.
    pub(crate) user_data: Vec<(ObjectId, u64)>,
    /// Ascending, each with what it is on and its pose in that.
    pub(crate) attachments: Vec<(u64, Placement)>,
    pub(crate) last_attachment: u64,
    /// The first ancestors of its pieces, ascending.
    pub(crate) ancestors: Vec<Ancestor>,
    pub(crate) bodies: Bodies,
    pub(crate) models: Models,
}

/// What drawing a piece needs of the object that it first came from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ancestor {
    pub(crate) id: ObjectId,
    pub(crate) polytope: v1::save::Polytope,
    pub(crate) pose: v1::save::Pose,
    /// Its model, and its place among the members of that.
    pub(crate) model: Option<(u32, u32)>,
}

/// An object, and a pose in its frame.
pub(crate) type Placement = (ObjectId, v1::save::Pose);

#[derive(Serialize, Deserialize)]
pub(crate) struct Projectile {
    pub(crate) origin: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) mass_kg: f32,
    pub(crate) caliber_m: f32,
    pub(crate) reach_m: f32,
    pub(crate) tag: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PieceTraits {
    /// Whether the game added it as a piece.
    pub(crate) placed: bool,
    pub(crate) intruding: bool,
    pub(crate) thrown_step: u64,
    /// Whether it is light, or froze as a light piece.
    pub(crate) light: bool,
    /// If it is a member that has yet to break, how many members its building has.
    pub(crate) whole_of: u32,
    /// If it has a parent: that and its first ancestor, and the scale and the shift that undo its shrinking.
    pub(crate) lineage: Option<([Placement; 2], [Vec3; 2])>,
}

/// What a saved building has besides.
#[derive(Serialize, Deserialize)]
pub(crate) struct Additions {
    /// One for each of its members.
    pub(crate) members: Vec<MemberTraits>,
    /// For each node of its model, the first of the members that were made of it, and the one after the last.
    pub(crate) nodes: Vec<(u32, u32)>,
    /// Its model and how that is turned, if it has kept its meshes.
    pub(crate) model: Option<(u32, Quat)>,
    /// Each with its member, its bond if it is in one, and its place in the building.
    pub(crate) cracks: Vec<(u32, Option<u32>, Vec3)>,
    /// Each a bond, and a joint that it became.
    pub(crate) yielded: Vec<(u32, u64)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MemberTraits {
    pub(crate) detailed: bool,
    pub(crate) breakable: bool,
    /// The member that a hole left it of.
    pub(crate) parent: Option<u32>,
    pub(crate) least_hit_sizing: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Replay {
    pub(crate) maker: v1::replay::Maker,
    pub(crate) start: v1::replay::Start,
    pub(crate) inputs: Vec<(u64, Input)>,
    pub(crate) digests: Vec<u32>,
    pub(crate) state_hash: u64,
    pub(crate) models: Models,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Input {
    Base(v1::inputs::Input),
    Building(Box<Building>),
    Focus(Vec<Vec3>),
    Fire(u64, Projectile),
    UserData(ObjectId, u64),
    Attach(ObjectId, Vec3, Quat),
    RemoveAttachment(u64),
    Joint(Box<NewJoint>),
    RemoveJoint(u64),
    Strength(ObjectId, f32),
    Gait(ObjectId, Gait),
    Walk(ObjectId, Vec3),
    Motion(ObjectId, Vec3, Vec3),
    Layers(ObjectId, u32),
}

/// A building that is yet to be added. A cooked file holds one, and then its `Models`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Building {
    pub(crate) base: v1::inputs::Building,
    pub(crate) model: Option<u32>,
    pub(crate) materials: Vec<(String, String)>,
    pub(crate) reinforce: bool,
}

impl From<v1::save::Save> for Save {
    /// Its members were sized and loaded as beams, and so they stay beams.
    fn from(base: v1::save::Save) -> Self {
        let traits = MemberTraits { detailed: false, breakable: true, parent: None, least_hit_sizing: 0.0 };
        let additions = |building: &v1::save::Building| Additions {
            members: vec![traits.clone(); building.members.len()],
            nodes: Vec::new(),
            model: None,
            cracks: Vec::new(),
            yielded: Vec::new(),
        };
        Self {
            buildings: base.buildings.iter().map(additions).collect(),
            pieces: vec![PieceTraits::default(); base.pieces.len()],
            focus: Vec::new(),
            projectiles: Vec::new(),
            wounds: Vec::new(),
            user_data: Vec::new(),
            attachments: Vec::new(),
            last_attachment: 0,
            ancestors: Vec::new(),
            bodies: Bodies::default(),
            models: Models::default(),
            base,
        }
    }
}

impl From<v1::replay::Replay> for Replay {
    fn from(v1::replay::Replay { maker, start, inputs, digests, state_hash }: v1::replay::Replay) -> Self {
        let inputs = inputs.into_iter().map(|(step, input)| (step, Input::Base(input))).collect();
        Self { maker, start, inputs, digests, state_hash, models: Models::default() }
    }
}
