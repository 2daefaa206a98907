//! Runs a job's search, again if the plan was wrong, and shortens what it finds.

use super::evidence::{Evidence, Examiner, Found};
use super::{Options, Progress, job::Job, scout::scout};
use crate::{
    Check, Fairness, Statistics, Subject, Threads,
    explore::{Conditions, Findings, OWN_GOAL, Space},
    host::Interruption,
};
use pml_lower::{Blueprint, Plan, Reduction, Setup, Survey};
use pml_search::{End, Method, Query, Settings};
use std::{sync::Arc, time::Instant};

/// The least that shortening may spend, in transitions. It may also spend twice what the search did.
const SHORTENING_BUDGET: u64 = 1_000_000;
/// The plan is widened once wrong plans have wasted this much. A restart costs at least as much as
/// some transitions for each process, and at most a share of the limit, so that a few are forgiven.
const WASTE_LIMIT: u64 = 600_000;
const WASTE_OF_PROCESS: u64 = 2_000;
const FORGIVEN_RESTARTS: u64 = 2;
/// The share of the memory that is kept for the states inside atomic sequences.
const ATOMIC_SHARE: usize = 16;
/// The share for the successors of one state, which get at least the bytes below.
const RECORD_SHARE: usize = 16;
const LEAST_RECORD_BYTES: usize = 1 << 20;
/// What `run` may make of a state. An expansion cannot be interrupted, so it must stay short.
const MAX_STATE_BYTES: usize = 8 << 20;
/// Before it has stored anything, a search holds about this many states in its buffers.
const STATES_IN_HAND: usize = 48;
/// A list of violations is cut to what fits, at this much for each counterexample.
const VIOLATION_BYTES: usize = 8 << 10;

pub struct Searcher<'a> {
    subject: Subject<'a>,
    options: &'a Options<'a>,
    pub survey: Arc<Survey<'a>>,
    plan: Plan,
}

pub struct Searched {
    pub end: End,
    pub statistics: Statistics,
    pub findings: Findings,
    pub found: Evidence,
}

impl Searched {
    fn not_begun(why: Interruption) -> Self {
        Self {
            end: End::Halted,
            statistics: Statistics::default(),
            findings: Findings {
                interruption: Some(why),
                ..Findings::default()
            },
            found: Evidence::new(),
        }
    }
}

/// What differs between a search and the search that shortens its trails.
struct Effort {
    reduction: Reduction,
    query: Query,
    method: Method,
    threads: Threads,
    max_transitions: u64,
}

impl<'a> Searcher<'a> {
    /// None if the model has a run-time error as it starts.
    pub fn new(subject: Subject<'a>, options: &'a Options<'a>) -> Option<Self> {
        let survey = Arc::new(Survey::new(subject.model));
        Some(Self {
            subject,
            options,
            plan: scout(subject, &survey, options.stop, max_record_bytes(options))?,
            survey,
        })
    }

    pub fn search(&mut self, job: &Job, reduction: Reduction) -> Searched {
        let query = Query {
            wanted: job.goals.iter().map(|&(_, goal)| 1 << goal).sum(),
            cycles: job.cycles,
            witnesses_per_goal: if job.lists_violations {
                self.options
                    .max_violations
                    .min(2 + self.options.max_memory / VIOLATION_BYTES)
            } else {
                1
            },
        };
        let method = self
            .options
            .bitstate
            .map_or(Method::Exhaustive, |seed| Method::Bitstate { seed });
        self.run(
            job,
            &Effort {
                reduction,
                query,
                method,
                threads: self.options.threads,
                max_transitions: u64::MAX,
            },
        )
    }

    /// Looks for shorter trails breadth-first, on the model as written.
    pub fn shorten(&mut self, job: &Job, searched: &mut Searched) {
        let is_improvable = |found: &Found| !found.shortest && found.counterexamples.len() == 1;
        let improvable = searched
            .found
            .iter()
            .filter(|(_, found)| found.as_ref().is_ok_and(is_improvable));
        let wanted = improvable.map(|(goal, _)| 1 << goal).sum();
        if wanted == 0 {
            return;
        }
        let effort = Effort {
            reduction: Reduction::None,
            query: Query {
                wanted,
                cycles: job.cycles.filter(|_| wanted & 1 << OWN_GOAL != 0),
                witnesses_per_goal: 1,
            },
            method: Method::Shortest,
            threads: match self.options.threads {
                Threads::UpTo(most) | Threads::Exactly(most) => Threads::UpTo(most),
            },
            max_transitions: SHORTENING_BUDGET
                .max(searched.statistics.transitions.saturating_mul(2)),
        };
        let length = |found: &Found| found.counterexamples[0].steps.len();
        for (goal, shorter) in self.run(job, &effort).found {
            if let (Some(Ok(found)), Ok(shorter)) = (searched.found.get_mut(&goal), shorter)
                && is_improvable(found)
                && length(&shorter) <= length(found)
            {
                *found = shorter;
            }
        }
    }

    fn run(&mut self, job: &Job, effort: &Effort) -> Searched {
        let (options, checks) = (
            self.options,
            job.goals
                .iter()
                .map(|&(check, _)| check)
                .collect::<Vec<_>>(),
        );
        let (Threads::UpTo(threads) | Threads::Exactly(threads)) = effort.threads;
        let conditions = Conditions {
            subject: self.subject,
            deadlocks: options.deadlocks && checks.contains(&Check::Safety),
            assertions: options.assertions,
            fair: effort
                .query
                .cycles
                .is_some_and(|fairness| fairness != Fairness::None),
            execution: options.execution,
            max_atomic_bytes: options.max_memory / ATOMIC_SHARE / threads.max(1),
            max_record_bytes: max_record_bytes(options),
            stop: options.stop,
        };
        let started = Instant::now();
        let settings = Settings {
            method: effort.method,
            threads: effort.threads,
            max_memory: options.max_memory,
            max_resident: options.max_resident,
            max_transitions: effort.max_transitions,
            stop: options.stop,
            progress: &|&statistics| {
                (options.progress)(Progress::Searching {
                    checks: &checks,
                    statistics,
                    time: started.elapsed(),
                })
            },
        };
        let mut waste = 0;
        loop {
            let setup = Setup {
                reduction: effort.reduction,
                coverage: effort.method == Method::Exhaustive,
                ..job.setup.clone()
            };
            let blueprint = Blueprint::new(self.survey.clone(), &self.plan, setup);
            let state_bytes = blueprint.layout.state_words * size_of::<u64>();
            if state_bytes > MAX_STATE_BYTES {
                return Searched::not_begun(Interruption::StateTooLarge);
            } else if state_bytes * STATES_IN_HAND > options.max_memory {
                return Searched::not_begun(Interruption::OutOfMemory);
            }
            let processes = blueprint.layout.slots.len() as u64;
            let space = Space::new(conditions, blueprint, &job.observer);
            let outcome = pml_search::search(&space, &effort.query, &settings);
            let findings = space.take_findings();
            if outcome.end != End::Halted
                || findings.interruption.is_some()
                || findings.surprises.is_empty()
            {
                let examiner = Examiner {
                    subject: self.subject,
                    survey: &self.survey,
                    options,
                    job,
                    outcome: &outcome,
                    is_merged: matches!(effort.reduction, Reduction::Order { .. }),
                    time: (effort.method != Method::Shortest).then(|| started.elapsed()),
                };
                let found = examiner.examine(&space);
                return Searched {
                    end: outcome.end,
                    statistics: outcome.statistics,
                    findings,
                    found,
                };
            }
            findings
                .surprises
                .iter()
                .for_each(|(note, arguments)| self.plan.learn(note, arguments));
            let wasted = outcome.statistics.transitions + WASTE_OF_PROCESS * processes;
            waste += wasted.min(WASTE_LIMIT / FORGIVEN_RESTARTS);
            if waste > WASTE_LIMIT {
                self.plan.widen(&self.survey);
            }
        }
    }
}

fn max_record_bytes(options: &Options) -> usize {
    (options.max_memory / RECORD_SHARE).max(LEAST_RECORD_BYTES)
}
