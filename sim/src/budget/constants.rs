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

// Which pieces are light.

/// New rubble is light where bodies, light pieces and the members of falling sections come to this use.
pub(super) const BODIES_USE: f32 = 0.15;
/// A pour goes light past this use, and so do the pieces that thaw in a pile of bodies past this use by such pieces.
pub(super) const STIRRED_USE: f32 = 0.4;
/// A heap that appears all at once is light if it has more pieces than this, and they overlap or pass `DUMPED_USE`.
pub(super) const DUMPED_PIECES: usize = 2_500;
/// See `DUMPED_PIECES`.
pub(super) const DUMPED_USE: usize = 3;
/// A body on light rubble goes light once it is slower than this.
pub(super) const TAKEN_BACK_M_S: f32 = 1.0;
/// A plate on its edge keeps its body if it is taller than this.
pub(super) const WALL_HEIGHT_M: f32 = 2.5;
/// A light piece that is slower than this hits nothing hard, and gets no body.
pub(super) const GRANTED_M_S: f32 = 2.0;
/// New bodies are crammed once more than this many, with `CRAMMED_FILL` times its volume, are in a cube that is about as
/// wide as their radius.
pub(super) const CRAMMED_PIECES: usize = 16;
/// See `CRAMMED_PIECES`.
pub(super) const CRAMMED_FILL: f32 = 2.0;
/// A crammed piece leaves at this speed for each metre of the side of a cube that would hold those ahead of it. That
/// takes it about to its place in the pile that they make.
pub(super) const CRAMMED_M_S: f32 = 0.8;
/// The most that speed can be.
pub(super) const MAX_CRAMMED_M_S: f32 = 6.0;
/// Where rubble is light, a group of up to this many members that breaks off a section falls as single members.
pub(super) const SPLINTER_MEMBERS: usize = 16;
/// Where rubble is light, a whole building aims to make this share of `Tier::live_pieces`, or less.
pub(super) const LIVE_SHARE: f32 = 0.98;
/// The light fragments that one building may make in a step, for each of `Tier::awake_pieces`. Past that, members fall
/// whole and break where they land.
pub(super) const FRAGMENTS_PER_STEP_USE: f32 = 0.4;

// Points of focus.

/// Light fragments are finer within this distance of a point of focus, in the ground plan.
pub(super) const FOCUS_FRAGMENTS_M: f32 = 12.0;
/// A member there makes this many times as many, while `FOCUS_ROOM_SHARE` of the safety limit is free.
pub(super) const FOCUS_FINENESS: f32 = 3.0;
/// See `FOCUS_FINENESS`.
pub(super) const FOCUS_ROOM_SHARE: f32 = 0.25;
/// Light pieces within this distance of a point of focus get bodies while there is room.
pub(super) const FOCUS_BODIES_M: f32 = 6.0;

// Actors of frozen pieces.

/// With no more frozen pieces than this, their actors take too little memory to be worth dropping.
pub(super) const KEPT_ACTORS: usize = 2_500;
/// How many frozen pieces a step looks at for actors to drop.
pub(super) const SWEPT_ROWS: usize = 64;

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
