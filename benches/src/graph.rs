//! The shape of the step graph with empty jobs, at 60 Hz, beside other schedulers.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ProcessTime;
use rubble_jobs::{Graph, Pool};

use crate::results::Row;
use crate::times::{Times, paced};
use crate::{Bench, Outcome};

const STEPS: usize = 240;

/// The jobs of a step.
pub const JOBS: [&str; 11] =
    ["commands", "physx", "scan", "buckets", "weight", "loads", "settle", "read_back", "impacts", "fracture", "apply"];

/// Each job that waits, by its index, after one that it waits for.
pub const ORDERS: [(usize, usize); 13] =
    [(0, 1), (0, 2), (2, 3), (0, 4), (4, 5), (4, 6), (1, 7), (3, 7), (5, 7), (6, 7), (7, 8), (8, 9), (9, 10)];

/// Runs the graph once.
pub type Scheduler = Box<dyn FnMut()>;

fn job() {
    black_box(());
}

fn ours(threads: usize) -> Outcome<Scheduler> {
    let jobs = JOBS.into_iter().fold(Graph::builder(), |graph, name| graph.job(name, (), |(), _| job()));
    let mut graph =
        ORDERS.into_iter().fold(jobs, |graph, (first, then)| graph.order(JOBS[first], JOBS[then])).build()?;
    let pool = Pool::new(threads)?;
    Ok(Box::new(move || _ = black_box(graph.run(&pool))))
}

/// The calling thread works too, as it does for us. On one thread it is the pool's only one, and wakes nobody.
fn rayon(threads: usize) -> Outcome<Scheduler> {
    let pool = match threads {
        1 => rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread(),
        _ => rayon::ThreadPoolBuilder::new().num_threads(threads - 1),
    };
    let pool = pool.build()?;
    Ok(Box::new(move || {
        job();
        pool.in_place_scope(|scope| {
            scope.spawn(|_| (0..2).for_each(|_| job()));
            scope.spawn(|scope| {
                job();
                scope.spawn(|_| job());
                job();
            });
            job();
        });
        (0..4).for_each(|_| job());
    }))
}

/// The median wall time of a step, and the mean CPU time of the process for one, in microseconds.
fn cost(mut step: Scheduler) -> Outcome<[f64; 2]> {
    (0..STEPS).for_each(|_| step());
    let (mut times, clock) = (Times::default(), ProcessTime::now());
    paced(STEPS, || {
        times.measure(&mut step);
        Ok(())
    })?;
    Ok([times.median_ms() * 1e3, clock.elapsed().as_secs_f64() * 1e6 / STEPS as f64])
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    let own = cost(ours(bench.threads)?)?;
    // A thread that has joined a rayon pool stays in it, so rayon is timed from a thread of its own.
    let threads = bench.threads;
    let rayon = std::thread::spawn(move || rayon(threads).and_then(cost).map_err(|error| error.to_string()));
    let rayon = rayon.join().map_err(|_| "rayon panicked")??;
    let others = [("rayon", Some(rayon)), ("bevy_ecs", crate::peers::bevy(threads).map(cost).transpose()?)];
    for (name, costs) in others.into_iter().filter_map(|(name, costs)| Some((name, costs?))) {
        for ((what, own), other) in ["wall", "CPU"].into_iter().zip(own).zip(costs) {
            let row = Row::new(format!("empty graph: {what} time, against {name}"), own / other, "x");
            bench.note(row.at_most(1.0).detail(format!("{own:.1} us against {other:.1} us")));
        }
    }

    let mut step = ours(bench.threads)?;
    step();
    let clock = ProcessTime::now();
    std::thread::sleep(Duration::from_secs(1));
    bench.note(Row::new("idle workers' use of a core", clock.elapsed().as_secs_f64() * 100.0, "%").at_most(0.1));
    Ok(())
}
