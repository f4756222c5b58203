//! The parts in which bodies are described.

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
