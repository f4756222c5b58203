//! Changes of mass. Moving a body's centre of mass makes PhysX find all its bounds and contacts anew, which for a large
//! compound that sheds a part in every step is much of the step. So a slight move waits a few steps for more.

use glam::{Mat3, Vec3};
use physx_sys::*;

use crate::convert::{px_pose, px_vec, vec};
use crate::{BodyId, Mass, Pose, Scene};

/// A needle's spin about its own axis would otherwise be too quick for the solver.
const MOST_INERTIA_RATIO: f32 = 20.0;
/// A slight change moves the centre by less than this share of the radius of gyration, and the inertia by less than
/// that.
const SLIGHT_SHIFT: f32 = 0.01;
const SLIGHT_INERTIA: f32 = 0.05;
const MOST_WAITING_STEPS: u8 = 6;

/// A centre and an inertia that PhysX has yet to be given.
pub(crate) struct Waiting {
    pub(crate) id: BodyId,
    mass: Mass,
    steps: u8,
}

impl Scene {
    /// Changes a moving body's mass, leaving its frame where it is.
    ///
    /// Its weight changes at once. A slight change of its centre and inertia may take a tenth of a second.
    pub fn set_mass(&mut self, id: BodyId, mass: &Mass) {
        let actor = self.moving(id);
        self.callback_mut().footings[id.index()].mass_kg = mass.kg;
        let steps = self.waiting.extract_if(.., |waiting| waiting.id == id).last().map_or(0, |waiting| waiting.steps);
        let trace = mass.inertia.diagonal().element_sum();
        // SAFETY: the actor is alive, and this thread has the scene to itself.
        unsafe {
            let shift_m = vec(PxRigidBody_getCMassLocalPose(actor.cast()).p).distance(mass.center);
            let held = vec(PxRigidBody_getMassSpaceInertiaTensor(actor.cast())).element_sum();
            if shift_m < SLIGHT_SHIFT * (trace / (2.0 * mass.kg)).sqrt() && (held / trace - 1.0).abs() < SLIGHT_INERTIA
            {
                PxRigidBody_setMass_mut(actor.cast(), mass.kg);
                self.waiting.push(Waiting { id, mass: *mass, steps });
            } else {
                weigh(actor, mass);
            }
        }
    }

    /// Gives PhysX the centres that have waited long enough.
    pub(crate) fn catch_up_masses(&mut self) {
        self.waiting.iter_mut().for_each(|waiting| waiting.steps += 1);
        while let Some(due) = self.waiting.iter().position(|waiting| waiting.steps > MOST_WAITING_STEPS) {
            let Waiting { id, mass, .. } = self.waiting.remove(due);
            // SAFETY: as in `set_mass`. A body's entry goes with its actor.
            unsafe { weigh(self.moving(id), &mass) };
        }
    }
}

/// # Safety
/// `actor` is alive and in no running step.
pub(crate) unsafe fn weigh(actor: *mut PxRigidDynamic, mass: &Mass) {
    let Mat3 { x_axis, y_axis, z_axis } = mass.inertia;
    let tensor = PxMat33 { column0: px_vec(x_axis), column1: px_vec(y_axis), column2: px_vec(z_axis) };
    let mut frame = px_pose(Pose::at(mass.center));
    // SAFETY: the caller's promise.
    unsafe {
        let moments = vec(phys_PxDiagonalize(&tensor, &mut frame.q));
        let moments = moments.max(Vec3::splat(moments.max_element() / MOST_INERTIA_RATIO));
        PxRigidBody_setMass_mut(actor.cast(), mass.kg);
        PxRigidBody_setCMassLocalPose_mut(actor.cast(), &frame);
        PxRigidBody_setMassSpaceInertiaTensor_mut(actor.cast(), &px_vec(moments));
    }
}
