//! Runs load waves through one building, a budget's worth each step.

use rubble_jobs::Pool;

use super::arm::Arm;
use super::case::{Case, Knock};
use super::factor::Factor;
use super::model::{GROUND, Loading, Model};
use super::sizing::size_members;
use super::stress::Checker;
use super::wrench::Six;
use super::{Equations, Strain, Verdict};
use crate::rubble::Rubble;
use crate::structure::{Building, Member};
use crate::weight::Burdens;
use crate::{Rules, steps};

/// The work of loading one member, and of checking it.
const LOAD_WORK: i64 = 350;
const CHECK_WORK: i64 = 1_300;
const MEMBERS_PER_CHUNK: usize = 64;
/// While a building keeps changing, a wave passes over branches that take up less energy than would change one
/// member's utilization by this. The energy is shared among many, so none is off by more than a quarter of it.
const NEGLIGIBLE: f64 = 0.02;
/// Once it has been left alone for this many steps, one exact wave brings those up to date.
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
    Factor,
    Load,
    Sweep,
    Check,
}

impl Phase {
    fn name(self) -> &'static str {
        match self {
            Self::Idle | Self::Factor => "loads: factor",
            Self::Load => "loads: load",
            Self::Sweep => "loads: sweep",
            Self::Check => "loads: check",
        }
    }
}

/// The forces in one building and its sections. While nothing changes it does no work.
#[derive(Debug)]
pub struct LoadGraph {
    pub(super) model: Model,
    factor: Factor,
    case: Case,
    phase: Phase,
    /// How far the phase has come.
    cursor: usize,
    /// A wave makes one pass for the resting loads, if they changed, and one with the knocks, if there are any.
    knocks_in_pass: bool,
    /// The revisions of the building and of its burdens that the last wave began with.
    seen: Option<(u64, u64)>,
    /// The step in which the last wave began, and whether it broke anything.
    began: u64,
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
    /// The strain energy that a branch may be left without in this wave; zero in an exact one.
    negligible_j: f64,
    /// The loads on the nodes, by rank.
    values: Vec<Six>,
    gaps: Vec<Six>,
    /// By member: a digest of its own loads and its capacity, and whether `working` is out of date.
    digests: Vec<u64>,
    unchecked: Vec<bool>,
    working: Vec<Strain>,
    resting: Vec<Strain>,
    /// By chunk of members.
    checkers: Vec<Checker>,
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
        let strains = vec![Strain::default(); building.members.len()];
        let mut graph = Self {
            factor: Factor::new(&model, tree),
            case: Case::default(),
            phase: Phase::Idle,
            cursor: 0,
            knocks_in_pass: false,
            seen: None,
            began: 0,
            broke: false,
            changed: None,
            answering: 0,
            longest_wait: 0,
            debt: 0,
            spent: 0,
            waiting: Vec::new(),
            values: vec![Six::zeros(); model.nodes.len()],
            gaps: vec![Six::zeros(); model.links.len()],
            checkers: strains.chunks(MEMBERS_PER_CHUNK).map(|_| Checker::default()).collect(),
            negligible_j: 0.0,
            digests: vec![0; strains.len()],
            unchecked: vec![false; strains.len()],
            working: strains.clone(),
            resting: strains,
            verdict: Verdict::default(),
            model,
        };
        graph.advance(building, around, i64::MAX, pool);
        if let Some(design) = design_utilization {
            size_members(building, &graph.resting, design);
            (graph.seen, graph.broke, graph.verdict) = (None, false, Verdict::default());
            graph.advance(building, around, i64::MAX, pool);
        }
        graph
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
        self.phase != Phase::Idle || self.factor.rough || self.has_news(building, burdens_revision)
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
        let overdue = self.factor.rough && around.step >= self.began + QUIET_STEPS;
        if self.phase == Phase::Idle && budget > 0 && !deflecting && (news || overdue) {
            self.negligible_j = if news && self.seen.is_some() { negligible_j(building) } else { 0.0 };
            self.begin(building, around);
        }
        while self.phase != Phase::Idle && budget > 0 {
            let _span = rubble_profiling::timeline::span(self.phase.name());
            let done = match self.phase {
                Phase::Load => self.load(building, &mut budget),
                Phase::Sweep => self.factor.sweep(&self.model, &self.gaps, self.negligible_j, &mut budget, pool),
                Phase::Check => self.check(building, &mut budget, pool),
                _ => self.factor.refresh(&self.model, &mut budget, pool),
            };
            if done {
                (self.phase, self.cursor) = (self.conclude(building, around), 0);
                self.longest_wait = self.longest_wait.max(around.step + 1 - self.answering);
            }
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
            self.lay_out();
        }
        self.knocks_in_pass = self.seen.replace(now) == Some(now) && !self.case.knocks.is_empty();
        (self.phase, self.began, self.broke) = (Phase::Factor, around.step, false);
    }

    /// Tells the factorisation which nodes and links take part.
    fn lay_out(&mut self) {
        let Self { model, factor, case, .. } = self;
        let island = |node: u32| {
            if node == GROUND { Some(0) } else { case.island_of[model.nodes[node as usize].member as usize] }
        };
        for (index, node) in (0..).zip(&model.nodes) {
            let pin = island(index).map(|island| case.islands[island as usize].pin);
            let pinned = pin == Some(node.member) && model.limbs[node.member as usize].nodes.start == index as usize;
            factor.set_node(index, pin.is_some(), pinned);
        }
        for (index, link) in model.links.iter().enumerate() {
            let [a, b] = link.nodes.map(island);
            factor.set_link(index, a.is_some() && a == b);
        }
    }

    /// Ends a phase, and says which comes next.
    fn conclude(&mut self, building: &Building, around: &Surroundings<'_>) -> Phase {
        match self.phase {
            // An answer that cannot be trusted breaks nothing.
            Phase::Factor if !self.factor.is_sound() => {
                self.factor.rough = false;
                return Phase::Idle;
            }
            Phase::Load => {
                self.factor.load(&self.values, self.negligible_j == 0.0);
                return Phase::Sweep;
            }
            Phase::Sweep => {
                let Self { model, factor, unchecked, .. } = self;
                factor.report(|link| {
                    let nodes = model.links[link as usize].nodes.into_iter().filter(|&node| node != GROUND);
                    nodes.for_each(|node| unchecked[model.nodes[node as usize].member as usize] = true);
                });
                return Phase::Check;
            }
            Phase::Check if self.knocks_in_pass => {
                self.verdict.judge_knocks(building, &self.case, &self.working, &self.resting, around.step);
                return Phase::Idle;
            }
            Phase::Check => {
                if building.breakable {
                    self.verdict.judge_resting(building, &self.case, &self.working, &self.resting);
                    self.verdict.listen(&self.case, &self.working, around.rules.creak_utilization);
                }
                self.resting.clone_from(&self.working);
                self.knocks_in_pass = true;
            }
            Phase::Factor | Phase::Idle => {}
        }
        if self.knocks_in_pass {
            if self.case.knocks.is_empty() || !building.breakable {
                return Phase::Idle;
            }
            self.case.add_knocks();
        }
        self.case.balance(building);
        self.values.fill(Six::zeros());
        self.gaps.fill(Six::zeros());
        Phase::Load
    }

    fn load(&mut self, building: &Building, budget: &mut i64) -> bool {
        let mut loading = Global { factor: &self.factor, values: &mut self.values, gaps: &mut self.gaps };
        while self.cursor < building.members.len() {
            if *budget <= 0 {
                return false;
            }
            let applied = self.case.applied(building, self.cursor);
            let digest = applied.map_or(0, |applied| applied.digest(building.members[self.cursor].capacity()));
            self.unchecked[self.cursor] |= std::mem::replace(&mut self.digests[self.cursor], digest) != digest;
            if let Some(applied) = applied {
                self.model.load_body(self.cursor, applied.pull.as_dvec3(), applied.couple.as_dvec3(), &mut loading);
                for load in applied.points {
                    self.model.load_point(self.cursor, load.at.as_dvec3(), load.force.as_dvec3(), &mut loading);
                }
                *budget -= LOAD_WORK * (1 + applied.points.len() as i64);
            }
            self.cursor += 1;
        }
        for (index, link) in (0..).zip(&self.model.links).filter(|&(index, _)| self.factor.is_live(index)) {
            let wrench = link.stiffness * loading.gaps[index as usize];
            for side in (0..2).filter(|&side| link.nodes[side] != GROUND) {
                loading.push(link.nodes[side], link.on_node(&wrench, side));
            }
        }
        true
    }

    fn check(&mut self, building: &Building, budget: &mut i64, pool: &Pool) -> bool {
        let Self { model, factor, case, .. } = self;
        let first = self.cursor;
        while self.cursor < self.checkers.len() && *budget > 0 {
            let members =
                self.unchecked.iter().zip(&self.digests).skip(self.cursor * MEMBERS_PER_CHUNK).take(MEMBERS_PER_CHUNK);
            *budget -= CHECK_WORK * members.filter(|&(&unchecked, &digest)| unchecked && digest != 0).count() as i64;
            self.cursor += 1;
        }
        let chunks = self.working.chunks_mut(MEMBERS_PER_CHUNK).zip(self.unchecked.chunks_mut(MEMBERS_PER_CHUNK));
        let chunks = chunks.zip(&mut self.checkers).enumerate();
        pool.for_each(chunks.take(self.cursor).skip(first), |(chunk, ((strains, unchecked), checker))| {
            for ((index, strain), unchecked) in (chunk * MEMBERS_PER_CHUNK..).zip(strains).zip(unchecked) {
                if std::mem::take(unchecked) {
                    *strain = case.applied(building, index).map_or(Strain::default(), |applied| {
                        let arms = model.limbs[index].arms.iter().filter(|arm| factor.is_live(arm.link));
                        let bonds = arms.filter(|arm| (arm.link as usize) < building.bonds.len());
                        checker.check(
                            building,
                            &building.members[index],
                            applied,
                            bonds.map(|arm| (arm, factor.wrench(arm.link))),
                        )
                    });
                }
            }
        });
        self.cursor == self.checkers.len()
    }
}

/// The strain energy of the frailest member when it is bent to a negligible share of its strength.
fn negligible_j(building: &Building) -> f64 {
    let at_failure_j = |member: &Member| {
        let strength_pa = f64::from(member.sizing * member.material.tensile_pa.min(member.material.compressive_pa));
        strength_pa.powi(2) * member.shape.volume() / (18.0 * f64::from(member.material.young_pa))
    };
    NEGLIGIBLE.powi(2) * building.members.iter().map(at_failure_j).fold(f64::MAX, f64::min)
}

struct Global<'a> {
    factor: &'a Factor,
    values: &'a mut [Six],
    gaps: &'a mut [Six],
}

impl Loading for Global<'_> {
    fn push(&mut self, node: u32, wrench: Six) {
        self.values[self.factor.rank(node)] += wrench;
    }

    fn open(&mut self, arm: &Arm, gap: Six) {
        self.gaps[arm.link as usize] += gap;
    }
}
