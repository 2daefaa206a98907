//! `pml-check monitor`

use super::{Status, fail, terminal};
use anstyle::AnsiColor;
use pml_check::Error;
use pml_monitor::{BadLine, LogError, Report, Specification, WrittenTrace};
use pml_source::Diagnostic;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

const HELP: &str = "\
Examples:
  pml-check monitor exclusive.rml events.jsonl
  pml-check monitor exclusive.rml --events 'acquire(0,42) use(0,42)'
  pml-check simulate pool.pml | pml-check monitor exclusive.rml

Exit status: 0 accepted, 1 rejected, 2 bad input";

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    /// The specification, in RML
    #[arg(value_name = "SPEC.rml")]
    specification: PathBuf,

    /// One JSON object to a line [default: standard input]
    #[arg(value_name = "EVENTS.jsonl")]
    log: Option<PathBuf>,

    /// A trace written as event types, which then need no declaration
    #[arg(long, value_name = "TRACE", conflicts_with = "log")]
    events: Option<String>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Json<'a> {
    specification: &'a str,
    accepted: bool,
    #[serde(flatten)]
    report: &'a Report,
}

/// Why there is no verdict.
enum Failure {
    Refused(Error),
    /// With the name of its log. The log is not kept, so a diagnostic cannot point into it.
    BadLine(String, BadLine),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let error = match check(&arguments) {
        Ok(report) => return show(&arguments, &report),
        Err(Failure::Refused(error)) => {
            fail(&error);
            error
        }
        Err(Failure::BadLine(log, bad)) => {
            terminal::log(&bad.render(&log));
            Error::new(format!("{log}: {bad}"))
        }
    };
    if arguments.json {
        terminal::emit_json(|out| {
            pml_report::write_errors_json(out, &error.sources, &error.diagnostics)
        })?;
    }
    Ok(Status::BadInput)
}

fn check(arguments: &Arguments) -> Result<Report, Failure> {
    let Some(trace) = &arguments.events else {
        let specification = Specification::load(&arguments.specification)?;
        show_warnings(&specification);
        return check_log(&specification, arguments.log.as_deref());
    };
    let written = WrittenTrace::load(&arguments.specification, trace)?;
    show_warnings(written.specification());
    (written.check()).map_err(|fault| in_specification(written.specification(), fault))
}

fn show(arguments: &Arguments, report: &Report) -> Result<Status, Error> {
    let accepted = report.verdict.is_accepted();
    if arguments.json {
        let json = Json {
            specification: &arguments.specification.to_string_lossy(),
            accepted,
            report,
        };
        terminal::emit_json(|out| pml_report::write_json_document(out, json))?;
    } else {
        let colour = if accepted {
            AnsiColor::Green
        } else {
            AnsiColor::Red
        };
        let style = colour.on_default().bold();
        terminal::show(|out| {
            writeln!(out, "{style}{}{style:#}", report.headline())?;
            (report.lines().iter()).try_for_each(|line| writeln!(out, "  {line}"))
        })?;
    }
    Ok(if accepted {
        Status::Success
    } else {
        Status::Violated
    })
}

fn show_warnings(specification: &Specification) {
    for warning in specification.warnings() {
        terminal::warn(warning, specification.sources());
    }
}

fn check_log(specification: &Specification, path: Option<&Path>) -> Result<Report, Failure> {
    let (name, checked) = match path.filter(|&path| path != "-") {
        Some(path) => {
            let file = File::open(path).map_err(LogError::from);
            (
                path.to_string_lossy(),
                file.and_then(|file| specification.check_log(file)),
            )
        }
        None => {
            if io::stdin().is_terminal() {
                terminal::note("reading events from the terminal, one JSON object to a line");
            }
            (
                "<stdin>".into(),
                specification.check_log(io::stdin().lock()),
            )
        }
    };
    checked.map_err(|error| match error {
        LogError::BadLine(bad) => Failure::BadLine(name.into_owned(), bad),
        LogError::Unreadable(why) => Error::unreadable(name, why).into(),
        LogError::Undefined(fault) => in_specification(specification, fault),
    })
}

fn in_specification(specification: &Specification, fault: Diagnostic) -> Failure {
    Error::within(specification.sources(), fault).into()
}
