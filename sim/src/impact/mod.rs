//! Hits, and what gives way under them.
//!
//! PhysX stops a body dead against anything fixed or far heavier. Each hit is then tried on everything that took it:
//! the members, the pieces, the friction under a frozen piece. The weakest gives way at the force that it could carry,
//! and the momentum beyond that is given back to the bodies.

mod check;
mod constants;
mod hit;
mod strength;
#[cfg(test)]
mod tests;

use glam::Vec3;
use rubble_jobs::{Gathered, Pool};
use rubble_rigid::{Contact, Motion};

use self::check::CheckResult;
use self::constants::GIVE_WAY_SHARE;
use self::hit::{FailureCheck, Hit, HitForce};
use crate::change::Impact;
use crate::pieces::Rubble;
use crate::statics::{AppliedLoads, ImpactLoad, LoadGraph, LoadGraphs, Mode, PointLoad};
use crate::structure::Structure;
use crate::support::Supports;
use crate::{MemberId, PieceId, Rules, STEP_S, ShapeKey, Slots};

const CONTACTS_PER_CHUNK: usize = 128;
const CHECKS_PER_CHUNK: usize = 4;

/// What a step's budget lets give way under a hit.
#[derive(Clone, Copy, Debug)]
pub struct ImpactLimits {
    /// Pieces shorter than this do not break further, though they can be crushed.
    pub shortest_breaking_m: f32,
    /// Whether hits can move or break frozen pieces.
    pub frozen_yield: bool,
}

/// What hits are judged against.
#[derive(Clone, Copy)]
pub struct ImpactContext<'a> {
    /// The pieces, just after PhysX's step.
    pub rubble: &'a Rubble,
    /// The buildings and fixtures.
    pub structure: &'a Structure,
    /// Their load graphs.
    pub graphs: &'a Slots<LoadGraph>,
    /// The support graph.
    pub supports: &'a Supports,
    /// The simulation's thresholds.
    pub rules: &'a Rules,
    /// Whether standing members feel the rubble.
    pub loads_structure: bool,
    /// What the step's budget lets give way.
    pub limits: ImpactLimits,
    /// The step that is running.
    pub step: u64,
}

/// A member or piece that a hit broke.
#[derive(Clone, Copy, Debug)]
pub struct Break {
    /// What broke.
    pub key: ShapeKey,
    /// Where it was hit hardest, in its own frame.
    pub at: Vec3,
    /// How it gave way.
    pub mode: Mode,
    /// How many times harder the hit was than it could bear.
    pub severity: f32,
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
    pub impact_loads: Vec<(u32, ImpactLoad)>,
    /// The downward force that each struck member took.
    pub downward_n: Vec<(MemberId, f32)>,
}

/// The impact job.
#[derive(Debug, Default)]
pub struct Impacts {
    found: Gathered<Hit>,
    hits: Vec<Hit>,
    /// Sorted by their failure checks.
    hit_forces: Vec<HitForce>,
    /// The runs of hit forces that share one failure check.
    runs: Vec<std::ops::Range<usize>>,
    results: Gathered<CheckResult>,
    stack: Vec<(PieceId, f32)>,
    /// By loose row: the impulse of all its hits, and the part that was not carried.
    impulses: Vec<(f32, f32)>,
    /// What the last run decided.
    pub outcome: Outcome,
}

impl Impacts {
    /// Finds the hits among a step's contacts and judges them.
    pub fn run(&mut self, contacts: &[Contact], context: &ImpactContext<'_>, pool: &Pool) {
        pool.gather(contacts.len(), CONTACTS_PER_CHUNK, &mut self.found, |range, hits| {
            hits.extend(contacts[range].iter().filter_map(|contact| Hit::new(contact, context)));
        });
        self.hits.clear();
        self.hits.extend(self.found.iter());
        self.hits.sort_unstable_by_key(|hit| hit.keys.map(ShapeKey::tag));
        self.hit_forces.clear();
        for (index, hit) in self.hits.iter().enumerate() {
            hit.distribute(index, context, &mut self.stack, &mut self.hit_forces);
        }
        self.hit_forces.sort_unstable_by_key(|hit_force| (hit_force.check, hit_force.order));
        self.runs.clear();
        for run in self.hit_forces.chunk_by(|a, b| a.check == b.check) {
            let start = self.runs.last().map_or(0, |run| run.end);
            self.runs.push(start..start + run.len());
        }
        pool.gather(self.runs.len(), CHECKS_PER_CHUNK, &mut self.results, |range, results| {
            results.extend(self.runs[range].iter().map(|run| CheckResult::new(&self.hit_forces[run.clone()], context)));
        });

        for (run, result) in self.runs.iter().zip(self.results.iter()) {
            self.hit_forces[run.clone()]
                .iter()
                .for_each(|hit_force| self.hits[hit_force.hit].limit(hit_force, result.carried));
        }
        self.conclude(context);
    }

    fn conclude(&mut self, context: &ImpactContext<'_>) {
        let Self { hits, hit_forces, runs, results, impulses, outcome, .. } = self;
        let rubble = context.rubble;
        outcome.clear();
        impulses.clear();
        impulses.resize(rubble.loose(), (0.0, 0.0));
        for hit in hits.iter() {
            let force_n = hit.impulse_n_s * hit.carried() / STEP_S;
            // Something that gave way at once carried next to nothing, and was hit all the same.
            if hit.impulse_n_s / STEP_S >= context.rules.impact_event_n {
                let Hit { keys, point, normal, closing_m_s, .. } = *hit;
                outcome.impacts.push(Impact { keys, point, force_n: normal * force_n, speed_m_s: closing_m_s });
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

        for (run, result) in runs.iter().zip(results.iter()) {
            let hit_forces = &hit_forces[run.clone()];
            let borne = |hit_force: &HitForce| hit_force.force_n * hits[hit_force.hit].carried();
            let (dealt_n, borne_n) = hit_forces.iter().fold((0.0, 0.0), |sum, hit_force| {
                (sum.0 + hit_force.force_n.length(), sum.1 + hit_force.force_n.length() * hits[hit_force.hit].carried())
            });
            let gives = result.carried < 1.0 && borne_n >= GIVE_WAY_SHARE * result.carried * dealt_n;
            let broken =
                |key: ShapeKey| Break { key, at: result.at, mode: result.mode, severity: result.carried.recip() };
            match hit_forces[0].check {
                FailureCheck::Member(id) => {
                    let place = context.structure.member(id).place;
                    let impact_load =
                        |load: PointLoad, source| (id.building, ImpactLoad { load, place, step: context.step, source });
                    let scale = if gives { result.carried * dealt_n / borne_n } else { 1.0 }.min(1.0);
                    outcome
                        .downward_n
                        .push((id, scale * hit_forces.iter().map(|hit_force| -borne(hit_force).y).sum::<f32>()));
                    if gives {
                        outcome.breaks.push(broken(ShapeKey::Member(id)));
                        outcome.impact_loads.extend(result.passed.iter().map(|&load| impact_load(load, None)));
                    } else if result.worth_a_wave {
                        outcome.impact_loads.extend(hit_forces.iter().filter_map(|hit_force| {
                            let hit = &hits[hit_force.hit];
                            let source = hit
                                .slowed(rubble)
                                .map(|row| lost(row, hit.impulse_n_s * hit.carried() * hit_force.share));
                            Some(impact_load(
                                HitForce { force_n: borne(hit_force), ..*hit_force }.on_member(id, context)?,
                                source,
                            ))
                        }));
                    }
                }
                FailureCheck::Break(id) if gives => outcome.breaks.push(broken(ShapeKey::Piece(id))),
                FailureCheck::Crush(id) if gives => outcome.crushes.push(id),
                FailureCheck::Dislodge(id) if gives => outcome.thaws.push(id),
                _ => {}
            }
        }
    }
}

impl Outcome {
    /// Hands the forces that members bore to statics, for their peak loads and for the next load waves.
    pub fn load_members(&self, structure: &Structure, applied_loads: &mut AppliedLoads, graphs: &mut LoadGraphs) {
        for &(id, down_n) in &self.downward_n {
            applied_loads.note_impact(id, structure.member(id), down_n);
        }
        for &(building, load) in &self.impact_loads {
            graphs.graphs[building].add_impact_load(load);
            graphs.wake(building);
        }
    }

    fn clear(&mut self) {
        self.impacts.clear();
        self.breaks.clear();
        self.crushes.clear();
        self.thaws.clear();
        self.refunds.clear();
        self.impact_loads.clear();
        self.downward_n.clear();
    }
}
