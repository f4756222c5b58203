//! Rubble's benchmarks. Every speed is a ratio to a baseline from the same run, printed beside what was simulated.
#![forbid(unsafe_code)]

mod heap;
mod machine;
mod stock;
mod times;
mod weight;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Benchmark {
    /// 2,000 pieces poured into a heap, beside stock PhysX.
    Heap,
    /// What comes down in a partial collapse, with rubble's weight and without.
    Weight,
}

/// Runs Rubble's benchmarks.
#[derive(Parser)]
struct Options {
    /// Which to run.
    #[arg(value_enum, default_values = ["heap", "weight"])]
    benchmarks: Vec<Benchmark>,
    /// Threads that compute, on both sides.
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// The scene of the weight benchmark: a file, or a built-in one.
    #[arg(long, default_value = "partial-collapse")]
    scene: String,
}

fn main() -> Outcome<()> {
    let Options { benchmarks, threads, scene } = Options::parse();
    println!("{}; threads {threads}", machine::describe());
    benchmarks.into_iter().try_for_each(|benchmark| match benchmark {
        Benchmark::Heap => heap::run(threads),
        Benchmark::Weight => weight::run(&scene, threads),
    })
}
