//! The components of buildings, fixtures, pieces and explosions.

use std::collections::{BTreeSet, HashSet};

use glam::{Quat, Vec3};
use rubble_rigid::Pose;
use rubble_sim::character::Walker;
use rubble_sim::pieces::ledger::Fate;
use rubble_sim::{PieceId, STEP_S};

use crate::limits::{POSITION_M, SPEED_M_S};
use crate::spec::{Course, Gait};

/// A building's index in the structure.
pub(crate) struct BuildingIndex(pub(crate) u32);

/// The members of a building whose gas lines have not been cut.
#[derive(Default)]
pub(crate) struct GasLines(pub(crate) HashSet<u32>);

/// The members of a building that the report follows.
#[derive(Default)]
pub(crate) struct Watched(pub(crate) BTreeSet<u32>);

/// A fixture's index in the structure.
pub(crate) struct FixtureIndex(pub(crate) u32);

/// How a fixture moves, and what it weighs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mover {
    pub(crate) velocity: Vec3,
    pub(crate) course: Course,
    /// Where it is being driven, and in how many steps.
    pub(crate) goal: Option<(Pose, u32)>,
    pub(crate) mass_kg: Option<f32>,
    /// If it is a character.
    pub(crate) walker: Option<(Gait, Walker)>,
    /// Whether it had more than its strength on it in the last step.
    pub(crate) is_crushed: bool,
}

impl Mover {
    /// Ends its own course, and sets where it is to be after the next step.
    pub(crate) fn take_over(&mut self, goal: Option<Pose>) {
        (self.course, self.goal) = (Course { from: 0, until: 0 }, goal.map(|goal| (goal, 1)));
        if let Some((_, walker)) = &mut self.walker {
            (walker.drift, walker.ground) = (Vec3::ZERO, None);
        }
    }

    /// Where it gets to in `step`.
    pub(crate) fn next_pose(&mut self, from: Pose, step: u64) -> Pose {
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

/// The piece that an entity is, or was.
pub(crate) struct PieceRef(pub(crate) PieceId);

/// Marks a piece as the game's own, which is never retired.
pub(crate) struct Prop;

/// What a named piece has been through. It outlives the piece, until the name is given to something else.
#[derive(Clone, Debug)]
pub(crate) struct PieceHistory {
    pub(crate) name: String,
    pub(crate) fate: Option<Fate>,
    pub(crate) center: Vec3,
    pub(crate) peak_speed_m_s: f32,
}

/// A real explosion that may still explain rising pieces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecentExplosion {
    pub(crate) center: Vec3,
    pub(crate) reach_m: f32,
    pub(crate) step: u64,
}
