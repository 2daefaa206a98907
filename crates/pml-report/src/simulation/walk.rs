//! A run in progress, and why it is over.

use super::{Ending, Simulation};
use crate::diagnosis::{Diagnosis, History, Note};
use crate::text::write_notes;
use crate::view::{Actor, Wording, count};
use pml_engine::{Check, Effects, Fault, Move, Problem, Run, Snapshot, Subject};
use pml_model::Action;
use std::io::{self, Write};
use std::sync::atomic::Ordering;

pub(super) struct Walk<'w, 'a> {
    simulation: Simulation<'a>,
    wording: &'w Wording<'a>,
    pub run: Run<'a>,
    pub steps: usize,
    history: History,
    failure: Option<Failure>,
}

struct Failure {
    fault: Fault,
    /// For an assertion: the state before its move, the move, and its effects.
    approach: Option<(Snapshot, Move, Effects)>,
}

impl<'w, 'a> Walk<'w, 'a> {
    /// None if the model cannot start, which `log` is then told.
    pub fn start(
        simulation: Simulation<'a>,
        wording: &'w Wording<'a>,
        log: &mut dyn Write,
    ) -> io::Result<Option<Self>> {
        let subject = Subject {
            model: simulation.model,
            monitor: None,
        };
        match Run::start(subject, Check::Safety, simulation.stop) {
            Ok(run) => Ok(Some(Self {
                simulation,
                wording,
                run: run.accelerated(),
                steps: 0,
                history: History::default(),
                failure: None,
            })),
            Err(fault) => write_notes(log, &[Note::failed_start(wording, fault)]).map(|()| None),
        }
    }

    /// The moves to choose from, or why there are none.
    pub fn moves(&mut self) -> Result<Vec<Move>, Ending> {
        self.next(|run| Some(run.moves()).filter(|moves| !moves.is_empty()))
    }

    pub fn random_move(&mut self, random: &mut fastrand::Rng) -> Result<Move, Ending> {
        self.next(|run| run.random_move(random))
    }

    fn next<T>(&mut self, find: impl FnOnce(&mut Run) -> Option<T>) -> Result<T, Ending> {
        if self.simulation.stop.load(Ordering::Relaxed) {
            return Err(Ending::Stopped);
        }
        if self.failure.is_some() {
            return Err(Ending::Violation);
        }
        let Some(moves) = find(&mut self.run) else {
            if self.run.was_cut_short() {
                return Err(Ending::Stopped);
            }
            let model = self.simulation.model;
            let at_rest = self
                .run
                .processes()
                .iter()
                .all(|process| model[process.location].end);
            return Err(if at_rest {
                Ending::Finished
            } else {
                Ending::Violation
            });
        };
        if self.simulation.max_steps == Some(self.steps as u64) {
            return Err(Ending::StepLimit);
        }
        Ok(moves)
    }

    /// Takes one of [`Walk::moves`]. It has no effects if the stop flag cuts it short.
    pub fn take(&mut self, chosen: Move) -> Effects {
        let model = self.simulation.model;
        let may_assert = Actor::in_move(model, chosen)
            .any(|(_, id)| matches!(model[id].action, Action::Assert(_) | Action::DStep));
        let before = may_assert.then(|| self.run.snapshot());
        let effects = self.run.take(chosen).unwrap_or_default();
        self.steps += 1;
        let fault = effects.faults.first().copied();
        let before =
            before.filter(|_| fault.is_some_and(|fault| fault.problem == Problem::Assertion));
        if before.is_none() {
            self.history.record(model, self.steps, chosen, &effects);
        }
        if let Some(fault) = fault {
            let approach = before.map(|before| (before, chosen, effects.clone()));
            self.failure = Some(Failure { fault, approach });
        }
        effects
    }

    /// Says why the run is over. The walk must not go on afterwards.
    pub fn write_ending(&mut self, log: &mut dyn Write, ending: Ending) -> io::Result<()> {
        let model = self.simulation.model;
        let why = match (
            ending,
            self.failure.as_ref().map(|failure| failure.fault.problem),
        ) {
            (Ending::Finished, _) => "finished",
            (Ending::StepLimit, _) => "reached the step limit",
            (Ending::Stopped, _) => "was stopped",
            (Ending::Violation, None) => "deadlocked",
            (Ending::Violation, Some(problem)) if problem.is_fatal() => "met a run-time error",
            (Ending::Violation, Some(_)) => "failed an assertion",
        };
        writeln!(
            log,
            "The run {why} after {} (--seed {}).",
            count(self.steps, "step"),
            self.simulation.seed
        )?;
        if let Some(Failure {
            approach: Some((before, chosen, effects)),
            ..
        }) = &self.failure
        {
            self.history.approach_failure(
                model,
                &mut self.run,
                before,
                (self.steps, *chosen, effects),
            );
        }
        let mut diagnosis = Diagnosis::new(self.wording, &mut self.run, &self.history);
        match (ending, &self.failure) {
            (Ending::Violation, Some(failure)) => diagnosis.explain_fault(failure.fault),
            (Ending::Violation | Ending::Finished, _) => diagnosis.explain_deadlock(),
            _ => {}
        }
        write_notes(log, &diagnosis.finish())
    }
}
