//! What a rigid body is and does.

use glam::{Mat3, Vec3};

/// The highest coefficient of friction; larger ones are clamped to it.
pub const MAX_FRICTION: f32 = 2.0;

/// Names a body of one scene. The id of a removed body is given out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BodyId(pub u32);

impl BodyId {
    /// Stands for no body.
    pub const NONE: Self = Self(u32::MAX);

    /// Its place in tables that are kept by body.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a body's mass is spread, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mass {
    /// The total mass.
    pub kg: f32,
    /// The centre of mass.
    pub center: Vec3,
    /// The inertia tensor about that centre.
    pub inertia: Mat3,
}

impl Mass {
    /// The mass that the body, if it is free, shows to a push along `normal` at `point`, both in its own frame.
    #[inline]
    pub fn effective_kg(&self, point: Vec3, normal: Vec3) -> f32 {
        let lever = (point - self.center).cross(normal);
        self.kg / (1.0 + lever.dot((self.inertia / self.kg).inverse() * lever).max(0.0))
    }
}

/// A body's velocities, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The linear velocity of the centre of mass, in m/s.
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
pub struct SolverSettings {
    /// Speculative continuous collision detection: look for contacts as far ahead as the body travels in a step.
    pub speculative_ccd: bool,
    /// The fastest that it is pushed out of what it overlaps.
    pub max_depenetration_m_s: f32,
    /// Added to its parts' coefficients of friction.
    pub added_friction: f32,
    /// Position iterations of the solver. Bodies that touch all get the most that any of them asks for.
    pub iterations: u32,
}
