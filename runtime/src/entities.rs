//! The few and varied things of a world: what waits for its step, what has a name, and what lives in hecs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use glam::{Quat, Vec3};
use hecs::Entity;
use rubble_physx::Pose;
use rubble_sim::ledger::Fate;
use rubble_sim::{MemberId, PieceId, STEP_S, Thing};

use crate::Preparation;
use crate::limits::{POSITION_M, SPEED_M_S};
use crate::names::{Bearer, Names};
use crate::spec::{Course, Deed, Materials};

/// A real explosion that may still explain rising pieces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recent {
    pub(crate) center: Vec3,
    pub(crate) reach_m: f32,
    pub(crate) step: u64,
}

/// How a mover moves. Its entity also has the `FixtureSpec` that it was made from, as every fixture's has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mover {
    pub(crate) fixture: u32,
    pub(crate) velocity: Vec3,
    pub(crate) course: Course,
    /// Where it is being driven, and in how many steps.
    pub(crate) goal: Option<(Pose, u32)>,
    pub(crate) mass_kg: Option<f32>,
}

impl Mover {
    /// Ends its own course, and sets where it is to be after the next step.
    pub(crate) fn take_over(&mut self, goal: Option<Pose>) {
        (self.course.until, self.goal) = (0, goal.map(|goal| (goal, 1)));
    }

    /// Where it gets to in `step`.
    pub(crate) fn go_on(&mut self, from: Pose, step: u64) -> Pose {
        let Some((goal, steps)) = self.goal.take() else {
            let stride = self.velocity * STEP_S * f32::from((self.course.from..self.course.until).contains(&step));
            let edge = Vec3::splat(*POSITION_M.end() as f32);
            return Pose { position: (from.position + stride).clamp(-edge, edge), ..from };
        };
        let share = (*SPEED_M_S.end() as f32 * STEP_S / from.position.distance(goal.position)).min(1.0 / steps as f32);
        if share >= 1.0 || from == goal {
            return goal;
        }
        self.goal = Some((goal, (steps - 1).max(1)));
        let rotation = Quat::slerp(from.rotation, goal.rotation, share).normalize();
        Pose { position: from.position.lerp(goal.position, share), rotation }
    }
}

/// What a named piece has been through.
#[derive(Clone, Debug)]
pub(crate) struct Trail {
    pub(crate) name: String,
    pub(crate) id: PieceId,
    pub(crate) fate: Option<Fate>,
    pub(crate) center: Vec3,
    pub(crate) peak_speed_m_s: f32,
}

/// What is to be done, by its step and then in the order in which it was planned.
#[derive(Default)]
pub(crate) struct Agenda {
    deeds: BTreeMap<(u64, u64), Deed>,
    planned: u64,
    /// How many pieces its deeds will add.
    pub(crate) pieces: usize,
}

impl Agenda {
    pub(crate) fn plan(&mut self, step: u64, deed: Deed) {
        self.pieces += deed.pieces().map_or(0, |pieces| pieces.0);
        self.deeds.insert((step, self.planned), deed);
        self.planned += 1;
    }

    /// Takes out the next deed that is due by `step`.
    pub(crate) fn next_due(&mut self, step: u64) -> Option<Deed> {
        let deed = self.deeds.first_entry().filter(|first| first.key().0 <= step)?.remove();
        self.pieces -= deed.pieces().map_or(0, |pieces| pieces.0);
        Some(deed)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (u64, &Deed)> {
        self.deeds.iter().map(|(&(step, _), deed)| (step, deed))
    }
}

#[derive(Default)]
pub(crate) struct Entities {
    pub(crate) world: hecs::World,
    pub(crate) agenda: Agenda,
    pub(crate) names: Names,
    pub(crate) materials: Materials,
    pub(crate) fixtures: HashMap<u32, Entity>,
    /// By name, which a piece keeps after its end until something else is given it.
    pub(crate) trails: HashMap<String, Entity>,
    /// The members whose gas lines have not been cut.
    pub(crate) gas_lines: HashSet<MemberId>,
    /// The members that the report follows.
    pub(crate) watched: BTreeSet<MemberId>,
    /// By building, what was done to it before it was added.
    pub(crate) preparations: HashMap<u32, Preparation>,
    /// How many members all buildings were built with.
    pub(crate) members: usize,
}

impl Entities {
    pub(crate) fn mover(&mut self, fixture: u32) -> Option<&mut Mover> {
        self.world.query_one_mut::<&mut Mover>(*self.fixtures.get(&fixture)?).ok()
    }

    /// Gives a name, taking it from whatever had it.
    pub(crate) fn name(&mut self, name: &str, bearer: Bearer) {
        self.free_name(name);
        self.names.give(name, bearer);
    }

    /// Takes a name from the piece that has it, if one does.
    pub(crate) fn free_name(&mut self, name: &str) {
        if let Some(before) = self.trails.remove(name) {
            _ = self.world.despawn(before);
            self.names.bearer(name).into_iter().for_each(|bearer| self.names.forget(bearer));
        }
    }

    /// Names a piece, and has the report follow it.
    pub(crate) fn follow(&mut self, trail: Trail) {
        self.name(&trail.name, Bearer::Thing(Thing::Piece(trail.id)));
        self.trails.insert(trail.name.clone(), self.world.spawn((trail,)));
    }

    pub(crate) fn trail(&mut self, id: PieceId) -> Option<&mut Trail> {
        let entity = *self.trails.get(&*self.names.of(Bearer::Thing(Thing::Piece(id)))?)?;
        self.world.query_one_mut::<&mut Trail>(entity).ok()
    }
}
