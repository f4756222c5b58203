//! Hits, and what gives way under them.
//!
//! PhysX stops a body dead against anything fixed or far heavier. Each hit is then tried on everything that took it:
//! the members, the pieces, the friction under a frozen piece. The weakest gives way at the force that it could carry,
//! and the momentum beyond that is given back to the bodies.

mod hit;
mod strength;
mod trial;

pub use strength::crushing_force_n;

use glam::Vec3;
use rubble_jobs::{Gathered, Pool};
use rubble_physx::{Contact, Motion};

use self::hit::{Blow, Hit, Test};
use self::trial::Trial;
use crate::load::{Knock, LoadGraph, Mode, PointLoad};
use crate::rubble::Rubble;
use crate::structure::Structure;
use crate::weight::Supports;
use crate::{MemberId, PieceId, Rules, STEP_S, Slots, Thing};

const CONTACTS_PER_CHUNK: usize = 128;
const TRIALS_PER_CHUNK: usize = 4;
/// Something gives way if, once weaker things have, it still gets this share of what it can carry.
const NEARLY: f32 = 0.9;

/// What hits are judged against.
#[derive(Clone, Copy)]
pub struct Arena<'a> {
    /// The pieces, just after PhysX's step.
    pub rubble: &'a Rubble,
    /// The buildings.
    pub structure: &'a Structure,
    /// Their load graphs.
    pub graphs: &'a Slots<LoadGraph>,
    /// The support graph.
    pub supports: &'a Supports,
    /// The thresholds.
    pub rules: &'a Rules,
    /// Whether standing members feel the rubble.
    pub loads_structure: bool,
    /// Pieces shorter than this do not break further, though they can be crushed.
    pub shortest_breaking_m: f32,
    /// Whether hits can move or break frozen pieces.
    pub frozen_yield: bool,
    /// The step that is running.
    pub step: u64,
}

/// A member or piece that a hit broke.
#[derive(Clone, Copy, Debug)]
pub struct Break {
    /// What broke.
    pub thing: Thing,
    /// Where it was hit hardest, in its own frame.
    pub at: Vec3,
    /// How it gave way.
    pub mode: Mode,
    /// How many times harder the hit was than it could bear.
    pub severity: f32,
}

/// A hit, as the game is told of it.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// What met.
    pub things: [Thing; 2],
    /// Where.
    pub point: Vec3,
    /// The force on the first that was really carried, over one step.
    pub force_n: Vec3,
    /// How fast they closed.
    pub speed_m_s: f32,
}

/// What a step's hits come to. The runtime carries it out; the next run replaces it.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The hits that are hard enough to tell of.
    pub impacts: Vec<Impact>,
    /// What breaks.
    pub breaks: Vec<Break>,
    /// Fragments that are crushed.
    pub crushes: Vec<PieceId>,
    /// Frozen pieces that are knocked loose.
    pub thaws: Vec<PieceId>,
    /// Motion to give back to pieces.
    pub refunds: Vec<(PieceId, Motion)>,
    /// Forces for the next load wave, each with its building.
    pub knocks: Vec<(u32, Knock)>,
    /// The downward force that each struck member took.
    pub downward_n: Vec<(MemberId, f32)>,
}

/// The impact job.
#[derive(Debug, Default)]
pub struct Impacts {
    found: Gathered<Hit>,
    hits: Vec<Hit>,
    /// Sorted by what they test.
    blows: Vec<Blow>,
    /// The runs of blows that test one thing.
    runs: Vec<std::ops::Range<usize>>,
    trials: Gathered<Trial>,
    stack: Vec<(PieceId, f32)>,
    /// By loose row: the impulse of all its hits, and the part that was not carried.
    impulses: Vec<(f32, f32)>,
    /// What the last run decided.
    pub outcome: Outcome,
}

impl Impacts {
    /// Finds the hits among a step's contacts and judges them.
    pub fn run(&mut self, contacts: &[Contact], arena: &Arena<'_>, pool: &Pool) {
        pool.gather(contacts.len(), CONTACTS_PER_CHUNK, &mut self.found, |range, hits| {
            hits.extend(contacts[range].iter().filter_map(|contact| Hit::new(contact, arena)));
        });
        self.hits.clear();
        self.hits.extend(self.found.iter());
        self.hits.sort_unstable_by_key(|hit| hit.things.map(Thing::tag));
        self.blows.clear();
        for (index, hit) in self.hits.iter().enumerate() {
            hit.deal(index, arena, &mut self.stack, &mut self.blows);
        }
        self.blows.sort_unstable_by_key(|blow| (blow.test, blow.order));
        self.runs.clear();
        for run in self.blows.chunk_by(|a, b| a.test == b.test) {
            let start = self.runs.last().map_or(0, |run| run.end);
            self.runs.push(start..start + run.len());
        }
        pool.gather(self.runs.len(), TRIALS_PER_CHUNK, &mut self.trials, |range, trials| {
            trials.extend(self.runs[range].iter().map(|run| Trial::new(&self.blows[run.clone()], arena)));
        });

        for (run, trial) in self.runs.iter().zip(self.trials.iter()) {
            self.blows[run.clone()].iter().for_each(|blow| self.hits[blow.hit].limit(blow, trial.carried));
        }
        self.conclude(arena);
    }

    fn conclude(&mut self, arena: &Arena<'_>) {
        let Self { hits, blows, runs, trials, impulses, outcome, .. } = self;
        let rubble = arena.rubble;
        outcome.clear();
        impulses.clear();
        impulses.resize(rubble.loose(), (0.0, 0.0));
        for hit in hits.iter() {
            let force_n = hit.impulse_n_s * hit.carried() / STEP_S;
            // Something that gave way at once carried next to nothing, and was hit all the same.
            if hit.impulse_n_s / STEP_S >= arena.rules.impact_event_n {
                let Hit { things, point, normal, closing_m_s, .. } = *hit;
                outcome.impacts.push(Impact { things, point, force_n: normal * force_n, speed_m_s: closing_m_s });
            }
            for row in hit.loose_rows(rubble) {
                impulses[row].0 += hit.impulse_n_s;
                impulses[row].1 += hit.impulse_n_s * (1.0 - hit.carried());
            }
        }
        let lost = |row: usize, impulse_n_s: f32| {
            let (before, after, share) = (rubble.last_motion[row], rubble.motion[row], impulse_n_s / impulses[row].0);
            (
                rubble.id[row],
                Motion { velocity: before.velocity - after.velocity, spin: before.spin - after.spin }.scaled(share),
            )
        };
        let owed = impulses.iter().enumerate().filter(|(_, impulse)| impulse.1 > 0.0);
        outcome.refunds.extend(owed.map(|(row, impulse)| lost(row, impulse.1)));

        for (run, trial) in runs.iter().zip(trials.iter()) {
            let blows = &blows[run.clone()];
            let borne = |blow: &Blow| blow.force * hits[blow.hit].carried();
            let (dealt_n, borne_n) = blows.iter().fold((0.0, 0.0), |sum, blow| {
                (sum.0 + blow.force.length(), sum.1 + blow.force.length() * hits[blow.hit].carried())
            });
            let gives = trial.carried < 1.0 && borne_n >= NEARLY * trial.carried * dealt_n;
            let broken =
                |thing: Thing| Break { thing, at: trial.at, mode: trial.mode, severity: trial.carried.recip() };
            match blows[0].test {
                Test::Member(id) => {
                    let place = arena.structure.member(id).place;
                    let knock =
                        |load: PointLoad, source| (id.building, Knock { load, place, step: arena.step, source });
                    let scale = if gives { trial.carried * dealt_n / borne_n } else { 1.0 }.min(1.0);
                    outcome.downward_n.push((id, scale * blows.iter().map(|blow| -borne(blow).y).sum::<f32>()));
                    if gives {
                        outcome.breaks.push(broken(Thing::Member(id)));
                        outcome.knocks.extend(trial.passed.iter().map(|&load| knock(load, None)));
                    } else if trial.worth_a_wave {
                        outcome.knocks.extend(blows.iter().filter_map(|blow| {
                            let hit = &hits[blow.hit];
                            let source =
                                hit.slowed(rubble).map(|row| lost(row, hit.impulse_n_s * hit.carried() * blow.share));
                            Some(knock(Blow { force: borne(blow), ..*blow }.on_member(id, arena)?, source))
                        }));
                    }
                }
                Test::Break(id) if gives => outcome.breaks.push(broken(Thing::Piece(id))),
                Test::Crush(id) if gives => outcome.crushes.push(id),
                Test::Dislodge(id) if gives => outcome.thaws.push(id),
                _ => {}
            }
        }
    }
}

impl Outcome {
    fn clear(&mut self) {
        self.impacts.clear();
        self.breaks.clear();
        self.crushes.clear();
        self.thaws.clear();
        self.refunds.clear();
        self.knocks.clear();
        self.downward_n.clear();
    }
}
