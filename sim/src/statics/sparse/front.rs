//! One dense step of the sparse Cholesky factorisation.

use super::dense::{DenseScratch, Remainder, Singular, Sum};
use super::layout::{Layout, Role};
use super::link::{GROUND, Link};
use super::panel::{self, Panel, RANK, Strip, strips};
use super::wrench::{SixBySix, SixF32};

/// Holds a free group of nodes still. Its loads balance, so the pin carries nothing and its stiffness matters little.
const PIN_STIFFNESS: f64 = 1e10;
/// Dense kernels do this many multiply-adds in the time of one unit of work.
const DENSE_SPEED: usize = 20;
/// The work of a front that does not depend on its size.
const OVERHEAD: usize = 6_000;
/// A sweep reads this many entries in the time of one unit of work.
const SWEEP_SPEED: usize = 3;

/// Room for the values of one front at a time.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    values: Vec<Strip>,
    panel: panel::Scratch,
}

#[derive(Debug)]
pub(super) struct Front {
    pub(super) own: std::ops::Range<u32>,
    /// How many fronts of its block pass their remainders to it.
    pub(super) branches: usize,
    /// The links whose earlier node is one of its own.
    pub(super) links: Vec<u32>,
    /// Its own live nodes, then the later ones that they touch.
    ranks: Vec<u32>,
    /// Where those are in its block's vectors.
    slots: Vec<usize>,
    /// The factor's columns for its own nodes.
    panel: Panel,
}

impl Front {
    pub(super) fn new(own: std::ops::Range<u32>, branches: usize) -> Self {
        Self { own, branches, links: Vec::new(), ranks: Vec::new(), slots: Vec::new(), panel: Panel::default() }
    }

    /// The work of one sweep through it.
    pub(super) fn sweep_work(&self) -> usize {
        self.panel.entries() / SWEEP_SPEED + 12 * self.panel.shape().1 + 8 * self.slots.len() + 40
    }

    /// The work of taking one link out of it.
    pub(super) fn downdate_work(&self) -> usize {
        self.panel.entries() / 2 + 60 * self.panel.shape().1 + 40 * self.slots.len()
    }

    /// The work of factorising it, going by the last time.
    pub(super) fn factor_work(&self) -> usize {
        let (rows, columns) = self.panel.shape();
        if rows == 0 { 0 } else { rows * rows * columns / (2 * DENSE_SPEED) + rows * rows * 2 / 3 + OVERHEAD }
    }

    /// Eliminates its own nodes from its links and the remainders `below` it, and puts what is left in `rest`.
    pub(super) fn factor<'a>(
        &mut self,
        all_links: &[Link],
        layout: &Layout,
        below: impl Iterator<Item = &'a Remainder> + Clone,
        dense: &mut DenseScratch,
        rest: &mut Remainder,
    ) -> Result<(), Singular> {
        let links =
            self.links.iter().filter(|&&link| layout.links[link as usize]).map(|&link| &all_links[link as usize]);
        let rank = |node: u32| (node != GROUND).then(|| layout.ranks[node as usize]);
        let ranks = &mut self.ranks;
        ranks.clear();
        ranks.extend(self.own.clone().filter(|&rank| layout.roles[rank as usize] != Role::Absent));
        let own_nodes = ranks.len();
        ranks.extend(links.clone().flat_map(|link| link.nodes).filter_map(rank));
        ranks.extend(below.clone().flat_map(|remainder| &remainder.ranks));
        ranks.sort_unstable();
        ranks.dedup();

        let mut sum = Sum::new(ranks, own_nodes, dense, rest);
        for link in links {
            for (rows, columns) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
                if let (Some(row), Some(column)) = (rank(link.nodes[rows]), rank(link.nodes[columns]))
                    && row >= column
                {
                    sum.add_block(row, column, &link.block(rows, columns));
                }
            }
        }
        for rank in self.own.clone().filter(|&rank| layout.roles[rank as usize] == Role::Pinned) {
            sum.add_block(rank, rank, &SixBySix::from_diagonal_element(PIN_STIFFNESS));
        }
        below.for_each(|remainder| sum.add_remainder(remainder));
        self.panel.fill(sum.eliminate()?);
        Ok(())
    }

    pub(super) fn place(&mut self, slot: impl Fn(u32) -> usize) {
        self.slots.clear();
        self.slots.extend(self.ranks.iter().map(|&rank| slot(rank)));
    }

    /// Solves with the factor, in its block's `values`. Says how much work that was, as do the next two.
    pub(super) fn forward(&self, values: &mut [SixF32], scratch: &mut Scratch) -> usize {
        if is_zero(values, self.own_slots()) {
            return 0;
        }
        self.gather(values, 1, &mut scratch.values);
        self.panel.forward(&mut scratch.values);
        scatter(&scratch.values, &self.slots, values);
        self.sweep_work()
    }

    /// Solves with the factor's transpose.
    pub(super) fn backward(&self, values: &mut [SixF32], scratch: &mut Scratch) -> usize {
        if self.own_slots().is_empty() || is_zero(values, &self.slots) {
            return 0;
        }
        self.gather(values, 1, &mut scratch.values);
        self.panel.backward(&mut scratch.values, &mut scratch.panel);
        scatter(&scratch.values, self.own_slots(), values);
        self.sweep_work()
    }

    /// Takes out the stiffness of one link, given as [`RANK`] of its block's vectors, end to end.
    pub(super) fn downdate(&mut self, loss: &mut [SixF32], scratch: &mut Scratch) -> Result<usize, Singular> {
        let width = loss.len() / RANK;
        if loss.chunks(width).all(|vector| is_zero(vector, self.own_slots())) {
            return Ok(0);
        }
        self.gather(loss, RANK, &mut scratch.values);
        let sound = self.panel.downdate(&mut scratch.values, &mut scratch.panel);
        let vectors = scratch.values.chunks(scratch.values.len() / RANK).zip(loss.chunks_mut(width));
        vectors.for_each(|(local, vector)| scatter(local, &self.slots, vector));
        sound.then(|| self.downdate_work()).ok_or(Singular)
    }

    fn own_slots(&self) -> &[usize] {
        &self.slots[..self.panel.shape().1 / 6]
    }

    /// Copies its part of `count` vectors.
    fn gather(&self, vectors: &[SixF32], count: usize, local: &mut Vec<Strip>) {
        let strips = strips(6 * self.slots.len());
        local.resize(count * strips, Strip::default());
        for (local, vector) in local.chunks_mut(strips).zip(vectors.chunks(vectors.len() / count)) {
            local[strips - 1] = Strip::default();
            let nodes = local.as_flattened_mut().as_chunks_mut().0.iter_mut();
            nodes.zip(&self.slots).for_each(|(local, &slot)| *local = vector[slot]);
        }
    }
}

fn is_zero(values: &[SixF32], slots: &[usize]) -> bool {
    slots.iter().all(|&slot| values[slot] == SixF32::default())
}

fn scatter(local: &[Strip], slots: &[usize], values: &mut [SixF32]) {
    slots.iter().zip(local.as_flattened().as_chunks().0).for_each(|(&slot, &value)| values[slot] = value);
}
