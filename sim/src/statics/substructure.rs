//! Solves a few members alone, with all that they are bonded to held still.

use std::cell::RefCell;

use super::arm::Arm;
use super::model::{Loading, Model};
use super::sparse::SmallMatrix;
use super::sparse::wrench::Six;
use super::stress::Applied;
use crate::structure::Building;

/// Some members' nodes, in the order of their elimination, and the links that hold on them.
#[derive(Debug, Default)]
pub(super) struct Substructure {
    /// For each member, the model's nodes that it has, and the place of the first among `values`.
    nodes: Vec<(std::ops::Range<u32>, usize)>,
    /// Ascending, each with the gap that loads along it open.
    links: Vec<(u32, Six)>,
    /// The loads on the nodes, and then their motions.
    values: Vec<Six>,
    matrix: SmallMatrix,
}

thread_local! {
    static SCRATCH: RefCell<Substructure> = RefCell::default();
}

impl Loading for Substructure {
    fn push(&mut self, node: u32, wrench: Six) {
        self.place(node).into_iter().for_each(|place| self.values[place] += wrench);
    }

    fn open(&mut self, arm: &Arm, gap: Six) {
        self.find(arm.link).into_iter().for_each(|at| self.links[at].1 += gap);
    }
}

impl Substructure {
    /// Lends this thread's own, whose memory is used again.
    pub(super) fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        SCRATCH.with_borrow_mut(work)
    }

    /// Finds how `members` move when `applied` acts on the first. The bonds to the members that `is_lost` names hold
    /// nothing. None if the members are free to move.
    pub(super) fn solve(
        &mut self,
        (model, building): (&Model, &Building),
        members: &[u32],
        is_lost: impl Fn(u32) -> bool,
        applied: &Applied<'_>,
    ) -> Option<()> {
        self.nodes.clear();
        self.links.clear();
        self.values.clear();
        // The furthest from the first are eliminated first, which keeps the factor sparse.
        for &member in members.iter().rev() {
            let limb = &model.limbs[member as usize];
            self.nodes.push((limb.nodes.start as u32..limb.nodes.end as u32, self.values.len()));
            self.values.resize(self.values.len() + limb.nodes.len(), Six::zeros());
            let holds = |arm: &&Arm| {
                let bond = model.links[arm.link as usize].tag.map(|bond| &building.bonds[bond as usize]);
                bond.is_none_or(|bond| building.holds(bond) && !bond.across(member).is_some_and(&is_lost))
            };
            self.links.extend(limb.arms.iter().filter(holds).map(|arm| (arm.link, Six::zeros())));
        }
        self.links.sort_unstable_by_key(|link| link.0);
        self.links.dedup_by_key(|link| link.0);
        let first = *members.first()? as usize;
        model.load(first, &building.members[first], applied, self);

        self.matrix.reset(self.values.len());
        for at in 0..self.links.len() {
            let (link, gap) = (&model.links[self.links[at].0 as usize], self.links[at].1);
            let (places, wrench) = (link.nodes.map(|node| self.place(node)), link.stiffness * gap);
            for (side, place) in places.into_iter().enumerate().filter_map(|(side, place)| Some((side, place?))) {
                self.values[place] += link.on_node(&wrench, side);
                self.matrix.add(place, place, &link.block(side, side));
                if let Some(later) = places[1 - side].filter(|&other| other > place) {
                    self.matrix.add(place, later, &link.block(side, 1 - side));
                }
            }
        }
        self.matrix.solve(&mut self.values)
    }

    /// The wrench on the first end of a link, if that is one of those that hold.
    pub(super) fn wrench(&self, model: &Model, link: u32) -> Option<Six> {
        let (gap, link, still) = (&self.links[self.find(link)?].1, &model.links[link as usize], Six::zeros());
        Some(link.wrench(link.nodes.map(|node| self.place(node).map_or(&still, |place| &self.values[place])), gap))
    }

    fn place(&self, node: u32) -> Option<usize> {
        let (nodes, first) = self.nodes.iter().find(|(nodes, _)| nodes.contains(&node))?;
        Some(first + (node - nodes.start) as usize)
    }

    fn find(&self, link: u32) -> Option<usize> {
        self.links.binary_search_by_key(&link, |link| link.0).ok()
    }
}
