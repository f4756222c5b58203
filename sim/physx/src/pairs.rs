//! Keeps the pairs of shapes between two bodies within the 16 bits that PhysX counts them in.
//!
//! PhysX says when it makes a pair, and not when it drops one. So each body of several shapes counts the pairs that it
//! has made with others of its kind. When that grows large, its pairs are all made anew, and the count starts again.

use std::ptr::with_exposed_provenance;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use physx_sys::PxFilterData;

/// PhysX grows its list of two bodies' pairs by half at a time, and that must stay under 65,536. Any more are left out.
pub(crate) const MOST_PAIRS: u32 = 43_000;
/// A body that has made this many has them made anew before the next step.
const STALE_PAIRS: u32 = 24_000;

/// How many pairs a body has made. Its shapes carry the address.
#[derive(Default)]
pub(crate) struct PairCount(Arc<AtomicU32>);

impl PairCount {
    /// The first two words of the filter data of the body's shapes.
    pub(crate) fn address(&self) -> [u32; 2] {
        let address = Arc::as_ptr(&self.0).expose_provenance() as u64;
        [address as u32, (address >> 32) as u32]
    }

    /// Whether the body's pairs must be made anew. If so, it counts from zero.
    pub(crate) fn restart_if_stale(&self) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |made| (made > STALE_PAIRS).then_some(0)).is_ok()
    }
}

/// Counts a new pair of shapes, and says whether there is room for it.
///
/// # Safety
/// Each has zeros or the [`PairCount::address`] of a count that is alive.
pub(crate) unsafe fn admit(shapes: [PxFilterData; 2]) -> bool {
    let counts = shapes.map(|PxFilterData { word0, word1, .. }| {
        // SAFETY: the caller's promise.
        unsafe { with_exposed_provenance::<AtomicU32>((u64::from(word1) << 32 | u64::from(word0)) as usize).as_ref() }
    });
    // A body of one shape has no more pairs with another than that has shapes.
    let [Some(a), Some(b)] = counts else { return true };
    // Either count is at least that of the pairs between the two.
    a.fetch_add(1, Ordering::Relaxed).min(b.fetch_add(1, Ordering::Relaxed)) < MOST_PAIRS
}
