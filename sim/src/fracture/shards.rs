//! Breaks a pane into wedges round the point where it gave way, and each wedge across.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::geometry::{Plane, Polytope};

/// Breaks `whole`, which is thin, into about `count` shards that fill it. There are at least three wedges.
pub(super) fn shatter(whole: &Polytope, focus: Vec3, count: u32, random: &mut fastrand::Rng) -> Vec<Polytope> {
    let normal = Vec3::AXES[whole.size().min_position()];
    // From the very edge, half of the cracks would run outside it.
    let focus = focus.lerp(whole.volume_and_center().1, 0.1);
    let (wedges, (first, second), start) = ((count / 2).max(3), normal.any_orthonormal_pair(), random.f32());
    let way = |crack: u32| {
        let (sin, cos) = ((start + (crack as f32 + 0.45 * random.f32()) / wedges as f32) * TAU).sin_cos();
        first * cos + second * sin
    };
    let (cracks, mut shards): (Vec<Vec3>, _) = ((0..wedges).map(way).collect(), Vec::new());
    for (&from, &to) in cracks.iter().zip(cracks.iter().cycle().skip(1)) {
        let turn = first.cross(second);
        let sides = [from.cross(turn), turn.cross(to)].map(|normal| Plane::through(focus, normal));
        let Some(wedge) = whole.clip(sides[0]).and_then(|half| half.clip(sides[1])) else { continue };
        let outward = from.lerp(to, 0.2 + 0.6 * random.f32()).normalize_or(from);
        let (near, far) = (outward.dot(focus), wedge.span(outward).1);
        let ring = Plane { normal: outward, offset: near + (far - near) * (0.3 + 0.3 * random.f32()) };
        match [ring, ring.flipped()].map(|side| wedge.clip(side)) {
            [Some(inner), Some(outer)] if count >= 2 * wedges => shards.extend([inner, outer]),
            _ => shards.push(wedge),
        }
    }
    shards
}
