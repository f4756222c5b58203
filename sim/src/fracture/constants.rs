//! The numbers that steer how things break, each with its reason. `Tier` has the size and the number of fragments.

// The shapes of fragments.

/// How far a crack's normal strays from the direction that it aims for, as a tangent.
pub(super) const CRACK_STRAY: f32 = 0.6;
/// A corner is knocked off to this depth at most, as a share of the fragment's middle extent.
pub(super) const CHIP_DEPTH: f32 = 0.25;
/// The share of its volume that a fragment may lose when a corner is knocked off.
pub(super) const MAX_CHIPPED_SHARE: f32 = 0.04;
/// The ends of a member that stays in one piece slant back by at most this share of its length.
pub(super) const MAX_FRAYED_SHARE: f32 = 0.05;
/// The steepest slant of such an end, as a tangent.
pub(super) const MAX_FRAY_SLOPE: f32 = 1.2;
/// A fragment with more vertices than this is not chipped, because more would make its contacts dear.
pub(super) const MAX_CHIPPED_VERTICES: usize = 12;
/// Fragments are this much smaller than the space that they came from, or they would jam in it.
pub(super) const CRACK_M: f32 = 0.02;
/// A crushed bar turns to dust for this far on each side of where it gave way.
pub(super) const CRUSHED_LENGTH_M: f32 = 0.3;
/// A bar loses at most this share of its length to dust.
pub(super) const MAX_PULVERISED_SHARE: f32 = 0.3;

// The sizes of light fragments.

/// At most this share of a member's light fragments come from cracks right through it. The rest are chips.
pub(super) const BLOCK_SHARE: f32 = 0.6;
/// The number of chips that are longer than some length falls with this power of it, as in blasted rock and concrete.
pub(super) const CHIP_EXPONENT: f32 = 1.6;
/// The smallest chip is cut this many times `Rules::dust_m` deep, which leaves it just more volume than dust.
pub(super) const MIN_CHIP_DUSTS: f32 = 1.25;

// Explosions.

/// A blast that throws at this speed just destroys a member of `REFERENCE_THICKNESS_M` at its centre.
pub(super) const DESTROYING_M_S: f32 = 20.0;
/// A member that is thinner than this takes more damage from a blast, and a thicker one less, by the square root.
pub(super) const REFERENCE_THICKNESS_M: f32 = 0.4;
/// The severity of a break by an explosion or a weapon, which asks for as many fragments as a tier allows.
pub(super) const SHATTERING_SEVERITY: f32 = 100.0;
