//! The promises of the graph and the pool.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use rubble_jobs::{Error, Gathered, Graph, Pool, Resource, Work};
use rubble_profiling::Recorder;

const THREADS: [usize; 3] = [1, 2, 5];

#[test]
fn conflicting_jobs_run_in_the_order_they_were_added() {
    for threads in THREADS {
        let (log, seen) = (Resource::new(Vec::new()), Resource::new(0));
        let mut graph = Graph::builder()
            .job("clear", log.writes(), |log, _| log.clear())
            .job("one", log.writes(), |log, _| log.push(1))
            .job("look", (log.reads(), seen.writes()), |(log, seen), _| *seen = log.len())
            .job("two", log.writes(), |log, _| log.push(2))
            .build()
            .unwrap();
        let pool = Pool::new(threads).unwrap();
        for _ in 0..2000 {
            graph.run(&pool).unwrap();
            assert_eq!((&log.read()[..], *seen.read()), (&[1, 2][..], 1));
        }
    }
}

#[test]
fn readers_run_at_the_same_time() {
    let (data, meeting) = (Resource::new(0), Arc::new(Barrier::new(2)));
    let other = meeting.clone();
    let mut graph = Graph::builder()
        .job("write", data.writes(), |data, _| *data += 1)
        .job("a", data.reads(), move |_, _| _ = meeting.wait())
        .job("b", data.reads(), move |_, _| _ = other.wait())
        .build()
        .unwrap();
    assert!(graph.waits_for("b", "write") && !graph.waits_for("b", "a") && !graph.waits_for("a", "b"));
    assert_eq!(graph.run(&Pool::new(2).unwrap()), Ok(()));
}

#[test]
fn a_cycle_names_its_jobs_and_no_others() {
    let data = Resource::new(0);
    let error = Graph::builder()
        .job("bystander", data.writes(), |_, _| ())
        .job("a", data.writes(), |_, _| ())
        .job("b", data.reads(), |_, _| ())
        .job("c", (), |(), _| ())
        .order("b", "c")
        .order("c", "a")
        .build()
        .err()
        .unwrap();
    assert_eq!(error.to_string(), "these jobs wait for each other in a cycle: b -> c -> a");
}

#[test]
fn bad_declarations_are_errors() {
    let data = Resource::new(0);
    let one = || Graph::builder().job("a", (), |(), _| ());
    assert_eq!(one().job("a", (), |(), _| ()).build().err(), Some(Error::DuplicateJob("a")));
    assert_eq!(one().order("a", "z").build().err(), Some(Error::UnknownJob("z")));
    let twice = one().job("b", (data.reads(), data.writes()), |_, _| ());
    assert_eq!(twice.build().err(), Some(Error::RepeatedResource("b")));
    assert_eq!(Pool::new(0).err(), Some(Error::ThreadCount(0)));
}

#[test]
fn a_panic_reaches_the_caller_and_the_graph_runs_again() {
    for threads in THREADS {
        let (armed, after) = (Resource::new(true), Resource::new(0));
        let mut graph = Graph::builder()
            .job("risky", armed.writes(), |armed, pool| {
                pool.for_each(0..100, |item| assert!(!(*armed && item == 57), "item {item}"));
            })
            .job("after", (armed.reads(), after.writes()), |(_, after), _| *after += 1)
            .build()
            .unwrap();
        let pool = Pool::new(threads).unwrap();
        assert_eq!(graph.run(&pool), Err(Error::Panicked { job: "risky", message: "item 57".into() }));
        assert_eq!(*after.read(), 0);
        *armed.write() = false;
        assert_eq!((graph.run(&pool), *after.read()), (Ok(()), 1));
    }
}

#[test]
fn a_float_reduction_has_the_same_bits_on_any_number_of_threads() {
    let values: Vec<f32> = (1..50_000).map(|i| (i as f32).sin() * 1e3 / i as f32).collect();
    let expected: f32 = values.chunks(300).map(|chunk| chunk.iter().sum::<f32>()).sum();
    for threads in THREADS {
        let (pool, mut sums) = (Pool::new(threads).unwrap(), Gathered::default());
        for _ in 0..50 {
            pool.gather(values.len(), 300, &mut sums, |range, out| out.push(values[range].iter().sum::<f32>()));
            assert_eq!(sums.iter().sum::<f32>().to_bits(), expected.to_bits());
        }
    }
}

#[test]
fn nested_loops_visit_every_item_once() {
    for threads in THREADS {
        let (pool, mut items) = (Pool::new(threads).unwrap(), vec![0; 10_000]);
        pool.for_each_chunk(&mut items, 1000, |outer, run| {
            pool.for_each_chunk(run, 7, |inner, run| {
                run.iter_mut().enumerate().for_each(|(at, item)| *item += outer + inner + at);
            });
        });
        assert!(items.iter().copied().eq(0..10_000));
    }
}

#[test]
fn foreign_tasks_may_submit_more_than_the_queue_holds() {
    struct Tree(AtomicUsize);
    impl Work for Tree {
        fn run(self: Arc<Self>, depth: usize, pool: &Pool) {
            if depth > 0 {
                (0..2).for_each(|_| pool.submit(self.clone(), depth - 1));
            }
            self.0.fetch_add(1, SeqCst);
        }
    }
    for threads in THREADS {
        let (pool, tree) = (Pool::new(threads).unwrap(), Arc::new(Tree(AtomicUsize::new(0))));
        pool.submit(tree.clone(), 14);
        pool.help_until(|| tree.0.load(SeqCst) >= 32_767);
        assert_eq!(tree.0.load(SeqCst), 32_767);
    }
}

#[test]
fn every_job_is_a_zone() {
    let recorder = Recorder::new();
    let mut graph = Graph::builder().recorder(&recorder).job("idle", (), |(), _| ()).build().unwrap();
    let pool = Pool::new(2).unwrap();
    (0..3).for_each(|_| graph.run(&pool).unwrap());
    assert_eq!(recorder.zone("idle").timing().samples, 3);
}

#[test]
fn bulk_tasks_wait_for_the_others() {
    struct Log(std::sync::Mutex<Vec<usize>>);
    impl Work for Log {
        fn run(self: Arc<Self>, item: usize, pool: &Pool) {
            self.0.lock().unwrap().push(item);
            if item == 2 {
                pool.submit(self, 3);
            }
        }
    }
    let (pool, log) = (Pool::new(1).unwrap(), Arc::new(Log(Default::default())));
    [2, 4].into_iter().for_each(|item| pool.submit_bulk(log.clone(), item));
    pool.submit(log.clone(), 1);
    pool.help_until(|| log.0.lock().unwrap().len() == 4);
    assert_eq!(*log.0.lock().unwrap(), [1, 2, 3, 4]);
}

#[test]
fn a_pools_threads_have_ended_when_it_has_been_dropped() {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    static BEGUN: AtomicBool = AtomicBool::new(false);
    static ENDED: AtomicBool = AtomicBool::new(false);
    struct Slow;
    impl rubble_jobs::Work for Slow {
        fn run(self: std::sync::Arc<Self>, _: usize, _: &Pool) {
            BEGUN.store(true, SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(200));
            ENDED.store(true, SeqCst);
        }
    }
    let pool = Pool::new(2).unwrap();
    pool.submit(std::sync::Arc::new(Slow), 0);
    while !BEGUN.load(SeqCst) {
        std::thread::yield_now();
    }
    drop(pool);
    assert!(ENDED.load(SeqCst));
}
