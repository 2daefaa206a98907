//! The lines below a table of verdicts: what it was that held, and which warnings bear on it.

use super::Verdicts;
use super::prose::write_paragraph;
use crate::qualifiers::{diagnostic_kind, formula};
use crate::view::{join_words, shorten};
use pml_engine::{Check, CheckResult, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::{self, Write};

/// The JSON and the page have all of a longer one.
const FORMULA_WIDTH: usize = 280;

/// For a sweep, whose table has no room for what each "holds" assumes.
pub fn write_qualifiers(out: &mut dyn Write, runs: &[Verdicts]) -> io::Result<()> {
    let mut readings = FxHashMap::<_, FxHashSet<_>>::default();
    for run in runs {
        for &CheckResult { check, .. } in run.results {
            let name = check.name(run.model);
            readings
                .entry(name)
                .or_default()
                .insert(formula(run.model, check));
        }
    }
    write_lines(out, runs, |run, result| {
        let (model, check) = (run.model, result.check);
        let shown = match check {
            // A swept macro gives each run a formula of its own.
            Check::Property(id) if readings[check.name(model)].len() > 1 => {
                Some(model.text(model[id].span))
            }
            _ => formula(model, check),
        };
        let parts = [shown.map(|text| quoted(&text)), run.assumption(check)];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(", ")).filter(|it| !it.is_empty())
    })
}

pub(super) fn write_formulas_and_warnings(out: &mut dyn Write, run: &Verdicts) -> io::Result<()> {
    write_lines(out, std::slice::from_ref(run), |run, result| {
        formula(run.model, result.check).map(|text| quoted(&text))
    })
}

fn quoted(formula: &str) -> String {
    format!("`{}`", shorten(formula, FORMULA_WIDTH))
}

fn write_lines(
    out: &mut dyn Write,
    runs: &[Verdicts],
    describe: impl Fn(&Verdicts, &CheckResult) -> Option<String>,
) -> io::Result<()> {
    let (mut lines, mut kinds) = (Vec::new(), Vec::new());
    for run in runs {
        let held = || (run.results.iter()).filter(|result| result.verdict == Verdict::Holds);
        // The explanation of a witness opens with its question.
        for result in held().filter(|result| result.counterexamples.is_empty()) {
            let name = result.check.name(run.model);
            lines.extend(describe(run, result).map(|text| format!("{name} holds: {text}")));
        }
        if held().next().is_some() {
            kinds.extend(run.warnings.iter().map(|it| diagnostic_kind(it.diagnostic)));
        }
    }
    kinds.sort_unstable();
    kinds.dedup();
    if !kinds.is_empty() {
        let kinds = join_words(kinds.iter().map(|kind| format!("`{kind}`")), "and");
        lines.push(format!(
            "Before you trust a \"holds\", read the warnings: {kinds}."
        ));
    }
    let mut seen = FxHashSet::default();
    lines.retain(|line| seen.insert(line.clone()));
    if !lines.is_empty() {
        writeln!(out)?;
    }
    (lines.iter()).try_for_each(|line| write_paragraph(out, 0, line))
}
