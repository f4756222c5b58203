//! Chooses a tier from recent step times, heat and power.

use std::time::{Duration, Instant};

pub use rubble_host::Thermal;
use rubble_sim::Settings;

use crate::{Error, Tier, limits};

/// It steps down when a third of the last half second's steps were too slow. One hitch moves nothing.
const WINDOW_STEPS: u32 = 30;
const SLOW_STEPS: u32 = 10;
/// It steps up after this many steps in a row that took under `ROOMY` of the time allowed.
const PATIENCE_STEPS: u32 = 300;
const ROOMY: f32 = 0.5;
/// A step up that has to be taken back within this many steps doubles the patience, up to the limit.
const TRIAL_STEPS: u32 = 600;
const MOST_PATIENCE_STEPS: u32 = 16 * PATIENCE_STEPS;
/// The system is asked about heat and power once in this many steps.
const POLL_STEPS: u32 = 60;

/// The machine's heat and power.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conditions {
    /// How hot it is.
    pub thermal: Thermal,
    /// Whether its owner asked it to save power.
    pub low_power: bool,
}

impl Conditions {
    /// Conditions of a given thermal state, in Low Power Mode or not.
    pub fn new(thermal: Thermal, low_power: bool) -> Self {
        Self { thermal, low_power }
    }

    /// What macOS reports. Elsewhere, a cool machine at full power.
    pub fn current() -> Self {
        let (thermal, low_power) = rubble_host::heat_and_power();
        Self { thermal, low_power }
    }
}

/// Moves a world between tiers to keep its steps within a time. Give it to [`World::govern`](crate::World::govern).
///
/// It steps down within a second of steps turning slow, and up only after five seconds with half the time to spare.
/// Serious heat rules out the dearest tier; critical heat and Low Power Mode allow only the cheapest; a warm machine
/// is not stepped up.
#[must_use]
pub struct Governor {
    allowed: Duration,
    tiers: Vec<Tier>,
    pub(crate) clock: Box<dyn FnMut() -> Duration + Send + Sync>,
    sensor: Box<dyn FnMut() -> Conditions + Send + Sync>,
    conditions: Conditions,
    until_poll: u32,
    /// A bit for each recent step, set if it was too slow.
    slow: u32,
    roomy_steps: u32,
    patience_steps: u32,
    /// What is left of the trial of the last step up.
    trial_steps: u32,
}

impl Governor {
    /// A governor that allows each step this long, and chooses among [`Tier::ALL`].
    pub fn new(allowed: Duration) -> Self {
        let start = Instant::now();
        Self {
            allowed,
            tiers: Tier::ALL.to_vec(),
            clock: Box::new(move || start.elapsed()),
            sensor: Box::new(Conditions::current),
            conditions: Conditions::default(),
            until_poll: 0,
            slow: 0,
            roomy_steps: 0,
            patience_steps: PATIENCE_STEPS,
            trial_steps: 0,
        }
    }

    /// Sets the tiers to choose among, from the cheapest.
    pub fn tiers(self, tiers: impl IntoIterator<Item = Tier>) -> Self {
        Self { tiers: tiers.into_iter().collect(), ..self }
    }

    /// Replaces the clock, which is read before and after each step.
    pub fn clock(self, clock: impl FnMut() -> Duration + Send + Sync + 'static) -> Self {
        Self { clock: Box::new(clock), ..self }
    }

    /// Replaces [`Conditions::current`], which is called once in 60 steps.
    pub fn conditions(self, sensor: impl FnMut() -> Conditions + Send + Sync + 'static) -> Self {
        Self { sensor: Box::new(sensor), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.allowed.is_zero() || self.tiers.is_empty() {
            return Err(Error::Input("a governor needs a time above zero, and at least one tier".to_owned()));
        }
        self.tiers.iter().try_for_each(|tier| tier.check().and(limits::check_name(tier.name))).map_err(Error::Input)
    }

    /// Notes how long a step at `tier` took, and returns the tier for the next. One that is not its own counts as the
    /// dearest.
    pub(crate) fn observe(&mut self, tier: &Tier, took: Duration) -> Tier {
        if self.until_poll == 0 {
            (self.conditions, self.until_poll) = ((self.sensor)(), POLL_STEPS);
        }
        self.until_poll -= 1;
        self.slow = (self.slow << 1 | u32::from(took > self.allowed)) & ((1 << WINDOW_STEPS) - 1);
        let roomy = took.as_secs_f32() < ROOMY * self.allowed.as_secs_f32();
        let cool = self.conditions == Conditions::default();
        self.roomy_steps = if roomy && cool { self.roomy_steps.saturating_add(1) } else { 0 };
        if self.trial_steps == 1 {
            self.patience_steps = PATIENCE_STEPS;
        }
        self.trial_steps = self.trial_steps.saturating_sub(1);

        let dearest = self.tiers.len() - 1;
        let now = self.tiers.iter().position(|own| own == tier).unwrap_or(dearest);
        let wanted = if self.slow.count_ones() >= SLOW_STEPS {
            now.saturating_sub(1)
        } else {
            now + usize::from(self.roomy_steps >= self.patience_steps)
        };
        let next = wanted.min(match self.conditions {
            Conditions { low_power: true, .. } | Conditions { thermal: Thermal::Critical, .. } => 0,
            Conditions { thermal: Thermal::Serious, .. } => dearest.saturating_sub(1),
            _ => dearest,
        });
        if next != now {
            if next < now && self.trial_steps > 0 {
                self.patience_steps = (2 * self.patience_steps).min(MOST_PATIENCE_STEPS);
            }
            (self.slow, self.roomy_steps, self.trial_steps) = (0, 0, if next > now { TRIAL_STEPS } else { 0 });
        }
        self.tiers[next]
    }
}

impl std::fmt::Debug for Governor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Governor").field("allowed", &self.allowed).field("tiers", &self.tiers).finish_non_exhaustive()
    }
}
