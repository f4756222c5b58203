use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use rubble_profiling::timeline::Source;
use rubble_profiling::{Recorder, Zone};

use crate::plan::{Declared, plan};
use crate::sync::AtomicUsize;
use crate::{Access, Error, Pool, Work};

type Body = Box<dyn FnMut(&Pool) + Send>;

/// Collects jobs for a [`Graph`].
#[derive(Default)]
#[must_use]
pub struct GraphBuilder {
    declared: Vec<Declared>,
    bodies: Vec<(Body, Source)>,
    orders: Vec<(&'static str, &'static str)>,
    recorder: Option<Recorder>,
}

impl GraphBuilder {
    /// Adds a job. It runs after every earlier job that writes what it uses or reads what it writes.
    #[track_caller]
    pub fn job<A: Access>(
        mut self,
        name: &'static str,
        access: A,
        mut body: impl FnMut(A::Refs<'_>, &Pool) + Send + 'static,
    ) -> Self {
        let mut claims = Vec::new();
        access.claims(&mut claims);
        self.declared.push(Declared { name, claims });
        self.bodies.push((Box::new(move |pool| access.with(|refs| body(refs, pool))), Location::caller()));
        self
    }

    /// Makes the job `then` wait for the job `first`, whatever they declare.
    pub fn order(mut self, first: &'static str, then: &'static str) -> Self {
        self.orders.push((first, then));
        self
    }

    /// Times every job, in a zone of `recorder` that has the job's name.
    pub fn recorder(mut self, recorder: &Recorder) -> Self {
        self.recorder = Some(recorder.clone());
        self
    }

    /// Derives the graph.
    pub fn build(self) -> Result<Graph, Error> {
        let plan = plan(&self.declared, &self.orders)?;
        let jobs = self.declared.iter().zip(self.bodies).enumerate().map(|(index, (declared, (body, source)))| Job {
            name: declared.name,
            body: Mutex::new(body),
            zone: self.recorder.as_ref().map(|recorder| recorder.zone_at(declared.name, source)),
            followers: plan.followers[index].clone(),
            leaders: plan.followers.iter().flatten().filter(|&&follower| follower == index).count(),
            waiting: AtomicUsize::new(0),
        });
        let jobs = Jobs { jobs: jobs.collect(), unfinished: AtomicUsize::new(0), failure: Mutex::new(None) };
        Ok(Graph { jobs: Arc::new(jobs), sequence: plan.sequence })
    }
}

struct Job {
    name: &'static str,
    body: Mutex<Body>,
    zone: Option<Zone>,
    followers: Vec<usize>,
    leaders: usize,
    /// Leaders that have not finished in this run.
    waiting: AtomicUsize,
}

struct Jobs {
    jobs: Vec<Job>,
    unfinished: AtomicUsize,
    failure: Mutex<Option<Error>>,
}

impl Jobs {
    fn execute(&self, job: &Job, pool: &Pool) {
        if self.failure.lock().is_some() {
            return;
        }
        let mut body = job.body.lock();
        let outcome = catch_unwind(AssertUnwindSafe(|| match &job.zone {
            Some(zone) => zone.measure(|| body(pool)),
            None => body(pool),
        }));
        if let Err(payload) = outcome {
            self.failure.lock().get_or_insert(Error::panicked(job.name, &*payload));
        }
    }
}

impl Work for Jobs {
    fn run(self: Arc<Self>, item: usize, pool: &Pool) {
        // The first job that this one frees stays on this thread: a chain of jobs wakes nobody.
        let mut next = Some(item);
        while let Some(index) = next.take() {
            self.execute(&self.jobs[index], pool);
            for &follower in &self.jobs[index].followers {
                if self.jobs[follower].waiting.fetch_sub(1, Ordering::AcqRel) == 1 {
                    match next {
                        None => next = Some(follower),
                        Some(_) => pool.submit_job(self.clone(), follower),
                    }
                }
            }
            self.unfinished.fetch_sub(1, Ordering::Release);
        }
    }
}

/// Jobs and the order among them, ready to run any number of times.
pub struct Graph {
    jobs: Arc<Jobs>,
    sequence: Vec<usize>,
}

impl Graph {
    /// Starts a graph.
    pub fn builder() -> GraphBuilder {
        GraphBuilder::default()
    }

    /// Runs every job once, and returns when all have ended. The calling thread works too.
    pub fn run(&mut self, pool: &Pool) -> Result<(), Error> {
        let Jobs { jobs, unfinished, failure } = &*self.jobs;
        if pool.threads() == 1 {
            self.sequence.iter().for_each(|&index| self.jobs.execute(&jobs[index], pool));
        } else {
            let (_helpers, _alert) = (pool.engage(), pool.shared.signal.alert());
            unfinished.store(jobs.len(), Ordering::Relaxed);
            jobs.iter().for_each(|job| job.waiting.store(job.leaders, Ordering::Relaxed));
            let mut roots = (0..jobs.len()).filter(|&index| jobs[index].leaders == 0);
            let own = roots.next();
            roots.for_each(|root| pool.submit_job(self.jobs.clone(), root));
            if let Some(root) = own {
                self.jobs.clone().run(root, pool);
            }
            pool.serve(true, || unfinished.load(Ordering::Acquire) == 0);
        }
        failure.lock().take().map_or(Ok(()), Err)
    }

    /// Whether the job `then` waits for the job `first`, directly or through others.
    pub fn waits_for(&self, then: &str, first: &str) -> bool {
        let jobs = &self.jobs.jobs;
        let mut behind = vec![false; jobs.len()];
        for &index in &self.sequence {
            if behind[index] || jobs[index].name == first {
                jobs[index].followers.iter().for_each(|&follower| behind[follower] = true);
            }
        }
        jobs.iter().zip(behind).any(|(job, behind)| behind && job.name == then)
    }
}
