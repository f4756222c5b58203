//! A building as nodes joined by elastic links.
//!
//! Each member is a beam along its longest axis, with a node wherever its bonds meet that axis. A bond is one link,
//! whose flexibility is that of the two arms that lead to it. A lone bond at an end needs no node of its own, so most
//! members have just one.

use std::ops::Range;

use glam::{DQuat, DVec3};

use super::arm::Arm;
use super::route::Route;
use super::seat::Seat;
use super::wrench::{Six, SixBySix, matrix_of, motion_at, six, turned, wrench_from};
use crate::structure::{Building, Member};

/// The second node of a link to the ground.
pub(super) const GROUND: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Link {
    pub(super) nodes: [u32; 2],
    /// From each node to the point where the link acts.
    pub(super) offsets: [DVec3; 2],
    /// The wrench on the first end for each motion of the second against it.
    pub(super) stiffness: SixBySix,
    /// None within a member.
    pub(super) bond: Option<u32>,
}

impl Link {
    /// The wrench on the first end, when the nodes have moved so and the arms' own loads have opened `gap`.
    #[inline]
    pub(super) fn wrench(&self, moved: [&Six; 2], gap: &Six) -> Six {
        self.stiffness * (motion_at(moved[1], self.offsets[1]) - motion_at(moved[0], self.offsets[0]) + gap)
    }

    /// What a `wrench` on the first end means for the node at `side`.
    #[inline]
    pub(super) fn on_node(&self, wrench: &Six, side: usize) -> Six {
        wrench_from(wrench, self.offsets[side]) * -opening(side)
    }

    /// Wrenches whose outer products add up to its stiffness.
    pub(super) fn roots(&self) -> [Six; 6] {
        let root = self.stiffness.cholesky().map_or(SixBySix::zeros(), |factor| factor.unpack());
        std::array::from_fn(|column| root.column(column).into())
    }

    /// This link's part of the stiffness matrix, in the rows of one end's node and the columns of another's.
    pub(super) fn block(&self, rows: usize, columns: usize) -> SixBySix {
        let carried = |mut matrix: SixBySix, side: usize| {
            for mut column in matrix.column_iter_mut() {
                column.copy_from(&self.on_node(&column.clone_owned(), side));
            }
            matrix
        };
        // The stiffness is symmetric, so its rows can be worked on as columns.
        carried(carried(self.stiffness, columns).transpose(), rows)
    }
}

/// How the motion of a link's end counts in its gap.
pub(super) fn opening(side: usize) -> f64 {
    [-1.0, 1.0][side]
}

#[derive(Debug)]
pub(super) struct Node {
    pub(super) member: u32,
    /// In the building's frame.
    pub(super) position: DVec3,
    /// Its place on the member's axis.
    pub(super) along: f64,
    /// The member's mass that hangs on it, and that mass's first moment about it in the member's axes.
    pub(super) kg: f64,
    pub(super) moment: DVec3,
}

/// A member's share of the model.
#[derive(Debug)]
pub(super) struct Limb {
    pub(super) nodes: Range<usize>,
    pub(super) arms: Vec<Arm>,
    pub(super) rotation: DQuat,
    pub(super) half: DVec3,
    pub(super) young_pa: f64,
    pub(super) plate: bool,
}

/// Where the effects of a load go. Both are in the building's axes.
pub(super) trait Loading {
    fn push(&mut self, node: u32, wrench: Six);
    fn open(&mut self, arm: &Arm, gap: Six);
}

#[derive(Debug)]
pub(super) struct Model {
    pub(super) nodes: Vec<Node>,
    pub(super) links: Vec<Link>,
    pub(super) limbs: Vec<Limb>,
    /// Those of each member in turn, and where each member's begin.
    seats: Vec<Seat>,
    first_seats: Vec<u32>,
}

impl Model {
    pub(super) fn new(building: &Building) -> Self {
        let link = |bond| Link { nodes: [GROUND; 2], offsets: [DVec3::ZERO; 2], stiffness: SixBySix::zeros(), bond };
        // A bond's link has the bond's index.
        let links = (0..building.bonds.len() as u32).map(|bond| link(Some(bond))).collect();
        let mut model = Self { nodes: Vec::new(), links, limbs: Vec::new(), seats: Vec::new(), first_seats: vec![0] };
        for (index, member) in (0..).zip(&building.members) {
            let mut limb = model.limb(building, index);
            model.seats.extend(limb.arms.iter().map(|arm| Seat::new(building, arm)));
            model.first_seats.push(model.seats.len() as u32);
            for node in limb.nodes.start as u32 + 1..limb.nodes.end as u32 {
                let ends = [node - 1, node].map(|node| DVec3::X * model.nodes[node as usize].along);
                limb.arms.push(Arm::new(
                    member,
                    (model.links.len() as u32, 0),
                    node - 1,
                    ends,
                    DVec3::ZERO,
                    DVec3::ZERO,
                ));
                model.links.push(Link { nodes: [GROUND, node], ..link(None) });
            }
            for arm in &limb.arms {
                let (link, flexibility) = (&mut model.links[arm.link as usize], arm.flexibility(limb.young_pa));
                link.nodes[arm.side] = arm.node;
                link.offsets[arm.side] = limb.rotation * (arm.end - arm.start);
                // Until all arms are in, this holds the sum of their flexibilities.
                link.stiffness += matrix_of(|wrench| {
                    turned(&(flexibility * turned(wrench, limb.rotation.conjugate())), limb.rotation)
                });
            }
            limb.hang_own_mass(member.kg, &mut model.nodes);
            model.limbs.push(limb);
        }
        for link in &mut model.links {
            link.stiffness = link.stiffness.cholesky().map_or(SixBySix::zeros(), |factor| factor.inverse());
        }
        model
    }

    /// A member's seats, in the order of its arms.
    #[inline]
    pub(super) fn seats(&self, member: usize) -> &[Seat] {
        &self.seats[self.first_seats[member] as usize..self.first_seats[member + 1] as usize]
    }

    /// Gives a member its nodes, and its arms to its bonds.
    fn limb(&mut self, building: &Building, index: u32) -> Limb {
        let member = &building.members[index as usize];
        let rotation = member.shape.pose.rotation.as_dquat().normalize();
        let center = member.shape.pose.position.as_dvec3();
        let local = |bond: u32| rotation.conjugate() * (building.bonds[bond as usize].center.as_dvec3() - center);
        let mut bonds: Vec<(f64, u32)> = building.bonds_of(index).iter().map(|&bond| (local(bond).x, bond)).collect();
        bonds.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (first, mut arms) = (self.nodes.len(), Vec::new());
        for (along, run) in stations(&bonds, member) {
            let (node, start) = (self.nodes.len() as u32, DVec3::X * along);
            let position = center + rotation * start;
            self.nodes.push(Node { member: index, position, along, kg: 0.0, moment: DVec3::ZERO });
            arms.extend(bonds[run].iter().map(|&(_, link)| {
                let bond = &building.bonds[link as usize];
                let (patch, normal) = (bond.extents_in(&member.shape), rotation.conjugate() * bond.normal.as_dvec3());
                let side = usize::from(bond.owner != index);
                Arm::new(member, (link, side), node, [start, local(link)], patch.as_dvec3(), normal)
            }));
        }
        let (half, young_pa) = (member.shape.half.as_dvec3(), member.material.young_pa.into());
        Limb { nodes: first..self.nodes.len(), arms, rotation, half, young_pa, plate: member.is_plate() }
    }

    /// Applies a force at a point, both in the member's frame.
    pub(super) fn load_point(&self, member: usize, at: DVec3, force: DVec3, loading: &mut impl Loading) {
        let limb = &self.limbs[member];
        for Route { share, node, arm } in limb.routes(at, &self.nodes) {
            let wrench = six(force * share, DVec3::ZERO);
            let offset = at - DVec3::X * self.nodes[node as usize].along;
            loading.push(node, turned(&wrench_from(&wrench, offset), limb.rotation));
            if let Some((arm, reach)) = arm.map(|(arm, reach)| (&limb.arms[arm], reach)) {
                loading
                    .open(arm, turned(&arm.give(limb.young_pa, reach, at, &wrench), limb.rotation) * opening(arm.side));
            }
        }
    }

    /// Applies a `pull` on each kilogram of a member, and a `couple` on the whole, both in the member's frame.
    pub(super) fn load_body(&self, member: usize, pull: DVec3, couple: DVec3, loading: &mut impl Loading) {
        let limb = &self.limbs[member];
        let couple = couple / limb.nodes.len() as f64;
        for (index, node) in limb.nodes.clone().zip(&self.nodes[limb.nodes.clone()]) {
            loading.push(index as u32, turned(&six(pull * node.kg, node.moment.cross(pull) + couple), limb.rotation));
        }
        for arm in &limb.arms {
            let sag = arm.sag[0] * pull.x + arm.sag[1] * pull.y + arm.sag[2] * pull.z;
            loading.open(arm, turned(&sag, limb.rotation) * opening(arm.side));
        }
    }
}

/// Bonds this close along a member of these half extents share a node.
pub(super) fn joint_m(half: DVec3) -> f64 {
    (0.3 * half.x).min(3.0 * half.y)
}

/// The places of a member's nodes, each with its run of the `bonds`, which are sorted along the axis.
fn stations(bonds: &[(f64, u32)], member: &Member) -> Vec<(f64, Range<usize>)> {
    let nearness = joint_m(member.shape.half.as_dvec3());
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (index, bond) in bonds.iter().enumerate() {
        match runs.last_mut() {
            Some(run) if bond.0 - bonds[run.start].0 <= nearness => run.end = index + 1,
            _ => runs.push(index..index + 1),
        }
    }
    let median = |run: &Range<usize>| {
        let (low, high) = (bonds[run.start + (run.len() - 1) / 2].0, bonds[run.start + run.len() / 2].0);
        if (low + high).abs() < 1e-3 {
            0.0
        } else if low.abs() < high.abs() {
            low
        } else {
            high
        }
    };
    let mut stations: Vec<_> = runs.into_iter().map(|run| (median(&run), run)).collect();
    if stations.len() > 1 && stations[0].1.len() == 1 {
        stations.remove(0);
        stations[0].1.start = 0;
    }
    if let [.., before, last] = &mut stations[..]
        && last.1.len() == 1
    {
        before.1.end = last.1.end;
        stations.pop();
    }
    match bonds {
        [] => vec![(0.0, 0..0)],
        [a, b] if stations.len() == 1 => vec![((a.0 + b.0) / 2.0, 0..2)],
        _ => stations,
    }
}
