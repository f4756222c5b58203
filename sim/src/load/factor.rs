//! A sparse Cholesky factorisation that is redone only along damaged branches, a budget's worth at a time.

use rubble_jobs::Pool;

use super::dissect::{Tree, dissect};
use super::front::{Front, Layout, Remainder, Singular};
use super::model::{GROUND, Model};
use super::wrench::Six;

/// A subtree of up to this many nodes is redone whole, so that the remainders inside it need not be kept.
const BLOCK_NODES: usize = 100;

/// Fronts that are factorised as one task, with branches before their trunks.
#[derive(Debug)]
struct Block {
    fronts: Vec<Front>,
    children: Vec<usize>,
    parent: Option<usize>,
    /// Blocks of one level need nothing from each other.
    level: usize,
    remainder: Remainder,
    stale: bool,
    singular: bool,
}

impl Block {
    fn work(&self, of_front: impl Fn(&Front) -> usize) -> i64 {
        self.fronts.iter().map(of_front).sum::<usize>() as i64
    }

    fn factor(&mut self, model: &Model, layout: &Layout, lower: &[Block]) -> Result<Remainder, Singular> {
        let mut stack: Vec<Remainder> = Vec::new();
        for front in &mut self.fronts {
            let own = stack.split_off(stack.len() - (front.branches - self.children.len()));
            let below: Vec<_> = own.iter().chain(self.children.iter().map(|&child| &lower[child].remainder)).collect();
            stack.push(front.factor(model, layout, &below)?);
        }
        Ok(stack.pop().unwrap_or_default())
    }
}

#[derive(Debug)]
pub(super) struct Factor {
    layout: Layout,
    /// In order of level.
    blocks: Vec<Block>,
    /// By rank.
    block_of: Vec<usize>,
    local: Vec<f64>,
}

impl Factor {
    /// A factorisation in which nothing takes part yet.
    pub(super) fn new(model: &Model) -> Self {
        let (mut order, mut blocks) = (Vec::new(), Vec::new());
        add_block(dissect(model), &mut order, &mut blocks);
        let blocks = by_level(blocks);
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, node)| ranks[node as usize] = rank);

        let nodes = vec![false; ranks.len()];
        let layout =
            Layout { ranks, live_nodes: nodes.clone(), pinned: nodes, live_links: vec![false; model.links.len()] };
        let mut factor = Self { block_of: vec![0; model.nodes.len()], layout, blocks, local: Vec::new() };
        for (index, block) in factor.blocks.iter().enumerate() {
            block
                .fronts
                .iter()
                .flat_map(|front| front.own.clone())
                .for_each(|rank| factor.block_of[rank as usize] = index);
        }
        for (index, link) in (0..).zip(&model.links) {
            let rank = factor.earlier(link.nodes);
            let mut fronts = factor.blocks[factor.block_of[rank]].fronts.iter_mut();
            fronts.find(|front| front.own.contains(&(rank as u32))).expect("a front owns each node").links.push(index);
        }
        factor
    }

    /// Where a node's values are in the vectors that [`Self::sweep`] works on.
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

    pub(super) fn set_link(&mut self, model: &Model, link: usize, live: bool) {
        if std::mem::replace(&mut self.layout.live_links[link], live) != live {
            self.spoil(self.earlier(model.links[link].nodes));
        }
    }

    pub(super) fn set_node(&mut self, node: u32, live: bool, pinned: bool) {
        let rank = self.rank(node);
        if (self.layout.live_nodes[rank], self.layout.pinned[rank]) != (live, pinned) {
            (self.layout.live_nodes[rank], self.layout.pinned[rank]) = (live, pinned);
            self.spoil(rank);
        }
    }

    fn spoil(&mut self, rank: usize) {
        let mut next = Some(self.block_of[rank]);
        while let Some(block) = next.map(|index| &mut self.blocks[index]).filter(|block| !block.stale) {
            (block.stale, next) = (true, block.parent);
        }
    }

    /// Refactorises stale blocks while `budget` lasts. True once none is left.
    pub(super) fn refresh(&mut self, model: &Model, budget: &mut i64, pool: &Pool) -> bool {
        while let Some(first) = self.blocks.iter().position(|block| block.stale) {
            if *budget <= 0 {
                return false;
            }
            let (lower, upper) = self.blocks.split_at_mut(first);
            let (level, mut count) = (upper[0].level, 0);
            while let Some(block) = upper.get(count).filter(|block| block.level == level && *budget > 0) {
                *budget -= if block.stale { block.work(Front::factor_work) } else { 0 };
                count += 1;
            }
            pool.for_each(upper[..count].iter_mut().filter(|block| block.stale), |block| {
                let outcome = block.factor(model, &self.layout, lower);
                (block.stale, block.singular) = (false, outcome.is_err());
                block.remainder = outcome.unwrap_or_default();
            });
        }
        true
    }

    /// Whether the factorisation can be trusted.
    pub(super) fn is_sound(&self) -> bool {
        !self.blocks.iter().any(|block| block.singular)
    }

    /// Turns loads into displacements, going on from `cursor` while `budget` lasts. True once done.
    pub(super) fn sweep(&mut self, values: &mut [Six], cursor: &mut usize, budget: &mut i64) -> bool {
        let count = self.blocks.len();
        while *cursor < 2 * count && *budget > 0 {
            let block = &self.blocks[(*cursor).min(2 * count - 1 - *cursor)];
            if *cursor < count {
                block.fronts.iter().for_each(|front| front.forward(values, &mut self.local));
            } else {
                block.fronts.iter().rev().for_each(|front| front.backward(values, &mut self.local));
            }
            *budget -= block.work(Front::sweep_work);
            *cursor += 1;
        }
        *cursor == 2 * count
    }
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
    add_fronts(tree, children.len(), order, &mut fronts);
    let level = children.iter().map(|&child| blocks[child].level + 1).max().unwrap_or(0);
    let remainder = Remainder::default();
    blocks.push(Block { fronts, children, parent: None, level, remainder, stale: false, singular: false });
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
