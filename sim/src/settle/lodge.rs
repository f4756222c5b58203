//! Which pieces may freeze though they have not lain still: where too many are awake, and those that rock for ever.
//!
//! In a collapse nothing lies still for seconds, because more keeps landing on it. But a piece that lies flat and has
//! stopped is going nowhere, least of all under others. Freezing those lets a pile set from the bottom up.

use super::constants::{
    BARE_STEPS, BURIED_STEPS, BURIED_WEIGHTS, MAX_HEIGHT_OVER_BASE, MAX_LODGED_MEMBERS, MAX_PENETRATION_SHARE,
    MAX_SHARE_ON_LOOSE, MAX_TETHER_M, ROCKED_STEPS, STUCK_STEPS, TETHER_SHARE, TIED_STEPS,
};
use super::stride_m;
use crate::pieces::{HeldBy, Origin, Rubble};
use crate::support::Supports;
use crate::{GRAVITY_M_S2, PieceId};

pub(super) fn tether_m(rubble: &Rubble, row: usize) -> f32 {
    if is_restless(rubble, row) { MAX_TETHER_M } else { (TETHER_SHARE * rubble.radius_m[row]).min(MAX_TETHER_M) }
}

/// Whether the piece in `row` is rubble that has been loose for far longer than any fall takes.
fn is_restless(rubble: &Rubble, row: usize) -> bool {
    u64::from(rubble.loose_steps[row]) > ROCKED_STEPS
        && rubble.piece[row].origin == Origin::Debris
        && rubble.held_by[row] != HeldBy::Joint
        && !rubble.is_section(row)
}

/// Whether the loose piece in `row` has yet to be pushed out of what it lies on. One in a web of ties never is.
pub(super) fn is_sunk(rubble: &Rubble, row: usize) -> bool {
    rubble.sunk_m[row] > MAX_PENETRATION_SHARE * rubble.radius_m[row] && rubble.held_by[row] != HeldBy::Ties
}

/// Whether the loose piece in `row`, which has stayed on its tether for `steps`, has come to lie for good.
pub(super) fn is_lodged(rubble: &Rubble, row: usize, supports: &Supports, steps: u64) -> bool {
    let (id, is_large) = (rubble.id[row], rubble.member_count[row] > MAX_LODGED_MEMBERS);
    let buried = supports.load_n(id) > BURIED_WEIGHTS * rubble.mass_kg[row] * GRAVITY_M_S2;
    if steps < if buried { BURIED_STEPS } else { BARE_STEPS }
        || !supports.is_held(id)
        || (is_large && rubble.held_by[row] != HeldBy::Ties)
    {
        return false;
    }
    let (width_m, foot_m) = supports.base(id);
    match rubble.held_by[row] {
        HeldBy::Nothing => {
            rubble.detail[row].crowded && rubble.center[row].y - foot_m <= MAX_HEIGHT_OVER_BASE * width_m
        }
        HeldBy::Ties => steps >= TIED_STEPS || rubble.piece[row].solid().is_none_or(|solid| solid.material.is_metal()),
        HeldBy::Joint => false,
    }
}

/// Whether the solid piece in `row`, which has stayed on its tether for `steps`, only rocks on the spot.
pub(super) fn rocks_on_the_spot(rubble: &Rubble, row: usize, supports: &Supports, steps: u64) -> bool {
    steps >= ROCKED_STEPS && rubble.is_calm(row) && !rubble.is_section(row) && supports.is_held(rubble.id[row])
}

/// Whether the piece in `row`, which has stayed on its tether for `steps`, is caught in a web of ties or
/// between other things. The solver will shake it for ever, and never get it out.
pub(super) fn is_stuck(rubble: &Rubble, row: usize, supports: &Supports, steps: u64) -> bool {
    let is_caught = rubble.held_by[row] == HeldBy::Ties || is_restless(rubble, row);
    steps >= STUCK_STEPS && is_caught && supports.is_held(rubble.id[row])
}

/// Whether a lodged piece can freeze just as it is now: it was not knocked in the last step, what is under it will stay
/// there, and it would trap nothing where that has sunk.
pub(super) fn lies_firm(id: PieceId, row: usize, rubble: &Rubble, supports: &Supports) -> bool {
    let loose = || supports.loose_contacts(id, rubble);
    stride_m(rubble, row) < tether_m(rubble, row) / BURIED_STEPS as f32
        && !is_sunk(rubble, row)
        && (loose().map(|(_, share)| share).sum::<f32>() < MAX_SHARE_ON_LOOSE)
        && !loose().any(|(below, _)| is_sunk(rubble, below))
}
