use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};

use crate::Error;
use crate::loops::Board;
use crate::signal::Signal;
use crate::sync::{ArrayQueue, AtomicBool, AtomicUsize};

/// The most threads that a pool may have.
pub const MAX_THREADS: usize = 256;

/// Work submitted while this much is queued runs at once on the submitting thread.
const QUEUE_LENGTH: usize = 4096;

/// A source of tasks for [`Pool::submit`]. One `Arc` serves any number of tasks, so none allocates.
pub trait Work: Send + Sync {
    /// Runs the task that was submitted with `item`. It must not panic: on a worker, that aborts.
    fn run(self: Arc<Self>, item: usize, pool: &Pool);
}

type Task = (Arc<dyn Work>, usize);

/// Threads that run jobs, loops and foreign tasks. Clones share them; dropping the last clone waits for them to end.
#[derive(Clone)]
pub struct Pool {
    pub(crate) shared: Arc<Shared>,
    /// Absent from the workers' own handles, which must not keep the threads alive.
    _threads: Option<Arc<Threads>>,
}

pub(crate) struct Shared {
    threads: usize,
    tasks: ArrayQueue<Task>,
    bulk: ArrayQueue<Task>,
    jobs: ArrayQueue<Task>,
    pub(crate) loops: Board,
    pub(crate) signal: Signal,
    closed: AtomicBool,
    lender: Option<Lender>,
}

/// Runs a function on a thread that is not the pool's own.
type Spawn = Box<dyn Fn(Box<dyn FnOnce() + Send>) + Send + Sync>;

/// Someone else's threads, which help only while the pool is engaged.
struct Lender {
    spawn: Spawn,
    engagements: AtomicUsize,
    /// Helpers that were asked for and have not left.
    helpers: AtomicUsize,
}

/// Keeps a borrowing pool's helpers at hand until it is dropped.
#[must_use]
pub struct Engagement<'a>(&'a Shared);

impl Drop for Engagement<'_> {
    fn drop(&mut self) {
        if let Some(lender) = &self.0.lender {
            lender.engagements.fetch_sub(1, Ordering::Release);
            self.0.signal.notify();
        }
    }
}

struct Threads {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.shared.closed.store(true, Ordering::Release);
        self.shared.signal.notify();
        // A host may unload our code as soon as this returns. A task may hold the last clone, and cannot wait for itself.
        for worker in self.workers.drain(..).filter(|worker| worker.thread().id() != thread::current().id()) {
            _ = worker.join();
        }
    }
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pool").field("threads", &self.threads()).finish()
    }
}

impl Pool {
    fn without_threads(threads: usize, lender: Option<Lender>) -> Result<Self, Error> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::ThreadCount(threads));
        }
        let shared = Arc::new(Shared {
            threads,
            tasks: ArrayQueue::new(QUEUE_LENGTH),
            bulk: ArrayQueue::new(QUEUE_LENGTH),
            jobs: ArrayQueue::new(QUEUE_LENGTH),
            loops: Board::default(),
            signal: Signal::default(),
            closed: AtomicBool::new(false),
            lender,
        });
        Ok(Self { shared, _threads: None })
    }

    /// A pool that starts no thread. While it is [engaged](Self::engage), it asks `spawn` to run `threads - 1` helpers.
    ///
    /// It never waits for a helper to start, so on a busy host the caller does all the work.
    pub fn borrowing(
        threads: usize,
        spawn: impl Fn(Box<dyn FnOnce() + Send>) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let lender = Lender { spawn: Box::new(spawn), engagements: AtomicUsize::new(0), helpers: AtomicUsize::new(0) };
        Self::without_threads(threads, Some(lender))
    }

    /// Calls a borrowing pool's helpers, as a run of a graph does by itself. It does nothing for any other pool.
    pub fn engage(&self) -> Engagement<'_> {
        let engagement = Engagement(&self.shared);
        if let Some(lender) = &self.shared.lender {
            lender.engagements.fetch_add(1, Ordering::Relaxed);
            for _ in lender.helpers.load(Ordering::Relaxed)..self.threads() - 1 {
                lender.helpers.fetch_add(1, Ordering::Relaxed);
                let pool = self.clone();
                (lender.spawn)(Box::new(move || pool.lend_a_hand()));
            }
        }
        engagement
    }

    fn lend_a_hand(&self) {
        let Some(lender) = &self.shared.lender else { return };
        self.serve(true, || lender.engagements.load(Ordering::Acquire) == 0);
        lender.helpers.fetch_sub(1, Ordering::Relaxed);
    }

    /// A pool in which `threads` threads compute, counting the one that calls it.
    pub fn new(threads: usize) -> Result<Self, Error> {
        let handle = Self::without_threads(threads, None)?;
        let mut own = Threads { shared: handle.shared.clone(), workers: Vec::new() };
        for index in 1..threads {
            let handle = handle.clone();
            let worker = thread::Builder::new().name(format!("rubble-{index}")).spawn(move || handle.work());
            own.workers.push(worker.map_err(|error| Error::Threads(error.to_string()))?);
        }
        Ok(Self { _threads: Some(Arc::new(own)), ..handle })
    }

    fn work(&self) {
        rubble_host::hurry_this_thread();
        rubble_profiling::timeline::name_thread();
        let serve = || self.serve(true, || self.shared.closed.load(Ordering::Acquire));
        // Whoever waits for a task that panicked would wait for ever.
        catch_unwind(AssertUnwindSafe(serve)).unwrap_or_else(|_| std::process::abort());
    }

    /// How many threads compute, the caller's included.
    pub fn threads(&self) -> usize {
        self.shared.threads
    }

    /// Queues a short task. Someone must be in [`Self::help_until`], or a pool of one thread never runs it.
    pub fn submit(&self, work: Arc<dyn Work>, item: usize) {
        self.push(&self.shared.tasks, (work, item));
    }

    /// As [`Self::submit`], at a lower priority: for one of many tasks that fill the time beside a serial chain.
    pub fn submit_bulk(&self, work: Arc<dyn Work>, item: usize) {
        self.push(&self.shared.bulk, (work, item));
    }

    /// Runs submitted tasks until `done`, which must turn true only through such a task.
    ///
    /// It starts no job of a graph, so a job that waits here is not held up by a longer one.
    pub fn help_until(&self, done: impl Fn() -> bool) {
        let _alert = self.shared.signal.alert();
        self.serve(false, done);
    }

    pub(crate) fn submit_job(&self, graph: Arc<dyn Work>, job: usize) {
        self.push(&self.shared.jobs, (graph, job));
    }

    fn push(&self, queue: &ArrayQueue<Task>, task: Task) {
        match queue.push(task) {
            Ok(()) => self.shared.signal.notify(),
            Err((work, item)) => work.run(item, self),
        }
    }

    pub(crate) fn serve(&self, jobs_too: bool, done: impl Fn() -> bool) {
        let Shared { tasks, bulk, jobs, loops, signal, .. } = &*self.shared;
        // Jobs come last, so that they fill the stretches in which the tasks have work for only one thread.
        let queues = &[tasks, bulk, jobs][..2 + usize::from(jobs_too)];
        while !done() {
            if let Some((work, item)) = queues.iter().find_map(|queue| queue.pop()) {
                work.run(item, self);
                // That may have been what another thread waits for.
                signal.notify();
            } else if !loops.help() {
                signal.wait(|| done() || queues.iter().any(|queue| !queue.is_empty()) || loops.has_work());
            }
        }
    }
}
