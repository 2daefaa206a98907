//! Searches that go on to disk, and are cut short and resumed, held to those that stay in memory.

use crate::compact::{counts, large_graphs, lengths};
use crate::settings;
use crate::toys::*;
use pml_folder::{Error, Fingerprint, Folder, Identity};
use pml_memory::Budget;
use pml_search::*;
use pml_system::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use tempfile::TempDir;

#[derive(Clone, Copy)]
enum Mishap {
    /// The search is told to stop at this report of progress.
    Stop(usize),
    /// This checkpoint is not written, as if the process had died.
    Crash(usize),
}

struct Trial<'a> {
    system: &'a dyn DynSystem,
    query: Query,
    period: Duration,
    scratch: TempDir,
}

impl<'a> Trial<'a> {
    fn new(system: &'a dyn DynSystem, query: Query, period: Duration) -> Self {
        let scratch = TempDir::new().unwrap();
        Trial {
            system,
            query,
            period,
            scratch,
        }
    }

    fn run(&self, bytes: usize, threads: usize, mishap: Option<Mishap>) -> Outcome {
        let name = Fingerprint::of(&0);
        let identity = Identity {
            version: String::new(),
            model: name,
            options: name,
        };
        let folder = Folder::open(self.scratch.path(), &identity, self.period).unwrap();
        let shelf = &folder.shelf(name);
        let (stop, reports, commits) = (&AtomicBool::new(false), AtomicUsize::new(0), Cell::new(0));
        let settings = Settings {
            budget: &Budget::new(bytes),
            stop,
            progress: &|_| {
                let report = reports.fetch_add(1, Relaxed);
                stop.fetch_or(
                    matches!(mishap, Some(Mishap::Stop(at)) if at == report),
                    Relaxed,
                );
            },
            ..settings(Method::Shortest, threads)
        };
        let commit = &|checkpoint: &Checkpoint| match (mishap, commits.replace(commits.get() + 1)) {
            (Some(Mishap::Crash(at)), commit) if commit >= at => Err(Error::InUse("".into())),
            _ => shelf.commit(checkpoint, checkpoint.extents()),
        };
        let (disk, resumed) = (Disk { shelf, commit }, shelf.load().unwrap());
        let outcome = search_on_disk(self.system, &self.query, &settings, disk, resumed);
        assert_eq!((settings.budget.used(), shelf.fault()), (0, None));
        outcome
    }
}

/// The keys of these graphs widen all the way, their levels are of every width, and edges lead back.
#[test]
fn neither_disk_nor_mishaps_change_a_count_or_a_witness() {
    let (mut spills, mut mishaps, mut traced) = (0, 0, 0);
    for (seed, graph) in large_graphs(48) {
        let mut random = fastrand::Rng::with_seed(seed);
        let query = Query {
            witnesses_per_goal: seed as usize % 4,
            ..Query::default()
        };

        let plenty = search(&graph, &query, &settings(Method::Shortest, 1));
        let mut trial = Trial::new(&graph, query, Duration::MAX);
        let mut attempts = 0..;
        let outcome = loop {
            let mishap = match attempts.next() {
                Some(0 | 2 | 4) => Some(Mishap::Stop(random.usize(..8))),
                Some(1 | 3) => Some(Mishap::Crash(random.usize(..6))),
                _ => None,
            };
            let is_eager = matches!(mishap, Some(Mishap::Crash(_)));
            trial.period = if is_eager {
                Duration::ZERO
            } else {
                Duration::MAX
            };
            let bytes = (plenty.statistics.bytes / random.usize(3..8)).max(80_000);
            let outcome = trial.run(bytes, random.usize(1..=3), mishap);
            if mishap.is_none() || !outcome.end.is_resumable() {
                break outcome;
            }
            mishaps += 1;
        };
        assert_eq!(
            (outcome.end, counts(&outcome)),
            (End::Exhausted, counts(&plenty)),
            "seed {seed}"
        );
        assert_eq!(
            lengths(&graph, &outcome),
            lengths(&graph, &plenty),
            "seed {seed}"
        );
        spills += outcome.statistics.techniques.spills;
        traced += outcome.witnesses.len();
    }
    assert!(
        spills >= 100 && mishaps >= 25 && traced >= 20,
        "{spills} {mishaps} {traced}"
    );
}

#[test]
fn a_state_takes_a_byte_of_memory_and_four_of_disk_in_wide_and_in_deep_spaces() {
    let counters = |counters, values| {
        interleave(Counters {
            counters,
            values,
            spacing: 3,
        })
    };
    let (cube, chain) = (counters(4, 24), counters(1, 300_000));
    for (system, threads) in [(&cube as &dyn DynSystem, 2), (&chain, 1)] {
        let plenty = search(system, &Query::default(), &settings(Method::Shortest, 1));
        let (states, trial) = (
            plenty.statistics.states,
            Trial::new(system, Query::default(), Duration::MAX),
        );
        let outcome = trial.run(states as usize, threads, None);
        assert_eq!(
            (outcome.end, counts(&outcome)),
            (End::Exhausted, counts(&plenty))
        );
        let bytes = outcome.statistics.techniques.disk_bytes;
        assert!((1..=4 * states).contains(&bytes), "{bytes} for {states}");
        assert_eq!(
            outcome.witnesses[0].path.len(),
            plenty.witnesses[0].path.len()
        );
        crate::large::assert_deadlock(system, &outcome.witnesses[0]);
    }
}

#[test]
fn a_search_that_ran_out_of_memory_resumes_with_more() {
    let system = interleave(Philosophers(10));
    let plenty = search(&system, &Query::default(), &settings(Method::Shortest, 1));
    let trial = Trial::new(&system, Query::default(), Duration::MAX);
    assert_eq!(trial.run(20_000, 1, None).end, End::OutOfMemory);
    let outcome = trial.run(1 << 20, 1, None);
    assert!(outcome.statistics.techniques.resumed);
    assert_eq!(
        (outcome.end, counts(&outcome)),
        (End::Exhausted, counts(&plenty))
    );
}
