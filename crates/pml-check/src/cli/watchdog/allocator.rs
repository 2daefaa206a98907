//! How the watchdog learns in time that the heap is about to pass the ceiling, or that the system
//! has refused memory. Rust would abort on a refusal, and the verdicts so far would be lost.
//!
//! An allocation cannot fail or unwind, so the thread that asked waits while the watchdog reports
//! and ends the process. While no work is being watched, this is the system's allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// A thread measures the process each time that it has asked for this much.
const BYTES_BETWEEN_CHECKS: usize = 512 << 10;
const UNWATCHED: u64 = u64::MAX;

/// Zero once memory has run out.
static CEILING: AtomicU64 = AtomicU64::new(UNWATCHED);

thread_local! {
    static UNCHECKED: Cell<usize> = const { Cell::new(0) };
    static IS_WATCHDOG: Cell<bool> = const { Cell::new(false) };
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

struct Watched;

// SAFETY: each call goes to the system's allocator as it is, and nothing here unwinds.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that the system's allocator needs.
        checked(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        checked(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        let reallocate = || unsafe { System.realloc(block, layout, size) };
        checked(size.saturating_sub(layout.size()), reallocate)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn checked(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let unchecked = UNCHECKED.get() + bytes;
    UNCHECKED.set(unchecked);
    if unchecked >= BYTES_BETWEEN_CHECKS {
        // First, since measuring allocates a little.
        UNCHECKED.set(0);
        if room() <= bytes as u64 {
            out_of_memory();
        }
    }
    let block = allocate();
    if block.is_null() {
        out_of_memory();
    }
    block
}

#[cold]
fn out_of_memory() {
    if !IS_WATCHDOG.get() && CEILING.load(Relaxed) != UNWATCHED {
        refuse_all();
        std::thread::sleep(Duration::MAX);
    }
}

/// The bytes left below the ceiling.
#[cold]
pub fn room() -> u64 {
    let resident = || memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64);
    match CEILING.load(Relaxed) {
        ceiling @ (0 | UNWATCHED) => ceiling,
        ceiling => ceiling.saturating_sub(resident()),
    }
}

/// Holds the process to a size, until it is dropped.
pub struct Ceiling;

impl Ceiling {
    pub fn set(bytes: u64) -> Self {
        CEILING.store(bytes.min(UNWATCHED - 1), Relaxed);
        Self
    }
}

impl Drop for Ceiling {
    fn drop(&mut self) {
        CEILING.store(UNWATCHED, Relaxed);
    }
}

/// The ceiling does not hold for this thread, which has the report to make.
pub fn exempt_this_thread() {
    IS_WATCHDOG.set(true);
}

/// Keeps the other threads from growing any further.
pub fn refuse_all() {
    CEILING.store(0, Relaxed);
}
