//! Applies lists of changes to the columns, the support graph, PhysX, the feed and the events. It decides nothing.
//!
//! Pieces and members get and lose their bodies only here, in an order that does not depend on threads.

mod cells;
mod light;
mod members;
mod pieces;

use rubble_jobs::{Access, Reads, Writes};
use rubble_rigid::Pose;
use rubble_sim::change::{Change, Chip, Fracture, Inheritance, Notice};
use rubble_sim::pieces::Rubble;
use rubble_sim::query::SceneQuery;
use rubble_sim::structure::Structure;
use rubble_sim::support::Supports;
use rubble_sim::{PieceId, ShapeKey};

use crate::config::Config;
use crate::heritage::Legacy;
use crate::journal::Journal;
use crate::physics::{self, Physics};
use crate::{Error, Event, ObjectId};

pub(crate) type Done = Result<(), Error>;

/// The resources that applying a change touches.
pub(crate) type Applying = (
    Reads<Config>,
    Writes<Physics>,
    Writes<Rubble>,
    Writes<Structure>,
    Writes<Supports>,
    Writes<Journal>,
    Writes<Vec<Change>>,
);

pub(crate) struct Applier<'a> {
    pub(crate) config: &'a Config,
    pub(crate) physics: &'a mut Physics,
    pub(crate) rubble: &'a mut Rubble,
    pub(crate) structure: &'a mut Structure,
    pub(crate) supports: &'a mut Supports,
    pub(crate) journal: &'a mut Journal,
    /// Where kernels list their changes, for [`Self::apply_listed`].
    pub(crate) changes: &'a mut Vec<Change>,
    /// What last broke, whose fragments follow.
    broken: Option<Legacy>,
    /// Its fragments so far, if it has bodies.
    pub(crate) fragments: Vec<PieceId>,
}

impl<'a> Applier<'a> {
    pub(crate) fn new(refs: <Applying as Access>::Refs<'a>) -> Self {
        let (config, physics, rubble, structure, supports, journal, changes) = refs;
        Self { config, physics, rubble, structure, supports, journal, changes, broken: None, fragments: Vec::new() }
    }

    /// Runs a kernel that asks what is where, and lists changes.
    pub(crate) fn query<R>(&mut self, kernel: impl FnOnce(&SceneQuery<'_>, &mut Vec<Change>) -> R) -> R {
        physics::query(self.config, self.structure, self.rubble, |query| kernel(query, self.changes))
    }

    /// Applies the listed changes in order, and empties the list.
    pub(crate) fn apply_listed(&mut self) -> Done {
        let mut changes = std::mem::take(self.changes);
        let outcome = changes.drain(..).try_for_each(|change| self.apply(change));
        *self.changes = changes;
        self.journal.bequeath();
        outcome
    }

    pub(crate) fn apply(&mut self, change: Change) -> Done {
        match change {
            Change::Spawn(new) => self.spawn(*new, false)?,
            Change::SpawnLight(new) => self.spawn(*new, true)?,
            Change::AddFragment(new, Inheritance { intruding, thrown_step, light, frame, whole_of }) => {
                let (pose, shrink) = (frame * Pose::at(new.def.center), new.def.shrink);
                let id = self.add_solid(*new, light)?;
                self.fragments.extend((!light).then_some(id));
                self.broken.clone().into_iter().for_each(|legacy| self.inherit(id, legacy, pose, shrink));
                if let Some(row) = self.rubble.row(id) {
                    (self.rubble.intruding[row], self.rubble.thrown_step[row]) = (intruding, thrown_step);
                    self.rubble.whole_of[row] = whole_of;
                }
            }
            Change::Intrude(id) => self.rubble.row(id).into_iter().for_each(|row| self.rubble.intruding[row] = true),
            Change::Push(id, motion) => self.push(id, motion),
            Change::Advance(id, seconds) => self.advance(id, seconds),
            Change::Freeze(id, cause) => self.freeze(id, cause)?,
            Change::Lay(id, landing) => self.lay(id, &landing),
            Change::Relaunch(id, flight) => {
                self.rubble.light_row(id).into_iter().for_each(|row| self.rubble.flight[row] = flight)
            }
            Change::Lighten(id) => self.lighten(id),
            Change::AddBody(id) => self.add_body(id)?,
            Change::AddActor(id) => self.add_actor(id)?,
            Change::DropActor(id) => self.drop_actor(id),
            Change::Thaw(id) => self.thaw(id)?,
            Change::QueueThaw(id) => self.supports.unsupported.push(id),
            Change::Release(support) => self.supports.release(support),
            Change::Crush(id) => self.crush(id),
            Change::End(id, fate) => self.end(id, fate),
            Change::SetDamage(id, damage) => self.structure.member_mut(id).damage = damage,
            Change::RemoveMember(id) => self.remove_member(id)?,

            Change::Wound(wound) => self.set_wound(wound),

            Change::Tie(seam) => self.tie(*seam),
            Change::Fracture(fracture) => self.record_fracture(fracture),
            Change::Detach { building, members, from } => self.detach_section(building, members, from)?,
            Change::Part { building, members, place } => self.part(building, members, place)?,
            Change::Crack(building, cracks) => self.structure.touch(building).cracks.extend(cracks),
            Change::ShrinkSection(id, gone) => self.shrink_section(id, &gone),
            Change::OpenCell(id) => self.open_cell(id, self.structure.buildings[id.building].cell_place(id.index))?,
            Change::Notify(notice) => self.notify(notice),
        }
        Ok(())
    }

    /// Applies the listed changes, and lets fall whatever those and earlier ones have left without support.
    pub(crate) fn flush(&mut self) -> Done {
        self.apply_listed()?;
        self.structure.regroup(self.rubble, self.changes);
        self.apply_listed()?;
        let mut is_first = true;
        loop {
            while let Some(id) = self.supports.unsupported.pop() {
                self.thaw(id)?;
            }
            if self.rubble.unplaced.is_empty() {
                return Ok(());
            }
            // A piece that goes light holds nothing up, so more may thaw.
            self.physics.placer.place(self.rubble, &self.config.tier, std::mem::take(&mut is_first), self.changes);
            self.apply_listed()?;
        }
    }

    /// Flushes until no frozen piece rests on a loose one that is in the air.
    pub(crate) fn flush_floating(&mut self) -> Done {
        loop {
            self.flush()?;
            if self.rubble.moving() < self.rubble.live() {
                self.supports.release_floating(self.structure, self.rubble);
            }
            if self.supports.unsupported.is_empty() {
                return Ok(());
            }
        }
    }

    fn record_fracture(&mut self, Fracture { key, center, velocity, material, fragments, dust_kg }: Fracture) {
        let (object, material) = (ObjectId::of(key), material.into());
        self.fragments.clear();
        self.broken = self.journal.heritage.legacy(key, self.structure);
        self.journal.totals.ledgers.mass.dust += dust_kg;
        self.journal.tell(Event::Fracture { object, center, fragments, material });
        self.journal.tell(Event::Dust { center, velocity, mass_kg: dust_kg.max(0.0) as f32, material });
    }

    fn notify(&mut self, notice: Notice) {
        let material = |key: ShapeKey| self.structure.material(key, self.rubble).index.into();
        self.journal.tell(match notice {
            Notice::Impact(impact) => Event::Impact {
                // The ground sorts first, and is no object.
                object: ObjectId::of(impact.keys[1]),
                other: ObjectId::unless_ground(impact.keys[0]),
                point: impact.point,
                force_n: -impact.force_n,
                speed_m_s: impact.speed_m_s,
                material: material(impact.keys[1]),
                other_material: material(impact.keys[0]),
            },
            Notice::Chip(Chip { tag, key, point, normal, material, pierced }) => Event::Chip {
                tag,
                object: ObjectId::unless_ground(key),
                point,
                normal,
                material: material.into(),
                pierced,
            },
            Notice::Shot { tag, end, distance_m, speed_m_s } => Event::Shot { tag, end, distance_m, speed_m_s },
            Notice::Creak { member, center, utilization } => {
                Event::Creak { member: ObjectId::member(member), center, utilization }
            }
            Notice::Overload { member, struck } => {
                let outside_load_n = self.supports.applied_loads.load_n(member);
                Event::Overload { member: ObjectId::member(member), struck, outside_load_n }
            }
        });
    }
}
