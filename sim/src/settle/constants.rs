//! The numbers that steer how pieces are brought to rest and frozen, each with its reason. What "at rest" means is in
//! `pieces::rest`; `Rules::still_m` and `Tier::freeze_after_s` say when a piece freezes in the ordinary way.

// Help for the solver, which by itself leaves a deep pile creeping.

/// A piece that has been calm for this many steps is settling: its pile gets more solver iterations.
pub(super) const SETTLING_STEPS: u8 = 20;
/// What a piece that has bedded in adds to its friction. Otherwise the solver's chatter ratchets it along contacts
/// that are near their limit.
pub(super) const ADDED_FRICTION: f32 = 1.0;
/// A slender piece can rock for ever at up to this pace, too fast to be calm, on what the solver adds at each landing.
pub(super) const ROCKING_M_S: f32 = 0.4;
/// The share of its motion that a settling or rocking piece keeps, in a step in which it slowed.
pub(super) const DAMPED_SHARE: f32 = 0.5;
/// A piece that has been calm for seconds and is not frozen may be squeezed between fixed things, which would shake it
/// for ever. It is pushed out of them no faster than this.
pub(super) const WEDGED_DEPENETRATION_M_S: f32 = 0.15;
/// A piece that overlaps what gave way is pushed out no faster than this: crushed material stores no energy.
pub(super) const INTRUDING_DEPENETRATION_M_S: f32 = 1.0;
/// Any other overlap is pushed out no faster than this, which leaves room for eruptions. Left to itself the solver tries
/// to end an overlap within one iteration, and a piece that is pinched keeps that speed: hundreds of m/s. Under 30 m/s,
/// hits come out differently.
pub(super) const MOST_DEPENETRATION_M_S: f32 = 40.0;
/// The most speed that a body borne by far lighter ones may gain in a step: a little more than gravity gives it.
pub(super) const MAX_UPHELD_GAIN_M_S: f32 = 0.25;

// Continuous collision detection.

/// A piece gets speculative contacts when a step takes it further than this share of its thickness.
pub(super) const CCD_THICKNESS_SHARE: f32 = 0.5;
/// Where it is not crowded, a piece gets them when a step takes it further than this, so that it lands without overlap.
pub(super) const CCD_TRAVEL_M: f32 = 0.02;

// Toppling.

/// A piece that has gained speed for this many steps in a row is starting to topple or slide, however slowly.
pub(super) const GAINING_STEPS: u8 = 8;

// Freezing without lying still: early in a crowded place, or late anywhere.

/// A piece counts as stopped while no point of it strays by more than this share of its radius.
pub(super) const TETHER_SHARE: f32 = 0.15;
/// The furthest that a large piece may stray and count as stopped.
pub(super) const MAX_TETHER_M: f32 = 0.3;
/// A piece is buried if it passes down this many times its own weight.
pub(super) const BURIED_WEIGHTS: f32 = 1.5;
/// How many steps a buried piece must have stopped for before it freezes early.
pub(super) const BURIED_STEPS: u64 = 8;
/// How many steps any other piece must have stopped for: with nothing on it, it is likelier to move on.
pub(super) const BARE_STEPS: u64 = 20;
/// How many steps a piece must have stopped for to freeze where it is not crowded. PhysX keeps a contact's points until
/// the shapes have moved some way, and then pushes out what sank meanwhile, which can rock a tall piece for ever. Whatever
/// really topples has left its tether long before this.
pub(super) const ROCKED_STEPS: u64 = 600;
/// A piece whose centre is higher than this share of its base's width may be about to fall over, and does not freeze
/// early.
pub(super) const MAX_HEIGHT_OVER_BASE: f32 = 0.7;
/// A piece that is deeper than this share of its radius in what it lies on does not freeze early.
pub(super) const MAX_PENETRATION_SHARE: f32 = 0.015;
/// A piece with this share of its load on loose pieces does not freeze early.
pub(super) const MAX_SHARE_ON_LOOSE: f32 = 0.3;
/// A section of more members than this is a part of a building rather than rubble, and does not freeze early.
pub(super) const MAX_LODGED_MEMBERS: u32 = 24;

// Terrain and movers.

/// A loose piece is tested for being under terrain once in this many steps, because the test costs a raycast.
pub(super) const TERRAIN_TEST_STEPS: u32 = 4;
/// A piece under terrain looks for something to land on down to this far below y = 0.
pub(super) const FLOOR_SEARCH_M: f32 = 5_000.0;
/// A mover thaws what it would reach in this many steps, so that the piece is loose before it is touched.
pub(super) const PLOUGH_STEPS: f32 = 3.0;
/// A piece in a web of ties creeps until its neighbours freeze. What has frozen on it thaws only once it has gone this far.
pub(super) const TIED_SHIFT_M: f32 = 0.3;
/// Concrete on its bars has lodged after this many steps on its tether, which is longer than it lingers at the end of a
/// swing. Folds are too stiff to swing.
pub(super) const TIED_STEPS: u64 = 50;
/// A piece that is caught is stuck after this many steps on its tether.
pub(super) const STUCK_STEPS: u64 = 180;
