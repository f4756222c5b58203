//! Messages, progress and Ctrl-C.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use rubble::World;

use crate::INTERRUPTED;

/// Whether there is a progress bar to clear or a file to finish. Until there is, an interrupt ends the process at once.
static UNTIDY: AtomicBool = AtomicBool::new(false);
static STOP: AtomicBool = AtomicBool::new(false);

pub fn watch_for_interrupts() {
    // Without a handler the system ends the process, and files are still written whole or not at all.
    _ = ctrlc::set_handler(|| {
        STOP.store(true, Ordering::SeqCst);
        if !UNTIDY.load(Ordering::SeqCst) {
            say("interrupted");
            std::process::exit(INTERRUPTED.into());
        }
    });
}

/// There is nothing left to tidy.
pub fn let_interrupts_exit() {
    UNTIDY.store(false, Ordering::SeqCst);
}

pub fn is_interrupted() -> bool {
    STOP.load(Ordering::SeqCst)
}

/// Text from a file, with whatever could steer a terminal or spoil XML spelled out.
pub fn plain(text: &str) -> String {
    let steers =
        |letter: char| letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|letter| if steers(letter) { letter.escape_default().collect() } else { String::from(letter) })
        .collect()
}

/// Writes a line on standard error, if anyone is there to read it.
pub fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{}", plain(line));
}

/// A bar that clears itself. Once there is one, the caller must ask [`is_interrupted`].
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(steps: u64) -> Self {
        UNTIDY.store(true, Ordering::SeqCst);
        let style = ProgressStyle::with_template("{bar:32} {percent:>3}%  {msg}");
        Self(ProgressBar::new(steps).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    /// For work that is not counted in a world's steps.
    pub fn show(&self, done: u64, message: &str) {
        self.0.set_position(done);
        self.0.set_message(message.to_owned());
    }

    pub fn note_step(&self, world: &World) {
        self.0.inc(1);
        if world.steps().is_multiple_of(6) && !self.0.is_hidden() {
            let (loose, live) = (world.loose_pieces(), world.ledger().live);
            self.0.set_message(format!("{:.1} s, {loose} loose, {} frozen", world.seconds(), live - loose));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
