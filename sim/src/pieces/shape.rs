//! What a piece is made of, and the description from which one is added.

use std::sync::OnceLock;

use glam::{Mat3, Vec3};
use rubble_rigid::Mass;

use crate::Material;
use crate::geometry::{CookedHull, HalfSpaces, Polytope};

/// The kind of collision shape that a solid has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collider {
    /// The box that its polytope is.
    Box,
    /// The hull of its polytope.
    Hull,
    /// The capsule along y that its polytope nearly fills, with this radius and half this length between its caps.
    Capsule(f32, f32),
}

/// One convex lump of one material, with its centre of mass at the origin.
#[derive(Debug)]
pub struct Solid {
    /// Its surface.
    pub polytope: Polytope,
    /// The extents of a box of its proportions and its volume.
    pub size: Vec3,
    /// What it is made of.
    pub material: Material,
    /// Its kind of collision shape.
    pub collider: Collider,
    /// The planes of its faces.
    pub half_spaces: HalfSpaces,
    hull: OnceLock<Option<CookedHull>>,
}

impl Solid {
    /// Centres `polytope`. Also returns where its centre was, and its inertia for a unit mass.
    pub fn new(polytope: Polytope, material: Material, collider: Collider) -> (Self, Vec3, Mat3) {
        let (mass_properties, bounds) = (polytope.mass_properties(), polytope.size());
        // A broken plate keeps its thickness, so it is the other two sides that the missing corners shorten.
        let mut size = bounds * (mass_properties.volume / bounds.element_product()).sqrt();
        size[bounds.min_position()] = bounds.min_element();
        let polytope = polytope.map(|point| point - mass_properties.center);
        let (half_spaces, hull) = (HalfSpaces::new(&polytope), OnceLock::new());
        (
            Self { polytope, size, material, collider, half_spaces, hull },
            mass_properties.center,
            mass_properties.inertia,
        )
    }

    /// Its hull, which is cooked when it is first asked for. None if its collider is no hull, or if it is a sliver that
    /// cannot be cooked.
    pub fn hull(&self) -> Option<&CookedHull> {
        let cook = || (self.collider == Collider::Hull).then(|| CookedHull::new(&self.polytope).ok()).flatten();
        self.hull.get_or_init(cook).as_ref()
    }

    /// Frees its hull, until that is next asked for.
    pub fn drop_hull(&mut self) {
        self.hull.take();
    }

    /// Its volume.
    pub fn volume(&self) -> f32 {
        self.size.element_product()
    }
}

/// What a piece is.
#[derive(Debug)]
pub enum Shape {
    /// A fragment, a member that fell whole, or something spawned.
    Solid(Solid),
    /// Members that fell still bonded. The piece's frame is their building's.
    Section {
        /// The building's index.
        building: u32,
        /// The members' indices, ascending.
        members: Vec<u32>,
    },
}

/// Where a piece came from, which says how far a budget may simplify it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It fell from a building, broke off something, or was poured. A budget may leave it in one piece under a hit.
    Debris,
    /// The game added it as a piece. It breaks alike under any budget.
    Placed,
    /// It is one of the game's props, which no budget touches and which is never retired.
    Prop,
}

/// The cold part of a piece: what is read only when it is hit, broken, drawn or saved.
#[derive(Debug)]
pub struct Piece {
    /// What it is.
    pub shape: Shape,
    /// Its exact mass, for the ledger.
    pub kg: f64,
    /// Whether it can be broken or crushed.
    pub breakable: bool,
    /// Where it came from.
    pub origin: Origin,
}

impl Piece {
    /// The index of its building, if it is a section.
    #[inline]
    pub fn building(&self) -> Option<u32> {
        if let Shape::Section { building, .. } = self.shape { Some(building) } else { None }
    }

    /// Its shape, unless it is a section.
    pub fn solid(&self) -> Option<&Solid> {
        if let Shape::Solid(solid) = &self.shape { Some(solid) } else { None }
    }

    /// The ascending indices of its members; none unless it is a section.
    pub fn members(&self) -> &[u32] {
        if let Shape::Section { members, .. } = &self.shape { members } else { &[] }
    }
}

/// All the columns of a piece that change only when it breaks.
#[derive(Debug)]
pub struct PieceDef {
    /// Its cold part.
    pub piece: Piece,
    /// Its mass, as the solver has it.
    pub mass: Mass,
    /// No part of it is further than this from its centre of mass.
    pub radius_m: f32,
    /// Its least extent; for a section, that of its thinnest member.
    pub thickness_m: f32,
    /// The radius that it rolls on: zero unless it is round. For a section, the mean of its members' by mass.
    pub rolling_radius_m: f32,
}

/// A convex piece that is ready to be added. Making one needs nothing of the world, so many can be made at once.
#[derive(Debug)]
pub struct FragmentDef {
    /// Its shape, centred.
    pub solid: Solid,
    /// Where its centre is in the frame that its shape was given in.
    pub center: Vec3,
    /// What it was scaled by about that, to leave cracks round it.
    pub shrink: Vec3,
    /// Its exact mass.
    pub kg: f64,
    /// Whether it can be broken or crushed.
    pub breakable: bool,
    /// Where it came from; debris unless this is changed.
    pub origin: Origin,
    /// For a unit mass.
    inertia: Mat3,
}

impl FragmentDef {
    /// Centres and cooks a shape, or says why it cannot be cooked.
    pub fn new(
        polytope: Polytope,
        collider: Collider,
        material: Material,
        kg: f64,
        breakable: bool,
    ) -> Result<Self, String> {
        let mut def = Self::uncooked(polytope, collider, material, kg, breakable);
        def.solid.hull = (collider == Collider::Hull).then(|| CookedHull::new(&def.solid.polytope)).transpose()?.into();
        Ok(def)
    }

    /// Centres a shape, and leaves it to be cooked if it ever needs an actor.
    pub fn uncooked(polytope: Polytope, collider: Collider, material: Material, kg: f64, breakable: bool) -> Self {
        let (solid, center, inertia) = Solid::new(polytope, material, collider);
        Self { solid, center, shrink: Vec3::ONE, inertia, kg, breakable, origin: Origin::Debris }
    }

    /// Its mass, as the solver takes it.
    pub fn mass(&self) -> Mass {
        Mass { kg: self.kg as f32, center: Vec3::ZERO, inertia: self.inertia * self.kg as f32 }
    }
}

impl From<FragmentDef> for PieceDef {
    fn from(fragment: FragmentDef) -> Self {
        let (mass, FragmentDef { solid, kg, breakable, origin, .. }) = (fragment.mass(), fragment);
        let (radius_m, thickness_m) = (solid.polytope.radius(), solid.size.min_element());
        let is_round = matches!(solid.collider, Collider::Capsule(..)) || solid.polytope.is_round();
        let rolling_radius_m = if is_round { thickness_m / 2.0 } else { 0.0 };
        let piece = Piece { shape: Shape::Solid(solid), kg, breakable, origin };
        Self { piece, mass, radius_m, thickness_m, rolling_radius_m }
    }
}
