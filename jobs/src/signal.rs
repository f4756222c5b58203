//! Lets threads sleep until something they care about may have changed.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::sync::{AtomicUsize, Condvar, Mutex, fence, yield_now};

/// About the cost of going to sleep and being woken.
const SPIN: Duration = Duration::from_micros(30);
/// A step's tasks and loops come in bursts, between stretches that one thread runs. Many of those are shorter than
/// this.
const LONG_SPIN: Duration = Duration::from_micros(150);

#[derive(Debug, Default)]
pub(crate) struct Signal {
    sleepers: AtomicUsize,
    /// How many [`Alert`]s there are.
    expecting: AtomicUsize,
    lock: Mutex<()>,
    wake: Condvar,
}

/// While one lives, more work is expected soon, and idle threads stay awake for longer.
#[must_use]
pub(crate) struct Alert<'a>(&'a Signal);

impl Drop for Alert<'_> {
    fn drop(&mut self) {
        self.0.expecting.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Signal {
    pub(crate) fn alert(&self) -> Alert<'_> {
        self.expecting.fetch_add(1, Ordering::Relaxed);
        Alert(self)
    }

    /// Returns once `ready` may hold. Whoever makes it hold must call [`Self::notify`] afterwards.
    pub(crate) fn wait(&self, ready: impl Fn() -> bool) {
        let start = Instant::now();
        let spin = || if self.expecting.load(Ordering::Relaxed) > 0 { LONG_SPIN } else { SPIN };
        while !cfg!(loom) && start.elapsed() < spin() {
            for _ in 0..16 {
                if ready() {
                    return;
                }
                std::hint::spin_loop();
            }
            // With more threads than cores, the one that we wait for needs this core.
            yield_now();
        }
        let mut guard = self.lock.lock();
        self.sleepers.fetch_add(1, Ordering::Relaxed);
        // Pairs with the fence in `notify`: either it sees this sleeper, or `ready` sees its change.
        fence(Ordering::SeqCst);
        if !ready() {
            self.wake.wait(&mut guard);
        }
        self.sleepers.fetch_sub(1, Ordering::Relaxed);
    }

    pub(crate) fn notify(&self) {
        fence(Ordering::SeqCst);
        if self.sleepers.load(Ordering::Relaxed) > 0 {
            // A sleeper holds the lock from its last look at `ready` until it sleeps.
            drop(self.lock.lock());
            self.wake.notify_all();
        }
    }
}
