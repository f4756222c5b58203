//! A world's joints. Their ends are attachments, and so follow the fragments that they are on.

use std::collections::BTreeMap;

use glam::Vec3;
use rubble_rigid::{BodyId, Contact, Manifold, Pose};
use rubble_sim::change::{Across, Change, Seam};
use rubble_sim::joint::{Freedom, Joint};
use rubble_sim::pieces::{HeldBy, Rubble};
use rubble_sim::statics::{ImpactLoad, LoadGraphs, PointLoad};
use rubble_sim::structure::{BodyRef, Structure};
use rubble_sim::{STEP_S, ShapeKey};

use crate::apply::{Applier, Done};
use crate::heritage::{Heritage, JOINT_ENDS};
use crate::physics::Physics;
use crate::{Event, JointId, ObjectId};

/// A frozen piece thaws when the other end of a tie moves faster than this. Turning about it does not count.
const DRAGGING_M_S: f32 = 1.0;

/// One end of a joint, as it is now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End {
    pub(crate) key: ShapeKey,
    body_ref: BodyRef,
    /// In the world.
    pub(crate) pose: Pose,
}

#[derive(Debug, Default)]
pub(crate) struct Joints {
    /// By id.
    pub(crate) all: BTreeMap<u64, Joint>,
    pub(crate) last_id: u64,
    /// Those that may carry a force in this step. The solver's come first, in the order of its constraints.
    active: Vec<(u64, [End; 2])>,
    /// The tags of the shapes that they join, ascending, each with its joint and an end of that.
    pairs: Vec<([u64; 2], Joint, Pose)>,
    pulls: Vec<Contact>,
}

/// The attachments that are a joint's ends.
pub(crate) fn end_ids(id: u64) -> [u64; 2] {
    [0, 1].map(|side| JOINT_ENDS | id << 1 | side)
}

/// A joint's ends, unless one is gone.
pub(crate) fn ends(id: u64, heritage: &Heritage, structure: &Structure, rubble: &Rubble) -> Option<[End; 2]> {
    let [a, b] = end_ids(id).map(|end| {
        let attached = heritage.attachments.get(&end)?;
        let key = attached.to.key();
        Some(End {
            key,
            body_ref: structure.body_ref(key, rubble)?,
            pose: structure.pose(key, rubble)? * attached.pose,
        })
    });
    Some([a?, b?])
}

fn held_by(joint: &Joint) -> HeldBy {
    if joint.is_tie() { HeldBy::Ties } else { HeldBy::Joint }
}

fn tags([a, b]: &[End; 2]) -> [u64; 2] {
    [a.key.min(b.key).tag(), a.key.max(b.key).tag()]
}

impl Applier<'_> {
    /// Enters a joint under an id that has none, with each end in the frame of what it is on.
    pub(crate) fn put_joint(&mut self, id: u64, joint: Joint, ends: [(ShapeKey, Pose); 2]) {
        for (end, (key, pose)) in end_ids(id).into_iter().zip(ends) {
            self.journal.heritage.attach(end, ObjectId::of(key), pose);
            let row = self.structure.body_ref(key, self.rubble).and_then(BodyRef::row);
            row.into_iter().for_each(|row| self.rubble.held_by[row] = self.rubble.held_by[row].max(held_by(&joint)));
        }
        self.physics.joints.all.insert(id, joint);
        self.journal.heritage.ends_changed = true;
    }

    /// Adds a joint whose ends are in the world, unless what one is on is gone.
    pub(crate) fn add_joint(&mut self, joint: Joint, ends: [(ShapeKey, Pose); 2]) -> Option<u64> {
        let [a, b] = ends.map(|(key, pose)| Some((key, self.structure.pose(key, self.rubble)?.inverse() * pose)));
        let (ends, id) = ([a?, b?], self.physics.joints.last_id + 1);
        self.physics.joints.last_id = id;
        self.put_joint(id, joint, ends);
        Some(id)
    }

    /// Adds the bars of a seam in what last broke.
    pub(crate) fn tie(&mut self, Seam { fragment, across, pose, size, strength_n, is_fold }: Seam) {
        let freedom = if is_fold { Freedom::Fold(size) } else { Freedom::Bars(size) };
        let joint = Joint { freedom, strength_n, strength_nm: 0.0, force_n: Vec3::ZERO };
        let other = match across {
            Across::Fragment(other) => ShapeKey::Piece(self.fragments[other]),
            Across::Bond(key, ..) => key,
        };
        let Some(id) = self.add_joint(joint, [(ShapeKey::Piece(self.fragments[fragment]), pose), (other, pose)]) else {
            return;
        };
        if let Across::Bond(_, member, bond) = across {
            self.structure.buildings[member.building].yielded.push((bond, id));
        }
        self.journal.tell(Event::Yield { joint: JointId::from_bits(id) });
    }

    /// Takes a joint away, and thaws what it held. False if there is no such joint.
    pub(crate) fn remove_joint(&mut self, id: u64) -> bool {
        if self.physics.joints.all.remove(&id).is_none() {
            return false;
        }
        for end in end_ids(id) {
            let key = self.journal.heritage.attachments.get(&end).map(|attached| attached.to.key());
            if let Some(BodyRef::Piece(piece, row)) = key.and_then(|key| self.structure.body_ref(key, self.rubble)) {
                // It may be inside what it was joined to. Any other joint that it has marks it again.
                (self.rubble.held_by[row], self.rubble.intruding[row]) = (HeldBy::Nothing, true);
                self.changes.push(Change::QueueThaw(piece));
            }
            self.journal.heritage.detach(end);
        }
        self.journal.heritage.ends_changed = true;
        true
    }

    fn ends_of(&self, id: u64) -> Option<[End; 2]> {
        ends(id, &self.journal.heritage, self.structure, self.rubble)
    }

    fn is_stirring(&self, end: &End, held_by: HeldBy) -> bool {
        match (end.key, end.body_ref) {
            (ShapeKey::Fixture(index), _) => {
                self.structure.fixtures.get(index).is_some_and(|own| own.pose != own.last_pose)
            }
            (_, BodyRef::Piece(_, row)) if held_by == HeldBy::Ties => {
                self.rubble.motion_at(row, end.pose.position).velocity.length() > DRAGGING_M_S
            }
            (_, BodyRef::Piece(_, row)) => row < self.rubble.moving() && !self.rubble.is_calm(row),
            _ => false,
        }
    }

    /// Breaks the joints that have parted, and thaws what the others drag. They cost nothing while all is at rest.
    pub(crate) fn review_joints(&mut self) -> Done {
        let mut active = std::mem::take(&mut self.physics.joints.active);
        active.clear();
        let is_due =
            std::mem::take(&mut self.journal.heritage.ends_changed) || self.rubble.moving() > 0 || self.physics.driven;
        let mut parted = Vec::new();
        for (&id, joint) in self.physics.joints.all.iter().take_while(|_| is_due) {
            let is_light = |end: &End| end.body_ref.piece().is_some_and(|piece| self.rubble.light_row(piece).is_some());
            let is_in_a_collapse = |end: &End| {
                end.body_ref.row().is_some_and(|row| row < self.rubble.loose() && self.rubble.detail[row].in_collapse)
            };
            let holds = |ends: &[End; 2]| {
                // In a collapse, only the bars that hang from something at rest are worth their cost.
                let is_dropped = matches!(joint.freedom, Freedom::Bars(_)) && ends.iter().all(is_in_a_collapse);
                !(is_dropped
                    || joint.has_parted(ends.map(|end| end.pose))
                    || (joint.is_tie() && ends.iter().any(is_light)))
            };
            match self.ends_of(id).filter(holds) {
                Some(ends) => active.push((id, ends)),
                None => parted.push(id),
            }
        }
        for id in parted {
            self.remove_joint(id);
            self.journal.tell(Event::JointBreak { joint: JointId::from_bits(id) });
        }
        for (id, end, other) in active.iter().flat_map(|(id, [a, b])| [(id, a, b), (id, b, a)]) {
            let BodyRef::Piece(piece, row) = end.body_ref else { continue };
            let held_by = held_by(&self.physics.joints.all[id]);
            self.rubble.held_by[row] = self.rubble.held_by[row].max(held_by);
            if row >= self.rubble.loose() && (row < self.rubble.moving() || self.is_stirring(other, held_by)) {
                self.changes.extend([Change::Thaw(piece), Change::AddBody(piece)]);
            }
        }
        self.physics.joints.active = active;
        self.apply_listed()
    }

    /// Gives the solver the joints that it is to hold in the coming step, and the members that they pull their loads.
    pub(crate) fn connect_joints(&mut self, loads: &mut LoadGraphs) {
        let Self { physics, structure, rubble, journal, config, .. } = self;
        let Physics { scene, joints: Joints { all, active, pairs, .. }, .. } = physics;
        let is_loose = |end: &End| end.body_ref.row().is_some_and(|row| row < rubble.loose());
        let mover = |end: &End| match end.key {
            ShapeKey::Fixture(index) => structure.fixtures.get(index).filter(|fixture| fixture.moves),
            _ => None,
        };
        active.retain_mut(|(id, own)| {
            let now = ends(*id, &journal.heritage, structure, rubble);
            *own = now.unwrap_or(*own);
            let [a, b] = own.map(|end| end.body_ref.piece());
            now.is_some() && (a.is_none() || a != b) && own.iter().any(|end| is_loose(end) || mover(end).is_some())
        });
        active.sort_by_key(|(_, ends)| !ends.iter().any(is_loose));
        scene.constraints.clear();
        pairs.clear();
        for (id, ends) in active.iter() {
            let Some(joint) = all.get_mut(id) else { continue };
            let mut felt = Vec3::ONE;
            if ends.iter().any(is_loose) {
                // A mover has been told where it is going, and the solver takes it there.
                let poses =
                    ends.map(|end| mover(&end).map_or(end.pose, |own| own.last_pose * own.pose.inverse() * end.pose));
                let bodies = ends.map(|end| match end.body_ref.row().filter(|_| is_loose(&end)) {
                    Some(row) => rubble.body[row],
                    None => mover(&end).map_or(BodyId::NONE, |mover| mover.body),
                });
                scene.constraints.push(joint.constraint(poses, bodies));
                // What hangs is weighed.
                felt.y = 0.0;
            } else {
                joint.force_n = joint.strained_n(ends.map(|end| end.pose));
            }
            let is_ground = |end: &End| match end.key {
                ShapeKey::Fixture(index) => structure.fixtures.get(index).is_some_and(|own| own.terrain().is_some()),
                key => key == ShapeKey::Ground,
            };
            pairs.extend((!ends.iter().any(is_ground)).then(|| (tags(ends), *joint, ends[0].pose)));
            for (end, sign) in ends.iter().zip([1.0, -1.0]).filter(|_| config.weight && !joint.is_tie()) {
                let force_n = joint.force_n * felt * sign;
                let Some(id) = end.key.member().filter(|_| force_n.length() > 1.0) else { continue };
                let shape = structure.placed(id, end.body_ref, &rubble.pose);
                let (at, force_n) = (shape.nearest(end.pose.position), shape.pose.rotation.conjugate() * force_n);
                let (load, place) = (PointLoad { member: id.index, at, force_n }, structure.member(id).place);
                loads.graphs[id.building].add_impact_load(ImpactLoad { load, place, step: config.step });
                loads.wake(id.building);
            }
        }
        pairs.sort_by_key(|pair| pair.0);
    }
}

impl Joints {
    /// Drops the points of a manifold at which a joint lets its two sides pass through each other.
    pub(crate) fn clear(&self, manifold: &mut Manifold<'_>) {
        let first = self.pairs.partition_point(|pair| pair.0 < manifold.tags);
        for (_, joint, end) in self.pairs[first..].iter().take_while(|pair| pair.0 == manifold.tags) {
            let cleared = manifold.points.iter_mut().filter(|point| joint.clears(*end, point.position));
            cleared.for_each(|point| point.max_impulse_n_s = 0.0);
        }
    }
}

impl Physics {
    /// Adds each joint's pull in the last step to `contacts`, so that what hangs is weighed, and freezes, as what lies.
    pub(crate) fn read_joints(&mut self, contacts: &mut Vec<Contact>) {
        let Joints { all, active, pulls, .. } = &mut self.joints;
        for (place, (id, ends)) in active.iter().enumerate() {
            let Some(joint) = all.get_mut(id) else { continue };
            joint.force_n = self.scene.constraints.get(place).map_or(joint.force_n, |solved| solved.force_n);
            let (tags, first) = (tags(ends), usize::from(ends[1].key < ends[0].key));
            let (normal, force_n) = (joint.force_n * [1.0, -1.0][first]).normalize_and_length();
            // On what holds the other up.
            let point = ends[if normal.y > 0.0 { 1 - first } else { first }].pose.position;
            let pull = Contact {
                tags,
                point,
                normal,
                impulse_n_s: force_n * STEP_S,
                depth_m: 0.0,
                low: point,
                high: point,
                is_tie: joint.is_tie(),
            };
            pulls.extend((force_n > 0.0).then_some(pull));
        }
        if pulls.is_empty() {
            return;
        }
        // Two shapes have one contact at most.
        let merge = |other: &Contact, own: &mut Contact| {
            let (normal, impulse_n_s) =
                (own.normal * own.impulse_n_s + other.normal * other.impulse_n_s).normalize_and_length();
            let point = own
                .point
                .lerp(other.point, other.impulse_n_s / (own.impulse_n_s + other.impulse_n_s).max(f32::MIN_POSITIVE));
            *own = Contact {
                normal,
                impulse_n_s,
                point,
                low: own.low.min(other.low),
                high: own.high.max(other.high),
                ..*own
            };
        };
        pulls.sort_by_key(Contact::order);
        pulls.dedup_by(|other, own| (other.tags == own.tags).then(|| merge(other, own)).is_some());
        contacts.retain(|other| {
            pulls.binary_search_by_key(&other.order(), Contact::order).map(|at| merge(other, &mut pulls[at])).is_err()
        });
        contacts.append(pulls);
    }
}
