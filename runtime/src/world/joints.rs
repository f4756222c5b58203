//! What holds things together: a game's joints, the bars of members that have yielded, and the bonds between members.

use glam::Vec3;
use rubble_sim::MemberId;
use rubble_sim::joint::Freedom;

use super::World;
use crate::spec::Input;
use crate::{Error, Joint, JointId, JointKind, ObjectId, joints};

/// A joint as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// Its id.
    pub id: JointId,
    /// What it is.
    pub kind: JointKind,
    /// What its ends are on; none for the world. An end moves to the fragment that it is on.
    pub objects: [Option<ObjectId>; 2],
    /// Where its ends are.
    pub points: [Vec3; 2],
    /// At each end, a hinge's axis, or the direction of the row of bars.
    pub axes: [Vec3; 2],
    /// The length of a rope, or of the row of bars, whose middle is at the points.
    pub length_m: f32,
    /// The force on its first end, when either last moved.
    pub force_n: Vec3,
}

/// What has become of a bond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BondState {
    /// It is as it was built.
    Whole,
    /// It is in masonry, and has cracked. It still bears a push.
    Cracked,
    /// One of its members has yielded, and hangs by its bars.
    Yielded,
    /// It holds nothing.
    Broken,
}

/// Where a member was built against another, or on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bond {
    /// The other member; none for the ground.
    pub other: Option<ObjectId>,
    /// Where its middle was as built.
    pub center: Vec3,
    /// What has become of it.
    pub state: BondState,
}

impl World {
    /// Joins two of the props, pieces, members and movers, or one of them and the world.
    pub fn add_joint(&mut self, joint: &Joint) -> Result<JointId, Error> {
        self.submit(Input::Joint(Box::new(joint.clone()))).map(JointId::from_bits)
    }

    /// Quietly takes a joint away. What it held up falls.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.submit(Input::RemoveJoint(id)).map(drop)
    }

    /// A joint, or [`Error::Stale`] if it is gone.
    pub fn joint(&self, id: JointId) -> Result<JointState, Error> {
        let joint = self.state.physics.read().joints.all.get(&id.to_bits()).copied();
        let (journal, structure, rubble) =
            (self.state.journal.read(), self.state.structure.read(), self.state.rubble.read());
        let ends = joints::ends(id.to_bits(), &journal.heritage, &structure, &rubble);
        let (joint, ends) = joint.zip(ends).ok_or_else(|| Error::stale(id))?;
        let (kind, length_m) = match joint.freedom {
            Freedom::Rope(length_m) => (JointKind::Rope, length_m),
            Freedom::Hinge => (JointKind::Hinge, 0.0),
            Freedom::Fixed => (JointKind::Fixed, 0.0),
            Freedom::Bars(size) => (JointKind::Bars, size.x),
            Freedom::Fold(size) => (JointKind::Fold, size.x),
        };
        let (objects, points) = (ends.map(|end| ObjectId::unless_ground(end.key)), ends.map(|end| end.pose.position));
        let axes = ends.map(|end| end.pose.rotation * Vec3::X);
        Ok(JointState { id, kind, objects, points, axes, length_m, force_n: joint.force_n })
    }

    /// Every joint, the oldest first.
    pub fn joints(&self) -> Vec<JointState> {
        let ids: Vec<u64> = self.state.physics.read().joints.all.keys().copied().collect();
        ids.into_iter().filter_map(|id| self.joint(JointId::from_bits(id)).ok()).collect()
    }

    /// All the bonds that a member has had, whether it is gone or not.
    pub fn bonds(&self, member: ObjectId) -> Result<Vec<Bond>, Error> {
        let id = member.key().member().ok_or_else(|| Error::Input(format!("{member:?} is not a member")))?;
        let structure = self.state.structure.read();
        structure.find(id).ok_or_else(|| Error::stale(member))?;
        let building = &structure.buildings[id.building];
        let bond = |&index: &u32| {
            let bond = &building.bonds[index as usize];
            let hangs = |&(own, joint): &(u32, u64)| own == index && self.joint(JointId::from_bits(joint)).is_ok();
            let state = match building.holds(bond) {
                true if building.cracks.iter().any(|crack| crack.bond == Some(index)) => BondState::Cracked,
                true => BondState::Whole,
                false if building.yielded.iter().any(hangs) => BondState::Yielded,
                false => BondState::Broken,
            };
            let other = bond.across(id.index).map(|index| ObjectId::member(MemberId { index, ..id }));
            Bond { other, center: building.origin + bond.center, state }
        };
        Ok(building.bonds_of(id.index).iter().map(bond).collect())
    }
}
