//! `rubble run`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use rubble::profiling::Trace;
use rubble::{Bake, Error, Tier, World, WorldBuilder};

use crate::output::{self, Deferred, create, ending_in, unwritten};
use crate::terminal::{self, Progress};
use crate::{Common, DONE, INTERRUPTED, ModelFlags, Outcome, check, plot, profiler};

const LONGEST_RUN_S: f64 = 1e6;
const STEPS_PER_KEY: u64 = 2;

#[derive(Args)]
pub struct Options {
    /// A scene file, a .gltf, .glb or .rubble model, or the name of a built-in scene. With --load, it only says when to
    /// stop.
    #[arg(required_unless_present = "load")]
    scene: Option<PathBuf>,
    /// low, medium or high [default: high, or the save's].
    #[arg(long)]
    tier: Option<Tier>,
    /// Simulated time, from the save's if there is one [default: to the scene's end].
    #[arg(long, value_name = "S", value_parser = parse_seconds, allow_negative_numbers = true)]
    #[arg(required_unless_present = "scene")]
    seconds: Option<f64>,
    /// Replace the scene's seed.
    #[arg(long, value_name = "N", conflicts_with = "load")]
    seed: Option<u64>,
    /// Keep rubble's weight and impacts off the structure, for comparison.
    #[arg(long, conflicts_with = "load")]
    no_weight: bool,
    /// Have charges cut the foot of every building after a second.
    #[arg(long, conflicts_with = "load")]
    demolish: bool,
    #[command(flatten)]
    flags: ModelFlags,
    #[command(flatten)]
    common: Common,
    /// Go on from a save.
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Save the world at the end.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write a recording, for `rubble replay`.
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write every zone, PhysX's too, as Chrome trace JSON.
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw the step times and piece counts, as SVG.
    #[arg(long, value_name = "FILE.svg", value_parser = ending_in("svg", "the plot is SVG"))]
    plot: Option<PathBuf>,
    /// Bake the run as an animation with 30 keys a second, for Blender.
    #[arg(long, value_name = "FILE.glb", value_parser = ending_in("glb", "the animation is binary glTF"))]
    export: Option<PathBuf>,
    #[command(flatten)]
    profiler: profiler::Options,
}

pub fn parse_seconds(text: &str) -> Result<f64, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=LONGEST_RUN_S).contains(seconds));
    seconds.ok_or_else(|| format!("expected a number from 0 to {LONGEST_RUN_S}"))
}

impl Options {
    fn check_outputs(&self) -> Result<(), Error> {
        let others = || [&self.record, &self.trace, &self.plot, &self.export].into_iter().flatten();
        // Only a new save may replace the one that was loaded.
        output::check(self.scene.as_deref().as_slice(), self.save.iter().chain(others()))?;
        output::check(self.load.as_deref().as_slice(), others())
    }

    /// The world, and how many steps it is to run.
    fn world(&self) -> Result<(World, u64), Error> {
        let scene =
            self.scene.as_ref().map(|scene| self.flags.find(scene, self.demolish)).transpose()?.unwrap_or_default();
        let builder = self.common.builder()?.weight(!self.no_weight).record(self.record.is_some());
        let builder =
            self.seed.into_iter().fold(self.tier.into_iter().fold(builder, WorldBuilder::tier), WorldBuilder::seed);
        let world = self.load.as_ref().map_or_else(|| builder.build(&scene), |save| builder.load(save))?;
        scene.notes().iter().for_each(|note| terminal::say(&format!("note: {note}")));
        for (building, name) in world.buildings() {
            check::tell(&name, &world.preparation(building)?);
        }
        let seconds = self.seconds.unwrap_or(scene.seconds() - world.seconds());
        Ok((world, (seconds * 60.0).round() as u64))
    }
}

pub fn run(options: &Options) -> Outcome {
    options.check_outputs()?;
    let (mut frames, trace_file) = (options.profiler.begin()?, Deferred::default());
    let trace = match &options.trace {
        Some(path) => Some((path, Trace::start(trace_file.clone()).map_err(|error| unwritten(path, error))?)),
        None => None,
    };
    let (mut world, steps) = options.world()?;
    let progress = Progress::new(steps);
    let mut plot = match &options.plot {
        Some(path) => Some((path, create(path)?, plot::History::default())),
        None => None,
    };
    options.trace.iter().try_for_each(|path| trace_file.create(path))?;
    // A bake that fails is over, and the run goes on.
    let keyed = |bake: Result<Bake, Error>, world: &World| bake.and_then(|mut bake| bake.key(world).map(|()| bake));
    let mut bake = options.export.as_ref().map(|_| keyed(Ok(Bake::new()), &world));
    for step in (1..=steps).take_while(|_| !terminal::is_interrupted()) {
        let start = Instant::now();
        world.step()?;
        plot.iter_mut().for_each(|(_, _, history)| history.note(&world, start.elapsed()));
        if step.is_multiple_of(STEPS_PER_KEY) || step == steps {
            bake = bake.map(|bake| keyed(bake, &world));
        }
        progress.note_step(&world);
        frames.end();
    }
    drop(progress);

    // One file's failure does not cost the others.
    let (report, interrupted, mut written) = (world.report(), terminal::is_interrupted(), Vec::new());
    written.extend(trace.map(|(path, trace)| trace.finish().map_err(|error| unwritten(path, error))));
    written.extend(plot.map(|(path, mut file, history)| {
        let source = options.load.as_ref().or(options.scene.as_ref()).map(|source| source.display().to_string());
        let title = format!("{}, {} tier, threads {}", source.unwrap_or_default(), report.tier, report.threads);
        let svg = history.svg(&terminal::plain(&title)).map_err(|error| unwritten(path, error))?;
        file.write_all(svg.as_bytes()).map_err(|error| unwritten(path, error))
    }));
    if interrupted {
        terminal::say(&format!("interrupted at {:.2} s; nothing was saved or recorded", world.seconds()));
        return Ok((String::new(), INTERRUPTED));
    }
    written.extend(options.save.as_ref().map(|path| world.save(path)));
    written.extend(options.record.as_ref().map(|path| world.replay()?.save(path)));
    written.extend(options.export.as_ref().zip(bake).map(|(path, bake)| bake?.save(path)));
    written.into_iter().collect::<Result<(), _>>()?;
    Ok((options.common.show(&report)?, DONE))
}
