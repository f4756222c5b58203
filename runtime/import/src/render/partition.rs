//! Gives each bit of a model's surface to exactly one member.
//!
//! Members only approximate the mesh, so they cannot simply clip it. A triangle is cut by the planes that part the
//! members near it, and each cut rules one of them out on each side, until one is left.

use glam::Vec3;
use rubble_sim::geometry::{BoxCast, Plane, Tree};
use rustc_hash::FxHashMap;

use super::polygon::{ON_PLANE_M, Polygon, grown};
use crate::chunk::Chunk;
use crate::model::Bounds;

/// A mesh is no further than this from the members that were made of it, unless it has proxies or lost a crumb.
const OWN_M: f32 = 0.16;
/// Of two members that touch at a triangle, it goes to the one that is this far behind it.
const BEHIND_M: f32 = 0.001;
/// A triangle lies along a plane if their normals have this cosine.
const ALONG: f32 = 0.99;

pub(super) struct Partition<'a> {
    /// Each with the index of its cooked node.
    members: &'a [(u32, Chunk)],
    tree: Tree,
    /// By pairs of members, the lower first: the plane that has that one inside, and the gap between them.
    borders: FxHashMap<[u32; 2], (Plane, f32)>,
}

impl<'a> Partition<'a> {
    pub(super) fn new(members: &'a [(u32, Chunk)]) -> Self {
        let mut tree = Tree::default();
        for (index, (_, chunk)) in (0..).zip(members) {
            tree.insert(chunk.bounds.center(), chunk.bounds.size() / 2.0, index);
        }
        Self { members, tree, borders: FxHashMap::default() }
    }

    fn chunk(&self, member: u32) -> &'a Chunk {
        &self.members[member as usize].1
    }

    /// The members that a triangle of a cooked node may go to: those of that node if any is near, or else the nearest.
    fn candidates(&self, triangle: &Polygon, node: Option<u32>) -> Vec<u32> {
        let bounds = Bounds::of(triangle.points());
        let within = |reach_m: f32| {
            let mut found = Vec::new();
            let around = BoxCast::around(bounds.center(), bounds.size() / 2.0 + reach_m);
            self.tree.search(&around, &mut |index| found.push(index as u32));
            found.sort_unstable();
            found
        };
        let mut reaches = (0..20).map(|doublings| within(OWN_M * (1 << doublings) as f32));
        let mut near = reaches.find(|found| !found.is_empty()).unwrap_or_default();
        let is_own = |&member: &u32| Some(self.members[member as usize].0) == node;
        if near.iter().any(is_own) {
            near.retain(is_own);
        }
        near
    }

    /// The plane midway between two members, with the first inside, and the gap between them.
    fn border(&mut self, own: u32, other: u32) -> (Plane, f32) {
        let pair = [own.min(other), own.max(other)];
        let [low, high] = pair.map(|member| self.chunk(member));
        let (plane, gap_m) = *self.borders.entry(pair).or_insert_with(|| {
            let normals = low.planes.iter().map(|face| face.normal).chain(high.planes.iter().map(|face| -face.normal));
            let across = |normal: Vec3| {
                let (end, start) = (low.polytope.span(normal).1, high.polytope.span(normal).0);
                (Plane { normal, offset: end.midpoint(start) }, start - end)
            };
            normals.map(across).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_else(|| across(Vec3::Y))
        });
        (if own < other { plane } else { plane.flipped() }, gap_m)
    }

    /// Cuts up a triangle of a cooked node, and gives each part to its member.
    pub(super) fn share(&mut self, triangle: Polygon, node: Option<u32>, mut give: impl FnMut(u32, Polygon)) {
        let (normal, candidates) = (triangle.facing().normalize_or_zero(), self.candidates(&triangle, node));
        let favoured = |plane: Plane| {
            let cosine = plane.normal.dot(normal);
            grown(plane, if cosine.abs() > ALONG { BEHIND_M * cosine } else { 0.0 })
        };
        let mut stack = vec![(triangle, candidates)];
        while let Some((polygon, mut candidates)) = stack.pop() {
            let bounds = Bounds::of(polygon.points());
            let is_near = |&member: &u32| self.chunk(member).bounds.meets(&bounds, OWN_M);
            if candidates.iter().any(is_near) {
                candidates.retain(is_near);
            }
            let behind = polygon.middle() - normal * BEHIND_M;
            let heights = candidates.iter().map(|&member| (member, self.chunk(member).height_m(behind)));
            let Some((nearest, _)) = heights.min_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
            let crosses = |plane: Plane| polygon.points().any(|point| plane.height(point) > ON_PLANE_M);
            candidates.retain(|&member| member != nearest);
            let borders = candidates.iter().map(|&other| (other, self.border(nearest, other)));
            let crossed = borders.filter(|&(_, (plane, _))| crosses(favoured(plane)));
            let Some((other, (plane, _))) = crossed.min_by(|a, b| a.1.1.total_cmp(&b.1.1)) else {
                give(nearest, polygon);
                continue;
            };
            let [inside, outside] = polygon.split(favoured(plane));
            let rest = candidates.iter().copied().filter(|&member| member != other).chain([nearest]);
            stack.extend(inside.map(|inside| (inside, rest.collect())));
            stack.extend(outside.map(|outside| (outside, candidates)));
        }
    }
}
