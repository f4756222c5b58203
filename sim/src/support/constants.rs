//! The numbers that steer the support graph, each with its reason. What "at rest" and "underneath" mean here is in
//! `pieces::rest` and `rubble_rigid::slope`.

// How weight is shared among a piece's contacts.

/// The share of a steep contact's impulse that its friction is taken to lift.
pub(super) const FRICTION_LIFT_SHARE: f32 = 0.25;
/// What a contact that only touches counts as: it takes weight only if the balance of moments calls on it.
pub(super) const TOUCH_N_S: f32 = 1e-4;
/// The lever rule is not applied to a piece whose steep contacts have more than this share of its impulses.
pub(super) const STEEP_SHARE: f32 = 0.1;
/// The most rounds in which shares are corrected toward a balance of moments.
pub(super) const LEVER_ROUNDS: usize = 4;
/// Moments are in balance once the shares' centre is this close to the load.
pub(super) const BALANCED_M: f32 = 0.002;
/// A share of a hit that is smaller than this is not split further on its way down a pile, but follows the largest
/// contact.
pub(super) const MIN_SHOCK_SPLIT: f32 = 0.1;

// When a frozen piece thaws.

/// A frozen piece tips when its load acts this much further outside its contacts than it did when it froze.
pub(super) const TIPPING_M: f32 = 0.1;
/// A piece that was thawed to tip, and freezes again this close to where it was, did not tip.
pub(super) const UNMOVED_M: f32 = 0.01;
/// A piece that was thawed to try its joints, and freezes again this close to where it was, is still held by them. A web
/// of ties shifts by centimetres whenever it thaws.
pub(super) const UNTORN_M: f32 = 0.1;
/// A frozen piece stays frozen when it loses a contact that had less than this share of its load and of its impulses.
pub(super) const IDLE_SHARE: f32 = 0.03;
/// A piece left with less than this share of its support is falling, and takes its own dependents along at once.
pub(super) const FALLING_SHARE: f32 = 0.5;

// How light pieces lie.

/// Each contact of a light piece is taken to reach this share of the piece's radius each way.
pub(super) const LAID_CONTACT_RADII: f32 = 0.5;
/// The overhang that a light piece is taken to bear, which is more than any load can have.
pub(super) const LAID_OVERHANG_M: f32 = 1_000.0;

// Where a mover puts its weight.

/// A box's wheels are this share of the way from its middle to its corners.
pub(super) const WHEELBASE_SHARE: f32 = 0.8;
/// A foot or a wheel is swept down as a ball of this radius, so that it does not slip into cracks.
pub(super) const FOOT_RADIUS_M: f32 = 0.1;
/// The sweep starts up to this far inside the mover, so that it finds a floor which the mover has sunk into.
pub(super) const FOOT_RISE_M: f32 = 0.5;

// Overlaps that stand for crushed material.

/// A piece stops intruding once it overlaps nothing by more than this.
pub(super) const INTRUDING_M: f32 = 0.02;
/// A piece that a body this many times as heavy has sunk into is intruding.
pub(super) const PRESSING_RATIO: f32 = 20.0;

/// Rankine's coefficient of active pressure, for rubble whose angle of friction is 35 degrees.
pub(super) const ACTIVE_PRESSURE_SHARE: f32 = 0.27;
/// A piece lies against a wall if its centre is within so many of its radii. In a heap that is one layer of pieces.
pub(super) const LEANING_RADII: f32 = 1.2;
/// A shock goes down through no more pieces than this. Support contacts from two weighings can form a cycle until the next.
pub(super) const MAX_SHOCK_DEPTH: u32 = 256;
/// A frozen piece that may hang by a joint thaws once its load is so many times what it froze with.
pub(super) const RETRIED_LOAD_SHARE: f32 = 1.25;
