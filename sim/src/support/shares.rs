//! Shares a piece's load among its support contacts.
//!
//! The solver's impulses are the first guess. They are noisy, and blind to what has landed on a piece since it froze,
//! so where a piece lies on gentle slopes they are corrected until the moments balance: the lever rule.

use glam::{Mat2, Vec2, Vec3Swizzles};
use rubble_rigid::slope;

use super::constants::{BALANCED_M, LEVER_ROUNDS, STEEP_SHARE};
use super::contact::SupportContact;

/// Sets each support contact's `share` and `at` for a load that acts at `target` in plan. Returns how far off the
/// support contacts must leave it.
pub(super) fn share_out(contacts: &mut [SupportContact], target: Vec2) -> f32 {
    let lifted = contacts.iter().any(|contact| contact.usable && contact.lift_n_s > 0.0);
    for contact in contacts.iter_mut() {
        // With nothing under it, a piece is wedged, and friction holds it wherever it is squeezed.
        let guess = if lifted { contact.lift_n_s } else { contact.impulse_n_s };
        (contact.share, contact.at) = (if contact.usable { guess } else { 0.0 }, contact.point);
    }
    let mut mean = normalise(contacts);
    let pushed = |steep: bool| {
        let holding = contacts.iter().filter(|contact| contact.usable || contact.props());
        holding
            .filter(|contact| !steep || contact.upward < slope::LEVER_RULE)
            .map(|contact| contact.impulse_n_s)
            .sum::<f32>()
    };
    if !lifted || pushed(true) > STEEP_SHARE * pushed(false) {
        return 0.0;
    }
    for _ in 0..LEVER_ROUNDS {
        if mean.distance_squared(target) < BALANCED_M * BALANCED_M {
            break;
        }
        // Tilt the pressure as a stiff plate on springs would: by regression on position.
        let own_spread = |contact: &SupportContact| {
            ((contact.at.xz() - contact.low) * (contact.high - contact.at.xz())).max(Vec2::ZERO)
                + (contact.high - contact.low) * (contact.high - contact.low) / 48.0
        };
        let mut spread = Mat2::ZERO;
        for contact in contacts.iter() {
            let offset = contact.at.xz() - mean;
            spread += (Mat2::from_cols(offset * offset.x, offset * offset.y)
                + Mat2::from_diagonal(own_spread(contact)))
                * contact.share;
        }
        let floor = (spread.x_axis.x + spread.y_axis.y) * 1e-3 + 1e-12;
        let tilt = (spread + Mat2::IDENTITY * floor).inverse() * (target - mean);
        if !tilt.is_finite() {
            break;
        }
        for contact in contacts.iter_mut() {
            let at = (contact.at.xz() + own_spread(contact) * tilt).clamp(contact.low, contact.high);
            contact.share *= (1.0 + tilt.dot(contact.at.xz() - mean)).clamp(0.01, 1e6);
            (contact.at.x, contact.at.z) = (at.x, at.y);
        }
        mean = normalise(contacts);
    }
    mean.distance(target)
}

/// Scales the shares to sum to one, and returns their centre.
fn normalise(contacts: &mut [SupportContact]) -> Vec2 {
    let total: f32 = contacts.iter().map(|contact| contact.share).sum();
    contacts.iter_mut().for_each(|contact| contact.share /= total);
    contacts.iter().map(|contact| contact.at.xz() * contact.share).sum()
}
