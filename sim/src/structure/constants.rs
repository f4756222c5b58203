//! The numbers that steer bonding, anchoring and collision cells, each with its reason.

use crate::STEP_S;
use crate::pieces::MIN_CELL_MEMBERS;

// Which touching members are bonded.

/// A contact patch narrower than this is two edges that meet, and no bond.
pub(super) const MIN_BOND_WIDTH_M: f32 = 0.003;
/// A patch no wider than this, and than half the thinner member, is no bond: only parts that are out of place meet so.
pub(super) const SLIVER_M: f32 = 0.022;
/// Faces meet flush if the cosine between them is at least this.
pub(super) const FLUSH_COSINE: f32 = 0.998;
/// Between faces that are not flush, a patch narrower than this many bond gaps is an edge, and no bond.
pub(super) const EDGE_GAPS: f32 = 8.0;
/// The most that `EDGE_GAPS` may come to, however large the bond gap is.
pub(super) const WIDEST_EDGE_M: f32 = 0.08;
/// A patch whose extents correlate by more than this is measured along its own axes.
pub(super) const SKEW_CORRELATION: f32 = 0.2;
/// A building whose members touch more than this many others on average is refused. A brick in a solid block touches
/// 26.
pub(super) const MAX_MEAN_NEIGHBOURS: usize = 200;
/// A member's face can be anchored on the ground if its normal's y is below this.
pub(super) const UNDERSIDE_NORMAL_Y: f32 = -0.5;
/// A tie is as wide as the thinner member is thick, and no narrower than this.
pub(super) const MIN_TIE_WIDTH_M: f32 = 0.02;

// Which bars break off with a plate as one fragment.

/// A bar lies along a plate if its axis leans out of the plate's plane by less than this sine.
pub(super) const IN_PLANE_SINE: f32 = 0.2;
/// A bar is less than this share of the plate's width.
pub(super) const MAX_BAR_WIDTH_SHARE: f32 = 0.7;
/// A plate takes in no more bars than would make it this many times as thick.
pub(super) const MAX_THICKENING: f64 = 3.5;

// Collision cells, which keep members that nothing is near out of the physics engine.

/// A building or a section of up to this many members has no closed cells.
pub(super) const MAX_MEMBERS_WITHOUT_CELLS: usize = 200;
/// The most members in a cell. Cells are made by halving, so none has fewer than half of this.
pub(super) const CELL_MEMBERS: usize = 2 * MIN_CELL_MEMBERS;
/// How far a cell's sensor reaches beyond its members.
pub(super) const SENSOR_MARGIN_M: f32 = 1.5;
/// A sensor reports after the step, so a piece faster than this could be through the margin by then.
pub(super) const MAX_SENSED_M_S: f32 = SENSOR_MARGIN_M / STEP_S / 2.0;

/// The most members that come away as one section. PhysX counts a body's shapes in 16 bits, and holes add more.
pub(super) const MAX_SECTION_MEMBERS: usize = 32_768;

// Holes.

/// The parts that a hole leaves of a member are bonded across this gap, which only rounding makes.
pub(super) const SAME_CUT_M: f32 = 0.002;
/// Once holes have made this many members in a building, its members break whole. That bounds its load graph.
pub(super) const MAX_REMAINS: usize = 1_500;
/// Projectiles that strike within this distance of each other dig one crater.
pub const WOUND_M: f32 = 0.15;
/// A world remembers this many craters, and forgets the smallest.
pub const MAX_WOUNDS: usize = 1_024;
