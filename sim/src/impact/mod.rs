//! Hits, and what gives way under them.
//!
//! PhysX stops a body dead against anything fixed or far heavier. So before its solver runs, `ghosts` takes out the
//! contacts that are not real, and `caps` limits each hit to what the weakest thing under it can carry: a member, a
//! piece, the friction under a frozen piece, or in a `breakaway` the members that hold the struck one.
//! After the solver, `judge` breaks what reached its cap, and what several
//! hits overload together.

mod breakaway;
mod caps;
mod check;
mod constants;
mod ghosts;
mod hit;
mod judge;
mod memo;
mod ram;
mod strength;
#[cfg(test)]
mod tests;

pub use breakaway::Kick;
pub use caps::Caps;
pub use hit::Punch;
pub use judge::{Break, Impacts, Outcome};
pub use ram::ram;
use rubble_rigid::{Motion, Pose};

use crate::pieces::Rubble;
use crate::statics::LocalModels;
use crate::structure::Structure;
use crate::{MemberId, Place, Rules};

/// What hits are judged against.
#[derive(Clone, Copy)]
pub struct ImpactContext<'a> {
    /// The columns of the pieces.
    pub rubble: &'a Rubble,
    /// By row, where the pieces were as the solver's step began.
    pub poses: &'a [Pose],
    /// By row, how they moved then.
    pub motions: &'a [Motion],
    /// The buildings and fixtures.
    pub structure: &'a Structure,
    /// What the buildings' members can carry.
    pub locals: &'a LocalModels,
    /// The simulation's thresholds.
    pub rules: &'a Rules,
    /// Whether standing members feel the rubble.
    pub loads_structure: bool,
    /// The step that is running.
    pub step: u64,
}

impl ImpactContext<'_> {
    /// Whether a member is there, and takes the loads of hits.
    fn bears(&self, id: MemberId) -> bool {
        self.structure.find(id).is_some_and(|member| match member.place {
            Place::Standing => self.loads_structure,
            place => place != Place::Gone,
        })
    }

    /// Whether a member takes the loads of hits, and can break under them.
    fn can_fail(&self, id: MemberId) -> bool {
        self.bears(id) && self.structure.buildings[id.building].is_breakable(id.index)
    }
}
