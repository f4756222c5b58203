//! Decides, when two shapes first come near, what PhysX does with their contacts.

use physx_sys::{FilterShaderCallbackInfo, PxFilterData, PxFilterFlags, PxPairFlags};

/// The filter data of a sensor. Other shapes have zeros.
pub(crate) const SENSOR: PxFilterData = PxFilterData { word0: 0, word1: 0, word2: 1, word3: 0 };
/// What a pair with a sensor does. Its report has no points.
const SENSED: PxPairFlags = PxPairFlags::DetectDiscreteContact.union(PxPairFlags::NotifyTouchFound);
/// What any other pair does.
const SOLVED: PxPairFlags = PxPairFlags::ContactDefault
    .union(PxPairFlags::ModifyContacts)
    .union(PxPairFlags::NotifyTouchFound)
    .union(PxPairFlags::NotifyTouchPersists)
    .union(PxPairFlags::NotifyContactPoints);

pub(crate) unsafe extern "C" fn shader(pair: *mut FilterShaderCallbackInfo) -> PxFilterFlags {
    // SAFETY: the trampoline passes a pointer to its own stack, with a pointer to the flags that PhysX asks us to fill.
    unsafe {
        let pair = &*pair;
        *pair.pairFlags = if pair.filterData0.word2 | pair.filterData1.word2 != 0 { SENSED } else { SOLVED };
    }
    PxFilterFlags::empty()
}
