//! A tree of boxes that things enter and leave one at a time, without allocating once it has grown.

use std::cell::Cell;

use glam::{Vec3, Vec3A};

const NONE: u32 = u32::MAX;
/// The two sides of a fork differ in height by no more than this. A stricter balance leaves the boxes far larger.
const MAX_IMBALANCE: u32 = 8;
/// With that balance, no tree that fits in memory is higher than this.
const MAX_HEIGHT: usize = 128;

/// The space that an unturned box passes through on a straight path.
#[derive(Clone, Debug)]
pub struct BoxCast {
    /// Where its centre starts.
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    /// Its half extents.
    pub half: Vec3,
    /// How far it goes. Whoever wants only the first thing shortens it at each find.
    pub length_m: Cell<f32>,
    per_m: Vec3A,
}

impl BoxCast {
    /// A box on its way.
    pub fn new(origin: Vec3, direction: Vec3, half: Vec3, length_m: f32) -> Self {
        let per_m = direction.map(|part| part.abs().max(1e-20).copysign(part).recip());
        Self { origin, direction, half, length_m: length_m.into(), per_m: per_m.into() }
    }

    /// A box that stays where it is.
    pub fn around(center: Vec3, half: Vec3) -> Self {
        Self::new(center, Vec3::X, half, 0.0)
    }

    /// The box between two corners, which stays where it is.
    pub fn between(low: Vec3, high: Vec3) -> Self {
        Self::around((low + high) / 2.0, (high - low) / 2.0)
    }

    /// How far it has come when it meets the unturned box round `center`, if it does.
    #[inline]
    pub fn meets(&self, center: Vec3, half: Vec3) -> Option<f32> {
        self.meets_between(center - half, center + half)
    }

    /// As [`Self::meets`], for the box between two corners.
    #[inline]
    pub fn meets_between(&self, low: Vec3, high: Vec3) -> Option<f32> {
        let (origin, half) = (Vec3A::from(self.origin), Vec3A::from(self.half));
        let (a, b) =
            ((Vec3A::from(low) - half - origin) * self.per_m, (Vec3A::from(high) + half - origin) * self.per_m);
        let enter = a.min(b).max_element().max(0.0);
        (enter <= a.max(b).min_element().min(self.length_m.get())).then_some(enter)
    }
}

/// Names an entry of a tree, until it is removed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leaf(u32);

#[derive(Clone, Copy, Debug)]
struct Node {
    low: Vec3,
    high: Vec3,
    /// For a free node, the next free one.
    parent: u32,
    /// Zero for a leaf.
    height: u32,
    children: [u32; 2],
    tag: u64,
}

/// Tags, each with a box.
#[derive(Clone, Debug)]
pub struct Tree {
    nodes: Vec<Node>,
    root: u32,
    free: u32,
}

impl Default for Tree {
    fn default() -> Self {
        Self { nodes: Vec::new(), root: NONE, free: NONE }
    }
}

fn area(low: Vec3, high: Vec3) -> f32 {
    let size = high - low;
    size.dot(Vec3::new(size.y, size.z, size.x))
}

impl Tree {
    /// Makes room for so many entries in all.
    pub fn reserve(&mut self, entries: usize) {
        self.nodes.reserve((2 * entries).saturating_sub(self.nodes.len()));
    }

    /// Takes every entry out.
    pub fn clear(&mut self) {
        self.nodes.clear();
        (self.root, self.free) = (NONE, NONE);
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.root == NONE
    }

    /// Enters the unturned box round `center`.
    pub fn insert(&mut self, center: Vec3, half: Vec3, tag: u64) -> Leaf {
        let (low, high) = (center - half, center + half);
        let node = Node { low, high, parent: NONE, height: 0, children: [NONE; 2], tag };
        let (leaf, mut sibling) = (self.take(node), self.root);
        if sibling == NONE {
            self.root = leaf;
            return Leaf(leaf);
        }
        while self.nodes[sibling as usize].height > 0 {
            let cost = |child: u32| {
                let node = &self.nodes[child as usize];
                2.0 * area(node.low.min(low), node.high.max(high)) - area(node.low, node.high)
            };
            let [a, b] = self.nodes[sibling as usize].children;
            sibling = if cost(a) <= cost(b) { a } else { b };
        }
        let fork = self.take(Node { children: [sibling, leaf], ..node });
        self.hang(fork, self.nodes[sibling as usize].parent, sibling);
        (self.nodes[sibling as usize].parent, self.nodes[leaf as usize].parent) = (fork, fork);
        self.mend(fork);
        Leaf(leaf)
    }

    /// Takes an entry out.
    pub fn remove(&mut self, Leaf(leaf): Leaf) {
        let fork = self.nodes[leaf as usize].parent;
        self.give_back(leaf);
        if fork == NONE {
            self.root = NONE;
            return;
        }
        let Node { parent, children: [a, b], .. } = self.nodes[fork as usize];
        self.hang(if a == leaf { b } else { a }, parent, fork);
        self.give_back(fork);
        self.mend(parent);
    }

    /// Visits the tags whose boxes `path` meets, the nearer branches first.
    pub fn search(&self, path: &BoxCast, visit: &mut dyn FnMut(u64)) {
        if self.root != NONE
            && path.meets_between(self.nodes[self.root as usize].low, self.nodes[self.root as usize].high).is_some()
        {
            self.descend(self.root, path, visit);
        }
    }

    /// Visits the tags whose boxes overlap the one between two corners, each with the corners of its own.
    #[inline]
    pub fn overlap(&self, low: Vec3, high: Vec3, mut visit: impl FnMut(u64, [Vec3; 2])) {
        let (low, high) = (Vec3A::from(low), Vec3A::from(high));
        let (mut stack, mut count) = ([self.root; MAX_HEIGHT], usize::from(self.root != NONE));
        while count > 0 {
            count -= 1;
            let node = &self.nodes[stack[count] as usize];
            if !(low.cmple(node.high.into()) & high.cmpge(node.low.into())).all() {
            } else if node.height == 0 {
                visit(node.tag, [node.low, node.high]);
            } else {
                [stack[count], stack[count + 1]] = node.children;
                count += 2;
            }
        }
    }

    fn descend(&self, mut at: u32, path: &BoxCast, visit: &mut dyn FnMut(u64)) {
        while self.nodes[at as usize].height > 0 {
            let entry = |child: u32| {
                let node = &self.nodes[child as usize];
                (path.meets_between(node.low, node.high).unwrap_or(f32::INFINITY), child)
            };
            let [a, b] = self.nodes[at as usize].children;
            let (a, b) = (entry(a), entry(b));
            let (near, far) = if a.0 <= b.0 { (a, b) } else { (b, a) };
            if near.0 == f32::INFINITY {
                return;
            }
            at = near.1;
            if far.0 < f32::INFINITY {
                self.descend(near.1, path, visit);
                if far.0 > path.length_m.get() {
                    return;
                }
                at = far.1;
            }
        }
        visit(self.nodes[at as usize].tag);
    }

    fn take(&mut self, node: Node) -> u32 {
        let index = self.free;
        if index == NONE {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        }
        self.free = std::mem::replace(&mut self.nodes[index as usize], node).parent;
        index
    }

    fn give_back(&mut self, index: u32) {
        self.nodes[index as usize].parent = std::mem::replace(&mut self.free, index);
    }

    /// Hangs `node` under `parent`, in the place of `old`.
    fn hang(&mut self, node: u32, parent: u32, old: u32) {
        self.nodes[node as usize].parent = parent;
        if parent == NONE {
            self.root = node;
        } else {
            let side = usize::from(self.nodes[parent as usize].children[1] == old);
            self.nodes[parent as usize].children[side] = node;
        }
    }

    fn by_height(&self, fork: u32) -> [u32; 2] {
        let [a, b] = self.nodes[fork as usize].children;
        if self.nodes[a as usize].height <= self.nodes[b as usize].height { [a, b] } else { [b, a] }
    }

    /// Refits the forks from `fork` up. At each, one side may change places with half of the other: to keep the balance,
    /// or else to make the boxes smaller.
    fn mend(&mut self, mut fork: u32) {
        while fork != NONE {
            let [short, tall] = self.by_height(fork);
            let rotation = if self.nodes[tall as usize].height > self.nodes[short as usize].height + MAX_IMBALANCE {
                Some([short, tall, self.by_height(tall)[1]])
            } else {
                self.best_rotation(short, tall)
            };
            if let Some([side, other, half]) = rotation {
                self.hang(half, fork, side);
                self.hang(side, other, half);
                self.refit(other);
            }
            self.refit(fork);
            fork = self.nodes[fork as usize].parent;
        }
    }

    /// Of two siblings, the one to move down, the other, and the half of that to move up, if that saves any area.
    fn best_rotation(&self, a: u32, b: u32) -> Option<[u32; 3]> {
        let (node, mut best, mut most_saved) = (|at: u32| &self.nodes[at as usize], None, 0.0);
        for (side, other) in [(a, b), (b, a)].into_iter().filter(|&(_, other)| node(other).height > 0) {
            let [left, right] = node(other).children;
            for (half, kept) in [(left, right), (right, left)] {
                let (down, up, stays) = (node(side), node(half), node(kept));
                let saved =
                    area(node(other).low, node(other).high) - area(down.low.min(stays.low), down.high.max(stays.high));
                let imbalance =
                    down.height.abs_diff(stays.height).max(up.height.abs_diff(1 + down.height.max(stays.height)));
                if saved > most_saved && imbalance <= MAX_IMBALANCE {
                    (best, most_saved) = (Some([side, other, half]), saved);
                }
            }
        }
        best
    }

    fn refit(&mut self, fork: u32) {
        let [a, b] = self.nodes[fork as usize].children.map(|child| self.nodes[child as usize]);
        let node = &mut self.nodes[fork as usize];
        (node.low, node.high, node.height) = (a.low.min(b.low), a.high.max(b.high), 1 + a.height.max(b.height));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::scatter;

    #[test]
    fn it_finds_what_a_plain_loop_finds_and_stays_shallow() {
        let (mut tree, mut random, mut entries) = (Tree::default(), fastrand::Rng::with_seed(1), Vec::new());
        for tag in 0..6_000 {
            // In order along x, which would make an unbalanced tree a list.
            let (center, half) = (scatter(&mut random) * 9.0 + Vec3::X * tag as f32 / 50.0, Vec3::splat(random.f32()));
            entries.push((tag, center, half, tree.insert(center, half, tag)));
            if random.u32(..3) == 0 {
                tree.remove(entries.swap_remove(random.usize(..entries.len())).3);
            }
        }
        entries.sort_by_key(|entry| entry.0);
        let mut total = 0;
        for length_m in (0..200).map(|try_| (try_ % 40) as f32) {
            let origin = scatter(&mut random) * 9.0 + Vec3::X * random.f32() * 120.0;
            let (path, mut found) =
                (BoxCast::new(origin, scatter(&mut random).normalize(), Vec3::ONE, length_m), vec![]);
            tree.search(&path, &mut |tag| found.push(tag));
            found.sort_unstable();
            let met = entries.iter().filter(|entry| path.meets(entry.1, entry.2).is_some());
            assert_eq!(found, met.map(|entry| entry.0).collect::<Vec<_>>());
            total += found.len();
        }
        assert!(
            total > 1_000 && tree.nodes[tree.root as usize].height < 25,
            "{total}, {}",
            tree.nodes[tree.root as usize].height
        );
    }
}
