//! Decides, when two shapes first come near, what PhysX does with their contacts.

use physx_sys::{FilterShaderCallbackInfo, PxFilterData, PxFilterFlags, PxPairFlags};

use crate::mass_scaling::UNEVEN_RATIO;

/// The filter data of a shape on a moving body. Fixed and driven bodies have zeros.
pub(crate) fn moving(mass_kg: f32, compound: bool) -> PxFilterData {
    PxFilterData { word0: mass_kg.to_bits(), word1: compound.into(), word2: 0, word3: 0 }
}

pub(crate) const UNMOVED: PxFilterData = PxFilterData { word0: 0, word1: 0, word2: 0, word3: 0 };

/// The data of a sensor, on any body.
pub(crate) const SENSOR: PxFilterData = PxFilterData { word0: 0, word1: 0, word2: 1, word3: 0 };

/// What a pair with a sensor does. Its report has no points.
const SENSED: PxPairFlags = PxPairFlags::DetectDiscreteContact.union(PxPairFlags::NotifyTouchFound);

pub(crate) unsafe extern "C" fn shader(pair: *mut FilterShaderCallbackInfo) -> PxFilterFlags {
    // SAFETY: the trampoline passes a pointer to its own stack.
    let pair = unsafe { &*pair };
    let [a, b] = [pair.filterData0, pair.filterData1];
    let [mass_a, mass_b] = [a.word0, b.word0].map(f32::from_bits);
    let (light, heavy) = (mass_a.min(mass_b), mass_a.max(mass_b));
    let mut flags = PxPairFlags::ContactDefault
        | PxPairFlags::NotifyTouchFound
        | PxPairFlags::NotifyTouchPersists
        | PxPairFlags::NotifyContactPoints;
    // A compound loses parts, so the mass in its filter data says little.
    if light > 0.0 && (heavy > UNEVEN_RATIO * light || a.word1 | b.word1 != 0) {
        flags |= PxPairFlags::ModifyContacts;
    }
    if a.word2 | b.word2 != 0 {
        flags = SENSED;
    }
    // SAFETY: points to the flags that PhysX asks us to fill.
    unsafe { *pair.pairFlags = flags };
    PxFilterFlags::empty()
}
