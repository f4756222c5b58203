//! How things break: what an `explosion` does to them, the `plan` for each break, and the `pattern` of its fragments.

mod constants;
mod cover;
mod explosion;
mod failures;
mod hole;
mod pattern;
mod plan;
mod projectile;
mod seams;
mod shards;

pub use explosion::{Explosive, damage};
pub use failures::Failures;
pub use plan::{Broken, FractureContext, FractureLimits, FractureRequest, LightLimits};
pub use projectile::Projectile;
