//! Shares the fronts of a dissection out among blocks, and runs the blocks a level at a time.

use rubble_jobs::Pool;

use super::block::Block;
use super::dissect::Tree;
use super::front::Front;

/// A subtree of up to this many nodes is redone whole, so that the remainders inside it need not be kept.
const BLOCK_NODES: usize = 100;

/// The blocks of `tree` in order of level, and its nodes in the order of their elimination.
pub(super) fn blocks_of(tree: Tree) -> (Vec<Block>, Vec<u32>) {
    let (mut order, mut blocks) = (Vec::new(), Vec::new());
    add_block(tree, &mut order, &mut blocks);
    (by_level(blocks), order)
}

/// Runs a `task` on each block that it is `due` in, from the leaves up, while `budget` lasts. True once none is left.
///
/// `due` gives about the work, and the task is lent the blocks of lower levels and told how much of the budget is left.
pub(super) fn ascend(
    blocks: &mut [Block],
    due: impl Fn(&Block) -> Option<i64> + Sync,
    budget: &mut i64,
    pool: &Pool,
    task: impl Fn(&mut Block, &[Block], i64) + Sync,
) -> bool {
    while let Some(first) = blocks.iter().position(|block| due(block).is_some()) {
        if *budget <= 0 {
            return false;
        }
        let (lower, upper) = blocks.split_at_mut(first);
        let count = affordable(upper.iter(), &due, *budget);
        *budget -= run(&mut upper[..count], &due, *budget, pool, |block, left| task(block, lower, left));
    }
    true
}

/// How many of the leading `blocks` of one level it takes to use up `budget`.
pub(super) fn affordable<'a>(
    blocks: impl Iterator<Item = &'a Block>,
    due: impl Fn(&Block) -> Option<i64>,
    mut budget: i64,
) -> usize {
    let mut level = None;
    let paid = blocks.take_while(|block| {
        let within = *level.get_or_insert(block.level) == block.level && budget > 0;
        budget -= due(block).unwrap_or(0);
        within
    });
    paid.count()
}

/// Runs a `task` on those of `blocks` that it is `due` in, and says how much work that was.
pub(super) fn run(
    blocks: &mut [Block],
    due: impl Fn(&Block) -> Option<i64> + Sync,
    mut budget: i64,
    pool: &Pool,
    task: impl Fn(&mut Block, i64) + Sync,
) -> i64 {
    blocks.iter_mut().for_each(|block| block.spent = 0);
    let tasks = blocks.iter_mut().filter_map(|block| {
        let left = budget;
        budget -= due(block)?;
        Some((block, left))
    });
    pool.for_each(tasks, |(block, left)| task(block, left));
    blocks.iter().map(|block| block.spent).sum()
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
    add_fronts(tree, order, &mut fronts);
    let level = children.iter().map(|&child| blocks[child].level + 1).max().unwrap_or(0);
    blocks.push(Block::new(fronts, first..order.len(), children, level));
}

fn add_fronts(tree: Tree, order: &mut Vec<u32>, fronts: &mut Vec<Front>) {
    let branches = tree.branches.len();
    tree.branches.into_iter().for_each(|branch| add_fronts(branch, order, fronts));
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
