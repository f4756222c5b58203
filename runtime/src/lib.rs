//! Brings buildings down and keeps what falls.
//!
//! Rubble stays, presses on the floors under it, hits and crushes, and costs almost nothing at rest. Units are SI, y is
//! up, and a step is 1/60 s. Everything starts at [`World`].
//!
//! ```
#![doc = include_str!("../examples/game_loop.rs")]
//! ```
#![forbid(unsafe_code)]

mod apply;
mod commands;
mod config;
mod entities;
mod error;
mod event;
mod file;
mod governor;
mod heritage;
mod ids;
mod joints;
mod journal;
mod layers;
mod limits;
mod names;
mod physics;
mod prepare;
pub mod profiling;
mod region;
mod render;
pub mod report;
mod scene;
mod schedule;
mod spec;
mod state;
mod step;
mod store;
mod world;

/// Compiles and runs the manual's Rust.
#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/buildings.md")]
#[doc = include_str!("../../docs/bodies.md")]
#[doc = include_str!("../../docs/damage.md")]
#[doc = include_str!("../../docs/drawing.md")]
#[doc = include_str!("../../docs/light-pieces.md")]
#[doc = include_str!("../../docs/tiers.md")]
struct Manual;

pub use error::Error;
pub use event::{Cause, Event, Explosion};
pub use glam::{Quat, Vec3};
pub use governor::{Conditions, Governor, Thermal};
pub use ids::{AttachmentId, BuildingId, JointId, ObjectId};
pub use layers::Layers;
pub use prepare::{NodeSummary, Preparation, Prepared, Site};
pub use region::Region;
#[cfg(feature = "gltf")]
pub use render::Bake;
pub use render::{Look, MeshJob, RenderMesh, Submesh};
pub use report::Report;
pub use rubble_sim::{Rules, STEP_S, Tier};
pub use scene::{Scene, SceneError, SceneOptions};
pub use spec::{Body, Building, Gait, Joint, JointKind, Material, Projectile, Terrain};
pub use store::Replay;
pub use world::{
    Bond, BondState, Check, Eruptions, Hit, JointState, Kind, Lineage, MemberLoads, Object, Original, Penetration,
    Placement, Playback, Reply, RisingSquare, Sender, Stance, State, World, WorldBuilder,
};
