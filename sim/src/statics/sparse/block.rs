//! A branch of the factorisation that is worked on as one task.
//!
//! It reads only its children or its parent. So blocks of one level run in parallel, and one that a change does not
//! reach need not run at all.

use std::cell::RefCell;
use std::ops::Range;

use super::dense::{Remainder, Singular};
use super::front::{Elimination, FactorContext, Front, Scratch};
use super::layout::Layout;
use super::link::{GROUND, Link};
use super::panel::RANK;
use super::wrench::{Six, SixF32, rounded};

/// The work of passing one node's values from one block to another.
const PASS_WORK: usize = 6;

/// A thread lets go of a workspace that has grown past this.
const MOST_KEPT_BYTES: usize = 8 << 20;

/// Where a thread factorises blocks.
#[derive(Default)]
struct Workspace {
    elimination: Elimination,
    /// A stack of the remainders within a block, with room above its top.
    remainders: Vec<Remainder>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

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
    /// Whether links have come or gone in it or below it since it was factorised. Its remainder is then out of date.
    pub(super) stale: bool,
    /// The factorisation of its one front, if that is under way.
    pub(super) paused: Option<Box<Elimination>>,
    pub(super) singular: bool,
    pub(super) due: Due,
    /// The work of its last task.
    pub(super) spent: i64,
    /// Its own links that are to be taken out, and how many that makes with those below it.
    pub(super) lost_links: Vec<u32>,
    pub(super) losses: usize,
    /// How many of those have been taken out.
    downdated: usize,
    remainder: Remainder,
    /// For each of its own nodes and then its edge: the loads after the forward sweep, and the motions after the
    /// backward one. Empty if all are zero.
    values: Vec<SixF32>,
    /// [`RANK`] such vectors for each lost link, until its parent has taken them.
    lost: Vec<SixF32>,
    scratch: Scratch,
}

/// The next thing that a block has to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Due {
    #[default]
    Nothing,
    Downdate,
    Forward,
    Backward,
}

impl Block {
    pub(super) fn new(fronts: Vec<Front>, own: Range<usize>, children: Vec<usize>, level: usize) -> Self {
        Self { fronts, own, children, level, ..Self::default() }
    }

    /// Takes the factor of a block that had the same nodes under other ranks. True if it is up to date.
    pub(super) fn inherit(&mut self, old: &mut Block, new_rank: impl Fn(u32) -> u32) -> bool {
        let shape = |front: &Front| (front.own.len(), front.branches);
        if !self.fronts.iter().map(shape).eq(old.fronts.iter().map(shape)) {
            return false;
        }
        self.fronts.iter_mut().zip(&mut old.fronts).for_each(|(front, old)| front.inherit(old, &new_rank));
        self.remainder = std::mem::take(&mut old.remainder);
        self.remainder.ranks.iter_mut().for_each(|rank| *rank = new_rank(*rank));
        !old.stale && !old.singular && self.children.len() == old.children.len()
    }

    pub(super) fn factor_work(&self) -> i64 {
        self.fronts.iter().map(Front::factor_work).sum::<usize>() as i64
    }

    /// About the work of taking out one link. That reaches one chain of its fronts.
    pub(super) fn downdate_work(&self) -> i64 {
        let trunk = self.fronts.last().map_or(0, Front::downdate_work) as i64;
        if self.children.is_empty() { 3 * trunk } else { trunk }
    }

    /// About the work of what is due.
    pub(super) fn work(&self) -> i64 {
        match self.due {
            Due::Downdate => self.downdate_work() * (self.losses - self.downdated) as i64,
            Due::Forward | Due::Backward => self.fronts.iter().map(Front::sweep_work).sum::<usize>() as i64,
            Due::Nothing => 0,
        }
    }

    fn width(&self) -> usize {
        self.own.len() + self.remainder.ranks.len()
    }

    fn slot(&self, rank: u32) -> usize {
        slot(&self.own, &self.remainder, rank)
    }

    /// The budget that a task keeps to. A branch of several fronts is small, and is worked on whole.
    fn allowance(&self, budget: i64) -> i64 {
        if self.children.is_empty() { i64::MAX } else { budget }
    }

    /// Factorises it while `budget` lasts. `lower` holds its children.
    pub(super) fn factor(&mut self, context: &FactorContext<'_>, lower: &[Block], budget: i64) {
        let mut left = self.allowance(budget);
        let outcome = WORKSPACE.with_borrow_mut(|Workspace { elimination, remainders }| {
            let mut paused = self.paused.take();
            let outcome =
                self.eliminate(context, lower, paused.as_deref_mut().unwrap_or(elimination), remainders, &mut left);
            if matches!(outcome, Ok(false)) {
                self.paused = paused.or_else(|| Some(Box::new(std::mem::take(elimination))));
            }
            if elimination.matrix.bytes() > MOST_KEPT_BYTES {
                (*elimination, *remainders) = Default::default();
            }
            outcome
        });
        self.spent = self.allowance(budget) - left;
        if self.paused.is_none() {
            (self.stale, self.singular) = (false, outcome.is_err());
            if self.singular {
                self.remainder = Remainder::default();
            }
            self.fronts.iter_mut().for_each(|front| front.place(|rank| slot(&self.own, &self.remainder, rank)));
        }
    }

    fn eliminate(
        &mut self,
        context: &FactorContext<'_>,
        lower: &[Block],
        elimination: &mut Elimination,
        remainders: &mut Vec<Remainder>,
        budget: &mut i64,
    ) -> Result<bool, Singular> {
        let ((trunk, branches), mut top) = (self.fronts.split_last_mut().expect("a block has a front"), 0);
        for front in branches {
            remainders.resize_with(remainders.len().max(top + 1), Remainder::default);
            let (first, (below, above)) = (top - front.branches, remainders.split_at_mut(top));
            front.factor(context, below[first..].iter(), &mut above[0], elimination, budget)?;
            remainders.swap(first, top);
            top = first + 1;
        }
        let below = remainders[..top].iter().chain(self.children.iter().map(|&child| &lower[child].remainder));
        trunk.factor(context, below, &mut self.remainder, elimination, budget)
    }

    /// Adds what a `child` has left on the edge of each of its `passed` vectors to as many of this block's `vectors`.
    fn take(&self, child: &Block, passed: &[SixF32], vectors: &mut [SixF32]) {
        for (edge, &rank) in (child.own.len()..).zip(&child.remainder.ranks) {
            let sums = vectors[self.slot(rank)..].iter_mut().step_by(self.width());
            for (sum, passed) in sums.zip(passed[edge..].iter().step_by(child.width())) {
                *sum = std::array::from_fn(|part| sum[part] + passed[part]);
            }
        }
    }

    /// Takes the lost links out of its part of the factor, while `budget` lasts.
    pub(super) fn downdate(&mut self, links: &[Link], layout: &Layout, lower: &[Block], budget: i64) {
        // The root over two parts that share no link has no nodes.
        if self.width() == 0 {
            (self.spent, self.due) = (0, Due::Nothing);
            return;
        }
        if self.downdated == 0 {
            self.gather_losses(links, layout, lower);
        }
        let count = (self.allowance(budget) / self.downdate_work().max(1)).max(1) as usize;
        let width = self.width();
        for front in &mut self.fronts {
            for loss in self.lost.chunks_mut(RANK * width).skip(self.downdated).take(count) {
                match front.downdate(loss, &mut self.scratch) {
                    Ok(work) => self.spent += work as i64,
                    Err(Singular) => self.singular = true,
                }
            }
        }
        self.downdated = self.downdated.saturating_add(count);
        if self.downdated >= self.losses {
            (self.downdated, self.due) = (0, Due::Nothing);
        }
    }

    /// Sets out the vectors of its own lost links and of those below it.
    fn gather_losses(&mut self, links: &[Link], layout: &Layout, lower: &[Block]) {
        let (width, mut lost) = (self.width(), std::mem::take(&mut self.lost));
        lost.clear();
        lost.resize(self.losses * RANK * width, SixF32::default());
        let mut taken = 0;
        for child in self.children.iter().map(|&child| &lower[child]).filter(|child| child.losses > 0) {
            self.take(child, &child.lost, &mut lost[taken..]);
            taken += child.losses * RANK * width;
        }
        let mut vectors = lost[taken..].chunks_mut(width);
        for link in self.lost_links.iter().map(|&link| &links[link as usize]) {
            for (wrench, vector) in link.roots().iter().zip(&mut vectors) {
                for side in (0..2).filter(|&side| link.nodes[side] != GROUND) {
                    vector[self.slot(layout.ranks[link.nodes[side] as usize])] = rounded(&link.on_node(wrench, side));
                }
            }
        }
        (self.spent, self.lost) = ((PASS_WORK * lost.len()) as i64, lost);
    }

    /// Sweeps the `loads`, which are by node, toward its parent.
    pub(super) fn forward(&mut self, loads: &[Six], layout: &Layout, lower: &[Block]) {
        let mut values = std::mem::take(&mut self.values);
        values.extend(layout.order[self.own.clone()].iter().map(|&node| rounded(&loads[node as usize])));
        values.resize(self.width(), SixF32::default());
        for child in self.children.iter().map(|&child| &lower[child]).filter(|child| !child.values.is_empty()) {
            self.take(child, &child.values, &mut values);
        }
        let work: usize = self.fronts.iter().map(|front| front.forward(&mut values, &mut self.scratch)).sum();
        (self.spent, self.values, self.due) = ((work + PASS_WORK * values.len()) as i64, values, Due::Backward);
    }

    /// Finds how its nodes move.
    pub(super) fn backward(&mut self, parent: Option<&Block>) {
        self.values.resize(self.own.len(), SixF32::default());
        if let Some(parent) = parent.filter(|parent| parent.has_moved()) {
            self.values.extend(self.remainder.ranks.iter().map(|&rank| parent.values[parent.slot(rank)]));
        }
        self.values.resize(self.width(), SixF32::default());
        let work: usize =
            self.fronts.iter().rev().map(|front| front.backward(&mut self.values, &mut self.scratch)).sum();
        (self.spent, self.due) = ((work + PASS_WORK * self.values.len()) as i64, Due::Nothing);
        if self.values.iter().all(|motion| *motion == SixF32::default()) {
            self.values.clear();
        }
    }

    /// Whether the backward sweep moved any of its nodes or its edge.
    pub(super) fn has_moved(&self) -> bool {
        !self.values.is_empty()
    }

    /// Gives up the ranks of its own nodes that the sweeps have moved, with their motions.
    pub(super) fn take_motions(&mut self) -> impl Iterator<Item = (usize, SixF32)> {
        self.own.clone().zip(self.values.drain(..)).filter(|(_, motion)| *motion != SixF32::default())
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
