//! A `PxCpuDispatcher` that hands PhysX's tasks to our pool. The bindings have none, so its vtable is laid out here.

use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use physx_sys::{PxBaseTask, PxBaseTask_getName, PxBaseTask_release_mut, PxBaseTask_run_mut};
use rubble_jobs::{Pool, Work};
use rubble_profiling::timeline;

use crate::{Error, zones};

/// PhysX 5.1.3 lets this task run beside those that handle lost contacts, which change the same list without its lock.
/// If its thread is held up, as on a busy machine, that corrupts the list. So it runs before anything else is
/// submitted.
const RACY_TASK: &CStr = c"InteractionNewTouchTask";

/// The narrow phase is many of these. They go last, so that the broad phase's serial stretches run beside them.
const BULK_TASK: &CStr = c"PxsContext.contactManagerDiscreteUpdate";

/// In the order of the class's virtual functions. The destructor takes two slots on Unix and one under MSVC.
#[repr(C)]
struct Vtable {
    submit_task: extern "C" fn(&Dispatcher, *mut PxBaseTask),
    worker_count: extern "C" fn(&Dispatcher) -> u32,
    destructors: [extern "C" fn(&Dispatcher); 2],
}

#[repr(C)]
pub(crate) struct Dispatcher {
    vtable: &'static Vtable,
    /// Set between steps, and only read during one.
    pub(crate) pool: Option<Pool>,
    tasks: Arc<Tasks>,
}

#[derive(Default)]
struct Tasks {
    unfinished: AtomicUsize,
    failure: Mutex<Option<Error>>,
}

impl Dispatcher {
    pub(crate) fn new() -> Self {
        static VTABLE: Vtable = Vtable { submit_task, worker_count, destructors: [keep; 2] };
        Self { vtable: &VTABLE, pool: None, tasks: Arc::default() }
    }

    /// Works until the step's last task has returned. Only tasks submit tasks, so the step is then complete.
    pub(crate) fn finish(&self) -> Option<Error> {
        if let Some(pool) = &self.pool {
            pool.help_until(|| self.tasks.unfinished.load(Ordering::Acquire) == 0);
        }
        self.tasks.failure.lock().take()
    }
}

extern "C" fn submit_task(dispatcher: &Dispatcher, task: *mut PxBaseTask) {
    // SAFETY: PhysX keeps a task alive until it is released. Its name is a literal.
    let name = unsafe { CStr::from_ptr(PxBaseTask_getName(task)) };
    match dispatcher.pool.as_ref().filter(|_| name != RACY_TASK) {
        Some(pool) => {
            dispatcher.tasks.unfinished.fetch_add(1, Ordering::Relaxed);
            let submit = if name == BULK_TASK { Pool::submit_bulk } else { Pool::submit };
            submit(pool, dispatcher.tasks.clone(), task.expose_provenance());
        }
        None => run(task),
    }
}

extern "C" fn worker_count(dispatcher: &Dispatcher) -> u32 {
    dispatcher.pool.as_ref().map_or(1, |pool| pool.threads() as u32)
}

/// PhysX never deletes a dispatcher that it was lent.
extern "C" fn keep(_: &Dispatcher) {}

fn run(task: *mut PxBaseTask) {
    // SAFETY: PhysX submitted this task once, and keeps it alive until it is released. Its name is a literal.
    unsafe {
        let _span = timeline::is_listening().then(|| zones::span(PxBaseTask_getName(task)));
        PxBaseTask_run_mut(task);
        PxBaseTask_release_mut(task);
    }
}

impl Work for Tasks {
    fn run(self: Arc<Self>, task: usize, _: &Pool) {
        run(std::ptr::with_exposed_provenance_mut(task));
        if let Some(error) = Error::take() {
            self.failure.lock().get_or_insert(error);
        }
        self.unfinished.fetch_sub(1, Ordering::Release);
    }
}
