//! NVIDIA Blast's stress solver on our members and bonds. It has the settings that its own `ExtStressSolver` gives it,
//! but for true masses: that makes them equal, and its reactions could not then be right. Its interface takes no
//! stiffness, so it shares load among redundant paths by their masses and levers alone.

use blast_stress_solver::stress_processor::*;
use rubble_sim::GRAVITY_M_S2;
use rubble_sim::structure::{Bond, Building};

use crate::Outcome;
use crate::loads::Solver;

const PARAMS: StressSolverParams = StressSolverParams { max_iterations: 32, tolerance: 1e-3, warm_start: true };

pub struct Blast {
    solver: StressProcessor,
    /// In the solver's order.
    bonds: Vec<Bond>,
    impulses: Vec<StressImpulse>,
    /// By member, and then the ground.
    pulls: Vec<StressVelocity>,
}

fn vector(v: glam::Vec3) -> blast_stress_solver::Vec3 {
    blast_stress_solver::Vec3::new(v.x, v.y, v.z)
}

impl Blast {
    pub fn new(building: &Building) -> Option<Self> {
        let mut nodes: Vec<StressNodeDesc> = (building.members.iter())
            .map(|member| {
                let radius_m = (member.shape.volume() * 0.75 / std::f64::consts::PI).cbrt();
                let (mass, inertia) = (member.kg as f32, (0.4 * member.kg * radius_m * radius_m) as f32);
                StressNodeDesc { com: vector(member.shape.pose.position), mass, inertia }
            })
            .collect();
        let ground = nodes.len() as u32;
        let mut pulls =
            vec![StressVelocity { lin: vector(glam::Vec3::NEG_Y * GRAVITY_M_S2), ..Default::default() }; nodes.len()];
        nodes.push(StressNodeDesc::default());
        pulls.push(StressVelocity::default());
        let describe = |bond: &Bond| StressBondDesc {
            centroid: vector(bond.center),
            node0: bond.owner,
            node1: bond.other.unwrap_or(ground),
        };
        let bonds: Vec<StressBondDesc> = building.bonds.iter().map(describe).collect();
        let solver =
            StressProcessor::new(&nodes, &bonds, StressDataParams { equalize_masses: false, center_bonds: true })?;
        Some(Self { solver, bonds: building.bonds.clone(), impulses: vec![Default::default(); bonds.len()], pulls })
    }
}

impl Solver for Blast {
    fn name(&self) -> &'static str {
        if StressProcessor::using_simd() { "Blast" } else { "Blast (scalar)" }
    }

    fn remove(&mut self, member: u32) {
        while let Some(at) = self.bonds.iter().position(|bond| bond.owner == member || bond.other == Some(member)) {
            self.solver.remove_bond(at as u32);
            self.bonds.swap_remove(at);
            self.impulses.swap_remove(at);
        }
        self.pulls[member as usize] = StressVelocity::default();
    }

    fn step(&mut self) -> Outcome<()> {
        // It also returns an error when it has not converged, and leaves its best answer so far.
        _ = self.solver.solve(&mut self.impulses, &self.pulls, PARAMS, true);
        Ok(())
    }

    fn reaction_n(&self, member: u32) -> f64 {
        let footings =
            self.bonds.iter().zip(&self.impulses).filter(|(bond, _)| bond.owner == member && bond.other.is_none());
        footings.map(|(_, impulse)| f64::from(impulse.lin.y).abs()).sum()
    }
}
