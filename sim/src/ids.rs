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

/// One convex thing that can be touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Thing {
    /// The plane y = 0.
    Ground,
    /// An obstacle or a mover.
    Fixture(u32),
    /// A member that stands or is part of a section.
    Member(MemberId),
    /// A piece that is not a section.
    Piece(PieceId),
}

impl Thing {
    /// The thing as a tag for PhysX. Tags sort as things do.
    pub fn tag(self) -> u64 {
        let (kind, high, low) = match self {
            Self::Ground => (0, 0, 0),
            Self::Fixture(index) => (1, 0, index),
            Self::Member(id) => (2, id.building, id.index),
            Self::Piece(id) => (3, id.slot, id.generation),
        };
        kind << 62 | u64::from(high) << 32 | u64::from(low)
    }

    /// The thing that has this tag.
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
        let things = [
            Thing::Ground,
            Thing::Fixture(9),
            Thing::Member(MemberId { building: 3, index: u32::MAX }),
            Thing::Piece(PieceId { slot: (1 << 30) - 1, generation: 7 }),
        ];
        assert_eq!(things.map(|thing| Thing::from_tag(thing.tag())), things);
        assert!(things.map(Thing::tag).is_sorted());
    }
}
