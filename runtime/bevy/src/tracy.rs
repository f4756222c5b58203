//! Hands the runtime's zones to Bevy's Tracy client. The runtime's own `tracy` feature would start a second one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use rubble::profiling::{Listener, listen};
use tracy_client::{Client, PlotName, Span};

thread_local!(static OPEN: RefCell<Vec<Option<Span>>> = const { RefCell::new(Vec::new()) });

/// Tracy tells plots apart by the addresses of their names.
struct Tracy(Mutex<BTreeMap<&'static str, PlotName>>);

impl Listener for Tracy {
    fn begin_zone(&self, name: &'static str, file: &'static str, line: u32) {
        let span = Client::running().map(|client| client.span_alloc(None, name, file, line, 0));
        OPEN.with_borrow_mut(|open| open.push(span));
    }

    fn end_zone(&self) {
        OPEN.with_borrow_mut(Vec::pop);
    }

    fn plot(&self, name: &'static str, value: f64) {
        if let (Some(client), Ok(mut names)) = (Client::running(), self.0.lock()) {
            client.plot(*names.entry(name).or_insert_with(|| PlotName::new_leak(name.to_owned())), value);
        }
    }

    fn message(&self, text: &str) {
        Client::running().inspect(|client| client.message(text, 0));
    }
}

pub(crate) fn forward_zones() {
    static TRACY: Tracy = Tracy(Mutex::new(BTreeMap::new()));
    listen(&TRACY);
}
