//! `rubble bench`: the same collapse at each tier, in rounds.

mod findings;
mod table;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use rubble::{Error, STEP_S, Scene, Tier};

use self::findings::{Findings, Heat, Round, Trial};
use crate::output::{self, create, ending_in, unwritten};
use crate::profiler::Frames;
use crate::terminal::{self, Progress};
use crate::{Common, DONE, INTERRUPTED, ModelFlags, Outcome, json};

const BRIEF_S: f64 = 60.0;
const SUSTAINED_S: f64 = 600.0;
/// A sustained round simulates no more of its scene, so that there are many rounds.
const LONGEST_TRIAL_S: f64 = 20.0;
/// A tier is given up once it has taken this many times as long as it simulates, and at least a few seconds.
const PATIENCE: f64 = 2.0;
const LEAST_PATIENCE_S: f64 = 10.0;

#[derive(Args)]
pub struct Options {
    /// A scene file, a .gltf, .glb or .rubble model, or the name of a built-in scene.
    #[arg(default_value = "office-collapse")]
    scene: PathBuf,
    /// Run flat out for ten minutes, and chart how the machine slows as it heats.
    #[arg(long)]
    sustained: bool,
    /// How long to run [default: 60, or 600 if sustained].
    #[arg(long, value_name = "S", value_parser = crate::run::parse_seconds, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// The time that a step may take [default: a whole frame at 60 Hz].
    #[arg(long, value_name = "MS", value_parser = parse_budget, allow_negative_numbers = true)]
    budget_ms: Option<f64>,
    /// Change a field of every tier, or a rule, such as awake_pieces=600. It can be given many times.
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    set: Vec<(String, f64)>,
    /// Have charges cut the foot of every building after a second.
    #[arg(long)]
    demolish: bool,
    /// Draw the sustained run, as SVG.
    #[arg(long, value_name = "FILE.svg", requires = "sustained", value_parser = ending_in("svg", "the plot is SVG"))]
    plot: Option<PathBuf>,
    #[command(flatten)]
    flags: ModelFlags,
    #[command(flatten)]
    common: Common,
}

fn parse_budget(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|ms| (1e-6..=1e6).contains(ms))
        .ok_or("expected a number of milliseconds above zero")
}

fn parse_setting(text: &str) -> Result<(String, f64), &'static str> {
    let setting =
        text.split_once('=').and_then(|(name, value)| Some((name.trim().to_owned(), value.trim().parse().ok()?)));
    setting.ok_or("expected a name and a number, such as awake_pieces=600")
}

struct Bench<'a> {
    options: &'a Options,
    scene: Scene,
    budget_ms: f64,
    /// The simulated length of each trial.
    trial_s: f64,
    start: Instant,
    progress: Progress,
}

impl Bench<'_> {
    fn trial(&self, tier: Tier) -> Result<Trial, Error> {
        let Options { common, set, sustained, .. } = self.options;
        let builder =
            set.iter().try_fold(common.builder()?.tier(tier), |own, (name, value)| own.setting(name, *value))?;
        let (mut world, mut frames) = (builder.build(&self.scene)?, Frames::new(!sustained));
        let (began, steps, mut busy_ms) = (Instant::now(), ((self.trial_s * 60.0).round() as u64).max(1), Vec::new());
        let is_hopeless = || began.elapsed().as_secs_f64() > LEAST_PATIENCE_S.max(PATIENCE * self.trial_s);
        while world.steps() < steps && !terminal::is_interrupted() && !is_hopeless() {
            let start = Instant::now();
            world.step()?;
            busy_ms.extend((world.loose_pieces() > 0).then(|| start.elapsed().as_secs_f64() * 1e3));
            if world.steps() % 60 == 1 {
                self.progress.show(self.start.elapsed().as_secs(), tier.name);
            }
            frames.end();
        }
        Ok(Trial::new(world.report(), busy_ms, self.budget_ms, world.steps() == steps))
    }

    fn round(&self) -> Result<Round, Error> {
        let tiers = Tier::ALL.into_iter().map(|tier| self.trial(tier)).collect::<Result<_, _>>()?;
        Ok(Round { tiers, ended_s: self.start.elapsed().as_secs_f64(), heat: Heat::now() })
    }
}

pub fn run(options: &Options) -> Outcome {
    output::check(&[&options.scene], &options.plot)?;
    let scene = options.flags.find(&options.scene, options.demolish)?;
    let seconds = options.seconds.unwrap_or(if options.sustained { SUSTAINED_S } else { BRIEF_S });
    let longest_s = if options.sustained { scene.seconds().min(LONGEST_TRIAL_S) } else { scene.seconds() };
    let bench = Bench {
        options,
        scene,
        budget_ms: options.budget_ms.unwrap_or(f64::from(STEP_S) * 1e3),
        trial_s: longest_s.min(seconds / Tier::ALL.len() as f64),
        start: Instant::now(),
        progress: Progress::new(seconds.ceil() as u64),
    };
    let mut rounds = vec![bench.round()?];
    let moved = rounds[0].tiers.iter().any(|trial| trial.busy_steps > 0);
    while moved && options.sustained && bench.start.elapsed().as_secs_f64() < seconds && !terminal::is_interrupted() {
        rounds.push(bench.round()?);
    }
    let Bench { budget_ms, trial_s, progress, .. } = bench;
    drop(progress);
    if terminal::is_interrupted() {
        terminal::say("interrupted");
        rounds.pop();
    }
    if rounds.is_empty() {
        return Ok((String::new(), INTERRUPTED));
    }
    if !moved {
        let hint = "add --demolish, or run for longer";
        return Err(Error::Input(format!(
            "nothing moves in the first {trial_s:.1} s, so there is nothing to time: {hint}"
        )));
    }
    let findings = Findings::new(options.scene.display().to_string(), options.sustained, budget_ms, rounds);
    let text = if options.common.json { json(&findings)? } else { findings.to_string() };
    // A plot that cannot be written does not cost the ten minutes.
    let plotted = options.plot.iter().try_for_each(|path| {
        let svg = findings.svg().map_err(|error| unwritten(path, error))?;
        create(path)?.write_all(svg.as_bytes()).map_err(|error| unwritten(path, error))
    });
    let status = plotted.map_or_else(|error| crate::complain(&error), |()| DONE);
    Ok((text, if terminal::is_interrupted() { INTERRUPTED } else { status }))
}
