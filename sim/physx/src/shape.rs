//! One part of a body, as PhysX has it.

use std::ptr::without_provenance_mut;

use physx_sys::*;

use crate::convert::px_pose;
use crate::pairs::PairCount;
use crate::sdk::made;
use crate::{Error, Geometry, Part, Scene, filter};

/// Two shapes make contacts when they are closer than twice this.
pub(crate) const CONTACT_OFFSET_M: f32 = 0.01;

/// Its body holds a reference to `raw`, so that it can move to another actor.
pub(crate) struct Shape {
    pub(crate) raw: *mut PxShape,
    pub(crate) tag: u64,
    pub(crate) friction: f32,
    pub(crate) senses: bool,
}

impl Shape {
    pub(crate) fn new(scene: &Scene, part: &Part<'_>) -> Result<Self, Error> {
        let material = scene.sdk.material(part.friction);
        // SAFETY: PhysX copies the geometry, and takes its own reference to a hull.
        unsafe {
            let raw = part.geometry.with_raw(|geometry| {
                PxPhysics_createShape_mut(scene.sdk.physics, geometry, material, true, PxShapeFlags::SimulationShape)
            });
            let raw = made(raw, "make a shape")?;
            if !scene.is_stock() || scene.is_tuned {
                PxShape_setContactOffset_mut(raw, CONTACT_OFFSET_M);
            }
            PxShape_setLocalPose_mut(raw, &px_pose(part.geometry.raw_pose(part.pose)));
            (*raw).userData = without_provenance_mut(part.tag as usize);
            let senses = matches!(part.geometry, Geometry::Sensor(_));
            Ok(Self { raw, tag: part.tag, friction: part.friction, senses })
        }
    }

    /// # Safety
    /// `actor` is alive and in no running step, and the shape is on no other.
    pub(crate) unsafe fn attach(&self, actor: *mut PxRigidActor, count: Option<&PairCount>) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.senses || count.is_some() {
                PxShape_setSimulationFilterData_mut(self.raw, &filter::data(self.senses, count));
            }
            PxRigidActor_attachShape_mut(actor, self.raw);
        }
    }
}
