//! The flags that make a run easy to capture in Tracy.

use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use rubble::profiling::tracy;
use rubble::{Error, STEP_S};

use crate::terminal;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Detail {
    /// Every single allocation.
    Allocations,
    /// The zones inside PhysX's tasks.
    Physx,
}

#[derive(Args)]
pub struct Options {
    /// Start only once Tracy has connected. The tool must be built with `--features tracy`.
    #[arg(long)]
    wait_for_tracy: bool,
    /// Show Tracy more, which slows each step.
    #[arg(long, value_name = "WHAT,..", value_delimiter = ',', ignore_case = true)]
    tracy_detail: Vec<Detail>,
    /// Take 60 steps a second, as a game would.
    #[arg(long)]
    realtime: bool,
}

impl Options {
    /// Call it before anything that the profiler is to see.
    pub fn begin(&self) -> Result<Frames, Error> {
        if !tracy::start() && (self.wait_for_tracy || !self.tracy_detail.is_empty()) {
            return Err(Error::Input("this build has no Tracy in it: build it with `--features tracy`".to_owned()));
        }
        tracy::show_allocations(self.tracy_detail.contains(&Detail::Allocations));
        tracy::show_physx_zones(self.tracy_detail.contains(&Detail::Physx));
        if self.wait_for_tracy {
            let port = std::env::var("TRACY_PORT").unwrap_or_else(|_| "8086, or the next that is free".to_owned());
            terminal::say(&format!("waiting for Tracy 0.15 on 127.0.0.1, port {port}"));
            while !tracy::is_connected() {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        Ok(Frames::new(self.realtime))
    }
}

/// Makes each step a frame.
pub struct Frames {
    is_paced: bool,
    ended: Option<Instant>,
}

impl Frames {
    pub fn new(is_paced: bool) -> Self {
        Self { is_paced, ended: None }
    }

    /// Ends a frame, when it is due if frames are paced. Those after a late one do not hurry.
    pub fn end(&mut self) {
        if self.is_paced {
            let now = Instant::now();
            let due = self.ended.map_or(now, |ended| now.max(ended + Duration::from_secs_f32(STEP_S)));
            std::thread::sleep(due - now);
            self.ended = Some(due);
        }
        tracy::mark_frame();
    }
}

/// Hands Tracy what it has yet to get. It is the last thing that the tool does.
#[allow(unsafe_code)]
pub fn flush() {
    terminal::let_interrupts_exit();
    // SAFETY: the command has returned, so its worlds and their threads are gone. The only other thread waits for Ctrl-C.
    unsafe { tracy::finish() }
}
