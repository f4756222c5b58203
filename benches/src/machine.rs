//! Says what the benchmarks ran on.

use std::env::consts::{ARCH, OS};
use std::process::Command;

pub fn describe() -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {cores} cores, {ARCH} {OS}", processor().unwrap_or_else(|| "unknown processor".to_owned()))
}

fn processor() -> Option<String> {
    let name = if OS == "macos" {
        String::from_utf8(Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]).output().ok()?.stdout).ok()?
    } else {
        let info = std::fs::read_to_string("/proc/cpuinfo").ok()?;
        info.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.to_owned()
    };
    Some(name.trim().to_owned())
}
