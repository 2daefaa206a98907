//! `--help`, and what is said about a command line that cannot be read.

use super::{Status, fail, grammar, spin, terminal};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command};
use pml_source::{Diagnostic, closest, printable};
use std::ffi::OsString;
use std::path::Path;

pub const EXAMPLES: &str = "\
Examples:
  pml-check lock.pml                            check all that the model states
  pml-check lock.pml --ltl no_starving --fair   one formula, under weak fairness";

pub const STATUSES: &str =
    "Exit status: 0 all holds, 1 violated, 2 bad input, 3 search cut short or lossy";

pub fn describe(command: Command) -> Command {
    let help = Arg::new("help").short('h').long("help");
    let help = help.action(ArgAction::HelpShort).hide(true).global(true);
    let help_all = Arg::new("help-all").long("help-all");
    let help_all = help_all.action(ArgAction::HelpLong);
    let version = Arg::new("version").short('V').long("version");
    let version = version.action(ArgAction::Version).hide_short_help(true);
    command
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .override_usage("pml-check MODEL [OPTIONS]  or  pml-check COMMAND ...")
        .before_help(EXAMPLES)
        .help_template("{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}")
        .after_help(STATUSES)
        .arg_required_else_help(true)
        .disable_help_subcommand(true)
        .disable_help_flag(true)
        .disable_version_flag(true)
        .next_help_heading(None)
        .arg(help)
        .arg(help_all.help("Show every option"))
        .arg(version.help("Show the version"))
}

/// Shows the help, the version, or why `words` are no command.
pub fn show_usage(usage: &clap::Error, words: &[OsString]) -> Status {
    let styled = usage.render().ansi().to_string();
    let words: Vec<_> = words
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy())
        .collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    // clap reads `-hash` as `-h -a -s -h`, and would show the help with the status of a success.
    let asks = |word| {
        matches!(
            word,
            "-h" | "-help" | "--help" | "--help-all" | "-V" | "--version"
        )
    };
    if !usage.use_stderr() && words.iter().copied().any(asks) {
        let written = terminal::show(|out| write!(out, "{styled}"));
        return written.map_or_else(|error| fail(&error), |()| Status::Success);
    }
    let foreign = || flags(&words).filter(|&flag| !takes_value(flag));
    let advice = match usage.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            let unknown = || {
                let flag = foreign().find(|flag| flag.contains(['h', 'V']));
                Diagnostic::error(format!(
                    "unexpected argument `{}`",
                    flag.unwrap_or_default()
                ))
                .help("`--help-all` lists the options")
            };
            Some(foreign().find_map(spin::advice).unwrap_or_else(unknown))
        }
        ErrorKind::UnknownArgument | ErrorKind::ArgumentConflict => (foreign()
            .find_map(spin::advice))
        .or_else(|| common_slip(&words))
        .or_else(|| stray_word(usage)),
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => bare_flag(usage, &words),
        _ => None,
    };
    match advice {
        Some(advice) => return fail(&advice.into()),
        // The message quotes the arguments as they are.
        None if words.iter().any(|&word| printable(word) != word) => {
            terminal::log(printable(&usage.render().to_string()).trim_end());
        }
        None => terminal::log(styled.trim_end()),
    }
    Status::BadInput
}

/// The words with one hyphen, but for expressions.
fn flags<'a>(words: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let before = std::iter::once("").chain(words.iter().copied());
    (before.zip(words.iter().copied()))
        .filter(|(before, _)| !matches!(*before, "--invariant" | "--reach"))
        .map(|(_, word)| word)
        .filter(|word| word.starts_with('-') && !word.starts_with("--"))
}

fn takes_value(flag: &str) -> bool {
    flag.get(1..2)
        .is_some_and(|letter| "DINmw".contains(letter))
}

/// A flag that takes a value here, and none in spin or pan.
fn bare_flag(usage: &clap::Error, words: &[&str]) -> Option<Diagnostic> {
    let argument = usage.get(ContextKind::InvalidArg)?.to_string();
    let value = usage.get(ContextKind::InvalidValue)?.to_string();
    let flag = argument.split(' ').next()?;
    let is_bare = words.contains(&flag) && (value.is_empty() || Path::new(&value).is_file());
    is_bare.then(|| spin::advice(flag))?
}

/// clap takes a word after the model for a command.
fn stray_word(usage: &clap::Error) -> Option<Diagnostic> {
    let word = usage.get(ContextKind::InvalidSubcommand)?.to_string();
    let help = if grammar().find_subcommand(&word).is_some() {
        format!("a command comes first: `pml-check {word} ...`")
    } else if word.contains('=') {
        format!("to set a macro, write `-D{word}`")
    } else {
        "give one model, and put quotes around a formula, as in `--ltl '[] (x > 0)'`".into()
    };
    Some(Diagnostic::error(format!("unexpected argument `{word}`")).help(help))
}

fn common_slip(words: &[&str]) -> Option<Diagnostic> {
    for pair in words.windows(2) {
        let is_value = match pair[0] {
            "--fair" => matches!(pair[1], "weak" | "strong" | "statements"),
            "--never" | "--all-violations" => {
                !pair[1].starts_with('-') && !Path::new(pair[1]).exists()
            }
            _ => false,
        };
        if is_value {
            let error = Diagnostic::error(format!("`{}` takes its value after `=`", pair[0]));
            return Some(error.help(format!("write `{}`", pair.join("="))));
        }
    }
    let first = *words.first()?;
    let grammar = grammar();
    let commands = || grammar.get_subcommands().map(Command::get_name);
    if commands().any(|name| name == first) || Path::new(first).exists() {
        return None;
    }
    let help = match first {
        "verify" | "check" | "run" => {
            "to verify a model, give just its file: `pml-check MODEL`".into()
        }
        _ => format!("did you mean `{}`?", closest(first, commands())?),
    };
    Some(Diagnostic::error(format!("there is no command `{first}`")).help(help))
}
