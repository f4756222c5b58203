//! Shares a piece's load among its rests.
//!
//! The solver's impulses are the first guess. They are noisy, and blind to what has landed on a piece since it froze,
//! so where a piece lies on gentle slopes they are corrected until the moments balance: the lever rule.

use glam::{Mat2, Vec2, Vec3Swizzles};

use super::rest::Rest;

/// On a steeper contact than this, friction alone cannot make the force vertical, and the lever rule does not hold.
const GENTLE: f32 = 0.8;
/// Steep contacts matter if they have this share of the impulse.
const STEEP_SHARE: f32 = 0.1;
const ROUNDS: usize = 4;
const BALANCED_M: f32 = 0.002;

/// Sets each rest's `share` and `at` for a load that acts at `target` in plan. Returns how far off the rests must leave it.
pub(super) fn share_out(rests: &mut [Rest], target: Vec2) -> f32 {
    let lifted = rests.iter().any(|rest| rest.usable && rest.lift_n_s > 0.0);
    for rest in rests.iter_mut() {
        // With nothing under it, a piece is wedged, and friction holds it wherever it is squeezed.
        let guess = if lifted { rest.lift_n_s } else { rest.impulse_n_s };
        (rest.share, rest.at) = (if rest.usable { guess } else { 0.0 }, rest.point);
    }
    let mut mean = normalise(rests);
    let pushed = |steep: bool| {
        let holding = rests.iter().filter(|rest| rest.usable || rest.props());
        holding.filter(|rest| !steep || rest.upward < GENTLE).map(|rest| rest.impulse_n_s).sum::<f32>()
    };
    if !lifted || pushed(true) > STEEP_SHARE * pushed(false) {
        return 0.0;
    }
    for _ in 0..ROUNDS {
        if mean.distance_squared(target) < BALANCED_M * BALANCED_M {
            break;
        }
        // Tilt the pressure as a stiff plate on springs would: by regression on position.
        let own_spread = |rest: &Rest| {
            ((rest.at.xz() - rest.low) * (rest.high - rest.at.xz())).max(Vec2::ZERO)
                + (rest.high - rest.low) * (rest.high - rest.low) / 48.0
        };
        let mut spread = Mat2::ZERO;
        for rest in rests.iter() {
            let offset = rest.at.xz() - mean;
            spread += (Mat2::from_cols(offset * offset.x, offset * offset.y) + Mat2::from_diagonal(own_spread(rest)))
                * rest.share;
        }
        let floor = (spread.x_axis.x + spread.y_axis.y) * 1e-3 + 1e-12;
        let tilt = (spread + Mat2::IDENTITY * floor).inverse() * (target - mean);
        if !tilt.is_finite() {
            break;
        }
        for rest in rests.iter_mut() {
            let at = (rest.at.xz() + own_spread(rest) * tilt).clamp(rest.low, rest.high);
            rest.share *= (1.0 + tilt.dot(rest.at.xz() - mean)).clamp(0.01, 1e6);
            (rest.at.x, rest.at.z) = (at.x, at.y);
        }
        mean = normalise(rests);
    }
    mean.distance(target)
}

/// Scales the shares to sum to one, and returns their centre.
fn normalise(rests: &mut [Rest]) -> Vec2 {
    let total: f32 = rests.iter().map(|rest| rest.share).sum();
    rests.iter_mut().for_each(|rest| rest.share /= total);
    rests.iter().map(|rest| rest.at.xz() * rest.share).sum()
}
