//! What passes from an object to its fragments: where they came from, the game's data, and its attachments.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use rubble_import::render::Skin;
use rubble_rigid::Pose;
use rubble_sim::geometry::Polytope;
use rubble_sim::structure::Structure;
use rubble_sim::{MemberId, PieceId, ShapeKey};

use crate::ObjectId;

/// An attachment that is further than this from every fragment was on a part that became dust.
const ATTACHED_M: f32 = 0.1;

/// The attachments from this id up are the ends of joints, which the game does not see as attachments.
pub(crate) const JOINT_ENDS: u64 = 1 << 63;

/// Where an object came from. Each ancestor comes with the object's pose in its frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descent {
    pub(crate) parent: Option<(ObjectId, Pose)>,
    /// Its first ancestor, or else itself.
    pub(crate) source: (ObjectId, Pose),
    pub(crate) data: u64,
    /// A fragment is a little smaller than the space that it came from. This scale, and then this shift, take each
    /// point of it back to its place in that.
    pub(crate) unshrink: [Vec3; 2],
}

/// A building's model, and where that is in it.
#[derive(Clone, Debug)]
pub(crate) struct Skinned {
    pub(crate) skin: Arc<Skin>,
    /// From the model's frame to the building's.
    pub(crate) turn: Quat,
    /// The members that were made of it.
    pub(crate) members: std::ops::Range<u32>,
}

/// What drawing an object needs of its first ancestor, which it may outlive.
#[derive(Debug)]
pub(crate) struct Ancestor {
    pub(crate) polytope: Polytope,
    /// Its pose in its cooked model, or else in its building, which is where the UVs of cut faces are measured.
    pub(crate) pose: Pose,
    /// The model that it was made of, and its place among the members of that.
    pub(crate) model: Option<(Arc<Skin>, u32)>,
}

impl Ancestor {
    /// A piece that came from nothing.
    pub(crate) fn piece(polytope: Polytope) -> Arc<Self> {
        Arc::new(Self { polytope, pose: Pose::default(), model: None })
    }
}

impl Skinned {
    /// For a model whose members begin at the index `first`.
    pub(crate) fn new(skin: Arc<Skin>, turn: Quat, first: u32) -> Self {
        let count: usize = skin.cooked().nodes.iter().map(|node| node.members.len()).sum();
        Self { skin, turn, members: first..first.saturating_add(count as u32) }
    }
}

/// What an object leaves to its fragments.
#[derive(Clone)]
pub(crate) struct Legacy {
    pub(crate) parent: ObjectId,
    pub(crate) descent: Descent,
    pub(crate) ancestor: Arc<Ancestor>,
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
    /// By slot, those of the pieces that have a parent, and that of a piece which is breaking.
    pub(crate) ancestors: Vec<Option<Arc<Ancestor>>>,
    /// By building, those that have kept an artist's meshes.
    pub(crate) skins: BTreeMap<u32, Skinned>,
    /// The game's data on members and fixtures, where it has set any.
    pub(crate) data: BTreeMap<ObjectId, u64>,
    /// By id.
    pub(crate) attachments: BTreeMap<u64, Attached>,
    /// The attachments of each object that has any.
    attached: BTreeMap<ObjectId, Vec<u64>>,
    pub(crate) last_attachment: u64,
    /// Whether a joint has been given an end, or has lost one, since the joints were last looked over.
    pub(crate) ends_changed: bool,
}

impl Descent {
    fn own(id: ObjectId) -> Self {
        Self { parent: None, source: (id, Pose::default()), data: 0, unshrink: [Vec3::ONE, Vec3::ZERO] }
    }

    /// That of a fragment at `pose` in the frame of the object `parent`, whose descent this is. It was scaled by
    /// `shrink`. A piece's fragments have its axes.
    pub(crate) fn passed_on(&self, parent: ObjectId, pose: Pose, shrink: Vec3) -> Self {
        let [scale, shift] = self.unshrink;
        Self {
            parent: Some((parent, pose)),
            source: (self.source.0, self.source.1 * pose),
            data: self.data,
            unshrink: [scale / shrink, pose.position * (scale - 1.0) + shift],
        }
    }
}

impl Heritage {
    /// Enters a new piece, which comes from nothing unless it has a `descent`.
    pub(crate) fn admit(&mut self, id: PieceId, descent: Option<(Descent, Arc<Ancestor>)>) {
        let (slot, (descent, ancestor)) = (id.slot as usize, descent.unzip());
        let descent = descent.unwrap_or(Descent::own(ObjectId::piece(id)));
        self.pieces.resize(self.pieces.len().max(slot + 1), descent);
        self.ancestors.resize(self.pieces.len(), None);
        (self.pieces[slot], self.ancestors[slot]) = (descent, ancestor);
    }

    /// Makes room for so many more pieces.
    pub(crate) fn reserve(&mut self, pieces: usize) {
        self.pieces.reserve_exact(pieces);
        self.ancestors.reserve_exact(pieces);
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
                    ..Descent::own(id)
                }
            }
            _ => Descent { data: self.data.get(&id).copied().unwrap_or(0), ..Descent::own(id) },
        }
    }

    /// The first ancestor of a member or, if it has none, the member itself.
    pub(crate) fn member_ancestor(&self, id: MemberId, structure: &Structure) -> Arc<Ancestor> {
        let members = &structure.buildings[id.building].members;
        let line = std::iter::successors(Some(id.index), |&index| members[index as usize].parent);
        let index = line.last().unwrap_or(id.index);
        let (polytope, pose) = (members[index as usize].polytope(), members[index as usize].shape.pose);
        let Some(model) = self.skins.get(&id.building).filter(|model| model.members.contains(&index)) else {
            return Arc::new(Ancestor { polytope, pose, model: None });
        };
        let cooked = Pose { position: model.turn * model.skin.cooked().origin, rotation: model.turn };
        let model = Some((model.skin.clone(), index - model.members.start));
        Arc::new(Ancestor { polytope, pose: cooked.inverse() * pose, model })
    }

    /// What the fragments of a member, or of a piece that has just ended, take from it.
    pub(crate) fn legacy(&mut self, key: ShapeKey, structure: &Structure) -> Option<Legacy> {
        let ancestor = match key {
            ShapeKey::Piece(id) => self.ancestors[id.slot as usize].take()?,
            _ => self.member_ancestor(key.member()?, structure),
        };
        Some(Legacy { parent: ObjectId::of(key), descent: self.descent(key, structure), ancestor })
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
            if id < JOINT_ENDS {
                tell(id, heir.map(|heir| heir.1));
            }
            self.ends_changed |= id >= JOINT_ENDS;
        }
    }
}
