//! How the solver treats each loose piece, so that it neither passes through things nor creeps for ever.

use rubble_physx::{Handling, Motion};

use super::stride_m;
use crate::rubble::Rubble;
use crate::structure::Structure;
use crate::{Allowance, Rules, STEP_S, Tier};

/// A piece that lies on something and moves less than this is calm.
const CALM_M_S: f32 = 0.25;
/// A piece that has been calm for this long is settling.
const SETTLING_STEPS: u8 = 20;
/// One that has been calm for this long beds in, and its friction rises by `GRIP`. Otherwise the solver's chatter
/// ratchets it along contacts that are near their limit. Whatever really slides has left by then.
pub(crate) const GRIPPING_STEPS: u8 = 60;
const GRIP: f32 = 1.0;
/// A slender piece can rock for ever at up to this pace, too fast to be calm, on what the solver adds at each landing.
const ROCKING_M_S: f32 = 0.4;
/// The share of its motion that a settling or rocking piece keeps, in a step in which it slowed.
const QUIETENED: f32 = 0.5;
/// A piece that has been calm for seconds and is not frozen may be squeezed between fixed things, which would shake it
/// for ever. It is pushed out of them no faster than this.
const WEDGED_M_S: f32 = 0.15;
/// A piece looks ahead for contacts when a step takes it further than this share of its thickness.
const LOOK_AHEAD: f32 = 0.5;
/// What is faster than anything that falls looks ahead however crowded the world is.
const SHOT_M_S: f32 = 60.0;

/// Counts one more calm step for the loose piece in `row`, or starts again.
#[inline]
pub fn note_calm(rubble: &mut Rubble, row: usize) {
    let calm = rubble.backed[row] && stride_m(rubble, row) < CALM_M_S * STEP_S;
    rubble.calm_steps[row] = if calm { rubble.calm_steps[row].saturating_add(1) } else { 0 };
}

/// How the solver should treat the loose piece in `row` in the next step.
///
/// Looking ahead doubles the cost of a collapse. In a crowded world rubble does not look out for other rubble, but only
/// for standing members and fixtures.
#[inline]
pub fn handling(
    rubble: &Rubble,
    row: usize,
    tier: &Tier,
    allowance: &Allowance,
    structure: &Structure,
    rules: &Rules,
) -> Handling {
    let (piece, speed_m_s) = (&rubble.piece[row], rubble.top_speed(row));
    let near = || structure.is_near(rubble.center[row], piece.radius_m + speed_m_s * STEP_S);
    let matters = || !allowance.is_crowded() || speed_m_s > SHOT_M_S || near();
    let calm_steps = rubble.calm_steps[row];
    Handling {
        look_ahead: speed_m_s * STEP_S > LOOK_AHEAD * piece.thickness_m && matters(),
        iterations: if calm_steps >= SETTLING_STEPS { allowance.settling_iterations } else { tier.solver_iterations },
        added_friction: if calm_steps >= GRIPPING_STEPS { GRIP } else { 0.0 },
        max_depenetration_m_s: rules.max_depenetration_m_s.min(if calm_steps == u8::MAX && rubble.wedged[row] {
            WEDGED_M_S
        } else {
            f32::MAX
        }),
    }
}

/// The motion that a settling piece should go on with, if it is to be slowed.
///
/// This stands in for the grit and crumbling edges that stop real rubble from rocking. It acts only on a piece that is
/// already slowing down, so whatever is starting to slide or to tip is never held back.
#[inline]
pub fn quietened(rubble: &Rubble, row: usize) -> Option<Motion> {
    let now = rubble.motion[row];
    if !rubble.backed[row] {
        return None;
    }
    let (pace, before) = (rubble.pace(row, now), rubble.pace(row, rubble.last_motion[row]));
    let rocking = before < ROCKING_M_S && rubble.piece[row].solid().is_some();
    (pace < before && (rocking || rubble.calm_steps[row] >= SETTLING_STEPS)).then(|| now.scaled(QUIETENED))
}
