//! Finds the parts that a set of hinges leaves free to move.

use glam::Vec3;

use super::case::LoadCase;
use super::constants::MIN_PART_SHARE;
use super::model::Model;
use super::seat::Seat;
use super::sparse::GROUND;
use crate::structure::Building;
use crate::{GRAVITY_M_S2, Place};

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

/// By root, whether a part is the ground or is large, and by island the least load that makes one so.
///
/// A large part is not far lighter than the heaviest that comes loose from its island. Nor is it far lighter than
/// `excess_n`, which is what that island's hinges cannot bear: it would then only lie between cracks that are pulled open.
fn large_parts(
    (building, model, case): (&Building, &Model, &LoadCase),
    excess_n: &[f64],
    parents: &mut [u32],
) -> (Vec<bool>, Vec<f64>) {
    let mut loads_n = vec![0.0; parents.len()];
    for (index, limb) in model.limbs.iter().enumerate() {
        let share_n = load_n(building, case, index) / limb.nodes.len() as f64;
        limb.nodes.clone().for_each(|node| loads_n[root(parents, node as u32) as usize] += share_n);
    }
    let islands = || model.nodes.iter().map(|node| case.island_of[node.member as usize].map(|island| island as usize));
    // The two heaviest of each island. The ground is the first of what stands.
    let mut heaviest_n = vec![[0.0; 2]; case.islands.len()];
    heaviest_n[0][0] = f64::INFINITY;
    for (island, &own_n) in islands().zip(&loads_n).filter_map(|(island, own_n)| Some((island?, own_n))) {
        let [first, second] = heaviest_n[island];
        heaviest_n[island] = [first.max(own_n), second.max(first.min(own_n))];
    }
    let least = |([_, second], excess_n): (&[f64; 2], &f64)| MIN_PART_SHARE * second.max(*excess_n);
    let least_n: Vec<f64> = heaviest_n.iter().zip(excess_n).map(least).collect();
    let is_large =
        |(island, &own_n): (Option<usize>, &f64)| island.is_some_and(|at| own_n > 0.0 && own_n >= least_n[at]);
    (islands().zip(&loads_n).map(is_large).chain([true]).collect(), least_n)
}

/// A member's weight, and the sizes of the loads on it.
fn load_n(building: &Building, case: &LoadCase, index: usize) -> f64 {
    let points = case.applied(building, index).map_or(&[][..], |applied| applied.points);
    let outside_n: f32 = points.iter().map(|load| load.force_n.length()).sum();
    building.members[index].kg * f64::from(GRAVITY_M_S2) + f64::from(outside_n)
}

impl Mechanism {
    /// None if the links that `holds` marks keep everything together without the `hinges`, which come slowest first.
    /// `excess_n` is what those cannot bear, by island.
    pub(super) fn find(
        (building, model, case): (&Building, &Model, &LoadCase),
        holds: &[bool],
        hinges: &[&Seat],
        excess_n: &[f64],
    ) -> Option<Self> {
        let (mut is_firm, ground) = (holds.to_vec(), model.nodes.len() as u32);
        hinges.iter().for_each(|hinge| is_firm[hinge.link as usize] = false);
        let mut parents: Vec<u32> = (0..=ground).collect();
        for (link, _) in model.links.iter().zip(is_firm).filter(|own| own.1) {
            let [a, b] = link.nodes.map(|node| root(&mut parents, if node == GROUND { ground } else { node }));
            // The higher leads, so the ground is the root of all that it holds.
            parents[a.min(b) as usize] = a.max(b);
        }
        // Round a hinge much is cracked. The small parts there stay with the neighbours that they move most nearly with.
        let (mut is_large, least_n) = large_parts((building, model, case), excess_n, &mut parents);
        for hinge in hinges {
            let nodes = model.links[hinge.link as usize].nodes;
            let [a, b] = nodes.map(|node| root(&mut parents, if node == GROUND { ground } else { node }) as usize);
            if !(is_large[a] && is_large[b]) {
                (parents[a.min(b)], is_large[a.max(b)]) = (a.max(b) as u32, is_large[a] || is_large[b]);
            }
        }
        let mut torn: Vec<(u32, Vec3)> = Vec::new();
        for hinge in hinges.iter().filter(|hinge| model.links[hinge.link as usize].tag.is_none()) {
            let [a, b] = model.links[hinge.link as usize].nodes.map(|node| root(&mut parents, node));
            let member = hinge.members[0];
            let own = &building.members[member as usize];
            // A member that is small beside the parts goes whole with one of them.
            let is_torn = a != b
                && case
                    .island(member)
                    .is_some_and(|(island, _)| load_n(building, case, member as usize) >= least_n[island]);
            torn.extend(is_torn.then(|| (member, own.shape.pose.to_inner(hinge.center))));
        }
        torn.sort_by_key(|own| own.0);
        torn.dedup_by_key(|own| own.0);

        let whole =
            (0..model.limbs.len() as u32).filter(|member| torn.binary_search_by_key(member, |own| own.0).is_err());
        let placed = |member: u32| {
            let nodes = &model.limbs[member as usize].nodes;
            Some((case.island(member)?.0, root(&mut parents, nodes.start.midpoint(nodes.end - 1) as u32), member))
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
