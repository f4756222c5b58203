//! Keeps a heavy body from sinking into a light one that has something under it.
//!
//! An iterative solver passes only a small share of the heavy body's load through the light one in each iteration. So
//! in that one contact the light body is given extra inertia, standing in for whatever backs it. No body's mass
//! changes, and a light body in free flight is knocked aside as it should be.
//!
//! Such a contact does not conserve momentum. If the light body is also moved by the heavy one, the two can lift each
//! other without limit: so it is only for bodies with a footing of their own, and the caller is told where it acted.

use std::sync::atomic::{AtomicBool, Ordering};

use physx_sys::*;
use rubble_rigid::slope;

/// Pairs more uneven than this get mass scaling.
const UNEVEN_RATIO: f32 = 20.0;
/// The ratio that the solver sees at rest: enough for the heavy body to tip or shove the light one.
const RESTING_RATIO: f32 = 8.0;
/// The ratio that it sees in a landing, which must be stopped within one step.
const LANDING_RATIO: f32 = 1.0;
const LANDING_M_S: f32 = 0.5;

#[derive(Default)]
pub(crate) struct Footing {
    pub(crate) mass_kg: f32,
    pub(crate) falling_m_s: f32,
    pub(crate) grounded: bool,
    /// Whether a mass-scaled body held it up in the last step.
    pub(crate) upheld: AtomicBool,
}

/// Gives the lower body of a pair extra inertia, if it needs that.
///
/// # Safety
/// PhysX has lent `contacts`, which has a point, to this thread alone.
pub(crate) unsafe fn scale_masses(contacts: *mut PxContactSet, a: &Footing, b: &Footing) {
    // SAFETY: the caller's promise.
    unsafe {
        // The normal points from the second body to the first.
        let lift = (*PxContactSet_getNormal(contacts, 0)).y;
        if let Some(scale) = inverse_mass_scale(a, b).filter(|_| lift > slope::ON_TOP) {
            PxContactSet_setInvMassScale1_mut(contacts, scale);
            PxContactSet_setInvInertiaScale1_mut(contacts, scale);
            a.upheld.store(true, Ordering::Relaxed);
        } else if let Some(scale) = inverse_mass_scale(b, a).filter(|_| lift < -slope::ON_TOP) {
            PxContactSet_setInvMassScale0_mut(contacts, scale);
            PxContactSet_setInvInertiaScale0_mut(contacts, scale);
            b.upheld.store(true, Ordering::Relaxed);
        }
    }
}

fn inverse_mass_scale(upper: &Footing, lower: &Footing) -> Option<f32> {
    let ratio = if upper.falling_m_s > LANDING_M_S { LANDING_RATIO } else { RESTING_RATIO };
    (lower.grounded && upper.mass_kg > UNEVEN_RATIO * lower.mass_kg).then(|| ratio * lower.mass_kg / upper.mass_kg)
}
