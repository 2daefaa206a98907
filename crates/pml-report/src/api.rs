//! Explanations, simulation, graphs and the HTML page. All text carries ANSI styles, for
//! `anstream` to strip.
#![allow(unused)]

use pml_engine::{CheckResult, Counterexample, Fairness, Misfit, Subject};
use pml_model::Model;
use std::io::{self, BufRead, Write};
use std::sync::atomic::AtomicBool;

/// A counterexample, re-executed and diagnosed.
pub struct Explanation<'a>(Subject<'a>);

impl<'a> Explanation<'a> {
    /// `shortest` says that no counterexample has fewer steps.
    pub fn new(
        subject: Subject<'a>,
        counterexample: &'a Counterexample,
        shortest: bool,
    ) -> Result<Self, Misfit> {
        unimplemented!()
    }
}

/// The results of one verification.
#[derive(Clone, Copy)]
pub struct Verdicts<'a> {
    pub model: &'a Model,
    pub results: &'a [CheckResult],
    pub fairness: Fairness,
    /// Whether it was the time limit, and not the user, that stopped a search.
    pub timed_out: bool,
}

/// How much of a trace to show.
#[derive(Clone, Copy)]
pub enum Length<'a> {
    Whole,
    /// A long trace is cut to its start and end. `replay` is the command that shows all of it,
    /// if a trail was saved, and is always mentioned.
    Folded {
        replay: Option<&'a str>,
    },
}

/// One line for each check.
pub fn write_verdicts(out: &mut dyn Write, verdicts: Verdicts) -> io::Result<()> {
    unimplemented!()
}

/// What failed, the trace, and why. No blank line comes before or after.
pub fn write_explanation(
    out: &mut dyn Write,
    explanation: &Explanation,
    length: Length,
) -> io::Result<()> {
    unimplemented!()
}

/// Only what the model prints.
pub fn write_printed(out: &mut dyn Write, explanation: &Explanation) -> io::Result<()> {
    unimplemented!()
}

/// One JSON object with the steps and their values.
pub fn write_steps_json(out: &mut dyn Write, explanation: &Explanation) -> io::Result<()> {
    unimplemented!()
}

/// Steps forwards and backwards on commands from `input`, until `q` or the end of the input.
pub fn replay_interactively(
    input: &mut dyn BufRead,
    out: &mut dyn Write,
    explanation: &Explanation,
) -> io::Result<()> {
    unimplemented!()
}

/// One self-contained page. A replay has no `results`, only an explanation.
pub fn write_html(
    out: &mut dyn Write,
    title: &str,
    verdicts: Verdicts,
    explanations: &[Explanation],
) -> io::Result<()> {
    unimplemented!()
}

#[derive(Clone, Copy)]
pub struct Simulation<'a> {
    pub model: &'a Model,
    pub seed: u64,
    pub max_steps: Option<u64>,
    /// Show each step in the log.
    pub trace: bool,
    pub stop: &'a AtomicBool,
}

/// Why a simulation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every process ended, or waits at an `end` label.
    Finished,
    /// A deadlock, a failed assertion or a run-time error.
    Violation,
    StepLimit,
    /// By the stop flag, a closed pipe or the user.
    Stopped,
}

/// `output` gets only what the model prints, and `log` the rest. Pass both unbuffered.
pub fn simulate(
    simulation: Simulation,
    output: &mut dyn Write,
    log: &mut dyn Write,
) -> io::Result<Ending> {
    unimplemented!()
}

/// The user chooses each move, and can undo it.
pub fn simulate_interactively(
    simulation: Simulation,
    input: &mut dyn BufRead,
    out: &mut dyn Write,
) -> io::Result<Ending> {
    unimplemented!()
}

/// Graphviz for each proctype's control flow.
pub fn control_flow_graph(model: &Model) -> String {
    unimplemented!()
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct GraphRefusal(String);

/// Graphviz for every reachable state. Call it first with no counterexample, so that a large
/// model is refused before it is verified.
pub fn state_graph(
    model: &Model,
    counterexample: Option<&Counterexample>,
) -> Result<String, GraphRefusal> {
    unimplemented!()
}
