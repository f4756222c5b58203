//! Decides whether each light piece that has stopped freezes, slides on, or falls into a hole.

use glam::{Vec2, Vec3Swizzles};
use rubble_jobs::{Gathered, Pool};
use rubble_rigid::Motion;

use super::constants::{HIT_M_S, MAX_LOOK_STEPS, MAX_TRIES, SEARCH_M, SNAP_M};
use super::flight::Flyer;
use super::landing::landing;
use super::look::look;
use super::surfaces::Surfaces;
use crate::change::{Change, Landing};
use crate::geometry::{Cuboid, Plane};
use crate::pieces::{Flight, Rubble};
use crate::{GRAVITY_M_S2, PieceId, STEP_S};

const PIECES_PER_CHUNK: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Next {
    Lie(Landing),
    GoOn(Flight),
}

/// The pieces that have stopped in one step.
#[derive(Debug, Default)]
pub(super) struct Stopped {
    /// Each with its row.
    flyers: Vec<(usize, Flyer)>,
    /// The corners in the ground plan of those whose turn it is.
    plans: Vec<[Vec2; 2]>,
    next: Gathered<(PieceId, Next)>,
}

impl Stopped {
    /// Takes all light pieces, in the order of their rows. Of those that have stopped over each other only the lowest
    /// has its turn in this step, so no answer depends on another, and they are found in parallel.
    pub(super) fn run<'a>(&mut self, all: impl Iterator<Item = &'a Flyer>, surfaces: &Surfaces<'_>, pool: &Pool) {
        let (Self { flyers, plans, next }, rubble) = (self, surfaces.query.rubble);
        flyers.clear();
        plans.clear();
        let stopped = (rubble.loose()..).zip(all).filter(|(_, flyer)| flyer.has_stopped && flyer.flight.may_rest);
        flyers.extend(stopped.map(|(row, &flyer)| (row, flyer)));
        flyers.sort_unstable_by(|a, b| a.1.pose.position.y.total_cmp(&b.1.pose.position.y).then(a.0.cmp(&b.0)));
        flyers.retain(|(_, flyer)| {
            let half = Cuboid { pose: flyer.pose, half: flyer.flight.half }.bounds().xz();
            let [low, high] = [-half, half].map(|corner| flyer.pose.position.xz() + corner);
            let is_free = !plans.iter().any(|other| (low.cmplt(other[1]) & high.cmpgt(other[0])).all());
            plans.extend(is_free.then_some([low, high]));
            is_free
        });
        pool.gather(flyers.len(), PIECES_PER_CHUNK, next, |range, next| {
            next.extend(flyers[range].iter().map(|(row, flyer)| (rubble.id[*row], decide(*row, flyer, surfaces))));
        });
    }

    pub(super) fn list(&self, rubble: &Rubble, changes: &mut Vec<Change>) {
        let is_still = |row: usize| rubble.motion[row].velocity.length_squared() < HIT_M_S * HIT_M_S;
        changes.extend(self.next.iter().filter(|next| rubble.light_row(next.0).is_some_and(is_still)).map(
            |&(id, next)| match next {
                Next::Lie(landing) => Change::Lay(id, landing),
                Next::GoOn(flight) => Change::Relaunch(id, flight),
            },
        ));
    }
}

fn decide(row: usize, &Flyer { pose, flight, .. }: &Flyer, surfaces: &Surfaces<'_>) -> Next {
    // Others may have frozen here since its last look, and made it too steep.
    let mut anew = Flyer::new(pose, Motion::default(), flight);
    look(&mut anew, row, surfaces);
    let Flight { floor, friction, on, sliding_steps, tries, .. } = anew.flight;
    let is_steep = on.is_none() && floor.normal.xz().length() > friction * floor.normal.y;
    let slide = Next::GoOn(Flight { sliding_steps: sliding_steps.saturating_add(1), tries: 0, ..anew.flight });
    if is_steep && tries == 0 {
        return slide;
    }
    let landing = landing(row, pose, &flight, surfaces);
    let drop_m = landing.map_or(SEARCH_M, |landing| pose.position.y - landing.pose.position.y);
    match landing.filter(|_| drop_m <= SNAP_M || tries >= MAX_TRIES) {
        // Another has filled the hole that it fell into.
        Some(_) if is_steep && drop_m < -SNAP_M => slide,
        Some(landing) => Next::Lie(landing),
        // It is over a hole that is too narrow for the heights of the pile to show.
        None => {
            let bottom = pose.position.with_y(flight.floor.y_at(pose.position.xz()) - drop_m);
            let steps_left = MAX_LOOK_STEPS.saturating_add(((2.0 * drop_m / GRAVITY_M_S2).sqrt() / STEP_S) as u8);
            let floor = Plane::through(bottom, flight.floor.normal);
            Next::GoOn(Flight { floor, steps_left, tries: tries.saturating_add(1), ..flight })
        }
    }
}
