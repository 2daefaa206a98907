//! Errors, warnings and violations as editors and CI services read them.

mod sarif;

use crate::finding::{Finding, place_of};
use crate::{Verdicts, diagnostic_kind, violation_word};
use pml_engine::Verdict;
use pml_source::{Diagnostic, Place, Severity, Sources, printable};
use std::io::{self, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageFormat {
    Short,
    Github,
    Sarif,
}

/// A message at a place in a real file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Annotation {
    pub is_error: bool,
    /// The kind of warning or of violation.
    pub rule: String,
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Annotation {
    /// What has no place, or one in an argument such as `--ltl`, stands at the start of `model`.
    pub fn error(rule: &str, message: String, place: Option<Place>, model: &Path) -> Self {
        let is_argument = |it: &Place| it.file.starts_with(['-', '<']) && model != it.file;
        let (message, place) = match place {
            Some(place) if is_argument(&place) => (format!("{message} (in {})", place.file), None),
            _ => (message, place),
        };
        Self {
            is_error: true,
            rule: rule.to_owned(),
            message,
            file: place.map_or_else(|| model.display().to_string(), |it| it.file.to_owned()),
            line: place.map_or(1, |place| place.line),
            column: place.map_or(1, |place| place.column),
        }
    }

    pub fn of_diagnostic(diagnostic: &Diagnostic, sources: &Sources, model: &Path) -> Self {
        let (kind, message) = (diagnostic_kind(diagnostic), &diagnostic.message);
        let is_error = diagnostic.severity == Severity::Error;
        let message = match &diagnostic.help {
            Some(help) if is_error => format!("{message}; {help}"),
            None if is_error => message.clone(),
            _ => format!("{message} [{kind}]"),
        };
        let place = diagnostic.span().map(|span| sources.place(span));
        Self {
            is_error,
            ..Self::error(kind, message, place, model)
        }
    }

    /// An error for each violated check, and a warning for each incomplete one.
    pub fn of_verdicts(
        verdicts: &Verdicts,
        findings: &[Option<Finding>],
        path: &Path,
    ) -> Vec<Self> {
        let model = verdicts.model;
        let each = (verdicts.results.iter().zip(findings)).zip(verdicts.views());
        let annotations = each.filter_map(|((result, finding), view)| {
            let (rule, text, span) = match (&result.verdict, finding) {
                (Verdict::Holds, _) => return None,
                (_, Some(it)) => (violation_word(result), &it.message, it.span),
                (_, None) => ("incomplete", &view.detail, place_of(model, result.check)),
            };
            let message = format!("{} is {}: {text}", view.name, view.verdict);
            let place = span.map(|span| model.sources.place(span));
            Some(Self {
                is_error: result.verdict == Verdict::Violated,
                ..Self::error(rule, message, place, path)
            })
        });
        annotations.collect()
    }

    fn level(&self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }
}

pub fn write_annotations(
    out: &mut dyn Write,
    format: MessageFormat,
    annotations: &[Annotation],
) -> io::Result<()> {
    let line = match format {
        MessageFormat::Short => short,
        MessageFormat::Github => github,
        MessageFormat::Sarif => return sarif::write(out, annotations),
    };
    (annotations.iter()).try_for_each(|each| writeln!(out, "{}", line(each)))
}

fn short(it: &Annotation) -> String {
    // Vim's default patterns look for `"FILE" ... LINE: ` and `FILE:LINE:COLUMN:` all along a line.
    let (level, message) = (it.level(), it.message.replace('"', "'"));
    let line = format!("{}:{}:{}: {level}: {message}", it.file, it.line, it.column);
    printable(&line).replace('\n', "\\n")
}

/// A workflow command of GitHub Actions.
fn github(it: &Annotation) -> String {
    let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{} file={},line={},col={},title={}::{}",
        it.level(),
        property(it.file.strip_prefix("./").unwrap_or(&it.file)),
        it.line,
        it.column,
        property(&it.rule),
        data(&it.message)
    )
}
