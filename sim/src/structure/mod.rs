//! Buildings: their members, the bonds between them, and which of them still hang together. And fixtures.

mod anchor;
mod bay;
mod bond;
mod building;
mod cells;
mod constants;
mod fixtures;
pub(crate) mod frame;
mod groups;
mod mass;
mod member;
mod regroup;
mod remains;
mod ties;
mod wounds;

pub use anchor::Ground;
pub use bay::Bay;
pub use bond::Bond;
pub use building::Building;
pub use cells::{Cell, CellOpener, Cells};
pub use constants::{MAX_WOUNDS, WOUND_M};
pub use fixtures::{Fixture, Fixtures, Ram};
pub use frame::{Frame, FramePart, Role, Walls};
pub use member::Member;
pub use remains::Remnant;
pub use ties::Tie;
pub use wounds::Wounds;

use glam::Vec3;
use rubble_rigid::Pose;

use crate::geometry::{BoxCast, Cuboid, Tree};
use crate::pieces::Rubble;
use crate::{Material, MemberId, PieceId, Place, ShapeKey, Slots};

/// The most members in a world at one time.
pub const MAX_MEMBERS: usize = 500_000;

/// The rigid body that a shape is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyRef {
    /// The ground, a fixture or a standing member.
    Fixed,
    /// A piece, and its row.
    Piece(PieceId, usize),
}

impl BodyRef {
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
    /// The craters in members and pieces.
    pub wounds: Wounds,
    /// How many members all the buildings have had.
    pub member_count: usize,
    /// The members taken out of buildings and sections since [`Self::regroup`] last ran.
    removals: Vec<regroup::Removal>,
    /// Where each building stood.
    sites: Tree,
}

impl Structure {
    /// Adds a building, under an index that has never had one.
    pub fn add(&mut self, index: u32, mut building: Building) {
        building.site =
            building.standing_bounds().map(|site| self.sites.insert(site.pose.position, site.half, index.into()));
        self.member_count += building.members.len();
        self.buildings.insert(index, building);
        self.touched.push(index);
    }

    /// Forgets a building.
    pub fn remove(&mut self, index: u32) {
        if let Some(building) = self.buildings.remove(index) {
            self.member_count -= building.members.len();
            building.site.into_iter().for_each(|site| self.sites.remove(site));
        }
    }

    /// A building that stands on the terrain `fixture`.
    pub fn building_on(&self, fixture: u32) -> Option<u32> {
        self.buildings
            .iter()
            .find(|(_, building)| building.terrains.contains(&fixture) && building.stands())
            .map(|(index, _)| index)
    }

    /// Visits the buildings whose standing members `path` may meet.
    pub fn buildings_near(&self, path: &BoxCast, visit: &mut dyn FnMut(u32)) {
        self.sites.search(path, &mut |index| visit(index as u32));
    }

    /// Whether a standing member or a fixture may be within `reach_m` of a point.
    pub fn is_near(&self, point: Vec3, reach_m: f32) -> bool {
        let (path, mut near) = (BoxCast::around(point, Vec3::splat(reach_m)), false);
        let within = |bounds: Cuboid| bounds.distance(point) < reach_m;
        self.buildings_near(&path, &mut |index| near |= self.buildings[index].standing_bounds().is_some_and(within));
        self.fixtures
            .near(&path, &mut |index| near |= self.fixtures.get(index).map(Fixture::outline).is_some_and(within));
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

    /// The body that a shape is part of now, unless it is gone.
    #[inline]
    pub fn body_ref(&self, key: ShapeKey, rubble: &Rubble) -> Option<BodyRef> {
        let piece = match key {
            ShapeKey::Ground => return Some(BodyRef::Fixed),
            ShapeKey::Fixture(index) => return self.fixtures.get(index).map(|_| BodyRef::Fixed),
            ShapeKey::Piece(id) => id,
            ShapeKey::Member(id) => match self.find(id)?.place {
                Place::Standing => return Some(BodyRef::Fixed),
                Place::Section(piece) => piece,
                Place::Gone => return None,
            },
        };
        rubble.row(piece).map(|row| BodyRef::Piece(piece, row))
    }

    /// As [`Self::body_ref`], but the ground and whole sections, which a game never sees, count as gone.
    pub fn object_body(&self, key: ShapeKey, rubble: &Rubble) -> Option<BodyRef> {
        self.body_ref(key, rubble).filter(|&body_ref| match (key, body_ref) {
            (ShapeKey::Piece(_), BodyRef::Piece(_, row)) => rubble.piece[row].solid().is_some(),
            _ => key != ShapeKey::Ground,
        })
    }

    /// A member's box in the world, when its body's rows have the poses `poses`.
    #[inline]
    pub fn placed(&self, id: MemberId, body_ref: BodyRef, poses: &[Pose]) -> Cuboid {
        let frame = body_ref.row().map_or(Pose::at(self.buildings[id.building].origin), |row| poses[row]);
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

    /// Where the frame of an object or of the ground is, unless it is gone.
    pub fn pose(&self, key: ShapeKey, rubble: &Rubble) -> Option<Pose> {
        match key {
            ShapeKey::Ground => Some(Pose::default()),
            ShapeKey::Fixture(index) => self.fixtures.get(index).map(|fixture| fixture.pose),
            ShapeKey::Member(id) => self.located(id, rubble).map(|shape| shape.pose),
            ShapeKey::Piece(id) => rubble.row(id).map(|row| rubble.pose[row]),
        }
    }

    /// What a shape is made of. The flat ground is concrete.
    pub fn material(&self, key: ShapeKey, rubble: &Rubble) -> Material {
        let own = match key {
            ShapeKey::Ground => None,
            ShapeKey::Fixture(index) => self.fixtures.get(index).map(|fixture| fixture.material),
            ShapeKey::Member(id) => self.find(id).map(|member| member.material),
            ShapeKey::Piece(id) => rubble.row(id).and_then(|row| rubble.piece[row].solid()).map(|solid| solid.material),
        };
        own.unwrap_or(Material::CONCRETE)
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
        self.body_ref(ShapeKey::Member(id), rubble).map(|body_ref| self.placed(id, body_ref, &rubble.pose))
    }
}
