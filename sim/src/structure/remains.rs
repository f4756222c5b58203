//! Puts in a member's place the members that a hole leaves of it.

use std::ops::Range;

use glam::Vec3;

use super::bond::join;
use super::constants::{MAX_REMAINS, SAME_CUT_M, SLIVER_M};
use super::mass::MemberMassProperties;
use super::{Bond, Building, MAX_MEMBERS, Member, Structure};
use crate::MemberId;
use crate::geometry::{Plane, Polytope};

/// One convex part of what a hole leaves of a member.
#[derive(Debug)]
pub struct Remnant {
    /// It has yet to be given its place.
    pub member: Member,
    /// The planes that cut it out of its parent, in the building's frame.
    cuts: Vec<Plane>,
    /// Whether it is a bit of the hole's rim. That hangs by its largest bond alone, so it draws no load.
    is_rim: bool,
}

impl Remnant {
    /// The `part` of a member that `cuts` leave, both in the member's frame. None for a sliver that cannot be cooked.
    pub fn new(parent: &Member, part: Polytope, cuts: &[Plane], is_rim: bool) -> Option<Self> {
        let (pose, kg_m3) = (parent.shape.pose, parent.kg / f64::from(parent.polytope().volume()));
        let kg = kg_m3 * f64::from(part.volume());
        // It is fitted about its parent's centre, where floats are finest.
        let own = Member::convex(&part, parent.material).ok()?;
        let outer = |cut: &Plane| Plane::through(pose.to_outer(cut.normal * cut.offset), pose.rotation * cut.normal);
        let member = Member { shape: own.shape.within(pose), convex: own.convex, kg, body: None, ..parent.clone() };
        Some(Self { member, cuts: cuts.iter().map(outer).collect(), is_rim })
    }

    /// Its share of a bond of its parent's.
    fn share(&self, bond: &Bond) -> Option<Bond> {
        let clip =
            |corners: Vec<Vec3>, cut: &Plane| Plane { offset: -cut.height(bond.center), ..*cut }.clip_polygon(&corners);
        let corners = self.cuts.iter().fold(bond.corners().to_vec(), clip);
        let least_m = SLIVER_M.min(bond.size.min_element() / 2.0);
        (corners.len() >= 3)
            .then(|| bond.part(&corners))
            .filter(|part| part.area_m2 > 0.0 && part.size.min_element() > least_m)
    }
}

impl Building {
    /// The members that holes have left of one, gone or not, and what holes have left of those.
    pub fn descendants(&self, member: u32) -> Vec<u32> {
        let mut found = vec![member];
        for (index, later) in (0..).zip(&self.members).skip(self.built()) {
            found.extend(later.parent.is_some_and(|parent| found.contains(&parent)).then_some(index));
        }
        found.split_off(1)
    }

    /// How many members it was built with.
    pub fn built(&self) -> usize {
        self.members.partition_point(|member| member.parent.is_none())
    }

    /// Adds `remains` where their `parent` is, bonded to each other and to all that it is.
    fn add_remains(&mut self, parent: u32, remains: Vec<Remnant>) -> Range<u32> {
        let (first, mut bonds) = (self.members.len() as u32, Vec::new());
        let inherited = self.bonds_of(parent).iter().map(|&bond| self.bonds[bond as usize]);
        let inherited: Vec<Bond> = inherited.filter(|bond| self.holds(bond)).collect();
        for (index, remnant) in (first..).zip(&remains) {
            let member =
                Member { parent: Some(parent), place: self.members[parent as usize].place, ..remnant.member.clone() };
            self.tree.insert(member.shape.pose.position, member.outline().bounds(), index.into());
            self.mass_properties.push(MemberMassProperties::of(&member));
            self.members.push(member);
            let renamed = |member: u32| if member == parent { index } else { member };
            let shares = inherited.iter().filter_map(|bond| remnant.share(bond));
            let shares = shares.map(|bond| Bond { owner: renamed(bond.owner), other: bond.other.map(renamed), ..bond });
            let siblings = (first..index).zip(&remains).filter(|(_, sibling)| !sibling.is_rim);
            let own = shares.chain(
                siblings.filter_map(|(other, _)| join([other as usize, index as usize], &self.members, SAME_CUT_M)),
            );
            if remnant.is_rim {
                bonds.extend(own.max_by(|a, b| a.area_m2.total_cmp(&b.area_m2)));
            } else {
                bonds.extend(own);
            }
        }
        self.bond(bonds);
        first..self.members.len() as u32
    }
}

impl Structure {
    /// Whether a building has room for the members that one more hole leaves.
    pub fn has_room_for_remains(&self, building: u32) -> bool {
        let building = &self.buildings[building];
        building.members.len() - building.built() < MAX_REMAINS && self.member_count + MAX_REMAINS < MAX_MEMBERS
    }

    /// Adds what a hole leaves of a member, which is to be removed next. Returns the new members' indices.
    pub fn add_remains(&mut self, id: MemberId, remains: Vec<Remnant>) -> Range<u32> {
        let place = self.member(id).place;
        let added = self.touch(id.building).add_remains(id.index, remains);
        self.member_count += added.len();
        self.wounds.pass_on(id, &self.buildings[id.building], added.clone());
        added.clone().for_each(|index| self.note_addition(MemberId { index, ..id }, place));
        added
    }
}
