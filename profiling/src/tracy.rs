//! The timeline's way to Tracy 0.15. Without the `tracy` feature, all of this does nothing.
#![allow(unsafe_code)]

#[cfg_attr(not(feature = "tracy"), path = "tracy/absent.rs")]
pub(crate) mod client;

use std::sync::atomic::{AtomicBool, Ordering};

static ALLOCATIONS: AtomicBool = AtomicBool::new(false);
static FINE_ZONES: AtomicBool = AtomicBool::new(false);

/// Starts listening for Tracy, as the first world does by itself. False if Tracy's client is not compiled in.
pub fn start() -> bool {
    client::start();
    cfg!(feature = "tracy")
}

/// Whether Tracy is connected. Nothing is recorded before it is.
#[inline]
pub fn is_connected() -> bool {
    client::is_connected()
}

/// Ends a frame of Tracy's main set, for a program that has no client of its own.
pub fn mark_frame() {
    client::main_frame_mark();
}

/// Sets whether Tracy is told of every single allocation. It is not by default, since that slows a step.
pub fn show_allocations(show: bool) {
    ALLOCATIONS.store(show, Ordering::Relaxed);
}

/// Sets whether Tracy gets the zones inside PhysX's tasks. It does not by default, since they slow a step.
pub fn show_physx_zones(show: bool) {
    FINE_ZONES.store(show, Ordering::Relaxed);
}

/// Waits until a connected Tracy has all that was recorded, and ends the client for good.
///
/// # Safety
/// Every world has been dropped, and no other thread is in Rubble or has used Tracy's client. Nothing but Rubble uses
/// that client afterwards.
pub unsafe fn finish() {
    // SAFETY: the caller's promise.
    unsafe { client::finish() }
}

#[inline]
pub(crate) fn wants_allocations() -> bool {
    cfg!(feature = "tracy") && ALLOCATIONS.load(Ordering::Relaxed) && is_connected()
}

#[inline]
pub(crate) fn wants_fine_zones() -> bool {
    cfg!(feature = "tracy") && FINE_ZONES.load(Ordering::Relaxed) && is_connected()
}
