//! `rubble`: runs, checks and replays scenes, cooks models, and times the machine.

mod bench;
mod check;
mod cook;
mod output;
mod plot;
mod profiler;
mod replay;
mod run;
mod summary;
mod terminal;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use rubble::profiling::CountingAllocator;
use rubble::{Error, Eruptions, Report, Scene, SceneOptions, World, WorldBuilder};

#[global_allocator]
static ALLOCATOR: CountingAllocator<mimalloc::MiMalloc> = CountingAllocator::new(mimalloc::MiMalloc);

const DONE: u8 = 0;
const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INTERRUPTED: u8 = 130;

/// What a command has to print, and its exit status.
type Outcome = Result<(String, u8), Error>;

/// Brings buildings down and keeps what falls.
#[derive(Parser)]
#[command(name = "rubble", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scene or a model, and report on it.
    #[command(after_help = "ERUPTIONS=0 turns eruptions off, and ERUPTIONS=log lists each on standard error.")]
    Run(Box<run::Options>),
    /// Say whether each building of a scene or a model stands, what is wrong with it, and what was made of its meshes.
    #[command(after_help = "The exit status is 1 if a building does not stand.")]
    Check {
        /// A scene file, a .gltf, .glb or .rubble model, or the name of a built-in scene.
        scene: PathBuf,
        #[command(flatten)]
        flags: ModelFlags,
    },
    /// Cut a model into members ahead of time, and write them as a file that a game adds without the importer.
    Cook(cook::Options),
    /// Run a recording again, and name the first step that differs.
    #[command(after_help = "The exit status is 1 if a step differs.")]
    Replay {
        /// A file from `rubble run --record`.
        file: PathBuf,
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        profiler: profiler::Options,
    },
    /// Time a collapse at each tier for about a minute, and name the tier that this machine holds at 60 Hz.
    Bench(bench::Options),
    /// List the built-in scenes.
    Scenes,
}

#[derive(Args)]
struct ModelFlags {
    /// For a model: metres to one of its units [default: 1].
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    scale: Option<f32>,
    /// For a model: make shells of its solid blocks, with walls of this many metres [0.25 if left out].
    #[arg(long, value_name = "M", num_args = 0..=1, default_missing_value = "0.25", allow_negative_numbers = true)]
    hollow: Option<f32>,
    /// For a model: what its parts are made of where their materials' names do not say [default: concrete].
    #[arg(long, value_name = "NAME")]
    material: Option<String>,
}

impl ModelFlags {
    fn find(&self, scene: &Path, demolish: bool) -> Result<Scene, Error> {
        let mut options = SceneOptions::default();
        (options.scale, options.hollow_m, options.demolish) = (self.scale, self.hollow, demolish);
        options.material.clone_from(&self.material);
        Ok(Scene::find_with(scene, &options)?)
    }
}

#[derive(Args)]
struct Common {
    /// Threads that compute, this one included [default: one a performance core, up to 8].
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Put the report, and nothing else, on standard output.
    #[arg(long)]
    json: bool,
}

impl Common {
    fn builder(&self) -> Result<WorldBuilder, Error> {
        Ok(self.threads.into_iter().fold(World::builder().eruptions(Eruptions::from_env()?), WorldBuilder::threads))
    }

    fn show(&self, report: &Report) -> Result<String, Error> {
        if !self.json {
            return Ok(summary::Summary(report).to_string());
        }
        json(report)
    }
}

fn json(report: &impl serde::Serialize) -> Result<String, Error> {
    serde_json::to_string_pretty(report).map(|json| json + "\n").map_err(|error| Error::Internal(error.to_string()))
}

/// Prints an error, and gives its exit status.
fn complain(error: &Error) -> u8 {
    error.to_string().lines().for_each(|fault| terminal::say(&format!("error: {fault}")));
    if error.is_bad_input() { BAD_INPUT } else { FAILED }
}

fn main() -> ExitCode {
    rubble_host::refuse_huge_pages();
    let command = Cli::parse().command;
    terminal::watch_for_interrupts();
    let outcome = match command {
        Command::Run(options) => run::run(&options),
        Command::Check { scene, flags } => flags.find(&scene, false).and_then(|scene| check::run(&scene)),
        Command::Cook(options) => cook::run(options),
        Command::Replay { file, common, profiler } => replay::run(&file, &common, &profiler),
        Command::Bench(options) => bench::run(&options),
        Command::Scenes => Ok((Scene::builtins().map(|(name, about)| format!("{name:<18}{about}\n")).collect(), DONE)),
    };
    let printed = outcome.and_then(|(text, status)| {
        let mut out = io::stdout();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            // Whoever closed the pipe has read all that they want.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::Write(format!("could not write the output: {error}")))
            }
            _ => Ok(status),
        }
    });
    let status = printed.unwrap_or_else(|error| complain(&error));
    profiler::flush();
    ExitCode::from(status)
}
