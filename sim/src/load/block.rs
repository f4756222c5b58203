//! A branch of the factorisation that is worked on as one task.
//!
//! It keeps its own part of the last solution, and reads only its children or its parent. So blocks of one level run in
//! parallel, and one that nothing has changed for need not run at all.

use std::ops::Range;

use super::front::{Front, Layout, Remainder, Singular};
use super::model::{GROUND, Model};
use super::wrench::Six;

/// The work of finding the wrench in one link.
const LINK_WORK: usize = 60;

/// Fronts, with branches before their trunks.
#[derive(Debug, Default)]
pub(super) struct Block {
    pub(super) fronts: Vec<Front>,
    /// The ranks of its own nodes. Those of its edge, the later nodes that they touch, are its remainder's.
    pub(super) own: Range<usize>,
    pub(super) children: Vec<usize>,
    pub(super) parent: Option<usize>,
    /// Blocks of one level need nothing from each other.
    pub(super) level: usize,
    /// The links whose earlier node is its own, and the wrench on the first end of each.
    pub(super) links: Vec<u32>,
    pub(super) wrenches: Vec<Six>,
    pub(super) due: Due,
    pub(super) singular: bool,
    remainder: Remainder,
    /// These three have its own nodes and then its edge: the last loads, those after the forward sweep, and the
    /// displacements.
    loads: Vec<Six>,
    swept: Vec<Six>,
    moved: Vec<Six>,
    scratch: Vec<f64>,
}

/// The first thing that a block has to do. Each is followed by the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    #[default]
    Nothing,
    /// Its wrenches are new, and its members have yet to be told.
    Report,
    /// Its parent has moved, perhaps enough to matter.
    Compare,
    Backward,
    Forward,
    Factor,
}

impl Block {
    pub(super) fn new(fronts: Vec<Front>, own: Range<usize>, children: Vec<usize>, level: usize) -> Self {
        let zeros = vec![Six::zeros(); own.len()];
        Self {
            fronts,
            own,
            children,
            level,
            loads: zeros.clone(),
            swept: zeros.clone(),
            moved: zeros,
            ..Self::default()
        }
    }

    /// The work of what is due.
    pub(super) fn work(&self) -> i64 {
        let sum = |of_front: fn(&Front) -> usize| self.fronts.iter().map(of_front).sum::<usize>();
        (match self.due {
            Due::Factor => sum(Front::factor_work),
            Due::Forward => sum(Front::sweep_work),
            Due::Backward => sum(Front::sweep_work) + LINK_WORK * self.links.len(),
            Due::Compare => self.remainder.energy_work(),
            Due::Report | Due::Nothing => 0,
        }) as i64
    }

    fn slot(&self, rank: u32) -> usize {
        slot(&self.own, &self.remainder, rank)
    }

    /// `lower` holds its children.
    pub(super) fn factor(&mut self, model: &Model, layout: &Layout, lower: &[Block]) {
        let outcome = self.eliminate(model, layout, lower);
        (self.due, self.singular) = (Due::Forward, outcome.is_err());
        self.remainder = outcome.unwrap_or_default();
        self.fronts.iter_mut().for_each(|front| front.place(|rank| slot(&self.own, &self.remainder, rank)));
    }

    fn eliminate(&mut self, model: &Model, layout: &Layout, lower: &[Block]) -> Result<Remainder, Singular> {
        let mut stack: Vec<Remainder> = Vec::new();
        for front in &mut self.fronts {
            let own = stack.split_off(stack.len() - (front.branches - self.children.len()));
            let below: Vec<_> = own.iter().chain(self.children.iter().map(|&child| &lower[child].remainder)).collect();
            stack.push(front.factor(model, layout, &below)?);
        }
        Ok(stack.pop().unwrap_or_default())
    }

    /// Takes its share of the loads on all nodes. True if that has changed.
    pub(super) fn load(&mut self, loads: &[Six]) -> bool {
        let changed = self.loads != loads[self.own.clone()];
        self.loads.copy_from_slice(&loads[self.own.clone()]);
        changed
    }

    pub(super) fn forward(&mut self, lower: &[Block]) {
        self.swept.clone_from(&self.loads);
        self.swept.resize(self.own.len() + self.remainder.ranks.len(), Six::zeros());
        for child in self.children.iter().map(|&child| &lower[child]) {
            for (&rank, passed) in child.remainder.ranks.iter().zip(&child.swept[child.own.len()..]) {
                self.swept[slot(&self.own, &self.remainder, rank)] += passed;
            }
        }
        self.fronts.iter().for_each(|front| front.forward(&mut self.swept, &mut self.scratch));
        self.due = Due::Backward;
    }

    /// Decides whether to follow its parent: only if that would put more than `negligible_j` into it and its branches.
    /// True if it is left behind.
    pub(super) fn compare(&mut self, parent: &Block, negligible_j: f64) -> bool {
        self.scratch.clear();
        for (&rank, before) in self.remainder.ranks.iter().zip(&self.moved[self.own.len()..]) {
            self.scratch.extend((parent.moved[parent.slot(rank)] - before).iter());
        }
        let moved = self.scratch.iter().any(|&change| change != 0.0);
        let follows = moved && (negligible_j == 0.0 || self.remainder.energy_j(&self.scratch) > negligible_j);
        self.due = if follows { Due::Backward } else { Due::Nothing };
        moved && !follows
    }

    /// Finds its displacements, and from them its wrenches. `gaps` is by link.
    pub(super) fn backward(&mut self, parent: Option<&Block>, model: &Model, layout: &Layout, gaps: &[Six]) {
        self.moved.clear();
        self.moved.extend(&self.swept[..self.own.len()]);
        if let Some(parent) = parent {
            self.moved.extend(self.remainder.ranks.iter().map(|&rank| parent.moved[parent.slot(rank)]));
        }
        self.fronts.iter().rev().for_each(|front| front.backward(&mut self.moved, &mut self.scratch));

        let still = Six::zeros();
        for (&index, wrench) in self.links.iter().zip(&mut self.wrenches) {
            if layout.live_links[index as usize] {
                let link = &model.links[index as usize];
                let moved = |node: u32| match node {
                    GROUND => &still,
                    _ => &self.moved[slot(&self.own, &self.remainder, layout.ranks[node as usize])],
                };
                *wrench = link.wrench(link.nodes.map(moved), &gaps[index as usize]);
            }
        }
        self.due = Due::Report;
    }
}

/// Where a node's values are in a block's vectors.
fn slot(own: &Range<usize>, remainder: &Remainder, rank: u32) -> usize {
    if (rank as usize) < own.end {
        rank as usize - own.start
    } else {
        own.len() + remainder.ranks.partition_point(|&other| other < rank)
    }
}
