//! Answers checks slowly and plainly. It shares the meaning of single statements and the LTL
//! translator with the engine, and nothing of its searches, products or reductions.

mod cycles;
mod graph;

pub use graph::Graph;

use cycles::{Edge, Owed, has_fair_cycle};
use graph::{Events, State};
use indexmap::IndexSet;
use pml_engine::{Check, Fairness, Options};
use pml_ltl::Formula;
use pml_model::{Model, Question};
use std::sync::atomic::AtomicBool;

/// Whether there is a run to show: a counterexample, or the way that `--reach` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    NoRun,
    Run,
    ShortestRun(usize),
}

impl Graph {
    /// None for what the graph does not show: claims and monitors.
    pub fn answer(&self, model: &Model, check: Check, options: &Options) -> Option<Answer> {
        let shortest =
            |steps: Option<usize>| Some(steps.map_or(Answer::NoRun, Answer::ShortestRun));
        let nearest = |property: usize, value| {
            shortest(
                self.states
                    .iter()
                    .find(|it| it.values[property] == [value])
                    .map(|it| it.depth),
            )
        };
        let edges = match check {
            Check::Safety => {
                return shortest(
                    self.states
                        .iter()
                        .filter_map(|it| unsafe_run(it, options))
                        .min(),
                );
            }
            Check::Never(_) | Check::Monitor => return None,
            Check::Property(id) => match &model[id].question {
                Question::Invariant(_) => return nearest(id.index(), false),
                Question::Reach(_) => return nearest(id.index(), true),
                Question::Ltl { formula, .. } => self.product(formula, id.index())?,
            },
            Check::Accept => self.labelled(|state, step| Some(state.accept || step.accept)),
            Check::Progress => self.labelled(|state, step| {
                (step.movers != 0 && !state.progress && !step.progress).then_some(true)
            }),
        };
        if has_fair_cycle(
            &edges,
            options.fairness,
            &self.owed(model, options.fairness),
        ) {
            Some(Answer::Run)
        } else {
            Some(Answer::NoRun)
        }
    }

    fn owed(&self, model: &Model, fairness: Fairness) -> Vec<Owed> {
        let numbered = || self.statements.iter().enumerate();
        let mut owed = Vec::new();
        for (number, &(pid, id)) in numbered() {
            if fairness == Fairness::Statements {
                owed.push(Owed {
                    statements: 1 << number,
                    is_weak: false,
                });
            }
            for (label, is_weak) in model
                .fair_labels()
                .filter(|it| it.0.transitions.contains(&id))
            {
                let alike =
                    numbered().filter(|(_, it)| it.0 == pid && label.transitions.contains(&it.1));
                owed.push(Owed {
                    statements: alike.map(|(number, _)| 1 << number).sum(),
                    is_weak,
                });
            }
        }
        owed
    }

    pub fn unsafe_states(&self, options: &Options) -> usize {
        (self.states.iter())
            .filter_map(|it| unsafe_run(it, options))
            .count()
    }

    pub fn has_runtime_error(&self) -> bool {
        self.states
            .iter()
            .flat_map(|it| &it.steps)
            .any(|(events, target)| events.failure && target.is_none())
    }

    /// A state in which nobody can move repeats.
    fn edges_from(&self, from: usize) -> impl Iterator<Item = (Events, Edge)> {
        let State {
            ref steps,
            enabled,
            is_cut,
            ..
        } = self.states[from];
        let stutter = (steps.is_empty() && !is_cut).then_some((Events::default(), Some(from)));
        let executable = steps.iter().fold(0, |all, it| all | it.0.executed);

        steps
            .iter()
            .copied()
            .chain(stutter)
            .filter_map(move |(events, to)| {
                Some((
                    events,
                    Edge {
                        from,
                        to: to?,
                        enabled,
                        executable,
                        movers: events.movers,
                        executed: events.executed,
                        accepting: false,
                    },
                ))
            })
    }

    /// `accepts` gives None for a step that the cycle may not take.
    fn labelled(&self, accepts: impl Fn(&State, Events) -> Option<bool>) -> Vec<Edge> {
        let all = (0..self.states.len()).flat_map(|from| self.edges_from(from));
        all.filter_map(|(events, edge)| {
            Some(Edge {
                accepting: accepts(&self.states[edge.from], events)?,
                ..edge
            })
        })
        .collect()
    }

    /// With the automaton of the formula's negation.
    fn product(&self, formula: &Formula, property: usize) -> Option<Vec<Edge>> {
        let automaton = pml_ltl::translate(&formula.negated(), &AtomicBool::new(false)).ok()?;
        let (mut pairs, mut edges, mut from) = (IndexSet::from([(0, 0)]), Vec::new(), 0);
        while let Some(&(state, observer)) = pairs.get_index(from) {
            let values = &self.states[state].values[property];
            let observer = &automaton.states[observer];
            for guarded in observer
                .edges
                .iter()
                .filter(|it| it.allows(|number| values[number]))
            {
                // No continuation can mend this run, even if all of them end in an error.
                if automaton.is_universal(guarded.target) {
                    return Some(vec![Edge {
                        from,
                        to: from,
                        accepting: true,
                        ..Edge::default()
                    }]);
                }
                edges.extend(self.edges_from(state).map(|(_, edge)| {
                    let (to, _) = pairs.insert_full((edge.to, guarded.target));
                    Edge {
                        from,
                        to,
                        accepting: observer.accepting,
                        ..edge
                    }
                }));
            }
            from += 1;
        }
        Some(edges)
    }
}

/// The length of a run that fails in this state, or in a step from it.
fn unsafe_run(state: &State, options: &Options) -> Option<usize> {
    if state.steps.is_empty() && !state.is_cut {
        return (options.deadlocks && !state.valid_end).then_some(state.depth);
    }
    let fails = |events: &Events| {
        events.failure
            || (events.assertion && options.assertions)
            || (events.trapped && options.deadlocks)
    };
    state
        .steps
        .iter()
        .any(|(events, _)| fails(events))
        .then_some(state.depth + 1)
}
