use std::sync::Arc;
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use parking_lot::Mutex;

use crate::timeline::{self, Source};

/// Longer samples count as this long in the percentiles; `max` and `total` keep their true length.
const LONGEST_NS: u64 = 100_000_000_000;

/// A named stretch of code whose wall time is sampled. Clones share the samples.
#[derive(Clone, Debug)]
pub struct Zone {
    name: &'static str,
    source: Source,
    samples: Arc<Mutex<Samples>>,
}

#[derive(Debug)]
struct Samples {
    histogram: Histogram<u64>,
    last: Duration,
    max: Duration,
    total: Duration,
}

/// What a zone has measured so far. Percentiles are within 1%; the rest is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// Passes through the zone.
    pub samples: u64,
    /// The median pass.
    pub p50: Duration,
    /// The 95th percentile.
    pub p95: Duration,
    /// The 99th percentile.
    pub p99: Duration,
    /// The longest pass.
    pub max: Duration,
    /// All passes together.
    pub total: Duration,
}

impl Zone {
    pub(crate) fn new(name: &'static str, source: Source) -> Self {
        let histogram = Histogram::new_with_max(LONGEST_NS, 2).expect("the bounds are constants that it accepts");
        let samples = Samples { histogram, last: Duration::ZERO, max: Duration::ZERO, total: Duration::ZERO };
        Self { name, source, samples: Arc::new(Mutex::new(samples)) }
    }

    /// The zone's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Runs `work` and records how long it took.
    pub fn measure<R>(&self, work: impl FnOnce() -> R) -> R {
        let _span = timeline::span_at(self.name, self.source);
        let start = Instant::now();
        let result = work();
        self.record(start.elapsed());
        result
    }

    fn record(&self, time: Duration) {
        let mut samples = self.samples.lock();
        samples.histogram.saturating_record(time.as_nanos() as u64);
        samples.last = time;
        samples.max = samples.max.max(time);
        samples.total += time;
    }

    /// The length of the latest pass.
    pub fn last(&self) -> Duration {
        self.samples.lock().last
    }

    /// Percentiles and totals over every pass.
    pub fn timing(&self) -> Timing {
        let samples = self.samples.lock();
        let at = |share: f64| Duration::from_nanos(samples.histogram.value_at_quantile(share)).min(samples.max);
        Timing {
            samples: samples.histogram.len(),
            p50: at(0.5),
            p95: at(0.95),
            p99: at(0.99),
            max: samples.max,
            total: samples.total,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_a_percent_and_totals_exact() {
        let zone = crate::Recorder::new().zone("ramp");
        (1..=100).for_each(|ms| zone.record(Duration::from_millis(ms)));
        let timing = zone.timing();
        for (got, ms) in [(timing.p50, 50.0), (timing.p95, 95.0), (timing.p99, 99.0)] {
            assert!((got.as_secs_f64() * 1e3 / ms - 1.0).abs() < 0.01, "{got:?} for {ms}");
        }
        assert_eq!(timing.max, Duration::from_millis(100));
        assert_eq!(timing.total, Duration::from_millis(5050));
        assert_eq!(zone.last(), Duration::from_millis(100));
    }

    #[test]
    fn an_unused_zone_reads_zero() {
        assert_eq!(crate::Recorder::new().zone("idle").timing(), Timing::default());
    }
}
