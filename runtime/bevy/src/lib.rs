//! Destructible buildings and lasting rubble for Bevy.
//!
//! Add [`RubblePlugin`] and spawn a [`Destructible`]. Shoot at it with [`Rubble`], and read what happens from
//! [`messages`]. `docs/bevy.md` in the repository is the manual.

mod bodies;
mod convert;
#[cfg(feature = "render")]
mod debug;
mod destructible;
#[cfg(feature = "render")]
mod draw;
pub mod messages;
mod model;
mod param;
mod plugin;
mod poses;
mod simulation;
#[cfg(feature = "tracy")]
mod tracy;

/// Compiles the manual's Rust.
#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

pub use bodies::{Character, Ground, Mover, ObjectHandle, Obstacle, Prop};
pub use convert::{ToBevy, ToRubble};
#[cfg(feature = "render")]
pub use debug::{RubbleDebugPlugin, RubbleGizmos};
pub use destructible::{BuildingHandle, Destructible};
#[cfg(feature = "render")]
pub use draw::{RubbleMesh, Surfaces};
pub use model::Model;
pub use param::{Hit, Rubble};
pub use plugin::{RubblePlugin, RubbleSystems};
/// The runtime that the plug-in is built on.
pub use rubble;
pub use simulation::{Focus, ObjectRef, Simulation};

/// What most games use.
pub mod prelude {
    pub use rubble::{Body, Building, Projectile};

    pub use crate::{
        Character, Destructible, Focus, Ground, Model, Mover, Obstacle, Prop, Rubble, RubblePlugin, RubbleSystems,
        Simulation, ToBevy, ToRubble, messages,
    };
    #[cfg(feature = "render")]
    pub use crate::{RubbleDebugPlugin, RubbleGizmos};
}
