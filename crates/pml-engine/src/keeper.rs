//! Keeps a check's search in the state folder, and takes it up again from there.
//!
//! A search that has ended keeps its answer in place of its states, so that a later check's
//! interruption does not undo it. Counterexamples are worked out and confirmed afresh from that.

use crate::portable::{self, Notes, Portable};
use crate::searcher::{Effort, Searched, Searcher};
use crate::{Options, Shortfall, Statistics, Subject, job::Job, observer::Observer};
use pml_folder::{Extent, Fingerprint, Shelf};
use pml_lower::{Encoding, Plan};
use pml_memory::Budget;
use pml_search::{Checkpoint, Disk, End, Method, Outcome, Settings, Witness};
use pml_system::DynSystem;
use serde::{Deserialize, Serialize};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

#[derive(Serialize, Deserialize)]
struct Record<C> {
    plan: Plan,
    fingerprint: Fingerprint,
    notes: Notes,
    stage: Stage<C>,
}

#[derive(Serialize, Deserialize)]
enum Stage<C> {
    Suspended(C),
    Ended {
        is_exhausted: bool,
        witnesses: Vec<Witness>,
        statistics: Statistics,
    },
}

pub struct Keeper<'a> {
    shelf: Shelf<'a>,
    /// What an earlier process left, until the first attempt takes it.
    record: Option<Record<Checkpoint>>,
}

impl<'a> Keeper<'a> {
    /// None if the search stays in memory. Edges are not kept on disk, a monitor numbers its states as
    /// it meets them, and the searches that only serve a check's own are bounded.
    pub fn new(
        subject: Subject,
        job: &Job,
        effort: &Effort,
        options: &Options<'a>,
    ) -> Option<Self> {
        let suits = effort.is_shown
            && effort.method == Method::Exhaustive
            && effort.engine != crate::Engine::Symbolic
            && effort.query.cycles.is_none()
            && !matches!(job.observer, Observer::Monitor);
        let folder = options.folder.filter(|_| suits)?;
        // A library's user may verify under other options than the folder was opened with.
        let identity = portable::identity(subject, &job.checks(), options);
        let shelf = folder.shelf(Fingerprint::of(&(identity, portable::name(job, effort))));
        let record = shelf.load().unwrap_or(None);
        Some(Self { shelf, record })
    }

    /// The plan that the first attempt must have.
    pub fn plan(&self) -> Option<&Plan> {
        self.record.as_ref().map(|record| &record.plan)
    }

    pub fn attempt(
        &mut self,
        searcher: &Searcher<'a>,
        job: &Job,
        effort: &Effort,
        encoding: Encoding<'a>,
        started: Duration,
    ) -> Searched {
        let (budget, record) = (
            &Budget::new(searcher.options.max_memory),
            self.record.take(),
        );
        let search = |system: &dyn DynSystem, settings: &Settings, _, portable: &Portable| {
            self.search(system, settings, portable, record)
        };
        let searched = searcher.attempt(job, effort, encoding, started, budget, search);
        let fault = self.shelf.fault().filter(|_| searched.end == End::Halted);
        Searched {
            shortfall: fault.cloned().map(Shortfall::Folder),
            ..searched
        }
    }

    fn search(
        &self,
        system: &dyn DynSystem,
        settings: &Settings,
        portable: &Portable,
        record: Option<Record<Checkpoint>>,
    ) -> Outcome {
        let (shelf, fingerprint) = (&self.shelf, portable.fingerprint());
        let resumed = match record {
            _ if shelf.fault().is_some() => return Outcome::empty(End::Halted),
            None => None,
            Some(record) if record.fingerprint == fingerprint => {
                portable.absorb(record.notes);
                match record.stage {
                    Stage::Suspended(checkpoint) => Some(checkpoint),
                    Stage::Ended {
                        is_exhausted,
                        witnesses,
                        statistics,
                    } => return recalled(is_exhausted, witnesses, statistics),
                }
            }
            // The proof of symmetry was cut short.
            Some(_) if settings.stop.load(Relaxed) => return Outcome::empty(End::Stopped),
            Some(_) => return Outcome::empty(shelf.reject_checkpoint().into()),
        };
        let keep = |stage: Stage<&Checkpoint>, live: &mut dyn Iterator<Item = &Extent>| {
            let record = Record {
                plan: portable.model.encoding.plan().clone(),
                fingerprint,
                notes: portable.notes(),
                stage,
            };
            shelf.commit(&record, live)
        };
        let commit = &|it: &Checkpoint| keep(Stage::Suspended(it), &mut it.extents());
        let (query, disk) = (&portable.effort.query, Disk { shelf, commit });
        let outcome = pml_search::search_on_disk(system, query, settings, disk, resumed);
        if matches!(outcome.end, End::Exhausted | End::Answered) {
            let stage = Stage::Ended {
                is_exhausted: outcome.end == End::Exhausted,
                witnesses: outcome.witnesses.clone(),
                statistics: outcome.statistics,
            };
            // The answer stands even if it cannot be kept.
            let _ = keep(stage, &mut std::iter::empty());
        }
        outcome
    }
}

fn recalled(is_exhausted: bool, witnesses: Vec<Witness>, mut statistics: Statistics) -> Outcome {
    statistics.techniques.resumed = true;
    let end = if is_exhausted {
        End::Exhausted
    } else {
        End::Answered
    };
    Outcome {
        witnesses,
        statistics,
        ..Outcome::empty(end)
    }
}
