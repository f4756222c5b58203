//! Finds the parts that a set of hinges leaves free to move.

use glam::Vec3;

use super::case::LoadCase;
use super::model::Model;
use super::seat::Seat;
use super::sparse::GROUND;
use crate::Place;
use crate::structure::Building;

/// How cracked masonry comes apart.
#[derive(Debug, Default)]
pub(super) struct Mechanism {
    /// Groups of members that each move as one, ascending, with where they are now.
    pub(super) parts: Vec<(Place, Vec<u32>)>,
    /// The members that a hinge runs through, each with a point of that in its own frame.
    pub(super) torn: Vec<(u32, Vec3)>,
}

fn root(parents: &mut [u32], mut node: u32) -> u32 {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}

impl Mechanism {
    /// None if the links that `holds` marks keep everything together without the `hinges`.
    pub(super) fn find(
        (building, model, case): (&Building, &Model, &LoadCase),
        holds: &[bool],
        hinges: &[&Seat],
    ) -> Option<Self> {
        let (mut is_firm, ground) = (holds.to_vec(), model.nodes.len() as u32);
        hinges.iter().for_each(|hinge| is_firm[hinge.link as usize] = false);
        let mut parents: Vec<u32> = (0..=ground).collect();
        for (link, _) in model.links.iter().zip(is_firm).filter(|own| own.1) {
            let [a, b] = link.nodes.map(|node| root(&mut parents, if node == GROUND { ground } else { node }));
            // The higher leads, so the ground is the root of all that it holds.
            parents[a.min(b) as usize] = a.max(b);
        }
        let mut torn: Vec<(u32, Vec3)> = Vec::new();
        for hinge in hinges.iter().filter(|hinge| model.links[hinge.link as usize].tag.is_none()) {
            let [a, b] = model.links[hinge.link as usize].nodes.map(|node| root(&mut parents, node));
            let member = hinge.members[0];
            torn.extend((a != b).then(|| (member, building.members[member as usize].shape.pose.to_inner(hinge.center))));
        }
        torn.sort_by_key(|own| own.0);
        torn.dedup_by_key(|own| own.0);

        let whole = (0..model.limbs.len() as u32).filter(|member| torn.binary_search_by_key(member, |own| own.0).is_err());
        let placed = |member: u32| {
            Some((case.island(member)?.0, root(&mut parents, model.limbs[member as usize].nodes.start as u32), member))
        };
        let mut members: Vec<(usize, u32, u32)> = whole.filter_map(placed).collect();
        members.sort_unstable();
        let mut parts = Vec::new();
        for island in members.chunk_by(|a, b| a.0 == b.0) {
            let (place, groups) = (case.islands[island[0].0].place, island.chunk_by(|a, b| a.1 == b.1));
            // A section goes on as the largest of its parts.
            let largest = groups.clone().max_by_key(|group| group.len()).map(|group| group[0].1);
            let stays = if place == Place::Standing { Some(ground) } else { largest };
            let moved = groups.filter(|group| Some(group[0].1) != stays);
            parts.extend(moved.map(|group| (place, group.iter().map(|own| own.2).collect())));
        }
        (!parts.is_empty() || !torn.is_empty()).then_some(Self { parts, torn })
    }
}
