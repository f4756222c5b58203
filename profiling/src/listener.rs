//! The timeline's way to a profiler of the game's own.

use std::sync::OnceLock;

/// A profiler that the game already has, such as its engine's Tracy client. It is called on any thread, and must not panic.
pub trait Listener: Sync {
    /// A zone begins on this thread. A thread's zones nest.
    fn begin_zone(&self, name: &'static str, file: &'static str, line: u32);

    /// The zone that this thread began last has ended.
    fn end_zone(&self);

    /// A point of the plot of this name.
    fn plot(&self, _name: &'static str, _value: f64) {}

    /// A line of text, such as a change of tier.
    fn message(&self, _text: &str) {}
}

static LISTENER: OnceLock<&'static dyn Listener> = OnceLock::new();

/// Sends the zones, plots and messages of every world to `listener` from now on. False if the process has one already.
pub fn listen(listener: &'static dyn Listener) -> bool {
    LISTENER.set(listener).is_ok()
}

#[inline]
pub(crate) fn current() -> Option<&'static dyn Listener> {
    LISTENER.get().copied()
}
