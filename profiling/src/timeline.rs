//! What happens when, told to whoever listens: a connected Tracy, a [`Trace`](crate::Trace), or nobody.
//!
//! With nobody listening, each call here is one test of a flag.

use std::panic::Location;
use std::time::Instant;

use crate::listener::{self, Listener};
use crate::trace::{self, Mark};
use crate::tracy::{self, client};

/// The file and the line that a profiler shows for a span.
pub type Source = &'static Location<'static>;

/// Starts the Tracy client, if it is compiled in and not yet running.
pub fn start() {
    client::start();
}

/// Whether anything that is told now will be heard.
#[inline]
pub fn is_listening() -> bool {
    trace::is_on() || client::is_connected() || listener::current().is_some()
}

/// Whether anybody wants the many short spans inside PhysX's tasks.
#[inline]
pub fn wants_fine_spans() -> bool {
    trace::is_on() || tracy::wants_fine_zones()
}

/// A stretch of one thread's time. It ends when it is dropped; those of a thread must nest.
#[must_use]
pub struct Span {
    traced: Option<(&'static str, Instant)>,
    listener: Option<&'static dyn Listener>,
    _tracy: client::Span,
}

/// Begins a span, whose source is the caller.
#[inline]
#[track_caller]
pub fn span(name: &'static str) -> Span {
    span_at(name, Location::caller())
}

#[inline]
pub(crate) fn span_at(name: &'static str, source: Source) -> Span {
    let listener = listener::current().inspect(|listener| listener.begin_zone(name, source.file(), source.line()));
    Span { listener, _tracy: client::span(name, source), traced: trace::is_on().then(|| (name, Instant::now())) }
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        self.listener.inspect(|listener| listener.end_zone());
        if let Some((name, start)) = self.traced {
            trace::note(start, Mark::Span(name, start.elapsed()));
        }
    }
}

/// Adds a point to the plot of this name.
pub fn plot(name: &'static str, value: f64) {
    client::plot(name, value);
    listener::current().inspect(|listener| listener.plot(name, value));
    if trace::is_on() {
        trace::note(Instant::now(), Mark::Plot(name, value));
    }
}

/// Marks this moment with a text, which is formatted only for a listener.
pub fn message(text: std::fmt::Arguments<'_>) {
    if is_listening() {
        let text = text.to_string();
        client::message(&text);
        listener::current().inspect(|listener| listener.message(&text));
        trace::note(Instant::now(), Mark::Message(text));
    }
}

/// Ends a frame. A trace writes out what it has gathered, so call this outside anything that is timed.
pub fn frame_mark() {
    client::step_frame_mark();
    if trace::is_on() {
        trace::flush();
    }
}

/// Tells Tracy the name that this thread was spawned with.
pub fn name_thread() {
    client::name_thread(std::thread::current().name().unwrap_or("unnamed"));
}
