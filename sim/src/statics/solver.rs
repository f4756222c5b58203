//! Finds the forces under a case's loads, starting from those under the last.
//!
//! A pass solves for what is out of balance, and adds that to the displacements. One is nearly always enough. Passes go
//! on until the links themselves show every node to be in balance, so no answer rests on the factor's precision.

use rubble_jobs::Pool;

use super::case::LoadCase;
use super::constants::{FINE_TOLERANCE, MAX_PASSES, QUICK_TOLERANCE, REFINED_SHARE, SLOW_PASSES};
use super::forces::{Forces, Node};
use super::model::Model;
use super::sparse::wrench::Six;
use super::sparse::{Factor, GROUND, MatrixChange, Role, Tree};
use crate::Place;
use crate::structure::Building;

/// The work of laying out one end of a link, and of weighing up a node.
const ARM_WORK: i64 = 20;
const NODE_WORK: i64 = 15;
/// The work for each link of making room for new members.
const GROWTH_WORK: i64 = 450;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Load,
    Strain,
    Flush,
    Sweep,
}

/// How far a solver has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Progress {
    Unfinished,
    Balanced,
    /// The equations are too near to having no answer.
    Failed,
}

#[derive(Debug)]
pub(super) struct Solver {
    pub(super) factor: Factor,
    pub(super) forces: Forces,
    stage: Stage,
    /// How far the stage has come.
    cursor: usize,
    passes: u32,
    tolerance: f32,
    /// By member: where it was when last laid out, and whether it pinned its section.
    places: Vec<(Place, bool)>,
    /// By node: whether the next pass is to solve for its imbalance.
    dirty: Vec<bool>,
    change: MatrixChange,
}

impl Solver {
    pub(super) fn new(building: &Building, model: &Model, tree: Tree) -> Self {
        Self {
            factor: Factor::new(&model.links, tree),
            forces: Forces::new(building, model),
            stage: Stage::Load,
            cursor: 0,
            passes: 0,
            tolerance: FINE_TOLERANCE,
            places: vec![(Place::Gone, false); model.limbs.len()],

            dirty: vec![false; model.nodes.len()],
            change: MatrixChange::default(),
        }
    }

    /// Makes room for the members that `model` has gained, if any, and says how much work that was.
    pub(super) fn grow(&mut self, building: &Building, model: &Model) -> Option<i64> {
        (self.places.len() < model.limbs.len()).then(|| {
            self.factor.grow(&model.positions(), &model.links);
            self.forces.grow(building, model);
            self.places.resize(model.limbs.len(), (Place::Gone, false));
            self.dirty.resize(model.nodes.len(), false);
            GROWTH_WORK * model.links.len() as i64
        })
    }

    /// Takes in which members hang together in `case`, and says how much work that was.
    pub(super) fn lay_out(&mut self, model: &Model, case: &LoadCase) -> i64 {
        let Self { forces, change, .. } = self;
        change.nodes.clear();
        change.links.clear();
        let mut work = 0;
        let island = |node: u32| {
            if node == GROUND { Some(0) } else { case.island_of[model.nodes[node as usize].member as usize] }
        };
        for (member, (at, seen)) in (0..).zip(case.island_of.iter().zip(&mut self.places)) {
            let now =
                at.map(|at| &case.islands[at as usize]).map_or((Place::Gone, false), |at| (at.place, at.pin == member));
            let before = std::mem::replace(seen, now);
            if before == now {
                continue;
            }
            let limb = &model.limbs[member as usize];
            work += ARM_WORK * limb.arms.len() as i64;
            for node in limb.nodes.clone() {
                let role = |(place, pins): (Place, bool)| match place {
                    Place::Gone => Role::Absent,
                    _ if pins && node == limb.nodes.start => Role::Pinned,
                    _ => Role::Free,
                };
                change.nodes.extend((role(before) != role(now)).then_some((node as u32, role(now))));
            }
            for link in limb.arms.iter().map(|arm| arm.link) {
                let nodes = model.links[link as usize].nodes;
                let holds = island(nodes[0]).is_some() && island(nodes[0]) == island(nodes[1]);
                change.links.extend(forces.set_holds(model, link as usize, holds).then_some((link, holds)));
            }
        }
        self.factor.revise(&model.links, change);
        work
    }

    /// Sets out for the forces under a case. A `fine` answer is for a building that has been left alone.
    pub(super) fn begin(&mut self, fine: bool) {
        (self.stage, self.cursor, self.passes) = (Stage::Load, 0, 0);
        self.tolerance = if fine { FINE_TOLERANCE } else { QUICK_TOLERANCE };
    }

    /// Sets out for the forces again, now that cracks have opened.
    pub(super) fn resume(&mut self) {
        (self.stage, self.cursor, self.passes) = (Stage::Strain, 0, 0);
    }

    /// The motions of the nodes under other `loads` alone, whatever `budget` is left. It leaves the forces as they are.
    pub(super) fn solve_apart(
        &mut self,
        model: &Model,
        loads: &[Six],
        budget: &mut i64,
        pool: &Pool,
    ) -> Option<Vec<Six>> {
        let (mut left, mut motions) = (i64::MAX, vec![Six::zeros(); loads.len()]);
        self.factor.flush(&model.links, &mut left, pool);
        self.factor.is_sound().then_some(())?;
        (0..).zip(loads).filter(|(_, load)| **load != Six::zeros()).for_each(|(node, _)| self.factor.mark_dirty(node));
        self.factor.sweep(loads, &mut left, pool);
        self.factor.take_motions(|node, motion| motions[node as usize] = motion);
        *budget -= i64::MAX - left;
        Some(motions)
    }

    /// Carries on while `budget` lasts.
    pub(super) fn advance(
        &mut self,
        building: &Building,
        model: &Model,
        case: &LoadCase,
        budget: &mut i64,
        pool: &Pool,
    ) -> Progress {
        while *budget > 0 {
            let _span = rubble_profiling::timeline::span(self.stage.name());
            let done = match self.stage {
                Stage::Flush => self.factor.flush(&model.links, budget, pool),
                Stage::Load => {
                    self.cursor = self.forces.load((building, model, case), self.cursor, budget, pool);
                    self.cursor == model.limbs.len()
                }
                Stage::Sweep => self.factor.sweep(&self.forces.unbalanced, budget, pool),
                Stage::Strain => {
                    self.cursor = self.forces.strain(model, self.cursor, budget, pool);
                    self.cursor == model.links.len()
                }
            };
            if !done {
                continue;
            }
            self.cursor = 0;
            match self.stage {
                Stage::Flush if !self.factor.is_sound() => return Progress::Failed,
                Stage::Flush => {
                    (0..)
                        .zip(&self.dirty)
                        .filter(|(_, dirty)| **dirty)
                        .for_each(|(node, _)| self.factor.mark_dirty(node));

                    self.stage = Stage::Sweep;
                }
                Stage::Sweep => {
                    self.factor.take_motions(|node, motion| self.forces.shift(node, motion));
                    (self.stage, self.passes) = (Stage::Strain, self.passes + 1);
                }
                Stage::Load => self.stage = Stage::Strain,
                Stage::Strain => {
                    self.forces.balance(building, model, budget, pool);
                    *budget -= NODE_WORK * model.nodes.len() as i64;
                    if let Some(end) = self.weigh_up(model) {
                        return end;
                    }
                }
            }
        }
        Progress::Unfinished
    }

    /// Ends the search, or prepares another pass.
    fn weigh_up(&mut self, model: &Model) -> Option<Progress> {
        let (mut worst, mut finite, mut unsolved) = (0.0_f32, true, false);
        for ((node, &Node { imbalance, is_touched, .. }), dirty) in (0..).zip(&self.forces.nodes).zip(&mut self.dirty) {
            *dirty = is_touched && self.passes == 0;
            // A pin is left with the rounding in its section's loads.
            let loud = imbalance > REFINED_SHARE * self.tolerance && !self.factor.is_pinned(node);
            worst = worst.max(if loud { imbalance } else { 0.0 });
            finite &= imbalance.is_finite();
            unsolved |= *dirty && imbalance > 0.0;
            *dirty = loud || (*dirty && imbalance > 0.0);
        }
        let slow = self.passes >= SLOW_PASSES;
        let hopeless = !finite || self.passes >= MAX_PASSES;
        let mut end = None;
        if finite && !unsolved && worst <= if slow { QUICK_TOLERANCE } else { self.tolerance } {
            end = Some(Progress::Balanced);
        } else if (slow || hopeless) && self.factor.rebuild(&model.links) {
            // Forces that are beyond repair are found anew, from their loads.
            (self.stage, self.passes) = (if hopeless { Stage::Load } else { Stage::Flush }, 0);
        } else if hopeless {
            end = Some(Progress::Failed);
        } else {
            // Only now is the factor needed. A section that falls freely, and sheds members as it goes, never gets here.
            self.stage = Stage::Flush;
        }
        if hopeless && end != Some(Progress::Balanced) {
            self.forces.clear();
        }

        end
    }
}

impl Stage {
    fn name(self) -> &'static str {
        match self {
            Self::Flush => "loads: factor",
            Self::Load => "loads: load",
            Self::Sweep => "loads: sweep",
            Self::Strain => "loads: strain",
        }
    }
}
