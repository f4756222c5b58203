//! How a piece moves, and how it answers a push.

use glam::Vec3;
use rubble_rigid::{Mass, Motion, Pose};

use super::Rubble;
use super::rest::CALM_STEPS;

impl Rubble {
    /// The mass of the piece in `row`, as the solver takes it.
    pub fn mass(&self, row: usize) -> Mass {
        Mass { kg: self.mass_kg[row], center: self.local_center[row], inertia: self.inertia[row] }
    }

    /// How an impulse and a twist about its centre of mass would change the motion of the piece in `row`.
    pub fn response(&self, row: usize, impulse_n_s: Vec3, twist: Vec3) -> Motion {
        let (mass, rotation) = (self.mass(row), self.pose[row].rotation);
        // By unit mass, so that a tower's determinant stays within a float's range.
        let spin = rotation * ((mass.inertia / mass.kg).inverse() * (rotation.conjugate() * twist)) / mass.kg;
        Motion { velocity: impulse_n_s / mass.kg, spin: if spin.is_finite() { spin } else { Vec3::ZERO } }
    }

    /// The mass that the piece in `row`, if it is at `pose` and free, shows to a push along `normal` at `point`.
    pub fn effective_mass_kg(&self, row: usize, pose: Pose, point: Vec3, normal: Vec3) -> f32 {
        self.mass(row).effective_kg(pose.to_inner(point), pose.rotation.conjugate() * normal)
    }

    /// Changes how the piece in `row` moves.
    #[inline]
    pub fn set_motion(&mut self, row: usize, motion: Motion) {
        (self.motion[row], self.rise[row]) = (motion, motion.velocity.y);
    }

    /// How a body would move that was part of the piece in `row`, with its centre at `point`.
    #[inline]
    pub fn motion_at(&self, row: usize, point: Vec3) -> Motion {
        let Motion { velocity, spin } = self.motion[row];
        Motion { velocity: velocity + spin.cross(point - self.center[row]), spin }
    }

    /// The most that any point of the piece in `row` moves in a second.
    #[inline]
    pub fn top_speed(&self, row: usize) -> f32 {
        self.motion[row].velocity.length() + self.motion[row].spin.length() * self.radius_m[row]
    }

    /// The speed at which the piece in `row` would have the energy of `motion` without spinning.
    #[inline]
    pub fn pace(&self, row: usize, motion: Motion) -> f32 {
        let spin = self.pose[row].rotation.conjugate() * motion.spin;
        (motion.velocity.length_squared() + spin.dot(self.inertia[row] * spin) / self.mass_kg[row]).sqrt()
    }

    /// Whether the place and the motion of the piece in `row` are finite.
    #[inline]
    pub fn is_finite(&self, row: usize) -> bool {
        (self.center[row] + self.motion[row].velocity + self.motion[row].spin).is_finite()
    }

    /// Whether the piece in `row` is at rest, or was until this step. Its velocity is then only the solver's residue,
    /// which deep in a pile is many times its true speed.
    #[inline]
    pub fn is_calm(&self, row: usize) -> bool {
        self.calm_steps[row] >= CALM_STEPS
    }
}
