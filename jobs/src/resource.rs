use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Data that jobs share. Clones refer to the same value.
#[derive(Debug, Default)]
pub struct Resource<T>(Arc<RwLock<T>>);

impl<T> Clone for Resource<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Resource<T> {
    /// Wraps a value.
    pub fn new(value: T) -> Self {
        Self(Arc::new(RwLock::new(value)))
    }

    /// Declares that a job reads this. The job gets `&T`.
    pub fn reads(&self) -> Reads<T> {
        Reads(self.clone())
    }

    /// Declares that a job writes this. The job gets `&mut T`.
    pub fn writes(&self) -> Writes<T> {
        Writes(self.clone())
    }

    /// Reads the value between runs. A job that writes it waits until the guard is dropped.
    pub fn read(&self) -> impl Deref<Target = T> {
        self.0.read_recursive()
    }

    /// Changes the value between runs. A job that uses it waits until the guard is dropped.
    pub fn write(&self) -> impl DerefMut<Target = T> {
        self.0.write()
    }

    fn claim(&self, writes: bool) -> Claim {
        Claim { resource: Arc::as_ptr(&self.0).addr(), writes }
    }
}

/// A job's declared read of a [`Resource`].
#[derive(Debug)]
pub struct Reads<T>(Resource<T>);

/// A job's declared write of a [`Resource`].
#[derive(Debug)]
pub struct Writes<T>(Resource<T>);

/// One use of one resource. Unnameable outside the crate, which seals [`Access`].
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub(crate) resource: usize,
    pub(crate) writes: bool,
}

/// What a job declares: a [`Reads`], a [`Writes`], or a tuple of up to eight of them or of such tuples.
pub trait Access: Send + 'static {
    /// The references that the job receives, in the same shape.
    type Refs<'a>;
    #[doc(hidden)]
    type Guards<'a>;
    #[doc(hidden)]
    fn claims(&self, claims: &mut Vec<Claim>);
    #[doc(hidden)]
    fn lock(&self) -> Self::Guards<'_>;
    #[doc(hidden)]
    fn lend<'a>(guards: &'a mut Self::Guards<'_>) -> Self::Refs<'a>;

    /// Lends `work` the references that a job would get, outside any graph.
    fn with<R>(&self, work: impl FnOnce(Self::Refs<'_>) -> R) -> R {
        work(Self::lend(&mut self.lock()))
    }
}

impl<T: Send + Sync + 'static> Access for Reads<T> {
    type Refs<'a> = &'a T;
    type Guards<'a> = RwLockReadGuard<'a, T>;

    fn claims(&self, claims: &mut Vec<Claim>) {
        claims.push(self.0.claim(false));
    }

    fn lock(&self) -> Self::Guards<'_> {
        self.0.0.read()
    }

    fn lend<'a>(guards: &'a mut Self::Guards<'_>) -> &'a T {
        guards
    }
}

impl<T: Send + Sync + 'static> Access for Writes<T> {
    type Refs<'a> = &'a mut T;
    type Guards<'a> = RwLockWriteGuard<'a, T>;

    fn claims(&self, claims: &mut Vec<Claim>) {
        claims.push(self.0.claim(true));
    }

    fn lock(&self) -> Self::Guards<'_> {
        self.0.0.write()
    }

    fn lend<'a>(guards: &'a mut Self::Guards<'_>) -> &'a mut T {
        guards
    }
}

macro_rules! tuple_access {
    ($($part:ident $index:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Access),*> Access for ($($part,)*) {
            type Refs<'a> = ($($part::Refs<'a>,)*);
            type Guards<'a> = ($($part::Guards<'a>,)*);

            fn claims(&self, claims: &mut Vec<Claim>) {
                $(self.$index.claims(claims);)*
            }

            fn lock(&self) -> Self::Guards<'_> {
                ($(self.$index.lock(),)*)
            }

            fn lend<'a>(guards: &'a mut Self::Guards<'_>) -> Self::Refs<'a> {
                ($($part::lend(&mut guards.$index),)*)
            }
        }
    };
}

tuple_access!();
tuple_access!(A 0, B 1);
tuple_access!(A 0, B 1, C 2);
tuple_access!(A 0, B 1, C 2, D 3);
tuple_access!(A 0, B 1, C 2, D 3, E 4);
tuple_access!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple_access!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple_access!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
