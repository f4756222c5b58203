//! How the solver treats each loose piece, so that it neither passes through things nor creeps for ever.

use glam::Vec3;
use rubble_rigid::{Motion, SolverSettings};

use super::constants::{
    ADDED_FRICTION, CCD_THICKNESS_SHARE, CCD_TRAVEL_M, DAMPED_SHARE, INTRUDING_DEPENETRATION_M_S, MAX_UPHELD_GAIN_M_S,
    MOST_DEPENETRATION_M_S, ROCKING_M_S, SETTLING_STEPS, WEDGED_DEPENETRATION_M_S,
};
use super::stride_m;
use crate::pieces::rest::{BEDDED_STEPS, CALM_M_S};
use crate::pieces::{HeldBy, Rubble};
use crate::{GRAVITY_M_S2, Rules, STEP_S};

/// Counts one more calm step, and one more step of gaining speed, for each loose piece, or starts again.
pub fn count_calm_steps(rubble: &mut Rubble, rules: &Rules) {
    for row in 0..rubble.loose() {
        let calm = rubble.backed[row] && stride_m(rubble, row) < CALM_M_S * STEP_S;
        rubble.calm_steps[row] = if calm { rubble.calm_steps[row].saturating_add(1) } else { 0 };
        // A round piece gains only what its rolling resistance will not take back.
        let resisted = || rolled_motion(rubble, row, rules).unwrap_or(rubble.motion[row]);
        let gains = calm && rubble.pace(row, resisted()) > rubble.pace(row, rubble.last_motion[row]);
        rubble.gaining_steps[row] = if gains { rubble.gaining_steps[row].saturating_add(1) } else { 0 };
    }
}

/// How the solver should treat the loose piece in `row` in the next step.
#[inline]
pub fn solver_settings(rubble: &Rubble, row: usize, rules: &Rules) -> SolverSettings {
    let (calm_steps, detail) = (rubble.calm_steps[row], rubble.detail[row]);
    let is_jointed = match rubble.held_by[row] {
        HeldBy::Nothing => false,
        HeldBy::Ties => !detail.in_collapse || rubble.piece[row].solid().is_some_and(|solid| solid.material.is_metal()),
        HeldBy::Joint => true,
    };
    // Speculative contacts double the cost of a pile, so in a crowd they only keep pieces from tunnelling.
    let most_travel_m =
        (CCD_THICKNESS_SHARE * rubble.thickness_m[row]).min(if detail.crowded { f32::MAX } else { CCD_TRAVEL_M });
    let depenetration_m_s = match (calm_steps == u8::MAX && rubble.wedged[row], rubble.intruding[row]) {
        (true, _) => WEDGED_DEPENETRATION_M_S,
        (false, true) => INTRUDING_DEPENETRATION_M_S,
        (false, false) => MOST_DEPENETRATION_M_S,
    };
    SolverSettings {
        speculative_ccd: rubble.top_speed(row) * STEP_S > most_travel_m,
        iterations: detail.iterations[usize::from(calm_steps >= SETTLING_STEPS || is_jointed)].into(),
        added_friction: if calm_steps >= BEDDED_STEPS { ADDED_FRICTION } else { 0.0 },
        max_depenetration_m_s: rules.max_depenetration_m_s.min(depenetration_m_s),
    }
}

/// The motion that a round piece should go on with after a step of rolling resistance, if it lies on something.
#[inline]
pub fn rolled_motion(rubble: &Rubble, row: usize, rules: &Rules) -> Option<Motion> {
    let Motion { velocity, spin } = rubble.motion[row];
    if !rubble.backed[row] || rubble.rolling_radius_m[row] == 0.0 {
        return None;
    }
    let (axis, spin_rad_s) = spin.normalize_and_length();
    let twist = rules.rolling_resistance * rubble.mass_kg[row] * GRAVITY_M_S2 * STEP_S * rubble.rolling_radius_m[row];
    let lost_rad_s = rubble.response(row, Vec3::ZERO, axis * twist).spin.dot(axis);
    // The resistance stops what is slower than one step of it, as static friction would.
    let stops = spin_rad_s < lost_rad_s && velocity.length() < rules.rolling_resistance * GRAVITY_M_S2 * STEP_S;
    Some(if stops { Motion::default() } else { Motion { velocity, spin: axis * (spin_rad_s - lost_rad_s).max(0.0) } })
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
