use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec3;

use super::mass::MemberMassProperties;
use super::{Bond, Cells, Member};
use crate::Place;
use crate::change::Crack;
use crate::geometry::{Cuboid, Leaf, Tree};

/// Members and their bonds.
#[derive(Clone, Debug)]
pub struct Building {
    /// Where its frame is in the world.
    pub origin: Vec3,
    /// Whether its members can fail.
    pub breakable: bool,
    /// Its members, which keep their indices for good.
    pub members: Vec<Member>,
    /// Every bond that it was built with. See [`Self::holds`].
    pub bonds: Vec<Bond>,
    /// Where its masonry has cracked.
    pub cracks: Vec<Crack>,
    /// The bonds that have yielded, each with the id of a joint that it became. That may have torn since.
    pub yielded: Vec<(u32, u64)>,
    /// Counts changes to its members.
    pub revision: u64,
    /// The members that were built on the ground.
    pub anchors: Vec<u32>,
    /// The fixtures that those stand on.
    pub terrains: Vec<u32>,
    /// What [`Self::standing_bounds`] found, if nothing has changed since.
    pub(super) bounds: OnceLock<Option<Cuboid>>,
    /// Its entry among a structure's sites.
    pub(super) site: Option<Leaf>,
    /// Its members' indices, by where they are in its frame.
    pub(crate) tree: Tree,
    /// Which members PhysX knows of.
    pub cells: Cells,
    pub(super) mass_properties: Vec<MemberMassProperties>,
    /// For each member in turn its bonds, and what is across each. `first_bonds` says where each member's begin.
    bonds_of: Vec<u32>,
    across: Vec<Option<u32>>,
    first_bonds: Vec<u32>,
}

impl Building {
    /// Bonds the members whose faces are within `gap_m` of each other or of flat ground.
    pub fn new(origin: Vec3, members: Vec<Member>, breakable: bool, gap_m: f32) -> Self {
        let mut building = Self::unbonded(origin, members, breakable);
        building.bond(building.find_bonds(true, gap_m));
        building
    }

    /// Members that have yet to be given their bonds.
    pub fn unbonded(origin: Vec3, members: Vec<Member>, breakable: bool) -> Self {
        let mut tree = Tree::default();
        tree.reserve(members.len());
        for (index, outline) in (0..).zip(members.iter().map(Member::outline)) {
            tree.insert(outline.pose.position, outline.bounds(), index);
        }
        Self {
            origin,
            breakable,
            bonds: Vec::new(),
            cracks: Vec::new(),
            yielded: Vec::new(),
            revision: 0,
            anchors: Vec::new(),
            terrains: Vec::new(),
            bounds: OnceLock::new(),
            site: None,
            tree,
            cells: Cells::new(&members),
            mass_properties: members.iter().map(MemberMassProperties::of).collect(),
            bonds_of: Vec::new(),
            across: Vec::new(),
            first_bonds: vec![0; members.len() + 1],
            members,
        }
    }

    /// Adds bonds.
    pub fn bond(&mut self, bonds: Vec<Bond>) {
        self.anchors.extend(bonds.iter().filter(|bond| bond.other.is_none()).map(|bond| bond.owner));
        self.bonds.extend(bonds);
        // A counting sort, since each hole calls for it anew.
        let ends = || {
            (0..).zip(&self.bonds).flat_map(|(index, bond)| {
                std::iter::once(bond.owner).chain(bond.other).map(move |member| (member as usize, index, bond))
            })
        };
        let mut next = vec![0; self.members.len() + 1];
        ends().for_each(|(member, ..)| next[member + 1] += 1);
        (1..next.len()).for_each(|member| next[member] += next[member - 1]);
        self.first_bonds.clone_from(&next);
        self.bonds_of.resize(next[self.members.len()] as usize, 0);
        self.across.resize(self.bonds_of.len(), None);
        for (member, index, bond) in ends() {
            let place = next[member] as usize;
            (self.bonds_of[place], self.across[place], next[member]) =
                (index, bond.across(member as u32), next[member] + 1);
        }
    }

    fn bond_range(&self, member: u32) -> Range<usize> {
        self.first_bonds[member as usize] as usize..self.first_bonds[member as usize + 1] as usize
    }

    /// The indices of all the bonds that a member has had, ascending.
    pub fn bonds_of(&self, member: u32) -> &[u32] {
        &self.bonds_of[self.bond_range(member)]
    }

    /// The first of those, which it had before any hole in a neighbour gave it more.
    pub fn first_bonds_of(&self, member: u32) -> &[u32] {
        let parent = self.members[member as usize].parent;
        let is_first = |other: &Option<u32>| {
            other.is_none_or(|other| other < member || self.members[other as usize].parent == parent)
        };
        &self.bonds_of(member)
            [..self.across[self.bond_range(member)].iter().take_while(|other| is_first(other)).count()]
    }

    /// The members that one has been bonded to.
    #[inline]
    pub fn neighbours(&self, member: u32) -> impl Iterator<Item = u32> {
        self.across[self.bond_range(member)].iter().flatten().copied()
    }

    /// Whether a member was built on the ground.
    pub fn is_anchored(&self, member: u32) -> bool {
        self.across[self.bond_range(member)].contains(&None)
    }

    /// The members that were built with no path to the ground.
    pub fn floating(&self) -> Vec<u32> {
        let (mut reached, mut stack) = (vec![false; self.members.len()], self.anchors.clone());
        while let Some(member) = stack.pop() {
            if !std::mem::replace(&mut reached[member as usize], true) {
                stack.extend(self.neighbours(member));
            }
        }
        (0..).zip(reached).filter(|(_, reached)| !reached).map(|(member, _)| member).collect()
    }

    /// Whether a member can fail.
    pub fn is_breakable(&self, member: u32) -> bool {
        self.breakable && self.members[member as usize].breakable
    }

    /// Whether any of it stands.
    pub fn stands(&self) -> bool {
        self.anchors.iter().any(|&anchor| self.members[anchor as usize].place == Place::Standing)
    }

    /// Whether a bond still joins its two sides.
    pub fn holds(&self, bond: &Bond) -> bool {
        let place = self.members[bond.owner as usize].place;
        place != Place::Gone && place == bond.other.map_or(Place::Standing, |other| self.members[other as usize].place)
    }
}
