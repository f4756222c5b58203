//! Brings buildings down and keeps what falls.
//!
//! Rubble stays, presses on the floors under it, hits and crushes, and costs almost nothing at rest. Units are SI, y is
//! up, the ground is y = 0, and a step is 1/60 s.
//!
//! ```
//! use rubble::{Event, Scene, Tier, Vec3, World};
//!
//! let scene = Scene::builtin("two-bay-office").expect("it is built in");
//! let mut world = World::builder().tier(Tier::LOW).threads(2).build(&scene)?;
//! world.blast(Vec3::new(6.0, 1.0, 0.0), 4.0, 30.0)?;
//! for _ in 0..120 {
//!     world.step()?;
//!     for event in world.events() {
//!         if let Event::Explosion(explosion) = event {
//!             println!("{:?} at {}", explosion.cause, explosion.center);
//!         }
//!     }
//! }
//! assert!(world.report().members.detached > 0);
//! # Ok::<(), rubble::Error>(())
//! ```
#![forbid(unsafe_code)]

mod edit;
mod entities;
mod error;
mod event;
mod governor;
mod journal;
mod limits;
pub mod profiling;
pub mod report;
mod scene;
mod state;
mod step;
mod world;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tiers.md")]
struct Manual;

pub use error::Error;
pub use event::{Cause, Event, Explosion};
pub use glam::{Quat, Vec3};
pub use governor::{Conditions, Governor, Thermal};
pub use report::Report;
pub use rubble_sim::{Rules, STEP_S, Tier};
pub use scene::{Scene, SceneError};
pub use world::{Eruptions, MemberLoads, Object, ObjectId, RayHit, RisingSquare, State, World, WorldBuilder};
