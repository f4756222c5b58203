//! Decides, when two shapes first come near, what PhysX does with their contacts.

use physx_sys::{FilterShaderCallbackInfo, PxFilterData, PxFilterFlags, PxPairFlags};

use crate::pairs::{self, PairCount};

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
    // A body's count outlives its shapes' time in the scene.
    unsafe {
        let pair = &*pair;
        if !pairs::admit([pair.filterData0, pair.filterData1]) {
            return PxFilterFlags::Kill;
        }
        *pair.pairFlags = if pair.filterData0.word2 | pair.filterData1.word2 != 0 { SENSED } else { SOLVED };
    }
    PxFilterFlags::empty()
}

/// The filter data of a shape. `count` is its body's, if that has several.
pub(crate) fn data(senses: bool, count: Option<&PairCount>) -> PxFilterData {
    let [word0, word1] = count.map_or([0; 2], PairCount::address);
    PxFilterData { word0, word1, word2: senses.into(), word3: 0 }
}
