//! How things break: what an `explosion` does to them, the `plan` for each break, and the `pattern` of its fragments.

mod constants;
mod explosion;
mod failures;
mod pattern;
mod plan;

pub use explosion::{Explosive, damage};
pub use failures::Failures;
pub use plan::{FractureContext, FractureLimits, FractureRequest, LightLimits};
