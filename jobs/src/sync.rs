//! The atomics, locks and threads that the scheduler is built on. Under `--cfg loom` they are loom's.

#[cfg(not(loom))]
pub(crate) use {
    crossbeam::queue::ArrayQueue,
    parking_lot::{Condvar, Mutex},
    std::sync::atomic::{AtomicBool, AtomicUsize, fence},
    std::thread::yield_now,
};
#[cfg(loom)]
pub(crate) use {
    loom::sync::atomic::{AtomicBool, AtomicUsize, fence},
    loom::thread::yield_now,
    modelled::{ArrayQueue, Condvar, Mutex},
};

/// Gives loom's types the shapes of those that they stand for.
#[cfg(loom)]
mod modelled {
    use std::collections::VecDeque;

    #[derive(Debug, Default)]
    pub(crate) struct Mutex<T>(loom::sync::Mutex<T>);

    pub(crate) struct Guard<'a, T>(Option<loom::sync::MutexGuard<'a, T>>);

    impl<T> Mutex<T> {
        pub(crate) fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub(crate) fn lock(&self) -> Guard<'_, T> {
            Guard(self.0.lock().ok())
        }
    }

    impl<T> std::ops::Deref for Guard<'_, T> {
        type Target = T;

        fn deref(&self) -> &T {
            self.0.as_ref().expect("the lock is held")
        }
    }

    impl<T> std::ops::DerefMut for Guard<'_, T> {
        fn deref_mut(&mut self) -> &mut T {
            self.0.as_mut().expect("the lock is held")
        }
    }

    #[derive(Debug, Default)]
    pub(crate) struct Condvar(loom::sync::Condvar);

    impl Condvar {
        pub(crate) fn wait<T>(&self, guard: &mut Guard<'_, T>) {
            guard.0 = guard.0.take().and_then(|held| self.0.wait(held).ok());
        }

        pub(crate) fn notify_all(&self) {
            self.0.notify_all();
        }
    }

    /// Its length is read without the lock, and so orders nothing that the real queue's would not.
    pub(crate) struct ArrayQueue<T>(Mutex<VecDeque<T>>, super::AtomicUsize);

    impl<T> ArrayQueue<T> {
        pub(crate) fn new(_: usize) -> Self {
            Self(Mutex::new(VecDeque::new()), super::AtomicUsize::new(0))
        }

        fn edit<R>(&self, change: impl FnOnce(&mut VecDeque<T>) -> R) -> R {
            let mut items = self.0.lock();
            let result = change(&mut items);
            self.1.store(items.len(), std::sync::atomic::Ordering::Relaxed);
            result
        }

        pub(crate) fn push(&self, item: T) -> Result<(), T> {
            self.edit(|items| items.push_back(item));
            Ok(())
        }

        pub(crate) fn pop(&self) -> Option<T> {
            if self.is_empty() { None } else { self.edit(VecDeque::pop_front) }
        }

        pub(crate) fn is_empty(&self) -> bool {
            self.1.load(std::sync::atomic::Ordering::Relaxed) == 0
        }
    }
}
