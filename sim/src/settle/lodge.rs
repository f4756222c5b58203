//! Which pieces may freeze before their time, when too many are awake.
//!
//! In a collapse nothing lies still for seconds, because more keeps landing on it. But a piece that lies flat and has
//! stopped is going nowhere, least of all under others. Freezing those lets a pile set from the bottom up.

use super::stride_m;
use crate::rubble::Rubble;
use crate::weight::Supports;
use crate::{GRAVITY_M_S2, PieceId};

/// A piece has stopped while no point of it strays by more than this share of its radius, or this far.
const TETHER: f32 = 0.15;
const LONGEST_TETHER_M: f32 = 0.3;
/// A piece is buried if it passes down this many times its own weight.
const BURIED: f32 = 1.5;
/// How long a buried piece must have stopped for, and any other.
const BURIED_STEPS: u64 = 8;
const BARE_STEPS: u64 = 20;
/// A piece whose centre is higher than this share of its base's width may be about to fall over.
const SQUAT: f32 = 0.7;
/// A piece may be this share of its radius deep in what it lies on.
const SUNK: f32 = 0.015;
/// The share of its load that may rest on loose pieces.
const ON_LOOSE: f32 = 0.3;

pub(super) fn tether_m(rubble: &Rubble, row: usize) -> f32 {
    (TETHER * rubble.piece[row].radius_m).min(LONGEST_TETHER_M)
}

/// Whether the loose piece in `row` has yet to be pushed out of what it lies on.
pub(super) fn is_sunk(rubble: &Rubble, row: usize) -> bool {
    rubble.sunk_m[row] > SUNK * rubble.piece[row].radius_m
}

/// Whether the loose piece in `row`, which has stayed on its tether for `steps`, has come to lie for good.
pub(super) fn is_lodged(rubble: &Rubble, row: usize, supports: &Supports, steps: u64) -> bool {
    let (id, piece) = (rubble.id[row], &rubble.piece[row]);
    let buried = supports.load_n(id) > BURIED * piece.mass.kg * GRAVITY_M_S2;
    if steps < if buried { BURIED_STEPS } else { BARE_STEPS } || !supports.is_held(id) || piece.is_large() {
        return false;
    }
    let (width_m, foot_m) = supports.base(id);
    rubble.center[row].y - foot_m <= SQUAT * width_m
}

/// Whether a lodged piece can freeze just as it is now: it was not knocked in the last step, what is under it will stay
/// there, and it would trap nothing where that has sunk.
pub fn lies_firm(id: PieceId, row: usize, rubble: &Rubble, supports: &Supports) -> bool {
    let loose = || supports.loose_rests(id, rubble);
    stride_m(rubble, row) < tether_m(rubble, row) / BURIED_STEPS as f32
        && !is_sunk(rubble, row)
        && loose().map(|rest| rest.1).sum::<f32>() < ON_LOOSE
        && !loose().any(|rest| is_sunk(rubble, rest.0))
}
