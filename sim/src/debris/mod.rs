//! Light pieces: rubble that our own kernel moves, at a small part of the cost of a body in the physics engine.
//!
//! A light piece meets what is fixed, frozen or slow, and no other light piece. Every few steps it takes a `look` at the
//! `surfaces` near it, and sums them up as two planes. Its `flight` against those is SIMD. Once it has `stopped`, its `landing`
//! is found exactly, and it freezes there. From then on it is a frozen piece like any other, on which the next one lands,
//! but for having no actor until `actors` finds a body near it.

mod actors;
mod constants;
mod flight;
mod landing;
mod lanes;
mod look;
mod pile;
mod stopped;
mod surfaces;

pub use actors::Actors;

use glam::Vec3;
use rubble_jobs::{Gathered, Pool};
use rubble_rigid::Contact;

use self::constants::HIT_M_S;
use self::flight::{Flyer, fly};
use self::stopped::Stopped;
use self::surfaces::{Bodies, Surfaces};
use crate::change::Change;

use crate::pieces::Rubble;
use crate::query::SceneQuery;
use crate::{PieceId, Rules, ShapeKey};

const ROWS_PER_CHUNK: usize = 64;

/// The job that moves the light pieces.
#[derive(Debug, Default)]
pub struct Debris {
    bodies: Bodies,
    /// The light pieces after the step, in the order of their rows.
    flyers: Gathered<Flyer>,
    stopped: Stopped,
    /// The members that fell whole and have now landed hard, each with the place of the hit in its own frame.
    pub cracked: Vec<(PieceId, Vec3)>,
}

impl Debris {
    /// Works out the step of every light piece. It changes no column, so the solver may run meanwhile.
    pub fn run(&mut self, query: &SceneQuery<'_>, pool: &Pool) {
        let rubble = query.rubble;
        if rubble.moving() > rubble.loose() {
            self.bodies.list(rubble);
        }
        let surfaces = Surfaces { query: *query, bodies: &self.bodies };
        pool.gather(rubble.moving() - rubble.loose(), ROWS_PER_CHUNK, &mut self.flyers, |range, flyers| {
            flyers.extend(range.map(|index| rubble.loose() + index).map(|row| {
                let mut flyer = Flyer::new(rubble.pose[row], rubble.motion[row], rubble.flight[row]);
                if flyer.flight.steps_left == 0 {
                    look::look(&mut flyer, row, &surfaces);
                }
                flyer.flight.steps_left = flyer.flight.steps_left.saturating_sub(1);
                flyer
            }));
            fly(flyers);
        });
        self.stopped.run(self.flyers.iter(), &surfaces, pool);
    }

    /// Copies that step into the columns, whose rows have not moved since, and adds its hard landings to `contacts`.
    pub fn read_back(&mut self, rubble: &mut Rubble, rules: &Rules, contacts: &mut Vec<Contact>) {
        for (row, flyer) in (rubble.loose()..).zip(self.flyers.iter()) {
            let (&Flyer { pose, motion, flight, landing_m_s, .. }, id) = (flyer, rubble.id[row]);
            (rubble.last_pose[row], rubble.last_motion[row]) = (rubble.pose[row], rubble.motion[row]);
            (rubble.pose[row], rubble.center[row], rubble.flight[row]) = (pose, pose.position, flight);
            rubble.set_motion(row, motion);
            rubble.loose_steps[row] = rubble.loose_steps[row].saturating_add(1);

            rubble.body_requests.extend(flyer.wants_body.then_some(id));
            if landing_m_s <= HIT_M_S {
                continue;
            }
            if flight.on.is_some() {
                // What it hit may give way, and it has yet to see what lies beyond.
                rubble.flight[row].steps_left = 0;
            }
            let (normal, from) = (flight.floor.normal, rubble.last_pose[row].position);
            let point = from - normal * flight.floor.height(from);
            if landing_m_s > rules.fracture_m_s && rubble.whole_of[row] > 0 {
                self.cracked.push((id, rubble.last_pose[row].to_inner(point).clamp(-flight.half, flight.half)));
            }
            let (own, impulse_n_s) = (ShapeKey::Piece(id).tag(), rubble.mass_kg[row] * landing_m_s);
            contacts.extend(flight.on.map(ShapeKey::tag).map(|on| {
                let (tags, normal) = if own < on { ([own, on], normal) } else { ([on, own], -normal) };
                Contact { tags, point, normal, impulse_n_s, depth_m: 0.0, low: point, high: point, is_tie: false }
            }));
        }
    }

    /// Lists what becomes of the pieces that have stopped, but for those that something has since set going again.
    pub fn list_stopped(&self, rubble: &Rubble, changes: &mut Vec<Change>) {
        self.stopped.list(rubble, changes);
    }
}
