//! Puts PhysX's own zones on the timeline.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Once;

use physx_sys::{create_profiler_callback, phys_PxSetProfilerCallback};
use rubble_profiling::timeline::{self, Span};

thread_local! {
    static OPEN: RefCell<Vec<Span>> = const { RefCell::new(Vec::new()) };
}

/// Hooks into PhysX when somebody first wants its zones. Until then each of its zones is one test of a null pointer.
pub(crate) fn hook_if_heard() {
    static HOOKED: Once = Once::new();
    if timeline::wants_fine_spans() {
        // SAFETY: the callback is never freed. A zone that another scene has open kept the null that it began with.
        HOOKED.call_once(|| unsafe { phys_PxSetProfilerCallback(create_profiler_callback(begin, end, null_mut())) });
    }
}

/// PhysX gives only a name, so the span's source is the caller.
///
/// # Safety
/// `name` is one of PhysX's string literals.
#[track_caller]
pub(crate) unsafe fn span(name: *const c_char) -> Span {
    // SAFETY: the caller's promise.
    timeline::span(unsafe { CStr::from_ptr(name) }.to_str().unwrap_or("PhysX"))
}

/// Returns null for a zone that is left out. A detached one may end on another thread, which no listener allows.
unsafe extern "C" fn begin(name: *const i8, detached: bool, _: u64, _: *const c_void) -> *mut c_void {
    if detached || !timeline::wants_fine_spans() {
        return null_mut();
    }
    // SAFETY: PhysX names its zones with literals.
    OPEN.with_borrow_mut(|open| open.push(unsafe { span(name.cast()) }));
    std::ptr::dangling_mut()
}

unsafe extern "C" fn end(token: *const c_void, _: *const i8, detached: bool, _: u64, _: *const c_void) {
    if !detached && !token.is_null() {
        drop(OPEN.with_borrow_mut(Vec::pop));
    }
}
