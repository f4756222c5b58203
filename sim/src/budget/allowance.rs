//! What a tier's budgets leave room for in one step.
//!
//! Everything here follows from how much of the budget of awake pieces is in use, so it counts work and never time.

use super::Tier;
use super::constants::{
    CROWDED_USE, DEEP_WEIGH_STEPS, FEW_FOR_THREADS, FEW_FROZEN, FRAGMENTS_PER_MEMBER, FREEZE_STEPS, FULL_USE,
    LEAN_BREAK_SHARE, MIN_LOAD_WORK_SHARE, NEARLY_FULL_USE, NO_CRACKS_USE, NO_SETTLING_USE, NO_THAWS_USE, ROOMY_SHARE,
    SECTION_PIECES, SOON_MEMBERS, WEIGH_STEPS,
};
use crate::fracture::FractureLimits;
use crate::impact::ImpactLimits;
use crate::pieces::Rubble;
use crate::settle::{SettleSearch, SolverLimits};
use crate::statics::LoadWork;
use crate::steps;
use crate::support::Supports;

/// What a step may do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Allowance {
    tier: Tier,
    /// The step that it is for.
    pub(super) step: u64,
    /// The share of the budget of awake pieces that is in use.
    pub used: f32,
    /// How many pieces should freeze early. The world is *crowded* if there are any.
    surplus: u32,
    /// The share of their natural fragments that breaks may make.
    fineness: f32,
    /// How many bars may go with a plate that breaks off a section.
    bars: u32,
    /// How many things may break.
    pub(super) breaks: u32,
    /// How many of the breaks may be members of a moving section that are not in its way.
    pub(super) cracks: u32,
    /// How many frozen pieces hits and shifting loads may disturb.
    pub(super) thaws: u32,
    /// Solver iterations for piles that are coming to rest.
    settling_iterations: u32,
    /// Load-graph work for a building of which nothing stands. What that finds would mostly have to wait anyway.
    fallen_load_work: u32,
}

impl Allowance {
    /// What `tier` allows in `step`, while `rubble` is as it is.
    pub fn new(rubble: &Rubble, tier: &Tier, step: u64) -> Self {
        let (mut awake, mut to_come) = (rubble.loose(), 0);
        for &members in &rubble.member_count[..rubble.loose()] {
            awake += (members.saturating_sub(1) as usize / 2).min(SECTION_PIECES);
            to_come += members as usize;
        }
        let budget = tier.awake_pieces as f32;
        let used = awake as f32 / budget;
        let falling = |from: f32, to: f32| ((to - used) / (to - from)).clamp(0.0, 1.0);
        let share = |most: u32, share: f32| (most as f32 * share).ceil() as u32;
        let (room, soon) = (1.0 - used, to_come.min(SOON_MEMBERS) as f32 / budget);
        let lean = (1.0 - LEAN_BREAK_SHARE) * falling(CROWDED_USE, NEARLY_FULL_USE);
        let extra_iterations = tier.settling_iterations.saturating_sub(tier.solver_iterations);
        Self {
            tier: *tier,
            step,
            used,
            surplus: (awake as f32 - CROWDED_USE * budget).max(0.0) as u32,
            fineness: (room / (FRAGMENTS_PER_MEMBER * soon + ROOMY_SHARE)).clamp(0.0, 1.0),
            bars: if room < soon { tier.bars_per_plate } else { 0 },
            breaks: share(tier.breaks_per_step, lean + LEAN_BREAK_SHARE * falling(NEARLY_FULL_USE, FULL_USE)).max(1),
            cracks: share(tier.breaks_per_step, falling(CROWDED_USE, NO_CRACKS_USE)),
            thaws: share(tier.thaws_per_step, falling(CROWDED_USE, NO_THAWS_USE)),
            settling_iterations: tier.solver_iterations
                + share(extra_iterations, falling(CROWDED_USE, NO_SETTLING_USE)),
            fallen_load_work: share(tier.load_work, falling(CROWDED_USE, NO_SETTLING_USE).max(MIN_LOAD_WORK_SHARE)),
        }
    }

    /// Whether so many pieces are awake that they are simulated more coarsely.
    pub fn is_crowded(&self) -> bool {
        self.surplus > 0
    }

    /// What the solver may do.
    pub fn solver_limits(&self) -> SolverLimits {
        let (iterations, settling_iterations) = (self.tier.solver_iterations, self.settling_iterations);
        SolverLimits { iterations, settling_iterations, ccd_against_rubble: !self.is_crowded() }
    }

    /// Whether weight, that of movers included, is brought up to date in this step.
    pub fn is_weighing_step(&self) -> bool {
        self.step.is_multiple_of(WEIGH_STEPS)
    }

    /// Whether the support graph is to be weighed: it is such a step, and something may have changed.
    pub fn weighs(&self, rubble: &Rubble, supports: &Supports) -> bool {
        self.is_weighing_step() && (rubble.loose() > 0 || supports.is_stale())
    }

    /// Whether a weighing goes on through the frozen pieces that load no member.
    pub fn weighs_deep(&self, rubble: &Rubble) -> bool {
        rubble.live() - rubble.loose() < FEW_FROZEN
            || rubble.loose() == 0
            || (self.step.is_multiple_of(DEEP_WEIGH_STEPS) && !self.is_crowded())
    }

    /// What load waves may do.
    pub fn load_work(&self) -> LoadWork {
        LoadWork { standing: self.tier.load_work, fallen: self.fallen_load_work }
    }

    /// Which pieces the settler is to look for.
    pub fn settle_search(&self) -> SettleSearch {
        let still_steps = self.step.is_multiple_of(FREEZE_STEPS).then(|| steps(self.tier.freeze_after_s));
        SettleSearch { step: self.step, still_steps, crowded: self.is_crowded() && self.is_weighing_step() }
    }

    /// The most freezes in this step, and the count of them up to which lodged pieces may freeze early.
    pub(super) fn freezes(&self) -> [u32; 2] {
        [self.tier.freezes_per_step, self.tier.freezes_per_step.min(self.surplus)]
    }

    /// What may give way under a hit.
    pub fn impact_limits(&self) -> ImpactLimits {
        ImpactLimits { shortest_breaking_m: self.tier.fragment_m / self.fineness, frozen_yield: self.thaws > 0 }
    }

    /// How fine fragments may be.
    pub fn fracture_limits(&self) -> FractureLimits {
        let Tier { fragment_m, fragments_per_break, .. } = self.tier;
        FractureLimits { fragment_m, fragments_per_break, fineness: self.fineness, bars_per_plate: self.bars }
    }
}

/// Whether a step with so many loose pieces, and so many members in load waves, gains from more than one thread.
pub fn is_worth_threads(loose_pieces: usize, members_in_waves: usize) -> bool {
    loose_pieces.max(members_in_waves) >= FEW_FOR_THREADS
}
