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
/// Cover of this mass for each square metre halves a blast. That is 8 cm of brick.
pub(super) const HALVING_COVER_KG_M2: f32 = 150.0;
/// A ray that ends this close to a member, or begins this close, has not gone through it.
pub(super) const COVER_MARGIN_M: f32 = 0.01;

// How materials break.

/// The height of a course of masonry.
pub(super) const COURSE_M: f32 = 0.075;
/// How far a crack in masonry strays from its joint, as a tangent.
pub(super) const JOINT_STRAY: f32 = 0.06;
/// A crack in timber runs at between half this tangent and all of it to the grain.
pub(super) const GRAIN_SLOPE: f32 = 0.3;
/// A pane that has room for them makes this many wedges, each in two shards.
pub(super) const PANE_WEDGES: u32 = 12;
/// Shards leave the plane of their pane at between half this speed and all of it.
pub(super) const SHARD_M_S: f32 = 2.5;

// Holes.

/// A member that is narrower than this many thicknesses is a bar, and breaks whole.
pub(super) const MIN_HOLED_WIDTHS: f32 = 2.5;
/// A member is holed if the square round the hole covers at most this share of it, and else breaks whole.
pub(super) const MAX_HOLED_SHARE: f32 = 0.35;
/// The same for a member that an earlier hole has left.
pub(super) const MAX_HOLED_REMNANT_SHARE: f32 = 0.7;
/// No hole has a smaller radius, and no hole leaves a narrower strip.
pub(super) const MIN_HOLE_M: f32 = 0.1;
/// A bit of a hole's rim that is shorter than this falls with the rest.
pub(super) const MIN_RIM_M: f32 = 0.08;
/// A piece punches a hole of this many times its radius, which its corners clear wherever the rim lies.
pub(super) const PUNCHED_RADII: f32 = 1.3;
/// What comes out of a hole aims for fragments of this length, and for at most twice a tier's fragments for one break.
pub(super) const HOLE_FRAGMENT_M: f32 = 0.3;
/// They leave at this share of the speed at which the blast would throw loose pieces there, give or take half of that.
pub(super) const HOLE_THROW_SHARE: f32 = 0.4;
/// The outermost of those fly sideways at this share of their speed.
pub(super) const HOLE_SPREAD_SHARE: f32 = 0.12;

// Projectiles.

/// A material resists a projectile with this many times its compressive strength, besides its inertia.
pub(super) const PENETRATION_STRENGTHS: f32 = 10.0;
/// Chipping a cubic metre out takes this many times the compressive strength in joules.
pub(super) const CHIPPING_STRENGTHS: f32 = 3.0;
/// What is left of a crater's floor gives way once this share of it has been chipped out.
pub(super) const BREACHED_SHARE: f32 = 0.5;
/// That floor then leaves by the far side at this speed.
pub(super) const SPALL_M_S: f32 = 4.0;
/// A piece, which nothing holds together from outside, splits once one crater has this share of its volume.
pub(super) const SPLITTING_SHARE: f32 = 0.03;
/// A bar's damage follows its crater in steps of this size, each of which costs a load wave.
pub(super) const DAMAGE_STEP: f32 = 0.1;
/// A projectile stops in the last of this many things.
pub(super) const MAX_PIERCED: usize = 32;

// Members that yield.

/// The share of its strength in tension with which a fold in metal holds. That leaves it seven tenths of its moment.
pub(super) const METAL_TIE_SHARE: f32 = 0.47;
/// The same for reinforced concrete, where about a sixth of the bars run on through a break.
pub(super) const CONCRETE_TIE_SHARE: f32 = 1.0 / 30.0;
/// The share of that which is left within a span, whose bars have just been pulled past their strength. So the load that
/// failed a floor goes through it, and the parts hang from the edges.
pub(super) const SPAN_TIE_SHARE: f32 = 0.35;
/// The length of a metal bar that is lost on each side of a fold.
pub(super) const FOLD_M: f32 = 0.004;
/// A corner of a fragment is on another's face if it is this near.
pub(super) const SEAM_GAP_M: f32 = 0.04;
/// A bond is shared among fragments in lengths of about this.
pub(super) const SEAM_SAMPLE_M: f32 = 0.4;
/// A fragment has a length of a bond if it is this near.
pub(super) const TIED_BOND_GAP_M: f32 = 0.08;
