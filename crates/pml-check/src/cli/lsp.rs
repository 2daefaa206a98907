//! `pml-check lsp`, and the worker that it starts for each check.

use super::Status;
use super::watchdog::Watchdog;
use pml_check::{Error, Fairness, Outcome, Progress, Request, Settings, memory_ceiling};
use pml_lsp::{Check, Job, Mark, Report};
use pml_report::{Finding, diagnostic_kind, verdict_word};
use pml_source::Span;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

#[derive(clap::Args)]
#[command(mut_args(|arg| arg.hide(true)))]
pub struct Arguments {
    /// What many editors pass; there is no other way to connect
    #[arg(long = "stdio")]
    _stdio: bool,

    /// Make one check for the server
    #[arg(long)]
    worker: bool,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let failure = |why: &dyn ToString| Error::new(why.to_string());
    if arguments.worker {
        let briefly = |why: Error| format!("cannot check: {}", why.diagnostics[0].message);
        let work = || pml_lsp::work(|job, tell| check(job, tell).map_err(briefly));
        let done = Watchdog::new(memory_ceiling(None), None).watch(work, |_| Status::Incomplete);
        done.map_err(|why| failure(&why))?;
    } else {
        let program = std::env::current_exe().map_err(|why| failure(&why))?;
        let worker = move || {
            let mut command = Command::new(&program);
            command.args(["lsp", "--worker"]);
            command
        };
        pml_lsp::serve(worker).map_err(|why| failure(&why))?;
    }
    Ok(Status::Success)
}

fn check(job: &Job, tell: &(dyn Fn(String) + Sync)) -> Result<Report, Error> {
    let mut request = Request::new(&job.model).files(job.files());
    for (name, value) in &job.defines {
        request = request.define(name, value);
    }
    request = job.include_dirs.iter().fold(request, Request::include);
    let request = match &job.check {
        Check::Safety => request.safety(),
        Check::Claim(name) => request.claim(name),
        Check::Accept => request.accept(),
        Check::Progress => request.progress(),
    };
    let settings = Settings {
        fairness: match job.fairness {
            pml_lsp::Fairness::None => Fairness::None,
            pml_lsp::Fairness::Weak => Fairness::Weak,
            pml_lsp::Fairness::Strong => Fairness::Strong,
        },
        ..Settings::default()
    };
    let told = AtomicU64::new(0);
    let watch = |progress: Progress| {
        if let Progress::Searching {
            statistics, time, ..
        } = progress
            && told.swap(time.as_secs(), Ordering::Relaxed) != time.as_secs()
        {
            tell(format!("{} states", statistics.states));
        }
    };
    let checker = request.load()?;
    let outcome = checker.verify_watched(&settings, &AtomicBool::new(false), &watch);
    let title = job.model.file_name().unwrap_or_default().to_string_lossy();
    let asked = &outcome.results[0];
    Ok(Report {
        verdict: verdict_word(&asked.verdict).into(),
        summary: outcome.verdicts().summary(asked),
        text: outcome.to_string(),
        page: page(&outcome, &title),
        marks: marks(&outcome),
    })
}

fn page(outcome: &Outcome, title: &str) -> Option<String> {
    let explained = Vec::from_iter(outcome.results.iter().filter_map(|it| outcome.explain(it)));
    let mut page = Vec::new();
    pml_report::write_html(&mut page, title, outcome.verdicts(), &explained).ok()?;
    String::from_utf8(page)
        .ok()
        .filter(|_| !explained.is_empty())
}

fn marks(outcome: &Outcome) -> Vec<Mark> {
    let (checker, model) = (outcome.checker, outcome.checker.model());
    let place = |span: Option<Span>| {
        let span = model.sources.in_body(span?);
        let bytes = span.start as usize..span.end as usize;
        Some((model.sources.name(span.file).into(), bytes))
    };
    let violations = outcome.results.iter().filter_map(|result| {
        let finding = Finding::new(checker.subject(), result)?;
        Some(Mark {
            place: place(finding.span),
            warning: None,
            message: outcome.explain_plainly(result).unwrap_or(finding.message),
        })
    });
    // The server shows those that need no search already.
    let found = (outcome.warnings.iter()).filter(|it| !checker.warnings().contains(it));
    let warnings = found.map(|warning| Mark {
        place: place(warning.span()),
        warning: Some(diagnostic_kind(warning).into()),
        message: warning.message.clone(),
    });
    violations.chain(warnings).collect()
}
