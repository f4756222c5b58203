//! A small safe face on PhysX. No PhysX pointer or type leaves this crate.
//!
//! PhysX's tasks run on a [`rubble_jobs::Pool`], its memory comes from mimalloc, and its errors come back as
//! [`Error`]. It is compiled without its own argument checks, so callers pass finite numbers and positive sizes.
#![allow(unsafe_code)]

mod ballast;
mod body;
mod contact;
mod convert;
mod dispatcher;
mod filter;
mod hull;
mod pose;
mod scene;
mod sdk;
mod shape;
mod spec;
mod zones;

pub use body::BodyId;
pub use contact::Contact;
pub use hull::Hull;
pub use pose::Pose;
pub use scene::Scene;
pub use sdk::{Error, MAX_FRICTION};
pub use spec::{Geometry, Handling, Mass, Motion, Part};
