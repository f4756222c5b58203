use std::panic::Location;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Zone;
use crate::timeline::Source;

/// A set of zones, found by name. Clones share the set.
#[derive(Clone, Debug, Default)]
pub struct Recorder {
    zones: Arc<Mutex<Vec<Zone>>>,
}

impl Recorder {
    /// A recorder with no zones.
    pub fn new() -> Self {
        Self::default()
    }

    /// The zone of this name, made on first use. Keep it: the look-up is not meant for hot paths.
    #[track_caller]
    pub fn zone(&self, name: &'static str) -> Zone {
        self.zone_at(name, Location::caller())
    }

    /// As [`Self::zone`], for work that is written elsewhere than in the caller.
    pub fn zone_at(&self, name: &'static str, source: Source) -> Zone {
        let mut zones = self.zones.lock();
        if let Some(zone) = zones.iter().find(|zone| zone.name() == name) {
            return zone.clone();
        }
        let zone = Zone::new(name, source);
        zones.push(zone.clone());
        zone
    }

    /// Every zone, in the order in which they were made.
    pub fn zones(&self) -> Vec<Zone> {
        self.zones.lock().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_name_is_one_zone() {
        let recorder = Recorder::new();
        for name in ["b", "a", "b"] {
            recorder.zone(name).measure(|| ());
        }
        let counts: Vec<_> = recorder.zones().iter().map(|zone| (zone.name(), zone.timing().samples)).collect();
        assert_eq!(counts, [("b", 2), ("a", 1)]);
    }
}
