//! The governor on a machine whose cores are taken, and then given back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rubble::{Governor, STEP_S, Scene, Tier, World};

use crate::results::Row;
use crate::times::{Times, percentile, steps};
use crate::{Bench, Outcome};

/// Threads that spin for each core of the machine, and for how much of the simulated time.
const HOGS_PER_CORE: usize = 2;
const CROWDED_S: f64 = 12.0;

/// Times the first steps of a world while every core is fought over.
fn crowded(world: &mut World) -> Outcome<Times> {
    let over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..HOGS_PER_CORE * std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while !over.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let times = Times::of(world, steps(CROWDED_S));
        over.store(true, Ordering::Relaxed);
        times
    })
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    let scene = Scene::find("tower-80")?;
    for governed in [false, true] {
        let mut world = bench.world(Tier::HIGH).build(&scene)?;
        world.govern(governed.then(|| Governor::new(Duration::from_secs_f32(STEP_S))))?;
        let times = crowded(&mut world)?;
        Times::of(&mut world, steps(scene.seconds() - CROWDED_S))?;
        let (report, name) = (world.report(), if governed { "governed" } else { "high" });
        let changes =
            report.tier_changes.iter().map(|to| format!("; {} at {:.1} s", to.tier.name, to.step as f64 / 60.0));
        bench.note(Row::new(format!("crowded tower, {name}: mean step"), times.mean_ms() / bench.unit.ms, "R").detail(
            format!(
                "p95 {:.1} ms; {} down, {} pieces, {} retired{}",
                percentile(&times.steps_ms, 0.95),
                report.members.detached,
                report.ledger.live,
                report.ledger.retired,
                changes.collect::<String>()
            ),
        ));
    }
    Ok(())
}
