//! A small safe face on PhysX. No PhysX pointer or type leaves this crate.
//!
//! PhysX's tasks run on a [`rubble_jobs::Pool`], its memory comes from mimalloc, and its errors come back as
//! [`Error`]. It is compiled without its own argument checks, so callers pass finite numbers and positive sizes.
#![allow(unsafe_code)]

mod body;
mod constraint;
mod contact;
mod convert;
mod dispatcher;
mod filter;
mod geometry;
mod hull;
mod mass;
mod mass_scaling;
mod modify;
mod pairs;
mod part;
mod query;
mod scene;
mod sdk;
mod shape;
mod surface;
mod zones;

pub use geometry::Geometry;
pub use hull::Hull;
pub use part::Part;
pub use query::Placed;
pub use scene::Scene;
pub use sdk::Error;
pub use surface::Surface;

use rubble_rigid::{BodyId, Contact, ContactModifier, Mass, Motion, Pose, SolverSettings, Touch};
