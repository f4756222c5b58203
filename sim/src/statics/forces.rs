//! The displacements and wrenches found so far, and how far each node is from balancing its loads.
//!
//! All is in double precision and follows from the links themselves, so it shows any error that the solver has made.

use super::arm::Arm;
use super::bound::UtilizationBound;
use super::model::{Loading, Model};
use super::sparse::GROUND;
use super::sparse::wrench::Six;
use super::stress::Applied;
use crate::structure::{Building, Member};

#[derive(Debug)]
pub(super) struct Forces {
    /// By link.
    pub(super) holds: Vec<bool>,
    /// The wrench on the first end.
    pub(super) wrenches: Vec<Six>,
    /// What the loads on the arm at each end open, and their sum.
    arm_gaps: Vec<[Six; 2]>,
    gaps: Vec<Six>,
    /// By node.
    pub(super) unbalanced: Vec<Six>,
    loads: Vec<Six>,
    displacements: Vec<Six>,
    nodes: Vec<Node>,
    /// By member, the most that its utilization may have changed by since this was last cleared.
    pub(super) drift: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    member: u32,
    bound: UtilizationBound,
    is_cell: bool,
    /// One over its member's capacity.
    weakness: f32,
    /// Whether it has moved since its links were last strained.
    moved: bool,
}

impl Forces {
    /// With no load, and no link that holds.
    pub(super) fn new(building: &Building, model: &Model) -> Self {
        let (links, zeros) = (model.links.len(), vec![Six::zeros(); model.nodes.len()]);
        let nodes = (0..).zip(&model.limbs).flat_map(|(member, limb)| {
            let bound = UtilizationBound::of(
                &building.members[member as usize],
                limb.grid.as_ref(),
                model.bond_ends(member as usize),
            );
            let node = Node { member, bound, is_cell: limb.grid.is_some(), weakness: 0.0, moved: false };
            std::iter::repeat_n(node, limb.nodes.len())
        });
        Self {
            holds: vec![false; links],
            wrenches: vec![Six::zeros(); links],
            arm_gaps: vec![[Six::zeros(); 2]; links],
            gaps: vec![Six::zeros(); links],
            unbalanced: zeros.clone(),
            loads: zeros.clone(),
            displacements: zeros,
            nodes: nodes.collect(),
            drift: vec![0.0; model.limbs.len()],
        }
    }

    /// Takes off every load.
    pub(super) fn clear(&mut self) {
        self.arm_gaps.fill([Six::zeros(); 2]);
        for values in
            [&mut self.wrenches, &mut self.gaps, &mut self.unbalanced, &mut self.loads, &mut self.displacements]
        {
            values.fill(Six::zeros());
        }
    }

    /// Replaces the loads on the member at `index`. Its links are then to be strained.
    ///
    /// Without any it is in free fall, or gone. So is all that it is bonded to, and that is known to be free of stress.
    pub(super) fn load(&mut self, model: &Model, index: usize, member: &Member, applied: Option<Applied<'_>>) {
        let (limb, capacity) = (&model.limbs[index], member.capacity());
        for node in limb.nodes.clone() {
            self.unbalanced[node] -= std::mem::replace(&mut self.loads[node], Six::zeros());
            self.nodes[node].weakness = applied.map_or(0.0, |_| capacity.recip());
        }
        limb.arms.iter().for_each(|arm| self.arm_gaps[arm.link as usize][arm.side] = Six::zeros());
        match applied {
            Some(applied) => model.load(index, member, &applied, self),
            None => self.displacements[limb.nodes.clone()].fill(Six::zeros()),
        }
        for link in limb.arms.iter().map(|arm| arm.link as usize) {
            self.gaps[link] = self.arm_gaps[link][0] + self.arm_gaps[link][1];
        }
        self.drift[index] = f32::INFINITY;
    }

    pub(super) fn shift(&mut self, node: u32, motion: Six) {
        self.displacements[node as usize] += motion;
        self.nodes[node as usize].moved = true;
    }

    /// Whether either end of a link has been shifted.
    #[inline]
    pub(super) fn is_shifted(&self, model: &Model, link: usize) -> bool {
        let moved = |&node: &u32| node != GROUND && self.nodes[node as usize].moved;
        self.holds[link] && model.links[link].nodes.iter().any(moved)
    }

    /// Brings a link's wrench up to date.
    #[inline]
    pub(super) fn strain(&mut self, model: &Model, index: usize) {
        let (link, still) = (&model.links[index], Six::zeros());
        let moved = link.nodes.map(|node| self.displacements.get(node as usize).unwrap_or(&still));
        let wrench = if self.holds[index] { link.wrench(moved, &self.gaps[index]) } else { still };
        let change = wrench - std::mem::replace(&mut self.wrenches[index], wrench);
        for side in (0..2).filter(|&side| link.nodes[side] != GROUND) {
            let Node { member, bound, is_cell, weakness, .. } = &self.nodes[link.nodes[side] as usize];
            self.unbalanced[link.nodes[side] as usize] += link.on_node(&change, side);
            if link.tag.is_some() || *is_cell {
                self.drift[*member as usize] += bound.bound(&change) * weakness;
            }
        }
    }

    /// Gives each node, once all links have been strained, with the most utilization that its imbalance stands for.
    pub(super) fn imbalances(&mut self) -> impl Iterator<Item = (u32, f32)> {
        (0..).zip(self.nodes.iter_mut().zip(&mut self.unbalanced)).map(|(index, (node, unbalanced))| {
            node.moved = false;
            if node.weakness == 0.0 {
                *unbalanced = Six::zeros();
            }
            (index, node.bound.bound(unbalanced) * node.weakness)
        })
    }
}

impl Loading for Forces {
    fn push(&mut self, node: u32, wrench: Six) {
        self.loads[node as usize] += wrench;
        self.unbalanced[node as usize] += wrench;
    }

    fn open(&mut self, arm: &Arm, gap: Six) {
        self.arm_gaps[arm.link as usize][arm.side] += gap;
    }
}
