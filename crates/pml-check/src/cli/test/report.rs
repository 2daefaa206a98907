//! The results of a test, for people and for programs.

use super::judge::{CaseResult, Surprise};
use super::manifest::{Expectation, Verdict};
use crate::cli::files::{self, Inputs};
use anstyle::{AnsiColor, Style};
use pml_check::Error;
use pml_report::Annotation;
use pml_source::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;
use serde_json::Value;
use std::io::{self, Write};
use std::path::Path;

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

pub fn write_case(out: &mut dyn Write, result: &CaseResult) -> io::Result<()> {
    let name = printable(&result.case.name).replace('\n', "\\n");
    if result.passed {
        return writeln!(out, "{GOOD}ok{GOOD:#}      {name}");
    }
    writeln!(out, "{BAD}FAILED{BAD:#}  {name}")?;
    // With a margin, no line of a model's can pass for a result, or for a command to a CI runner.
    for line in details(result).lines() {
        writeln!(out, "{}", format!("  | {line}").trim_end())?;
    }
    Ok(())
}

fn details(result: &CaseResult) -> String {
    let surprises = || result.surprises.iter();
    let summary = Vec::from_iter(surprises().map(|it| &*it.message)).join("\n");
    let explanations = surprises().map(|it| it.explanation.trim_end());
    let parts = std::iter::once(&*summary).chain(explanations.filter(|it| !it.is_empty()));
    printable(&Vec::from_iter(parts).join("\n\n")).into_owned()
}

fn count_passed(results: &[CaseResult]) -> usize {
    results.iter().filter(|result| result.passed).count()
}

pub fn write_total(out: &mut dyn Write, results: &[CaseResult]) -> io::Result<()> {
    let passed = count_passed(results);
    writeln!(out, "\n{passed} passed, {} failed", results.len() - passed)
}

#[derive(Serialize)]
struct TestObject<'a> {
    passed: usize,
    failed: usize,
    cases: Vec<CaseObject<'a>>,
}

#[derive(Serialize)]
struct CaseObject<'a> {
    name: &'a str,
    model: String,
    passed: bool,
    expect: &'a Expectation,
    verdict: Verdict,
    seconds: f64,
    surprises: &'a [Surprise],
    result: &'a Value,
}

pub fn write_json(out: &mut dyn Write, results: &[CaseResult]) -> io::Result<()> {
    let cases = results.iter().map(|result| CaseObject {
        name: &result.case.name,
        model: result.case.model.display().to_string(),
        passed: result.passed,
        expect: &result.case.entry.expect,
        verdict: result.verdict,
        seconds: result.time.as_micros() as f64 / 1e6,
        surprises: &result.surprises,
        result: &result.json,
    });
    let passed = count_passed(results);
    let test = TestObject {
        passed,
        failed: results.len() - passed,
        cases: cases.collect(),
    };
    pml_report::write_json_document(out, test)
}

/// One for each surprise, with paths that start from the working folder.
pub fn annotations(results: &[CaseResult], manifest: &Path) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for CaseResult {
        case, surprises, ..
    } in results
    {
        for surprise in surprises {
            let message = format!("{}: {}", case.name, surprise.message);
            let mut one = Annotation::error("test", message, surprise.place(), &case.model);
            one.file = match case.obstacle {
                Some(_) => manifest.display().to_string(),
                None => case.folder.join(&one.file).display().to_string(),
            };
            annotations.push(one);
        }
    }
    annotations
}

/// It replaces only an empty file, or one that holds XML.
pub fn save_junit(path: &Path, manifest: &Path, results: &[CaseResult]) -> Result<(), Error> {
    let mut suite = TestSuite::new(manifest.display().to_string());
    suite.set_time(results.iter().map(|result| result.time).sum());
    suite.add_test_cases(results.iter().map(junit_case));
    let mut report = Report::new("pml-check");
    report.add_test_suite(suite);
    let is_xml =
        |path: &Path| files::head(path).is_ok_and(|it| it.is_empty() || it.starts_with('<'));
    let write = |out: &mut dyn Write| report.serialize(out).map_err(io::Error::other);
    files::save(path, &Inputs::new([manifest]), is_xml, write)
        .map_err(|why| Error::new(format!("cannot write {}: {why}", path.display())))
}

fn junit_case(result: &CaseResult) -> TestCase {
    // XML has no way to write these two.
    let legal = |text: &str| printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let mut status = TestCaseStatus::success();
    if let Some(first) = result.surprises.first() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type(result.verdict.word());
        status.set_message(legal(&first.message));
        status.set_description(legal(&details(result)));
    }
    let mut case = TestCase::new(legal(&result.case.name), status);
    case.set_classname(legal(&result.case.model.to_string_lossy()));
    case.set_time(result.time);
    case
}
