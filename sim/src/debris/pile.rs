//! What a pile is to a light piece on it: a level, a tilt to lie at, and a way down.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::constants::{HEADING_SHARE, MAX_SLOPE, RING_M};
use crate::geometry::Plane;
use crate::pieces::Heights;

const WAYS: [Vec2; 4] =
    [Vec2::X, Vec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2), Vec2::Y, Vec2::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2)];
/// The share of an even slope that is left when each height of the ring is averaged with its neighbours.
const SMOOTHED_SHARE: f32 = 0.5 + FRAC_1_SQRT_2 / 2.0;

/// The plane through `point` that falls as the pile does, toward the lowest side of a ring round a piece there.
///
/// It is level in a hollow and steep on a peak, where a fitted plane would be level too and let a spire grow. The ring
/// is nowhere lower than `firm`, which is what the pile lies on.
pub(super) fn way_down(heights: &Heights, point: Vec3, radius_m: f32, heading: Vec2, firm: Plane) -> Plane {
    let reach_m = radius_m + RING_M;
    let way = |index: usize| if index < WAYS.len() { WAYS[index] } else { -WAYS[index - WAYS.len()] };
    let ring: [f32; 8] = std::array::from_fn(|index| {
        let at = point.xz() + way(index) * reach_m;
        heights.top(at, point.y + RING_M).max(firm.y_at(at)).max(point.y - 2.0 * MAX_SLOPE * reach_m)
    });
    let (mut lowest, mut lowest_y, mut most_pull_m) = (0, point.y, 0.0);
    for index in 0..8 {
        let y = (ring[(index + 7) % 8] + 2.0 * ring[index] + ring[(index + 1) % 8]) / 4.0;
        let pull_m = (point.y - y) * (1.0 + HEADING_SHARE * way(index).dot(heading));
        if pull_m > most_pull_m {
            (lowest, lowest_y, most_pull_m) = (index, y, pull_m);
        }
    }
    let slope = ((point.y - lowest_y) / (SMOOTHED_SHARE * reach_m)).min(MAX_SLOPE);
    Plane::through(point, (way(lowest) * slope).extend(1.0).xzy().normalize())
}
