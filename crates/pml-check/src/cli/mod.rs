//! The command line. Each command has a file of its own, with its arguments and its `run`.

mod completions;
mod files;
mod graph;
mod help;
mod interrupt;
mod ltl;
mod man;
mod model;
mod monitor;
mod replay;
mod simulate;
mod spin;
mod terminal;
mod verify;
mod watchdog;

use clap::{Args, FromArgMatches, Subcommand};
use pml_check::Error;
use std::ffi::OsString;

/// In rising order of precedence, for a command that has several results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success,
    Incomplete,
    Violated,
    BadInput,
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Status::Success => 0,
            Status::Violated => 1,
            Status::BadInput => 2,
            Status::Incomplete => 3,
        }
    }
}

#[derive(Subcommand)]
enum Command {
    /// Show a saved counterexample, step by step
    Replay(replay::Arguments),
    /// Run the model once, printing what it prints
    Simulate(simulate::Arguments),
    /// Draw control flow or a small state graph, for Graphviz
    Graph(graph::Arguments),
    /// Translate a formula to a Büchi automaton
    Ltl(ltl::Arguments),
    /// Check a trace of events against an RML specification
    Monitor(monitor::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
    /// Print the manual page
    Man,
}

/// With no command named, the model is verified.
fn grammar() -> clap::Command {
    let command = clap::Command::new("pml-check");
    help::describe(Command::augment_subcommands(
        verify::Arguments::augment_args(command),
    ))
    .args_conflicts_with_subcommands(true)
    .subcommand_negates_reqs(true)
}

pub fn run() -> Status {
    watchdog::supervise(dispatch)
}

fn dispatch() -> Status {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // `help COMMAND` is `COMMAND --help`. clap's own `help` would show every option.
    if words.get(1).is_some_and(|first| first == "help") {
        words.remove(1);
        words.push("--help".into());
    }
    let outcome = grammar().try_get_matches_from(&words).and_then(|matches| {
        if matches.subcommand().is_none() {
            return verify::Arguments::from_arg_matches(&matches).map(verify::run);
        }
        Ok(match Command::from_arg_matches(&matches)? {
            Command::Replay(arguments) => replay::run(arguments),
            Command::Simulate(arguments) => simulate::run(arguments),
            Command::Graph(arguments) => graph::run(arguments),
            Command::Ltl(arguments) => ltl::run(arguments),
            Command::Monitor(arguments) => monitor::run(arguments),
            Command::Completions(arguments) => completions::run(arguments),
            Command::Man => man::run(),
        })
    });
    match outcome {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => fail(&error),
        Err(usage) => help::show_usage(&usage, &words),
    }
}

fn fail(error: &Error) -> Status {
    terminal::log(&error.render(true));
    Status::BadInput
}
