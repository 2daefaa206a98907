//! Runs a sweep's verifications in parallel, within the threads and the memory of one.

use crate::cli::parallel::in_parallel;
use crate::cli::verify::instance::Instance;
use pml_check::{Outcome, STACK_SIZE, Settings, Shortfall, Threads, Verdict};
use std::sync::atomic::{AtomicBool, Ordering};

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
