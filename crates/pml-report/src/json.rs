//! A verification's results for programs. docs/formats.md describes each field.

use crate::profile::{self, PartObject};
use crate::qualifiers::formula;
use crate::{Finding, Warning, Word, diagnostic_kind, verdict_word, violation_word};
use pml_engine::{Check, CheckResult, Fairness, Kind, Shortfall, Verdict};
use pml_model::{FairTo, Model};
use pml_source::{Diagnostic, Severity, Sources, Span};
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) const FORMAT: u32 = 1;
const UNREAD_CHECKS: &str = "all";

/// What all the runs of one command share.
#[derive(Clone, Copy)]
pub struct JsonHead<'a> {
    pub model: &'a Path,
    pub defines: &'a [(String, String)],
    pub fairness: Fairness,
    pub fair_to: &'a [FairTo],
    /// The kinds of error that the safety check was told to pass over.
    pub ignored: &'a [Kind],
    /// Whether each violation lists its `trails`.
    pub all_violations: bool,
    /// Whether it was the time limit, and not the user, that stopped a search.
    pub timed_out: bool,
}

/// One verification, alone or in a sweep.
pub struct JsonRun<'a> {
    pub model: &'a Model,
    pub defines: &'a [(String, String)],
    pub results: &'a [CheckResult],
    /// For each result, the trails that were saved.
    pub trails: &'a [Vec<PathBuf>],
    /// For each result.
    pub findings: &'a [Option<Finding>],
    pub warnings: Vec<Warning<'a>>,
}

pub fn write_json(out: &mut dyn Write, head: JsonHead, run: &JsonRun) -> io::Result<()> {
    let run = RunObject::new(head, run);
    write_results(out, head, ChecksOrRuns::Checks(run.checks), run.warnings)
}

pub fn write_sweep_json(out: &mut dyn Write, head: JsonHead, runs: &[JsonRun]) -> io::Result<()> {
    let runs: Vec<_> = runs.iter().map(|run| RunObject::new(head, run)).collect();
    let mut seen = FxHashSet::default();
    let warnings = runs.iter().flat_map(|run| &run.warnings).copied();
    let warnings = warnings.filter(|&each| seen.insert(each)).collect();
    write_results(out, head, ChecksOrRuns::Runs(runs), warnings)
}

/// When a limit ended the command before the model was read. One check stands for all.
pub fn write_unread_json(
    out: &mut dyn Write,
    head: JsonHead,
    is_sweep: bool,
    shortfall: &Shortfall,
) -> io::Result<()> {
    let result = CheckResult::unsearched(Check::Safety, Verdict::Incomplete(shortfall.clone()));
    let checks = vec![CheckObject::new(head, UNREAD_CHECKS, &result, &[])];
    let body = if is_sweep {
        ChecksOrRuns::Runs(vec![RunObject {
            defines: head.defines.iter().cloned().collect(),
            checks,
            warnings: Vec::new(),
        }])
    } else {
        ChecksOrRuns::Checks(checks)
    };
    write_results(out, head, body, Vec::new())
}

/// In place of results, when the input is bad.
pub fn write_errors_json(
    out: &mut dyn Write,
    sources: &Sources,
    diagnostics: &[Diagnostic],
) -> io::Result<()> {
    let errors = (diagnostics.iter()).filter(|each| each.severity == Severity::Error);
    let errors = errors.map(|each| Message::new(each, sources)).collect();
    write_json_document(out, Errors { errors })
}

fn write_results(
    out: &mut dyn Write,
    head: JsonHead,
    body: ChecksOrRuns,
    warnings: Vec<Message>,
) -> io::Result<()> {
    let results = Results {
        model: head.model.to_string_lossy(),
        defines: head.defines.iter().cloned().collect(),
        fairness: head.fairness.word(),
        fair_to: head.fair_to.iter().map(|it| &*it.label).collect(),
        weakly_fair_to: (head
            .fair_to
            .iter()
            .filter(|it| it.is_weak)
            .map(|it| &*it.label))
        .collect(),
        ignored: head.ignored.iter().map(|kind| kind.word()).collect(),
        body,
        warnings,
    };
    write_json_document(out, results)
}

/// The fields of `body`, after the versions of the format and of the program.
pub fn write_json_document(out: &mut dyn Write, body: impl Serialize) -> io::Result<()> {
    let document = Document {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION"),
        body,
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

#[derive(Serialize)]
struct Document<T> {
    format: u32,
    version: &'static str,
    #[serde(flatten)]
    body: T,
}

#[derive(Serialize)]
struct Errors<'a> {
    errors: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Results<'a> {
    model: Cow<'a, str>,
    defines: BTreeMap<String, String>,
    fairness: &'static str,
    fair_to: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    weakly_fair_to: Vec<&'a str>,
    ignored: Vec<&'static str>,
    #[serde(flatten)]
    body: ChecksOrRuns<'a>,
    warnings: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum ChecksOrRuns<'a> {
    Checks(Vec<CheckObject<'a>>),
    Runs(Vec<RunObject<'a>>),
}

#[derive(Serialize)]
struct RunObject<'a> {
    defines: BTreeMap<String, String>,
    checks: Vec<CheckObject<'a>>,
    warnings: Vec<Message<'a>>,
}

impl<'a> RunObject<'a> {
    fn new(head: JsonHead, run: &JsonRun<'a>) -> Self {
        let results = run.results.iter().zip(run.trails);
        Self {
            defines: run.defines.iter().cloned().collect(),
            checks: results
                .map(|(result, trails)| CheckObject {
                    formula: formula(run.model, result.check),
                    profile: (result.profile.as_ref()).map(|it| profile::objects(run.model, it)),
                    ..CheckObject::new(head, result.check.name(run.model), result, trails)
                })
                .zip(run.findings)
                .map(|(check, finding)| check.with(finding.as_ref(), &run.model.sources))
                .collect(),
            warnings: (run.warnings.iter())
                .map(|each| Message::new(each.diagnostic, each.sources))
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct CheckObject<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<String>,
    verdict: &'static str,
    engine: &'static str,
    /// A number of any size.
    states: Box<RawValue>,
    transitions: u64,
    depth: u64,
    bytes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    disk_bytes: Option<u64>,
    seconds: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symmetry: Vec<Vec<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Vec<PartObject<'a>>>,
    #[serde(flatten)]
    detail: Option<Detail<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Detail<'a> {
    Violation(TraceObject<'a>),
    /// Of a `--reach` that holds.
    Witness(TraceObject<'a>),
    Incomplete {
        reason: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        coverage: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        depth_limited: Option<bool>,
        /// The run-time error, unless another check shows one.
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<TraceObject<'a>>,
    },
}

impl<'a> CheckObject<'a> {
    fn with(mut self, finding: Option<&'a Finding>, sources: &'a Sources) -> Self {
        let trace = match &mut self.detail {
            Some(Detail::Violation(trace) | Detail::Witness(trace)) => Some(trace),
            Some(Detail::Incomplete { error, .. }) => error.as_mut(),
            None => None,
        };
        if let Some((trace, finding)) = trace.zip(finding) {
            trace.finding = Some(Located::new(&finding.message, finding.span, sources));
            trace.explanation = finding.explanation.as_deref();
            trace.bindings = finding.bindings.iter().cloned().collect();
        }
        self
    }

    fn new(head: JsonHead, name: &'a str, result: &CheckResult, trails: &'a [PathBuf]) -> Self {
        let trace = || TraceObject::new(head, result, trails);
        let detail = match &result.verdict {
            Verdict::Holds if result.counterexamples.is_empty() => None,
            Verdict::Holds => Some(Detail::Witness(trace())),
            Verdict::Violated => Some(Detail::Violation(trace())),
            Verdict::Incomplete(shortfall) => {
                let (coverage, depth_limited) = match *shortfall {
                    Shortfall::Lossy {
                        coverage,
                        depth_limited,
                    } => (Some(coverage), Some(depth_limited)),
                    _ => (None, None),
                };
                Some(Detail::Incomplete {
                    reason: reason(shortfall, head.timed_out),
                    coverage,
                    depth_limited,
                    error: result.shows_runtime_error().then(trace),
                })
            }
        };
        Self {
            name,
            formula: None,
            profile: None,
            verdict: verdict_word(&result.verdict),
            engine: crate::words::engine_word(result),
            states: RawValue::from_string(result.states().to_string()).expect("digits are JSON"),
            transitions: result.statistics.transitions,
            depth: result.statistics.depth,
            bytes: result.statistics.bytes,
            disk_bytes: Some(result.statistics.techniques.disk_bytes).filter(|&it| it > 0),
            seconds: result.time.as_micros() as f64 / 1e6,
            symmetry: (result.symmetry.iter())
                .map(|group| group.iter().map(|it| it.0).collect())
                .collect(),
            detail,
        }
    }
}

fn reason(shortfall: &Shortfall, timed_out: bool) -> &'static str {
    match shortfall {
        Shortfall::Stopped if timed_out => "time",
        Shortfall::Stopped => "interrupted",
        Shortfall::OutOfMemory => "memory",
        Shortfall::Folder(_) => "disk",
        Shortfall::Lossy { .. } => "bitstate",
        Shortfall::Constraint => "constraint",
        Shortfall::RuntimeError => "runtime-error",
        Shortfall::AutomatonTooLarge => "automaton-too-large",
        Shortfall::StateTooLarge => "state-too-large",
        Shortfall::MonitorTooLarge => "monitor-too-large",
        Shortfall::MalformedEvent { .. } | Shortfall::NoEvent => "bad-events",
        Shortfall::NotSymbolic => "not-symbolic",
        Shortfall::Cluster(_) => "cluster",
        Shortfall::Internal(_) => "internal-error",
    }
}

#[derive(Serialize)]
struct TraceObject<'a> {
    kind: &'static str,
    steps: Option<usize>,
    cycle_start: Option<usize>,
    shortest: bool,
    trail: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trails: Option<Vec<Cow<'a, str>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<bool>,
    #[serde(flatten)]
    finding: Option<Located<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    bindings: BTreeMap<String, i32>,
}

impl<'a> TraceObject<'a> {
    fn new(head: JsonHead, result: &CheckResult, trails: &'a [PathBuf]) -> Self {
        let first = result.counterexamples.first();
        let paths = || trails.iter().map(|path| path.to_string_lossy());
        Self {
            kind: violation_word(result),
            steps: first.map(|first| first.steps.len()),
            cycle_start: first.and_then(|first| first.cycle_start),
            shortest: first.is_some() && result.shortest,
            trail: paths().next(),
            trails: head.all_violations.then(|| paths().collect()),
            partial: head.all_violations.then_some(result.is_partial),
            finding: None,
            explanation: None,
            bindings: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Message<'a> {
    kind: &'static str,
    #[serde(flatten)]
    located: Located<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
struct Located<'a> {
    message: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    column: Option<u32>,
}

impl<'a> Message<'a> {
    pub fn new(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Self {
        Self {
            kind: diagnostic_kind(diagnostic),
            located: Located::new(&diagnostic.message, diagnostic.span(), sources),
        }
    }
}

impl<'a> Located<'a> {
    fn new(message: &'a str, span: Option<Span>, sources: &'a Sources) -> Self {
        let place = span.map(|span| sources.place(span));
        Self {
            message,
            file: place.map(|place| place.file),
            line: place.map(|place| place.line),
            column: place.map(|place| place.column),
        }
    }
}
