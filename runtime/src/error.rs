use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::SceneError;

/// Why something could not be done. Any error but `Internal` leaves the world as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene could not be read.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// An argument or a setting is out of range, or of the wrong kind.
    #[error("{0}")]
    Input(String),
    /// An id names something that is gone, or that this world never had.
    #[error("{0}")]
    Stale(String),
    /// A model, a save or a replay is missing, damaged or too new.
    #[error("{0}")]
    Read(String),
    /// A file could not be written. One that was there before is as it was.
    #[error("{0}")]
    Write(String),
    /// The runtime, PhysX or the system failed. A world that failed in a step or a change refuses every later one.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    /// Whether the cause is in what was asked for or read, and not in the machine or the runtime.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::Write(_) | Self::Internal(_))
    }

    pub(crate) fn stale(id: impl std::fmt::Debug) -> Self {
        Self::Stale(format!("{id:?} is gone, or is not of this world"))
    }
}

impl From<rubble_physx::Error> for Error {
    fn from(error: rubble_physx::Error) -> Self {
        Self::Internal(error.to_string())
    }
}

impl From<rubble_jobs::Error> for Error {
    fn from(error: rubble_jobs::Error) -> Self {
        match error {
            rubble_jobs::Error::ThreadCount(_) => Self::Input(error.to_string()),
            _ => Self::Internal(error.to_string()),
        }
    }
}

/// Keeps a panic in `work` from reaching the game.
pub(crate) fn guarded<T>(what: &str, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Err(Error::Internal(format!("{what} panicked: {}", text.unwrap_or("no message"))))
    })
}
