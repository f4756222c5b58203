//! `rubble`: runs scenes and reports on them.
#![forbid(unsafe_code)]

mod plot;
mod summary;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::{Args, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};
use rubble::profiling::{CountingAllocator, Trace};
use rubble::{Error, Eruptions, Scene, Tier, World};

#[global_allocator]
static ALLOCATOR: CountingAllocator<mimalloc::MiMalloc> = CountingAllocator::new(mimalloc::MiMalloc);

const BAD_INPUT: u8 = 2;
const LONGEST_RUN_S: f64 = 1e6;

/// Brings buildings down and keeps what falls.
#[derive(Parser)]
#[command(name = "rubble", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scene and report on it.
    #[command(after_help = "ERUPTIONS=0 turns eruptions off, and ERUPTIONS=log lists each on standard error.")]
    Run(Run),
    /// List the built-in scenes.
    Scenes,
}

#[derive(Args)]
struct Run {
    /// A scene file, or the name of a built-in scene.
    scene: PathBuf,
    /// low, medium or high.
    #[arg(long, default_value = "high")]
    tier: Tier,
    /// Threads that compute, this one included [default: one a performance core, up to 8].
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Simulated time [default: the scene's].
    #[arg(long, value_name = "S", value_parser = parse_seconds, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Replace the scene's seed.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Keep rubble's weight and impacts off the structure, for comparison.
    #[arg(long)]
    no_weight: bool,
    /// Put the report, and nothing else, on standard output.
    #[arg(long)]
    json: bool,
    /// Write every zone, PhysX's too, as Chrome trace JSON.
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw the step times and piece counts, as SVG.
    #[arg(long, value_name = "FILE.svg", value_parser = parse_svg_path)]
    plot: Option<PathBuf>,
}

fn parse_seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=LONGEST_RUN_S).contains(seconds));
    seconds.ok_or_else(|| format!("expected a number from 0 to {LONGEST_RUN_S}"))
}

fn parse_svg_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_svg = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"));
    is_svg.then_some(path).ok_or_else(|| "the plot is SVG, so its name should end in .svg".to_owned())
}

fn unwritten(path: &Path, cause: impl Display) -> Error {
    Error::Internal(format!("could not write {}: {cause}", path.display()))
}

fn create(path: &Path) -> Result<File, Error> {
    File::create(path).map_err(|error| unwritten(path, error))
}

fn main() -> ExitCode {
    let text = match Cli::parse().command {
        Command::Scenes => Ok(Scene::builtins().map(|(name, about)| format!("{name:<18}{about}\n")).collect()),
        Command::Run(options) => run(&options),
    };
    let (message, status) = match text.map(|text| io::stdout().write_all(text.as_bytes())) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        // Whoever closed the pipe has read all that they want.
        Ok(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Ok(Err(error)) => (format!("could not write the output: {error}"), ExitCode::FAILURE),
        Err(error @ (Error::Scene(_) | Error::Input(_))) => (error.to_string(), BAD_INPUT.into()),
        Err(error) => (error.to_string(), ExitCode::FAILURE),
    };
    _ = writeln!(io::stderr(), "error: {message}");
    status
}

fn run(options: &Run) -> Result<String, Error> {
    let scene = Scene::find(&options.scene)?;
    let mut builder = World::builder().tier(options.tier).weight(!options.no_weight).eruptions(Eruptions::from_env()?);
    if let Some(threads) = options.threads {
        builder = builder.threads(threads);
    }
    if let Some(seed) = options.seed {
        builder = builder.seed(seed);
    }
    let mut world = builder.build(&scene)?;

    // Both files are opened first, so that a wrong path does not cost a whole run.
    let mut plot = match &options.plot {
        Some(path) => Some((path, create(path)?, plot::History::default())),
        None => None,
    };
    let trace = match &options.trace {
        Some(path) => Some((path, Trace::start(create(path)?).map_err(|error| unwritten(path, error))?)),
        None => None,
    };

    let steps = (options.seconds.unwrap_or(scene.seconds()) * 60.0).round() as u64;
    let style =
        ProgressStyle::with_template("{bar:32} {percent:>3}%  {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let progress = ProgressBar::new(steps).with_style(style);
    for step in 0..steps {
        let start = Instant::now();
        world.step().inspect_err(|_| progress.abandon())?;
        plot.iter_mut().for_each(|(_, _, history)| history.note(&world, start.elapsed()));
        if step % 6 == 0 && !progress.is_hidden() {
            let (loose, live) = (world.loose_pieces(), world.ledger().live);
            progress.set_message(format!("{:.1} s, {loose} loose, {} frozen", world.seconds(), live - loose));
            progress.set_position(step);
        }
    }
    progress.finish_and_clear();

    let report = world.report();
    if let Some((path, trace)) = trace {
        trace.finish().map_err(|error| unwritten(path, error))?;
    }
    if let Some((path, mut file, history)) = plot {
        let title = format!("{}, {} tier, threads {}", options.scene.display(), report.tier, report.threads);
        let svg = history.svg(&title).map_err(|error| unwritten(path, error))?;
        file.write_all(svg.as_bytes()).map_err(|error| unwritten(path, error))?;
    }
    if options.json {
        serde_json::to_string_pretty(&report)
            .map(|json| json + "\n")
            .map_err(|error| Error::Internal(error.to_string()))
    } else {
        Ok(summary::Summary(&report).to_string())
    }
}
