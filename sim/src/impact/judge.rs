//! Finds the hits among a step's solved contacts, and decides what they have broken, crushed or knocked loose.

use std::ops::Range;

use glam::Vec3;
use rubble_jobs::{Gathered, Pool};
use rubble_rigid::{Contact, Motion};

use super::ImpactContext;
use super::breakaway::{Breakaway, Kick};
use super::caps::{Cap, Caps};
use super::check::{CheckResult, hardest, most_utilization};
use super::constants::{BURST_SHARE, NEGLIGIBLE_UTILIZATION, SURE_UTILIZATION, YIELDED_SHARE};
use super::hit::{FailureCheck, Hit, HitForce, Pair, Punch};
use crate::change::{Change, Impact, Notice};
use crate::pieces::rest::FALLING_M_S;
use crate::statics::{AppliedLoads, ImpactLoad, LoadGraphs, Mode, PointLoad};
use crate::structure::{BodyRef, Structure};
use crate::support::Supports;
use crate::{GRAVITY_M_S2, MemberId, PieceId, Place, STEP_S, ShapeKey};

const CONTACTS_PER_CHUNK: usize = 128;
const CHECKS_PER_CHUNK: usize = 4;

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
    /// What takes it back out of the thing that it broke against, which the capped contact let it into.
    pub shift: Vec3,
    /// If it shattered, the direction of the hit times the speed at which fragments fly out across that.
    pub burst: Vec3,
    /// The fast piece that goes through it, if it is a standing member.
    pub punch: Option<Punch>,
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
    /// Frozen pieces that are knocked loose, each with the motion that the hit gave it.
    pub dislodged: Vec<(PieceId, Motion)>,
    /// Light pieces that went on through what they broke, each with the motion that it keeps.
    pub kept: Vec<(PieceId, Motion)>,
    /// Members of sections that are being driven into something, each with the damage that it now has.
    pub worn: Vec<(MemberId, f32)>,
    /// Resting pieces that a body has gone into, because the floor under them gave way.
    pub intruded: Vec<PieceId>,
    /// What is left of the hits that tore members away, for those members once they have detached.
    pub kicks: Vec<Kick>,
    /// Forces for the next load wave, each with its building.
    pub impact_loads: Vec<(u32, ImpactLoad)>,
    /// The downward force that each struck member took.
    pub downward_n: Vec<(MemberId, f32)>,
}

/// A hit, as the solver left it.
#[derive(Clone, Copy, Debug)]
struct Solved {
    hit: Hit,
    impulse_n_s: f32,
    /// Its cap, if it reached that.
    yielded: Option<Cap>,
    /// Whether a section is being driven into it at speed.
    is_driven: bool,
}

/// A force of the hit with this index, and the share of the hit that it is: less than all if it came through a pile.
type Borne = (HitForce, usize, f32);

/// The impact job.
#[derive(Debug, Default)]
pub struct Impacts {
    caps: Vec<Cap>,
    breakaways: Vec<Breakaway>,
    found: Gathered<Solved>,
    hits: Vec<Solved>,
    /// Sorted by their failure checks, each with its place before the sort.
    borne: Vec<(Borne, usize)>,
    /// The forces of `borne` alone.
    hit_forces: Vec<HitForce>,
    /// The runs of forces that share one failure check.
    runs: Vec<Range<usize>>,
    results: Gathered<Option<CheckResult>>,
    stack: Vec<(PieceId, f32, u32)>,
    /// What the last run decided.
    pub outcome: Outcome,
}

impl Solved {
    fn new(contact: &Contact, caps: &[Cap], context: &ImpactContext<'_>) -> Option<Self> {
        if contact.impulse_n_s <= 0.0 || contact.is_tie {
            return None;
        }
        let (pair, Contact { point, normal, .. }) = (Pair::new(contact.tags, context)?, *contact);
        let cap = caps.binary_search_by_key(&contact.tags, |cap| cap.tags).ok().map(|index| caps[index]);
        let yielded = cap.filter(|cap| contact.impulse_n_s >= YIELDED_SHARE * cap.impulse_n_s);
        let closing_m_s = -pair.velocity_at(context, |row| !context.rubble.is_calm(row))(point).dot(normal);
        let hit = Hit { pair, point, normal, closing_m_s, spread_m: (contact.high - contact.low).max_element() };
        let is_driven = cap.is_some_and(|cap| cap.is_driven);
        if yielded.is_some() || is_driven {
            return Some(Self { hit, impulse_n_s: contact.impulse_n_s, yielded, is_driven });
        }
        // The solver's impulse says how a body's hits shared its momentum. It also holds this step's weight, which is
        // counted as resting load, and depenetration, which the closing speed bounds.
        let heavier_kg = Some(pair.striking_kg).filter(|kg| kg.is_finite()).unwrap_or(0.0);
        let of_motion = closing_m_s / (closing_m_s + GRAVITY_M_S2 * STEP_S * normal.y.abs());
        let impulse_n_s = (contact.impulse_n_s * of_motion).min(heavier_kg * closing_m_s);
        (closing_m_s > context.rules.hit_m_s).then_some(Self { hit, impulse_n_s, yielded, is_driven })
    }

    /// Gives `bear` the force on everything that took the hit, with the share of the hit that it is.
    fn distribute(
        &self,
        context: &ImpactContext<'_>,
        supports: &Supports,
        stack: &mut Vec<(PieceId, f32, u32)>,
        mut bear: impl FnMut(HitForce, f32),
    ) {
        let (Self { hit, impulse_n_s, yielded, .. }, rubble) = (*self, context.rubble);
        let mut unseen = yielded.map(|cap| cap.weakest);
        let mut bear_seen = |hit_force: HitForce, share: f32| {
            unseen.take_if(|weakest| weakest.check == hit_force.check);
            bear(hit_force, share);
        };
        for side in 0..2 {
            hit.checks(side, context).for_each(|check| bear_seen(hit.force(side, check, impulse_n_s), 1.0));
            let BodyRef::Piece(id, row) = hit.pair.body_refs[side] else { continue };
            // What a resting piece did not take up as motion goes on down through its support contacts.
            let direct = hit.force(side, FailureCheck::Dislodge(id), impulse_n_s);
            let gained_m_s = (context.motions[row].velocity.y - rubble.rise[row]).max(0.0);
            let down_n = -direct.force_n.y - rubble.mass_kg[row] * gained_m_s / STEP_S;
            if down_n > 0.0 && context.motions[row].velocity.y > -FALLING_M_S {
                supports.spread(id, stack, |member, point, share| {
                    if context.bears(member) {
                        let (check, force_n) = (FailureCheck::Member(member), Vec3::NEG_Y * down_n * share);
                        bear_seen(
                            HitForce { check, point, force_n, ..direct },
                            share * down_n / direct.force_n.length(),
                        );
                    }
                });
            }
        }
        if let Some(weakest) = unseen {
            bear(HitForce { force_n: weakest.force_n * impulse_n_s, ..weakest }, 1.0);
        }
    }

    /// The loose piece that the hit slowed most, and the motion that a `share` of the hit took from it.
    fn taken(&self, share: f32, context: &ImpactContext<'_>) -> Option<(PieceId, Motion)> {
        let (rubble, Hit { pair, point, normal, .. }) = (context.rubble, self.hit);
        let speed = |&(row, _): &(usize, f32)| context.motions[row].velocity.dot(normal).abs();
        let sides = pair.rows.into_iter().zip([-1.0, 1.0]).filter_map(|(row, sign)| Some((row?, sign)));
        let (row, sign) = sides.max_by(|a, b| speed(a).total_cmp(&speed(b)))?;
        let impulse_n_s = normal * (sign * self.impulse_n_s * share);
        let lever = point - context.poses[row].to_outer(rubble.local_center[row]);
        Some((rubble.id[row], rubble.response(row, impulse_n_s, lever.cross(impulse_n_s))))
    }
}

impl Impacts {
    /// Finds the hits among a step's contacts and judges them.
    pub fn run(
        &mut self,
        contacts: &[Contact],
        caps: &Caps,
        supports: &Supports,
        context: &ImpactContext<'_>,
        pool: &Pool,
    ) {
        caps.copy_to(&mut self.caps, &mut self.breakaways);
        pool.gather(contacts.len(), CONTACTS_PER_CHUNK, &mut self.found, |range, hits| {
            hits.extend(contacts[range].iter().filter_map(|contact| Solved::new(contact, &self.caps, context)));
        });
        self.hits.clear();
        self.hits.extend(self.found.iter());
        self.hits.sort_unstable_by_key(|solved| solved.hit.pair.keys.map(ShapeKey::tag));
        self.borne.clear();
        for (index, solved) in self.hits.iter().enumerate() {
            solved.distribute(context, supports, &mut self.stack, |hit_force, share| {
                self.borne.push(((hit_force, index, share), self.borne.len()));
            });
        }
        self.borne.sort_unstable_by_key(|&((hit_force, ..), order)| (hit_force.check, order));
        self.hit_forces.clear();
        self.hit_forces.extend(self.borne.iter().map(|((hit_force, ..), _)| hit_force));
        self.runs.clear();
        for run in self.hit_forces.chunk_by(|a, b| a.check == b.check) {
            let start = self.runs.last().map_or(0, |run| run.end);
            self.runs.push(start..start + run.len());
        }
        let mut results = std::mem::take(&mut self.results);
        pool.gather(self.runs.len(), CHECKS_PER_CHUNK, &mut results, |range, results| {
            results.extend(self.runs[range].iter().map(|run| {
                let hit_forces = &self.hit_forces[run.clone()];
                let is_safe = most_of_member(hit_forces, context).is_some_and(|most| most < SURE_UTILIZATION);
                (!is_safe || self.yielded(run).is_some()).then(|| CheckResult::new(hit_forces, context)).flatten()
            }));
        });

        let mut outcome = std::mem::take(&mut self.outcome);
        outcome.clear();
        for &Solved { hit, impulse_n_s, .. } in &self.hits {
            if impulse_n_s / STEP_S >= context.rules.impact_event_n {
                let (keys, force_n) = (hit.pair.keys, hit.normal * impulse_n_s / STEP_S);
                outcome.impacts.push(Impact { keys, point: hit.point, force_n, speed_m_s: hit.closing_m_s.max(0.0) });
            }
        }
        for (run, result) in self.runs.iter().zip(results.iter()) {
            self.conclude(run, result.as_ref(), context, &mut outcome);
        }
        self.break_away(contacts, context, &mut outcome);
        (self.results, self.outcome) = (results, outcome);
    }

    /// Carries out the breakaways whose strengths their hits reached.
    fn break_away(&self, contacts: &[Contact], context: &ImpactContext<'_>, outcome: &mut Outcome) {
        for breakaway in &self.breakaways {
            let impulse_n_s: f32 = contacts
                .iter()
                .filter(|contact| contact.tags == breakaway.tags)
                .map(|contact| contact.impulse_n_s)
                .sum();
            if impulse_n_s >= breakaway.strength_n_s {
                outcome.breaks.extend(breakaway.breaks());
                outcome.kicks.extend(breakaway.kick(impulse_n_s, context));
                outcome.intruded.extend(breakaway.resting_piece());
            }
        }
    }

    /// The most severe hit of a run that was capped by that run's own check, and reached the cap.
    fn yielded(&self, run: &Range<usize>) -> Option<(&Solved, Cap)> {
        let capped = self.borne[run.clone()].iter().filter_map(|&((hit_force, hit, _), _)| {
            Some((&self.hits[hit], self.hits[hit].yielded.filter(|cap| cap.weakest.check == hit_force.check)?))
        });
        capped.max_by(|a, b| a.1.severity.total_cmp(&b.1.severity))
    }

    fn conclude(
        &self,
        run: &Range<usize>,
        result: Option<&CheckResult>,
        context: &ImpactContext<'_>,
        outcome: &mut Outcome,
    ) {
        let (rubble, hit_forces, yielded) = (context.rubble, &self.hit_forces[run.clone()], self.yielded(run));
        let (check, hardest) = (hit_forces[0].check, &hit_forces[hardest(hit_forces)]);
        let limit = if matches!(check, FailureCheck::Member(_)) { SURE_UTILIZATION } else { 1.0 };
        let failed = result.filter(|result| yielded.is_some() || result.utilization > limit);
        let broken = |key: ShapeKey, at: Vec3, result: &CheckResult| {
            let own = yielded.filter(|(solved, cap)| {
                solved.hit.pair.keys[cap.side] == key && solved.hit.pair.rows[cap.side].is_some()
            });
            let shift = own.map_or(Vec3::ZERO, |(solved, cap)| {
                cap.weakest.force_n.normalize_or_zero() * solved.hit.intrusion_m(cap.separation_m, context)
            });
            let severity = yielded.map_or(0.0, |(_, cap)| cap.severity).max(result.utilization / result.spare);
            let burst =
                hardest.force_n.normalize_or_zero() * (BURST_SHARE * hardest.closing_m_s * f32::from(result.shatters));
            let punch = yielded.and_then(|(solved, cap)| {
                solved.hit.punch(cap.side, context).filter(|_| solved.hit.pair.keys[cap.side] == key)
            });
            Break { key, at, mode: result.mode, severity, shift, burst, punch }
        };
        match (check, failed) {
            (FailureCheck::Member(id), _) => {
                let place = context.structure.member(id).place;
                let impact_load = |load: PointLoad| (id.building, ImpactLoad { load, place, step: context.step });
                // Several hits in one step may each have had the whole cap, but it carried no more than it could.
                let carried = failed.map_or(1.0, |result| (result.spare / result.utilization).min(1.0));
                outcome
                    .downward_n
                    .push((id, carried * hit_forces.iter().map(|hit_force| -hit_force.force_n.y).sum::<f32>()));
                if let Some((result, load)) = failed.zip(hardest.on_member(id, context)) {
                    outcome.breaks.push(broken(ShapeKey::Member(id), load.at, result));
                    // A light piece's landing has no cap, so it keeps what the member did not carry.
                    let hits = self.borne[run.clone()].iter();
                    let kept =
                        hits.filter_map(|&((_, hit, share), _)| self.hits[hit].taken(share * (1.0 - carried), context));
                    outcome.kept.extend(kept.filter(|&(id, _)| rubble.light_row(id).is_some()));
                    let passed =
                        result.passed.iter().map(|&load| PointLoad { force_n: load.force_n * carried, ..load });
                    outcome.impact_loads.extend(passed.map(impact_load));
                    outcome
                        .intruded
                        .extend(yielded.and_then(|(solved, cap)| solved.hit.pair.body_refs[cap.side].piece()));
                } else if most_of_member(hit_forces, context).is_some_and(|most| most > NEGLIGIBLE_UTILIZATION) {
                    // A loose pile gives way, and so spreads one hit over many steps. Their shares add up.
                    let is_driven = self.borne[run.clone()].iter().any(|&((_, hit, _), _)| self.hits[hit].is_driven);
                    if let Some(result) = result.filter(|_| is_driven && place != Place::Standing) {
                        let damage = context.structure.member(id).damage;
                        outcome.worn.push((id, damage + (1.0 - damage) * result.utilization.min(1.0)));
                    }
                    let loads = hit_forces.iter().filter_map(|hit_force| hit_force.on_member(id, context));
                    outcome.impact_loads.extend(loads.map(impact_load));
                }
            }
            (FailureCheck::Break(id), Some(result)) => {
                let at = rubble.row(id).map(|row| context.poses[row].to_inner(hardest.point));
                outcome.breaks.extend(at.map(|at| broken(ShapeKey::Piece(id), at, result)));
            }
            (FailureCheck::Crush(id), Some(_)) => outcome.crushes.push(id),
            (FailureCheck::Dislodge(id), Some(_)) => {
                let Some(row) = rubble.row(id) else { return };
                // A contact that was not capped stopped the other body dead. The piece still gets no more than its share.
                let (mut impulse_n_s, mut twist) = (Vec3::ZERO, Vec3::ZERO);
                for &((hit_force, hit, _), _) in &self.borne[run.clone()] {
                    let hit = &self.hits[hit].hit;
                    let free_n_s = hit.stopping_n_s(hit.pair.body_refs.map(BodyRef::row), context);
                    let own_n_s =
                        (hit_force.force_n * STEP_S).clamp_length_max(free_n_s.max(0.0) / hit_forces.len() as f32);
                    (impulse_n_s, twist) =
                        (impulse_n_s + own_n_s, twist + (hit.point - rubble.center[row]).cross(own_n_s));
                }
                outcome.dislodged.push((id, rubble.response(row, impulse_n_s, twist)));
            }
            (_, None) => {}
        }
    }
}

/// For forces on a member, a cheap bound on the utilization that they add.
fn most_of_member(hit_forces: &[HitForce], context: &ImpactContext<'_>) -> Option<f32> {
    let FailureCheck::Member(id) = hit_forces[0].check else { return None };
    let force_n = hit_forces.iter().map(|hit_force| hit_force.force_n.length()).sum();
    Some(if context.can_fail(id) { most_utilization(context.structure.member(id), force_n) } else { 0.0 })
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

    /// Lists all that the hits change, but for the breaks and the kicks.
    pub fn list_changes(&self, changes: &mut Vec<Change>) {
        changes.extend(self.impacts.iter().map(|&impact| Change::Notify(Notice::Impact(impact))));
        changes.extend(self.crushes.iter().copied().map(Change::Crush));
        for &(id, motion) in &self.dislodged {
            changes.extend([Change::Thaw(id), Change::Push(id, motion), Change::Intrude(id)]);
        }
        changes.extend(self.kept.iter().map(|&(id, motion)| Change::Push(id, motion)));
        changes.extend(self.worn.iter().map(|&(id, damage)| Change::SetDamage(id, damage)));
        changes.extend(self.intruded.iter().copied().map(Change::Intrude));
    }

    fn clear(&mut self) {
        self.impacts.clear();
        self.breaks.clear();
        self.crushes.clear();
        self.dislodged.clear();
        self.intruded.clear();
        self.kept.clear();
        self.kicks.clear();
        self.worn.clear();
        self.impact_loads.clear();
        self.downward_n.clear();
    }
}
