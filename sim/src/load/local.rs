//! Answers an impact at once, from the struck member alone, with its neighbours taken to be immovable.

use glam::{DVec3, Vec3};

use super::arm::Arm;
use super::model::Loading;
use super::stress::{Applied, Checker};
use super::wrench::{Six, SixBySix, halves};
use super::{LoadGraph, PointLoad, Strain};
use crate::structure::Building;

/// A chain of one member's nodes, as a block-tridiagonal system.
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

impl LoadGraph {
    /// The strain that `loads` alone put on a member, each kilogram of which is also pulled by `pull`.
    ///
    /// Also gives, for each neighbour, the force that reaches it, in its own frame.
    pub fn strike(&self, building: &Building, loads: &[PointLoad], pull: Vec3) -> Option<(Strain, Vec<PointLoad>)> {
        let (model, index) = (&self.model, loads.first()?.member);
        let limb = &model.limbs[index as usize];
        let link_of = |arm: &Arm| &model.links[arm.link as usize];
        let live = |arm: &&Arm| link_of(arm).bond.is_none_or(|bond| building.holds(&building.bonds[bond as usize]));
        let gaps = limb.arms.iter().filter(live).map(|arm| (arm.link, Six::zeros())).collect();
        let mut chain = Chain { first: limb.nodes.start as u32, values: vec![Six::zeros(); limb.nodes.len()], gaps };
        model.load_body(index as usize, pull.as_dvec3(), DVec3::ZERO, &mut chain);
        loads
            .iter()
            .for_each(|load| model.load_point(index as usize, load.at.as_dvec3(), load.force.as_dvec3(), &mut chain));

        // For each node, its own stiffness and that toward the next.
        let mut blocks = vec![[SixBySix::zeros(); 2]; limb.nodes.len()];
        for (at, arm) in limb.arms.iter().filter(live).enumerate() {
            let (link, node) = (link_of(arm), (arm.node - chain.first) as usize);
            let wrench = link.stiffness * chain.gaps[at].1;
            blocks[node][0] += link.block(arm.side, arm.side);
            chain.values[node] += link.on_node(&wrench, arm.side);
            if link.bond.is_none() {
                blocks[node][1] = link.block(0, 1);
                blocks[node + 1][0] += link.block(1, 1);
                chain.values[node + 1] += link.on_node(&wrench, 1);
            }
        }
        solve(&mut blocks, &mut chain.values)?;

        let still = Six::zeros();
        let bonds = || {
            let seated = limb.arms.iter().zip(model.seats(index as usize)).filter(|(arm, _)| live(arm));
            seated.zip(&chain.gaps).map(|((arm, seat), gap)| {
                let mut moved = [&still; 2];
                moved[arm.side] = &chain.values[(arm.node - chain.first) as usize];
                (seat, link_of(arm).wrench(moved, &gap.1))
            })
        };
        let applied = Applied { pull, couple: Vec3::ZERO, points: loads };
        let strain = Checker::default().check(&building.members[index as usize], applied, bonds());
        let passed = bonds().filter_map(|(seat, wrench)| {
            let bond = &building.bonds[seat.link as usize];
            let member = bond.across(index)?;
            let shape = &building.members[member as usize].shape;
            let force = halves(&wrench).0.as_vec3() * if bond.owner == index { -1.0 } else { 1.0 };
            Some(PointLoad { member, at: shape.nearest(bond.center), force: shape.pose.rotation.conjugate() * force })
        });
        Some((strain, passed.collect()))
    }
}

fn solve(blocks: &mut [[SixBySix; 2]], values: &mut [Six]) -> Option<()> {
    for node in 0..blocks.len() {
        let [own, next] = blocks[node];
        let own = own.cholesky()?;
        (blocks[node][1], values[node]) = (own.solve(&next), own.solve(&values[node]));
        if node + 1 < blocks.len() {
            let (stiffness, load) = (next.tr_mul(&blocks[node][1]), next.tr_mul(&values[node]));
            blocks[node + 1][0] -= stiffness;
            values[node + 1] -= load;
        }
    }
    for node in (1..blocks.len()).rev() {
        let onward = blocks[node - 1][1] * values[node];
        values[node - 1] -= onward;
    }
    Some(())
}
