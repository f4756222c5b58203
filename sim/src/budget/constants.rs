//! The numbers that steer budgets, each with its reason. "Use" is the share of `Tier::awake_pieces` that is in use.

// How use is counted.

/// A section counts as one more piece for every two of its members, up to this many: its other members touch nothing.
pub(super) const SECTION_PIECES: usize = 15;

// What shrinks as use grows.

/// From this use on the world is crowded: pieces freeze early, and the other budgets begin to shrink.
pub(super) const CROWDED_USE: f32 = 0.3;
/// From this use on, members of a moving section break only if they are in its way.
pub(super) const NO_CRACKS_USE: f32 = 0.4;
/// From this use on, settling piles get no extra solver iterations.
pub(super) const NO_SETTLING_USE: f32 = 0.5;
/// From this use on, hits and shifting loads thaw nothing.
pub(super) const NO_THAWS_USE: f32 = 0.6;
/// The share of its load work that a fallen building keeps from `NO_SETTLING_USE` on.
pub(super) const MIN_LOAD_WORK_SHARE: f32 = 0.1;
/// At this use, breaks have shrunk to `LEAN_BREAK_SHARE` of their budget.
pub(super) const NEARLY_FULL_USE: f32 = 0.8;
/// From this use on, one break a step is left.
pub(super) const FULL_USE: f32 = 1.5;
/// The share of `Tier::breaks_per_step` that is left at `NEARLY_FULL_USE`.
pub(super) const LEAN_BREAK_SHARE: f32 = 0.25;

// How fine fragments are.

/// Of the members that are falling in sections, about this many break before the first fragments have frozen. Room is
/// kept for them, or the first breaks, which end up buried, would take it all.
pub(super) const SOON_MEMBERS: usize = 1_500;
/// About how many fragments a member makes when there is room for all.
pub(super) const FRAGMENTS_PER_MEMBER: f32 = 4.0;
/// With no section falling, breaks make all their fragments while this share of `Tier::awake_pieces` is free.
pub(super) const ROOMY_SHARE: f32 = 0.9;

// How often the slow jobs run.

/// Weight changes slowly, so it is passed down once in this many steps.
pub(super) const WEIGH_STEPS: u64 = 4;
/// Weight is passed down frozen piles that load no member once in this many steps, and not in a crowded world.
pub(super) const DEEP_WEIGH_STEPS: u64 = 8 * WEIGH_STEPS;
/// With fewer frozen pieces than this, every weighing goes through all of them, since that costs little.
pub(super) const FEW_FROZEN: usize = 300;
/// Pieces freeze in batches this many steps apart, straight after a weighing: each freeze disturbs its neighbours'
/// contacts.
pub(super) const FREEZE_STEPS: u64 = 3 * WEIGH_STEPS;
/// With fewer loose pieces than this, and fewer members in load waves, waking a worker costs more than it saves.
pub(super) const FEW_FOR_THREADS: usize = 64;

// When breaks have to wait.

/// A section whose breaks have to wait keeps this share of the momentum that they give back. It is not getting
/// anywhere, and at its full speed it would hammer the same rubble step after step, and shoot it out.
pub(super) const HELD_REFUND_SHARE: f32 = 0.97;
