//! The one PhysX of the process, with its allocator and its error channel.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use physx_sys::*;
use rubble_profiling::{Heap, timeline};
use rubble_rigid::MAX_FRICTION;

const FRICTION_STEP: f32 = 0.01;

/// Something that PhysX reported or refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("PhysX: {0}")]
pub struct Error(String);

thread_local! {
    /// PhysX reports on the thread that it was running on, which tells whose error it is.
    static REPORTED: RefCell<Option<Error>> = const { RefCell::new(None) };
}

impl Error {
    /// The first error that PhysX reported on this thread since the last call.
    pub(crate) fn take() -> Option<Self> {
        REPORTED.take()
    }

    /// The error behind a call that just failed.
    pub(crate) fn failed_to(action: &str) -> Self {
        Self(match Self::take() {
            Some(Self(cause)) => format!("could not {action}: {cause}"),
            None => format!("could not {action}"),
        })
    }
}

/// Passes on what a PhysX factory made, or says why it made nothing.
pub(crate) fn made<T>(object: *mut T, action: &str) -> Result<*mut T, Error> {
    if object.is_null() { Err(Error::failed_to(action)) } else { Ok(object) }
}

pub(crate) struct Sdk {
    pub(crate) physics: *mut PxPhysics,
    pub(crate) scale: PxTolerancesScale,
    /// One for each step of friction. Making a material races with any scene's step, so all are made up front.
    materials: Vec<*mut PxMaterial>,
}

// SAFETY: the pointers live as long as the process, and PxPhysics locks round the factory calls that we make.
unsafe impl Send for Sdk {}
// SAFETY: as above; the materials are never changed.
unsafe impl Sync for Sdk {}

impl Sdk {
    pub(crate) fn get() -> Result<&'static Self, Error> {
        static SDK: OnceLock<Result<Sdk, Error>> = OnceLock::new();
        SDK.get_or_init(Self::start).as_ref().map_err(Error::clone)
    }

    fn start() -> Result<Self, Error> {
        heap::prefer_small_pages();
        let release = version(5, 1, 3);
        // SAFETY: runs once a process, as PhysX requires; the callbacks and all that is made here are never freed.
        unsafe {
            phys_PxSetAssertHandler(create_assert_handler(assertion_failed, null_mut()));
            let allocator = create_alloc_callback(allocate, deallocate, null_mut());
            let errors = create_error_callback(report, null_mut());
            let foundation = made(phys_PxCreateFoundation(release, allocator, errors), "create its foundation")?;
            let scale = PxTolerancesScale_new(1.0, 10.0);
            let physics = phys_PxCreatePhysics(release, foundation, &scale, false, null_mut(), null_mut());
            let physics = made(physics, "start")?;
            let materials = (0..=(MAX_FRICTION / FRICTION_STEP).round() as u32)
                .map(|step| step as f32 * FRICTION_STEP)
                .map(|friction| made(PxPhysics_createMaterial_mut(physics, friction, friction, 0.0), "make a material"))
                .collect::<Result<_, _>>()?;
            Ok(Self { physics, scale, materials })
        }
    }

    pub(crate) fn material(&self, friction: f32) -> *mut PxMaterial {
        self.materials[((friction / FRICTION_STEP).round() as usize).min(self.materials.len() - 1)]
    }
}

#[cfg(not(system_heap))]
mod heap {
    pub(super) use mimalloc::sys::{mi_free as free, mi_malloc_aligned as allocate};
    use mimalloc::sys::{mi_option_allow_thp, mi_option_set_default};

    /// Left to itself, mimalloc asks Linux for huge pages. The first touch of one can outlast a step, and none is given
    /// back until all of it is free, so a long game grows. The crate's `no_thp` feature is not used, since it would deny
    /// huge pages to the game's whole process.
    pub(super) fn prefer_small_pages() {
        // SAFETY: an atomic store, which a setting of the game's own overrides.
        unsafe { mi_option_set_default(mi_option_allow_thp, 0) }
    }
}

/// A sanitizer watches only the system's heap, whose blocks are aligned enough on a 64-bit machine.
#[cfg(system_heap)]
mod heap {
    use std::ffi::c_void;

    unsafe extern "C" {
        fn malloc(size: usize) -> *mut c_void;
        pub(super) fn free(block: *mut c_void);
    }

    pub(super) fn prefer_small_pages() {}

    pub(super) unsafe fn allocate(size: usize, _: usize) -> *mut c_void {
        // SAFETY: any size is allowed.
        unsafe { malloc(size) }
    }
}

static HEAP: Heap = Heap::new(c"PhysX");

unsafe extern "C" fn allocate(size: u64, _: *const c_void, _: *const c_void, _: u32, _: *const c_void) -> *mut c_void {
    // SAFETY: any size is allowed. PhysX needs 16-byte alignment.
    let block = unsafe { heap::allocate(size as usize, 16) };
    HEAP.allocated(block.cast(), size as usize);
    block
}

unsafe extern "C" fn deallocate(block: *const c_void, _: *const c_void) {
    HEAP.freed(block.cast());
    // SAFETY: PhysX passes null or what `allocate` returned.
    unsafe { heap::free(block.cast_mut()) }
}

unsafe extern "C" fn report(code: PxErrorCode, message: *const i8, _: *const i8, _: u32, _: *const c_void) {
    // SAFETY: PhysX passes a terminated string that lives through the call.
    let message = unsafe { CStr::from_ptr(message.cast()) }.to_string_lossy();
    // A warning is no reason to end a game's world, but it fails the checked build.
    let is_warning = matches!(code, PxErrorCode::DebugInfo | PxErrorCode::DebugWarning | PxErrorCode::PerfWarning);
    timeline::message(format_args!("PhysX: {message}"));
    if !is_warning || cfg!(system_heap) {
        note(message.into_owned());
    }
}

fn note(message: String) {
    // A thread that is ending has nobody left to tell.
    _ = REPORTED.try_with(|first| _ = first.borrow_mut().get_or_insert(Error(message)));
}

/// Compares a hull's overlap with that of a box inside it, with no allowance for rounding, so box-like fragments fail
/// it. The box only serves to skip axes.
const FALSE_ALARM: &CStr = c"FAllGrtrOrEq(tempOverlap, _tempOverlap)";

/// PhysX has asserts when it is built with debug info, and would end the process on one.
unsafe extern "C" fn assertion_failed(claim: *const i8, file: *const i8, line: u32, _: *mut bool, _: *const c_void) {
    // SAFETY: both are literals.
    let (claim, file) = unsafe { (CStr::from_ptr(claim.cast()), CStr::from_ptr(file.cast())) };
    if claim != FALSE_ALARM {
        // Under a sanitizer none may pass unseen, not even the cooker's.
        if cfg!(system_heap) {
            panic!("{file:?}, line {line}: {claim:?} does not hold");
        }
        note(format!("{file:?}, line {line}: {claim:?} does not hold"));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn physx_asks_for_no_huge_pages_and_leaves_the_game_free_to() {
        let block = Sdk::get().unwrap().physics.addr();
        let read = |file: &str| std::fs::read_to_string(format!("/proc/{file}")).unwrap();
        let end = |line: &str| usize::from_str_radix(line.split(['-', ' ']).nth(1)?, 16).ok();
        let maps = read("self/smaps");
        let mut own = maps.lines().skip_while(|line| line.contains(": ") || end(line).is_none_or(|end| end <= block));
        let flags = own.find(|line| line.starts_with("VmFlags")).unwrap();
        assert!(!flags.contains(" hg"), "{flags}");
        let allows = |process: u32| read(&format!("{process}/status")).contains("THP_enabled:\t1");
        assert_eq!(allows(std::process::id()), allows(std::os::unix::process::parent_id()));
    }

    #[test]
    fn a_warning_goes_on_the_timeline_and_fails_only_the_checked_build() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let (trace, mut written) = (rubble_profiling::Trace::start(writer).unwrap(), String::new());
        // SAFETY: the message is a literal, and the other pointers are not followed.
        unsafe { report(PxErrorCode::DebugWarning, c"out of blocks".as_ptr().cast(), null_mut(), 0, null_mut()) };
        trace.finish().and_then(|()| reader.read_to_string(&mut written)).unwrap();
        assert!(written.contains("PhysX: out of blocks"), "{written}");
        assert_eq!(Error::take().is_some(), cfg!(system_heap));
    }
}
