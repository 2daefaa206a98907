//! `--sweep`: one verification for each value of some macros, in parallel within one budget.

mod axis;
mod table;

pub use axis::{Axis, label};
pub(super) use table::write as write_table;

use super::point::Point;
use super::report::Finished;
use super::{Arguments, Job};
use crate::cli::model::{Define, with_defines};
use pml_check::{Error, Outcome, STACK_SIZE, Settings, Shortfall, Threads, Verdict};
use pml_source::Diagnostic;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Runs share the memory only if each gets this much, beside its thread's stack and heap.
const LEAST_SHARE: usize = 4 * STACK_SIZE;

pub(super) fn load(arguments: &Arguments) -> Result<Vec<Point>, Error> {
    let combinations = axis::combinations(&arguments.search.sweep).map_err(Error::new)?;
    let load = |swept: Vec<Define>| match with_defines(arguments.request(), &swept).load() {
        Ok(checker) => Ok(Point::new(swept, checker)),
        Err(mut error) => {
            for placed in error
                .diagnostics
                .iter_mut()
                .filter(|each| each.span().is_some())
            {
                placed.message += &format!(" (with {})", label(&swept));
            }
            Err(error)
        }
    };
    combinations.into_iter().map(load).collect()
}

pub(super) fn verify_all<'a>(
    job: &Job,
    points: &'a [Point],
    settings: Settings,
    memory: usize,
) -> Vec<Outcome<'a>> {
    let whole = Settings {
        threads: Some(settings.threads()),
        max_memory: Some(memory),
        ..settings
    };
    let (workers, share) = divide(whole, memory, points.len());
    let outcomes = in_parallel(workers, points, |point| job.verify_point(point, share));

    // A run that its share was too small for gets the whole budget, alone.
    let retry = |(outcome, point): (Outcome<'a>, _)| {
        let starved = Verdict::Incomplete(Shortfall::OutOfMemory);
        let is_starved = outcome
            .results
            .iter()
            .any(|result| result.verdict == starved);
        if workers > 1 && is_starved && !job.stop.load(Ordering::Relaxed) {
            job.verify_point(point, whole)
        } else {
            outcome
        }
    };
    outcomes.into_iter().zip(points).map(retry).collect()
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

/// `report.html` becomes `report.CAP=6.html`.
pub(super) fn page_of(page: &Path, point: &Point) -> PathBuf {
    let parts: Vec<_> = point.swept.chunks(1).map(label).collect();
    page.with_extension(pml_report::file_name_part(&parts) + ".html")
}

/// Each once, with the runs that have it unless all do.
pub(super) fn show_warnings(job: &Job, points: &[Point], runs: &[Finished]) {
    let mut distinct: Vec<(String, &Diagnostic, Vec<&Point>)> = Vec::new();
    for (point, run) in points.iter().zip(runs) {
        for warning in &run.outcome.warnings {
            let sources = &point.checker.model().sources;
            let place = warning.span().map(|span| sources.place(span));
            let key = format!("{place:?} {}", warning.message);
            match distinct.iter_mut().find(|(seen, ..)| *seen == key) {
                Some((.., having)) => having.push(point),
                None => distinct.push((key, warning, vec![point])),
            }
        }
    }
    for (_, warning, having) in distinct {
        let mut labels: Vec<_> = having.iter().map(|point| label(&point.swept)).collect();
        labels.dedup();
        let mut warning = warning.clone();
        if labels.len() < points.len() {
            warning.message += &format!(" (with {})", labels.join(", "));
        }
        job.policy
            .show(&[warning], &having[0].checker.model().sources);
    }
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
