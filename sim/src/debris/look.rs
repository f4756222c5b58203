//! Finds the two planes that stand for a light piece's surroundings in the next few steps: its floor and its wall.
//!
//! The piece feels for the tops of things under five points. On something firm its floor is fitted through those. On a
//! pile it lies at that tilt, but slides by the pile's slope.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::constants::{
    FEELER_SHARE, FLOOR_UPWARD, LOOK_RADII, MAX_LOOK_STEPS, MAX_SLOPE, MAX_TILT, MIN_LOOK_M, PILE_LOOK_STEPS,
    SHALLOW_PILE_M, SLIDE_STEPS, STOPPED_M_S, UNDER_PILE_M,
};
use super::flight::Flyer;
use super::pile::{friction_share, way_down};
use super::surfaces::{Neighbour, Surfaces};
use crate::geometry::{BoxCast, Cuboid, Plane, crossing, nearest_face};
use crate::pieces::{Flight, Origin};
use crate::{GRAVITY_M_S2, STEP_S};

/// A wall or a ceiling, with how far the piece's centre has to go to it, and how fast it comes.
struct Wall {
    plane: Plane,
    distance_m: f32,
    speed_m_s: f32,
}

/// Renews the flight of the piece in `row`.
pub(super) fn look(flyer: &mut Flyer, row: usize, surfaces: &Surfaces<'_>) {
    let rubble = surfaces.query.rubble;
    let (Some(solid), radius_m) = (rubble.piece[row].solid(), rubble.radius_m[row]) else { return };
    let (center, velocity, half) = (flyer.pose.position, flyer.motion.velocity, solid.size / 2.0);
    let outline = Cuboid { pose: flyer.pose, half };
    let along = (flyer.pose.rotation * Vec3::AXES[half.max_position()]).xz().normalize_or(Vec2::X);
    let arms = [along, along.perp()].map(|way| way * (FEELER_SHARE * outline.reach(way.extend(0.0).xzy())));
    let feelers = [Vec2::ZERO, arms[0], -arms[0], arms[1], -arms[1]].map(|arm| center.xz() + arm);

    let most_s = f32::from(MAX_LOOK_STEPS) * STEP_S;
    let travel = (velocity + Vec3::NEG_Y * (GRAVITY_M_S2 * most_s / 2.0)) * most_s;
    let (direction, travel_m) = travel.normalize_and_length();
    let bounds = outline.bounds();
    let below_m = bounds.x.max(bounds.z) * FEELER_SHARE;
    // Since its last look it may have fallen past the top of something that has only just stopped.
    let from_y = center.y.max(flyer.flight.probed_y);
    let (low, high) = (center.min(center + travel) - bounds - Vec3::Y * below_m, center.max(center + travel) + bounds);
    // The slope of a shallow pile ends at the floor that it lies on, so that must be found too.
    let bottom_y = rubble.heights().bottom(center.xz(), from_y) - UNDER_PILE_M;
    let lowest_y = if bottom_y > low.y - SHALLOW_PILE_M { bottom_y.min(low.y) } else { low.y };
    let space = BoxCast::between(low.with_y(lowest_y), high.with_y(high.y.max(from_y)));
    let path = BoxCast::new(center, direction, Vec3::splat(half.min_element()), travel_m);

    let (mut tops, mut wall, mut wants_body, mut is_near) = ([surfaces.ground(); 5], None::<Wall>, false, false);
    surfaces.firm_near(&space, |neighbour| {
        is_near = true;
        for (top, feeler) in tops.iter_mut().zip(feelers) {
            surfaces.raise(top, neighbour, feeler.extend(from_y).xzy(), from_y - lowest_y);
        }
        let found = wall_of(neighbour, &path, surfaces);
        wall = wall.take().into_iter().chain(found).min_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        wants_body |= match neighbour.row {
            Some(row) => rubble.piece[row].origin != Origin::Debris,
            None => surfaces.velocity(neighbour.key, None, center).is_some(),
        };
    });
    let firm_y = tops.map(|top| top.map_or(f32::MIN, |top| top.y));
    let face = tops[0].filter(|top| top.normal.y > 0.1);
    let firm = face.map_or(Flight::FAR, |top| Plane::through(center.with_y(top.y), top.normal));
    let pile_y = feelers.map(|feeler| rubble.heights().top(feeler, from_y));
    let all_y = std::array::from_fn(|feeler| firm_y[feeler].max(pile_y[feeler]));
    let is_on_pile = base_y(all_y) > base_y(firm_y);
    let mut floor = floor_plane(all_y, center.xz(), arms, face.filter(|_| !is_on_pile).map(|top| top.normal));
    let (mut lie, mut share) = (floor.normal, 1.0);
    if is_on_pile {
        let point = center.with_y(floor.y_at(center.xz()));
        lie = (lie.xz() / lie.y).clamp_length_max(MAX_TILT).extend(1.0).xzy().normalize();
        (floor, share) = (Plane::through(point, Vec3::Y), friction_share(point.y - firm.y_at(center.xz()), solid));
        if point.y > low.y {
            let heading = flyer.flight.floor.normal.xz().normalize_or_zero();

            (floor, is_near) = (way_down(rubble.heights(), point, radius_m, heading, firm), true);
        }
    }

    // Its feelers move as it tilts. Once it is held, a new tilt from them would only keep it rocking.
    let is_held = flyer.flight.righting_rad_s > 0.0 && velocity.xz().length() < STOPPED_M_S;
    let (lie, flat_axis) =
        if is_held { (flyer.flight.lie, flyer.flight.flat_axis) } else { (lie, flat_axis(outline, lie)) };

    let mut in_reach = tops.iter().flatten().filter(|top| !is_on_pile && top.y > low.y);
    let floor_velocity = in_reach.find_map(|top| surfaces.velocity(top.key, top.row, center));
    let tiredness = f32::from(flyer.flight.sliding_steps) / SLIDE_STEPS;
    let sideways_s = if is_near { (LOOK_RADII * radius_m).max(MIN_LOOK_M) / velocity.xz().length() } else { most_s };
    let fewest_steps = if is_on_pile { PILE_LOOK_STEPS } else { 1 };
    flyer.wants_body = wants_body;
    flyer.flight = Flight {
        floor,
        floor_velocity: floor_velocity.unwrap_or_default(),
        friction: solid.material.friction.max(0.1) * share * (1.0 + tiredness * tiredness),
        on: tops[0].filter(|top| !is_on_pile && top.row.is_none_or(|row| row >= rubble.moving())).map(|top| top.key),
        may_rest: floor_velocity.is_none() && wall.as_ref().is_none_or(|wall| wall.speed_m_s == 0.0),
        wall: wall.as_ref().map_or(Flight::FAR, |wall| wall.plane),
        wall_m_s: wall.map_or(0.0, |wall| wall.speed_m_s),
        half,
        flat_axis,
        lie,
        probed_y: center.y,
        steps_left: ((sideways_s / STEP_S + 0.5) as u8).clamp(fewest_steps, MAX_LOOK_STEPS),
        ..flyer.flight
    };
}

/// The height at which the tops under the feelers hold a piece: it bridges a hole that both its ends reach across.
fn base_y([middle, ends @ ..]: [f32; 5]) -> f32 {
    middle.max(ends[0].min(ends[1])).max(ends[2].min(ends[3]))
}

/// The plane through the tops under `center` and under the two ends of each of `arms`. `face` is the normal of the firm
/// thing that the centre is over.
fn floor_plane(tops_y: [f32; 5], center: Vec2, arms: [Vec2; 2], face: Option<Vec3>) -> Plane {
    let ([middle, ends @ ..], base) = (tops_y, base_y(tops_y));
    if base == f32::MIN {
        return Flight::FAR;
    }
    // It lies on a firm face as long as its centre is over that, however far its ends reach past the edge.
    let face = face.map(|normal| normal.xz() / -normal.y);
    let (mut slope, mut sum) = (Vec2::ZERO, middle.max(base - arms[1].length()));
    for (arm, ends) in arms.into_iter().zip(ends.as_chunks::<2>().0) {
        let most_m = MAX_SLOPE * arm.length();
        let [ahead, behind] = [(ends[0], arm), (ends[1], -arm)].map(|(y, arm)| {
            let y = y.clamp(base - most_m, base + most_m);
            face.map_or(y, |face| y.max(middle + face.dot(arm)))
        });
        slope += arm * ((ahead - behind) / (2.0 * arm.length_squared()));
        sum += ahead + behind;
    }
    let point = center.extend((sum / 5.0).max(middle)).xzy();
    Plane::through(point, Vec3::new(-slope.x, 1.0, -slope.y).normalize())
}

/// The steep face of a neighbour that the piece on `path` is against, or will meet.
fn wall_of(neighbour: &Neighbour<'_>, path: &BoxCast, surfaces: &Surfaces<'_>) -> Option<Wall> {
    let (&Neighbour { key, row, pose, planes, .. }, center) = (neighbour, path.origin);
    let velocity = surfaces.velocity(key, row, center).unwrap_or_default();
    let reach_m = path.length_m.get() + path.half.x;
    let (normal, point, distance_m) = if planes.is_empty() {
        let touch = surfaces.query.narrow_phase.raycast(key, center, path.direction, reach_m)?;
        (touch.normal * -touch.normal.dot(path.direction).signum(), touch.point, touch.distance_m)
    } else {
        let origin = pose.to_inner(center);
        let face = nearest_face(planes, origin)?;
        let (height_m, normal) = (face.height(origin), pose.rotation * face.normal);
        if height_m < path.half.x + normal.dot(velocity).max(0.0) * f32::from(MAX_LOOK_STEPS) * STEP_S {
            (normal, center - normal * height_m, height_m)
        } else {
            let inside = crossing(planes, origin, pose.rotation.conjugate() * path.direction)
                .filter(|inside| (0.0..reach_m).contains(&inside.enter_m))?;
            (pose.rotation * inside.normal, center + path.direction * inside.enter_m, inside.enter_m)
        }
    };
    // A ceiling stops only what rises: one that is pressed down on a piece would push it through its floor.
    let is_in_the_way = normal.y > -FLOOR_UPWARD || (path.direction.y > 0.0 && distance_m > path.half.x);
    (normal.y <= FLOOR_UPWARD && is_in_the_way).then(|| Wall {
        plane: Plane::through(point, normal),
        distance_m,
        speed_m_s: normal.dot(velocity),
    })
}

/// Of a box's axes that are short enough to stand on, the one nearest to `normal`, in the box's own frame.
fn flat_axis(outline: Cuboid, normal: Vec3) -> Vec3 {
    let own = Mat3::from_quat(outline.pose.rotation).transpose() * normal;
    let is_short = outline.half.cmple(Vec3::splat(1.5 * outline.half.min_element()));
    let axis = Vec3::select(is_short, own.abs(), Vec3::NEG_ONE).max_position();
    Vec3::AXES[axis] * own[axis].signum()
}
