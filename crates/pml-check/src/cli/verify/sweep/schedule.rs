//! Runs a sweep's verifications in parallel, within the threads and the memory of one.

use crate::cli::verify::instance::Instance;
use pml_check::{Outcome, STACK_SIZE, Settings, Shortfall, Threads, Verdict};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

/// Runs share the memory only if each gets this much, beside its thread's stack and heap.
const LEAST_SHARE: usize = 4 * STACK_SIZE;

pub fn verify_all<'a>(
    instances: &'a [Instance],
    settings: Settings,
    memory: usize,
    stop: &AtomicBool,
    verify: impl Fn(&'a Instance, Settings) -> Outcome<'a> + Sync,
) -> Vec<Outcome<'a>> {
    let whole = Settings {
        threads: Some(settings.threads()),
        max_memory: Some(memory),
        ..settings
    };
    let (workers, share) = divide(whole, memory, instances.len());
    let outcomes = in_parallel(workers, instances, |instance| verify(instance, share));

    // A run that its share was too small for gets the whole budget, alone.
    let retry = |(outcome, instance): (Outcome<'a>, _)| {
        let starved = Verdict::Incomplete(Shortfall::OutOfMemory);
        let is_starved = outcome
            .results
            .iter()
            .any(|result| result.verdict == starved);
        if workers > 1 && is_starved && !stop.load(Ordering::Relaxed) {
            verify(instance, whole)
        } else {
            outcome
        }
    };
    outcomes.into_iter().zip(instances).map(retry).collect()
}

/// How many runs go at once, and the settings of each.
fn divide(whole: Settings, memory: usize, runs: usize) -> (usize, Settings) {
    let (Threads::UpTo(threads) | Threads::Exactly(threads)) = whole.threads();
    // What a bitstate search sees depends on its memory, which must not depend on the cores.
    let most = if whole.bitstate.is_some() {
        1
    } else {
        memory / LEAST_SHARE
    };
    let workers = threads.min(runs).min(most).max(1);
    let share = Settings {
        threads: Some(match whole.threads() {
            Threads::UpTo(_) => Threads::UpTo(threads / workers),
            Threads::Exactly(_) => Threads::Exactly(threads / workers),
        }),
        max_memory: Some((memory - (workers - 1) * 2 * STACK_SIZE) / workers),
        ..whole
    };
    (workers, share)
}

fn in_parallel<'a, T: Sync, R: Send + Sync>(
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parallel_runs_stay_within_the_threads_and_the_memory() {
        for (threads, mebibytes, runs, expected) in [
            (8, 4096, 3, 3),
            (2, 4096, 9, 2),
            (8, 600, 9, 2),
            (8, 20, 9, 1),
        ] {
            let whole = Settings {
                threads: Some(Threads::UpTo(threads)),
                ..Settings::default()
            };
            let (workers, share) = divide(whole, mebibytes << 20, runs);
            assert_eq!(workers, expected);
            assert_eq!(share.threads(), Threads::UpTo(threads / expected));
            assert!(workers * share.max_memory.unwrap() <= mebibytes << 20);
        }
    }
}
