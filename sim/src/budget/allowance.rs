//! What a tier's budgets leave room for in one step.
//!
//! Everything here follows from how much of the budget of awake pieces is in use in a neighbourhood, so it counts work
//! and never time.

use glam::Vec3;

use super::bodies::{most_bodies, most_stirred};
use super::constants::{
    CROWDED_USE, DEEP_WEIGH_STEPS, FEW_FOR_THREADS, FOCUS_FINENESS, FOCUS_ROOM_SHARE, FRAGMENTS_PER_MEMBER,
    FRAGMENTS_PER_STEP_USE, FREEZE_SPREAD_STEPS, FREEZE_STEPS, LIVE_SHARE, LONE_ITERATIONS, LONE_PIECES,
    NO_SETTLING_USE, ROOMY_SHARE, SOON_MEMBERS, SPLINTER_MEMBERS, WEIGH_STEPS,
};
use super::crowds::{Crowd, Crowds};
use super::{Focus, Tier};
use crate::change::Change;
use crate::fracture::{FractureLimits, LightLimits};
use crate::pieces::{Detail, Origin, Rubble};
use crate::settle::SettleSearch;
use crate::steps;
use crate::support::Supports;

/// What a step may do.
#[derive(Debug, Default)]
pub struct Allowance {
    tier: Tier,
    /// The step that it is for.
    step: u64,
    crowds: Crowds,
    focus: Focus,
    /// How many more pieces the safety limit has room for.
    room: usize,
    /// The most members that were falling unbroken at once, since no section or light piece last moved.
    falling: u32,
}

impl Allowance {
    /// Works out what `tier` allows in `step`, while `rubble` is as it is.
    pub fn renew(&mut self, rubble: &Rubble, tier: &Tier, focus: &Focus, step: u64) {
        (self.tier, self.focus, self.step) = (*tier, *focus, step);
        self.room = (tier.live_pieces as usize).saturating_sub(rubble.live());
        self.crowds.count(rubble);
        let whole = rubble.whole_of[rubble.loose()..rubble.moving()].iter().filter(|&&members| members > 0).count();
        let members = rubble.member_count[..rubble.loose()].iter().sum::<u32>() + whole as u32;
        self.falling = if members == 0 && rubble.moving() == rubble.loose() { 0 } else { self.falling.max(members) };
    }

    /// The share of the budget of awake pieces that the busiest neighbourhood uses. It is only reported.
    pub fn most_used(&self) -> f32 {
        self.crowds.most_awake() as f32 / self.tier.awake_pieces as f32
    }

    /// Whether any neighbourhood is crowded. It is only reported.
    pub fn has_crowds(&self) -> bool {
        self.most_used() > CROWDED_USE
    }

    fn used(&self, crowd: Crowd) -> f32 {
        crowd.awake as f32 / self.tier.awake_pieces as f32
    }

    /// Sets how finely each loose piece is simulated.
    pub fn set_detail(&self, rubble: &mut Rubble) {
        let Tier { solver_iterations, settling_iterations, fragment_m, .. } = self.tier;
        for row in 0..rubble.loose() {
            let crowd = self.crowds.near(rubble.center[row]);
            let crowded = self.used(crowd) > CROWDED_USE && rubble.piece[row].origin != Origin::Prop;
            let spare =
                if crowded { (NO_SETTLING_USE - self.used(crowd)) / (NO_SETTLING_USE - CROWDED_USE) } else { 1.0 };
            let extra = (settling_iterations.saturating_sub(solver_iterations) as f32 * spare.max(0.0)).ceil() as u32;
            let least = if crowd.awake <= LONE_PIECES { LONE_ITERATIONS } else { 0 };
            rubble.detail[row] = Detail {
                crowded,
                in_collapse: crowd.busy() > most_bodies(&self.tier),
                iterations: [solver_iterations, solver_iterations + extra].map(|count| count.max(least) as u8),
                shortest_breaking_m: fragment_m / self.limits(crowd).fineness,
                heaviest_near_kg: crowd.heaviest_kg,
            };
        }
    }

    /// Whether weight, that of movers included, is brought up to date in this step.
    pub fn is_weighing_step(&self) -> bool {
        self.step.is_multiple_of(WEIGH_STEPS)
    }

    /// Whether the support graph is to be weighed: it is such a step, and something may have changed.
    pub fn weighs(&self, rubble: &Rubble, supports: &Supports) -> bool {
        self.is_weighing_step() && (rubble.loose() > 0 || supports.is_stale())
    }

    /// Whether a weighing goes on through the buried frozen pieces that load no member.
    pub fn weighs_deep(&self) -> bool {
        self.step.is_multiple_of(DEEP_WEIGH_STEPS)
    }

    /// Which pieces the settler is to look for.
    pub fn settle_search(&self) -> SettleSearch {
        let still_steps = self.step.is_multiple_of(FREEZE_STEPS).then(|| steps(self.tier.freeze_after_s));
        SettleSearch { step: self.step, still_steps, lodged: self.is_weighing_step() }
    }

    /// How many of the `waiting` still pieces freeze in this step: the tier's number, or more if they would be too late.
    pub fn freezes(&self, waiting: usize) -> usize {
        let steps_left = FREEZE_SPREAD_STEPS.saturating_sub(self.step % FREEZE_STEPS).max(1);
        waiting.div_ceil(steps_left as usize).max(self.tier.freezes_per_step as usize)
    }

    /// How fine the fragments of a break at `point` may be, if `batch` members of its building break in this step.
    pub fn fracture_limits(&self, point: Vec3, batch: usize) -> FractureLimits {
        let (crowd, tier) = (self.crowds.near(point), &self.tier);
        let room = self.room.saturating_sub(crowd.members) as f32 / (FOCUS_ROOM_SHARE * tier.live_pieces as f32);
        let finer = if self.focus.wants_fragments(point) { 1.0 + (FOCUS_FINENESS - 1.0) * room.min(1.0) } else { 1.0 };
        let light = (crowd.busy() + batch > most_bodies(tier)).then(|| LightLimits {
            per_building: finer * LIVE_SHARE * tier.live_pieces as f32,
            falling: self.falling,
            per_member: (finer * tier.fragments_per_break as f32) as u32,
            per_break: finer * FRAGMENTS_PER_STEP_USE * tier.awake_pieces as f32 / batch as f32,
        });
        FractureLimits { light, may_fold: crowd.awake + 2 * batch < most_stirred(tier), ..self.limits(crowd) }
    }

    /// Where rubble is light, has the small groups that `changes` break off sections fall as single members.
    pub fn split_splinters(&self, rubble: &Rubble, changes: &mut Vec<Change>) {
        let is_light = |row: usize| self.crowds.near(rubble.center[row]).busy() > most_bodies(&self.tier);
        for change in std::mem::take(changes) {
            match change {
                Change::Detach { building, members, from: Some(from) }
                    if members.len() <= SPLINTER_MEMBERS && rubble.row(from).is_some_and(is_light) =>
                {
                    let alone = |member: u32| Change::Detach { building, members: vec![member], from: Some(from) };
                    changes.extend(members.into_iter().map(alone));
                }
                other => changes.push(other),
            }
        }
    }

    fn limits(&self, crowd: Crowd) -> FractureLimits {
        let Tier { fragment_m, fragments_per_break, bars_per_plate, awake_pieces, .. } = self.tier;
        let (room, soon) = (1.0 - self.used(crowd), crowd.members.min(SOON_MEMBERS) as f32 / awake_pieces as f32);
        let fineness = (room / (FRAGMENTS_PER_MEMBER * soon + ROOMY_SHARE)).clamp(0.0, 1.0);
        FractureLimits {
            fragment_m,
            fragments_per_break,
            fineness,
            may_fold: true,
            light: None,
            bars_per_plate: if room < soon { bars_per_plate } else { 0 },
        }
    }
}

/// Whether a step with so many loose pieces, and so many members in load waves, gains from more than one thread.
pub fn is_worth_threads(loose_pieces: usize, members_in_waves: usize) -> bool {
    loose_pieces.max(members_in_waves) >= FEW_FOR_THREADS
}
