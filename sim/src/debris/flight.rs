//! Moves light pieces through one step, eight at a time: they fall, tumble, land on their floor and slide on it.

use glam::Quat;
use pulp::{Arch, Simd, WithSimd};
use rubble_rigid::{Motion, Pose};

use super::constants::{CLIMB_M_S, FLAT_SINE, HIT_M_S, HOP_M, RIGHTING_SHARE, STOPPED_M_S, TOUCH_M, UNBURY_M_S};
use super::lanes::{Floats, LANES, Vectors};
use crate::pieces::Flight;
use crate::{GRAVITY_M_S2, STEP_S};

/// A light piece, before a step and then after it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flyer {
    pub(super) pose: Pose,
    pub(super) motion: Motion,
    pub(super) flight: Flight,
    /// The speed toward its floor that it lost in the step.
    pub(super) landing_m_s: f32,
    /// Whether it lies still on its floor, and is either flat or buried.
    pub(super) has_stopped: bool,
    /// Whether it is near a mover or a prop, and so would be better off with a body.
    pub(super) wants_body: bool,
}

impl Flyer {
    pub(super) fn new(pose: Pose, motion: Motion, flight: Flight) -> Self {
        Self { pose, motion, flight, landing_m_s: 0.0, has_stopped: false, wants_body: false }
    }
}

/// Steps them with the widest instructions that the processor has.
pub(super) fn fly(flyers: &mut [Flyer]) {
    Arch::new().dispatch(Fly(flyers));
}

struct Fly<'a>(&'a mut [Flyer]);

impl WithSimd for Fly<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        for block in self.0.chunks_mut(LANES) {
            step(block);
        }
    }
}

#[inline(always)]
fn step(block: &mut [Flyer]) {
    let own = |lane: usize| &block[lane.min(block.len() - 1)];
    let [zero, one, step_s] = [0.0, 1.0, STEP_S].map(Floats::splat);
    let mut position = Vectors::new(|lane| own(lane).pose.position);
    let (axis, w) = (Vectors::new(|lane| own(lane).pose.rotation.xyz()), Floats::new(|lane| own(lane).pose.rotation.w));
    let (mut velocity, spin) =
        (Vectors::new(|lane| own(lane).motion.velocity), Vectors::new(|lane| own(lane).motion.spin));
    let half = Vectors::new(|lane| own(lane).flight.half);
    let most_push_m = Floats::splat(UNBURY_M_S * STEP_S);
    velocity.y = velocity.y - Floats::splat(GRAVITY_M_S2 * STEP_S);

    // The floor stops what would reach it in this step, and its friction takes a share of that from the slip.
    let normal = Vectors::new(|lane| own(lane).flight.floor.normal);
    let lie = Vectors::new(|lane| own(lane).flight.lie);
    let reach_m = lie.turned(axis, zero - w).abs().dot(half);
    let gap_m = normal.dot(position) - Floats::new(|lane| own(lane).flight.floor.offset) - reach_m;
    let relative = velocity - Vectors::new(|lane| own(lane).flight.floor_velocity);
    let closing_m_s = zero - normal.dot(relative);
    let lands = gap_m.below(closing_m_s.max(zero) * step_s);
    let landing_m_s = closing_m_s.max(zero) * lands;
    let slip = relative + normal * closing_m_s;
    let slip_m_s = slip.length();
    let lift_m = ((zero - gap_m) * lands / normal.y).min(most_push_m);
    // A floor that has risen under it takes the energy of the climb as well.
    let climb_m_s = Floats::splat(GRAVITY_M_S2) * lift_m.max(zero) / slip_m_s.max(Floats::splat(1e-6))
        * Floats::splat(CLIMB_M_S).below(slip_m_s);
    let braked_m_s = slip_m_s.min(landing_m_s * Floats::new(|lane| own(lane).flight.friction) + climb_m_s);
    velocity = velocity + normal * landing_m_s - slip * (braked_m_s / slip_m_s.max(Floats::splat(1e-6)));
    position.y = position.y + lift_m;

    // A wall has no friction, and meets only the ball that fits inside the piece.
    let wall = Vectors::new(|lane| own(lane).flight.wall.normal);
    let wall_gap_m =
        wall.dot(position) - Floats::new(|lane| own(lane).flight.wall.offset) - half.x.min(half.y).min(half.z);
    let wall_m_s = Floats::new(|lane| own(lane).flight.wall_m_s);
    velocity = velocity + wall * (wall_m_s - wall.dot(velocity) - wall_gap_m.max(zero) / step_s).max(zero);
    position = position + velocity * step_s + wall * (zero - wall_gap_m).max(zero).min(most_push_m);

    // On its floor a piece falls over onto its broad side, as fast as gravity or its landing would turn it.
    // It may turn faster than it can drop, and must not then spin on past that side.
    let (last_rad_s, arm_m) = (Floats::new(|lane| own(lane).flight.righting_rad_s), half.length());
    let touches = lands.max(gap_m.below(Floats::splat(TOUCH_M))).max(zero.below(last_rad_s) * gap_m.below(arm_m));
    let tilt = Vectors::new(|lane| own(lane).flight.flat_axis).turned(axis, w).cross(lie);
    let sine = tilt.length();
    let righting_rad_s = (Floats::splat(1.5 * GRAVITY_M_S2) / arm_m).sqrt().max(landing_m_s / arm_m);
    let righting_rad_s = righting_rad_s.max(last_rad_s) * touches;
    let righting = tilt * (righting_rad_s / sine.max(Floats::splat(0.2))).min(Floats::splat(RIGHTING_SHARE / STEP_S));
    let spin = spin + (righting - spin) * touches;
    let turn = spin * Floats::splat(STEP_S / 2.0);
    let (axis, w) = (axis + turn * w + turn.cross(axis), w - turn.dot(axis));
    let shrink = one / (axis.dot(axis) + w * w).sqrt();
    let (axis, w) = (axis * shrink, w * shrink);

    let holds = (slip_m_s - braked_m_s).below(Floats::splat(1e-4));
    let is_pinned = velocity.length().below(Floats::splat(STOPPED_M_S));
    let is_down =
        sine.below(Floats::splat(FLAT_SINE)).max(gap_m.below(zero - half.x.min(half.y).min(half.z) - reach_m));
    let has_stopped = lands * holds.max(is_pinned) * is_down * landing_m_s.below(Floats::splat(HIT_M_S));
    for (lane, flyer) in block.iter_mut().enumerate() {
        let rotation = Quat::from_vec4(axis.lane(lane).extend(w.0[lane]));
        flyer.pose = Pose { position: position.lane(lane), rotation };
        flyer.motion = Motion { velocity: velocity.lane(lane), spin: spin.lane(lane) };
        (flyer.landing_m_s, flyer.has_stopped) = (landing_m_s.0[lane], has_stopped.0[lane] > 0.0);
        let flight = &mut flyer.flight;
        flight.sliding_steps = flight.sliding_steps.saturating_add((gap_m.0[lane].abs() < HOP_M).into());
        flight.righting_rad_s = righting_rad_s.0[lane];
        flight.wall.offset += flight.wall_m_s * STEP_S;
        flight.floor.offset += flight.floor.normal.dot(flight.floor_velocity) * STEP_S;
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::geometry::{Plane, scatter};

    fn flyer(pose: Pose, motion: Motion, normal: Vec3) -> Flyer {
        let floor = Plane { normal, offset: 0.0 };
        let flight = Flight { floor, lie: normal, friction: 0.5, half: Vec3::new(0.5, 0.1, 0.3), ..Flight::default() };
        Flyer::new(pose, motion, flight)
    }

    #[test]
    fn a_piece_falls_freely_and_slides_as_friction_lets_it() {
        let slope = |tangent: f32| Vec3::new(tangent, 1.0, 0.0).normalize();
        let lying = |normal: Vec3| {
            let pose = Pose { position: normal * 0.1, rotation: Quat::from_rotation_arc(Vec3::Y, normal) };
            flyer(pose, Motion::default(), normal)
        };
        let mut all =
            [flyer(Pose::at(Vec3::Y * 9.0), Motion::default(), Vec3::Y), lying(slope(0.45)), lying(slope(1.0))];
        (0..60).for_each(|_| fly(&mut all));
        assert!((all[0].motion.velocity.y + GRAVITY_M_S2).abs() < 1e-3 && (all[0].pose.position.y - 4.05).abs() < 0.05);
        assert!(all[1].has_stopped && all[1].pose.position.distance(slope(0.45) * 0.1) < 1e-3);
        let expected_m_s = GRAVITY_M_S2 * (1.0 - 0.5) / 2.0_f32.sqrt();
        assert!(!all[2].has_stopped && (all[2].motion.velocity.length() - expected_m_s).abs() < 0.02);
    }

    #[test]
    fn any_piece_comes_to_lie_flat_and_every_instruction_set_gives_the_same_bits() {
        let random = &mut fastrand::Rng::with_seed(1);
        let mut any = || {
            let rotation = Quat::from_scaled_axis(scatter(random) * 0.9);
            let motion = Motion { velocity: scatter(random) * 4.0, spin: scatter(random) };
            flyer(Pose { position: scatter(random) + Vec3::Y * 2.0, rotation }, motion, Vec3::Y)
        };
        let mut wide: Vec<Flyer> = (0..45).map(|_| any()).collect();
        let mut plain = wide.clone();
        for _ in 0..300 {
            fly(&mut wide);
            plain.chunks_mut(1).for_each(|one| pulp::Scalar::new().vectorize(Fly(one)));
        }
        for (wide, plain) in wide.iter().zip(&plain) {
            assert_eq!((wide.pose, wide.motion), (plain.pose, plain.motion));
            assert!(wide.has_stopped && (wide.pose.position.y - 0.1).abs() < 0.01, "{wide:?}");
        }
    }
}
