//! Counts allocations, and shows them to Tracy.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::CStr;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::tracy::{self, client};

/// A source of memory, as Tracy lists it.
#[derive(Debug)]
pub struct Heap {
    name: &'static CStr,
}

impl Heap {
    /// Keep it in a `static`: Tracy tells heaps apart by the addresses of their names.
    pub const fn new(name: &'static CStr) -> Self {
        Self { name }
    }

    /// Notes a block that has just been allocated, unless it is null.
    #[inline]
    pub fn allocated(&self, block: *const u8, bytes: usize) {
        if tracy::wants_allocations() && !block.is_null() {
            client::allocated(self.name, block, bytes);
        }
    }

    /// Notes a block that is about to be freed, unless it is null.
    #[inline]
    pub fn freed(&self, block: *const u8) {
        if tracy::wants_allocations() && !block.is_null() {
            client::freed(self.name, block);
        }
    }
}

static RUST: Heap = Heap::new(c"Rust");
static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

/// How many times the process has allocated or reallocated. It stays zero without a [`CountingAllocator`].
pub fn allocations() -> u64 {
    ALLOCATIONS.load(Ordering::Relaxed)
}

/// Wraps a program's `#[global_allocator]`, so that [`allocations`] counts and Tracy can be shown Rust's memory.
#[derive(Debug)]
pub struct CountingAllocator<A>(A);

impl<A> CountingAllocator<A> {
    /// Wraps `inner`.
    pub const fn new(inner: A) -> Self {
        Self(inner)
    }
}

#[inline]
fn counted(block: *mut u8, bytes: usize) -> *mut u8 {
    ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
    RUST.allocated(block, bytes);
    block
}

// SAFETY: every call goes unchanged to the inner allocator, and the bookkeeping allocates nothing through Rust.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(unsafe { self.0.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(unsafe { self.0.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        RUST.freed(block);
        // SAFETY: the caller's promise.
        counted(unsafe { self.0.realloc(block, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        RUST.freed(block);
        // SAFETY: the caller's promise.
        unsafe { self.0.dealloc(block, layout) }
    }
}
