//! Caps each hit's impulse, before it is solved, at what the weakest thing that must bear it can carry.
//!
//! A body then goes on through what gives way, within the step, and loses only the momentum that this took. Every
//! contact that a section moves into is capped, hit or not: one that is left out can stop a whole building through a
//! fragment that is caught under it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::Vec3;
use rubble_rigid::{ContactPoint, Manifold, slope};

use super::breakaway::Breakaway;
use super::check::{CheckResult, most_utilization};
use super::constants::{LAID_OVERLAP_M, SURE_UTILIZATION, YIELDED_SHARE};
use super::hit::{FailureCheck, Hit, HitForce, Pair};
use super::memo::Memo;
use super::{ImpactContext, ghosts};
use crate::pieces::HeldBy;
use crate::structure::BodyRef;
use crate::{GRAVITY_M_S2, STEP_S, ShapeKey};

/// A hit whose impulse was capped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cap {
    pub(super) tags: [u64; 2],
    pub(super) impulse_n_s: f32,
    /// The weakest thing, and the force of a unit impulse on it.
    pub(super) weakest: HitForce,
    /// The side of the hit that this is on, or under.
    pub(super) side: usize,
    /// How many times the cap it would have taken to stop the hit.
    pub(super) severity: f32,
    /// The gap as the step began.
    pub(super) separation_m: f32,
    /// Whether a section is being driven into it at speed.
    pub(super) is_driven: bool,
}

/// The caps of one step.
#[derive(Debug, Default)]
pub struct Caps {
    found: Mutex<Found>,
    memo: Memo,
}

/// What this step's contacts have been limited by, in no order.
#[derive(Debug, Default)]
struct Found {
    caps: Vec<Cap>,
    breakaways: Vec<Breakaway>,
}

impl Caps {
    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets the last step's.
    pub fn begin(&mut self, step: u64) {
        self.memo.begin(step);
        let mut found = self.found();
        found.caps.clear();
        found.breakaways.clear();
    }

    /// Replaces `caps` and `breakaways` with these, in the order of their tags.
    pub(super) fn copy_to(&self, caps: &mut Vec<Cap>, breakaways: &mut Vec<Breakaway>) {
        let own = self.found();
        caps.clone_from(&own.caps);
        breakaways.clone_from(&own.breakaways);
        breakaways.sort_unstable_by_key(|breakaway| breakaway.tags);
        caps.sort_unstable_by_key(|cap| cap.tags);
    }

    /// Takes the ghosts out of a manifold, and caps it if it is a hit or a moving section presses on it.
    ///
    /// Any number of threads may call this at once.
    pub fn modify(&self, mut manifold: Manifold<'_>, context: &ImpactContext<'_>) {
        let Some(pair) = Pair::new(manifold.tags, context) else { return };
        if let ShapeKey::Fixture(index) = pair.keys[0]
            && context.structure.fixtures.get(index).is_some_and(|fixture| fixture.walks)
        {
            let underfoot = manifold.points.iter_mut().filter(|point| point.normal.y > slope::BACKING);
            underfoot.for_each(|point| point.max_impulse_n_s = 0.0);
        }
        // A light piece may have frozen partly inside a body. It holds that up, but does not push it out.
        // Nor do the parts of a web of ties, which were built overlapping, push each other out against those.
        let is_tied =
            |side: usize| pair.body_refs[side].row().is_some_and(|row| context.rubble.held_by[row] == HeldBy::Ties);
        let is_web = is_tied(1) && (is_tied(0) || pair.keys[0].member().is_some());
        if is_web || pair.body_refs.iter().filter_map(|body| body.row()).any(|row| context.rubble.light[row]) {
            let deep = manifold.points.iter_mut().filter(|point| point.separation_m < -LAID_OVERLAP_M);
            deep.for_each(|point| point.separation_m = 0.0);
        }
        ghosts::remove_hidden(&mut manifold, &pair, context);
        let moves = |row: usize| !context.rubble.is_calm(row);
        let is_rubble = pair.body_refs.iter().all(|&body| body != BodyRef::Fixed);
        if is_rubble && !pair.rows.into_iter().flatten().any(moves) {
            return;
        }
        // The flat ground has no edges.
        if pair.keys[0] != ShapeKey::Ground {
            ghosts::remove(&mut manifold, pair.velocity_at(context, |_| true));
        }

        let velocity_at = pair.velocity_at(context, moves);
        // What a section presses on may be stopped within the step by something beyond it, however they move now.
        let presses = |row: usize| moves(row) && context.rubble.is_section(row);
        // A foot on which it stands or topples goes nowhere, and bears a resting load, which its load waves judge.
        let moves_in = |row: usize| {
            let own_at = pair.velocity_at(context, |other| other == row);
            let moves_in = |point: &ContactPoint| -own_at(point.position).dot(point.normal) > context.rules.hit_m_s;
            // What it scrapes past can wedge it, and then stop it by friction.
            let scrapes = |point: &ContactPoint| own_at(point.position).length() > context.rules.fracture_m_s;
            manifold.points.iter().any(|point| moves_in(point) || scrapes(point))
        };
        let is_pressed = pair.rows.into_iter().flatten().any(|row| presses(row) && moves_in(row));
        let pressing_at = pair.velocity_at(context, presses);
        let most_closing_m_s =
            |point: Vec3, normal: Vec3| (-velocity_at(point).dot(normal)).max(-pressing_at(point).dot(normal));
        let is_met = |point: &ContactPoint| {
            let closing_m_s = most_closing_m_s(point.position, point.normal) + GRAVITY_M_S2 * STEP_S;
            point.max_impulse_n_s > 0.0 && closing_m_s * STEP_S > point.separation_m
        };
        let met = || manifold.points.iter().filter(|point| is_met(point));
        let count = met().count() as f32;
        let Some(normal) = met().map(|point| point.normal).sum::<Vec3>().try_normalize() else {
            // What is flung across the gap within the step is met in the next, where it has a cap.
            return manifold.points.iter_mut().filter(|_| is_pressed).for_each(|point| point.max_impulse_n_s = 0.0);
        };
        let (low, high) =
            met().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at.position), high.max(at.position)));
        let point = met().map(|point| point.position).sum::<Vec3>() / count;
        let hit = Hit {
            pair,
            point,
            normal,
            closing_m_s: -velocity_at(point).dot(normal),
            spread_m: (high - low).max_element(),
        };
        if hit.closing_m_s <= context.rules.hit_m_s && !is_pressed {
            return;
        }
        let separation_m = met().map(|point| point.separation_m).fold(f32::MAX, f32::min);
        // No contact can push harder than this, so nothing stronger needs a cap.
        let pressed_m_s = most_closing_m_s(point, normal).max(pressing_at(point).length()) + GRAVITY_M_S2 * STEP_S
            - separation_m.min(0.0) / STEP_S;
        let most_n_s = pair.heaviest_near_kg(context) * if is_pressed { pressed_m_s } else { hit.closing_m_s };
        let weakest = weakest(&hit, most_n_s, &self.memo, context);
        let mut limit = |impulse_n_s: f32| {
            manifold
                .points
                .iter_mut()
                .for_each(|point| point.max_impulse_n_s = point.max_impulse_n_s.min(impulse_n_s / count));
        };
        if let Some(breakaway) = breakaway(&hit, weakest, separation_m, context) {
            limit(breakaway.cap_n_s);
            return self.found().breakaways.push(breakaway);
        }
        let Some((impulse_n_s, weakest, side)) = weakest else { return };
        limit(impulse_n_s);

        let is_hit = hit.closing_m_s * pair.heaviest_near_kg(context) > impulse_n_s;
        let severity = if is_hit { (hit.stopping_n_s(pair.rows, context) / impulse_n_s).max(1.0) } else { 1.0 };
        let is_driven = -pressing_at(point).dot(normal) > context.rules.fracture_m_s;
        let cap = Cap { is_driven, tags: manifold.tags, impulse_n_s, weakest, side, severity, separation_m };
        self.found().caps.push(cap);
    }
}

/// The least impulse at which something gives way under a hit, the force of a unit impulse on that, and its side.
fn weakest(hit: &Hit, most_n_s: f32, memo: &Memo, context: &ImpactContext<'_>) -> Option<(f32, HitForce, usize)> {
    let (mut least_n_s, mut found) = (most_n_s, None);
    let applies = |unit: &HitForce, side: usize| {
        let is_loose_member =
            hit.pair.rows[side].is_some() && hit.pair.keys[side].member().map(FailureCheck::Member) == Some(unit.check);
        hit.closing_m_s > context.rules.hit_m_s || is_loose_member || matches!(unit.check, FailureCheck::Crush(_))
    };
    for (unit, side) in unit_forces(hit, context).filter(|(unit, side)| applies(unit, *side)) {
        if let Some(cap_n_s) =
            cap_n_s(hit, (&unit, side), least_n_s, memo, context).filter(|&cap_n_s| cap_n_s < least_n_s)
        {
            (least_n_s, found) = (cap_n_s, Some((cap_n_s, unit, side)));
        }
    }
    found
}

/// What gives way round a standing member under a hit, if that is weaker than the `weakest` thing that is hit.
fn breakaway(
    hit: &Hit,
    weakest: Option<(f32, HitForce, usize)>,
    separation_m: f32,
    context: &ImpactContext<'_>,
) -> Option<Breakaway> {
    let cap_n_s = weakest.map_or(f32::MAX, |weakest| weakest.0);
    let breaks_member = || {
        weakest.is_some_and(|weakest| matches!(weakest.1.check, FailureCheck::Member(_)))
            && hit.stopping_n_s(hit.pair.rows, context) > SURE_UTILIZATION * cap_n_s
    };
    if hit.closing_m_s <= context.rules.hit_m_s || breaks_member() {
        return None;
    }
    unit_forces(hit, context)
        .find_map(|unit| Breakaway::new(hit, unit, cap_n_s, separation_m, context))
        .filter(|breakaway| breakaway.cap_n_s < cap_n_s)
}

/// The force of a unit impulse of a hit on each thing that must bear it, with the side that the thing is on or under.
fn unit_forces(hit: &Hit, context: &ImpactContext<'_>) -> impl Iterator<Item = (HitForce, usize)> {
    (0..2).flat_map(move |side| {
        // A piece at rest passes the hit down to the floor that it lies on.
        let rubble = context.rubble;
        let resting = hit.pair.body_refs[side].row().filter(|&row| row >= rubble.loose() || rubble.is_calm(row));
        // That may have been removed with its building since the piece was last weighed.
        let floor = resting
            .and_then(|row| rubble.bedding[row].floor)
            .filter(|floor| context.structure.find(floor.member).is_some());
        let on_floor = floor.map(|floor| {
            let direct = hit.force(side, FailureCheck::Member(floor.member), floor.share);
            HitForce { point: floor.point, force_n: Vec3::Y * direct.force_n.y, ..direct }
        });
        let direct = hit.checks(side, context).map(move |check| hit.force(side, check, 1.0));
        direct.chain(on_floor.filter(|unit| unit.force_n.y < 0.0)).map(move |unit| (unit, side))
    })
}

/// The most impulse that one check lets a hit have, unless that is sure to be more than `most_n_s`.
fn cap_n_s(
    hit: &Hit,
    (unit, side): (&HitForce, usize),
    most_n_s: f32,
    memo: &Memo,
    context: &ImpactContext<'_>,
) -> Option<f32> {
    if let FailureCheck::Member(id) = unit.check
        && (!context.can_fail(id)
            || most_utilization(context.structure.member(id), unit.force_n.length() * most_n_s) < SURE_UTILIZATION)
    {
        return None;
    }
    let (utilization, spare) = match unit.check {
        FailureCheck::Member(id) if hit.pair.rows[side].is_some() && hit.pair.keys[side] == ShapeKey::Member(id) => {
            (memo.utilization((id, hit.pair.keys[1 - side].tag()), unit, context)?, 1.0)
        }
        _ => CheckResult::new(&[*unit], context).map(|result| (result.utilization, result.spare))?,
    };
    let strength_n_s = (utilization > 0.0).then(|| utilization.recip())?;
    // The first test is a cheap bound on the second.
    let is_sure = || {
        hit.closing_m_s * hit.pair.heaviest_near_kg(context) > SURE_UTILIZATION * strength_n_s
            && hit.stopping_n_s(hit.pair.rows, context) > SURE_UTILIZATION * strength_n_s
    };
    match unit.check {
        // A member that is sure to break takes only what it had to spare.
        FailureCheck::Member(_) if is_sure() => Some(spare * strength_n_s),
        FailureCheck::Member(_) => Some(SURE_UTILIZATION * strength_n_s / YIELDED_SHARE),
        FailureCheck::Break(_) | FailureCheck::Crush(_) => Some(strength_n_s / YIELDED_SHARE),
        // A frozen piece that is knocked loose takes what it would have taken had it been loose already.
        FailureCheck::Dislodge(_) => {
            let free_n_s = hit.stopping_n_s(hit.pair.body_refs.map(BodyRef::row), context);
            (free_n_s > strength_n_s).then_some(free_n_s)
        }
    }
}
