//! What "at rest" means. There are five tests, because each is for another decision:
//!
//! | A piece is | When | So that |
//! | --- | --- | --- |
//! | *not falling* | It sinks slower than [`FALLING_M_S`] | What it touches can hold it up, and hits pass down through it |
//! | *slow* | Its speed is under [`SLOW_M_S`], or for its full weight [`FULL_WEIGHT_M_S`] | Contacts that only touch or squeeze count as supports |
//! | *calm* | It is held up, and has moved slower than [`CALM_M_S`] for [`CALM_STEPS`] | Its velocity is taken for solver noise, and it is helped to settle |
//! | *lodged* | It has stayed on a tether (`settle::constants`) | It may freeze early in a crowded place, and after 10 s anywhere |
//! | *still* | It has stayed within `Rules::still_m` for `Tier::freeze_after_s`, and is not gathering speed | It freezes |

/// A piece that falls faster than this is held up by nothing, whatever it touches.
pub(crate) const FALLING_M_S: f32 = 1.0;
/// Above this speed, a contact that pushes nothing is a near miss, and a squeeze holds nothing.
pub(crate) const SLOW_M_S: f32 = 0.5;
/// A piece slower than this, which is less than one step of free fall gives, presses with its full weight whatever the
/// solver's noise says of its acceleration.
pub(crate) const FULL_WEIGHT_M_S: f32 = 0.12;
/// A step is calm for a piece that is held up and whose points all move slower than this.
pub(crate) const CALM_M_S: f32 = 0.25;
/// A piece is calm after this many calm steps. Fewer may be the top of a bounce, or a stop against something that then
/// broke.
pub(crate) const CALM_STEPS: u8 = 3;
/// A piece that has been calm for this many steps has bedded in, and gets more friction. Whatever really slides has
/// left by then.
pub(crate) const BEDDED_STEPS: u8 = 60;
