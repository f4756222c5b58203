//! Orders the nodes by nested dissection, so that damage in one place touches one branch of the factorisation.

use glam::DVec3;

use super::link::{GROUND, Link};

/// Splitting fewer nodes than this saves less arithmetic than it costs in overhead.
const LEAF_NODES: usize = 4;

/// Nodes that are eliminated together, after those of its branches, which they keep apart.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub(crate) nodes: Vec<u32>,
    pub(crate) branches: Vec<Tree>,
    /// The nodes here and in all branches.
    pub(crate) size: usize,
}

/// The tree of the nodes at `positions`, and about how many bytes its factorisation will take.
pub(crate) fn dissect(positions: &[DVec3], links: &[Link]) -> (Tree, f64) {
    let mut dissector = Dissector::new(positions, links);
    let (tree, mut bytes) = (dissector.split((0..positions.len() as u32).collect()), 0.0);
    tree.eliminate(&dissector.neighbours, &mut vec![false; positions.len()], &mut bytes);
    (tree, bytes)
}

impl Tree {
    /// Adds the nodes that have no rank yet, with the new `links`, each of which has one of them at an end. The others keep
    /// their order.
    pub(super) fn grow(&mut self, positions: &[DVec3], links: &[Link], ranks: &[u32]) {
        Dissector::new(positions, links).insert(self, 0, (ranks.len() as u32..positions.len() as u32).collect(), ranks);
    }

    /// Adds up the dense fronts in it, and returns the later nodes that it touches.
    fn eliminate(&self, neighbours: &[Vec<u32>], done: &mut [bool], bytes: &mut f64) -> Vec<u32> {
        let mut touched: Vec<u32> =
            self.branches.iter().flat_map(|branch| branch.eliminate(neighbours, done, bytes)).collect();
        for &node in &self.nodes {
            done[node as usize] = true;
            touched.extend(&neighbours[node as usize]);
        }
        touched.retain(|&node| !done[node as usize]);
        touched.sort_unstable();
        touched.dedup();
        *bytes += 8.0 * (6.0 * (self.nodes.len() + touched.len()) as f64).powi(2);
        touched
    }
}

struct Dissector<'a> {
    positions: &'a [DVec3],
    neighbours: Vec<Vec<u32>>,
    /// Each node's place in the run that is being tried; none for those outside it.
    places: Vec<Option<usize>>,
}

impl<'a> Dissector<'a> {
    fn new(positions: &'a [DVec3], links: &[Link]) -> Self {
        let mut neighbours = vec![Vec::new(); positions.len()];
        for [a, b] in links.iter().map(|link| link.nodes).filter(|nodes| nodes[1] != GROUND) {
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
        }
        Self { positions, neighbours, places: vec![None; positions.len()] }
    }

    /// Puts each of some new `nodes` in the branch that it is linked to, or among those that keep the branches apart.
    /// `tree` begins at the rank `first`.
    fn insert(&mut self, tree: &mut Tree, first: usize, nodes: Vec<u32>, ranks: &[u32]) {
        let starts = tree.branches.iter().scan(first, |end, branch| Some(std::mem::replace(end, *end + branch.size)));
        let (starts, end): (Vec<usize>, _) = (starts.collect(), first + tree.size - tree.nodes.len());
        let old_branch = |node: u32| {
            let rank = Some(*ranks.get(node as usize)? as usize).filter(|rank| (first..end).contains(rank))?;
            Some(starts.partition_point(|&start| start <= rank) - 1)
        };
        tree.size += nodes.len();
        // Each branch spreads over the new nodes from its own, until it meets another.
        let (mut parts, mut waiting, mut placed) = (vec![Vec::new(); starts.len()], nodes, usize::MAX);
        while placed > 0 {
            let (before, known) = (waiting.len(), parts.concat());
            waiting.retain(|&node| {
                let branches = || {
                    self.neighbours[node as usize]
                        .iter()
                        .filter_map(|&other| old_branch(other).or(self.places[other as usize]))
                };
                let is_reached = |&other: &u32| old_branch(other).is_some() || known.contains(&other);
                let Some(branch) = branches().next().filter(|_| self.neighbours[node as usize].iter().any(is_reached))
                else {
                    return true;
                };
                if branches().all(|other| other == branch) {
                    self.places[node as usize] = Some(branch);
                    parts[branch].push(node);
                } else {
                    tree.nodes.push(node);
                }
                false
            });
            placed = before - waiting.len();
        }
        parts.iter().flatten().for_each(|&node| self.places[node as usize] = None);
        for ((branch, start), part) in
            tree.branches.iter_mut().zip(starts).zip(parts).filter(|(_, part)| !part.is_empty())
        {
            self.insert(branch, start, part, ranks);
        }
        if !waiting.is_empty() {
            tree.branches.push(self.split(waiting));
        }
    }

    fn split(&mut self, nodes: Vec<u32>) -> Tree {
        let size = nodes.len();
        if size <= LEAF_NODES {
            return Tree { nodes, branches: Vec::new(), size };
        }
        let mut best = (f64::INFINITY, [Vec::new(), Vec::new(), Vec::new()]);
        for axis in 0..3 {
            let mut run = nodes.clone();
            let along = |node: u32| self.positions[node as usize][axis];
            run.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
            self.try_cuts(&run, &mut best);
            run.reverse();
            self.try_cuts(&run, &mut best);
        }
        let [before, separator, after] = best.1;
        let branches = [before, after].into_iter().filter(|side| !side.is_empty()).map(|side| self.split(side));
        Tree { nodes: separator, branches: branches.collect(), size }
    }

    /// Tries every cut in the middle half of `run`, separating with the nodes before it that have a neighbour after.
    fn try_cuts(&mut self, run: &[u32], best: &mut (f64, [Vec<u32>; 3])) {
        run.iter().enumerate().for_each(|(place, &node)| self.places[node as usize] = Some(place));
        let furthest = |(place, &node): (usize, &u32)| {
            self.neighbours[node as usize]
                .iter()
                .filter_map(|&other| self.places[other as usize])
                .fold(place, usize::max)
        };
        let reach: Vec<usize> = run.iter().enumerate().map(furthest).collect();
        run.iter().for_each(|&node| self.places[node as usize] = None);

        let mut ends = vec![0; run.len()];
        reach.iter().for_each(|&end| ends[end] += 1);
        let (mut open, mut found) = (0, None);
        for cut in 1..=run.len() * 3 / 4 {
            open = open + 1 - ends[cut - 1];
            let (before, after) = ((cut - open) as f64, (run.len() - cut) as f64);
            let cost = (open as f64 + 0.1) * (1.0 + (before - after).abs() / run.len() as f64);
            if cut >= run.len() / 3 && cost < best.0 {
                (best.0, found) = (cost, Some(cut));
            }
        }
        if let Some(cut) = found {
            best.1.iter_mut().for_each(Vec::clear);
            for (place, &node) in run.iter().enumerate() {
                best.1[if place >= cut { 2 } else { usize::from(reach[place] >= cut) }].push(node);
            }
        }
    }
}
