//! The numbers that steer what gives way under a hit, each with its reason. `Rules` has those that a game may set.

// Members.

/// A struck member is first solved alone, which is rough, so it breaks at once only past this utilization. Closer
/// calls go to the next load wave.
pub(super) const SURE_UTILIZATION: f32 = 1.25;
/// Hits that could not add this much utilization to a member start no load wave.
pub(super) const NEGLIGIBLE_UTILIZATION: f32 = 0.01;
/// Something gives way if, once weaker things have, it still gets this share of what it can carry.
pub(super) const GIVE_WAY_SHARE: f32 = 0.9;

// Pieces.

/// A free bar struck at its middle or its end bends by about this share of force times length.
pub(super) const FREE_BENDING: f32 = 1.0 / 8.0;
/// A piece that lands flat is still not borne evenly, and bends by at least this share of `FREE_BENDING`.
pub(super) const FLAT_LANDING: f32 = 0.4;
/// The coefficient of friction that holds a frozen piece in place against a hit.
pub(super) const FROZEN_FRICTION: f32 = 0.7;
/// The utilization of a frozen piece that is knocked loose: it carries next to nothing.
pub(super) const DISLODGED_UTILIZATION: f32 = 1e6;
