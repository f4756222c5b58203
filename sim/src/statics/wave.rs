//! Runs load waves through one building, a budget's worth each step.

use std::sync::Arc;

use rubble_jobs::Pool;

use super::buckling::check_sway;
use super::case::{ImpactLoad, LoadCase};
use super::checks::Checks;
use super::constants::{GATHERING_STEPS, LONG_WAVE_STEPS, QUIET_STEPS};
use super::cracks::{Cracks, Round};
use super::model::Model;
use super::pushover::RestingForces;
use super::sizing::{reinforce, size_members};
use super::solver::{Progress, Solver};
use super::sparse::wrench::rounded;
use super::{AppliedLoads, Equations, LocalModel, MemberForces, Verdict};
use crate::pieces::Rubble;
use crate::structure::Building;
use crate::{Rules, steps};

/// The work of copying one member's part of a case.
const CAPTURE_WORK: i64 = 20;

/// What a building's loads depend on besides the building.
#[derive(Clone, Copy)]
pub struct LoadContext<'a> {
    /// The building's index.
    pub index: u32,
    /// The pieces, its sections among them.
    pub rubble: &'a Rubble,
    /// What rests on members.
    pub applied_loads: &'a AppliedLoads,
    /// The simulation's thresholds.
    pub rules: &'a Rules,
    /// The step that is running.
    pub step: u64,
}

/// How the members of a new building get their strengths.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sizing {
    /// The share of its capacity that the intact building is to run at.
    pub design_utilization: Option<f32>,
    /// Whether the members that it overloads are strengthened.
    pub reinforce: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Idle,
    Solve,
    Check,
}

/// The forces in one building and its sections. While nothing changes it does no work.
#[derive(Debug)]
pub struct LoadGraph {
    pub(super) model: Arc<Model>,
    solver: Solver,
    checks: Checks,
    cracks: Cracks,
    /// False while its members are being sized, which is for masonry that is whole.
    may_crack: bool,
    case: LoadCase,
    phase: Phase,
    /// A wave makes one pass for the resting loads, if they changed, and one with the impact loads, if there are any on
    /// what stands or is frozen.
    impact_loads_in_pass: bool,
    /// The revisions of the building and of its applied loads that the last wave began with.
    seen: Option<(u64, u64)>,
    /// The step in which the last wave began, how many it took, and whether it broke anything.
    began: u64,
    took: u64,
    broke: bool,
    /// The step of the first change that no wave has taken in, and of the first that this wave has.
    changed: Option<u64>,
    answering: u64,
    longest_wait: u64,
    /// Work done beyond the last budget.
    debt: i64,
    /// The work that the last call of [`Self::advance`] did.
    pub spent: i64,
    waiting: Vec<ImpactLoad>,
    /// Whether the last wave was a quick one, which leaves small errors in members that are far from failing.
    rough: bool,
    resting: Vec<MemberForces>,
    /// Filled by each wave, and taken by the building's local model.
    pub(super) resting_forces: RestingForces,
    /// Counts the changes to `resting`.
    pub(super) waves: u64,
    /// What finished waves decided.
    pub verdict: Verdict,
}

impl LoadGraph {
    /// Works out the resting loads of `building`, once its members have their `sizing`. Also returns the members that
    /// were reinforced, each with the factor.
    pub fn new(
        Equations { model, tree }: Equations,
        building: &mut Building,
        sizing: Sizing,
        around: &LoadContext<'_>,
        pool: &Pool,
    ) -> (Self, Vec<(u32, f32)>) {
        let mut graph = Self {
            solver: Solver::new(building, &model, tree),
            checks: Checks::new(building),
            cracks: Cracks::new(building, &model),
            may_crack: sizing == Sizing::default(),
            case: LoadCase::default(),
            phase: Phase::Idle,
            impact_loads_in_pass: false,
            seen: None,
            began: 0,
            took: 0,
            broke: false,
            changed: None,
            answering: 0,
            longest_wait: 0,
            debt: 0,
            spent: 0,
            waiting: Vec::new(),
            rough: false,
            resting: vec![MemberForces::default(); building.members.len()],
            resting_forces: RestingForces::default(),
            verdict: Verdict::default(),
            model: Arc::new(model),
            waves: 0,
        };
        graph.advance(building, around, i64::MAX, pool);
        if let Some(design) = sizing.design_utilization {
            size_members(building, &graph.resting, design);
            graph.start_again(building, around, pool);
        }
        let reinforced = if sizing.reinforce { reinforce(building, &graph.resting) } else { Vec::new() };
        let was_elastic = !std::mem::replace(&mut graph.may_crack, true);
        if !reinforced.is_empty() || (was_elastic && graph.resting.iter().any(|forces| forces.utilization > 1.0)) {
            graph.start_again(building, around, pool);
        }
        (graph, reinforced)
    }

    fn start_again(&mut self, building: &Building, around: &LoadContext<'_>, pool: &Pool) {
        (self.seen, self.broke, self.verdict) = (None, false, Verdict::default());
        self.solver.forces.drift.fill(f32::INFINITY);
        self.advance(building, around, i64::MAX, pool);
    }

    /// Dates the first wave of a graph that was worked out before its building came into a world.
    pub fn begin_at(&mut self, step: u64) {
        (self.began, self.answering) = (step, step);
    }

    /// Each member's forces under the resting loads of the last finished wave.
    pub fn member_forces(&self) -> &[MemberForces] {
        &self.resting
    }

    /// Has the next wave take an impact.
    pub fn add_impact_load(&mut self, impact_load: ImpactLoad) {
        self.waiting.push(impact_load);
    }

    /// The impacts that have yet to be judged.
    pub fn impact_loads(&self) -> impl Iterator<Item = &ImpactLoad> {
        self.case.impact_loads.iter().filter(|_| self.phase != Phase::Idle).chain(&self.waiting)
    }

    /// Whether [`Self::advance`] has anything to do.
    pub fn is_busy(&self, building: &Building, applied_loads_revision: u64) -> bool {
        let untidy = self.rough || self.solver.factor.is_stale();
        self.phase != Phase::Idle || untidy || self.has_changes(building, applied_loads_revision)
    }

    fn is_behind(&self, building: &Building) -> bool {
        self.model.limbs.len() < building.members.len()
    }

    /// Has the model take in the members that holes have left, unless a wave is reading it. `local` shares the model.
    pub(super) fn catch_up(&mut self, building: &Building, local: &mut LocalModel) {
        if self.phase == Phase::Idle && self.is_behind(building) {
            local.model = Arc::default();
            Arc::get_mut(&mut self.model).expect("only the local model shares it").extend(building);
            local.model = self.model.clone();
            local.resting.resize(building.members.len(), 0.0);
            self.resting.resize(building.members.len(), MemberForces::default());
        }
    }

    fn has_changes(&self, building: &Building, applied_loads_revision: u64) -> bool {
        !self.waiting.is_empty() || self.seen != Some((building.revision, applied_loads_revision))
    }

    /// The most steps that a change has waited for its verdict, counting the step that it came in.
    pub fn longest_wait(&self) -> u64 {
        self.longest_wait
    }

    /// Begins a wave if one is due, and carries it on by about `budget` units of work. True if work is left waiting.
    pub fn advance(&mut self, building: &Building, around: &LoadContext<'_>, budget: i64, pool: &Pool) -> bool {
        let mut budget = budget - self.debt;
        let available = budget;
        let changed = self.has_changes(building, around.applied_loads.revision(around.index));
        if changed {
            self.changed.get_or_insert(around.step);
        }
        let deflecting = self.broke && around.step < self.began + steps(around.rules.redistribution_s);
        let gathering = self.took >= LONG_WAVE_STEPS && around.step < self.began + GATHERING_STEPS;
        let quiet = !changed && around.step >= self.began + QUIET_STEPS;
        if self.phase == Phase::Idle
            && !self.is_behind(building)
            && budget > 0
            && !deflecting
            && !gathering
            && (changed || (quiet && self.rough))
        {
            self.rough = changed && self.seen.is_some();
            budget -= self.begin(building, around);
        } else if self.phase == Phase::Idle && quiet {
            let _span = rubble_profiling::timeline::span("loads: tidy");
            self.solver.factor.refactor_stale(&self.model.links, &mut budget, pool);
        }
        while self.phase != Phase::Idle && budget > 0 {
            self.phase = self.carry_on(building, around, &mut budget, pool);
            self.took = around.step + 1 - self.began;
            self.longest_wait = self.longest_wait.max(around.step + 1 - self.answering);
        }
        self.broke |= self.verdict.breaks();
        (self.debt, self.spent) = ((-budget).max(0), available.saturating_sub(budget));
        self.phase != Phase::Idle
    }

    /// Says how much work that was.
    fn begin(&mut self, building: &Building, around: &LoadContext<'_>) -> i64 {
        let _span = rubble_profiling::timeline::span("loads: begin");
        self.answering = self.changed.take().unwrap_or(around.step);
        self.case.capture(building, around, &mut self.waiting);
        let now = (building.revision, around.applied_loads.revision(around.index));
        let mut work = CAPTURE_WORK * building.members.len() as i64;
        if let Some(growing) = self.solver.grow(building, &self.model) {
            (self.checks, work) = (Checks::new(building), work + growing);
        }
        if self.seen.is_none_or(|seen| seen.0 != now.0) {
            work += self.solver.lay_out(&self.model, &self.case);
        }
        let is_moving =
            |load: &ImpactLoad| self.case.island(load.load.member).is_some_and(|(_, island)| island.is_moving);
        self.impact_loads_in_pass = self.seen.replace(now) == Some(now)
            && !self.case.impact_loads.is_empty()
            && !self.case.impact_loads.iter().any(is_moving);

        (self.phase, self.began, self.broke) = (self.begin_pass(building), around.step, false);
        work
    }

    fn begin_pass(&mut self, building: &Building) -> Phase {
        if self.impact_loads_in_pass && !(building.breakable && self.case.add_impact_loads(false)) {
            return Phase::Idle;
        }
        self.case.balance(building);

        self.solver.begin(!self.rough);
        self.cracks.begin_pass();
        Phase::Solve
    }

    /// Works on the phase while `budget` lasts, and says which the wave is then in.
    fn carry_on(&mut self, building: &Building, around: &LoadContext<'_>, budget: &mut i64, pool: &Pool) -> Phase {
        let Self { model, case, solver, checks, cracks, .. } = self;
        if self.phase == Phase::Solve {
            return match solver.advance(building, model, case, budget, pool) {
                Progress::Unfinished => Phase::Solve,
                Progress::Balanced => {
                    if self.may_crack && !model.seats.is_empty() {
                        if self.impact_loads_in_pass {
                            // An impact is over before a mechanism has moved. The next wave finds whether the cracks matter.
                            cracks.spread((building, model, case), &solver.forces, budget);
                        } else {
                            match cracks.round((building, model, case), &mut solver.forces, budget) {
                                Round::Opened => {
                                    solver.resume();
                                    return Phase::Solve;
                                }
                                Round::Loose(mechanism) => self.verdict.add_mechanism(mechanism, building, case),
                                Round::Settled => {}
                            }
                        }
                        self.verdict.cracks.append(&mut cracks.new);
                    }
                    checks.begin(
                        if self.rough { around.rules.creak_utilization.min(1.0) } else { 0.0 },
                        self.may_crack && building.breakable,
                    );
                    Phase::Check
                }
                // An answer that cannot be trusted breaks nothing.
                Progress::Failed => {
                    self.rough = false;
                    Phase::Idle
                }
            };
        }
        if !checks.advance(building, model, case, solver, budget, pool) {
            return Phase::Check;
        }
        if self.impact_loads_in_pass {
            self.verdict.judge_impact_loads(building, case, &checks.member_forces, &self.resting);
            return Phase::Idle;
        }
        self.verdict.was_overloaded.clear();
        self.verdict.was_overloaded.extend(self.resting.iter().map(|forces| forces.utilization > 1.0));
        self.resting.clone_from(&checks.member_forces);
        for (member, share, at) in check_sway((building, model, case), &checks.member_forces, solver, budget, pool) {
            self.resting[member].buckle(share, at);
        }
        if building.breakable {
            self.verdict.judge_resting(building, case, &self.resting);
            self.verdict.listen(case, &self.resting, around.rules.creak_utilization);
        }
        let RestingForces { wrenches, loads } = &mut self.resting_forces;
        wrenches.clear();
        loads.clear();
        if building.breakable && building.stands() {
            wrenches.extend(solver.forces.wrenches.iter().map(rounded));
            loads.extend(&case.loads);
        }
        self.waves += 1;
        self.impact_loads_in_pass = true;
        self.begin_pass(building)
    }
}
