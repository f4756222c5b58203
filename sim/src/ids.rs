//! Names for the things in a world.

/// Names a piece. The id of a piece that is gone never names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PieceId {
    /// Its index in tables that are kept by slot. Slots are used again.
    pub slot: u32,
    /// How many pieces had the slot before it.
    pub generation: u32,
}

/// Names a member, standing or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberId {
    /// The building's index.
    pub building: u32,
    /// The member's index in the building.
    pub index: u32,
}

/// Names a collision cell of a building.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellId {
    /// The building's index.
    pub building: u32,
    /// The cell's index in the building.
    pub index: u32,
}

impl CellId {
    /// The tag of the cell's sensor. No [`ShapeKey`] has such a tag, with its top two bits clear and any other set.
    pub fn tag(self) -> u64 {
        u64::from(self.building) << 32 | u64::from(self.index + 1)
    }

    /// The cell whose sensor has this tag.
    pub fn from_tag(tag: u64) -> Self {
        Self { building: (tag >> 32) as u32, index: tag as u32 - 1 }
    }
}

/// Where a member is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// In its building, with a path to the ground.
    Standing,
    /// In this piece, still bonded to others.
    Section(PieceId),
    /// Broken, removed, or a piece on its own.
    Gone,
}

/// Something that frozen pieces may rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SupportKey {
    /// A piece, with all its members if it is a section.
    Piece(PieceId),
    /// One member or fixture.
    Part(ShapeKey),
}

/// Names one collision shape: the ground, a fixture, a member or a solid piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ShapeKey {
    /// The plane y = 0.
    Ground,
    /// An obstacle or a mover.
    Fixture(u32),
    /// A member that stands or is part of a section.
    Member(MemberId),
    /// A piece that is not a section.
    Piece(PieceId),
}

impl ShapeKey {
    /// The key as the tag that contacts carry. Tags sort as keys do.
    pub fn tag(self) -> u64 {
        let (kind, high, low) = match self {
            Self::Ground => (0, 0, 0),
            Self::Fixture(index) => (1, 0, index),
            Self::Member(id) => (2, id.building, id.index),
            Self::Piece(id) => (3, id.slot, id.generation),
        };
        kind << 62 | u64::from(high) << 32 | u64::from(low)
    }

    /// The key that has this tag.
    #[inline]
    pub fn from_tag(tag: u64) -> Self {
        let (high, low) = ((tag << 2 >> 34) as u32, tag as u32);
        match tag >> 62 {
            0 => Self::Ground,
            1 => Self::Fixture(low),
            2 => Self::Member(MemberId { building: high, index: low }),
            _ => Self::Piece(PieceId { slot: high, generation: low }),
        }
    }

    /// The member that this is, if it is one.
    pub fn member(self) -> Option<MemberId> {
        if let Self::Member(id) = self { Some(id) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_keep_things_and_their_order() {
        let keys = [
            ShapeKey::Ground,
            ShapeKey::Fixture(9),
            ShapeKey::Member(MemberId { building: 3, index: u32::MAX }),
            ShapeKey::Piece(PieceId { slot: (1 << 30) - 1, generation: 7 }),
        ];
        assert_eq!(keys.map(|key| ShapeKey::from_tag(key.tag())), keys);
        assert!(keys.map(ShapeKey::tag).is_sorted());
    }
}
