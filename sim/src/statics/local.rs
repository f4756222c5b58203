//! Answers an impact at once, from the struck member alone, with its neighbours taken to be immovable.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::model::Model;
use super::pushover::RestingForces;
use super::sparse::wrench::halves;
use super::stress::{Applied, Checker};
use super::substructure::Substructure;
use super::{LoadGraph, MemberForces, PointLoad};
use crate::Place;
use crate::structure::Building;

/// What it takes to answer a hit on a building. The solver's contacts ask while its load wave runs, so it is apart from
/// the load graph.
#[derive(Debug)]
pub struct LocalModel {
    pub(super) model: Arc<Model>,
    /// By member, its utilization under the resting loads.
    pub resting: Vec<f32>,
    pub(super) forces: RestingForces,
    /// The wave that those are from.
    wave: u64,
}

/// By building.
pub type LocalModels = BTreeMap<u32, LocalModel>;

impl LocalModel {
    pub(super) fn new(graph: &mut LoadGraph) -> Self {
        let mut local =
            Self { model: graph.model.clone(), resting: Vec::new(), forces: RestingForces::default(), wave: u64::MAX };
        local.refresh(graph);
        local
    }

    pub(super) fn refresh(&mut self, graph: &mut LoadGraph) {
        if std::mem::replace(&mut self.wave, graph.waves) != graph.waves {
            std::mem::swap(&mut self.forces, &mut graph.resting_forces);
            self.resting.clear();
            self.resting.extend(graph.member_forces().iter().map(|forces| forces.utilization));
        }
    }

    /// The forces that `loads` alone put on a member, each kilogram of which is also pulled by `pull`.
    ///
    /// Also gives, for each neighbour of a standing member, the force that reaches it, in its own frame.
    pub fn strike(
        &self,
        building: &Building,
        loads: &[PointLoad],
        pull: Vec3,
    ) -> Option<(MemberForces, Vec<PointLoad>)> {
        let (model, index) = (&*self.model, loads.first()?.member);
        // One that a hole has just left joins the model when no wave is reading that.
        let limb = model.limbs.get(index as usize)?;
        let (member, applied) =
            (&building.members[index as usize], Applied { pull, couple: Vec3::ZERO, points: loads });
        Substructure::with(|solved| {
            solved.solve((model, building), &[index], |_| false, &applied)?;
            let bond_ends = model.bond_ends(index as usize).iter();
            let bonds = bond_ends.filter_map(|bond_end| Some((bond_end, solved.wrench(model, bond_end.link)?)));
            let mut forces = Checker::for_hit(member).check(member, limb.grid.as_ref(), applied, bonds.clone());
            forces.utilization /= member.reserve();
            let passed = bonds.filter_map(|(bond_end, wrench)| {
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
            // In a section the same force slows every member alike, and would break all at once where a real one's
            // stress wave is spent on the first.
            Some((forces, if member.place == Place::Standing { passed.collect() } else { Vec::new() }))
        })
    }
}
