//! What a light piece knows of the surfaces near it, between two looks at them.

use glam::Vec3;

use crate::ShapeKey;
use crate::geometry::Plane;

/// The surroundings of a light piece that is on the move. They are found anew every few steps, and are not saved.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    /// The plane that stands for whatever is under it.
    pub floor: Plane,
    /// How fast that moves.
    pub floor_velocity: Vec3,
    /// The coefficient of friction on it.
    pub friction: f32,
    /// What is under its centre, if that is fixed or frozen.
    pub on: Option<ShapeKey>,
    /// Whether all that is under it is at rest, so that it may freeze there.
    pub may_rest: bool,
    /// The plane that stands for a wall or a ceiling in its way.
    pub wall: Plane,
    /// How fast that advances along its normal.
    pub wall_m_s: f32,
    /// The half extents of the box that stands for it.
    pub half: Vec3,
    /// The axis of its own that is across its broad side.
    pub flat_axis: Vec3,
    /// The direction that it turns that axis to.
    pub lie: Vec3,
    /// How fast it turns as it does so. Zero while it tumbles freely.
    pub righting_rad_s: f32,
    /// The height of its centre when it last looked.
    pub probed_y: f32,
    /// For how many more steps the planes hold.
    pub steps_left: u8,
    /// For how many steps it has been on a floor, or hopping along one.
    pub sliding_steps: u16,
    /// How often it has stopped, and been found not to lie where it should.
    pub tries: u8,
}

impl Flight {
    /// A plane that nothing reaches.
    pub const FAR: Plane = Plane { normal: Vec3::Y, offset: -1e9 };
}

impl Default for Flight {
    fn default() -> Self {
        Self {
            floor: Self::FAR,
            floor_velocity: Vec3::ZERO,
            friction: 0.0,
            on: None,
            may_rest: false,
            wall: Self::FAR,
            wall_m_s: 0.0,
            half: Vec3::ZERO,
            flat_axis: Vec3::Y,
            lie: Vec3::Y,
            righting_rad_s: 0.0,
            probed_y: f32::MIN,
            steps_left: 0,
            sliding_steps: 0,
            tries: 0,
        }
    }
}
