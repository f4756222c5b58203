//! Settings as they are stored: by name, so that a later release can add to them.

use parking_lot::Mutex;
use rubble_sim::{Rules, Settings, Tier};

use crate::limits::{self, Checked};
use crate::names::suggestion;

/// A process keeps so many names of tiers. Any more are all called `custom`.
const TIER_NAMES: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Numbers(pub(crate) Vec<(String, f64)>);

/// Says why one of the `known` numbers could not be set.
pub(crate) fn unknown_setting(name: &str, value: f64, known: &[(&'static str, f64)]) -> String {
    if known.iter().any(|known| known.0 == name) {
        return format!("`{name}` must be a whole number that is not negative, not {value}");
    }
    format!("unknown setting `{name}`{}", suggestion(name, known.iter().map(|known| known.0)).unwrap_or_default())
}

impl Numbers {
    pub(crate) fn of(settings: &impl Settings) -> Self {
        Self(settings.numbers().into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }

    /// These numbers, and for any that they lack those of `settings`. One that this release no longer has is passed
    /// over.
    pub(crate) fn over<T: Settings>(&self, mut settings: T) -> Checked<T> {
        let known = settings.numbers();
        for (name, value) in self.0.iter().filter(|(name, _)| known.iter().any(|known| known.0 == name)) {
            if !settings.set_number(name, *value) {
                return Err(unknown_setting(name, *value, &known));
            }
        }
        settings.check().map(|()| settings)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TierSpec(pub(crate) String, pub(crate) Numbers);

impl TierSpec {
    pub(crate) fn of(tier: &Tier) -> Self {
        Self(tier.name.to_owned(), Numbers::of(tier))
    }

    pub(crate) fn tier(&self) -> Checked<Tier> {
        limits::check_name(&self.0)?;
        let mut tier = self.1.over(self.0.parse::<Tier>().unwrap_or_default())?;
        tier.name = for_good(&self.0);
        Ok(tier)
    }
}

fn for_good(name: &str) -> &'static str {
    static KEPT: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());
    let mut kept = KEPT.lock();
    if !kept.contains(&name) && kept.len() < TIER_NAMES {
        kept.push(name.to_owned().leak());
    }
    let known = Tier::ALL.iter().map(|tier| tier.name).chain(kept.iter().copied()).find(|&known| known == name);
    known.unwrap_or("custom")
}

/// The settings that a world's results depend on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setup {
    pub(crate) seed: u64,
    pub(crate) tier: TierSpec,
    pub(crate) rules: Numbers,
    pub(crate) weight: bool,
    pub(crate) flat_ground: bool,
}

impl Setup {
    pub(crate) fn tier_and_rules(&self) -> Checked<(Tier, Rules)> {
        Ok((self.tier.tier()?, self.rules.over(Rules::default())?))
    }
}
