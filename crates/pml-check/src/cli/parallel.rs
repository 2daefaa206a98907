//! Shares a list of jobs among threads.

use pml_check::STACK_SIZE;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// The results are in the order of the items.
pub fn in_parallel<'a, T: Sync, R: Send + Sync>(
    workers: usize,
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < items.len()) {
            results[index].get_or_init(|| work(&items[index]));
        }
    };
    thread::scope(|scope| {
        for _ in 1..workers {
            // A thread that cannot start leaves its turns to the others.
            let _ = thread::Builder::new()
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, take_turns);
        }
        take_turns();
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
