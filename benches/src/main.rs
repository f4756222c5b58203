//! Rubble's benchmarks. Every speed is a ratio to a baseline from the same run, printed beside what was simulated.
#![forbid(unsafe_code)]

mod heap;
mod machine;
mod stock;
mod times;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Runs Rubble beside stock PhysX.
#[derive(Parser)]
struct Options {
    /// Threads that compute, on both sides.
    #[arg(long, default_value_t = 2)]
    threads: usize,
}

fn main() -> Outcome<()> {
    let Options { threads } = Options::parse();
    println!("{}; threads {threads}", machine::describe());
    heap::run(threads)
}
