//! What a world has to tell: the last step's events, and running totals.

use rubble_sim::ledger::Books;

use crate::report::{TierChange, Waits};
use crate::{Error, Event, Explosion, ObjectId};

#[derive(Debug, Default)]
pub(crate) struct News {
    pub(crate) events: Vec<Event>,
    pub(crate) added: Vec<ObjectId>,
    pub(crate) removed: Vec<ObjectId>,
    /// Pieces that froze, and so moved for the last time.
    pub(crate) frozen: Vec<rubble_sim::PieceId>,
}

impl News {
    pub(crate) fn clear(&mut self) {
        self.events.clear();
        self.added.clear();
        self.removed.clear();
        self.frozen.clear();
    }
}

#[derive(Debug, Default)]
pub(crate) struct Journal {
    pub(crate) news: News,
    pub(crate) books: Books,
    pub(crate) explosions: Vec<Explosion>,
    pub(crate) peak_awake: u64,
    pub(crate) awake_steps: u64,
    pub(crate) thawed: u64,
    pub(crate) detached: u64,
    /// The steps of the first and the last detach.
    pub(crate) detach_steps: Option<(u64, u64)>,
    pub(crate) tier_changes: Vec<TierChange>,
    pub(crate) waits: Waits,
    /// The first thing that went wrong in a job.
    pub(crate) failure: Option<Error>,
}

impl Journal {
    pub(crate) fn explode(&mut self, explosion: Explosion) {
        self.explosions.push(explosion);
        self.news.events.push(Event::Explosion(explosion));
    }

    pub(crate) fn note(&mut self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.failure.get_or_insert(error);
        }
    }
}
