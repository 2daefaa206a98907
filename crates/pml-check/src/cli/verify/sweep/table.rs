//! A sweep for people: a table of values against checks, and where each verdict changes.

use super::axis::Axis;
use crate::cli::verify::instance::{Instance, label};
use crate::cli::verify::saved::Finished;
use anstyle::{AnsiColor, Style};
use pml_check::{CheckResult, Verdict};
use pml_report::{verdict_word, violation_word};
use pml_source::printable;
use std::io::{self, Write};

const HEADING: Style = Style::new().bold();
/// With more checks than this, the kinds and lengths of violations would not fit a screen.
const MOST_DETAILED_COLUMNS: usize = 3;

/// A check's name, and how many earlier checks of the same run have that name too.
type Column<'a> = (&'a str, usize);

pub fn write(
    out: &mut dyn Write,
    axes: &[Axis],
    instances: &[Instance],
    runs: &[Finished],
) -> io::Result<()> {
    // A macro can add a check or take one away.
    let mut columns = Vec::new();
    for column in runs.iter().flat_map(columns_of) {
        if !columns.contains(&column) {
            columns.push(column);
        }
    }
    write_grid(out, &columns, instances, runs)?;
    let verdicts = Vec::from_iter(runs.iter().map(|run| run.outcome.verdicts()));
    pml_report::write_qualifiers(out, &verdicts)?;

    let mut gap = "\n";
    let mut telling = None;
    for &column in &columns {
        for (sentence, violated) in changes(axes, column, instances, runs) {
            writeln!(out, "{}{}", std::mem::take(&mut gap), printable(&sentence))?;
            telling = telling.or(violated.and_then(|run| replay_command(&runs[run], column)));
        }
    }
    let is_incomplete = |result: &CheckResult| matches!(result.verdict, Verdict::Incomplete(_));
    let incomplete = (runs.iter()).position(|run| run.outcome.results.iter().any(is_incomplete));
    if !gap.is_empty() && runs.len() > 1 && incomplete.is_none() {
        writeln!(out, "\nNo verdict changes.")?;
    }
    let mut replays = runs.iter().flat_map(Finished::replay_commands).flatten();
    if let Some(command) = telling.or_else(|| replays.next()) {
        writeln!(out, "\nEach violation has a trail, such as:\n  {command}")?;
    }

    // The first incomplete run is shown whole.
    for run in (0..runs.len()).filter(|&run| Some(run) != incomplete) {
        let with = format!(" with {}", label(&instances[run].swept));
        pml_report::write_profiles(out, &verdicts[run], &with)?;
    }
    if let Some(run) = incomplete {
        let first = label(&instances[run].swept);
        writeln!(out, "\nThe first incomplete run is {}:", printable(&first))?;
        pml_report::write_verdicts(out, runs[run].outcome.verdicts())?;
    }
    Ok(())
}

fn columns_of<'a>(run: &'a Finished) -> Vec<Column<'a>> {
    let model = run.outcome.checker.model();
    let mut columns: Vec<Column> = Vec::new();
    for result in &run.outcome.results {
        let name = result.check.name(model);
        columns.push((
            name,
            columns.iter().filter(|column| column.0 == name).count(),
        ));
    }
    columns
}

fn index_of(run: &Finished, column: Column) -> Option<usize> {
    columns_of(run).iter().position(|&each| each == column)
}

fn result_of<'a>(run: &'a Finished, column: Column) -> Option<&'a CheckResult> {
    Some(&run.outcome.results[index_of(run, column)?])
}

fn replay_command(run: &Finished, column: Column) -> Option<String> {
    run.replay_commands().swap_remove(index_of(run, column)?)
}

fn write_grid(
    out: &mut dyn Write,
    columns: &[Column],
    instances: &[Instance],
    runs: &[Finished],
) -> io::Result<()> {
    let is_detailed = columns.len() <= MOST_DETAILED_COLUMNS;
    let names = std::iter::once("").chain(columns.iter().map(|column| column.0));
    let mut rows = vec![
        names
            .map(|name| (printable(name).into_owned(), HEADING))
            .collect(),
    ];
    for (instance, run) in instances.iter().zip(runs) {
        let mut row = vec![(printable(&label(&instance.swept)).into_owned(), HEADING)];
        row.extend(
            columns
                .iter()
                .map(|&column| cell(result_of(run, column), is_detailed)),
        );
        rows.push(row);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].0.chars().count()).max();
    let mut widths: Vec<_> = (0..columns.len())
        .map(|column| width(column).unwrap_or(0) + 2)
        .collect();
    widths.push(0);
    for row in &rows {
        for ((text, style), width) in row.iter().zip(&widths) {
            write!(out, "{style}{text:width$}{style:#}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn cell(result: Option<&CheckResult>, is_detailed: bool) -> (String, Style) {
    let Some(result) = result else {
        return ("-".to_owned(), Style::new());
    };
    let mut text = verdict_word(&result.verdict).to_owned();
    let colour = match result.verdict {
        Verdict::Holds => AnsiColor::Green,
        Verdict::Incomplete(_) => AnsiColor::Yellow,
        Verdict::Violated if !is_detailed => AnsiColor::Red,
        Verdict::Violated => {
            let steps = result
                .counterexamples
                .first()
                .map(|first| first.steps.len());
            text += &match (violation_word(result), steps) {
                (kind, None) => format!(" ({kind})"),
                (kind, Some(1)) => format!(" ({kind}, 1 step)"),
                (kind, Some(steps)) => format!(" ({kind}, {steps} steps)"),
            };
            AnsiColor::Red
        }
    };
    (text, colour.on_default())
}

/// A sentence for each change between neighbours on an axis, with a run on its violated side.
fn changes(
    axes: &[Axis],
    column: Column,
    instances: &[Instance],
    runs: &[Finished],
) -> Vec<(String, Option<usize>)> {
    let verdict = |run: usize| result_of(&runs[run], column).map(|result| &result.verdict);
    let is_decided = |run: usize| !matches!(verdict(run), Some(Verdict::Incomplete(_)));
    let mut sentences = Vec::new();
    let mut stride = runs.len();
    for (position, Axis(values)) in axes.iter().enumerate() {
        stride /= values.len();
        // Each change, and the runs before it: one for each setting of the other axes.
        let mut found: Vec<(String, Vec<usize>)> = Vec::new();
        for run in (0..runs.len()).filter(|run| run / stride % values.len() + 1 < values.len()) {
            let pair = [run, run + stride];
            let [Some(before), Some(after)] = pair.map(|run| verdict(run).map(verdict_word)) else {
                continue;
            };
            let [from, to] = pair.map(|run| label(&instances[run].swept[position..=position]));
            let change = format!(
                "{} changes from {before} at {from} to {after} at {to}",
                column.0
            );
            match found.iter_mut().find(|(seen, _)| *seen == change) {
                Some((_, firsts)) => firsts.push(run),
                None if before != after && pair.into_iter().all(is_decided) => {
                    found.push((change, vec![run]))
                }
                None => {}
            }
        }
        for (mut sentence, firsts) in found {
            if firsts.len() < runs.len() / values.len() {
                let others = firsts.iter().map(|&run| {
                    let mut swept = instances[run].swept.clone();
                    swept.remove(position);
                    label(&swept)
                });
                sentence += &format!(", with {}", others.collect::<Vec<_>>().join(" or "));
            }
            let mut pair = [firsts[0], firsts[0] + stride].into_iter();
            let violated = pair.find(|&run| verdict(run) == Some(&Verdict::Violated));
            sentences.push((sentence + ".", violated));
        }
    }
    sentences
}
