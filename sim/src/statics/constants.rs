//! The numbers that steer statics, each with its reason. `Rules` has those that a game may set.

// Which overloaded members fail.

/// Members within this share of the worst utilization in their island fail with it. The others wait for the next wave,
/// because the first failures may relieve them.
pub(super) const FAILURE_BAND: f32 = 0.8;
/// Of two bonded members only the more overloaded fails, unless the other has this share of its utilization.
pub(super) const NEIGHBOUR_TIE: f32 = 0.99;
/// A member creaks again only after its utilization has been this far below `Rules::creak_utilization`.
pub(super) const CREAK_HYSTERESIS: f32 = 0.05;

/// The coefficient of friction that a moving section is taken to have on its supports.
pub(super) const SUPPORT_FRICTION: f64 = 0.7;

// Hits that are answered within their step.

/// However hard a member works under its resting loads, it has this share of its capacity left for a hit.
pub(crate) const MIN_SPARE_SHARE: f32 = 0.05;
/// The most members in a pushover. In a frame, that reaches the columns under a slab.
pub(super) const PUSHOVER_MEMBERS: usize = 32;
/// The most nodes in a pushover, which is room for a floor and its walls.
pub(super) const PUSHOVER_NODES: usize = 200;
/// A pushover is given up if its member is still held after so many rounds of failures.
pub(super) const PUSHOVER_ROUNDS: usize = 6;

// How strong members are made.

/// Builders repeat their sections, so `design_utilization` sizes no member for less than the load at this quantile of
/// all members.
pub(super) const TYPICAL_LOAD_QUANTILE: f32 = 0.75;
/// `design_utilization` leaves a member at least this share of its material's strength.
pub(super) const MIN_SIZING: f32 = 0.25;
/// A suspended slab is sized exactly, down to this share, which only one that spans next to nothing reaches.
pub(super) const MIN_SLAB_SIZING: f32 = 0.005;
/// `reinforce` strengthens a member whose utilization as built is above this.
pub(super) const REINFORCE_ABOVE: f32 = 0.95;
/// The utilization that a reinforced member is brought to, which leaves room for rubble on it.
pub(super) const REINFORCE_TO: f32 = 0.6;

// Elasticity and joints.

/// Poisson's ratio: how much of the bending of a plate in one direction shows in the other.
pub(super) const POISSON_RATIO: f32 = 0.2;
/// Young's modulus over the shear modulus, for a Poisson's ratio of 0.2.
pub(super) const YOUNG_OVER_SHEAR: f64 = 2.4;
/// The share of a rectangle's area that resists shear.
pub(super) const SHEAR_AREA_SHARE: f64 = 5.0 / 6.0;
/// Every bond is at least this long, so that none is infinitely stiff.
pub(super) const MIN_JOINT_M: f64 = 0.005;
/// A joint that is at least this share as wide as the thinner member is thick is as stiff as its members.
pub(super) const FULL_JOINT_WIDTH: f64 = 0.9;
/// A joint narrower than `FULL_JOINT_WIDTH` deforms like a layer of up to this many member thicknesses, and so leaves
/// the load to fuller joints.
pub(super) const MAX_JOINT_LAYER_THICKNESSES: f64 = 20.0;
/// A gasket gives this far under the weight of its pane, which is far more than a sound building deflects across one.
pub(super) const GASKET_SAG_M: f64 = 0.01;

// How walls, slabs and blocks are divided into cells.

/// A span gets this many cells, which brings its moments within about a tenth of plate theory.
pub(super) const CELLS_PER_SPAN: f32 = 6.0;
/// The smallest cell, since nothing that breaks is finer, and the largest that is wanted.
pub(super) const CELL_M: [f32; 2] = [0.6, 1.2];
/// A cell is at least this many thicknesses across: in anything stubbier, stress is not linear through the thickness.
pub(super) const MIN_CELL_THICKNESSES: f32 = 2.5;
/// The most cells in one member. A hit solves all of them within its step.
pub(super) const MAX_CELLS: f32 = 100.0;
/// The most cells along one side of a member, for the same reason as `MAX_CELLS`.
pub(super) const MAX_CELLS_IN_A_ROW: f32 = 24.0;
/// A building's cells are made larger until they add no more nodes than this, which bounds the cost of a wave.
pub(super) const MAX_ADDED_NODES: usize = 6000;
/// A member this many times as long as it is wide is a beam, and has no cells.
pub(super) const BEAM_WIDTHS: f32 = 4.0;
/// A beam gets cells after all if a bond runs along it for more than this many widths, so that it bears along that
/// length.
pub(super) const BEARING_WIDTHS: f32 = 3.0;
/// Bonds that cover this share of a face or of a length bear all of it.
pub(super) const FULL_BEARING_SHARE: f32 = 0.8;
/// A bond is not cut at a cell's edge if that would leave less than this share of a cell, or a quarter of the patch,
/// on one side.
pub(super) const MIN_PATCH_CELL_SHARE: f32 = 0.1;

// Cracked masonry.

/// A thrust comes no nearer to an edge than this share of the way from the middle.
pub(super) const MAX_ECCENTRICITY_SHARE: f64 = 0.98;
/// A crack has settled once what it cannot bear is less than this share of its thrust, and this share of the weight of
/// the lighter cell beside it.
pub(super) const SETTLED_THRUST_SHARE: f64 = 0.02;
/// See `SETTLED_THRUST_SHARE`.
pub(super) const SETTLED_WEIGHT_SHARE: f64 = 0.1;
/// Cracks have stalled if, over this many rounds, what they cannot bear has kept `STALLED_SHARE` of its
/// energy.
pub(super) const STALLED_ROUNDS: usize = 8;
/// See `STALLED_ROUNDS`.
pub(super) const STALLED_SHARE: f64 = 0.9;
/// The most rounds in one wave for masonry that is at rest.
pub(super) const CRACK_ROUNDS: usize = 120;
/// The most rounds for a section on the move, whose loads are soon out of date.
pub(super) const MOVING_CRACK_ROUNDS: usize = 30;
/// Impacts on a moving section that come to more than this share of its weight are a shock, and open no cracks.
pub(super) const SHOCK_WEIGHTS: f32 = 0.25;
/// A crack is a hinge if it opens at this share of the rate of the fastest.
pub(super) const HINGE_SHARE: f64 = 0.01;
/// A part of a mechanism with less than this share of the mass of the heaviest stays on a neighbour.
pub(super) const MIN_PART_SHARE: f64 = 0.1;

// Buckling.

/// Sway is looked for in bars that would buckle before they are crushed at three times their length.
pub(super) const MIN_SWAY_SLENDERNESS: f32 = 1.0 / 9.0;
/// A bar with less than this share of Euler's load between pins adds too little to a sway to be counted.
pub(super) const MIN_SWAY_EULER_SHARE: f32 = 0.02;
/// A strut that leans also bows, which makes its load this much worse: 12 over the square of pi.
pub(super) const BOWING_FACTOR: f32 = 1.216;
/// The rounds of inverse iteration for the softest sway.
pub(super) const SWAY_ROUNDS: usize = 5;
/// The struts that buckle in a sway are those whose loads do at least this share of the work of the worst.
pub(super) const SWAYING_SHARE: f64 = 0.25;

// How exact the answers are.

/// The utilization that a node's residual force may stand for while a building keeps changing. It is a bound: true
/// errors are several times smaller.
pub(super) const QUICK_TOLERANCE: f32 = 1e-2;
/// The utilization that a node's residual force may stand for once a building has been left alone.
pub(super) const FINE_TOLERANCE: f32 = 1e-5;
/// A refinement pass solves for the residuals above this share of the tolerance.
pub(super) const REFINED_SHARE: f32 = 0.5;
/// After this many refinement passes, the factor has lost too many digits and is rebuilt.
pub(super) const SLOW_PASSES: u32 = 4;
/// After this many refinement passes a wave is given up, and breaks nothing.
pub(super) const MAX_PASSES: u32 = 30;
/// The most that a utilization far from failure may be left off by. That is a bound: true errors are under a third of
/// it.
pub(super) const MAX_UTILIZATION_DRIFT: f32 = 0.06;
/// A change in the load on a member starts a wave when it is this share of the member's weight and load.
pub(super) const NOTICED_LOAD_SHARE: f64 = 2e-4;
/// A change in the force that holds up a section's member starts a wave at this larger share, because it wavers at
/// every weighing.
pub(super) const NOTICED_REACTION_SHARE: f64 = 0.05;

/// The same for the push of a heap on a wall, which is found to about a fifth.
pub(super) const NOTICED_THRUST_SHARE: f64 = 0.01;

// When waves run.

/// The work that a building's wave does in one step, in units of about a nanosecond. It is the same at every tier and
/// for any number of buildings, so that neither changes when a member fails.
pub(super) const WAVE_WORK: i64 = 4_200_000;

/// A wave that took this many steps is long. Most of its work is the same however many changes it takes in.
pub(super) const LONG_WAVE_STEPS: u64 = 3;
/// After a long wave began, changes gather for this many steps before the next begins.
pub(super) const GATHERING_STEPS: u64 = 6;
/// Once a building has been left alone for this many steps, one fine wave brings every member up to date.
pub(super) const QUIET_STEPS: u64 = 20;
