use crate::Layers;
use crate::limits::{self, Checked};

/// How a character walks. Start from `Gait::default()`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// The highest step that it takes, up or down. The default is 0.4.
    pub step_m: f32,
    /// The steepest slope that it stands on. The default is 50.
    pub slope_deg: f32,
    /// What stops it. The default is everything.
    pub layers: Layers,
}

impl Default for Gait {
    fn default() -> Self {
        Self { step_m: 0.4, slope_deg: 50.0, layers: Layers::ALL }
    }
}

impl Gait {
    pub(crate) fn check(&self) -> Checked {
        limits::check("step_m", self.step_m, &limits::STEP_M).and(limits::check(
            "slope_deg",
            self.slope_deg,
            &limits::SLOPE_DEG,
        ))
    }
}
