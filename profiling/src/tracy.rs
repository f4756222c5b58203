//! The timeline's way to Tracy. The client's macros panic when it is not running, so none is used.
#![allow(unsafe_code)]

use std::ffi::CStr;

use parking_lot::Mutex;
use tracy_client::{Client, PlotName, sys};

pub(crate) type Span = Option<tracy_client::Span>;

fn connected() -> Option<Client> {
    Client::running().filter(|_| Client::is_connected())
}

pub(crate) fn start() {
    Client::start();
}

pub(crate) fn is_connected() -> bool {
    Client::is_connected()
}

pub(crate) fn span(name: &str) -> Span {
    connected().map(|client| client.span_alloc(Some(name), name, "", 0, 0))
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

pub(crate) fn frame_mark() {
    // The main frame set is the game's own.
    Client::running().inspect(|client| client.secondary_frame_mark(tracy_client::frame_name!("Rubble step")));
}

pub(crate) fn name_thread(name: &str) {
    Client::running().inspect(|client| client.set_thread_name(name));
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
