//! The system's allocator, but a thread that would pass the ceiling, or is refused, sleeps for ever.
//! Rust would abort the process instead, and the verdicts so far would be lost.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// A thread measures the process each time that it has asked for this much.
const BYTES_BETWEEN_LOOKS: usize = 512 << 10;

static CEILING: AtomicU64 = AtomicU64::new(u64::MAX);
static HALTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static UNMEASURED: Cell<usize> = const { Cell::new(0) };
    static EXEMPT: Cell<bool> = const { Cell::new(false) };
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

struct Watched;

// SAFETY: each call goes to the system's allocator as it is, and nothing here unwinds.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that the system's allocator needs.
        watch(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        watch(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        let reallocate = || unsafe { System.realloc(block, layout, size) };
        watch(size.saturating_sub(layout.size()), reallocate)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn watch(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let unmeasured = UNMEASURED.get() + bytes;
    UNMEASURED.set(unmeasured);
    if unmeasured >= BYTES_BETWEEN_LOOKS {
        look(bytes);
    }
    let block = allocate();
    if block.is_null() {
        give_up();
    }
    block
}

#[cold]
fn look(bytes: usize) {
    // First, since measuring allocates a little.
    UNMEASURED.set(0);
    if room().is_none_or(|room| room < bytes as u64) {
        give_up();
    }
}

#[cold]
fn give_up() {
    while !EXEMPT.get() {
        halt_other_threads();
        std::thread::sleep(Duration::from_secs(1));
    }
}

/// The bytes left below the ceiling, or None once memory has run out.
pub fn room() -> Option<u64> {
    let resident = || memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64);
    match CEILING.load(Relaxed) {
        _ if HALTED.load(Relaxed) => None,
        u64::MAX => Some(u64::MAX),
        ceiling => ceiling.checked_sub(resident()),
    }
}

pub fn set_ceiling(bytes: u64) {
    CEILING.store(bytes, Relaxed);
}

pub fn exempt_this_thread(exempt: bool) {
    EXEMPT.set(exempt);
}

/// Each that is not exempt sleeps at its next look.
pub fn halt_other_threads() {
    HALTED.store(true, Relaxed);
}
