//! Where objects came from, and what of the game's own follows them through their breaks.

use glam::{Quat, Vec3};

use super::World;
use crate::heritage::{Descent, JOINT_ENDS};
use crate::spec::Input;
use crate::{AttachmentId, BuildingId, Error, ObjectId};

/// A place and a turn in the frame of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The object, which may be gone.
    pub object: ObjectId,
    /// The place in its frame.
    pub position: Vec3,
    /// The turn in its frame.
    pub rotation: Quat,
}

/// Where an object came from. That never changes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lineage {
    /// What it broke off or was holed out of, or the member that it was until it fell alone, with its pose in that.
    pub parent: Option<Placement>,
    /// Its first ancestor, which the game added or a building was built with, and its pose in that. If it has no parent,
    /// that is itself.
    pub source: Placement,
    /// The building that its source is or was a member of.
    pub building: Option<BuildingId>,
    /// The node of that building's model which its source was made of, as an index into
    /// [`Preparation::nodes`](crate::Preparation::nodes). None once the building has been removed.
    pub node: Option<usize>,
}

fn placement((object, pose): (ObjectId, rubble_rigid::Pose)) -> Placement {
    Placement { object, position: pose.position, rotation: pose.rotation }
}

impl World {
    fn descent(&self, id: ObjectId) -> Result<Descent, Error> {
        self.object(id)?;
        Ok(self.state.journal.read().heritage.descent(id.key(), &self.state.structure.read()))
    }

    /// Where an object came from.
    pub fn lineage(&self, id: ObjectId) -> Result<Lineage, Error> {
        let (Descent { parent, source, .. }, entities) = (self.descent(id)?, self.state.entities.read());
        let node = source.0.key().member().and_then(|member| {
            let nodes = &entities.names.members.get(&member.building)?.nodes;
            let node = nodes.partition_point(|node| node.end <= member.index);
            nodes.get(node)?.contains(&member.index).then_some(node)
        });
        Ok(Lineage { parent: parent.map(placement), source: placement(source), building: source.0.building(), node })
    }

    /// Gives an object 64 bits of the game's own. What it later breaks into starts with the same.
    pub fn set_user_data(&mut self, id: ObjectId, data: u64) -> Result<(), Error> {
        self.submit(Input::UserData(id, data)).map(drop)
    }

    /// An object's 64 bits, which are zero unless they were set on it or on an ancestor.
    pub fn user_data(&self, id: ObjectId) -> Result<u64, Error> {
        self.descent(id).map(|descent| descent.data)
    }

    /// Marks a place of the world on an object, for a decal or a lamp. When the object breaks, the mark moves to the
    /// fragment that it is on, with an [`Event::Reattach`](crate::Event::Reattach).
    pub fn attach(&mut self, id: ObjectId, position: impl Into<Vec3>, rotation: Quat) -> Result<AttachmentId, Error> {
        self.submit(Input::Attach(id, position.into(), rotation)).map(AttachmentId::from_bits)
    }

    /// The object that an attachment is on now, and its pose in that.
    pub fn attachment(&self, id: AttachmentId) -> Result<Placement, Error> {
        let journal = self.state.journal.read();
        let attached = journal
            .heritage
            .attachments
            .get(&id.to_bits())
            .filter(|_| id.to_bits() < JOINT_ENDS)
            .ok_or_else(|| Error::stale(id))?;
        Ok(placement((attached.to, attached.pose)))
    }

    /// Forgets an attachment.
    pub fn remove_attachment(&mut self, id: AttachmentId) -> Result<(), Error> {
        self.submit(Input::RemoveAttachment(id)).map(drop)
    }
}
