//! The unit R: stock PhysX's median step on the heap of 2,000 while it is awake.
//!
//! A laptop that warms up, or a shared machine, changes its speed by a third within seconds. So the heap is stepped
//! between slices of what is being timed, and each step is divided by the R of its own moment.

use rubble::{Scene, World};

use crate::Outcome;
use crate::stock::{Engine, Stock};
use crate::times::{Times, percentile, steps};

/// The heap has landed by this time. Its steps then cost about the same until it sleeps, and the median is one of them.
const LANDED_S: f64 = 3.0;
pub const SLICE_STEPS: usize = 20;
/// R at a moment is the median of this many samples on each side of it.
const NEARBY: usize = 2;
/// A slice that took less than this share of R a step is near no target, and is not worth a sample.
const IDLE: f64 = 0.02;

pub fn heap_scene() -> Outcome<Scene> {
    Ok(Scene::parse(include_str!("../heap.toml"), "heap.toml")?)
}

pub struct Unit {
    /// R, from one whole run of the heap.
    pub ms: f64,
    threads: usize,
    heap: Stock,
}

/// The steps of a run, in milliseconds and in R.
pub struct Timed {
    pub times: Times,
    pub steps_r: Vec<f64>,
}

impl Timed {
    pub fn mean_r(&self) -> f64 {
        self.steps_r.iter().sum::<f64>() / self.steps_r.len() as f64
    }
}

fn poured(threads: usize) -> Outcome<Stock> {
    Stock::copy_of(&World::builder().threads(1).build(&heap_scene()?)?, threads)
}

/// A few strays at its edge fall asleep long before the heap does.
fn is_awake(heap: &Stock) -> bool {
    heap.awake() * 10 >= heap.pieces().len() * 9
}

impl Unit {
    pub fn new(threads: usize) -> Outcome<Self> {
        let (mut heap, mut times, most) = (poured(threads)?, Times::default(), steps(heap_scene()?.seconds()));
        while is_awake(&heap) && times.steps_ms.len() < most {
            times.measure(|| heap.step())?;
        }
        Ok(Self { ms: times.median_ms(), threads, heap })
    }

    /// The faster of two steps: the first finds the caches cold.
    pub fn sample_ms(&mut self) -> Outcome<f64> {
        if !is_awake(&self.heap) {
            self.heap = poured(self.threads)?;
            (0..steps(LANDED_S)).try_for_each(|_| self.heap.step())?;
        }
        let mut times = Times::default();
        (0..2).try_for_each(|_| times.measure(|| self.heap.step()))?;
        Ok(percentile(&times.steps_ms, 0.0))
    }

    /// Times so many steps of a world, and shows it to `look` after each.
    pub fn time(
        &mut self,
        world: &mut World,
        count: usize,
        mut look: impl FnMut(&World) -> Outcome<()>,
    ) -> Outcome<Timed> {
        let (mut times, mut samples) = (Times::default(), vec![self.sample_ms()?]);
        for first in (0..count).step_by(SLICE_STEPS) {
            for _ in first..count.min(first + SLICE_STEPS) {
                times.measure(|| world.step())?;
                look(world)?;
            }
            let idle = times.steps_ms[first..].iter().all(|&ms| ms < IDLE * self.ms);
            samples.push(if idle { samples[samples.len() - 1] } else { self.sample_ms()? });
        }
        let in_r = |(step, ms): (usize, &f64)| {
            let slice = step / SLICE_STEPS;
            ms / percentile(&samples[slice.saturating_sub(NEARBY)..samples.len().min(slice + NEARBY + 1)], 0.5)
        };
        Ok(Timed { steps_r: times.steps_ms.iter().enumerate().map(in_r).collect(), times })
    }
}
