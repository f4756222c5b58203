use crate::{Kind, Object};

/// A set of the 32 collision layers, which choose what a query or a character meets. They do not change what collides in
/// the simulation.
///
/// Each kind of object starts in one of the lowest eight. The others are the game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(pub u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// Members, standing or fallen in sections.
    pub const MEMBERS: Self = Self(1);
    /// Rubble.
    pub const PIECES: Self = Self(2);
    /// Props.
    pub const PROPS: Self = Self(4);
    /// Obstacles.
    pub const OBSTACLES: Self = Self(8);
    /// Movers.
    pub const MOVERS: Self = Self(16);
    /// Terrain.
    pub const TERRAIN: Self = Self(32);

    pub(crate) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Member => Self::MEMBERS,
            Kind::Piece => Self::PIECES,
            Kind::Prop => Self::PROPS,
            Kind::Obstacle => Self::OBSTACLES,
            Kind::Mover => Self::MOVERS,
            Kind::Terrain => Self::TERRAIN,
        }
    }

    /// Whether an object is in any of these.
    pub fn has(self, object: &Object) -> bool {
        self.0 & object.layers.0 != 0
    }
}

impl std::ops::BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
