//! One seeded run, with what it prints and why it ends.

use super::walk::{End, walk};
use super::{Ending, Simulation};
use crate::diagnosis::{Diagnosis, History, Note};
use crate::text::{Table, write_notes};
use crate::view::{Actor, StateView, StepView, Wording};
use pml_engine::{Effects, Move, Problem, Run, invariant_of};
use pml_model::Action;
use pml_source::printable;
use std::io::{self, BufWriter, ErrorKind, Write};

/// Output waits at most this many steps in its buffer, so a reader sees a rare line soon.
const STEPS_BETWEEN_FLUSHES: usize = 1 << 14;
const BUFFERED_BYTES: usize = 1 << 16;

/// `output` gets only what the model prints, and `log` the rest. Both are buffered here.
pub fn simulate(
    simulation: Simulation,
    output: &mut dyn Write,
    log: &mut dyn Write,
) -> io::Result<Ending> {
    let wording = Wording::new(simulation.model).watching(simulation.watches);
    let mut run = match simulation.start() {
        Ok(run) => run,
        Err(fault) => {
            write_notes(log, &[Note::failed_start(&wording, fault)])?;
            return Ok(Ending::Violation);
        }
    };
    let mut streams = Streams {
        printed: String::new(),
        output,
        log: BufWriter::new(log),
        failure: None,
    };
    let mut history = History::default();
    let (end, steps) = if simulation.trace {
        let start = StateView::with_watches(&wording, &mut run);
        let mut table = Table::for_any_step(&wording).starting_with(&start);
        narrate(
            &simulation,
            &mut run,
            &mut history,
            |run, step, chosen, effects| {
                streams.printed.extend(effects.printed.drain(..));
                let mut view = StepView::of_move(&wording, run, step, chosen, effects.clone());
                view.watches = wording.watched(run);
                let written = table.write(&mut streams.log, &[view]);
                streams.failure = written.err();
                // The two streams may share a terminal, where they must stay in order.
                streams.end_step(step, 0)
            },
        )
    } else {
        run = run.silenced();
        walk(&simulation, &mut run, |run, drawn, step| {
            let fault = run.take_quietly(drawn, &mut streams.printed);
            (streams.end_step(step, BUFFERED_BYTES)).or(fault.map(End::Fault))
        })
    };
    streams.flush();
    unless_closed(streams.failure.map_or(Ok(()), Err))?;

    let mut log = streams.log;
    let (phrase, seed) = (end.phrase(&wording, steps), simulation.seed);
    unless_closed(writeln!(log, "The run {phrase} (--seed {seed}).").and_then(|()| log.flush()))?;
    let needs_history = end.ending() == Ending::Violation || end == End::Stuck;
    if needs_history && !simulation.trace {
        run = simulation.start().expect("it started before");
        if narrate(&simulation, &mut run, &mut history, |_, _, _, _| None).0 != end {
            return Ok(end.ending());
        }
    }
    let notes = diagnose(&wording, &mut run, &history, end);
    unless_closed(write_notes(&mut log, &notes).and_then(|()| log.flush()))?;
    Ok(end.ending())
}

struct Streams<'o, 'l> {
    /// Not yet written to `output`.
    printed: String,
    output: &'o mut dyn Write,
    log: BufWriter<&'l mut dyn Write>,
    failure: Option<io::Error>,
}

impl Streams<'_, '_> {
    /// Keeps back at most so many printed bytes. A stream that fails stops the run.
    #[inline]
    fn end_step(&mut self, step: usize, most: usize) -> Option<End> {
        if self.printed.len() > most || step.is_multiple_of(STEPS_BETWEEN_FLUSHES) {
            self.flush();
        }
        self.failure.as_ref().map(|_| End::Stopped)
    }

    fn flush(&mut self) {
        let flushed = (self.log.flush())
            .and_then(|()| self.output.write_all(printable(&self.printed).as_bytes()))
            .and_then(|()| self.output.flush());
        self.printed.clear();
        self.failure = self.failure.take().or(flushed.err());
    }
}

/// Walks with every effect, and leaves `run` and `history` at the moment of any failure.
fn narrate<'a>(
    simulation: &Simulation,
    run: &mut Run<'a>,
    history: &mut History,
    mut show: impl FnMut(&mut Run<'a>, usize, Move, &mut Effects) -> Option<End>,
) -> (End, usize) {
    let model = simulation.model;
    walk(simulation, run, |run, drawn, step| {
        let chosen = run.name(drawn);
        let may_assert = Actor::in_move(model, chosen)
            .any(|(_, id)| matches!(model[id].action, Action::Assert(_) | Action::DStep));
        let before = may_assert.then(|| run.snapshot());
        let mut effects = run.take_drawn(drawn);
        let stopped = show(run, step, chosen, &mut effects);
        let first_problem = effects.faults.first().map(|fault| fault.problem);
        match before.filter(|_| first_problem == Some(Problem::Assertion)) {
            Some(before) => history.approach_failure(model, run, &before, (step, chosen, &effects)),
            None => history.record(model, step, chosen, &effects),
        }
        stopped.or(End::of_faults(&effects.faults))
    })
}

fn diagnose<'a>(
    wording: &Wording<'a>,
    run: &mut Run<'a>,
    history: &History,
    end: End,
) -> Vec<Note> {
    let mut diagnosis = Diagnosis::new(wording, run, history);
    let condition = |id| invariant_of(wording.model, id).expect("the run checked it");
    match end {
        End::Fault(fault) => diagnosis.explain_fault(fault),
        End::Finished | End::Deadlock | End::Stuck => diagnosis.explain_deadlock(),
        End::Invariant(id) => diagnosis.explain_condition(&condition(id), ""),
        End::Undefined(id) => diagnosis.explain_property_fault([condition(id)].iter()),
        End::LongDStep(_) => diagnosis.note(
            0,
            "A `d_step` may loop as often as `--steps` says, and at least four million times.",
        ),
        End::StepLimit | End::Stopped => {}
    }
    diagnosis.finish()
}

/// A reader that has seen enough is no error.
fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
