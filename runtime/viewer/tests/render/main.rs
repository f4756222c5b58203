//! The viewer, run as a user runs it. Without a graphics adapter or Xvfb, tests say that they were skipped, unless
//! `RUBBLE_REQUIRE_RENDERING` is set.

mod files;
mod support;
#[cfg(target_os = "linux")]
mod window;
