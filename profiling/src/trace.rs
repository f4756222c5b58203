//! Writes the timeline as Chrome trace JSON.

use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Thread, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;

static ON: AtomicBool = AtomicBool::new(false);
static CAPTURE: Mutex<Option<Capture>> = Mutex::new(None);

pub(crate) enum Mark {
    Thread(Thread),
    Span(&'static str, Duration),
    Plot(&'static str, f64),
    Message(String),
}

struct Capture {
    out: BufWriter<Box<dyn Write + Send>>,
    start: Instant,
    threads: Vec<ThreadId>,
    /// Each with its time and its index in `threads`.
    marks: Vec<(Instant, usize, Mark)>,
    written: io::Result<()>,
}

/// Records the zones, plots and messages of every world in the process, for Perfetto or `chrome://tracing`.
///
/// They are written out after each step, so memory stays flat. Dropping it ends the file, and loses any error.
#[derive(Debug)]
#[must_use]
pub struct Trace {
    finished: bool,
}

impl Trace {
    /// Starts writing to `out`. It fails if the process is already recording.
    pub fn start(out: impl Write + Send + 'static) -> io::Result<Self> {
        let mut capture = CAPTURE.lock();
        if capture.is_some() {
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, "a trace is already being recorded"));
        }
        let mut out = BufWriter::new(Box::new(out) as Box<dyn Write + Send>);
        write!(out, r#"{{"traceEvents":[{{"ph":"M","pid":1,"name":"process_name","args":{{"name":"Rubble"}}}}"#)?;
        *capture =
            Some(Capture { out, start: Instant::now(), threads: Vec::new(), marks: Vec::new(), written: Ok(()) });
        ON.store(true, Ordering::Relaxed);
        Ok(Self { finished: false })
    }

    /// Ends the file, and returns the first error in writing it.
    pub fn finish(mut self) -> io::Result<()> {
        self.finished = true;
        end()
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        if !self.finished {
            _ = end();
        }
    }
}

fn end() -> io::Result<()> {
    ON.store(false, Ordering::Relaxed);
    let Some(mut capture) = CAPTURE.lock().take() else { return Ok(()) };
    capture.flush();
    capture.written?;
    writeln!(capture.out, "]}}")?;
    capture.out.flush()
}

#[inline]
pub(crate) fn is_on() -> bool {
    ON.load(Ordering::Relaxed)
}

pub(crate) fn note(at: Instant, mark: Mark) {
    let thread = std::thread::current();
    if let Some(Capture { threads, marks, .. }) = &mut *CAPTURE.lock() {
        let index = threads.iter().position(|&id| id == thread.id()).unwrap_or_else(|| {
            threads.push(thread.id());
            marks.push((at, threads.len() - 1, Mark::Thread(thread)));
            threads.len() - 1
        });
        marks.push((at, index, mark));
    }
}

pub(crate) fn flush() {
    CAPTURE.lock().iter_mut().for_each(Capture::flush);
}

impl Capture {
    fn flush(&mut self) {
        for (at, thread, mark) in self.marks.drain(..) {
            if self.written.is_ok() {
                self.written = write_mark(&mut self.out, at.saturating_duration_since(self.start), thread, mark);
            }
        }
    }
}

fn write_mark(out: &mut impl Write, at: Duration, thread: usize, mark: Mark) -> io::Result<()> {
    let (micros, text) = (|time: Duration| time.as_secs_f64() * 1e6, |text: &str| Value::from(text));
    write!(out, ",\n{{\"pid\":1,\"tid\":{},\"ts\":{:.3},", thread + 1, micros(at))?;
    match mark {
        Mark::Thread(thread) => {
            let name = text(thread.name().unwrap_or("unnamed"));
            write!(out, r#""ph":"M","name":"thread_name","args":{{"name":{name}}}}}"#)
        }
        Mark::Span(name, length) => write!(out, r#""ph":"X","name":{},"dur":{:.3}}}"#, text(name), micros(length)),
        Mark::Plot(name, value) => {
            write!(out, r#""ph":"C","name":{},"args":{{"value":{}}}}}"#, text(name), Value::from(value))
        }
        Mark::Message(message) => write!(out, r#""ph":"i","s":"p","name":{}}}"#, text(&message)),
    }
}
