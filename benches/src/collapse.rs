//! Buildings coming down, at each tier.

use rubble::{Event, Report, Scene, Tier, World};

use crate::abuses::LONGEST;
use crate::fall::Fall;
use crate::results::{Collapse, Row};
use crate::times::{Times, percentile, steps};
use crate::unit::{SLICE_STEPS, Timed};
use crate::{Bench, Outcome};

/// A collapse is taken to last this long after its last detach, or after most of its breaks.
const AFTERMATH_S: f64 = 3.0;

const MOST_BREAKS: f64 = 0.95;

/// A built-in scene and its targets. Those by tier run from low to high.
pub struct Case {
    scene: &'static str,
    p95_r: [f64; 3],
    fall_s: f64,
    pieces: [f64; 3],
    down_percent: Option<f64>,
    rubble_percent: f64,
    speed_up: Option<f64>,
}

pub const OFFICE: Case = Case {
    scene: "office-collapse",
    p95_r: [0.5, 1.0, 1.5],
    fall_s: 4.2,
    pieces: [5_000.0, 7_500.0, 12_000.0],
    down_percent: None,
    rubble_percent: 90.0,
    speed_up: None,
};

pub const TOWER: Case = Case {
    scene: "tower-80",
    p95_r: [0.75, 1.25, 2.0],
    fall_s: 10.0,
    pieces: [10_000.0, 16_000.0, 25_000.0],
    down_percent: Some(90.0),
    rubble_percent: 80.0,
    speed_up: Some(1.7),
};

/// The steps in which things happened.
#[derive(Default)]
struct Course {
    fall: Fall,
    last_detach: usize,
    breaks: Vec<f64>,
}

impl Course {
    fn note(&mut self, world: &World) {
        let step = world.steps() as usize - 1;
        self.fall.note(world);
        for event in world.events() {
            match event {
                Event::Detach { .. } => self.last_detach = step,
                Event::Dust { .. } => self.breaks.push(step as f64),
                _ => {}
            }
        }
    }
}

pub fn run(case: &Case, bench: &mut Bench<'_>) -> Outcome<()> {
    let scene = Scene::find(case.scene)?;
    for &tier in bench.tiers {
        let (mut world, mut course) = (bench.world(tier).build(&scene)?, Course::default());
        // A twin on one thread takes turns with it: two runs, one after the other, would meet different machines.
        let paired = case.speed_up.is_some() && bench.threads > 1;
        let mut twin = paired.then(|| bench.world(tier).threads(1).build(&scene)).transpose()?;
        let mut alone_s = 0.0;
        let timed = bench.unit.time(&mut world, steps(scene.seconds()), |world| {
            course.note(world);
            if let Some(twin) = twin.as_mut().filter(|_| (world.steps() as usize).is_multiple_of(SLICE_STEPS)) {
                alone_s += Times::of(twin, SLICE_STEPS)?.total_s();
            }
            Ok(())
        })?;
        judge(case, tier, &timed, &course, &world.report(), bench);
        if let Some(twin) = twin {
            let (name, total_s) =
                (format!("{}, {}: faster than one thread", case.scene, tier.name), timed.times.total_s());
            let detail = format!("{total_s:.1} s against {alone_s:.1} s, with the hash {:016x}", twin.state_hash());
            bench.note(Row::new(name, alone_s / total_s, "x").at_least(case.speed_up).detail(detail));
        }
    }
    Ok(())
}

fn judge(case: &Case, tier: Tier, timed: &Timed, course: &Course, report: &Report, bench: &mut Bench<'_>) {
    let level = Tier::ALL.iter().position(|&known| known == tier).unwrap_or(0);
    let (Timed { times, steps_r }, threads) = (timed, bench.threads);
    let row = |what: &str, value: f64, unit| Row::new(format!("{}, {}: {what}", case.scene, tier.name), value, unit);

    // A tower can detach all at once and go on breaking for long after, so the worse of two windows counts.
    let ends = [course.last_detach, percentile(&course.breaks, MOST_BREAKS) as usize]
        .map(|last| (last + steps(AFTERMATH_S)).min(times.steps_ms.len()));
    let p95 = |values: &[f64]| ends.map(|end| percentile(&values[course.fall.first_step()..end], 0.95));
    let ([by_detach, by_breaks], [detach_s, breaks_s]) = (p95(steps_r), ends.map(|end| end as f64 / 60.0));
    let p95_ms = percentile(&p95(&times.steps_ms), 1.0);
    bench.note(row("p95", by_detach.max(by_breaks), "R").at_most(case.p95_r[level]).detail(format!(
        "{p95_ms:.1} ms; {by_detach:.2} R up to {detach_s:.1} s (detaches), {by_breaks:.2} R up to {breaks_s:.1} s (breaks)"
    )));
    let longest = row("longest step", percentile(steps_r, 1.0), "R").at_most(LONGEST * case.p95_r[level]);
    bench.note(longest.detail(format!(
        "{:.1} ms; all steps {:.1} s",
        percentile(&times.steps_ms, 1.0),
        times.total_s()
    )));
    // On one thread a job's time is its CPU time. More threads do the same work, and their share cannot be told apart.
    if threads == 1 {
        let physx_ms = report.jobs_ms.get("physx").map_or(0.0, |job| job.total) - report.contact_reading_ms.total;
        let own = 1.0 - physx_ms / report.step_ms.total;
        bench.note(row("our jobs' CPU time", 100.0 * own, "%"));
    }

    let Report { members, mass_kg, pieces, ledger, state_hash, .. } = report;
    let down = row("members down", 100.0 * members.detached as f64 / members.total as f64, "%");
    bench.note(down.at_least(case.down_percent).detail(format!("highest piece at {:.0} m", pieces.top_m)));
    let [fall_s, free_fall_s] = course.fall.nine_tenths_s().map(f64::from);
    let fall = row("nine tenths of the fall", fall_s, "s").at_most(case.fall_s);
    bench.note(fall.detail(format!("free fall takes {free_fall_s:.1} s")));
    bench.note(row("mass left as rubble", 100.0 * mass_kg.live / mass_kg.created, "%").at_least(case.rubble_percent));
    bench.note(row("pieces", ledger.live as f64, "").at_least(case.pieces[level]).detail(format!(
        "{} loose, {} lost, {} retired; at most {} awake; hash {state_hash}",
        pieces.loose, ledger.lost, ledger.retired, pieces.peak_awake
    )));

    bench.results.collapses.push(Collapse {
        scene: case.scene,
        tier: tier.name,
        threads,
        p95_ms,
        total_s: times.total_s(),
    });
}
