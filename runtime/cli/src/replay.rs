//! `rubble replay`.

use std::path::Path;

use rubble::Replay;

use crate::terminal::{self, Progress};
use crate::{Common, DONE, FAILED, INTERRUPTED, Outcome, profiler};

pub fn run(file: &Path, common: &Common, profiler: &profiler::Options) -> Outcome {
    let mut frames = profiler.begin()?;
    let replay = Replay::load(file)?;
    replay.caveats().iter().for_each(|caveat| terminal::say(&format!("warning: this replay may differ. {caveat}")));
    let mut playback = common.builder()?.play(&replay)?;
    let progress = Progress::new(replay.steps());
    while !terminal::is_interrupted() && playback.step()? {
        progress.note_step(playback.world());
        frames.end();
    }
    drop(progress);
    if terminal::is_interrupted() {
        terminal::say("interrupted");
        return Ok((String::new(), INTERRUPTED));
    }
    let (verdict, status) = match playback.first_difference() {
        None => (format!("all {} steps are as they were recorded", replay.steps()), DONE),
        Some(step) => (format!("step {step}, at {:.2} s, is the first that differs", step as f64 / 60.0), FAILED),
    };
    let report = common.show(&playback.world().report())?;
    if common.json {
        terminal::say(&verdict);
        return Ok((report, status));
    }
    Ok((format!("{report}\n{verdict}\n"), status))
}
