//! Buildings: their members, the bonds between them, and which of them still hang together. And fixtures.

mod anchor;
mod bay;
mod bond;
mod building;
mod cells;
mod fixtures;
pub(crate) mod frame;
mod groups;
mod heft;
mod member;
mod ties;

pub use anchor::Ground;
pub use bay::Bay;
pub use bond::Bond;
pub use building::Building;
pub(crate) use cells::LEAST_CELL_MEMBERS;
pub use cells::{Cell, Cells, FEW_MEMBERS, SENSED_M_S};
pub use fixtures::{Fixture, Fixtures, Form};
pub use frame::{Frame, FramePart, Role, Walls};
pub use member::{Member, Place};
pub use ties::Tie;

use glam::Vec3;
use rubble_physx::Pose;

use crate::geometry::{Beam, Cuboid, Tree};
use crate::rubble::Rubble;
use crate::{MemberId, PieceId, Slots, Thing};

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

/// Every building and fixture of a world.
#[derive(Debug, Default)]
pub struct Structure {
    /// By index. Use [`Self::add`] and [`Self::remove`].
    pub buildings: Slots<Building>,
    /// The terrain, obstacles and movers.
    pub fixtures: Fixtures,
    /// The buildings that were touched since the runtime last emptied this.
    pub touched: Vec<u32>,
    /// Where each building stood.
    sites: Tree,
}

impl Structure {
    /// Adds a building, under an index that has never had one.
    pub fn add(&mut self, index: u32, mut building: Building) {
        building.site =
            building.standing_bounds().map(|site| self.sites.insert(site.pose.position, site.half, index.into()));
        self.buildings.insert(index, building);
        self.touched.push(index);
    }

    /// Forgets a building.
    pub fn remove(&mut self, index: u32) {
        self.buildings
            .remove(index)
            .and_then(|building| building.site)
            .into_iter()
            .for_each(|site| self.sites.remove(site));
    }

    /// Visits the buildings whose standing members `beam` may meet.
    pub fn buildings_near(&self, beam: &Beam, visit: &mut dyn FnMut(u32)) {
        self.sites.search(beam, &mut |index| visit(index as u32));
    }

    /// Whether a standing member or a fixture may be within `reach_m` of a point.
    pub fn is_near(&self, point: Vec3, reach_m: f32) -> bool {
        let (beam, mut near) = (Beam::around(point, Vec3::splat(reach_m)), false);
        let within = |bounds: Cuboid| bounds.distance(point) < reach_m;
        self.buildings_near(&beam, &mut |index| near |= self.buildings[index].standing_bounds().is_some_and(within));
        self.fixtures
            .near(&beam, &mut |index| near |= self.fixtures.get(index).map(Fixture::outline).is_some_and(within));
        near
    }

    /// A member, unless its building was removed or never had it.
    #[inline]
    pub fn find(&self, id: MemberId) -> Option<&Member> {
        self.buildings.get(id.building)?.members.get(id.index as usize)
    }

    /// A member.
    #[inline]
    pub fn member(&self, id: MemberId) -> &Member {
        &self.buildings[id.building].members[id.index as usize]
    }

    /// A member, to be changed.
    pub fn member_mut(&mut self, id: MemberId) -> &mut Member {
        &mut self.touch(id.building).members[id.index as usize]
    }

    /// A building, whose loads are to be found anew.
    pub fn touch(&mut self, index: u32) -> &mut Building {
        if self.touched.last() != Some(&index) {
            self.touched.push(index);
        }
        let building = &mut self.buildings[index];
        building.revision += 1;
        building.bounds.take();
        building
    }

    /// Every member, whatever became of it.
    pub fn members(&self) -> impl Iterator<Item = (MemberId, &Member)> {
        self.buildings.iter().flat_map(|(building, Building { members, .. })| {
            (0..).zip(members).map(move |(index, member)| (MemberId { building, index }, member))
        })
    }

    /// What a thing is part of now, unless it is gone.
    #[inline]
    pub fn holder(&self, thing: Thing, rubble: &Rubble) -> Option<Holder> {
        let piece = match thing {
            Thing::Ground => return Some(Holder::Fixed),
            Thing::Fixture(index) => return self.fixtures.get(index).map(|_| Holder::Fixed),
            Thing::Piece(id) => id,
            Thing::Member(id) => match self.find(id)?.place {
                Place::Standing => return Some(Holder::Fixed),
                Place::Section(piece) => piece,
                Place::Gone => return None,
            },
        };
        rubble.row(piece).map(|row| Holder::Piece(piece, row))
    }

    /// The same, but the ground and whole sections, which a game never sees, count as gone.
    pub fn holder_of_object(&self, thing: Thing, rubble: &Rubble) -> Option<Holder> {
        self.holder(thing, rubble).filter(|&holder| match (thing, holder) {
            (Thing::Piece(_), Holder::Piece(_, row)) => rubble.piece[row].solid().is_some(),
            _ => thing != Thing::Ground,
        })
    }

    /// A member's box in the world, when its holder's rows have the poses `poses`.
    #[inline]
    pub fn placed(&self, id: MemberId, holder: Holder, poses: &[Pose]) -> Cuboid {
        let frame = holder.row().map_or(Pose::at(self.buildings[id.building].origin), |row| poses[row]);
        self.member(id).shape.within(frame)
    }

    /// Where a building's frame is for those of its members that are at `place`, unless they are gone.
    pub fn frame(&self, building: u32, place: Place, rubble: &Rubble) -> Option<Pose> {
        match place {
            Place::Standing => Some(Pose::at(self.buildings[building].origin)),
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

    /// A box in the world that holds a member, unless it is gone.
    pub fn outline(&self, id: MemberId, rubble: &Rubble) -> Option<Cuboid> {
        self.located(id, rubble).map(|shape| Cuboid { half: self.member(id).outline().half, ..shape })
    }

    /// A member's box in the world now, unless it is gone.
    pub fn located(&self, id: MemberId, rubble: &Rubble) -> Option<Cuboid> {
        self.holder(Thing::Member(id), rubble).map(|holder| self.placed(id, holder, &rubble.pose))
    }
}
