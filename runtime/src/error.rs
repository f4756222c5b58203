use crate::SceneError;

/// Why something could not be done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene could not be read.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// An argument or a setting is out of range. Nothing was changed.
    #[error("{0}")]
    Input(String),
    /// The runtime, PhysX or the system failed. A world that returned this from a step returns it from every later one.
    #[error("{0}")]
    Internal(String),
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
