//! Checks a counterexample against the model, trusting nothing that a search or a reduction did.

use super::{Run, StatementUse, steps::Taken};
use crate::{
    Check, Counterexample, Fairness, Kind, Misfit, Problem, Step, Subject, host::NEVER_STOP,
};
use pml_lower::{CLAIM, Facts};
use pml_model::{Expr, Location, Model, Part, Property, Question};
use pml_system::{Flags, Pid, Processes};
use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::AtomicBool},
};

/// Re-executes a counterexample, and checks that it shows what it says.
pub fn confirm(subject: Subject, counterexample: &Counterexample) -> Result<(), Misfit> {
    confirm_with_facts(subject, Arc::new(Facts::new(subject.model)), counterexample)
}

pub fn confirm_with_facts<'a>(
    subject: Subject<'a>,
    facts: Arc<Facts<'a>>,
    counterexample: &Counterexample,
) -> Result<(), Misfit> {
    // That a prefix is beyond mending is seen on an automaton, and a search may have had only a part's.
    let is_prefix = counterexample.kind == Kind::Ltl && counterexample.cycle_start.is_none();
    if is_prefix && part_shown(subject, counterexample).is_some() {
        return Ok(());
    }
    let question = property(subject, counterexample.check).map(|it| &it.question);
    confirm_against(subject, facts, counterexample, question)
}

/// The first part of a quantified property that the run breaks, or of a goal that it reaches.
pub fn part_shown<'a>(subject: Subject<'a>, counterexample: &Counterexample) -> Option<&'a Part> {
    let parts = &property(subject, counterexample.check)?.parts;
    let is_about_it = matches!(
        counterexample.kind,
        Kind::Ltl | Kind::Invariant | Kind::Reached
    );
    let facts = (is_about_it && !parts.is_empty()).then(|| Arc::new(Facts::new(subject.model)))?;
    parts.iter().find(|part| {
        confirm_against(subject, facts.clone(), counterexample, Some(&part.question)).is_ok()
    })
}

fn confirm_against<'a>(
    subject: Subject<'a>,
    facts: Arc<Facts<'a>>,
    counterexample: &Counterexample,
    question: Option<&'a Question>,
) -> Result<(), Misfit> {
    let Counterexample {
        check,
        kind,
        steps,
        cycle_start,
        ..
    } = counterexample;
    let at_end = |reason: &str| Misfit {
        step: steps.len(),
        reason: reason.into(),
    };
    let mut run = match Run::with_facts(subject, facts, *check, &NEVER_STOP) {
        Ok(run) => run.without_narration(),
        Err(_) if *kind == Kind::RuntimeError && steps.is_empty() => return Ok(()),
        Err(fault) => {
            return Err(Misfit {
                step: 0,
                reason: format!("the model fails as it starts: {}", fault.problem),
            });
        }
    };
    if cycle_start.is_some_and(|start| start > steps.len()) {
        return Err(at_end("the cycle starts after the last step"));
    }

    let follows_statements = cycle_start.is_some()
        && (counterexample.fairness == Fairness::Statements || !subject.model.fair_to.is_empty());
    if follows_statements {
        run = run.following_statements();
    }
    let mut seen = Seen {
        question,
        propositions: question.map_or(&[], Question::expressions),
        statements: follows_statements.then(StatementUse::default),
        ..Seen::default()
    };
    // An endless step first leads into the state that it repeats, so its cycle closes on a second turn.
    let cycle = cycle_start.unwrap_or(steps.len())..steps.len();
    let again = if cycle.clone().any(|index| steps[index].endless) {
        cycle
    } else {
        0..0
    };
    let repeats_from = cycle_start.map(|start| start + again.len());
    let mut first_of_cycle = None;
    for (taken, index) in (0..steps.len()).chain(again).enumerate() {
        let step = &steps[index];
        let misfit = |reason| Misfit {
            step: index + 1,
            reason,
        };
        if Some(taken) == repeats_from {
            first_of_cycle = Some(run.snapshot());
        }
        seen.state(&mut run, first_of_cycle.is_some());
        let ends_trail = cycle_start.is_none() && index + 1 == steps.len();
        if matches!(check, Check::Never(_)) == step.claim.is_empty() {
            return Err(misfit(
                "a never claim moves in every step of its check, and in no other".into(),
            ));
        }
        seen.last = run.take_whole(step).map_err(misfit)?;
        if step.moves.is_empty() && !ends_trail && !run.moves().is_empty() {
            return Err(misfit("no process moves in it, though one can".into()));
        }
        seen.step(step, first_of_cycle.is_some());
    }
    match first_of_cycle {
        Some(first) if first != run.snapshot() => {
            return Err(at_end("the cycle does not come back to its first state"));
        }
        Some(_) => {}
        None if cycle_start.is_some() && (run.over || !run.moves().is_empty()) => {
            return Err(at_end("the run does not stop here"));
        }
        None => seen.state(&mut run, cycle_start.is_some()),
    }
    if cycle_start.is_some() && !seen.is_fair(subject.model, counterexample.fairness) {
        return Err(at_end("the cycle is not fair"));
    }
    if seen.shows(&mut run, counterexample) {
        Ok(())
    } else {
        Err(at_end("every step runs, but they show no such violation"))
    }
}

fn property<'a>(subject: Subject<'a>, check: Check) -> Option<&'a Property> {
    match check {
        Check::Property(id) => Some(&subject.model[id]),
        _ => None,
    }
}

/// What the run has shown so far.
#[derive(Default)]
struct Seen<'a> {
    question: Option<&'a Question>,
    propositions: &'a [Expr],
    /// For each state, each proposition's value; None for a run-time error.
    values: Vec<Option<bool>>,
    states: usize,
    last: Taken,

    // Of the cycle alone.
    cycle_states: usize,
    accepts: bool,
    claim_accepts: bool,
    progresses: bool,
    moved: Processes,
    /// For each pid, in how many states it is enabled.
    enabled: std::collections::BTreeMap<Pid, usize>,
    /// If any are owed fairness.
    statements: Option<StatementUse>,
}

impl<'a> Seen<'a> {
    fn state(&mut self, run: &mut Run<'a>, in_cycle: bool) {
        self.values.extend(
            self.propositions
                .iter()
                .map(|it| run.evaluate_often(it).ok().map(|value| value != 0)),
        );
        self.states += 1;
        if in_cycle {
            self.cycle_states += 1;
            self.accepts |= marked_places(run).any(|at| at.accept);
            self.progresses |= marked_places(run).any(|at| at.progress);
            self.claim_accepts |= claim_location(run).is_some_and(|at| at.accept);
            run.enabled()
                .into_iter()
                .for_each(|pid| *self.enabled.entry(pid).or_default() += 1);
            if let Some(statements) = &mut self.statements {
                statements.note_state(run, usize::MAX);
            }
        }
    }

    fn step(&mut self, step: &Step, in_cycle: bool) {
        if in_cycle {
            self.accepts |= self.last.flags.contains(Flags::ACCEPT);
            self.progresses |= self.last.flags.contains(Flags::PROGRESS);
            self.claim_accepts |= self.last.claim_flags.contains(Flags::ACCEPT);
            self.moved = self.moved | step.movers();
            if let Some(statements) = &mut self.statements {
                statements.note_step(&self.last.effects);
            }
        }
    }

    fn is_fair(&self, model: &Model, fairness: Fairness) -> bool {
        let mut neglected = self
            .enabled
            .iter()
            .filter(|&(&pid, _)| !self.moved.contains(pid));
        let to_processes = match fairness {
            Fairness::None => true,
            Fairness::Weak => neglected.all(|(_, &states)| states < self.cycle_states),
            Fairness::Strong | Fairness::Statements => neglected.next().is_none(),
        };
        to_processes && self.statements.iter().all(|it| it.is_fair(model, fairness))
    }

    fn value(&self, state: usize, proposition: usize) -> Option<bool> {
        self.values[state * self.propositions.len() + proposition]
    }

    fn shows(&self, run: &mut Run, counterexample: &Counterexample) -> bool {
        let model = run.subject.model;
        let faults = || {
            self.last
                .effects
                .iter()
                .flat_map(|it| &it.faults)
                .map(|fault| fault.problem)
        };
        let claim_faults = || self.last.claim_faults.iter().map(|fault| fault.problem);
        let last_values = &self.values[self.values.len() - self.propositions.len()..];

        // Asking executes each `d_step` on offer, which may be long.
        let may_be_stuck = matches!(counterexample.kind, Kind::Deadlock | Kind::Monitor);
        let is_stuck = may_be_stuck && !run.over && run.moves().is_empty();
        match (
            counterexample.kind,
            counterexample.cycle_start,
            self.question,
        ) {
            (Kind::Run, None, _) => true,
            (Kind::Assertion, None, _) => faults().any(|it| it == Problem::Assertion),
            (Kind::RuntimeError, None, _) => {
                faults().chain(claim_faults()).any(Problem::is_fatal) || last_values.contains(&None)
            }
            (Kind::Trace, None, _) => faults()
                .any(|it| matches!(it, Problem::Trace | Problem::TraceChoice | Problem::Notrace)),
            (Kind::Deadlock, None, _) if let Some(looping) = &self.last.looping => {
                run.restore(looping);
                run.diverge(Processes::default());
                run.steps().iter().all(|(step, _)| step.endless)
            }
            (Kind::Deadlock, None, _) => {
                is_stuck && run.processes().iter().any(|it| !model[it.location].end)
            }
            (Kind::Monitor, None, _) => {
                let monitor = run
                    .subject
                    .monitor_in(&run.processor.library().encoding, &run.state);
                let owes = monitor.is_some_and(|(monitor, own)| !monitor.may_end(own));
                faults().any(|it| it == Problem::Monitor) || (is_stuck && owes)
            }
            (Kind::Invariant, None, Some(Question::Invariant(_))) => {
                run.holder.is_none() && last_values == [Some(false)]
            }
            (Kind::Reached, None, Some(Question::Reach(_))) => {
                run.holder.is_none() && last_values == [Some(true)]
            }
            (Kind::Ltl, cycle_start, Some(Question::Ltl { formula, .. })) => {
                let value = |state, proposition| self.value(state, proposition).unwrap_or(false);
                // A prefix that nothing can mend is not mended by stopping there, either.
                run.holder.is_none()
                    && !formula.holds_on_lasso(
                        self.states,
                        self.states - self.cycle_states.max(1),
                        value,
                    )
                    && (cycle_start.is_some() || self.is_bad_prefix(formula, run.host.stop))
            }
            (Kind::Never, None, _) => {
                claim_faults().any(|it| it == Problem::Assertion)
                    || claim_location(run).is_some_and(|at| at.end)
            }
            (Kind::Never, Some(start), _) => {
                start < counterexample.steps.len() && self.claim_accepts
            }
            (Kind::Acceptance, Some(_), _) => self.accepts,
            (Kind::NonProgress, Some(start), _) => {
                start < counterexample.steps.len() && !self.progresses
            }
            _ => false,
        }
    }

    /// Whether the formula is false however the run goes on.
    fn is_bad_prefix(&self, formula: &pml_ltl::Formula, stop: &AtomicBool) -> bool {
        let Ok(automaton) = pml_ltl::translate(&formula.negated(), stop) else {
            return false;
        };
        let mut current = BTreeSet::from([0]);
        for state in 0..self.states {
            let edges = current.iter().flat_map(|&it| &automaton.states[it].edges);
            let allowed = edges.filter(|edge| {
                edge.allows(|proposition| self.value(state, proposition).unwrap_or(false))
            });
            current = allowed.map(|edge| edge.target).collect();
        }
        current
            .into_iter()
            .any(|state| automaton.is_universal(state))
    }
}

/// Where the processes and the traces stand, for their labels.
fn marked_places<'a>(run: &Run<'a>) -> impl Iterator<Item = &'a Location> {
    let standing = run
        .processes()
        .into_iter()
        .filter(|it| !run.is_diverging(it.pid));
    (standing.map(|it| it.location).chain(run.trace_locations())).map(|at| &run.subject.model[at])
}

fn claim_location<'a>(run: &Run<'a>) -> Option<&'a Location> {
    run.layout().claim.as_ref()?;
    Some(&run.subject.model[run.process(CLAIM)?.location])
}
