//! One dense step of the sparse Cholesky factorisation.

use rubble_jobs::Pool;

use super::dense::{DENSE_SPEED, Frontal, Remainder, Singular};
use super::layout::{Layout, Role};
use super::link::{GROUND, Link};
use super::panel::{self, LANES, Panel, RANK, Strip, strips};
use super::wrench::{SixBySix, SixF32};

/// Holds a free group of nodes still. Its loads balance, so the pin carries nothing and its stiffness matters little.
const PIN_STIFFNESS: f64 = 1e10;

/// The work of a front that does not depend on its size.
const OVERHEAD: usize = 6_000;
/// About the work for each node of a front that has never been factorised.
const NEW_NODE_WORK: usize = 12_000;
/// A sweep reads this many entries in the time of one unit of work.
const SWEEP_SPEED: usize = 3;

/// Room for the values of one front at a time.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    values: Vec<Strip>,
    panel: panel::Scratch,
}

/// The factorisation of one front, which may stop and go on in a later step.
#[derive(Default)]
pub(super) struct Elimination {
    pub(super) matrix: Frontal,
    stage: Stage,
    /// The front's new panel. The old one may be in use until this is whole.
    panel: Panel,
    scales: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Begin,
    Assemble,
    Eliminate,
    /// With the next strip of the panel.
    Fill(usize),
}

/// What a factorisation reads and runs on.
#[derive(Clone, Copy)]
pub(super) struct FactorContext<'a> {
    pub(super) links: &'a [Link],
    pub(super) layout: &'a Layout,
    pub(super) pool: &'a Pool,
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
    /// Whether it has never been factorised.
    is_new: bool,
}

impl Front {
    pub(super) fn new(own: std::ops::Range<u32>, branches: usize) -> Self {
        Self {
            own,
            branches,
            links: Vec::new(),
            ranks: Vec::new(),
            slots: Vec::new(),
            panel: Panel::default(),
            is_new: true,
        }
    }

    /// Takes the factor of a front that had the same nodes under other ranks.
    pub(super) fn inherit(&mut self, old: &mut Front, new_rank: impl Fn(u32) -> u32) {
        self.is_new = old.is_new;
        self.ranks = old.ranks.iter().copied().map(new_rank).collect();
        (self.slots, self.panel) = (std::mem::take(&mut old.slots), std::mem::take(&mut old.panel));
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
        let products = (rows.pow(3) - (rows - columns).pow(3)) / 6;

        if self.is_new {
            return NEW_NODE_WORK * self.own.len();
        }
        if rows == 0 { 0 } else { products / DENSE_SPEED + rows * rows * 2 / 3 + self.panel.entries() + OVERHEAD }
    }

    /// Eliminates its own nodes from its links and the remainders `below` it, and puts what is left in `rest`. False if
    /// `budget` ran out first: it then goes on with the same `elimination`.
    pub(super) fn factor<'a>(
        &mut self,
        context: &FactorContext<'_>,
        below: impl Iterator<Item = &'a Remainder> + Clone,
        rest: &mut Remainder,
        elimination: &mut Elimination,
        budget: &mut i64,
    ) -> Result<bool, Singular> {
        let Elimination { matrix, stage, panel, scales } = elimination;
        while *budget > 0 {
            *stage = match std::mem::take(stage) {
                Stage::Begin => {
                    let own_nodes = self.list_nodes(context, below.clone(), &mut matrix.ranks);
                    matrix.begin(own_nodes, rest);
                    *budget -= if matrix.ranks.is_empty() { 0 } else { OVERHEAD as i64 };
                    Stage::Assemble
                }
                Stage::Assemble if matrix.add_tile(budget) => {
                    self.add_links(context, matrix);
                    below.clone().for_each(|remainder| matrix.add_remainder(remainder));
                    Stage::Eliminate
                }
                Stage::Assemble => {
                    let cholesky = matrix.cholesky();
                    if LANES * strips(cholesky.nrows()) * cholesky.ncols() < *budget as usize {
                        // The panel will be whole within this call, so it can have the old one's memory.
                        *panel = std::mem::take(&mut self.panel);
                    }
                    panel.begin(cholesky);
                    scales.clear();
                    scales.extend((0..cholesky.ncols()).map(|at| cholesky[(at, at)].recip()));
                    Stage::Fill(0)
                }
                Stage::Eliminate if matrix.needs_update() => {
                    matrix.update(budget, context.pool);
                    Stage::Eliminate
                }
                Stage::Eliminate => {
                    matrix.eliminate(budget, context.pool)?;
                    Stage::Assemble
                }
                Stage::Fill(strip) if strip < strips(panel.shape().0) => {
                    *budget -= panel.fill(strip, matrix.cholesky(), scales) as i64;
                    Stage::Fill(strip + 1)
                }
                Stage::Fill(_) => {
                    (self.panel, self.is_new) = (std::mem::take(panel), false);
                    self.ranks.clone_from(&matrix.ranks);
                    matrix.finish(rest);
                    return Ok(true);
                }
            };
        }
        Ok(false)
    }

    fn live_links<'a>(&self, context: &FactorContext<'a>) -> impl Iterator<Item = (&'a Link, [Option<u32>; 2])> {
        let FactorContext { links, layout, .. } = *context;
        let live = self.links.iter().filter(|&&link| layout.links[link as usize]).map(|&link| &links[link as usize]);
        live.map(|link| (link, link.nodes.map(|node| (node != GROUND).then(|| layout.ranks[node as usize]))))
    }

    /// Lists the ranks of its live nodes and of the later ones that they touch. Says how many are its own.
    fn list_nodes<'a>(
        &self,
        context: &FactorContext<'_>,
        below: impl Iterator<Item = &'a Remainder>,
        ranks: &mut Vec<u32>,
    ) -> usize {
        ranks.clear();
        ranks.extend(self.own.clone().filter(|&rank| context.layout.roles[rank as usize] != Role::Absent));
        let own_nodes = ranks.len();
        ranks.extend(self.live_links(context).flat_map(|(_, ends)| ends).flatten());
        ranks.extend(below.flat_map(|remainder| &remainder.ranks));
        ranks.sort_unstable();
        ranks.dedup();
        own_nodes
    }

    /// Adds what its links and pins put in the matrix's newest tile.
    fn add_links(&self, context: &FactorContext<'_>, matrix: &mut Frontal) {
        for (link, ends) in self.live_links(context) {
            for (rows, columns) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
                if let (Some(row), Some(column)) = (ends[rows], ends[columns])
                    && row >= column
                    && matrix.is_in_tile(column)
                {
                    matrix.add_block(row, column, &link.block(rows, columns));
                }
            }
        }
        for rank in self.own.clone().filter(|&rank| context.layout.roles[rank as usize] == Role::Pinned) {
            if matrix.is_in_tile(rank) {
                matrix.add_block(rank, rank, &SixBySix::from_diagonal_element(PIN_STIFFNESS));
            }
        }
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

impl std::fmt::Debug for Elimination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.stage.fmt(f)
    }
}
