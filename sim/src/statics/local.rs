//! Answers an impact at once, from the struck member alone, with its neighbours taken to be immovable.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::arm::Arm;
use super::model::{Loading, Model};
use super::sparse::wrench::{Six, SixBySix, halves};
use super::stress::{Applied, Checker};
use super::{LoadGraph, MemberForces, PointLoad};
use crate::structure::Building;

/// The loads on one member's nodes, and then their motions.
struct Chain {
    first: u32,
    values: Vec<Six>,
    /// By link.
    gaps: Vec<(u32, Six)>,
}

impl Loading for Chain {
    fn push(&mut self, node: u32, wrench: Six) {
        self.values[(node - self.first) as usize] += wrench;
    }

    fn open(&mut self, arm: &Arm, gap: Six) {
        self.gaps.iter_mut().filter(|(link, _)| *link == arm.link).for_each(|(_, sum)| *sum += gap);
    }
}

/// What it takes to answer a hit on a building. The solver's contacts ask while its load wave runs, so it is apart from
/// the load graph.
#[derive(Debug)]
pub struct LocalModel {
    model: Arc<Model>,
    /// By member, its utilization under the resting loads.
    pub resting: Vec<f32>,
    /// The wave that `resting` is from.
    wave: u64,
}

/// By building.
pub type LocalModels = BTreeMap<u32, LocalModel>;

impl LocalModel {
    pub(crate) fn new(graph: &LoadGraph) -> Self {
        let mut local = Self { model: graph.model.clone(), resting: Vec::new(), wave: u64::MAX };
        local.refresh(graph);
        local
    }

    pub(super) fn refresh(&mut self, graph: &LoadGraph) {
        if std::mem::replace(&mut self.wave, graph.waves) != graph.waves {
            self.resting.clear();
            self.resting.extend(graph.member_forces().iter().map(|forces| forces.utilization));
        }
    }

    /// The forces that `loads` alone put on a member, each kilogram of which is also pulled by `pull`.
    ///
    /// Also gives, for each neighbour, the force that reaches it, in its own frame.
    pub fn strike(
        &self,
        building: &Building,
        loads: &[PointLoad],
        pull: Vec3,
    ) -> Option<(MemberForces, Vec<PointLoad>)> {
        let (model, index) = (&self.model, loads.first()?.member);
        let limb = &model.limbs[index as usize];
        let link_of = |arm: &Arm| &model.links[arm.link as usize];
        let live = |arm: &&Arm| link_of(arm).tag.is_none_or(|bond| building.holds(&building.bonds[bond as usize]));
        let gaps = limb.arms.iter().filter(live).map(|arm| (arm.link, Six::zeros())).collect();
        let mut chain = Chain { first: limb.nodes.start as u32, values: vec![Six::zeros(); limb.nodes.len()], gaps };
        let (member, applied) =
            (&building.members[index as usize], Applied { pull, couple: Vec3::ZERO, points: loads });
        model.load(index as usize, member, &applied, &mut chain);

        // For each node, its own stiffness and that toward each of the next, as far as the next row of cells.
        let band = 1 + limb.grid.map_or(1, |grid| grid.counts[1]);
        let mut blocks = vec![SixBySix::zeros(); band * limb.nodes.len()];
        for (at, arm) in limb.arms.iter().filter(live).enumerate() {
            let (link, node) = (link_of(arm), (arm.node - chain.first) as usize);
            if link.tag.is_none() && arm.side == 1 {
                continue;
            }
            let wrench = link.stiffness * chain.gaps[at].1;
            blocks[band * node] += link.block(arm.side, arm.side);
            chain.values[node] += link.on_node(&wrench, arm.side);
            if link.tag.is_none() {
                let next = (link.nodes[1] - chain.first) as usize;
                blocks[band * node + next - node] = link.block(0, 1);
                blocks[band * next] += link.block(1, 1);
                chain.values[next] += link.on_node(&wrench, 1);
            }
        }
        solve(&mut blocks, band, &mut chain.values)?;

        let still = Six::zeros();
        let bonds = || {
            let seated = limb.arms.iter().zip(model.bond_ends(index as usize)).filter(|(arm, _)| live(arm));
            seated.zip(&chain.gaps).map(|((arm, bond_end), gap)| {
                let moved = |node: u32| chain.values.get(node.wrapping_sub(chain.first) as usize).unwrap_or(&still);
                (bond_end, link_of(arm).wrench(link_of(arm).nodes.map(moved), &gap.1))
            })
        };
        let forces = Checker::default().check(member, limb.grid.as_ref(), applied, bonds());
        let passed = bonds().filter_map(|(bond_end, wrench)| {
            let bond = &building.bonds[model.links[bond_end.link as usize].tag? as usize];
            let member = bond.across(index)?;
            let shape = &building.members[member as usize].shape;
            let force = halves(&wrench).0.as_vec3() * if bond.owner == index { -1.0 } else { 1.0 };
            Some(PointLoad {
                member,
                at: shape.nearest(bond.center + bond_end.offset),
                force_n: shape.pose.rotation.conjugate() * force,
            })
        });
        Some((forces, passed.collect()))
    }
}

/// Solves a banded system. `blocks` has the upper half of its matrix, `band` to a row, from the diagonal on.
fn solve(blocks: &mut [SixBySix], band: usize, values: &mut [Six]) -> Option<()> {
    let (nodes, mut row) = (values.len(), Vec::new());
    for node in 0..nodes {
        let (own, later) = blocks[band * node..].split_at_mut(band);
        let (diagonal, reach) = (own[0].cholesky()?, band.min(nodes - node));
        row.clear();
        row.extend_from_slice(own);
        own[1..reach].iter_mut().for_each(|block| *block = diagonal.solve(block));
        values[node] = diagonal.solve(&values[node]);
        for next in 1..reach {
            (next..reach).for_each(|column| later[band * (next - 1) + column - next] -= row[next].tr_mul(&own[column]));
            let load = row[next].tr_mul(&values[node]);
            values[node + next] -= load;
        }
    }
    for node in (0..nodes).rev() {
        for next in 1..band.min(nodes - node) {
            let onward = blocks[band * node + next] * values[node + next];
            values[node] -= onward;
        }
    }
    Some(())
}
