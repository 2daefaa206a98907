//! Runs a job's search, again if the plan was wrong, and shortens what it finds.

use crate::engines;
use crate::evidence::{Evidence, Examiner, Found};
use crate::keeper::Keeper;
use crate::portable::Portable;
use crate::profile::{Extent, Profile, Sampler};
use crate::stack::{Stack, audited};
use crate::{
    BigUint, Check, Engine, Fairness, Options, Progress, Shortfall, Statistics, Subject, Symmetry,
    Threads, job::Job, symmetry,
};
use pml_layers::{OWN_GOAL, Summary};
use pml_lower::{Encoding, Facts, Followed, Layout, Plan, Reduction, Setup, protocol::Note};
use pml_memory::Budget;
use pml_promela::{Conditions, Interruption, Observations, Promela, Run, sample_plan};
use pml_search::{End, Lasso, Listener, Method, Outcome, Query, Settings, Witness};
use pml_symmetry::Finding;
use pml_system::{DynSystem, Flags, Goals};
use std::sync::{Arc, Mutex, OnceLock, atomic::AtomicU64};
use std::time::Duration;

/// The least that shortening may spend, in transitions. It may also spend twice what the search did.
const SHORTENING_BUDGET: u64 = 1_000_000;
/// That least is for states up to this wide. The pool makes them far wider, and dearer.
const SHORTENING_WORDS: usize = 4;
/// A bitstate search takes all of its memory at once, so the model gets this much more of its own.
const BITSTATE_MODEL_SHARE: usize = 16;
/// What `run` may make of a state. An expansion cannot be interrupted, so it must stay short.
const MAX_STATE_BYTES: usize = 8 << 20;
/// Before it has stored anything, a search holds about this many states in its buffers.
const STATES_IN_HAND: usize = 48;

pub struct Searcher<'a> {
    subject: Subject<'a>,
    pub options: &'a Options<'a>,
    pub facts: Arc<Facts<'a>>,
    /// For processes with names, and for anonymous ones. Each is sampled when it is first needed.
    plans: [OnceLock<Plan>; 2],
    /// False once a search has found that it could matter when processes are removed.
    may_be_anonymous: bool,
    /// The most work that a check's symbolic search has taken.
    pub symbolic_work: AtomicU64,
    pub delegate: Option<&'a dyn Delegate>,
}

/// Makes each attempt at a search, in place of this process's own engines.
pub trait Delegate: Sync {
    /// The plan of a search that an earlier process left unfinished.
    fn kept_plan(&self, job: &Job, effort: &Effort) -> Option<Plan>;
    fn attempt<'a>(
        &self,
        searcher: &Searcher<'a>,
        job: &Job,
        effort: &Effort,
        encoding: Encoding<'a>,
        started: Duration,
    ) -> Searched;
}

pub struct Searched {
    pub end: End,
    /// Why it halted, if that was not for the model.
    pub shortfall: Option<Shortfall>,
    pub statistics: Statistics,
    /// The number of states, if it is too large for the statistics.
    pub large_count: Option<BigUint>,
    pub summary: Summary,
    pub observations: Observations,
    /// The goals that it met, where a cycle counts as [`OWN_GOAL`].
    pub met: Goals,
    pub found: Evidence,
    pub symmetry: Finding,
    pub profile: Option<Profile>,
}

impl Searched {
    /// Of the model, so that what it did not meet is unreachable.
    pub fn saw_every_state(&self) -> bool {
        self.is_conclusive() && !self.summary.pruned
    }

    fn is_conclusive(&self) -> bool {
        self.end == End::Exhausted && !self.summary.cut && !self.summary.seen.contains(Flags::FATAL)
    }

    fn not_begun(why: Interruption) -> Self {
        Self {
            end: End::Halted,
            shortfall: None,
            statistics: Statistics::default(),
            large_count: None,
            summary: Summary::default(),
            observations: Observations {
                interruption: Some(why),
                ..Observations::default()
            },
            met: Goals::default(),
            found: Evidence::new(),
            symmetry: Finding::default(),
            profile: None,
        }
    }
}

/// What differs between a check's search and the further ones that serve it.
pub struct Effort {
    pub reduction: Reduction,
    pub query: Query,
    pub method: Method,
    pub threads: Threads,
    pub engine: Engine,
    /// Or the most work, of a symbolic search.
    pub max_transitions: u64,
    /// Whether it tells of its progress, and works out counterexamples.
    pub is_shown: bool,
    pub symmetry: bool,
}

impl Effort {
    /// Whether it is the search that a check's result describes.
    pub fn is_profiled(&self) -> bool {
        self.is_shown && self.method != Method::Shortest
    }

    pub fn setup(&self, job: &Job) -> Setup {
        Setup {
            reduction: self.reduction,
            coverage: self.method == Method::Exhaustive && self.is_shown,
            followed: self
                .query
                .cycles
                .map_or(Followed::None, |_| job.setup.followed),
            ..job.setup.clone()
        }
    }
}

impl<'a> Searcher<'a> {
    /// None if the model has a run-time error as it starts.
    pub fn new(subject: Subject<'a>, options: &'a Options<'a>) -> Option<Self> {
        let facts = Arc::new(Facts::new(subject.model));
        Run::with_facts(subject, facts.clone(), Check::Safety, options.stop).ok()?;
        Some(Self {
            subject,
            options,
            facts,
            plans: Default::default(),
            may_be_anonymous: true,
            symbolic_work: AtomicU64::new(0),
            delegate: None,
        })
    }

    fn plan(&mut self, setup: &Setup) -> &mut Plan {
        let anonymous = self.may_be_anonymous && self.facts.allows_anonymity(setup);
        self.sampled_plan(anonymous);
        (self.plans[usize::from(anonymous)].get_mut()).expect("it has been sampled")
    }

    /// Makes it the plan for this setup.
    fn adopt(&mut self, plan: &Plan, setup: &Setup) {
        if self.facts.allows_anonymity(setup) {
            self.may_be_anonymous = plan.anonymous;
        }
        self.plans[usize::from(plan.anonymous)] = plan.clone().into();
    }

    pub fn sampled_plan(&self, anonymous: bool) -> &Plan {
        let (options, budget) = (self.options, Budget::new(self.options.max_memory));
        self.plans[usize::from(anonymous)].get_or_init(|| {
            sample_plan(self.subject, &self.facts, anonymous, options.stop, &budget)
        })
    }

    /// If the job lists violations, it goes on until it has enough that differ.
    pub fn search(&mut self, job: &Job, reduction: Reduction) -> Searched {
        let mut effort = self.effort(job, reduction);
        // A reduced search for a claim shows only that there is a violation.
        let gives_trails =
            job.setup.claim.is_none() || !matches!(reduction, Reduction::Order { .. });
        let Some(listing) = job.listing.as_ref().filter(|_| gives_trails) else {
            return self.run(job, &effort);
        };
        // A lossy search ends at its first cycle.
        let can_list = self.options.bitstate.is_none() || job.cycles.is_none();
        let mut witnesses = listing.most;
        loop {
            effort.query.witnesses_per_goal = witnesses;
            let searched = self.run(job, &effort);
            let is_short = job.wanted().iter().any(|goal| !listing.is_full(goal));
            let has_failed = searched.found.values().any(Result::is_err);
            if !(searched.end == End::Answered && is_short && can_list)
                || has_failed
                || witnesses == listing.room
            {
                return searched;
            }
            witnesses = witnesses.saturating_mul(4).min(listing.room);
        }
    }

    /// Of the search that decides the job.
    pub fn effort(&self, job: &Job, reduction: Reduction) -> Effort {
        let query = Query {
            wanted: job.wanted(),
            cycles: job.cycles.filter(|_| !job.seeks_error),
            witnesses_per_goal: 1,
        };
        let method = self
            .options
            .bitstate
            .map_or(Method::Exhaustive, |seed| Method::Bitstate { seed });
        Effort {
            reduction: engines::reduction(self.options.engine, reduction),
            query,
            method,
            threads: self.options.threads,
            engine: self.options.engine,
            max_transitions: u64::MAX,
            is_shown: true,
            symmetry: self.options.symmetry != Symmetry::Off,
        }
    }

    /// Looks for shorter trails breadth-first, on the model as written.
    pub fn shorten(&mut self, job: &Job, searched: &mut Searched) {
        let is_improvable = |found: &Found| !found.shortest && found.counterexamples.len() == 1;
        let improvable = searched
            .found
            .iter()
            .filter(|(_, found)| found.as_ref().is_ok_and(is_improvable));
        let wanted: Goals = improvable.map(|(&goal, _)| goal).collect();
        if wanted.is_empty() {
            return;
        }
        let effort = Effort {
            reduction: Reduction::None,
            query: Query {
                wanted,
                cycles: job.cycles.filter(|_| wanted.contains(OWN_GOAL)),
                witnesses_per_goal: 1,
            },
            method: Method::Shortest,
            engine: Engine::Explicit,
            threads: self.threads_as_needed(),
            is_shown: true,
            symmetry: self.options.symmetry != Symmetry::Off,
            max_transitions: searched.statistics.transitions.saturating_mul(2),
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

    /// For each of the job's goals, whether a search of so many transitions proves that nothing meets it.
    /// Where a check needed the symbolic engine, so may this.
    pub fn rule_out(&mut self, job: &Job, max_transitions: u64) -> Vec<bool> {
        let effort = Effort {
            reduction: job.reduction,
            query: Query {
                wanted: job.wanted(),
                cycles: job.cycles,
                witnesses_per_goal: 1,
            },
            method: Method::Exhaustive,
            threads: self.threads_as_needed(),
            engine: Engine::Explicit,
            max_transitions,
            is_shown: false,
            symmetry: self.options.symmetry != Symmetry::Off,
        };
        let mut searched = self.run(job, &effort);
        let work = *self.symbolic_work.get_mut();
        if searched.end == End::OutOfTransitions && work > 0 && engines::suits(job, self.options) {
            let effort = Effort {
                reduction: engines::reduction(Engine::Symbolic, job.reduction),
                engine: Engine::Symbolic,
                max_transitions: 2 * work,
                ..effort
            };
            searched = self.run(job, &effort);
        }
        let possible = searched.met | searched.summary.undecided;
        let goals = job.goals.iter();
        goals
            .map(|&(_, goal)| searched.is_conclusive() && !possible.contains(goal))
            .collect()
    }

    fn threads_as_needed(&self) -> Threads {
        let (Threads::UpTo(most) | Threads::Exactly(most)) = self.options.threads;
        Threads::UpTo(most)
    }

    /// Searches until the plan covers every step.
    fn run(&mut self, job: &Job, effort: &Effort) -> Searched {
        let (started, facts) = (self.options.clock.now(), self.facts.clone());
        let (mut keeper, plan) = match self.delegate {
            Some(delegate) => (None, delegate.kept_plan(job, effort)),
            None => (Keeper::new(self.subject, job, effort, self.options), None),
        };
        if let Some(plan) = keeper.as_ref().and_then(Keeper::plan).or(plan.as_ref()) {
            self.adopt(plan, &effort.setup(job));
        }
        loop {
            let setup = effort.setup(job);
            let encoding = Encoding::new(facts.clone(), self.plan(&setup), setup.clone());
            let state_bytes = encoding.layout.state_words * size_of::<u64>();
            if state_bytes > MAX_STATE_BYTES {
                return Searched::not_begun(Interruption::StateTooLarge);
            } else if state_bytes * STATES_IN_HAND > self.options.max_memory {
                return Searched::not_begun(Interruption::OutOfMemory);
            }
            let searched = match (self.delegate, &mut keeper) {
                (Some(delegate), _) => delegate.attempt(self, job, effort, encoding, started),
                (None, Some(keeper)) => keeper.attempt(self, job, effort, encoding, started),
                (None, None) => self.attempt_on_engines(job, effort, encoding, started),
            };
            if !is_surprised(searched.end, &searched.observations) {
                return searched;
            }
            let notes = (searched.observations.surprises.iter())
                .map(|(note, arguments)| (*note, &arguments[..]));
            self.plan(&setup).learn(&facts, notes.clone());
            self.may_be_anonymous &= !notes
                .into_iter()
                .any(|(note, _)| matches!(note, Note::NotAnonymous));
        }
    }

    pub fn conditions<'c>(&self, fair: bool, budget: &'c Budget) -> Conditions<'c>
    where
        'a: 'c,
    {
        Conditions {
            subject: self.subject,
            fair,
            execution: self.options.execution,
            budget,
            stop: self.options.stop,
        }
    }

    pub fn stack<'j>(&self, job: &'j Job, fair: bool) -> Stack<'j> {
        Stack {
            observer: &job.observer,
            fair,
            deadlocks: self.options.deadlocks && job.checks().contains(&Check::Safety),
            assertions: self.options.assertions && !job.seeks_error,
            sink: &|_| u64::MAX,
            summary: Mutex::default(),
        }
    }

    pub fn attempt(
        &self,
        job: &Job,
        effort: &Effort,
        encoding: Encoding<'a>,
        started: Duration,
        budget: &Budget,
        search: impl FnOnce(&dyn DynSystem, &Settings, u64, &Portable) -> Outcome,
    ) -> Searched {
        let options = self.options;
        let (checks, elapsed) = (job.checks(), || options.clock.now() - started);
        let model_budget = match effort.method {
            Method::Bitstate { .. } => Budget::new(options.max_memory / BITSTATE_MODEL_SHARE),
            Method::Exhaustive | Method::Shortest => budget.clone(),
        };
        let fair = (effort.query.cycles).is_some_and(|fairness| fairness != Fairness::None)
            || encoding.setup.followed != Followed::None;
        let model = Promela::new(self.conditions(fair, &model_budget), encoding);
        let finding = symmetry::find(&model, job, effort, fair);
        let (groups, near_miss) = (finding.groups(), finding.near_miss);
        let settings = Settings {
            method: effort.method,
            threads: effort.threads,
            budget,
            probes_first: model.encoding.layout.may_reach_limits(),
            max_transitions: match effort.method {
                Method::Shortest => effort
                    .max_transitions
                    .max(least_shortening(&model.encoding.layout)),
                _ => effort.max_transitions,
            },
            renamings: None,
            listener: None,
            tasks: &model.encoding.tasks.tasks,
            stop: options.stop,
            progress: &|&statistics| {
                if effort.is_shown {
                    (options.progress)(Progress::Searching {
                        checks: &checks,
                        statistics,
                        time: elapsed(),
                        symmetry: &groups,
                        near_miss,
                    })
                }
            },
        };
        let sampler = Sampler::new(&model.encoding, options);
        let (mut stack, sink) = (self.stack(job, fair), |state: &[u64]| sampler.take(state));
        if effort.is_profiled() {
            stack.sink = &sink;
        }
        let portable = &Portable {
            job,
            effort,
            model: &model,
            stack: &stack,
            finding: &finding,
        };
        let search = |system: &dyn DynSystem, settings: &Settings, orbit| {
            search(system, settings, orbit, portable)
        };
        let listing = (job.listing.as_ref()).filter(|_| effort.query.witnesses_per_goal > 1);
        listing.inspect(|it| it.forget_paths());
        let examiner = || Examiner {
            subject: self.subject,
            facts: &self.facts,
            options,
            job,
            witnesses: &[],
            lassos: &[],
            statistics: Statistics::default(),
            listing,
            is_anonymous: model.encoding.layout.anonymous,
            symmetry: &finding,
            is_merged: matches!(effort.reduction, Reduction::Order { .. }),
            time: (effort.method != Method::Shortest).then(elapsed),
        };
        let searched = stack.over(&model, |system| {
            // What fails here leaves the list partial.
            let listener = |witnesses: &[Witness], lassos: &[Lasso], &statistics: &Statistics| {
                let examiner = Examiner {
                    witnesses,
                    lassos,
                    statistics,
                    ..examiner()
                };
                examiner.examine(&stack, &model, system);
            };
            let settings = Settings {
                listener: listing.map(|_| &listener as Listener),
                ..settings
            };
            let search =
                |system: &dyn DynSystem| symmetry::over(system, &finding, &settings, search);
            let search = |system: &dyn DynSystem| match options.audit
                || options.symmetry == Symmetry::Audited
            {
                true => symmetry::audited(system, &model, job, &finding, search),
                false => search(system),
            };
            let mut outcome = if options.audit {
                audited(system, &model, search)
            } else {
                search(system)
            };
            outcome.statistics.techniques.bitstate =
                matches!(effort.method, Method::Bitstate { .. });
            let (summary, observations) = (
                *stack.summary.lock().expect("no panic holds this lock"),
                model.take_observations(),
            );
            let extent = Extent::of(outcome.end);
            let is_wanted = options.profile || extent == Extent::CutShort || summary.cut;
            let profile = (effort.is_profiled() && is_wanted)
                .then(|| sampler.profile(extent, &outcome.statistics))
                .flatten();
            let examiner = Examiner {
                witnesses: &outcome.witnesses,
                lassos: outcome.lasso.as_slice(),
                statistics: outcome.statistics,
                ..examiner()
            };
            let found = match !effort.is_shown || is_surprised(outcome.end, &observations) {
                true => Evidence::new(),
                false => examiner.examine(&stack, &model, system),
            };
            let mut statistics = outcome.statistics;
            statistics.techniques.compiled_routines = model.compiled_routines();
            Searched {
                end: outcome.end,
                shortfall: None,
                statistics,
                large_count: None,
                summary,
                observations,
                met: (outcome.witnesses.iter().map(|it| it.goal))
                    .chain(outcome.lasso.as_ref().map(|_| OWN_GOAL))
                    .collect(),
                found,
                symmetry: Finding::default(),
                profile,
            }
        });
        Searched {
            symmetry: finding,
            ..searched
        }
    }
}

fn least_shortening(layout: &Layout) -> u64 {
    let width = layout
        .pool
        .map_or(1, |_| layout.state_words.div_ceil(SHORTENING_WORDS));
    SHORTENING_BUDGET / width as u64
}

/// Whether the search halted only at a step that the plan does not cover.
fn is_surprised(end: End, observations: &Observations) -> bool {
    end == End::Halted && observations.interruption.is_none() && !observations.surprises.is_empty()
}
