//! Runs the cases in parallel, within one budget of memory.

use super::judge::{CaseResult, judge};
use super::models::Case;
use super::process;
use crate::cli::parallel::in_parallel;
use crate::cli::watchdog::lock;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// Cases share the memory only if each gets this much.
const LEAST_SHARE: u64 = 64 << 20;

#[derive(Clone, Copy)]
pub struct Limits {
    pub memory: u64,
    pub time: Duration,
    pub threads: usize,
}

/// `show` gets the results in order, each as soon as those before it are in.
pub fn run_all<'a>(
    cases: &'a [Case<'a>],
    whole: Limits,
    stop: &AtomicBool,
    mut show: impl FnMut(&CaseResult) + Send,
) -> Vec<CaseResult<'a>> {
    let most = usize::try_from(whole.memory / LEAST_SHARE).unwrap_or(usize::MAX);
    let workers = whole.threads.min(cases.len()).min(most).max(1);
    let share = Limits {
        memory: whole.memory / workers as u64,
        threads: if workers > 1 { 1 } else { whole.threads },
        ..whole
    };
    let run = |case: &'a Case<'a>, limits| {
        let started = Instant::now();
        let answer = process::verify(case, limits, stop);
        judge(case, answer, started.elapsed())
    };

    let mut results: Vec<Option<CaseResult>> = cases.iter().map(|_| None).collect();
    let mut shown = 0;
    let enter = Mutex::new(|index: usize, result| {
        results[index] = Some(result);
        while let Some(Some(next)) = results.get(shown) {
            show(next);
            shown += 1;
        }
    });
    let numbered: Vec<_> = cases.iter().enumerate().collect();
    // A case that its share is too small for gets the whole budget afterwards, alone.
    let postponed = in_parallel(workers, &numbered, |&(index, case)| {
        let own = case.entry.arguments.search.max_memory;
        let result = (own <= Some(share.memory)).then(|| run(case, share));
        match result.filter(|it| !(workers > 1 && own.is_none() && it.is_starved())) {
            Some(result) => lock(&enter)(index, result),
            None => return Some((index, case)),
        }
        None
    });
    for (index, case) in postponed.into_iter().flatten() {
        lock(&enter)(index, run(case, whole));
    }
    results.into_iter().flatten().collect()
}
