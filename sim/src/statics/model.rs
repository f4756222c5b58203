//! A building as nodes joined by elastic links.
//!
//! A slender member is a beam along its longest axis, with a node wherever its bonds meet that axis. A lone bond at an
//! end needs no node of its own, so most beams have just one. Any other member is a grid of cells, with a node in each.
//! A patch of a bond is one link, whose flexibility is that of the joint and of the two arms that lead to it.

use std::ops::Range;

use glam::{DQuat, DVec3, Vec2, Vec3};

use super::arm::{Arm, cell_flexibility};
use super::bond_end::BondEnd;
use super::buckling::slenderness;
use super::grid::{Grid, cell_growth};
use super::patch::{Patch, patches};
use super::route::Route;
use super::seat::Seat;
use super::sparse::wrench::{Six, SixBySix, matrix_of, six, turned, wrench_from};
use super::sparse::{GROUND, Link, Tree, dissect, opening};
use super::stress::Applied;
use crate::structure::{Building, Member};

#[derive(Debug)]
pub(super) struct Node {
    pub(super) member: u32,
    /// In the building's frame.
    pub(super) position: DVec3,
    /// In a beam, its place on the axis.
    pub(super) along: f64,
    /// The beam's mass that hangs on it, and that mass's first moment about it in the member's axes.
    pub(super) kg: f64,
    pub(super) moment: DVec3,
}

/// A member's share of the model.
#[derive(Debug)]
pub(super) struct MemberModel {
    pub(super) nodes: Range<usize>,
    pub(super) arms: Vec<Arm>,
    bond_ends: Vec<BondEnd>,
    pub(super) rotation: DQuat,
    pub(super) half: DVec3,
    pub(super) young_pa: f64,
    pub(super) plate: bool,
    /// See [`slenderness`].
    pub(super) slenderness: f32,
    /// None for a beam.
    pub(super) grid: Option<Grid>,
}

impl MemberModel {
    /// With no nodes yet. Its first will have the index `first`.
    fn new(member: &Member, first: usize, grid: Option<Grid>) -> Self {
        Self {
            nodes: first..first,
            arms: Vec::new(),
            bond_ends: Vec::new(),
            rotation: member.shape.pose.rotation.as_dquat().normalize(),
            half: member.shape.half.as_dvec3(),
            young_pa: member.material.young_pa.into(),
            plate: member.is_plate(),
            slenderness: slenderness(member, grid.is_some()),
            grid,
        }
    }

    /// A point of the building's frame, in the member's.
    fn local(&self, member: &Member, point: Vec3) -> DVec3 {
        self.rotation.conjugate() * (point.as_dvec3() - member.shape.pose.position.as_dvec3())
    }

    /// The arm to a patch, from a node that is at `start` in the member's frame.
    fn arm_to(&self, member: &Member, link: (u32, usize), patch: &Patch, (node, start): (u32, DVec3)) -> Arm {
        let (extents, normal) =
            (patch.part.extents_in(&member.shape), self.rotation.conjugate() * patch.part.normal.as_dvec3());
        Arm::new(member, link, node, [start, self.local(member, patch.part.center)], extents.as_dvec3(), normal)
    }
}

/// Where the effects of a load go. Both are in the building's axes.
pub(super) trait Loading {
    fn push(&mut self, node: u32, wrench: Six);
    fn open(&mut self, arm: &Arm, gap: Six);
}

#[derive(Debug, Default)]
pub(super) struct Model {
    pub(super) nodes: Vec<Node>,
    /// A link's tag is the index of its bond. Those within a member have none.
    pub(super) links: Vec<Link>,
    pub(super) limbs: Vec<MemberModel>,
    /// The links that can crack.
    pub(super) seats: Vec<Seat>,
    /// How many of its building's bonds it has.
    bonds: usize,
    cell_growth: f32,
}

impl Model {
    pub(super) fn new(building: &Building) -> Self {
        let mut model = Self { cell_growth: cell_growth(building), ..Self::default() };
        model.extend(building);
        model
    }

    /// Takes in the members and bonds that its building has gained. Its nodes and links keep their indices.
    pub(super) fn extend(&mut self, building: &Building) {
        let (old, first_link) = (self.limbs.len(), self.links.len());
        let new_grids = (old..building.members.len()).map(|index| Grid::of(building, index as u32, self.cell_growth));
        let grids: Vec<_> = self.limbs.iter().map(|limb| limb.grid).chain(new_grids).collect();
        let patches = patches(building, std::mem::replace(&mut self.bonds, building.bonds.len()), &grids);
        // Until all arms are in, a link holds the sum of their flexibilities.
        self.links.extend(
            patches.iter().map(|patch| Link::new(Some(patch.bond), patch.flexibility(building).unwrap_or_default())),
        );
        self.seats.extend((first_link as u32..).zip(&patches).filter_map(|(link, patch)| patch.seat(link, building)));
        let ends = patches.iter().flat_map(|patch| patch.part.other.into_iter().chain([patch.part.owner]));
        let mut members: Vec<u32> =
            ends.filter(|&member| (member as usize) < old).chain(old as u32..grids.len() as u32).collect();
        members.sort_unstable();
        members.dedup();
        let mut limbs = std::mem::take(&mut self.limbs);
        for index in members {
            let own = building.bonds_of(index).iter().flat_map(|&bond| {
                patches.partition_point(|patch| patch.bond < bond)..patches.partition_point(|patch| patch.bond <= bond)
            });
            let own: Vec<(u32, &Patch)> = own.map(|at| ((first_link + at) as u32, &patches[at])).collect();
            let member = &building.members[index as usize];
            limbs.extend(
                (index as usize >= old).then(|| MemberModel::new(member, self.nodes.len(), grids[index as usize])),
            );
            let limb = &mut limbs[index as usize];
            let first_arm = limb.arms.len();
            // Only its first bonds place a beam's nodes, so the model is the same whether it grows or is made anew.
            let last = building.first_bonds_of(index).last();
            let (first, later) = own.split_at(own.partition_point(|(_, patch)| Some(&patch.bond) <= last));
            if let Some(grid) = limb.grid {
                self.add_cells(building, index, &grid, &own, limb);
            } else {
                if limb.nodes.is_empty() {
                    self.add_beam(member, index, first, limb);
                }
                self.extend_beam(member, index, later, limb);
            }
            let arms = limb.arms[first_arm..].iter().map(|arm| (arm, patches.get(arm.link as usize - first_link)));
            let seated = arms.filter(|(_, patch)| patch.is_some() || limb.grid.is_some());
            limb.bond_ends.extend(seated.map(|(arm, patch)| BondEnd::new(building, arm, patch, limb.nodes.start)));
        }
        self.limbs = limbs;
        for link in &mut self.links[first_link..] {
            link.stiffness = link.stiffness.cholesky().map_or(SixBySix::zeros(), |factor| factor.inverse());
        }
    }

    /// The order in which to eliminate its nodes, and about how many bytes the factorisation will take.
    pub(super) fn dissect(&self) -> (Tree, f64) {
        dissect(&self.positions(), &self.links)
    }

    pub(super) fn positions(&self) -> Vec<DVec3> {
        self.nodes.iter().map(|node| node.position).collect()
    }

    #[inline]
    pub(super) fn bond_ends(&self, member: usize) -> &[BondEnd] {
        &self.limbs[member].bond_ends
    }

    fn add_node(&mut self, member: &Member, index: u32, at: DVec3, limb: &mut MemberModel) -> u32 {
        let position = member.shape.pose.position.as_dvec3() + limb.rotation * at;
        self.nodes.push(Node { member: index, position, along: at.x, kg: 0.0, moment: DVec3::ZERO });
        limb.nodes.end += 1;
        self.nodes.len() as u32 - 1
    }

    /// Joins an arm to its link. Its `flexibility` is in the member's axes.
    fn add_arm(&mut self, arm: Arm, flexibility: &SixBySix, limb: &mut MemberModel) {
        let link = &mut self.links[arm.link as usize];
        link.nodes[arm.side] = arm.node;
        link.offsets[arm.side] = limb.rotation * (arm.end - arm.start);
        link.stiffness +=
            matrix_of(|wrench| turned(&(flexibility * turned(wrench, limb.rotation.conjugate())), limb.rotation));
        limb.arms.push(arm);
    }

    /// Gives a beam its nodes, and its arms to its `patches` and between its nodes.
    fn add_beam(&mut self, member: &Member, index: u32, patches: &[(u32, &Patch)], limb: &mut MemberModel) {
        let mut places: Vec<(f64, u32)> =
            (0..).zip(patches).map(|(at, (_, patch))| (limb.local(member, patch.part.center).x, at)).collect();
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (along, run) in stations(&places, member) {
            let node = self.add_node(member, index, DVec3::X * along, limb);
            for (link, patch) in places[run].iter().map(|place| patches[place.1 as usize]) {
                let arm = limb.arm_to(
                    member,
                    (link, usize::from(patch.part.owner != index)),
                    patch,
                    (node, DVec3::X * along),
                );
                self.add_arm(arm.clone(), &arm.flexibility(limb.young_pa), limb);
            }
        }
        for node in limb.nodes.start as u32 + 1..limb.nodes.end as u32 {
            let ends = [node - 1, node].map(|node| DVec3::X * self.nodes[node as usize].along);
            let arm = Arm::new(member, (self.links.len() as u32, 0), node - 1, ends, DVec3::ZERO, DVec3::ZERO);
            self.links.push(Link { nodes: [GROUND, node], ..Link::new(None, SixBySix::zeros()) });
            self.add_arm(arm.clone(), &arm.flexibility(limb.young_pa), limb);
        }
        limb.hang_own_mass(member.kg, &mut self.nodes);
    }

    /// Gives a beam that has its nodes an arm to each of some more `patches`, from the nearest.
    fn extend_beam(&mut self, member: &Member, index: u32, patches: &[(u32, &Patch)], limb: &mut MemberModel) {
        for &(link, patch) in patches {
            let distance = |node: usize| (self.nodes[node].along - limb.local(member, patch.part.center).x).abs();
            let node =
                limb.nodes.clone().min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(limb.nodes.start);
            let (side, start) = (usize::from(patch.part.owner != index), DVec3::X * self.nodes[node].along);
            let arm = limb.arm_to(member, (link, side), patch, (node as u32, start));
            self.add_arm(arm.clone(), &arm.flexibility(limb.young_pa), limb);
        }
    }

    /// Adds the links of a member with cells to its `patches`, and its nodes and seams if it is new.
    /// The seams between its cells have bond ends too.
    fn add_cells(
        &mut self,
        building: &Building,
        index: u32,
        grid: &Grid,
        patches: &[(u32, &Patch)],
        limb: &mut MemberModel,
    ) {
        let (member, half, first) = (&building.members[index as usize], grid.half.as_dvec3(), limb.nodes.start);
        let node = |cell: usize| ((first + cell) as u32, grid.center(cell).as_dvec3());
        let is_new = limb.nodes.is_empty();
        (limb.nodes.len()..grid.cells()).for_each(|cell| _ = self.add_node(member, index, node(cell).1, limb));
        for &(link, patch) in patches {
            let (bond, cell) =
                (&building.bonds[patch.bond as usize], grid.cell_at(limb.local(member, patch.part.center).as_vec3()));
            let arm = limb.arm_to(member, (link, usize::from(bond.owner != index)), patch, node(cell));
            // The cell flexes on the way to the middle of all that it has of the bond. How the other side's cells cut
            // that up must not make one patch stiffer than another.
            let (center, reach) = (limb.local(member, bond.center), bond.extents_in(&member.shape).as_dvec3() / 2.0);
            let (low, high) = ((center - reach).max(arm.start - half), (center + reach).min(arm.start + half));
            let via = DVec3::select(low.cmple(high), (low + high) / 2.0, arm.end) - arm.start;
            let normal = limb.rotation.conjugate() * bond.normal.as_dvec3();
            let flexibility = cell_flexibility(2.0 * half, via, arm.patch, normal, 2.0 * reach);
            // A patch that is no rectangle along the member's axes has less area than its extents say.
            let extents_m2 =
                (arm.patch + DVec3::AXES[normal.abs().max_position()] * (1.0 - arm.patch)).element_product();
            let sparseness = (extents_m2 / f64::from(patch.part.area_m2)).max(1.0);
            self.add_arm(arm, &(flexibility * (sparseness / limb.young_pa)), limb);
        }
        let flexibilities = [0, 1].map(|axis| grid.seam_flexibility(axis) / limb.young_pa);
        for (cells, axis) in grid.seams().filter(|_| is_new) {
            let (ends, link) = (cells.map(node), self.links.len() as u32);
            let (middle, face) = ((ends[0].1 + ends[1].1) / 2.0, 2.0 * half * (DVec3::ONE - DVec3::AXES[axis]));
            self.links.push(Link::new(None, SixBySix::zeros()));
            self.seats.extend(member.material.is_masonry().then(|| {
                let ([j, k], pose) = ([(axis + 1) % 3, (axis + 2) % 3], member.shape.pose);
                let size = Vec2::new(face[j] as f32, face[k] as f32);
                Seat {
                    link,
                    members: [index; 2],
                    center: pose.to_outer(middle.as_vec3()),
                    axes: [j, k, axis].map(|axis| pose.rotation * Vec3::AXES[axis]),
                    size,
                    area_m2: size.element_product(),
                    material: member.material,
                }
            }));
            for (side, (node, center)) in ends.into_iter().enumerate() {
                let arm = Arm::new(member, (link, side), node, [center, middle], face, DVec3::AXES[axis]);
                self.add_arm(arm, &flexibilities[axis], limb);
            }
        }
    }

    /// Applies a force at a point, both in the member's frame.
    fn load_point(&self, member: usize, at: DVec3, force: DVec3, loading: &mut impl Loading) {
        let limb = &self.limbs[member];
        if let Some(grid) = &limb.grid {
            let cell = grid.cell_at(at.as_vec3());
            let wrench = wrench_from(&six(force, DVec3::ZERO), at - grid.center(cell).as_dvec3());
            return loading.push((limb.nodes.start + cell) as u32, turned(&wrench, limb.rotation));
        }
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

    /// Applies what acts on the member at `index`.
    pub(super) fn load(&self, index: usize, member: &Member, applied: &Applied<'_>, loading: &mut impl Loading) {
        self.load_body(&self.limbs[index], member, applied, loading);
        applied.points.iter().for_each(|load| self.load_point(index, load.at.into(), load.force_n.into(), loading));
    }

    fn load_body(&self, limb: &MemberModel, member: &Member, applied: &Applied<'_>, loading: &mut impl Loading) {
        if let Some(grid) = &limb.grid {
            return limb.nodes.clone().enumerate().for_each(|(cell, node)| {
                let (force, couple) = grid.body_load(member, applied, cell);
                loading.push(node as u32, turned(&six(force.into(), couple.into()), limb.rotation));
            });
        }
        let (pull, couple) = (applied.pull.as_dvec3(), applied.couple.as_dvec3());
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
