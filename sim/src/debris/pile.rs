//! What a pile is to a light piece on it: a level, a tilt to lie at, and a way down.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::constants::{
    HEADING_SHARE, MAX_SLOPE, PILE_FRICTION_SHARE, RING_M, THIN_PILE_FRICTION_SHARE, THIN_PILE_GRAINS,
};
use crate::geometry::Plane;
use crate::pieces::{Heights, Solid};

const WAYS: [Vec2; 4] =
    [Vec2::X, Vec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2), Vec2::Y, Vec2::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2)];
/// The share of an even slope that is left when each slope of the ring is averaged with its neighbours.
const SMOOTHED_SHARE: f32 = 0.5 + FRAC_1_SQRT_2 / 2.0;

/// The share of its friction that a piece has on a pile of this depth.
pub(super) fn friction_share(depth_m: f32, solid: &Solid) -> f32 {
    let grains = depth_m.max(0.0) / solid.volume().cbrt();
    PILE_FRICTION_SHARE + THIN_PILE_FRICTION_SHARE / (1.0 + grains / THIN_PILE_GRAINS)
}

/// The plane through `point` that falls as the pile does, toward the lowest side of a ring round a piece there.
///
/// It is level in a hollow and steep on a peak, where a fitted plane would be level too and let a spire grow. The ring
/// is nowhere lower than `firm`, which is what the pile lies on.
pub(super) fn way_down(heights: &Heights, point: Vec3, radius_m: f32, heading: Vec2, firm: Plane) -> Plane {
    let (reach_m, middle) = (radius_m + RING_M, Heights::snap(point.xz()));
    // Slopes are taken between points of the grid. From anywhere else, its steps would count as roughness.
    let [straight, slant] = [1.0, FRAC_1_SQRT_2].map(|share| Heights::snap(Vec2::splat(share * reach_m)).x / share);
    let way = |index: usize| if index < WAYS.len() { WAYS[index] } else { -WAYS[index - WAYS.len()] };
    let ring: [f32; 8] = std::array::from_fn(|index| {
        let distance_m = [straight, slant][index % 2];
        let at = middle + way(index) * distance_m;
        ((point.y - heights.top(at, point.y + RING_M).max(firm.y_at(at))) / distance_m).min(2.0 * MAX_SLOPE)
    });
    let (mut steepest, mut slope, mut most_pull) = (0, 0.0, 0.0);
    for index in 0..8 {
        let own = (ring[(index + 7) % 8] + 2.0 * ring[index] + ring[(index + 1) % 8]) / (4.0 * SMOOTHED_SHARE);
        let pull = own * (1.0 + HEADING_SHARE * way(index).dot(heading));
        if pull > most_pull {
            (steepest, slope, most_pull) = (index, own, pull);
        }
    }
    Plane::through(point, (way(steepest) * slope.min(MAX_SLOPE)).extend(1.0).xzy().normalize())
}
