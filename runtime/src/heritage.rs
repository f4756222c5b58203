//! What passes from an object to its fragments: where they came from, the game's data, and its attachments.

use std::collections::BTreeMap;

use glam::Vec3;
use rubble_rigid::Pose;
use rubble_sim::structure::Structure;
use rubble_sim::{MemberId, PieceId, ShapeKey};

use crate::ObjectId;

/// An attachment that is further than this from every fragment was on a part that became dust.
const ATTACHED_M: f32 = 0.1;

/// Where an object came from. Each ancestor comes with the object's pose in its frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descent {
    pub(crate) parent: Option<(ObjectId, Pose)>,
    /// Its first ancestor, or else itself.
    pub(crate) source: (ObjectId, Pose),
    pub(crate) data: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Attached {
    pub(crate) to: ObjectId,
    pub(crate) pose: Pose,
    /// While what it is on breaks: the nearest fragment so far, after its distance and before the pose in that.
    heir: Option<(f32, ObjectId, Pose)>,
}

#[derive(Debug, Default)]
pub(crate) struct Heritage {
    /// By slot. That of a piece which has ended stays until the slot is used again.
    pieces: Vec<Descent>,
    /// The game's data on members and fixtures, where it has set any.
    pub(crate) data: BTreeMap<ObjectId, u64>,
    /// By id.
    pub(crate) attachments: BTreeMap<u64, Attached>,
    /// The attachments of each object that has any.
    attached: BTreeMap<ObjectId, Vec<u64>>,
    pub(crate) last_attachment: u64,
}

impl Descent {
    fn own(id: ObjectId) -> Self {
        Self { parent: None, source: (id, Pose::default()), data: 0 }
    }

    /// That of a fragment at `pose` in the frame of the object `parent`, whose descent this is.
    pub(crate) fn passed_on(&self, parent: ObjectId, pose: Pose) -> Self {
        Self { parent: Some((parent, pose)), source: (self.source.0, self.source.1 * pose), data: self.data }
    }
}

impl Heritage {
    /// Enters a new piece, which comes from nothing unless it has a `descent`.
    pub(crate) fn admit(&mut self, id: PieceId, descent: Option<Descent>) {
        let descent = descent.unwrap_or(Descent::own(ObjectId::piece(id)));
        self.pieces.resize(self.pieces.len().max(id.slot as usize + 1), descent);
        self.pieces[id.slot as usize] = descent;
    }

    /// Makes room for so many more pieces.
    pub(crate) fn reserve(&mut self, pieces: usize) {
        self.pieces.reserve_exact(pieces);
    }

    /// That of an object which is there, or has only just broken.
    pub(crate) fn descent(&self, key: ShapeKey, structure: &Structure) -> Descent {
        let id = ObjectId::of(key);
        match key {
            ShapeKey::Piece(piece) => self.pieces[piece.slot as usize],
            ShapeKey::Member(own) => {
                let parent = |&id: &MemberId| structure.member(id).parent.map(|index| MemberId { index, ..id });
                let line = || std::iter::successors(Some(own), parent);
                let within = |other: MemberId| {
                    let pose = structure.member(other).shape.pose.inverse() * structure.member(own).shape.pose;
                    (ObjectId::member(other), pose)
                };
                Descent {
                    parent: parent(&own).map(within),
                    source: line().skip(1).last().map_or(Descent::own(id).source, within),
                    data: line().find_map(|member| self.data.get(&ObjectId::member(member))).copied().unwrap_or(0),
                }
            }
            _ => Descent { data: self.data.get(&id).copied().unwrap_or(0), ..Descent::own(id) },
        }
    }

    pub(crate) fn set_data(&mut self, id: ObjectId, data: u64) {
        match id.key() {
            ShapeKey::Piece(piece) => self.pieces[piece.slot as usize].data = data,
            _ => _ = self.data.insert(id, data),
        }
    }

    /// Enters an attachment under an id that has none.
    pub(crate) fn attach(&mut self, id: u64, to: ObjectId, pose: Pose) {
        self.attachments.insert(id, Attached { to, pose, heir: None });
        let own = self.attached.entry(to).or_default();
        own.insert(own.partition_point(|&other| other < id), id);
    }

    /// False if there is no such attachment.
    pub(crate) fn detach(&mut self, id: u64) -> bool {
        let Some(Attached { to, .. }) = self.attachments.remove(&id) else { return false };
        self.attached.entry(to).or_default().retain(|&other| other != id);
        if self.attached[&to].is_empty() {
            self.attached.remove(&to);
        }
        true
    }

    /// Offers the attachments of `parent` a fragment at `pose` in its frame. `distance_m` is that from a point in the
    /// fragment's frame to its surface.
    pub(crate) fn offer(&mut self, parent: ObjectId, (heir, pose): (ObjectId, Pose), distance_m: impl Fn(Vec3) -> f32) {
        for id in self.attached.get(&parent).into_iter().flatten() {
            let Some(attached) = self.attachments.get_mut(id) else { continue };
            let own = pose.inverse() * attached.pose;
            let own_m = distance_m(own.position).max(0.0);
            attached.heir = attached.heir.filter(|nearest| nearest.0 <= own_m).or(Some((own_m, heir, own)));
        }
    }

    /// Moves the attachments of an object that is gone to its fragments, and tells of each, with where it went.
    pub(crate) fn bequeath(&mut self, gone: ObjectId, mut tell: impl FnMut(u64, Option<ObjectId>)) {
        for id in self.attached.remove(&gone).into_iter().flatten() {
            let heir =
                self.attachments.remove(&id).and_then(|attached| attached.heir).filter(|heir| heir.0 <= ATTACHED_M);
            heir.into_iter().for_each(|(_, to, pose)| self.attach(id, to, pose));
            tell(id, heir.map(|heir| heir.1));
        }
    }
}
