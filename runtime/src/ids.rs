use rubble_sim::{MemberId, PieceId, ShapeKey};
use serde::{Deserialize, Serialize};

/// Names one thing that can be drawn: a member, a piece, a prop, an obstacle, a mover or terrain.
///
/// A member keeps its id while it falls as part of a section. The id of something that is gone never names another.
/// Ids belong to one world, and to the worlds that are loaded from its saves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId(u64);

impl ObjectId {
    /// The id as a number, which is never zero.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that gave this number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The building that this is or was a member of.
    pub fn building(self) -> Option<BuildingId> {
        self.key().member().map(|member| BuildingId(member.building))
    }

    /// A number that no thing has stands for the ground, which is no object.
    pub(crate) fn key(self) -> ShapeKey {
        Some(ShapeKey::from_tag(self.0)).filter(|key| key.tag() == self.0).unwrap_or(ShapeKey::Ground)
    }

    pub(crate) fn of(key: ShapeKey) -> Self {
        Self(key.tag())
    }

    pub(crate) fn unless_ground(key: ShapeKey) -> Option<Self> {
        (key != ShapeKey::Ground).then(|| Self::of(key))
    }

    pub(crate) fn member(id: MemberId) -> Self {
        Self::of(ShapeKey::Member(id))
    }

    pub(crate) fn piece(id: PieceId) -> Self {
        Self::of(ShapeKey::Piece(id))
    }
}

impl std::fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.key() {
            ShapeKey::Ground => write!(f, "object {}", self.0),
            ShapeKey::Fixture(index) => write!(f, "fixture {index}"),
            ShapeKey::Member(id) => write!(f, "member {}.{}", id.building, id.index),
            ShapeKey::Piece(id) => write!(f, "piece {}.{}", id.slot, id.generation),
        }
    }
}

/// Names a building. The id of one that was removed never names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BuildingId(pub(crate) u32);

impl BuildingId {
    /// The id as a number, which is never zero.
    pub fn to_bits(self) -> u64 {
        u64::from(self.0) + 1
    }

    /// The id that gave this number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits.wrapping_sub(1).try_into().unwrap_or(u32::MAX))
    }
}

/// Names an attachment. The id of one that is gone never names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AttachmentId(u64);

impl AttachmentId {
    /// The id as a number, which is never zero.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that gave this number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Names a joint. The id of one that is gone never names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(u64);

impl JointId {
    /// The id as a number, which is never zero.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that gave this number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}
