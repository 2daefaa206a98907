//! Runs a job on the symbolic engine, alone or against the explicit one.
//!
//! The symbolic search takes its turns where the explicit one reports progress, so they need no
//! thread between them. Both draw on one budget. The first to finish decides.

use crate::job::{self, Job};
use crate::observer::Observer;
use crate::searcher::{Effort, Searched, Searcher};
use crate::{Check, Engine, Options, Progress, Statistics, Techniques};
use pml_layers::{Product, StateGoals};
use pml_lower::{Encoding, Reduction};
use pml_memory::Budget;
use pml_model::Model;
use pml_promela::Promela;
use pml_search::{End, Method, Outcome, Settings, Witness};
use pml_symbolic::{BigUint, Search};
use pml_system::{DynSystem, Expander, Expansion, Halt, InvalidState, Shape, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

/// The explicit search has proved large once its transitions have made this many words of states.
const LARGE_WORDS: u64 = 8_000_000;
/// A narrower state costs about as much.
const FEWEST_WORDS: usize = 4;
/// The symbolic search's time, for each second of the explicit one's: at first, and once it is far ahead.
const TRIAL_SHARE: f64 = 0.08;
const LEADING_SHARE: f64 = 3.0;
/// It is far ahead with this many states for each of the explicit search's.
const LEAD: u64 = 32;
/// Until then it waits, once it has this part of the memory.
const TRIAL_MEMORY: usize = 8;
/// Diagrams grow with the square of a slot's values, and a counter with no bound never stops them.
const HOPELESS_VALUES: usize = 1 << 12;

/// Whether the symbolic engine can search for all that the job seeks.
fn suits(job: &Job, options: &Options) -> bool {
    matches!(job.observer, Observer::States { .. } | Observer::Formula(_))
        && job.cycles.is_none()
        && !job.lists_violations
        && options.bitstate.is_none()
}

/// Diagrams gain nothing from leaving out orders.
pub fn reduction(engine: Engine, strongest: Reduction) -> Reduction {
    match (engine, strongest) {
        (Engine::Symbolic, Reduction::Order { .. }) => Reduction::DeadValues,
        _ => strongest,
    }
}

/// A check that the engine which was named cannot make.
pub fn refused(model: &Model, checks: &[Check], options: &Options) -> Option<Check> {
    if options.engine != Engine::Symbolic {
        return None;
    }
    let is_refused = |group: &Vec<Check>| {
        Job::new(model, group, Vec::new(), options).is_ok_and(|job| !suits(&job, options))
    };
    let mut groups = job::groups(model, checks, options).into_iter();
    groups.find(is_refused).map(|group| group[0])
}

/// The symbolic search, which starts when it first has a turn.
struct Rival<'r, 's> {
    start: &'r (dyn Fn() -> Search<'s> + Sync),
    options: &'r Options<'r>,
    /// If so, a step that the plan does not cover makes both start again. If not, this one retires.
    shares_plan: bool,
    search: Option<Search<'s>>,
    spent: Duration,
    end: Option<End>,
}

impl Rival<'_, '_> {
    /// Searches until it ends, or has spent what `allowance` gives it.
    fn take_turn(&mut self, allowance: impl Fn(&Search) -> Duration, report: impl Fn(Statistics)) {
        let (options, before) = (self.options, self.spent);
        let (began, search) = (
            options.clock.now(),
            self.search.get_or_insert_with(self.start),
        );
        let spent = || before + (options.clock.now() - began);
        while self.end.is_none() {
            let (allowed, so_far) = (allowance(search), statistics(search));
            let mut may_go_on = || {
                report(so_far);
                !options.stop.load(Relaxed) && spent() < allowed
            };
            if !may_go_on() {
                break;
            }
            self.end = search.advance(&mut may_go_on).map(|end| match end {
                pml_symbolic::End::Exhausted => End::Exhausted,
                pml_symbolic::End::Answered => End::Answered,
                pml_symbolic::End::OutOfMemory => End::OutOfMemory,
                pml_symbolic::End::Halted => End::Halted,
                pml_symbolic::End::Inconsistent(reason) => End::Inconsistent(reason),
            });
        }
        self.spent = spent();
    }

    /// Takes its share of the time, in turns that grow, since each pause costs it some work.
    fn keep_up(&mut self, explicit: Statistics, elapsed: Duration, report: impl Fn()) {
        let (theirs, memory) = (elapsed.saturating_sub(self.spent), self.options.max_memory);
        let allowance = |search: &Search| {
            let is_far_ahead = search.states() / LEAD > BigUint::from(explicit.states);
            match () {
                () if search.most_values() > HOPELESS_VALUES => Duration::ZERO,
                () if is_far_ahead => theirs.mul_f64(LEADING_SHARE),
                () if search.bytes() > memory / TRIAL_MEMORY => Duration::ZERO,
                () => theirs.mul_f64(TRIAL_SHARE),
            }
        };
        let is_due = |search| allowance(search) > self.spent.mul_f64(1.25);
        if self.end.is_none() && self.search.as_ref().is_none_or(is_due) {
            self.take_turn(allowance, |_| report());
        }
        if self.end == Some(End::OutOfMemory) || self.has_retired() {
            self.search = None;
        }
    }

    /// Goes on with all the memory, unless it stays behind where the explicit search ran out.
    fn take_over(&mut self, explicit: Statistics, elapsed: Duration, report: impl Fn(Statistics)) {
        let theirs = elapsed.saturating_sub(self.spent);
        let allowance = |search: &Search| match () {
            () if search.most_values() > HOPELESS_VALUES => Duration::ZERO,
            () if *search.states() > BigUint::from(explicit.states) => Duration::MAX,
            () => theirs.max(Duration::from_secs(1)),
        };
        self.search.iter_mut().for_each(Search::claim_memory);
        self.end = None;
        self.take_turn(allowance, report);
        if !self.options.stop.load(Relaxed) {
            self.end.get_or_insert(End::OutOfMemory);
        }
    }

    fn has_decided(&self) -> bool {
        self.end.is_some_and(|end| end != End::OutOfMemory) && !self.has_retired()
    }

    fn has_retired(&self) -> bool {
        self.end == Some(End::Halted) && !self.shares_plan
    }
}

fn statistics(search: &Search) -> Statistics {
    Statistics {
        states: search.states().try_into().unwrap_or(u64::MAX),
        bytes: search.bytes(),
        techniques: Techniques {
            symbolic: true,
            ..Techniques::default()
        },
        ..Statistics::default()
    }
}

impl<'a> Searcher<'a> {
    /// One attempt at the job, on the engines that it gets.
    pub fn attempt_on_engines(
        &self,
        job: &Job,
        effort: &Effort,
        encoding: Encoding<'a>,
        started: Duration,
    ) -> Searched {
        let options = self.options;
        let budget = &Budget::new(options.max_memory);
        let explicit = |encoding| {
            self.attempt(
                job,
                effort,
                encoding,
                started,
                budget,
                |system, settings, _| pml_search::search(system, &effort.query, settings),
            )
        };
        let is_main = effort.method == Method::Exhaustive && effort.is_shown;
        if options.engine == Engine::Explicit || !is_main || !suits(job, options) {
            return explicit(encoding);
        }

        let own_effort = &Effort {
            reduction: reduction(Engine::Symbolic, effort.reduction),
            symmetry: false,
            ..*effort
        };
        let encode = |effort: &Effort, anonymous| {
            Encoding::new(
                self.facts.clone(),
                self.sampled_plan(anonymous),
                effort.setup(job),
            )
        };
        let is_anonymous = encoding.layout.anonymous;
        let (stack, model) = (self.stack(job, false), OnceLock::new());
        let (goals, product) = (OnceLock::new(), OnceLock::new());
        let (safe_goals, safe_product) = (OnceLock::new(), OnceLock::new());
        let start = &|| {
            let inner = model.get_or_init(|| {
                Promela::new(self.conditions(false, budget), encode(own_effort, false))
            });
            let (propositions, wanted) = (inner, effort.query.wanted);
            match &job.observer {
                &Observer::States { sought } => {
                    let goals = goals.get_or_init(|| StateGoals {
                        inner,
                        propositions,
                        sought,
                    });
                    Search::new(
                        safe_goals.get_or_init(|| stack.safety(goals)),
                        wanted,
                        budget,
                    )
                }
                Observer::Formula(automaton) => {
                    let product = product.get_or_init(|| Product {
                        inner,
                        propositions,
                        automaton,
                        slot: (inner.encoding.layout.observer).expect("a formula has an observer"),
                    });
                    Search::new(
                        safe_product.get_or_init(|| stack.safety(product)),
                        wanted,
                        budget,
                    )
                }
                _ => unreachable!("the job suits the engine"),
            }
        };
        let mut rival = Rival {
            start,
            options,
            shares_plan: !is_anonymous,
            search: None,
            spent: Duration::ZERO,
            end: None,
        };
        let (began, checks) = (options.clock.now(), job.checks());
        let report = |statistics| {
            (options.progress)(Progress::Searching {
                checks: &checks,
                statistics,
                time: options.clock.now() - started,
                symmetry: &[],
                near_miss: None,
            });
        };

        let mut loser = None;
        let mut was_crowded = false;
        if options.engine == Engine::Symbolic {
            rival.take_turn(|_| Duration::MAX, report);
        } else {
            let searched = self.attempt(
                job,
                effort,
                encoding,
                started,
                budget,
                |system, settings, orbit| {
                    search_against(&mut rival, system, effort, settings, orbit)
                },
            );
            if searched.end == End::OutOfMemory && !rival.has_decided() && !rival.has_retired() {
                was_crowded = budget.used() > options.max_memory / (2 * TRIAL_MEMORY);
                rival.take_over(searched.statistics, options.clock.now() - began, report);
                if rival.has_retired() {
                    return searched;
                }
            } else if !(matches!(searched.end, End::Halted | End::OutOfMemory)
                && rival.has_decided())
            {
                return searched;
            }
            loser = Some(searched);
        }

        let (end, search) = (rival.end.unwrap_or(End::Stopped), rival.search.take());
        let search = search.expect("it has had a turn");
        let (statistics, states) = (statistics(&search), search.states().clone());
        let witnesses = search.into_witnesses();
        let observations = model.get().expect("it has started").take_observations();
        let summary = *stack.summary.lock().expect("no panic holds this lock");
        let mut symbolic = Searched {
            summary,
            observations,
            large_count: (statistics.states == u64::MAX).then_some(states),
            ..self.attempt(
                job,
                own_effort,
                encode(own_effort, false),
                started,
                budget,
                |system, _, _| outcome(system, end, statistics, &witnesses),
            )
        };
        let Some(mut loser) = loser else {
            return symbolic;
        };
        if end == End::OutOfMemory {
            if was_crowded {
                loser = explicit(encode(effort, is_anonymous));
            }
            std::mem::swap(&mut symbolic, &mut loser);
        }
        let mut winner = symbolic;
        winner.met |= loser.met;
        for (goal, found) in loser.found {
            winner.found.entry(goal).or_insert(found);
        }
        winner
    }
}

/// The explicit search, which halts if its rival decides first. Each of its states stands for up to
/// `orbit` of the rival's.
fn search_against(
    rival: &mut Rival,
    system: &dyn DynSystem,
    effort: &Effort,
    settings: &Settings,
    orbit: u64,
) -> Outcome {
    let (clock, is_over) = (rival.options.clock, &AtomicBool::new(false));
    let (began, rival) = (clock.now(), Mutex::new(rival));
    let words = system.dyn_shape().state_words.max(FEWEST_WORDS) as u64;
    let progress = &|statistics: &Statistics| {
        (settings.progress)(statistics);
        if statistics.transitions >= LARGE_WORDS / words {
            let mut rival = rival.lock().expect("no panic holds this lock");
            let states = statistics.states.saturating_mul(orbit);
            rival.keep_up(
                Statistics {
                    states,
                    ..*statistics
                },
                clock.now() - began,
                || (settings.progress)(statistics),
            );
            is_over.store(rival.has_decided(), Relaxed);
        }
    };
    let (system, settings) = (
        Until {
            inner: system,
            is_over,
        },
        Settings {
            progress,
            ..*settings
        },
    );
    pml_search::search(&system, &effort.query, &settings)
}

/// The witnesses' states as paths of the system.
fn outcome(
    system: &dyn DynSystem,
    mut end: End,
    statistics: Statistics,
    found: &[pml_symbolic::Witness],
) -> Outcome {
    let (shape, mut expander) = (system.dyn_shape(), system.dyn_expander());
    let (mut out, mut witnesses) = (Expansion::new(shape), Vec::new());
    expander.persist();
    for witness in found {
        let step = |pair: &[Vec<u64>]| {
            expander.expand(&pair[0], &mut out).ok()?;
            let number = (out.successors.iter()).position(|it| shape.state(it) == pair[1])?;
            Some(number as u32)
        };
        match witness.states.windows(2).map(step).collect() {
            Some(path) => witnesses.push(Witness {
                goal: witness.goal,
                path,
                shortest: false,
            }),
            None => end = End::Inconsistent("a step of the diagrams is no step of the model"),
        }
    }
    witnesses.sort_by_key(|witness| witness.goal);
    Outcome {
        end,
        witnesses,
        lasso: None,
        statistics,
    }
}

/// A system, or an expander of it, that halts once a flag is set.
struct Until<'u, T> {
    inner: T,
    is_over: &'u AtomicBool,
}

impl System for Until<'_, &dyn DynSystem> {
    fn shape(&self) -> Shape {
        self.inner.shape()
    }

    fn initial(&self) -> &[u64] {
        self.inner.initial()
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        self.inner.validate(state)
    }

    fn expander(&self) -> impl Expander {
        Until {
            inner: self.inner.expander(),
            is_over: self.is_over,
        }
    }
}

impl<E: Expander> Expander for Until<'_, E> {
    #[inline(always)]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        match self.is_over.load(Relaxed) {
            true => Err(Halt),
            false => self.inner.expand(source, out),
        }
    }

    fn persist(&mut self) {
        self.is_over = &pml_promela::NEVER_STOP;
        self.inner.persist();
    }
}
