//! The plain data of rigid bodies: poses, motions, masses and contacts. Rubble's kernels and its physics engine share
//! these, so that neither knows the other. This crate is an internal part of `rubble-runtime`.
#![forbid(unsafe_code)]

mod body;
mod constraint;
mod contact;
mod pose;
pub mod slope;

pub use body::{BodyId, MAX_FRICTION, Mass, Motion, SolverSettings};
pub use constraint::{Constraint, ConstraintRow};
pub use contact::{Contact, ContactModifier, ContactPoint, Manifold, Touch};
pub use pose::Pose;
