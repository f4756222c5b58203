//! Rubble's benchmarks. Every speed is a ratio to a baseline from the same run, printed beside what was simulated.

mod abuses;
mod chart;
mod collapse;
mod contention;
mod fall;
mod field;
mod graph;
mod growth;
mod import;
mod loads;
mod machine;
mod peers;
mod piles;
mod results;
mod scan;
mod tracy;
mod weapons;
mod weight;

use std::path::PathBuf;

use clap::Parser;
use rubble::profiling::CountingAllocator;
use rubble::{Tier, World, WorldBuilder};
use rubble_unit::{Outcome, stock, times, unit};

use crate::results::{Results, Row};
use crate::unit::Unit;

#[global_allocator]
static ALLOCATOR: CountingAllocator<mimalloc::MiMalloc> = CountingAllocator::new(mimalloc::MiMalloc);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Benchmark {
    /// 30,000 frozen pieces: an idle step, 300 awake over them, memory, allocations, and loading a save.
    Field,
    /// 2,000 pieces poured into a heap.
    Heap,
    /// A block dropped on a settled heap of 10,000.
    Poke,
    /// 12,000 pieces poured on one spot.
    Rain,
    /// The scene office-collapse.
    Office,
    /// The scene tower-80.
    Tower,
    /// Blasts, ploughs and pours in large piles, a charge that takes an office, a hundred houses, and short rays.
    Abuses,
    /// A rocket and a bullet on a house, and a thousand hits on one.
    Weapons,
    /// The load graph of 9,680 members, one of which goes in each step.
    Loads,
    /// The scan for rising pieces, and their bucketing.
    Scan,
    /// The step graph with empty jobs.
    Graph,
    /// A city block of 100,000 members, against one of 10,000.
    Growth,
    /// Preparing a house and a finely divided tower, and adding 10,000 prepared members.
    Import,
    /// The governor, while other threads take the cores.
    Contention,
    /// What a connected Tracy costs the office's collapse. It needs --features rubble-runtime/tracy.
    Tracy,
    /// What comes down in a partial collapse, with rubble's weight and without. It times nothing.
    Weight,
    /// How fast buildings fall, at each tier and with no budget, with plots of their roofs. It times nothing.
    Fall,
}

/// Runs Rubble's benchmarks, and names the tier that this machine holds at 60 Hz.
#[derive(Parser)]
struct Options {
    /// Which to run.
    #[arg(value_enum, default_values = [
        "field", "heap", "poke", "rain", "office", "tower", "abuses", "weapons", "loads", "scan", "graph", "growth", "import", "contention",
    ])]
    benchmarks: Vec<Benchmark>,
    /// Threads that compute, on both sides [default: 1, and one a performance core up to 8].
    #[arg(long, value_delimiter = ',', value_name = "N,..")]
    threads: Vec<usize>,
    /// The tiers to run.
    #[arg(long, value_delimiter = ',', default_value = "low,medium,high")]
    tiers: Vec<Tier>,
    /// The folder for results.json and the plots.
    #[arg(long, default_value = "target/benchmarks")]
    out: PathBuf,
    /// The scene of the weight benchmark: a file, or a built-in one.
    #[arg(long, default_value = "partial-collapse")]
    scene: String,
}

/// One pass over the benchmarks, on one number of threads.
struct Bench<'a> {
    threads: usize,
    tiers: &'a [Tier],
    unit: Unit,
    results: &'a mut Results,
}

impl Bench<'_> {
    fn world(&self, tier: Tier) -> WorldBuilder {
        World::builder().threads(self.threads).tier(tier)
    }

    fn note(&mut self, row: Row) {
        self.results.add(self.threads, row);
    }
}

fn main() -> std::process::ExitCode {
    rubble_host::refuse_huge_pages();
    run(Options::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}

#[allow(unsafe_code)]
fn run(Options { benchmarks, mut threads, tiers, out, scene }: Options) -> Outcome<()> {
    if benchmarks.contains(&Benchmark::Tracy) {
        // SAFETY: no thread has been started yet.
        unsafe { tracy::choose_port() }?;
    }
    std::fs::create_dir_all(&out).map_err(|error| format!("could not make {}: {error}", out.display()))?;
    if threads.is_empty() {
        threads = vec![1, rubble_host::performance_cores().min(8)];
        threads.dedup();
    }
    let mut results = Results::new(machine::describe());
    if !cfg!(feature = "peers") {
        println!("Box3D, Rapier, bevy_ecs and blast-stress-solver are left out: add --features peers");
    }
    // Memory is the whole process's, so it is measured before anything else has taken any.
    if benchmarks.contains(&Benchmark::Field) {
        results.add(threads[0], field::memory(threads[0])?);
    }
    for &threads in &threads {
        let unit = Unit::new(threads)?;
        results.begin(threads, unit.ms);
        let bench = &mut Bench { threads, tiers: &tiers, unit, results: &mut results };
        benchmarks.iter().try_for_each(|benchmark| match benchmark {
            Benchmark::Field => field::run(bench),
            Benchmark::Heap => piles::heap(bench),
            Benchmark::Poke => piles::poke(bench),
            Benchmark::Rain => piles::rain(bench),
            Benchmark::Office => collapse::run(&collapse::OFFICE, bench),
            Benchmark::Tower => collapse::run(&collapse::TOWER, bench),
            Benchmark::Abuses => abuses::run(bench),
            Benchmark::Weapons => weapons::run(bench),
            Benchmark::Loads => loads::run(bench),
            Benchmark::Scan => scan::run(bench),
            Benchmark::Graph => graph::run(bench),
            Benchmark::Growth => growth::run(bench),
            Benchmark::Import => import::run(bench),
            Benchmark::Contention => contention::run(bench),
            Benchmark::Tracy => tracy::run(bench),
            Benchmark::Weight => weight::run(&scene, threads),
            Benchmark::Fall => fall::run(&tiers, threads, &out),
        })?;
    }
    results.conclude(&out)
}
