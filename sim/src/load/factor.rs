//! A sparse Cholesky solver that redoes only the branches that a change reaches, a budget's worth at a time.

use std::sync::atomic::{AtomicBool, Ordering};

use rubble_jobs::Pool;

use super::block::{Block, Due};
use super::dissect::Tree;
use super::front::{Front, Layout};
use super::model::{GROUND, Model};
use super::wrench::Six;

/// A subtree of up to this many nodes is redone whole, so that the remainders inside it need not be kept.
const BLOCK_NODES: usize = 100;

#[derive(Debug)]
pub(super) struct Factor {
    layout: Layout,
    /// In order of level.
    blocks: Vec<Block>,
    /// By rank.
    block_of: Vec<usize>,
    /// By link, its block and its place among that block's links.
    homes: Vec<(u32, u32)>,
    /// Whether some block has not followed a negligible motion of its parent.
    pub(super) rough: bool,
}

impl Factor {
    /// A factorisation in which nothing takes part yet.
    pub(super) fn new(model: &Model, tree: Tree) -> Self {
        let (mut order, mut blocks) = (Vec::new(), Vec::new());
        add_block(tree, &mut order, &mut blocks);
        let blocks = by_level(blocks);
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, node)| ranks[node as usize] = rank);

        let nodes = vec![false; ranks.len()];
        let layout =
            Layout { ranks, live_nodes: nodes.clone(), pinned: nodes, live_links: vec![false; model.links.len()] };
        let mut factor = Self { block_of: vec![0; model.nodes.len()], layout, blocks, homes: Vec::new(), rough: false };
        for (index, block) in factor.blocks.iter().enumerate() {
            factor.block_of[block.own.clone()].fill(index);
        }
        for (index, link) in (0..).zip(&model.links) {
            let rank = factor.earlier(link.nodes);
            let block = &mut factor.blocks[factor.block_of[rank]];
            factor.homes.push((factor.block_of[rank] as u32, block.links.len() as u32));
            block.links.push(index);
            block.wrenches.push(Six::zeros());
            let mut fronts = block.fronts.iter_mut();
            fronts.find(|front| front.own.contains(&(rank as u32))).expect("a front owns each node").links.push(index);
        }
        factor
    }

    /// Where a node's load is in what [`Self::load`] takes.
    #[inline]
    pub(super) fn rank(&self, node: u32) -> usize {
        self.layout.ranks[node as usize] as usize
    }

    fn earlier(&self, [a, b]: [u32; 2]) -> usize {
        if b == GROUND { self.rank(a) } else { self.rank(a).min(self.rank(b)) }
    }

    #[inline]
    pub(super) fn is_live(&self, link: u32) -> bool {
        self.layout.live_links[link as usize]
    }

    pub(super) fn set_link(&mut self, link: usize, live: bool) {
        if std::mem::replace(&mut self.layout.live_links[link], live) != live {
            self.raise(self.homes[link].0 as usize, Due::Factor);
        }
    }

    pub(super) fn set_node(&mut self, node: u32, live: bool, pinned: bool) {
        let rank = self.rank(node);
        if (self.layout.live_nodes[rank], self.layout.pinned[rank]) != (live, pinned) {
            (self.layout.live_nodes[rank], self.layout.pinned[rank]) = (live, pinned);
            self.raise(self.block_of[rank], Due::Factor);
        }
    }

    /// Makes at least `due` due in a block and all above it.
    fn raise(&mut self, block: usize, due: Due) {
        let mut next = Some(block);
        while let Some(block) = next.map(|index| &mut self.blocks[index]).filter(|block| block.due < due) {
            (block.due, next) = (due, block.parent);
        }
    }

    /// Does `work` on the blocks that it is `due` in, from the leaves up, while `budget` lasts. True once none is left.
    fn ascend(
        blocks: &mut [Block],
        due: Due,
        budget: &mut i64,
        pool: &Pool,
        work: impl Fn(&mut Block, &[Block]) + Sync,
    ) -> bool {
        while let Some(first) = blocks.iter().position(|block| block.due == due) {
            if *budget <= 0 {
                return false;
            }
            let (lower, upper) = blocks.split_at_mut(first);
            let count = afford(upper.iter(), due, budget);
            pool.for_each(upper[..count].iter_mut().filter(|block| block.due == due), |block| work(block, lower));
        }
        true
    }

    /// Refactorises what has changed while `budget` lasts. True once done.
    pub(super) fn refresh(&mut self, model: &Model, budget: &mut i64, pool: &Pool) -> bool {
        Self::ascend(&mut self.blocks, Due::Factor, budget, pool, |block, lower| {
            block.factor(model, &self.layout, lower)
        })
    }

    /// Whether the factorisation can be trusted.
    pub(super) fn is_sound(&self) -> bool {
        !self.blocks.iter().any(|block| block.singular)
    }

    /// Sets the loads on the nodes, by rank. With `exact`, the blocks that were left behind are to catch up.
    pub(super) fn load(&mut self, loads: &[Six], exact: bool) {
        for index in 0..self.blocks.len() {
            if self.blocks[index].load(loads) {
                self.raise(index, Due::Forward);
            }
        }
        if exact && std::mem::take(&mut self.rough) {
            let idle = self.blocks.iter_mut().filter(|block| block.due == Due::Nothing && block.parent.is_some());
            idle.for_each(|block| block.due = Due::Compare);
        }
    }

    /// Solves for the loads while `budget` lasts. True once done. `gaps` is by link.
    ///
    /// A change dies away with distance, so a branch is left as it was if it would take up under `negligible_j`.
    pub(super) fn sweep(
        &mut self,
        model: &Model,
        gaps: &[Six],
        negligible_j: f64,
        budget: &mut i64,
        pool: &Pool,
    ) -> bool {
        if !Self::ascend(&mut self.blocks, Due::Forward, budget, pool, Block::forward) {
            return false;
        }
        while let Some(last) = self.blocks.iter().rposition(|block| block.due > Due::Report) {
            if *budget <= 0 {
                return false;
            }
            let (lower, upper) = self.blocks.split_at_mut(last + 1);
            let (due, rough) = (lower[last].due, AtomicBool::new(self.rough));
            let first = last + 1 - afford(lower.iter().rev(), due, budget);
            pool.for_each(lower[first..].iter_mut().filter(|block| block.due == due), |block| {
                match block.parent.map(|parent| &upper[parent - last - 1]) {
                    Some(parent) if due == Due::Compare => {
                        _ = rough.fetch_or(block.compare(parent, negligible_j), Ordering::Relaxed)
                    }
                    parent => block.backward(parent, model, &self.layout, gaps),
                }
            });
            self.rough = rough.into_inner();
            let (children, batch) = lower.split_at_mut(first);
            for solved in batch.iter().filter(|block| due == Due::Backward && block.due == Due::Report) {
                for &child in &solved.children {
                    if children[child].due == Due::Nothing {
                        children[child].due = Due::Compare;
                    }
                }
            }
        }
        true
    }

    /// Calls `visit` with each link whose wrench the last sweep found anew.
    pub(super) fn report(&mut self, mut visit: impl FnMut(u32)) {
        for block in self.blocks.iter_mut().filter(|block| block.due == Due::Report) {
            block.links.iter().copied().for_each(&mut visit);
            block.due = Due::Nothing;
        }
    }

    /// The wrench on a live link's first end.
    #[inline]
    pub(super) fn wrench(&self, link: u32) -> Six {
        let (block, at) = self.homes[link as usize];
        self.blocks[block as usize].wrenches[at as usize]
    }
}

/// Pays for what is `due` in the leading `blocks` of one level, while `budget` lasts. Says how many it went through.
fn afford<'a>(blocks: impl Iterator<Item = &'a Block>, due: Due, budget: &mut i64) -> usize {
    let mut level = None;
    let paid = blocks.take_while(|block| {
        let within = *level.get_or_insert(block.level) == block.level && *budget > 0;
        *budget -= if within && block.due == due { block.work() } else { 0 };
        within
    });
    paid.count()
}

/// Appends the blocks of `tree`, its own last, and its nodes in the order of their elimination.
fn add_block(mut tree: Tree, order: &mut Vec<u32>, blocks: &mut Vec<Block>) {
    let (mut fronts, mut children) = (Vec::new(), Vec::new());
    if tree.size > BLOCK_NODES {
        for branch in std::mem::take(&mut tree.branches) {
            add_block(branch, order, blocks);
            children.push(blocks.len() - 1);
        }
    }
    let first = order.len();
    add_fronts(tree, children.len(), order, &mut fronts);
    let level = children.iter().map(|&child| blocks[child].level + 1).max().unwrap_or(0);
    blocks.push(Block::new(fronts, first..order.len(), children, level));
}

fn add_fronts(tree: Tree, outside_branches: usize, order: &mut Vec<u32>, fronts: &mut Vec<Front>) {
    let branches = tree.branches.len() + outside_branches;
    tree.branches.into_iter().for_each(|branch| add_fronts(branch, 0, order, fronts));
    let first = order.len() as u32;
    order.extend(tree.nodes);
    fronts.push(Front::new(first..order.len() as u32, branches));
}

/// Sorts blocks by level, and tells each its parent.
fn by_level(blocks: Vec<Block>) -> Vec<Block> {
    let mut numbered: Vec<(usize, Block)> = blocks.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, block)| block.level);
    let mut renumbered = vec![0; numbered.len()];
    numbered.iter().enumerate().for_each(|(new, &(old, _))| renumbered[old] = new);
    let mut blocks: Vec<Block> = numbered.into_iter().map(|(_, block)| block).collect();
    for parent in 0..blocks.len() {
        for at in 0..blocks[parent].children.len() {
            let child = renumbered[blocks[parent].children[at]];
            blocks[parent].children[at] = child;
            blocks[child].parent = Some(parent);
        }
    }
    blocks
}
