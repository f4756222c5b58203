//! What happens when, told to whoever listens: a connected Tracy, a [`Trace`](crate::Trace), or nobody.
//!
//! With nobody listening, each call here is one test of a flag.

use std::time::Instant;

use crate::trace::{self, Mark};
use crate::tracy;

/// Starts the Tracy client, if it is compiled in and not yet running.
pub fn start() {
    tracy::start();
}

/// Whether anything that is told now will be heard.
#[inline]
pub fn is_listening() -> bool {
    trace::is_on() || tracy::is_connected()
}

/// A stretch of one thread's time. It ends when it is dropped; those of a thread must nest.
#[must_use]
pub struct Span {
    traced: Option<(&'static str, Instant)>,
    _tracy: tracy::Span,
}

/// Begins a span.
#[inline]
pub fn span(name: &'static str) -> Span {
    Span { _tracy: tracy::span(name), traced: trace::is_on().then(|| (name, Instant::now())) }
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if let Some((name, start)) = self.traced {
            trace::note(start, Mark::Span(name, start.elapsed()));
        }
    }
}

/// Adds a point to the plot of this name.
pub fn plot(name: &'static str, value: f64) {
    tracy::plot(name, value);
    if trace::is_on() {
        trace::note(Instant::now(), Mark::Plot(name, value));
    }
}

/// Marks this moment with a text, which is formatted only for a listener.
pub fn message(text: std::fmt::Arguments<'_>) {
    if is_listening() {
        let text = text.to_string();
        tracy::message(&text);
        trace::note(Instant::now(), Mark::Message(text));
    }
}

/// Ends a frame. A trace writes out what it has gathered, so call this outside anything that is timed.
pub fn frame_mark() {
    tracy::frame_mark();
    if trace::is_on() {
        trace::flush();
    }
}

/// Tells Tracy the name that this thread was spawned with.
pub fn name_thread() {
    tracy::name_thread(std::thread::current().name().unwrap_or("unnamed"));
}
