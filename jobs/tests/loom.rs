//! Every interleaving of the scheduler on two threads: `RUSTFLAGS="--cfg loom" cargo test -p rubble-jobs --test loom`.
//!
//! A lost wake-up shows as a deadlock, and a missing ordering as a race on a cell.
#![cfg(loom)]
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering;

use loom::cell::UnsafeCell;
use loom::sync::atomic::AtomicUsize;
use rubble_jobs::{Graph, Pool, Resource, Work};

#[derive(Default)]
struct Counter(UnsafeCell<u32>);

// SAFETY: loom fails the test if two uses are not ordered.
unsafe impl Sync for Counter {}

impl Counter {
    fn add(&self) -> u32 {
        // SAFETY: as above.
        self.0.with_mut(|count| unsafe {
            *count += 1;
            *count
        })
    }
}

fn model(test: fn(&Pool)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(3);
    model.check(move || test(&Pool::borrowing(2, |helper| _ = loom::thread::spawn(helper)).unwrap()));
}

#[test]
fn a_loop_runs_each_item_once_and_outlives_its_helpers() {
    model(|pool| {
        let (_helpers, counters) = (pool.engage(), [Counter::default(), Counter::default()]);
        pool.for_each(counters.iter(), |counter| _ = counter.add());
        assert_eq!(counters.each_ref().map(Counter::add), [2, 2]);
    });
}

#[test]
fn a_job_sees_what_those_before_it_did() {
    model(|pool| {
        let [left, right] = [(); 2].map(|()| Resource::new(Counter::default()));
        let mut graph = Graph::builder()
            .job("left", left.writes(), |left, _| _ = left.add())
            .job("right", right.writes(), |right, _| _ = right.add())
            .job("both", (left.writes(), right.writes()), |(left, right), _| _ = (left.add(), right.add()))
            .build()
            .unwrap();
        graph.run(pool).unwrap();
        assert_eq!([left.read().add(), right.read().add()], [3, 3]);
    });
}

#[derive(Default)]
struct Tasks([Counter; 2], AtomicUsize);

impl Work for Tasks {
    fn run(self: Arc<Self>, item: usize, _: &Pool) {
        self.0[item].add();
        self.1.fetch_add(1, Ordering::Release);
    }
}

#[test]
fn whoever_waits_for_foreign_tasks_is_woken_by_the_last() {
    model(|pool| {
        let (_helpers, tasks) = (pool.engage(), Arc::new(Tasks::default()));
        (0..2).for_each(|item| pool.submit(tasks.clone(), item));
        pool.help_until(|| tasks.1.load(Ordering::Acquire) == 2);
        assert_eq!(tasks.0.each_ref().map(Counter::add), [2, 2]);
    });
}
