//! Runs load waves through one building, a budget's worth each step.

use rubble_jobs::Pool;

use super::case::{Case, Knock};
use super::checks::Checks;
use super::model::Model;
use super::sizing::{reinforce, size_members};
use super::solver::{Progress, Solver};
use super::{Equations, Strain, Verdict};
use crate::rubble::Rubble;
use crate::structure::Building;
use crate::weight::Burdens;
use crate::{Rules, steps};

/// The work of copying one member's part of a case.
const CAPTURE_WORK: i64 = 20;
/// Most of a long wave's work is the same however many changes it takes in. So after one that took this many steps,
/// the next lets changes gather until that many have passed since it began.
const LONG_STEPS: u64 = 3;
const GATHERING_STEPS: u64 = 6;
/// Once a building has been left alone for this many steps, one fine wave brings every member up to date.
const QUIET_STEPS: u64 = 20;

/// What a building's loads depend on besides the building.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// The building's index.
    pub index: u32,
    /// The pieces, its sections among them.
    pub rubble: &'a Rubble,
    /// What rests on members.
    pub burdens: &'a Burdens,
    /// The thresholds.
    pub rules: &'a Rules,
    /// The step that is running.
    pub step: u64,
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
    pub(super) model: Model,
    solver: Solver,
    checks: Checks,
    case: Case,
    phase: Phase,
    /// A wave makes one pass for the resting loads, if they changed, and one with the knocks, if there are any.
    knocks_in_pass: bool,
    /// The revisions of the building and of its burdens that the last wave began with.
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
    waiting: Vec<Knock>,
    /// Whether the last wave was a quick one, which leaves small errors in members that are far from failing.
    rough: bool,
    resting: Vec<Strain>,
    /// What finished waves decided.
    pub verdict: Verdict,
}

impl LoadGraph {
    /// Works out the resting loads of `building`. With a `design_utilization`, sizes its members to that.
    pub fn new(
        Equations { model, tree }: Equations,
        building: &mut Building,
        design_utilization: Option<f32>,
        around: &Surroundings<'_>,
        pool: &Pool,
    ) -> Self {
        let mut graph = Self {
            solver: Solver::new(building, &model, tree),
            checks: Checks::new(building),
            case: Case::default(),
            phase: Phase::Idle,
            knocks_in_pass: false,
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
            resting: vec![Strain::default(); building.members.len()],
            verdict: Verdict::default(),
            model,
        };
        graph.advance(building, around, i64::MAX, pool);
        if let Some(design) = design_utilization {
            size_members(building, &graph.resting, design);
            graph.start_again(building, around, pool);
        }
        graph
    }

    fn start_again(&mut self, building: &Building, around: &Surroundings<'_>, pool: &Pool) {
        (self.seen, self.broke, self.verdict) = (None, false, Verdict::default());
        self.advance(building, around, i64::MAX, pool);
    }

    /// Strengthens the members of a new graph that its building overloads. Returns each with the factor.
    pub fn reinforce(&mut self, building: &mut Building, around: &Surroundings<'_>, pool: &Pool) -> Vec<(u32, f32)> {
        let reinforced = reinforce(building, &self.resting);
        if !reinforced.is_empty() {
            self.start_again(building, around, pool);
        }
        reinforced
    }

    /// Dates the first wave of a graph that was worked out before its building came into a world.
    pub fn begin_at(&mut self, step: u64) {
        (self.began, self.answering) = (step, step);
    }

    /// Each member's strain under the resting loads of the last finished wave.
    pub fn strains(&self) -> &[Strain] {
        &self.resting
    }

    /// Has the next wave take an impact.
    pub fn knock(&mut self, knock: Knock) {
        self.waiting.push(knock);
    }

    /// The impacts that have yet to be judged.
    pub fn knocks(&self) -> impl Iterator<Item = &Knock> {
        self.case.knocks.iter().filter(|_| self.phase != Phase::Idle).chain(&self.waiting)
    }

    /// Whether [`Self::advance`] has anything to do.
    pub fn is_busy(&self, building: &Building, burdens_revision: u64) -> bool {
        let untidy = self.rough || self.solver.factor.is_stale();
        self.phase != Phase::Idle || untidy || self.has_news(building, burdens_revision)
    }

    fn has_news(&self, building: &Building, burdens_revision: u64) -> bool {
        !self.waiting.is_empty() || self.seen != Some((building.revision, burdens_revision))
    }

    /// The most steps that a change has waited for its verdict, counting the step that it came in.
    pub fn longest_wait(&self) -> u64 {
        self.longest_wait
    }

    /// Begins a wave if one is due, and carries it on by about `budget` units of work. True if work is left waiting.
    pub fn advance(&mut self, building: &Building, around: &Surroundings<'_>, budget: i64, pool: &Pool) -> bool {
        let mut budget = budget - self.debt;
        let available = budget;
        let news = self.has_news(building, around.burdens.revision(around.index));
        if news {
            self.changed.get_or_insert(around.step);
        }
        let deflecting = self.broke && around.step < self.began + steps(around.rules.redistribution_s);
        let gathering = self.took >= LONG_STEPS && around.step < self.began + GATHERING_STEPS;
        let quiet = !news && around.step >= self.began + QUIET_STEPS;
        if self.phase == Phase::Idle && budget > 0 && !deflecting && !gathering && (news || (quiet && self.rough)) {
            self.rough = news && self.seen.is_some();
            self.begin(building, around);
            budget -= CAPTURE_WORK * building.members.len() as i64;
        } else if self.phase == Phase::Idle && quiet {
            let _span = rubble_profiling::timeline::span("loads: tidy");
            self.solver.factor.tidy(&self.model, &mut budget, pool);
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

    fn begin(&mut self, building: &Building, around: &Surroundings<'_>) {
        let _span = rubble_profiling::timeline::span("loads: begin");
        self.answering = self.changed.take().unwrap_or(around.step);
        self.case.capture(building, around, &mut self.waiting);
        let now = (building.revision, around.burdens.revision(around.index));
        if self.seen.is_none_or(|seen| seen.0 != now.0) {
            self.solver.lay_out(&self.model, &self.case);
        }
        self.knocks_in_pass = self.seen.replace(now) == Some(now) && !self.case.knocks.is_empty();
        (self.phase, self.began, self.broke) = (self.begin_pass(building), around.step, false);
    }

    fn begin_pass(&mut self, building: &Building) -> Phase {
        if self.knocks_in_pass {
            if self.case.knocks.is_empty() || !building.breakable {
                return Phase::Idle;
            }
            self.case.add_knocks();
        }
        self.case.balance(building);
        self.solver.begin(!self.rough);
        Phase::Solve
    }

    /// Works on the phase while `budget` lasts, and says which the wave is then in.
    fn carry_on(&mut self, building: &Building, around: &Surroundings<'_>, budget: &mut i64, pool: &Pool) -> Phase {
        let Self { model, case, solver, checks, .. } = self;
        if self.phase == Phase::Solve {
            return match solver.advance(building, model, case, budget, pool) {
                Progress::Unfinished => Phase::Solve,
                Progress::Balanced => {
                    checks.begin(if self.rough { around.rules.creak_utilization.min(1.0) } else { 0.0 });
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
        if self.knocks_in_pass {
            self.verdict.judge_knocks(building, case, &checks.strains, &self.resting, around.step);
            return Phase::Idle;
        }
        if building.breakable {
            self.verdict.judge_resting(building, case, &checks.strains, &self.resting);
            self.verdict.listen(case, &checks.strains, around.rules.creak_utilization);
        }
        self.resting.clone_from(&checks.strains);
        self.knocks_in_pass = true;
        self.begin_pass(building)
    }
}
