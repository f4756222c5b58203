//! The numbers that steer what gives way under a hit, each with its reason. `Rules` has those that a game may set.

// Contacts that are not real.

/// Parts that would overlap by less than this pass each other: a flush seam is no step.
pub(super) const GRAZE_M: f32 = 0.005;
/// A contact point that closes more slowly than this is resting, and is not tested for being a ghost.
pub(super) const MIN_GHOST_M_S: f32 = 0.03;
/// A contact point stands in a body's way, and is more than its floor, if it closes at this share of their speed.
pub(super) const IN_THE_WAY_SHARE: f32 = 0.2;
/// A speculative point is turned to the face that will really be met if the cosine between the two is below this.
pub(super) const SAME_FACE_COSINE: f32 = 0.95;

/// A point of a face that is this near to a bond on it is covered by that.
pub(super) const COVERED_M: f32 = 0.03;

/// A body is pushed out of a frozen light piece only if it is less deep in that than this.
pub(super) const LAID_OVERLAP_M: f32 = 0.02;

// Yielding.

/// A contact has yielded if it took this share of its cap. The cap is split evenly among its points, which seldom all
/// reach theirs.
pub(super) const YIELDED_SHARE: f32 = 0.9;

// Members.

/// A hit is first solved in the members near it, which is rough, so it breaks them at once only if it is this many times
/// too hard. Closer calls go to the next load wave.
pub(super) const SURE_UTILIZATION: f32 = 1.25;
/// Hits that could not add this much utilization to a member start no load wave.
pub(super) const NEGLIGIBLE_UTILIZATION: f32 = 0.01;
/// A piece that is faster than this is through a wall or a slab before that has bent as a whole, and so holes it.
pub(super) const PUNCHING_M_S: f32 = 15.0;
/// The share of a standing member's mass that moves with the point that is struck, as it bends.
pub(super) const MOVING_MASS_SHARE: f32 = 1.0 / 3.0;
/// A member with this many times the mass of what hits it stops that, whether it is held or not.
pub(super) const IMMOVABLE_MASS_RATIO: f32 = 10.0;

/// A force on a section's member has the effect that it last had if it has moved less than this, and turned little.
pub(super) const SAME_SPOT_M: f32 = 0.01;
/// A force has turned little if it has changed by less than this share.
pub(super) const SAME_WAY_SHARE: f32 = 0.01;
/// Such an effect is forgotten after one to two times this many steps.
pub(super) const MEMO_STEPS: u64 = 64;

// Pieces.

/// A free bar struck at its middle or its end bends by about this share of force times length.
pub(super) const FREE_BENDING: f32 = 1.0 / 8.0;
/// A piece that lands flat is still not borne evenly, and bends by at least this share of `FREE_BENDING`.
pub(super) const FLAT_LANDING: f32 = 0.4;
/// A piece that the game added breaks down to this many times `Rules::dust_m`, under any budget.
pub(super) const SHORTEST_PLACED_DUSTS: f32 = 4.8;
/// The outermost fragments of a piece that shatters fly sideways at this share of the speed of its hit.
pub(super) const BURST_SHARE: f32 = 0.2;
