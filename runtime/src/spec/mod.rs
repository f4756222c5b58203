//! Plain descriptions of what goes into a world. Scenes are read into these. Saves and replays have types of their own.

mod body;
mod building;
mod gait;
mod input;
mod joint;
mod material;
mod model;
mod projectile;
mod settings;
mod terrain;

pub use body::Body;
pub(crate) use body::{Figure, unit};
pub use building::Building;
pub(crate) use building::{FrameSpec, blame};
pub use gait::Gait;
pub(crate) use input::{Command, Course, FixtureSpec, Heap, Input, check_focus};
pub use joint::{Joint, JointKind};
pub use material::Material;
pub(crate) use material::Materials;
pub(crate) use model::{Import, Source, check_cooked, prefixed};
pub use projectile::Projectile;
pub(crate) use rubble_sim::fracture::Explosive;
pub(crate) use settings::{Numbers, Setup, TierSpec, unknown_setting};
pub(crate) use terrain::Relief;
pub use terrain::Terrain;
