//! The wall times of a run's steps.

use std::time::Instant;

#[derive(Default)]
pub struct Times {
    pub steps_ms: Vec<f64>,
}

impl Times {
    pub fn measure<R>(&mut self, step: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = step();
        self.steps_ms.push(start.elapsed().as_secs_f64() * 1e3);
        result
    }

    pub fn total_s(&self) -> f64 {
        self.steps_ms.iter().sum::<f64>() / 1e3
    }
}

/// The value that the given share of `values` do not exceed.
pub fn percentile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get((sorted.len() as f64 * share).ceil().max(1.0) as usize - 1).copied().unwrap_or(f64::NAN)
}
