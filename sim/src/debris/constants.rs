//! The numbers that steer light pieces, each with its reason. `budget::constants` says which pieces are light.

// Looking at what is near.

/// The most steps between two looks. A look costs a hundred times as much as a step of flight.
pub(super) const MAX_LOOK_STEPS: u8 = 8;
/// Near anything, a piece looks again once it has gone this share of its radius sideways, or `MIN_LOOK_M` if that is
/// more.
pub(super) const LOOK_RADII: f32 = 0.7;
/// See `LOOK_RADII`.
pub(super) const MIN_LOOK_M: f32 = 0.25;
/// On a pile, which is rough anyway, a piece goes at least this many steps between two looks.
pub(super) const PILE_LOOK_STEPS: u8 = 4;
/// A piece finds the slope of a pile from a ring that is this far outside its own radius.
pub(super) const RING_M: f32 = 0.75;
/// A piece looks for the floor under a pile that is no deeper than this. No ring on a deeper one comes down to that floor.
pub(super) const SHALLOW_PILE_M: f32 = 2.5;
/// That floor may be this far under the pile's lowest piece at one point of the grid.
pub(super) const UNDER_PILE_M: f32 = 0.5;
/// The way down that a piece has taken counts as this share steeper, or it would dither on a ridge.
pub(super) const HEADING_SHARE: f32 = 0.4;
/// A piece feels for its floor this share of the way from its centre to its ends and its sides.
pub(super) const FEELER_SHARE: f32 = 0.7;
/// The steepest slope, as a tangent, that one feeler can give a floor.
pub(super) const MAX_SLOPE: f32 = 1.5;
/// A frozen piece with this many times a light one's radius is a floor or a wall to it, and not just part of a pile.
pub(super) const FIRM_RADII: f32 = 2.0;
/// A face is a floor if the y of its normal is over this, and otherwise a wall.
pub(super) const FLOOR_UPWARD: f32 = 0.5;
/// A piece finds terrain that is up to this far above it, which it may have slid into since its last look.
pub(super) const TERRAIN_RISE_M: f32 = 0.5;
/// A body that falls faster than this holds up no light piece, and is not looked at.
pub(super) const FALLING_BODY_M_S: f32 = 2.0;

// Moving.

/// On a deep pile a piece tumbles as well as slides, and so has this share of its friction. With the next two, this sets
/// the angle of repose. All three are fitted to the piles that bodies make.
pub(super) const PILE_FRICTION_SHARE: f32 = 0.5;
/// A thin layer of grains stands more steeply than a deep one (Pouliquen, 1999). The thinnest has this share more.
pub(super) const THIN_PILE_FRICTION_SHARE: f32 = 2.5;
/// Half of that is left on a pile that is so many grains deep.
pub(super) const THIN_PILE_GRAINS: f32 = 1.5;
/// A piece that has slid for this many steps has twice its friction, and more from there on, so that every slide ends.
pub(super) const SLIDE_STEPS: f32 = 360.0;
/// A piece that others have frozen into rises out of them at this speed. That gives it no velocity.
pub(super) const UNBURY_M_S: f32 = 4.0;
/// A piece that is slower than this has not run into the pile that is over it, and loses no speed by rising out.
pub(super) const CLIMB_M_S: f32 = 3.0;
/// A piece this close to its floor is on it.
pub(super) const TOUCH_M: f32 = 0.03;
/// A piece that hops no higher than this counts as sliding.
pub(super) const HOP_M: f32 = 0.5;
/// In one step on a floor, a piece turns at most this share of the way to lying flat.
pub(super) const RIGHTING_SHARE: f32 = 0.3;
/// A landing that is slower than this is no hit.
pub(super) const HIT_M_S: f32 = 1.0;

// Coming to lie.

/// A piece that is slower than this on its floor has stopped.
pub(super) const STOPPED_M_S: f32 = 0.05;
/// The steepest tilt, as a tangent, at which a piece lies on a pile.
pub(super) const MAX_TILT: f32 = 0.7;
/// A piece that has stopped looks this far down for what it lies on.
pub(super) const SEARCH_M: f32 = 0.5;
/// A piece lies flat once the sine of its angle to its floor is under this.
pub(super) const FLAT_SINE: f32 = 0.15;
/// A piece that has stopped feels for what it lies on this share of the way from its centre to its lower corners.
pub(super) const CORNER_SHARE: f32 = 0.85;
/// Its corners may sink into other rubble by this share of its radius. That stands for the shuffling and the crumbling
/// by which real rubble packs, and sets how dense a pile is.
pub(super) const SINK_RADII: f32 = 0.5;
/// No piece's centre comes closer than this to the surface of another.
pub(super) const CENTER_CLEARANCE_M: f32 = 0.01;
/// A piece that should lie more than this much lower falls there. One that is closer is moved there.
pub(super) const SNAP_M: f32 = 0.15;
/// A piece that has stopped this often is frozen where it should lie, however far down that is.
pub(super) const MAX_TRIES: u8 = 8;

// Actors for frozen pieces.

/// A frozen piece gets an actor when a body is this close to it, or will be within `ACTOR_STEPS`.
pub(super) const ACTOR_REACH_M: f32 = 0.1;
/// See `ACTOR_REACH_M`.
pub(super) const ACTOR_STEPS: f32 = 2.0;
