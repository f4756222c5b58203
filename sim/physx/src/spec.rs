//! The plain data in which bodies are described.

use glam::{Mat3, Vec3};

use crate::{Geometry, Pose};

/// One part of a body.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// Its shape.
    pub geometry: Geometry<'a>,
    /// Its place in the body's frame.
    pub pose: Pose,
    /// Its coefficient of friction. A contact uses the mean of both sides'.
    pub friction: f32,
    /// What contacts call it. Unique in the scene.
    pub tag: u64,
}

/// How a body's mass is spread, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mass {
    /// The total.
    pub kg: f32,
    /// The centre of mass.
    pub center: Vec3,
    /// The inertia tensor about that centre.
    pub inertia: Mat3,
}

/// A body's velocities, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Of the centre of mass, in m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub spin: Vec3,
}

impl Motion {
    /// Both velocities multiplied by `factor`.
    pub fn scaled(self, factor: f32) -> Self {
        Self { velocity: self.velocity * factor, spin: self.spin * factor }
    }
}

/// How the solver treats a moving body in the steps to come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Handling {
    /// Look for contacts as far ahead as the body travels in a step, so that it passes through nothing.
    pub look_ahead: bool,
    /// The fastest that it is pushed out of what it overlaps.
    pub max_depenetration_m_s: f32,
    /// Added to its parts' coefficients of friction.
    pub added_friction: f32,
    /// Position iterations of the solver. Bodies that touch all get the most that any of them asks for.
    pub iterations: u32,
}
