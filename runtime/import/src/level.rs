//! Says which nodes of a file are buildings, which are the ground, and which are loose things.

use glam::{Vec3, Vec3Swizzles};
use rubble_sim::geometry::{BoxCast, Tree};

use crate::model::Bounds;
use crate::surface::Sets;
use crate::{Checked, Model, proxies, words};

/// Boxes that are this close touch.
const TOUCH_M: f32 = 0.03;
/// A loose thing is no larger than this.
const LARGEST_PROP_M: f32 = 3.0;
const GROUND_WORDS: [&str; 3] = ["ground", "terrain", "landscape"];
/// A surface is taken for the ground only if this share of it faces up.
const LEAST_UPWARD: f32 = 0.7;

/// Nodes that belong together.
#[derive(Clone, Debug)]
pub struct Group {
    /// The name of its top node, unless it is made of loose meshes.
    pub name: Option<String>,
    /// Their indices, ascending.
    pub nodes: Vec<usize>,
}

/// What the nodes of a file are. One that has a single building and nothing else is a level too.
#[derive(Clone, Debug, Default)]
pub struct Level {
    /// Each is to be cooked.
    pub buildings: Vec<Group>,
    /// Each is one loose thing.
    pub props: Vec<Group>,
    /// The nodes whose meshes are terrain.
    pub ground: Vec<usize>,
}

/// A node at the top of the scene, with the meshes under it.
struct Top {
    node: usize,
    meshes: Vec<usize>,
    bounds: Bounds,
    /// Whether it has no mesh of its own, or more than one in all.
    is_group: bool,
}

impl Model {
    /// The nodes whose meshes are the ground: those marked so, and those that lie under all else and are either named
    /// as ground or are one upward surface that is far wider than the rest.
    pub fn ground(&self) -> Vec<usize> {
        let bounds = self.bounds(1.0);
        let meshes = || bounds.iter().enumerate().filter_map(|(node, bounds)| Some((node, (*bounds)?)));
        let is_named =
            |node: usize| words(&self.nodes[node].name).iter().any(|word| GROUND_WORDS.contains(&word.as_str()));
        let faces_up = |node: usize| {
            let facings = self.triangles(node, 1.0).map(|[a, b, c]| (b - a).cross(c - a));
            let (up, all) = facings.fold((0.0, 0.0), |(up, all), facing| (up + facing.y, all + facing.length()));
            up > LEAST_UPWARD * all
        };
        let plan_m2 = |bounds: &Bounds| bounds.size().xz().element_product();
        let widest = meshes().max_by(|a, b| plan_m2(&a.1).total_cmp(&plan_m2(&b.1))).map(|(node, _)| node);
        let is_suspect = |node: usize| {
            self.nodes[node]
                .extras
                .terrain
                .unwrap_or_else(|| Some(node) == widest || (is_named(node) && faces_up(node)))
        };
        let suspects: Vec<usize> = meshes().map(|(node, _)| node).filter(|&node| is_suspect(node)).collect();
        let rest =
            Bounds::round(meshes().filter(|(node, _)| suspects.binary_search(node).is_err()).map(|(_, bounds)| bounds));
        let is_ground = |&node: &usize| {
            let Some(own) = bounds[node].filter(|_| rest.0.x <= rest.1.x) else {
                return self.nodes[node].extras.terrain == Some(true);
            };
            let (is_under, is_wide) = (own.0.y <= rest.0.y + 0.1 * rest.size().y, plan_m2(&own) > 2.0 * plan_m2(&rest));
            let signs = [is_named(node), is_wide, faces_up(node)].into_iter().filter(|&sign| sign).count();
            self.nodes[node].extras.terrain.unwrap_or(is_under && signs >= 2)
        };
        suspects.iter().copied().filter(is_ground).collect()
    }

    /// The top nodes under any that only wrap the whole scene.
    fn tops(&self, bounds: &[Option<Bounds>]) -> Vec<Top> {
        let mut depth = 0;
        loop {
            let at_depth = (0..self.nodes.len()).filter(|&node| self.nodes[node].depth == depth);
            let tops = at_depth.filter_map(|node| {
                let meshes: Vec<usize> = self.subtree(node).filter(|&node| bounds[node].is_some()).collect();
                let whole = Bounds::round(meshes.iter().filter_map(|&node| bounds[node]));
                (!meshes.is_empty()).then_some(Top { node, is_group: meshes.len() > 1, meshes, bounds: whole })
            });
            let tops: Vec<Top> = tops.collect();
            let wraps_groups = |top: &Top| {
                bounds[top.node].is_none() && top.meshes.iter().any(|&mesh| self.nodes[mesh].depth > depth + 1)
            };
            match &tops[..] {
                [only] if wraps_groups(only) => depth += 1,
                _ => return tops,
            }
        }
    }

    /// What its nodes are, when it is enlarged by `scale`.
    pub fn level(&self, scale: f32) -> Checked<Level> {
        let (mut bounds, ground) = (self.bounds(scale), self.ground());
        self.check_reach(&ground, &bounds)?;
        ground.iter().for_each(|&node| bounds[node] = None);
        // Proxies go wherever their nodes do.
        let stand_ins = proxies::by_node(self)
            .into_iter()
            .flat_map(|(node, all)| all.into_iter().filter(move |&proxy| proxy != node));
        stand_ins.for_each(|proxy| bounds[proxy] = None);
        let tops = self.tops(&bounds);
        let marked = |top: &Top| self.nodes[top.node].extras.prop;
        let (has_groups, touching) = (tops.iter().any(|top| top.is_group), touching(&tops, &bounds));

        // Lone meshes that touch are one thing. In a level, a small one of those is loose.
        let mut things = Sets::new(tops.len());
        let is_lone = |top: usize| !tops[top].is_group && marked(&tops[top]) != Some(true);
        touching.iter().filter(|pair| pair.iter().all(|&top| is_lone(top))).for_each(|&[a, b]| things.join(a, b));
        let mut is_prop: Vec<bool> = tops.iter().map(|top| marked(top) == Some(true)).collect();
        for thing in things.groups().into_iter().filter(|_| has_groups || !ground.is_empty()) {
            let size = Bounds::round(thing.iter().map(|&top| tops[top].bounds)).size();
            let is_loose = size.max_element() <= LARGEST_PROP_M
                && thing.iter().all(|&top| is_lone(top) && marked(&tops[top]).is_none());
            thing.into_iter().for_each(|top| is_prop[top] |= is_loose);
        }

        // In a level, groups that each stand on the ground stay apart. Whatever else touches is one building.
        let lowest_m = tops.iter().map(|top| top.bounds.0.y).fold(f32::MAX, f32::min);
        let ground_m =
            ground.iter().flat_map(|&node| self.triangles(node, scale)).flatten().map(|at| at.y).reduce(f32::max);
        let stands = |top: &Top| top.bounds.0.y <= ground_m.unwrap_or(lowest_m) + TOUCH_M;
        let is_apart = |top: &Top| top.is_group && ground_m.is_some() && stands(top);
        let mut buildings = Sets::new(tops.len());
        for &[a, b] in touching.iter().filter(|pair| pair.iter().all(|&top| !is_prop[top])) {
            if !(is_apart(&tops[a]) && is_apart(&tops[b])) {
                buildings.join(a, b);
            }
        }
        let mut buildings = buildings.groups();
        buildings.retain(|building| !is_prop[building[0]]);
        if !has_groups && ground.is_empty() {
            buildings = vec![buildings.concat()];
        }
        // What hangs in the air belongs to the nearest building that stands.
        let (mut standing, hanging): (Vec<_>, Vec<_>) =
            buildings.into_iter().partition(|all| all.iter().any(|&top| stands(&tops[top])));
        let middle = |all: &[usize]| Bounds::round(all.iter().map(|&top| tops[top].bounds)).center();
        let middles: Vec<Vec3> = standing.iter().map(|all| middle(all)).collect();
        for own in hanging.into_iter().filter(|own| !own.is_empty()) {
            let from = middle(&own);
            match (0..middles.len()).min_by(|&a, &b| middles[a].distance(from).total_cmp(&middles[b].distance(from))) {
                Some(nearest) => standing[nearest].extend(own),
                None => standing.push(own),
            }
        }

        let group = |all: &[usize]| {
            let mut nodes: Vec<usize> = all
                .iter()
                .flat_map(|&top| self.subtree(tops[top].node))
                .filter(|node| !ground.contains(node))
                .collect();
            nodes.sort_unstable();
            let largest = all
                .iter()
                .map(|&top| &tops[top])
                .filter(|top| top.is_group || all.len() == 1)
                .max_by_key(|top| top.meshes.len());
            Group { name: largest.map(|top| self.nodes[top.node].name.clone()), nodes }
        };
        let props = (0..tops.len()).filter(|&top| is_prop[top]).map(|top| group(&[top])).collect();
        Ok(Level { buildings: standing.iter().map(|all| group(all)).collect(), props, ground })
    }
}

/// The pairs of top nodes that have meshes whose boxes touch.
fn touching(tops: &[Top], bounds: &[Option<Bounds>]) -> Vec<[usize; 2]> {
    /// More add nothing to who touches whom, and a pile of copies would have them in their millions.
    const MOST_NEIGHBOURS: usize = 64;
    let (mut tree, mut pairs) = (Tree::default(), Vec::new());
    for (index, top) in tops.iter().enumerate() {
        let (boxes, mut near) = (|| top.meshes.iter().filter_map(|&node| bounds[node]), Vec::new());
        for own in boxes() {
            tree.search(&BoxCast::around(own.center(), own.size() / 2.0 + TOUCH_M), &mut |other| {
                near.push(other as usize)
            });
        }
        near.sort_unstable();
        near.dedup();
        pairs.extend(near.into_iter().take(MOST_NEIGHBOURS).map(|other| [other, index]));
        boxes().for_each(|own| _ = tree.insert(own.center(), own.size() / 2.0, index as u64));
    }
    pairs
}
