//! The step graph in bevy_ecs's parallel executor.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::MultiThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use crate::graph::{JOBS, ORDERS, Scheduler};

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Job(usize);

/// It needs one worker beside the calling thread. Its pool is the process's own, so the first size asked for stays,
/// and there is no scheduler for another.
pub fn scheduler(threads: usize) -> Option<Scheduler> {
    let workers = threads.max(2) - 1;
    if ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(workers).build()).thread_num() != workers {
        println!("  bevy_ecs keeps the threads that it began with: run with --threads {threads} alone to compare");
        return None;
    }
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    schedule.set_executor(MultiThreadedExecutor::new());
    for job in 0..JOBS.len() {
        schedule.add_systems((|| std::hint::black_box(())).in_set(Job(job)));
    }
    for (first, then) in ORDERS {
        schedule.configure_sets(Job(then).after(Job(first)));
    }
    Some(Box::new(move || schedule.run(&mut world)))
}
