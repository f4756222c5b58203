//! An R-tree of boxes that things enter and leave one at a time, without allocating once it has grown.
//!
//! A node keeps its children's boxes in columns, so that they are all tested at once.

use glam::Vec3;
use wide::f32x8;

use super::BoxCast;

const NONE: u32 = u32::MAX;
/// The most children of a node, and the fewest that a split leaves in one.
const WIDTH: usize = 8;
const MIN_SPLIT: usize = 3;
/// A search has fewer nodes than this waiting, in any tree that fits in memory.
const MAX_WAITING: usize = 20 * WIDTH;

/// The least and the greatest corner of a box.
type Corners = [Vec3; 2];
/// It overlaps nothing, and adds nothing to a union.
const EMPTY: Corners = [Vec3::MAX, Vec3::MIN];

/// Names an entry of a tree, until it is removed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leaf(u32);

#[derive(Clone, Copy, Debug)]
struct Node {
    /// For each corner and each axis, the children's.
    corners: [[[f32; WIDTH]; 3]; 2],
    /// Entries at level zero, and nodes of the next level down at any other.
    children: [u32; WIDTH],
    count: usize,
    level: u32,
    /// For a free node, the next free one.
    parent: u32,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    tag: u64,
    /// For a free entry, the next free one.
    node: u32,
}

/// Tags, each with a box.
#[derive(Clone, Debug)]
pub struct Tree {
    nodes: Vec<Node>,
    entries: Vec<Entry>,
    root: u32,
    free_node: u32,
    free_entry: u32,
}

impl Default for Tree {
    fn default() -> Self {
        Self { nodes: Vec::new(), entries: Vec::new(), root: NONE, free_node: NONE, free_entry: NONE }
    }
}

fn union([low, high]: Corners, other: Corners) -> Corners {
    [low.min(other[0]), high.max(other[1])]
}

fn area([low, high]: Corners) -> f32 {
    let size = high - low;
    size.dot(Vec3::new(size.y, size.z, size.x))
}

/// The places of the bits that are set.
fn places(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

impl Node {
    fn new(level: u32, parent: u32) -> Self {
        let corners = EMPTY.map(|corner| [[corner.x; WIDTH]; 3]);
        Self { corners, children: [NONE; WIDTH], count: 0, level, parent }
    }

    #[inline]
    fn get(&self, place: usize) -> Corners {
        let corner = |[x, y, z]: &[[f32; WIDTH]; 3]| Vec3::new(x[place], y[place], z[place]);
        [corner(&self.corners[0]), corner(&self.corners[1])]
    }

    fn set(&mut self, place: usize, corners: Corners) {
        for (columns, corner) in self.corners.iter_mut().zip(corners) {
            (0..3).for_each(|axis| columns[axis][place] = corner[axis]);
        }
    }

    fn bounds(&self) -> Corners {
        (0..self.count).map(|place| self.get(place)).fold(EMPTY, union)
    }

    fn place_of(&self, child: u32) -> usize {
        self.children.iter().position(|&own| own == child).expect("a node has its child")
    }

    #[inline]
    fn column(&self, corner: usize, axis: usize) -> f32x8 {
        self.corners[corner][axis].into()
    }

    /// The place of the child that a new box enlarges least, and of those the smallest.
    fn choose(&self, [low, high]: Corners) -> usize {
        let area = |[x, y, z]: [f32x8; 3]| x * y + y * z + z * x;
        let own = area([0, 1, 2].map(|axis| self.column(1, axis) - self.column(0, axis)));
        let joined = area([0, 1, 2].map(|axis| {
            self.column(1, axis).fast_max(high[axis].into()) - self.column(0, axis).fast_min(low[axis].into())
        }));
        let costs = (joined - own * 0.9).to_array();
        (1..self.count).fold(0, |best, place| if costs[place] < costs[best] { place } else { best })
    }
}

impl Tree {
    /// Makes room for so many entries in all.
    pub fn reserve(&mut self, entries: usize) {
        self.entries.reserve(entries.saturating_sub(self.entries.len()));
        self.nodes.reserve((entries / 2 + 1).saturating_sub(self.nodes.len()));
    }

    /// Takes every entry out.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.entries.clear();
        (self.root, self.free_node, self.free_entry) = (NONE, NONE, NONE);
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.root == NONE
    }

    /// Enters the unturned box round `center`.
    pub fn insert(&mut self, center: Vec3, half: Vec3, tag: u64) -> Leaf {
        let (corners, mut entry) = ([center - half, center + half], self.free_entry);
        match self.entries.get_mut(entry as usize) {
            Some(free) => self.free_entry = std::mem::replace(free, Entry { tag, node: NONE }).node,
            None => {
                entry = self.entries.len() as u32;
                self.entries.push(Entry { tag, node: NONE });
            }
        }
        if self.root == NONE {
            self.root = self.take(Node::new(0, NONE));
        }
        let mut at = self.root;
        while let Some(node) = Some(&mut self.nodes[at as usize]).filter(|node| node.level > 0) {
            let place = node.choose(corners);
            node.set(place, union(node.get(place), corners));
            at = node.children[place];
        }
        self.add(at, entry, corners);
        Leaf(entry)
    }

    /// Takes an entry out.
    pub fn remove(&mut self, Leaf(entry): Leaf) {
        let mut at = std::mem::replace(&mut self.entries[entry as usize].node, self.free_entry);
        let mut child = entry;
        self.free_entry = entry;
        while let Some(node) = self.nodes.get_mut(at as usize) {
            let (place, last) = (node.place_of(child), node.count - 1);
            node.set(place, node.get(last));
            node.set(last, EMPTY);
            node.children[place] = node.children[last];
            (node.children[last], node.count) = (NONE, last);
            if last > 0 {
                return self.refit(at);
            }
            (child, at) = (at, std::mem::replace(&mut node.parent, self.free_node));
            self.free_node = child;
        }
        self.root = NONE;
    }

    /// Visits the tags whose boxes `path` meets, the nearer branches first.
    pub fn search(&self, path: &BoxCast, visit: &mut dyn FnMut(u64)) {
        if self.root != NONE {
            // On each axis the path enters a box by one corner's face, and leaves by the other's.
            let far = [0, 1, 2].map(|axis| usize::from(path.per_m[axis] > 0.0));
            let half = path.half.copysign(path.per_m.into());
            self.descend(self.root, path, (far, [path.origin + half, path.origin - half]), visit);
        }
    }

    fn descend(&self, at: u32, path: &BoxCast, (far, ends): ([usize; 3], [Vec3; 2]), visit: &mut dyn FnMut(u64)) {
        let (node, mut enter, mut exit) = (&self.nodes[at as usize], f32x8::ZERO, f32x8::from(path.length_m.get()));
        for axis in 0..3 {
            enter = enter.fast_max((node.column(1 - far[axis], axis) - ends[0][axis]) * path.per_m[axis]);
            exit = exit.fast_min((node.column(far[axis], axis) - ends[1][axis]) * path.per_m[axis]);
        }
        let (mut met, enter_m) = (enter.simd_le(exit).to_bitmask() & ((1 << node.count) - 1), enter.to_array());
        // The bits of a distance sort as it does, and its lowest give way to the child's place.
        let key = |place: usize| enter_m[place].abs().to_bits() & !(WIDTH as u32 - 1) | place as u32;
        while let Some(place) = places(met).map(key).min().map(|key| key as usize % WIDTH) {
            met &= !(1 << place);
            if enter_m[place] > path.length_m.get() {
                continue;
            }
            if node.level == 0 {
                visit(self.entries[node.children[place] as usize].tag);
            } else {
                self.descend(node.children[place], path, (far, ends), visit);
            }
        }
    }

    /// Visits the tags whose boxes overlap the one between two corners, each with the corners of its own.
    #[inline]
    pub fn overlap(&self, low: Vec3, high: Vec3, mut visit: impl FnMut(u64, [Vec3; 2])) {
        if self.root == NONE {
            return;
        }
        let (mut waiting, mut count) = ([self.root; MAX_WAITING], 1);
        while count > 0 {
            count -= 1;
            let node = &self.nodes[waiting[count] as usize];
            let along = |axis: usize| {
                node.column(0, axis).simd_le(f32x8::from(high[axis]))
                    & f32x8::from(low[axis]).simd_le(node.column(1, axis))
            };
            for place in places((along(0) & along(1) & along(2)).to_bitmask() & ((1 << node.count) - 1)) {
                if node.level == 0 {
                    visit(self.entries[node.children[place] as usize].tag, node.get(place));
                } else {
                    (waiting[count], count) = (node.children[place], count + 1);
                }
            }
        }
    }

    fn take(&mut self, node: Node) -> u32 {
        let index = self.free_node;
        if index == NONE {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        }
        self.free_node = std::mem::replace(&mut self.nodes[index as usize], node).parent;
        index
    }

    /// Gives a node one more child, and splits it if it is full. The boxes above it already hold the child's.
    fn add(&mut self, at: u32, child: u32, corners: Corners) {
        let node = &mut self.nodes[at as usize];
        if node.count == WIDTH {
            return self.split(at, child, corners);
        }
        node.set(node.count, corners);
        (node.children[node.count], node.count) = (child, node.count + 1);
        match node.level {
            0 => self.entries[child as usize].node = at,
            _ => self.nodes[child as usize].parent = at,
        }
    }

    /// Shares a full node's children and one more between it and a new sibling, across the plane that leaves the least area.
    fn split(&mut self, at: u32, child: u32, corners: Corners) {
        let full = self.nodes[at as usize];
        let mut all = [(child, corners); WIDTH + 1];
        (0..WIDTH).for_each(|place| all[place] = (full.children[place], full.get(place)));
        let mut best = (f32::INFINITY, all, MIN_SPLIT);
        for axis in 0..3 {
            all.sort_unstable_by(|(_, a), (_, b)| (a[0][axis] + a[1][axis]).total_cmp(&(b[0][axis] + b[1][axis])));
            for first in MIN_SPLIT..=all.len() - MIN_SPLIT {
                let cost =
                    |side: &[(u32, Corners)]| side.len() as f32 * area(side.iter().map(|own| own.1).fold(EMPTY, union));
                let cost = cost(&all[..first]) + cost(&all[first..]);
                if cost < best.0 {
                    best = (cost, all, first);
                }
            }
        }
        let (_, all, first) = best;
        self.nodes[at as usize] = Node::new(full.level, full.parent);
        let sibling = self.take(Node::new(full.level, full.parent));
        for (place, (child, corners)) in all.into_iter().enumerate() {
            self.add(if place < first { at } else { sibling }, child, corners);
        }
        let [own, other] = [at, sibling].map(|node| self.nodes[node as usize].bounds());
        match self.nodes.get_mut(full.parent as usize) {
            Some(parent) => parent.set(parent.place_of(at), own),
            None => {
                self.root = self.take(Node::new(full.level + 1, NONE));
                self.add(self.root, at, own);
            }
        }
        self.add(self.nodes[at as usize].parent, sibling, other);
    }

    /// Shrinks the boxes above a node, as far up as that changes them.
    fn refit(&mut self, mut at: u32) {
        loop {
            let (above, bounds) = (self.nodes[at as usize].parent, self.nodes[at as usize].bounds());
            let Some(parent) = self.nodes.get_mut(above as usize) else { return };
            let place = parent.place_of(at);
            if parent.get(place) == bounds {
                return;
            }
            parent.set(place, bounds);
            at = above;
        }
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
            let (mut inside, [low, high]) = (vec![], [origin - 2.0, origin + 2.0]);
            tree.overlap(low, high, |tag, _| inside.push(tag));
            assert_eq!(
                inside.len(),
                entries.iter().filter(|entry| (entry.1 - origin).abs().cmple(entry.2 + 2.0).all()).count()
            );
        }
        assert!(total > 1_000 && tree.nodes[tree.root as usize].level < 7, "{total}");
        entries.drain(..).for_each(|entry| tree.remove(entry.3));
        assert!(tree.is_empty());
    }
}
