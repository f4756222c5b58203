//! Buildings: their members, the bonds between them, and which of them still hang together.

mod bay;
mod bond;
mod building;
mod cells;
pub(crate) mod frame;
mod groups;
mod heft;

pub use bay::Bay;
pub use bond::Bond;
pub use building::{Building, Member, Place};
pub use cells::{Cell, Cells, FEW_MEMBERS, SENSED_M_S};
pub use frame::{Frame, FramePart, Role, Walls};

use glam::Vec3;
use rubble_physx::Pose;

use crate::geometry::Cuboid;
use crate::rubble::Rubble;
use crate::{MemberId, PieceId, Thing};

/// The rigid body that a thing is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// The ground, a fixture or a standing member.
    Fixed,
    /// A piece, and its row.
    Piece(PieceId, usize),
}

impl Holder {
    /// The piece, if it is one.
    pub fn piece(self) -> Option<PieceId> {
        if let Self::Piece(id, _) = self { Some(id) } else { None }
    }

    /// The piece's row, if it is one.
    pub fn row(self) -> Option<usize> {
        if let Self::Piece(_, row) = self { Some(row) } else { None }
    }
}

/// Every building of a world.
#[derive(Debug, Default)]
pub struct Structure {
    /// By index.
    pub buildings: Vec<Building>,
}

impl Structure {
    /// A member.
    #[inline]
    pub fn member(&self, id: MemberId) -> &Member {
        &self.buildings[id.building as usize].members[id.index as usize]
    }

    /// A member, to be changed.
    pub fn member_mut(&mut self, id: MemberId) -> &mut Member {
        let building = &mut self.buildings[id.building as usize];
        building.revision += 1;
        &mut building.members[id.index as usize]
    }

    /// Every member, whatever became of it.
    pub fn members(&self) -> impl Iterator<Item = (MemberId, &Member)> {
        (0..).zip(&self.buildings).flat_map(|(building, Building { members, .. })| {
            (0..).zip(members).map(move |(index, member)| (MemberId { building, index }, member))
        })
    }

    /// What a thing is part of now, unless it is gone.
    #[inline]
    pub fn holder(&self, thing: Thing, rubble: &Rubble) -> Option<Holder> {
        let piece = match thing {
            Thing::Ground | Thing::Fixture(_) => return Some(Holder::Fixed),
            Thing::Piece(id) => id,
            Thing::Member(id) => match self.member(id).place {
                Place::Standing => return Some(Holder::Fixed),
                Place::Section(piece) => piece,
                Place::Gone => return None,
            },
        };
        rubble.row(piece).map(|row| Holder::Piece(piece, row))
    }

    /// A member's box in the world, when its holder's rows have the poses `poses`.
    #[inline]
    pub fn placed(&self, id: MemberId, holder: Holder, poses: &[Pose]) -> Cuboid {
        let frame = holder.row().map_or(Pose::at(self.buildings[id.building as usize].origin), |row| poses[row]);
        self.member(id).shape.within(frame)
    }

    /// Where a building's frame is for those of its members that are at `place`, unless they are gone.
    pub fn frame(&self, building: u32, place: Place, rubble: &Rubble) -> Option<Pose> {
        match place {
            Place::Standing => Some(Pose::at(self.buildings[building as usize].origin)),
            Place::Section(piece) => rubble.row(piece).map(|row| rubble.pose[row]),
            Place::Gone => None,
        }
    }

    /// Where a member's centre is, or last was.
    pub fn center(&self, id: MemberId, rubble: &Rubble) -> Vec3 {
        let member = self.member(id);
        let as_heir = || member.heir.and_then(|heir| rubble.row(heir)).map(|row| rubble.center[row]);
        self.located(id, rubble).map(|shape| shape.pose.position).or_else(as_heir).unwrap_or(member.last_center)
    }

    /// A member's box in the world now, unless it is gone.
    pub fn located(&self, id: MemberId, rubble: &Rubble) -> Option<Cuboid> {
        self.holder(Thing::Member(id), rubble).map(|holder| self.placed(id, holder, &rubble.pose))
    }
}
