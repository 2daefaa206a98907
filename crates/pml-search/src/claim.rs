//! Shares out the places of an array among threads.

use pml_memory::sync::AtomicUsize;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// Takes at least `need` places below `room` from a shared counter. So that threads rarely meet
/// there, it takes up to `spare` more, but never many beside those already taken.
pub fn claim(taken: &AtomicUsize, need: usize, spare: usize, room: usize) -> Option<Range<usize>> {
    let end = |start: usize| (start + need + spare.min(start / 8)).min(room);
    let take = |start| (start + need <= room).then(|| end(start));
    let start = taken.fetch_update(Relaxed, Relaxed, take).ok()?;
    Some(start..end(start))
}
