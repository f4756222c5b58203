use std::any::Any;

/// Why a pool or a graph could not be built, or a run did not finish.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The thread count is zero or past [`MAX_THREADS`](crate::MAX_THREADS).
    #[error("threads must be from 1 to {max}, not {0}", max = crate::MAX_THREADS)]
    ThreadCount(usize),
    /// The system would not start the threads.
    #[error("could not start worker threads: {0}")]
    Threads(String),
    /// Two jobs have this name.
    #[error("two jobs are named `{0}`")]
    DuplicateJob(&'static str),
    /// An ordering names a job that was not added.
    #[error("an ordering names `{0}`, which is not a job")]
    UnknownJob(&'static str),
    /// This job declares one resource twice.
    #[error("job `{0}` declares the same resource twice")]
    RepeatedResource(&'static str),
    /// Each of these jobs must run before the next, and the last before the first.
    #[error("these jobs wait for each other in a cycle: {}", .0.join(" -> "))]
    Cycle(Vec<&'static str>),
    /// A job panicked.
    #[error("job `{job}` panicked: {message}")]
    Panicked {
        /// The job's name.
        job: &'static str,
        /// What the panic said.
        message: String,
    },
}

impl Error {
    pub(crate) fn panicked(job: &'static str, payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Self::Panicked { job, message: text.unwrap_or("no message").to_owned() }
    }
}
