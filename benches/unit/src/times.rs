//! The wall times of a run's steps.

use std::time::{Duration, Instant};

use rubble::{STEP_S, World};

use crate::Outcome;

#[derive(Default)]
pub struct Times {
    pub steps_ms: Vec<f64>,
}

impl Times {
    /// Times so many steps of a world.
    pub fn of(world: &mut World, steps: usize) -> Outcome<Self> {
        let mut times = Self::default();
        (0..steps).try_for_each(|_| times.measure(|| world.step()))?;
        Ok(times)
    }

    pub fn measure<R>(&mut self, step: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = step();
        self.steps_ms.push(start.elapsed().as_secs_f64() * 1e3);
        result
    }

    pub fn total_s(&self) -> f64 {
        self.steps_ms.iter().sum::<f64>() / 1e3
    }

    pub fn mean_ms(&self) -> f64 {
        self.total_s() * 1e3 / self.steps_ms.len() as f64
    }

    pub fn median_ms(&self) -> f64 {
        percentile(&self.steps_ms, 0.5)
    }
}

/// The value that the given share of `values` do not exceed.
pub fn percentile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get((sorted.len() as f64 * share).ceil().max(1.0) as usize - 1).copied().unwrap_or(f64::NAN)
}

pub fn steps(seconds: f64) -> usize {
    (seconds * 60.0).round() as usize
}

/// Calls `step` so many times at 60 Hz, sleeping in between.
pub fn paced(count: usize, mut step: impl FnMut() -> Outcome<()>) -> Outcome<()> {
    (0..count).try_for_each(|_| {
        let start = Instant::now();
        step().map(|()| std::thread::sleep(Duration::from_secs_f32(STEP_S).saturating_sub(start.elapsed())))
    })
}
