//! The numbers that steer budgets, each with its reason. "Use" is the share of `Tier::awake_pieces` that is in use.

// How use is counted.

/// A section counts as one more piece for every two of its members, up to this many: its other members touch nothing.
pub(super) const SECTION_PIECES: usize = 15;

/// Use is counted in a square of the ground plan with this side, and the eight round it.
pub(super) const SQUARE_M: f32 = 32.0;

// What shrinks as use grows.

/// A neighbourhood with up to this many loose pieces is cheap at any tier, and each of its pieces is looked at.
pub(super) const LONE_PIECES: usize = 24;
/// The solver iterations that such pieces get. With fewer, a stack that lands flat is thrown sideways.
pub(super) const LONE_ITERATIONS: u32 = 32;
/// From this use on a neighbourhood is crowded, and its pieces freeze early.
pub(super) const CROWDED_USE: f32 = 0.3;
/// From this use on, settling piles get no extra solver iterations.
pub(super) const NO_SETTLING_USE: f32 = 0.5;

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
/// Weight is passed on through buried frozen pieces that load no member once in this many steps.
pub(super) const DEEP_WEIGH_STEPS: u64 = 8 * WEIGH_STEPS;
/// Pieces freeze in batches this many steps apart, straight after a weighing: each freeze disturbs its neighbours'
/// contacts.
pub(super) const FREEZE_STEPS: u64 = 3 * WEIGH_STEPS;
/// A batch is spread over at most this many steps, so that no piece freezes over a third of a second late.
pub(super) const FREEZE_SPREAD_STEPS: u64 = 8;
/// With fewer loose pieces than this, and fewer members in load waves, waking a worker costs more than it saves.
pub(super) const FEW_FOR_THREADS: usize = 64;
