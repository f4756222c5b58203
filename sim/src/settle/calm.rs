//! How the solver treats each loose piece, so that it neither passes through things nor creeps for ever.

use rubble_rigid::{Motion, SolverSettings};

use super::constants::{
    ADDED_FRICTION, ALWAYS_CCD_M_S, CCD_THICKNESS_SHARE, DAMPED_SHARE, MAX_UPHELD_GAIN_M_S, ROCKING_M_S,
    SETTLING_STEPS, WEDGED_DEPENETRATION_M_S,
};
use super::stride_m;
use crate::pieces::Rubble;
use crate::pieces::rest::{BEDDED_STEPS, CALM_M_S};
use crate::structure::Structure;
use crate::{Rules, STEP_S};

/// What a step's budget allows the solver.
#[derive(Clone, Copy, Debug)]
pub struct SolverLimits {
    /// Position iterations for moving pieces.
    pub iterations: u32,
    /// Position iterations for piles that are coming to rest.
    pub settling_iterations: u32,
    /// Whether fast pieces get speculative contacts where there is only other rubble to hit.
    pub ccd_against_rubble: bool,
}

/// Counts one more calm step for each loose piece, or starts again.
pub fn count_calm_steps(rubble: &mut Rubble) {
    for row in 0..rubble.loose() {
        let calm = rubble.backed[row] && stride_m(rubble, row) < CALM_M_S * STEP_S;
        rubble.calm_steps[row] = if calm { rubble.calm_steps[row].saturating_add(1) } else { 0 };
    }
}

/// How the solver should treat the loose piece in `row` in the next step.
///
/// Speculative contacts double the cost of a collapse, so the budget may keep them for standing members and fixtures.
#[inline]
pub fn solver_settings(
    rubble: &Rubble,
    row: usize,
    limits: &SolverLimits,
    structure: &Structure,
    rules: &Rules,
) -> SolverSettings {
    let speed_m_s = rubble.top_speed(row);
    let near = || structure.is_near(rubble.center[row], rubble.radius_m[row] + speed_m_s * STEP_S);
    let matters = || limits.ccd_against_rubble || speed_m_s > ALWAYS_CCD_M_S || near();
    let calm_steps = rubble.calm_steps[row];
    SolverSettings {
        speculative_ccd: speed_m_s * STEP_S > CCD_THICKNESS_SHARE * rubble.thickness_m[row] && matters(),
        iterations: if calm_steps >= SETTLING_STEPS { limits.settling_iterations } else { limits.iterations },
        added_friction: if calm_steps >= BEDDED_STEPS { ADDED_FRICTION } else { 0.0 },
        max_depenetration_m_s: rules.max_depenetration_m_s.min(if calm_steps == u8::MAX && rubble.wedged[row] {
            WEDGED_DEPENETRATION_M_S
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
pub fn damped_motion(rubble: &Rubble, row: usize) -> Option<Motion> {
    let now = rubble.motion[row];
    if !rubble.backed[row] {
        return None;
    }
    let (pace, before) = (rubble.pace(row, now), rubble.pace(row, rubble.last_motion[row]));
    let rocking = before < ROCKING_M_S && !rubble.is_section(row);
    (pace < before && (rocking || rubble.calm_steps[row] >= SETTLING_STEPS)).then(|| now.scaled(DAMPED_SHARE))
}

/// The motion of the piece in `row`, less any energy that it gained from lighter pieces that held it up with mass
/// scaling.
#[inline]
pub fn passive_motion(rubble: &Rubble, row: usize) -> Motion {
    let (motion, most_m_s) = (rubble.motion[row], rubble.pace(row, rubble.last_motion[row]) + MAX_UPHELD_GAIN_M_S);
    motion.scaled((most_m_s / rubble.pace(row, motion)).min(1.0))
}
