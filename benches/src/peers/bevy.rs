//! The step graph in bevy_ecs's executors.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::MultiThreadedExecutor;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use crate::graph::{JOBS, ORDERS, Scheduler};

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Job(usize);

/// On one thread it is Bevy's single-threaded executor. On more the calling thread works too, and since the pool is the
/// process's own, the first size asked for stays and there is no scheduler for another.
pub fn scheduler(threads: usize) -> Option<Scheduler> {
    let (mut world, mut schedule, workers) = (World::new(), Schedule::default(), threads - 1);
    if workers == 0 {
        schedule.set_executor(SingleThreadedExecutor::new());
    } else if ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(workers).build()).thread_num()
        == workers
    {
        schedule.set_executor(MultiThreadedExecutor::new());
    } else {
        println!("  bevy_ecs keeps the threads that it began with: run with --threads {threads} alone to compare");
        return None;
    }
    for job in 0..JOBS.len() {
        schedule.add_systems((|| std::hint::black_box(())).in_set(Job(job)));
    }
    for (first, then) in ORDERS {
        schedule.configure_sets(Job(then).after(Job(first)));
    }
    Some(Box::new(move || schedule.run(&mut world)))
}
