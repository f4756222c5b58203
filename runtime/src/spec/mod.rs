//! Plain descriptions of what goes into a world. Scenes are read into these, and replays and saves store them.
//!
//! They are stored by position, not by name. So a variant is only ever added at the end of its enum, and any other
//! change to a field calls for a new version of both formats.

mod body;
mod building;
mod input;
mod material;
mod settings;
mod terrain;

pub use body::Body;
pub(crate) use body::unit;
pub use building::Building;
pub(crate) use building::{FrameSpec, PartSpec};
pub(crate) use input::{Course, Deed, Explosive, FixtureSpec, Heap, Input};
pub use material::Material;
pub(crate) use material::Materials;
pub(crate) use settings::{Numbers, Setup, TierSpec, unknown_setting};
pub use terrain::Terrain;
