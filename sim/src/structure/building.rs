use glam::Vec3;
use rubble_physx::BodyId;

use super::bond::find_bonds;
use super::heft::Heft;
use super::{Bond, Cells};
use crate::geometry::Cuboid;
use crate::{Material, PieceId};

/// Where a member is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// In its building, with a path to the ground.
    Standing,
    /// In this piece, still bonded to others.
    Section(PieceId),
    /// Broken, removed, or a piece on its own.
    Gone,
}

/// A convex part of a building.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its box in the building's frame, with x the longest axis and z the shortest.
    pub shape: Cuboid,
    /// What it is made of.
    pub material: Material,
    /// Its mass.
    pub kg: f64,
    /// What its design multiplies its material's strengths by.
    pub sizing: f32,
    /// The share of its strength that blasts have taken.
    pub damage: f32,
    /// Where it is.
    pub place: Place,
    /// Its fixed body, while it stands and its cell is open.
    pub body: Option<BodyId>,
    /// Once it is gone, where in the world its centre last was.
    pub last_center: Vec3,
    /// The piece that it became, if it fell whole and alone.
    pub heir: Option<PieceId>,
}

impl Member {
    /// An undamaged, standing member.
    pub fn new(shape: Cuboid, material: Material) -> Self {
        Self {
            shape: shape.longest_first(),
            material,
            kg: shape.volume() * f64::from(material.density_kg_m3),
            sizing: 1.0,
            damage: 0.0,
            place: Place::Standing,
            body: None,
            last_center: Vec3::ZERO,
            heir: None,
        }
    }

    /// What its material's strengths are multiplied by now.
    pub fn capacity(&self) -> f32 {
        self.sizing * (1.0 - self.damage).max(1e-3)
    }

    /// Whether it is wide and thin, and so carries load in two directions.
    pub fn is_plate(&self) -> bool {
        self.shape.half.y >= 4.0 * self.shape.half.z
    }

    /// Whether it is a column or a wall.
    pub fn is_upright(&self) -> bool {
        let rise = |axis: Vec3| (self.shape.pose.rotation * axis).y.abs();
        rise(Vec3::X) > 0.7 || (self.is_plate() && rise(Vec3::Y) > 0.7)
    }

    /// Whether it is a plate that lies flat.
    pub fn is_slab(&self) -> bool {
        self.is_plate() && (self.shape.pose.rotation * Vec3::Z).y.abs() > 0.9
    }
}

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
    /// Counts changes to its members.
    pub revision: u64,
    /// The members that were built on the ground.
    pub anchors: Vec<u32>,
    /// The revision at which [`Self::standing_bounds`] last looked, and what it found.
    pub(super) bounds: Option<(u64, Option<Cuboid>)>,
    /// Which members PhysX knows of.
    pub cells: Cells,
    pub(super) hefts: Vec<Heft>,
    bonds_of: Vec<Vec<u32>>,
}

impl Building {
    /// Bonds the members whose faces are within `gap_m` of each other or of the ground.
    pub fn new(origin: Vec3, members: Vec<Member>, breakable: bool, gap_m: f32) -> Self {
        let bonds = find_bonds(&members, -origin.y, gap_m);
        let mut bonds_of = vec![Vec::new(); members.len()];
        for (index, bond) in (0..).zip(&bonds) {
            std::iter::once(bond.owner).chain(bond.other).for_each(|member| bonds_of[member as usize].push(index));
        }
        let anchors = bonds.iter().filter(|bond| bond.other.is_none()).map(|bond| bond.owner).collect();
        let (cells, hefts) = (Cells::new(&members), members.iter().map(Heft::of).collect());
        Self { origin, breakable, members, bonds, revision: 0, anchors, bounds: None, cells, hefts, bonds_of }
    }

    /// The indices of the bonds that a member was built with.
    pub fn bonds_of(&self, member: u32) -> &[u32] {
        &self.bonds_of[member as usize]
    }

    /// The members that one was built against.
    pub fn neighbours(&self, member: u32) -> impl Iterator<Item = u32> {
        self.bonds_of(member).iter().filter_map(move |&bond| self.bonds[bond as usize].across(member))
    }

    /// Whether a member was built on the ground.
    pub fn is_anchored(&self, member: u32) -> bool {
        self.bonds_of(member).iter().any(|&bond| self.bonds[bond as usize].other.is_none())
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
