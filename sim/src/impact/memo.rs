//! Remembers from step to step how strong the members of sections are against their contacts.
//!
//! Every contact of a falling section is capped, and most press on the same spot in the same way for many steps.

use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::ImpactContext;
use super::check::CheckResult;
use super::constants::{MEMO_STEPS, SAME_SPOT_M, SAME_WAY_SHARE};
use super::hit::HitForce;
use crate::MemberId;

/// A member, and the tag of what it touches.
type Key = (MemberId, u64);

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The force of a unit impulse and its place, in the member's frame.
    force_n: Vec3,
    at: Vec3,
    /// Of the member's building.
    revision: u64,
    step: u64,
    utilization: f32,
}

/// What a step finds out is known from the next on, so no answer depends on the order of threads.
#[derive(Debug, Default)]
pub(super) struct Memo {
    known: FxHashMap<Key, Entry>,
    found: Mutex<Vec<(Key, Entry)>>,
}

impl Memo {
    /// Takes in what the last step found.
    pub(super) fn begin(&mut self, step: u64) {
        if step.is_multiple_of(MEMO_STEPS) {
            self.known.retain(|_, entry| step < entry.step + MEMO_STEPS);
        }
        let found = self.found.get_mut().unwrap_or_else(PoisonError::into_inner);
        found.sort_unstable_by_key(|(key, entry)| {
            (*key, entry.utilization.to_bits(), [entry.at, entry.force_n].map(|part| part.to_array().map(f32::to_bits)))
        });
        self.known.extend(found.drain(..));
    }

    /// The utilization that the force of a `unit` impulse adds to a member of a loose section.
    pub(super) fn utilization(&self, key @ (id, _): Key, unit: &HitForce, context: &ImpactContext<'_>) -> Option<f32> {
        let (load, revision) = (unit.on_member(id, context)?, context.structure.buildings[id.building].revision);
        let is_same = |entry: &&Entry| {
            entry.revision == revision
                && entry.at.distance_squared(load.at) < SAME_SPOT_M.powi(2)
                && entry.force_n.distance_squared(load.force_n) < SAME_WAY_SHARE.powi(2) * load.force_n.length_squared()
        };
        if let Some(entry) = self.known.get(&key).filter(is_same) {
            return Some(entry.utilization);
        }
        let utilization = CheckResult::new(&[*unit], context)?.utilization;
        let entry = Entry { force_n: load.force_n, at: load.at, revision, step: context.step, utilization };
        self.found.lock().unwrap_or_else(PoisonError::into_inner).push((key, entry));
        Some(utilization)
    }
}
