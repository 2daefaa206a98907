//! `pml-check test`: `manifest` reads the cases, and `models` finds their files. `schedule` gives each
//! a `process` of its own, so that no model can harm another's case. `judge` compares the answer with
//! what was expected, and `report` shows that.

mod judge;
mod manifest;
mod models;
mod process;
mod report;
mod schedule;

use super::messages::Messages;
use super::verify::{duration, size};
use super::{Status, interrupt, terminal};
use clap::ValueHint;
use manifest::Manifest;
use pml_check::{Error, memory_ceiling};
use schedule::Limits;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

const HELP: &str = r#"A manifest has a table for each case:
  [[case]]
  name = "Peterson's lock is fair"
  model = "lock3.pml"         # or a glob, for a case of each match
  arguments = ["--fair"]
  expect = "holds"            # or for each check: { safety = "violated" }
  reach = { enters = "in_crit[0]" }   # goals that some run must reach
  include_only = ["common"]           # all that #include may read

Exit status: 0 all is as expected, 1 something is not, 2 a bad manifest"#;

#[derive(clap::Args)]
#[command(after_help = HELP, mut_args(|arg| arg.hide_short_help(false)))]
pub struct Arguments {
    /// The manifest
    #[arg(value_name = "FILE", default_value = "pml-check.toml", value_hint = ValueHint::FilePath)]
    manifest: PathBuf,

    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,

    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,

    /// For each case that sets no limit of its own
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    max_time: Duration,

    /// For all cases together [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,

    /// Run at most this many cases at once [default: the cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,

    #[command(flatten)]
    messages: Messages,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let Arguments { json, messages, .. } = &arguments;
    let manifest =
        Manifest::read(&arguments.manifest, arguments.max_memory).inspect_err(|error| {
            // The error itself is shown whether or not these can be.
            let _ = messages.emit(super::messages::of_error(error, &arguments.manifest), *json);
            if *json {
                let _ = terminal::emit_json(|out| {
                    pml_report::write_errors_json(out, &error.sources, &error.diagnostics)
                });
            }
        })?;
    let cases = models::cases(&manifest);
    let cores = || std::thread::available_parallelism().ok();
    let limits = Limits {
        memory: (arguments.max_memory).unwrap_or_else(|| memory_ceiling(None) / 10 * 9),
        time: arguments.max_time,
        threads: arguments.threads.or_else(cores).map_or(1, NonZero::get),
    };
    let is_text = !json && !messages.are_for_programs();
    let mut shown = Ok(());
    let results = schedule::run_all(&cases, limits, interrupt::catch(), |result| {
        if is_text && shown.is_ok() {
            shown = terminal::show(|out| report::write_case(out, result));
        }
    });
    shown?;
    if is_text {
        terminal::show(|out| report::write_total(out, &results))?;
    }
    if *json {
        terminal::emit_json(|out| report::write_json(out, &results))?;
    }
    messages.emit(report::annotations(&results, &arguments.manifest), *json)?;
    if let Some(path) = &arguments.junit {
        report::save_junit(path, &arguments.manifest, &results)?;
    }
    Ok(match results.iter().all(|result| result.passed) {
        true => Status::Success,
        false => Status::Violated,
    })
}
