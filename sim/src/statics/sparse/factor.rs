//! A sparse Cholesky solver that follows the loss of links and nodes, a budget's worth at a time.
//!
//! A few lost links are downdated out of the factor as it stands, which costs a fraction of factorising their branches
//! again. Those branches are then *stale*, and are factorised at the next large change or when there is nothing else to
//! do.

use glam::DVec3;
use rubble_jobs::Pool;

use super::block::{Block, Due};
use super::branches::{affordable, ascend, blocks_of, run};
use super::dissect::Tree;
use super::front::FactorContext;
use super::layout::{Layout, MatrixChange, Role};
use super::link::{GROUND, Link};
use super::wrench::Six;

/// With more lost links than this, factorising again is sure to be cheaper.
const MOST_LOST_LINKS: usize = 200;

#[derive(Debug)]
pub(crate) struct Factor {
    layout: Layout,
    tree: Tree,
    /// In order of level.
    blocks: Vec<Block>,
    /// By rank.
    block_of: Vec<u32>,
    /// Whether it is of no use until the stale blocks have been factorised.
    outdated: bool,
    /// Whether links have been taken out of it since it was last rebuilt, and have left rounding errors or ghosts.
    worn: bool,
}

impl Factor {
    /// A factorisation in which nothing takes part yet.
    pub(crate) fn new(links: &[Link], tree: Tree) -> Self {
        let (blocks, order) = blocks_of(tree.clone());
        let (block_of, layout) = (vec![0; order.len()], Layout::new(order, links.len()));
        let mut factor = Self { tree, block_of, layout, blocks, outdated: true, worn: false };
        for (index, block) in (0..).zip(&factor.blocks) {
            factor.block_of[block.own.clone()].fill(index);
        }
        for link in 0..links.len() as u32 {
            let rank = factor.earlier(links, link);
            let fronts = &mut factor.blocks[factor.block_of[rank] as usize].fronts;
            let owner = fronts.partition_point(|front| front.own.end as usize <= rank);
            fronts[owner].links.push(link);
        }
        factor
    }

    /// Takes in more nodes and links, none of which takes part yet. The blocks that they leave as they were stay factorised.
    pub(crate) fn grow(&mut self, positions: &[DVec3], links: &[Link]) {
        self.drop_downdates();
        let mut tree = self.tree.clone();
        tree.grow(positions, &links[self.layout.links.len()..], &self.layout.ranks);
        let Self { layout, blocks, block_of, worn, .. } = std::mem::replace(self, Self::new(links, tree));
        let (mut old, ranks) = (blocks, &self.layout.ranks);
        layout
            .order
            .iter()
            .zip(&layout.roles)
            .for_each(|(&node, &role)| self.layout.roles[ranks[node as usize] as usize] = role);
        self.layout.links[..layout.links.len()].copy_from_slice(&layout.links);
        for index in 0..self.blocks.len() {
            let (lower, upper) = self.blocks.split_at_mut(index);
            let (block, nodes) = (&mut upper[0], &self.layout.order);
            let before = nodes[block.own.clone()].first().and_then(|&node| layout.ranks.get(node as usize));
            let before = before.map(|&rank| &mut old[block_of[rank as usize] as usize]);
            let same = before.filter(|before| layout.order[before.own.clone()] == nodes[block.own.clone()]);
            block.stale =
                !same.is_some_and(|same| block.inherit(same, |rank| ranks[layout.order[rank as usize] as usize]));
            block.stale |= block.children.iter().any(|&child| lower[child].stale);
        }
        (self.layout.ghosts, self.worn) = (layout.ghosts, worn);
    }

    /// The rank of the end of a link that is eliminated first. The link belongs to that node's front.
    fn earlier(&self, links: &[Link], link: u32) -> usize {
        let [a, b] = links[link as usize].nodes;
        if b == GROUND { self.layout.rank(a) } else { self.layout.rank(a).min(self.layout.rank(b)) }
    }

    /// Calls `visit` on the block of a rank, and on each above it for as long as that returns true.
    fn climb(&mut self, rank: usize, mut visit: impl FnMut(&mut Block) -> bool) {
        let mut next = Some(self.block_of[rank] as usize);
        while let Some(block) = next.map(|index| &mut self.blocks[index]) {
            next = if visit(block) { block.parent } else { None };
        }
    }

    fn make_stale(&mut self, rank: usize) {
        self.climb(rank, |block| {
            block.paused = None;
            !std::mem::replace(&mut block.stale, true)
        });
    }

    /// Takes note of a change, which [`Self::flush`] is to carry out.
    pub(crate) fn revise(&mut self, links: &[Link], change: &MatrixChange) {
        if change.nodes.is_empty() && change.links.is_empty() {
            return;
        }
        self.drop_downdates();
        change.links.iter().for_each(|&(link, _)| self.make_stale(self.earlier(links, link)));
        if !self.outdated && self.is_sound() && change.links.len() <= MOST_LOST_LINKS && self.downdate(links, change) {
            return;
        }
        for &(node, role) in &change.nodes {
            let rank = self.layout.rank(node);
            self.layout.roles[rank] = role;
            self.make_stale(rank);
        }
        change.links.iter().for_each(|&(link, holds)| self.layout.links[link as usize] = holds);
        self.outdate(links, false);
    }

    /// Gives up the downdates that no flush has carried out. Their blocks are stale, and must now be factorised.
    fn drop_downdates(&mut self) {
        for block in self.blocks.iter_mut().filter(|block| block.due == Due::Downdate) {
            (block.due, self.outdated) = (Due::Nothing, true);
        }
    }

    /// Has the lost links taken out of the factor as it stands, if that can be done and is the cheaper way.
    fn downdate(&mut self, links: &[Link], change: &MatrixChange) -> bool {
        let Some(ghosts) = self.layout.hang(links, change) else { return false };
        let lost =
            || change.links.iter().map(|link| link.0).filter(|&link| ghosts.iter().all(|ghost| ghost.link != link));
        let mut saved: i64 = self.blocks.iter().filter(|block| block.stale).map(Block::factor_work).sum();
        for link in lost() {
            self.climb(self.earlier(links, link), |block| {
                saved -= block.downdate_work();
                true
            });
        }
        if saved < 0 {
            return false;
        }
        self.blocks.iter_mut().for_each(|block| {
            block.lost_links.clear();
            block.losses = 0;
        });
        for link in lost() {
            let rank = self.earlier(links, link);
            self.layout.links[link as usize] = false;
            self.blocks[self.block_of[rank] as usize].lost_links.push(link);
            self.climb(rank, |block| {
                (block.due, block.losses) = (Due::Downdate, block.losses + 1);
                true
            });
        }
        ghosts
            .iter()
            .for_each(|ghost| self.layout.roles[self.layout.ranks[ghost.node as usize] as usize] = Role::Ghost);
        self.layout.ghosts.extend(ghosts);
        self.worn = true;
        true
    }

    fn outdate(&mut self, links: &[Link], drop_all_ghosts: bool) {
        for ghost in self.layout.drop_ghosts(drop_all_ghosts) {
            self.make_stale(self.earlier(links, ghost.link));
        }
        self.outdated = true;
    }

    /// Has [`Self::flush`] clear away all that taking links out has left. False if there is nothing of the kind.
    pub(crate) fn rebuild(&mut self, links: &[Link]) -> bool {
        if self.worn {
            self.outdate(links, true);
        }
        std::mem::take(&mut self.worn)
    }

    /// Brings the factor up to date while `budget` lasts. True once done.
    pub(crate) fn flush(&mut self, links: &[Link], budget: &mut i64, pool: &Pool) -> bool {
        let task = |block: &mut Block, lower: &[Block], left: i64| block.downdate(links, &self.layout, lower, left);
        if !ascend(&mut self.blocks, due(Due::Downdate), budget, pool, task) {
            return false;
        }
        loop {
            if self.outdated && !self.refactor_stale(links, budget, pool) {
                return false;
            }
            self.outdated = false;
            if self.is_sound() || !self.rebuild(links) {
                return true;
            }
        }
    }

    /// Whether [`Self::refactor_stale`] has anything to do.
    pub(crate) fn is_stale(&self) -> bool {
        self.blocks.last().is_some_and(|root| root.stale)
    }

    /// Factorises the stale blocks while `budget` lasts. True once done. A factor that was of use stays so meanwhile.
    pub(crate) fn refactor_stale(&mut self, links: &[Link], budget: &mut i64, pool: &Pool) -> bool {
        self.drop_downdates();
        let due = |block: &Block| block.stale.then(|| block.factor_work());
        let context = FactorContext { links, layout: &self.layout, pool };
        ascend(&mut self.blocks, due, budget, pool, |block, lower, left| block.factor(&context, lower, left))
    }

    /// Whether the factorisation can be trusted.
    pub(crate) fn is_sound(&self) -> bool {
        !self.blocks.iter().any(|block| block.singular)
    }

    pub(crate) fn is_pinned(&self, node: u32) -> bool {
        self.layout.role(node) == Role::Pinned
    }

    /// Has the next sweeps take in the load on a node. They may take in those on others too.
    pub(crate) fn mark_dirty(&mut self, node: u32) {
        self.climb(self.layout.rank(node), |block| std::mem::replace(&mut block.due, Due::Forward) != Due::Forward);
    }

    /// Solves for the `loads`, which are by node, while `budget` lasts. True once done.
    pub(crate) fn sweep(&mut self, loads: &[Six], budget: &mut i64, pool: &Pool) -> bool {
        let task = |block: &mut Block, lower: &[Block], _| block.forward(loads, &self.layout, lower);
        if !ascend(&mut self.blocks, due(Due::Forward), budget, pool, task) {
            return false;
        }
        while let Some(last) = self.blocks.iter().rposition(|block| block.due == Due::Backward) {
            if *budget <= 0 {
                return false;
            }
            let (lower, upper) = self.blocks.split_at_mut(last + 1);
            let (children, batch) =
                lower.split_at_mut(last + 1 - affordable(lower.iter().rev(), due(Due::Backward), *budget));
            *budget -= run(batch, due(Due::Backward), *budget, pool, |block, _| {
                block.backward(block.parent.map(|parent| &upper[parent - last - 1]));
            });
            let reached = batch.iter().filter(|block| block.has_moved()).flat_map(|block| &block.children);
            reached.for_each(|&child| children[child].due = Due::Backward);
        }
        true
    }

    /// Calls `visit` with each node that the sweeps moved, and its motion.
    pub(crate) fn take_motions(&mut self, mut visit: impl FnMut(u32, Six)) {
        for (rank, motion) in self.blocks.iter_mut().flat_map(Block::take_motions) {
            if self.layout.roles[rank] != Role::Ghost {
                visit(self.layout.order[rank], nalgebra::Vector6::from(motion).cast());
            }
        }
    }
}

fn due(what: Due) -> impl Fn(&Block) -> Option<i64> + Sync {
    move |block| (block.due == what).then(|| block.work())
}
