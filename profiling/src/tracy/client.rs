//! Calls into Tracy's client. Its macros panic when it is not running, so none is used.

use std::ffi::CStr;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tracy_client::{Client, PlotName, sys};

use crate::timeline::Source;

pub(crate) type Span = Option<tracy_client::Span>;

/// The crate goes on saying that a client runs after it has been shut down.
static FINISHED: AtomicBool = AtomicBool::new(false);

fn running() -> Option<Client> {
    Client::running().filter(|_| !FINISHED.load(Ordering::Relaxed))
}

fn connected() -> Option<Client> {
    running().filter(|_| Client::is_connected())
}

pub(crate) fn start() {
    Client::start();
}

/// # Safety
/// As for [`super::finish`].
pub(crate) unsafe fn finish() {
    if is_connected() {
        FINISHED.store(true, Ordering::Relaxed);
        // SAFETY: the client runs, and by the caller's promise nothing will call it again.
        unsafe { sys::___tracy_shutdown_profiler() }
    }
}

pub(crate) fn is_connected() -> bool {
    connected().is_some()
}

pub(crate) fn span(name: &str, source: Source) -> Span {
    connected().map(|client| client.span_alloc(None, name, source.file(), source.line(), 0))
}

pub(crate) fn plot(name: &'static str, value: f64) {
    /// Tracy tells plots apart by the addresses of their names.
    static NAMES: Mutex<Vec<(&str, PlotName)>> = Mutex::new(Vec::new());
    if let Some(client) = connected() {
        let mut names = NAMES.lock();
        let at = names.iter().position(|known| known.0 == name).unwrap_or_else(|| {
            names.push((name, PlotName::new_leak(name.to_owned())));
            names.len() - 1
        });
        client.plot(names[at].1, value);
    }
}

pub(crate) fn message(text: &str) {
    connected().inspect(|client| client.message(text, 0));
}

pub(crate) fn main_frame_mark() {
    running().inspect(Client::frame_mark);
}

pub(crate) fn step_frame_mark() {
    running().inspect(|client| client.secondary_frame_mark(tracy_client::frame_name!("Rubble step")));
}

pub(crate) fn name_thread(name: &str) {
    running().inspect(|client| client.set_thread_name(name));
}

pub(crate) fn allocated(pool: &'static CStr, block: *const u8, bytes: usize) {
    if is_connected() {
        // SAFETY: the client is running, the name lives for ever, and the block is only an address to it.
        unsafe { sys::___tracy_emit_memory_alloc_named(block.cast(), bytes, pool.as_ptr()) }
    }
}

pub(crate) fn freed(pool: &'static CStr, block: *const u8) {
    if is_connected() {
        // SAFETY: as above.
        unsafe { sys::___tracy_emit_memory_free_named(block.cast(), pool.as_ptr()) }
    }
}
