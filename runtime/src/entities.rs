//! The few and varied things of a world, in hecs.

use std::collections::HashMap;

use glam::Vec3;
use hecs::Entity;
use rubble_physx::BodyId;
use rubble_sim::geometry::Cuboid;
use rubble_sim::ledger::Fate;
use rubble_sim::{Material, MemberId, PieceId};

use crate::Cause;
use crate::scene::{Heap, PieceSpec, Target};

/// What reports call an entity.
pub(crate) struct Name(pub(crate) String);

/// A building, by its index in the structure.
pub(crate) struct BuildingIndex(pub(crate) u32);

/// When an entity acts. Those due in one step act in the order in which they were scheduled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    step: u64,
    serial: u64,
}

/// A charge or a blast that has yet to go off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Explosive {
    pub(crate) cause: Cause,
    pub(crate) center: Vec3,
    pub(crate) reach_m: f32,
    pub(crate) speed_m_s: f32,
}

/// A gas line that runs along a member. It is put on the agenda if it is to go off.
#[derive(Clone, Copy)]
pub(crate) struct GasLine(pub(crate) MemberId);

/// A real explosion that may still explain rising pieces.
pub(crate) struct Recent {
    pub(crate) center: Vec3,
    pub(crate) reach_m: f32,
    pub(crate) step: u64,
}

/// A heap whose pieces are still arriving.
pub(crate) struct Pour {
    pub(crate) heap: Heap,
    pub(crate) arrived: u32,
    pub(crate) random: fastrand::Rng,
}

/// A request to take something away.
#[derive(Clone, Copy)]
pub(crate) struct Removal(pub(crate) Target);

/// An obstacle or a mover.
#[derive(Clone, Copy)]
pub(crate) struct Fixture {
    pub(crate) index: u32,
    pub(crate) shape: Cuboid,
    pub(crate) material: Material,
    pub(crate) body: BodyId,
    /// Whether it moved in the last step.
    pub(crate) moved: bool,
}

/// How a mover moves.
#[derive(Clone, Debug)]
pub(crate) struct Drive {
    pub(crate) velocity: Vec3,
    pub(crate) steps: std::ops::Range<u64>,
}

/// What a named piece has been through.
#[derive(Clone, Copy)]
pub(crate) struct Trail {
    pub(crate) id: PieceId,
    pub(crate) fate: Option<Fate>,
    pub(crate) center: Vec3,
    pub(crate) peak_speed_m_s: f32,
}

#[derive(Default)]
pub(crate) struct Entities {
    pub(crate) world: hecs::World,
    /// By their indices in the scene, obstacles before movers.
    pub(crate) fixtures: Vec<Entity>,
    /// The scene's pieces, by their indices in it.
    pub(crate) listed_pieces: Vec<Entity>,
    pub(crate) gas_lines: HashMap<MemberId, Entity>,
    pub(crate) trails: HashMap<PieceId, Entity>,
    /// The entities that have yet to act, the next last.
    agenda: Vec<(Due, Entity)>,
    sorted: bool,
    scheduled: u64,
}

impl Entities {
    /// Has an entity act at `step`.
    pub(crate) fn schedule(&mut self, entity: Entity, step: u64) -> Entity {
        self.agenda.push((Due { step, serial: self.scheduled }, entity));
        (self.scheduled, self.sorted) = (self.scheduled + 1, false);
        entity
    }

    /// Adds an entity that acts at `step`.
    pub(crate) fn plan(&mut self, component: impl hecs::Component, step: u64) -> Entity {
        let entity = self.world.spawn((component,));
        self.schedule(entity, step)
    }

    /// Takes the next entity that is due by `step` off the agenda.
    pub(crate) fn next_due(&mut self, step: u64) -> Option<Entity> {
        if !std::mem::replace(&mut self.sorted, true) {
            self.agenda.sort_unstable_by_key(|&(due, _)| std::cmp::Reverse(due));
        }
        self.agenda.pop_if(|(due, _)| due.step <= step).map(|(_, entity)| entity)
    }

    /// A copy of an entity's component, if it has one of that kind.
    pub(crate) fn copy<T: hecs::Component + Copy>(&self, entity: Entity) -> Option<T> {
        self.world.get::<&T>(entity).ok().map(|component| *component)
    }

    /// A fixture, unless it was removed.
    pub(crate) fn fixture(&self, index: u32) -> Option<Fixture> {
        self.copy(*self.fixtures.get(index as usize)?)
    }

    /// Schedules a piece, which is followed if it has a name.
    pub(crate) fn plan_piece(&mut self, piece: PieceSpec, name: Option<&str>, step: u64) -> Entity {
        let entity = self.plan(piece, step);
        if let Some(name) = name {
            _ = self.world.insert_one(entity, Name(name.to_owned()));
        }
        entity
    }
}
