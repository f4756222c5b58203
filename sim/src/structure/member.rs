use std::sync::Arc;

use glam::Vec3;
use rubble_rigid::BodyId;

use crate::geometry::{Convex, Cuboid, Plane, Polytope};
use crate::{Material, PieceId, Place};

/// A convex part of a building.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its box in the building's frame, with x the longest axis and z the shortest. If it is not a box, the
    /// one that stands for it in statics.
    pub shape: Cuboid,
    /// If it is not a box, its surface in that box's frame.
    pub convex: Option<Arc<Convex>>,
    /// What it is made of.
    pub material: Material,
    /// Its mass.
    pub kg: f64,
    /// What its design multiplies its material's strengths by.
    pub sizing: f32,
    /// Against a hit, a standing member has at least this `sizing`. A column that was designed for a light load is still
    /// made of its material.
    pub least_hit_sizing: f32,
    /// The share of its strength that blasts have taken.
    pub damage: f32,
    /// Whether statics divides it into cells where its shape calls for that, and minds how it is joined. If not, it is
    /// one beam with rigid joints, which is all that the members of a generated frame need.
    pub detailed: bool,
    /// Whether it can fail, if its building can.
    pub breakable: bool,
    /// Where it is.
    pub place: Place,
    /// Its fixed body, while it stands and its cell is open.
    pub body: Option<BodyId>,
    /// Once it is gone, where in the world its centre last was.
    pub last_center: Vec3,
    /// The piece that it became, if it fell whole and alone.
    pub heir: Option<PieceId>,
    /// The member that it was part of, until a hole was cut in that.
    pub parent: Option<u32>,
}

impl Member {
    /// An undamaged, standing member.
    pub fn new(shape: Cuboid, material: Material) -> Self {
        Self {
            shape: shape.longest_first(),
            convex: None,
            material,
            kg: shape.volume() * f64::from(material.density_kg_m3),
            sizing: 1.0,
            least_hit_sizing: 0.0,
            damage: 0.0,
            detailed: false,
            breakable: true,
            place: Place::Standing,
            body: None,
            last_center: Vec3::ZERO,
            heir: None,
            parent: None,
        }
    }

    /// An undamaged, standing member of any convex shape in the building's frame.
    pub fn convex(polytope: &Polytope, material: Material) -> Result<Self, String> {
        let (shape, rest) = polytope.fit();
        Ok(Self { shape, convex: rest.map(Convex::new).transpose()?.map(Arc::new), ..Self::new(shape, material) })
    }

    /// A box that holds it, with the frame of its `shape`.
    pub fn outline(&self) -> Cuboid {
        Cuboid { half: self.convex.as_ref().map_or(self.shape.half, |convex| convex.half), ..self.shape }
    }

    /// Its surface in its own frame.
    pub fn polytope(&self) -> Polytope {
        self.convex.as_ref().map_or_else(|| Polytope::cuboid(self.shape.half), |convex| convex.polytope.clone())
    }

    /// Its surface in the building's frame.
    pub(super) fn solid(&self) -> Polytope {
        self.polytope().map(|point| self.shape.pose.to_outer(point))
    }

    /// The planes of that.
    pub(super) fn planes(&self) -> Vec<Plane> {
        if self.convex.is_some() { self.solid().planes().collect() } else { self.shape.planes().collect() }
    }

    /// How far it reaches from its centre along a unit `direction` of the building's frame.
    pub(super) fn reach(&self, direction: Vec3) -> f32 {
        let own = |convex: &Arc<Convex>| convex.polytope.span(self.shape.pose.rotation.conjugate() * direction).1;
        self.convex.as_ref().map_or_else(|| self.shape.reach(direction), own)
    }

    /// Its nearest point to a point of its own frame.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.convex
            .as_ref()
            .map_or_else(|| point.clamp(-self.shape.half, self.shape.half), |convex| convex.nearest(point))
    }

    /// What its material's strengths are multiplied by now.
    pub fn capacity(&self) -> f32 {
        self.sizing * (1.0 - self.damage).max(1e-3)
    }

    /// How many times stronger than its capacity it is against a hit.
    pub fn reserve(&self) -> f32 {
        if self.place == Place::Standing { (self.least_hit_sizing / self.sizing).max(1.0) } else { 1.0 }
    }

    /// Whether it is wide and thin, and so carries load in two directions.
    pub fn is_plate(&self) -> bool {
        self.shape.half.y >= 4.0 * self.shape.half.z
    }

    /// Whether it is glass that sits in gaskets.
    pub fn is_pane(&self) -> bool {
        self.detailed && self.material.glazing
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
