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
mod geometry;
mod hull;
mod mass;
mod pose;
mod query;
mod scene;
mod sdk;
mod shape;
mod spec;
mod surface;
mod zones;

pub use body::BodyId;
pub use contact::Contact;
pub use geometry::{Borrowed, Geometry};
pub use hull::Hull;
pub use pose::Pose;
pub use query::{Placed, Touch};
pub use scene::Scene;
pub use sdk::{Error, MAX_FRICTION};
pub use spec::{Handling, Mass, Motion, Part};
pub use surface::Surface;
