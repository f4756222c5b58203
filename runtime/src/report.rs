//! What a world has come to. Serialised as JSON, this is the report of `rubble run --json`.

use std::collections::BTreeMap;

pub use rubble_sim::budget::Waits;
pub use rubble_sim::pieces::ledger::{Ledger, MassLedger};
use serde::{Serialize, Serializer};

use crate::{Explosion, MemberLoads, Tier};

/// The state of a world, and its totals so far.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the report's format.
    pub format: u32,
    /// The name of the tier now.
    pub tier: &'static str,
    /// The last 10,000 changes of tier. Making them again at the same steps gives the same run.
    pub tier_changes: Vec<TierChange>,
    /// The threads that compute.
    pub threads: usize,
    /// The steps that were run.
    pub steps: u64,
    /// [`World::state_hash`](crate::World::state_hash), in hexadecimal.
    pub state_hash: String,
    /// Where every piece went.
    pub ledger: Ledger,
    /// Where every kilogram went.
    pub mass_kg: MassLedger,
    /// How many pieces are loose and frozen, and where they lie.
    pub pieces: Pieces,
    /// How many members stand, and how many have detached.
    pub members: Members,
    /// The last 10,000 explosions, eruptions included.
    pub explosions: Vec<Explosion>,
    /// What the tier's budgets held back.
    pub waited: Waits,
    /// The wall time of whole steps.
    pub step_ms: Timing,
    /// The wall time of each job.
    pub jobs_ms: BTreeMap<&'static str, Timing>,
    /// The part of the `physx` job's wall time that is Rubble's own: reading PhysX's contact reports.
    pub contact_reading_ms: Timing,
    /// Each building, by name.
    pub buildings: BTreeMap<String, Building>,
    /// Each named or watched member, and each named piece that has appeared.
    pub named: BTreeMap<String, Named>,
}

/// A change of tier, by the game or by a governor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TierChange {
    /// How many steps had been run.
    pub step: u64,
    /// The new tier. JSON has its name.
    #[serde(serialize_with = "by_name")]
    pub tier: Tier,
}

fn by_name<S: Serializer>(tier: &Tier, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(tier.name)
}

/// The pieces as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pieces {
    /// How many are on the move.
    pub loose: u64,
    /// How many of those are light. PhysX moves the rest.
    pub light: u64,
    /// How many are frozen.
    pub frozen: u64,
    /// The most that were loose in one step.
    pub peak_awake: u64,
    /// The loose pieces of every step, summed.
    pub awake_steps: u64,
    /// All thaws so far.
    pub thawed: u64,
    /// The height of the highest piece's centre; zero if there is none.
    pub top_m: f32,
    /// Their centre of mass; the origin if there is none.
    pub center_of_mass: [f32; 3],
}

/// The members as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Members {
    /// How many were built, in the buildings that have not been removed.
    pub total: u64,
    /// How many stand.
    pub standing: u64,
    /// How many do not.
    pub detached: u64,
    /// When the first detached.
    pub first_detach_s: Option<f64>,
    /// When the latest did.
    pub last_detach_s: Option<f64>,
}

/// Wall times, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// The median.
    pub p50: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The longest.
    pub max: f64,
    /// The sum.
    pub total: f64,
}

/// One building's standing members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Building {
    /// What they weigh.
    pub weight_n: f64,
    /// What the rubble on them weighs.
    pub outside_load_n: f64,
    /// What the ground pushes them up with.
    pub ground_reaction_n: f64,
    /// The highest of their utilizations.
    pub max_utilization: f32,
}

/// A member or a piece that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Named {
    /// What has become of it.
    pub state: NamedState,
    /// Where its centre is, or last was.
    pub center: [f32; 3],
    /// For a member, its loads.
    #[serde(flatten)]
    pub loads: Option<MemberLoads>,
    /// For a piece, the fastest that it has moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_speed_m_s: Option<f32>,
}

/// What has become of a named member or piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NamedState {
    /// A member that stands.
    Standing,
    /// A member that does not.
    Detached,
    /// A piece that PhysX moves.
    Loose,
    /// A piece at rest.
    Frozen,
    /// A piece that was crushed.
    Chipped,
    /// A piece that was broken into others, or removed.
    Consumed,
    /// A piece that was past the safety limit.
    Retired,
    /// A piece that left the world.
    Lost,
}
