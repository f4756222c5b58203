//! The world's PhysX scene, and the simulation's shapes in PhysX's terms.

mod narrow_phase;
pub(crate) mod parts;

pub(crate) use narrow_phase::query;

use glam::Vec3;
use rubble_physx::{Geometry, Part, Scene};
use rubble_rigid::{Contact, Pose};
use rubble_sim::budget::Placer;
use rubble_sim::{GRAVITY_M_S2, Material, ShapeKey};

use crate::Error;
use crate::joints::Joints;

pub(crate) struct Physics {
    pub(crate) scene: Scene,
    /// Whether the last step had anything to move, and how it went.
    pub(crate) stepped: Option<Result<(), Error>>,
    /// Whether a mover moves in this step.
    pub(crate) driven: bool,
    /// Decides which pieces get bodies in it.
    pub(crate) placer: Placer,
    pub(crate) joints: Joints,
    /// The movers that ram, and their hits on standing members in this step.
    pub(crate) rams: Vec<u32>,
    pub(crate) rammed: Vec<Contact>,
}

impl Physics {
    pub(crate) fn new(flat_ground: bool) -> Result<Self, Error> {
        let mut scene = Scene::new(Vec3::NEG_Y * GRAVITY_M_S2)?;
        if flat_ground {
            let (friction, tag) = (Material::CONCRETE.friction, ShapeKey::Ground.tag());
            let ground = Part { geometry: Geometry::HalfSpace, pose: Pose::default(), friction, tag };
            scene.add_fixed(Pose::default(), [ground])?;
        }
        Ok(Self {
            scene,
            stepped: None,
            driven: false,
            placer: Placer::default(),
            joints: Joints::default(),
            rams: Vec::new(),
            rammed: Vec::new(),
        })
    }
}
