//! Runs a job on the symbolic engine, alone or against the explicit one. Both draw on one budget, and
//! the first to finish decides.

use crate::job::{self, Job};
use crate::observer::Observer;
use crate::profile::{self, Extent};
use crate::rival::{Rival, search_against, statistics};
use crate::searcher::{Effort, Searched, Searcher};
use crate::stack::constrained;
use crate::{Check, Engine, Options, Progress, Statistics};
use pml_layers::{Product, StateGoals};
use pml_lower::{Encoding, Reduction};
use pml_memory::Budget;
use pml_model::Model;
use pml_promela::Promela;
use pml_search::{End, Outcome, Witness};
use pml_symbolic::Search;
use pml_system::{DynSystem, Expander, Expansion};
use std::sync::{OnceLock, atomic::Ordering::Relaxed};
use std::time::Duration;

/// The explicit search runs again if it ran out of memory while the other had this part of it.
const CROWDING: usize = 16;

/// Whether the symbolic engine can search for all that the job seeks.
pub fn suits(job: &Job, options: &Options) -> bool {
    matches!(job.observer, Observer::States { .. } | Observer::Formula(_))
        && job.cycles.is_none()
        && job.listing.is_none()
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
                |system, settings, _, _| pml_search::search(system, &effort.query, settings),
            )
        };
        if effort.engine == Engine::Explicit || !suits(job, options) {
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
        let bounded = OnceLock::new();
        let (goals, product) = (OnceLock::new(), OnceLock::new());
        let (safe_goals, safe_product) = (OnceLock::new(), OnceLock::new());
        let start = &|| {
            let model = model.get_or_init(|| {
                Promela::new(self.conditions(false, budget), encode(own_effort, false))
            });
            let inner = bounded.get_or_init(|| constrained(model));
            let (propositions, wanted) = (model, effort.query.wanted);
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
                        slot: (model.encoding.layout.observer).expect("a formula has an observer"),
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
        let mut rival = Rival::new(start, options, !is_anonymous);
        let (began, checks) = (options.clock.now(), job.checks());
        let report = |statistics| {
            if effort.is_shown {
                (options.progress)(Progress::Searching {
                    checks: &checks,
                    statistics,
                    time: options.clock.now() - started,
                    symmetry: &[],
                    near_miss: None,
                });
            }
        };

        let mut loser = None;
        let mut was_crowded = false;
        if effort.engine == Engine::Symbolic {
            rival.run_alone(effort.max_transitions, report);
        } else {
            let searched = self.attempt(
                job,
                effort,
                encoding,
                started,
                budget,
                |system, settings, orbit, _| {
                    search_against(&mut rival, system, effort, settings, orbit)
                },
            );
            if searched.end == End::OutOfMemory && !rival.has_decided() && !rival.has_retired() {
                was_crowded = budget.used() > options.max_memory / CROWDING;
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

        let (end, mut search) = rival.finish();
        self.symbolic_work
            .fetch_max(search.work() * u64::from(effort.is_shown), Relaxed);
        let (statistics, states) = (statistics(&search), search.states().clone());
        let (model, extent) = (model.get().expect("it has started"), Extent::of(end));
        let is_wanted =
            options.profile || extent == Extent::CutShort || job.setup.constraint.is_some();
        let profile = (effort.is_profiled() && is_wanted)
            .then(|| profile::of_diagram(&mut search, &model.encoding, options, extent));
        let witnesses = search.into_witnesses();
        let observations = model.take_observations();
        let summary = *stack.summary.lock().expect("no panic holds this lock");
        let mut symbolic = Searched {
            summary,
            observations,
            profile,
            large_count: (statistics.states == u64::MAX).then_some(states),
            ..self.attempt(
                job,
                own_effort,
                encode(own_effort, false),
                started,
                budget,
                |system, _, _, _| outcome(system, end, statistics, &witnesses),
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
