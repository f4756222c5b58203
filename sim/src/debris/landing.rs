//! Finds just where a light piece that has stopped should lie, and on what.

use glam::{Quat, Vec3, Vec3Swizzles};
use rubble_rigid::Pose;

use super::constants::{CENTER_CLEARANCE_M, CORNER_SHARE, SEARCH_M, SINK_RADII, TOUCH_M};
use super::surfaces::{Surfaces, Top};
use crate::ShapeKey;
use crate::change::Landing;
use crate::geometry::{BoxCast, Plane, crossing};
use crate::pieces::{Flight, Solid};

/// The centre, and up to six of the lower corners.
const FEELERS: usize = 7;

/// Where the piece in `row` lies if it is turned flat and then moved straight down or up. None if nothing is near.
///
/// It sinks into no fixed thing. It sinks a little into other rubble, but never so that either's centre is in the other.
pub(super) fn landing(row: usize, pose: Pose, flight: &Flight, surfaces: &Surfaces<'_>) -> Option<Landing> {
    let rubble = surfaces.query.rubble;
    let (solid, radius_m) = (rubble.piece[row].solid()?, rubble.radius_m[row]);
    let Pose { position: center, rotation } = pose;
    let rotation = (Quat::from_rotation_arc(rotation * flight.flat_axis, flight.lie) * rotation).normalize();
    let (pose, up) = (Pose { position: center, rotation }, rotation.conjugate() * Vec3::Y);
    let through = |point: Vec3| crossing(solid.half_spaces.planes(), pose.to_inner(point), up);

    let corners = || solid.polytope.vertices().iter().map(|&corner| rotation * corner);
    let lower = corners().filter(|corner| corner.dot(flight.lie) < 0.0);
    let stride = lower.clone().count().div_ceil(FEELERS - 1).max(1);
    let (mut soles, mut count) = ([center; FEELERS], 0);
    for point in [Vec3::ZERO].into_iter().chain(lower.step_by(stride)).map(|arm| center + arm * CORNER_SHARE) {
        soles[count] = point + Vec3::Y * through(point).map_or(0.0, |inside| inside.enter_m);
        count += 1;
    }
    let soles = &soles[..count];
    let (low, high) = corners().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (low, high, sink_m) = (center + low, center + high, SINK_RADII * radius_m);

    let (mut tops, mut most) = ([None::<Top>; FEELERS], None::<(f32, ShapeKey, Vec3)>);
    let mut limit = |drop_m: f32, key: ShapeKey, at: Vec3| {
        most = most.filter(|most| most.0 <= drop_m).or(Some((drop_m, key, at)));
    };
    let (space, depth_m) = (BoxCast::between(low - Vec3::Y * SEARCH_M, high), 2.0 * radius_m + SEARCH_M);
    let from = |sole: &Vec3| sole.with_y(center.y.max(sole.y));
    surfaces.firm_near(&space, |neighbour| {
        tops.iter_mut().zip(soles).for_each(|(top, sole)| surfaces.raise(top, neighbour, from(sole), depth_m));
    });
    rubble.frozen_within(&space, false, |other, [least, most]| {
        for (top, sole) in tops.iter_mut().zip(soles) {
            let is_under = from(sole).cmpge(least).all() && sole.xz().cmple(most.xz()).all();
            if is_under
                && top.is_none_or(|top| top.y < most.y)
                && let Some(neighbour) = surfaces.piled(other)
            {
                surfaces.raise(top, &neighbour, from(sole), depth_m);
            }
        }
    });
    if surfaces.query.flat_ground && low.y < SEARCH_M {
        limit(low.y, ShapeKey::Ground, center.with_y(0.0));
    }
    let mut gaps_m = [f32::MAX; FEELERS];
    for (index, (top, sole)) in tops.iter().zip(soles).enumerate() {
        let Some(top) = top else { continue };
        gaps_m[index] = sole.y - top.y;
        if !top.is_rubble || (index == 0 && surfaces.is_firm(true, top.row, radius_m)) {
            limit(gaps_m[index], top.key, sole.with_y(top.y));
        }
    }

    // It goes down until three feelers touch, if nothing stops it sooner.
    let mut order: [usize; FEELERS] = std::array::from_fn(|index| index);
    order.sort_unstable_by(|&a, &b| gaps_m[a].total_cmp(&gaps_m[b]).then(a.cmp(&b)));
    let mut drop_m = gaps_m[order[2]].min(gaps_m[order[0]] + sink_m).min(most.map_or(f32::MAX, |most| most.0));
    if drop_m == f32::MAX {
        return None;
    }
    // Each rise clears one piece for good, so this ends.
    let at = |drop_m: f32| Pose { position: center - Vec3::Y * drop_m, rotation };
    while let Some((rise_m, key, point)) =
        clash(solid, at(drop_m), [low, high].map(|corner| corner - Vec3::Y * drop_m), surfaces)
    {
        drop_m -= rise_m;
        most = Some((drop_m, key, point));
    }
    let touching = order.into_iter().filter(|&index| gaps_m[index] <= drop_m + TOUCH_M);
    let touching = touching.filter_map(|index| tops[index].map(|top| (top.key, soles[index].with_y(top.y))));
    let stopping = most.filter(|most| most.0 <= drop_m + TOUCH_M).map(|(_, key, at)| (key, at));
    let mut rests = [None::<(ShapeKey, Vec3)>; 3];
    for (key, at) in stopping.into_iter().chain(touching) {
        if let Some(free) = rests.iter_mut().find(|rest| rest.is_none_or(|rest| rest.0 == key)) {
            // On one thing, it presses as near as it can to under its centre.
            let off_m = |at: Vec3| at.xz().distance_squared(center.xz());
            *free = free.filter(|rest| off_m(rest.1) <= off_m(at)).or(Some((key, at)));
        }
    }
    rests[0].map(|_| Landing { pose: at(drop_m), rests })
}

/// Of the frozen pieces that have their centre in a solid between two corners, or its centre in them, the one that it
/// must rise furthest to clear. With that piece come the rise, and the point where it then lies on it.
fn clash(solid: &Solid, pose: Pose, [low, high]: [Vec3; 2], surfaces: &Surfaces<'_>) -> Option<(f32, ShapeKey, Vec3)> {
    let (rubble, center, mut worst) = (surfaces.query.rubble, pose.position, None::<(f32, ShapeKey, Vec3)>);
    let inside = |planes: &[Plane], pose: Pose, point: Vec3| {
        let crossing = crossing(planes, pose.to_inner(point), pose.rotation.conjugate() * Vec3::Y);
        crossing.filter(|crossing| crossing.enter_m <= 0.0 && crossing.exit_m >= 0.0)
    };
    let is_between = |point: Vec3, [low, high]: [Vec3; 2]| point.cmpge(low).all() && point.cmple(high).all();
    rubble.frozen_within(&BoxCast::between(low, high), false, |row, corners| {
        let mut rise = |rise_m: f32, point: Vec3| {
            let found = (rise_m + CENTER_CLEARANCE_M, ShapeKey::Piece(rubble.id[row]), point);
            worst = worst.filter(|worst| worst.0 >= found.0).or(Some(found));
        };
        let other = rubble.center[row];
        if is_between(other, [low, high])
            && let Some(own) = inside(solid.half_spaces.planes(), pose, other)
        {
            rise(-own.enter_m, other);
        }
        if is_between(center, corners)
            && let Some(theirs) = surfaces.piled(row).and_then(|other| inside(other.planes, other.pose, center))
        {
            rise(theirs.exit_m, center + Vec3::Y * theirs.exit_m);
        }
    });
    worst
}
