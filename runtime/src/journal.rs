//! What a world has to tell: its feed, and running totals.

use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;

use glam::Vec3;
use rubble_sim::pieces::ledger::{Fate, Ledgers};
use rubble_sim::{MemberId, PieceId, ShapeKey};

use crate::heritage::Heritage;
use crate::region::Regions;
use crate::report::{TierChange, Waits};
use crate::{AttachmentId, Error, Event, Explosion, ObjectId, limits};

/// What has changed since the game last stepped or advanced the world.
#[derive(Debug, Default)]
pub(crate) struct Feed {
    pub(crate) events: Vec<Event>,
    pub(crate) added: Vec<ObjectId>,
    pub(crate) removed: Vec<ObjectId>,
    /// What moved without being loose now: pieces that froze, and movers.
    pub(crate) shifted: Vec<ShapeKey>,
    pub(crate) regions: Regions,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) ledgers: Ledgers,
    pub(crate) explosions: VecDeque<Explosion>,
    pub(crate) peak_awake: u64,
    pub(crate) awake_steps: u64,
    pub(crate) thawed: u64,
    /// The steps of the first and the last detach.
    pub(crate) detach_steps: Option<(u64, u64)>,
    pub(crate) tier_changes: VecDeque<TierChange>,
    pub(crate) waits: Waits,
}

#[derive(Debug, Default)]
pub(crate) struct Journal {
    pub(crate) feed: Feed,
    pub(crate) totals: Totals,
    pub(crate) heritage: Heritage,
    /// How many of the feed's removed objects have passed on their attachments.
    bequeathed: usize,
    /// The members that have detached, and the pieces that have ended with where they were, since the entities last
    /// caught up.
    pub(crate) detached: Vec<MemberId>,
    pub(crate) ended: Vec<(PieceId, Fate, Vec3)>,
    /// How many of the feed's new objects the game has seen already, in a list of all objects.
    pub(crate) seen: AtomicUsize,
    /// The events of the step that is open, by kind.
    unordered: [Vec<Event>; Event::KINDS],
    /// The first thing that went wrong in a job.
    pub(crate) failure: Option<Error>,
}

/// Adds to a list of the report, which keeps only its latest entries.
pub(crate) fn list<T>(entries: &mut VecDeque<T>, entry: T) {
    if entries.len() >= limits::LISTED {
        entries.pop_front();
    }
    entries.push_back(entry);
}

impl Journal {
    pub(crate) fn tell(&mut self, event: Event) {
        self.unordered[event.rank()].push(event);
    }

    pub(crate) fn explode(&mut self, explosion: Explosion) {
        list(&mut self.totals.explosions, explosion);
        self.tell(Event::Explosion(explosion));
    }

    pub(crate) fn note(&mut self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.failure.get_or_insert(error);
        }
    }

    /// Passes on the attachments of the objects that have gone, once all their fragments have been added.
    pub(crate) fn bequeath(&mut self) {
        let Self { feed, heritage, bequeathed, unordered, .. } = self;
        let gone = &feed.removed[std::mem::replace(bequeathed, feed.removed.len())..];
        for &id in gone {
            heritage.bequeath(id, |attachment, object| {
                let event = Event::Reattach { attachment: AttachmentId::from_bits(attachment), object };
                unordered[event.rank()].push(event);
            });
        }
    }

    /// Puts the events so far in the feed, in their order.
    pub(crate) fn close_step(&mut self) {
        self.unordered.iter_mut().for_each(|kind| self.feed.events.append(kind));
    }

    /// Replaces `shown` with the feed, less whatever came and went unseen.
    pub(crate) fn hand_over(&mut self, shown: &mut Feed) {
        self.close_step();
        let Feed { events, added, removed, shifted, regions } = &mut self.feed;
        removed.sort_unstable();
        let unseen = &mut added[std::mem::take(self.seen.get_mut())..];
        unseen.sort_unstable();
        refill(&mut shown.removed, removed.iter().copied().filter(|id| unseen.binary_search(id).is_err()));
        added.sort_unstable();
        shifted.sort_unstable();
        shifted.dedup();
        refill(&mut shown.added, added.iter().copied().filter(|id| removed.binary_search(id).is_err()));
        removed.clear();
        self.bequeathed = 0;
        refill(&mut shown.regions.0, regions.0.drain(..));
        refill(&mut shown.events, events.drain(..));
        refill(&mut shown.shifted, shifted.drain(..));
        added.clear();
    }
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}
