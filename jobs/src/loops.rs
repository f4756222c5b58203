//! Parallel loops over borrowed data. The crate's only unsafe code lends a loop's body to other threads.
#![allow(unsafe_code)]

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering;

use crate::Pool;
use crate::sync::{AtomicUsize, Mutex, yield_now};

/// A loop in progress, on its caller's stack.
struct Loop<'a> {
    /// Takes one chunk and runs it; false when none was left.
    turn: &'a (dyn Fn() -> bool + Sync),
    helpers: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Loop<'_> {
    fn drain(&self) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| while (self.turn)() {})) {
            self.panic.lock().get_or_insert(payload);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Posted(*const Loop<'static>);

// SAFETY: a `Loop` is `Sync`, and `Board::share` keeps it alive for as long as it can be reached.
unsafe impl Send for Posted {}

/// The loops that idle threads may join.
#[derive(Default)]
pub(crate) struct Board {
    posted: Mutex<Vec<Posted>>,
    count: AtomicUsize,
}

impl Board {
    pub(crate) fn has_work(&self) -> bool {
        self.count.load(Ordering::Relaxed) > 0
    }

    /// Works on a posted loop until it has no chunk left. False if there was none.
    pub(crate) fn help(&self) -> bool {
        if !self.has_work() {
            return false;
        }
        let posted = self.posted.lock();
        let Some(&entry) = posted.last() else { return false };
        // SAFETY: the loop is still posted, so its owner has not yet begun to wait for its helpers,
        // and it will see this one, which is counted under the same lock.
        let joined = unsafe { &*entry.0 };
        joined.helpers.fetch_add(1, Ordering::Relaxed);
        drop(posted);
        joined.drain();
        self.withdraw(entry);
        // The last use of the loop: its owner may return at once.
        joined.helpers.fetch_sub(1, Ordering::Release);
        true
    }

    fn edit(&self, change: impl FnOnce(&mut Vec<Posted>)) {
        let mut posted = self.posted.lock();
        change(&mut posted);
        self.count.store(posted.len(), Ordering::Relaxed);
    }

    fn withdraw(&self, entry: Posted) {
        self.edit(|posted| posted.retain(|other| *other != entry));
    }

    fn share(&self, pool: &Pool, turn: &(dyn Fn() -> bool + Sync)) {
        let shared = Loop { turn, helpers: AtomicUsize::new(0), panic: Mutex::new(None) };
        let entry = Posted(std::ptr::from_ref(&shared).cast());
        self.edit(|posted| posted.push(entry));
        pool.shared.signal.notify();
        // Nothing from here to the end of the wait can unwind: `drain` catches the body's panics.
        shared.drain();
        self.withdraw(entry);
        while shared.helpers.load(Ordering::Acquire) > 0 {
            yield_now();
        }
        let panic = shared.panic.lock().take();
        if let Some(payload) = panic {
            resume_unwind(payload);
        }
    }
}

/// The results of [`Pool::gather`], in the order of their chunks. Keep it, and its memory is used again.
#[derive(Clone, Debug)]
pub struct Gathered<T> {
    parts: Vec<Vec<T>>,
}

impl<T> Default for Gathered<T> {
    fn default() -> Self {
        Self { parts: Vec::new() }
    }
}

impl<T> Gathered<T> {
    /// The results, in order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.parts.iter().flatten()
    }

    /// Takes the results out, in order.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        self.parts.iter_mut().flat_map(|part| part.drain(..))
    }
}

impl Pool {
    /// Calls `body` on every item, in parallel. Each item should be worth some microseconds.
    pub fn for_each<I>(&self, items: I, body: impl Fn(I::Item) + Sync)
    where
        I: Iterator + Send,
    {
        if self.threads() == 1 || items.size_hint().1.is_some_and(|most| most <= 1) {
            return items.for_each(body);
        }
        let items = Mutex::new(items.fuse());
        self.shared.loops.share(self, &|| {
            let item = items.lock().next();
            item.map(&body).is_some()
        });
    }

    /// Calls `body` on each run of `chunk` items, with the index of the run's first.
    pub fn for_each_chunk<T: Send>(&self, items: &mut [T], chunk: usize, body: impl Fn(usize, &mut [T]) + Sync) {
        let chunk = chunk.max(1);
        self.for_each(items.chunks_mut(chunk).enumerate(), |(index, run)| body(index * chunk, run));
    }

    /// Cuts `0..count` into ranges of `chunk`, lets `body` push results for each, and keeps them in order.
    ///
    /// Folding the results is therefore a reduction that gives the same bits on any number of threads.
    pub fn gather<T: Send>(
        &self,
        count: usize,
        chunk: usize,
        results: &mut Gathered<T>,
        body: impl Fn(Range<usize>, &mut Vec<T>) + Sync,
    ) {
        let chunk = chunk.max(1);
        let chunks = count.div_ceil(chunk);
        if results.parts.len() < chunks {
            results.parts.resize_with(chunks, Vec::new);
        }
        results.parts.iter_mut().for_each(Vec::clear);
        self.for_each(results.parts[..chunks].iter_mut().enumerate(), |(index, part)| {
            body(index * chunk..count.min((index + 1) * chunk), part);
        });
    }
}
