//! The command line. Each command has a file of its own, with its arguments and its `run`.

mod completions;
mod files;
mod graph;
mod help;
mod interrupt;
mod lint;
mod lsp;
mod ltl;
mod man;
mod messages;
mod model;
mod monitor;
mod pages;
mod parallel;
mod replay;
mod session;
mod shell;
mod simulate;
mod spellings;
mod spin;
mod status;
mod terminal;
mod test;
mod trails;
mod verify;
mod watchdog;

use clap::{Args, FromArgMatches, Subcommand};
use pml_check::{Error, STACK_SIZE};
use status::{Status, fail};
use std::ffi::OsString;
use std::{panic, thread};
use watchdog::Watchdog;

#[derive(Subcommand)]
enum Command {
    /// Show a saved counterexample, step by step
    Replay(replay::Arguments),
    /// Run the model at random, or choose each move
    Simulate(simulate::Arguments),
    /// Run the cases of a manifest, each with its expected verdicts
    Test(test::Arguments),
    /// Show every error and warning that needs no search
    Lint(lint::Arguments),
    /// Draw control flow or a small state graph, for Graphviz
    Graph(graph::Arguments),
    /// Translate a formula to a Büchi automaton
    Ltl(ltl::Arguments),
    /// Check a trace of events against an RML specification
    Monitor(monitor::Arguments),
    /// Serve an editor, on standard input and output
    Lsp(lsp::Arguments),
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
    // Reading a model recurses, and the main thread's stack is as small as 1 MB on some systems.
    match thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(dispatch)
    {
        Ok(command) => (command.join()).unwrap_or_else(|why| panic::resume_unwind(why)),
        Err(why) => {
            let size = STACK_SIZE >> 20;
            let message = format!("cannot start a thread with a stack of {size} MB: {why}");
            fail(&Error::new(message))
        }
    }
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
        let command = Command::from_arg_matches(&matches)?;
        // A server lives for days, and a watchdog would keep it from ever sleeping.
        if let Command::Lsp(arguments) = command {
            return Ok(lsp::run(arguments));
        }
        Ok(Watchdog::watch_command(|| match command {
            Command::Replay(arguments) => replay::run(arguments),
            Command::Simulate(arguments) => simulate::run(arguments),
            Command::Test(arguments) => test::run(arguments),
            Command::Lint(arguments) => lint::run(arguments),
            Command::Graph(arguments) => graph::run(arguments),
            Command::Ltl(arguments) => ltl::run(arguments),
            Command::Monitor(arguments) => monitor::run(arguments),
            Command::Completions(arguments) => completions::run(arguments),
            Command::Man => man::run(),
            Command::Lsp(_) => unreachable!("it is run above"),
        }))
    });
    match outcome {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => fail(&error),
        Err(usage) => help::show_usage(&usage, &words),
    }
}
