//! One violation: what failed, the trace, and why.

use super::WIDTH;
use super::prose::{list, write_notes, write_paragraph};
use super::style::{BAD, FAINT, GOOD, PLAIN, STRONG, paint};
use super::table::Table;
use crate::replay::{Cursor, Explanation, Folding};
use crate::view::{StepView, count};
use std::io::{self, Write};

const FOLDING: Folding = Folding {
    limit: 60,
    first: 8,
    last: 20,
    near_cycle: 5,
};
/// A whole trace is written in parts of this many steps, which keeps memory flat.
const PART: usize = 1000;
/// The last state is shown if it fits in this many lines.
const STATE_LINES: usize = 3;

/// How much of a trace to show.
#[derive(Clone, Copy)]
pub enum Length<'a> {
    /// Every statement.
    Whole,
    /// Every step, with an atomic sequence as one entry.
    Brief,
    /// The same, but a long trace is cut to its start and end. `replay` is the command that shows
    /// all of it, if a trail was saved.
    Folded { replay: Option<&'a str> },
}

/// What failed, the trace, and why. No blank line comes before or after.
pub fn write_explanation(
    out: &mut dyn Write,
    explanation: &Explanation,
    length: Length,
) -> io::Result<()> {
    write_heading(out, explanation)?;
    writeln!(out)?;
    let mut label = "To replay:";
    if explanation.len() > 0 {
        let mut cursor = match length {
            Length::Whole => explanation.cursor(),
            _ => explanation.cursor().brief(),
        };
        let table =
            Table::new(&explanation.wording, explanation.len()).starting_with(&cursor.state());
        match length {
            Length::Whole | Length::Brief => write_whole(out, explanation, table, &mut cursor)?,
            Length::Folded { .. } => {
                if write_folded(out, explanation, table.folded(), &mut cursor)? {
                    label = "To see every step:";
                }
            }
        }
        // The run keeps the state that an endless step began in.
        let label = match explanation
            .counterexample
            .steps
            .iter()
            .position(|step| step.endless)
        {
            Some(before) => format!("Before step {}", before + 1),
            None => format!("After step {}", explanation.len()),
        };
        let state = cursor.state();
        let state = list(&label, state.shared().filter(|each| each.value != "[]"));
        if (1..=STATE_LINES).contains(&state.len()) && state.iter().all(|line| line.len() <= WIDTH)
        {
            writeln!(out, "\n{}", state.join("\n"))?;
        }
        if !explanation.notes.is_empty() {
            writeln!(out)?;
        }
    }
    write_notes(out, &explanation.notes)?;
    if let Length::Folded {
        replay: Some(command),
    } = length
    {
        writeln!(out, "\n  {} {}", paint(FAINT, label), paint(PLAIN, command))?;
    }
    Ok(())
}

pub(super) fn write_heading(out: &mut dyn Write, explanation: &Explanation) -> io::Result<()> {
    let style = if explanation.is_witness() { GOOD } else { BAD };
    let name = paint(style, explanation.check_name());
    writeln!(out, "{name}: {}", paint(STRONG, &explanation.headline()))?;
    match explanation.question() {
        Some(question) => write_paragraph(out, 2, &question),
        None => Ok(()),
    }
}

fn write_whole(
    out: &mut dyn Write,
    explanation: &Explanation,
    mut table: Table,
    cursor: &mut Cursor,
) -> io::Result<()> {
    while cursor.taken() < explanation.len() {
        let steps: Vec<_> = cursor.take(PART).collect();
        table.fit(&steps);
        write_steps(out, explanation, &mut table, &steps)?;
    }
    write_closing_rule(out, explanation, &mut table)
}

/// Returns whether any step was left out.
fn write_folded(
    out: &mut dyn Write,
    explanation: &Explanation,
    mut table: Table,
    cursor: &mut Cursor,
) -> io::Result<bool> {
    let mut parts = Vec::new();
    for range in FOLDING.ranges(explanation.len(), explanation.counterexample.cycle_start) {
        let hidden = range.start - cursor.taken();
        cursor.seek(range.start);
        let steps: Vec<_> = cursor.take(range.len()).collect();
        table.fit(&steps);
        parts.push((hidden, steps));
    }
    for (hidden, steps) in &parts {
        if *hidden > 0 {
            table.write_rule(out, &format!("{} not shown", count(hidden, "step")))?;
        }
        write_steps(out, explanation, &mut table, steps)?;
    }
    write_closing_rule(out, explanation, &mut table)?;
    Ok(parts.len() > 1)
}

fn write_steps(
    out: &mut dyn Write,
    explanation: &Explanation,
    table: &mut Table,
    steps: &[StepView],
) -> io::Result<()> {
    let cycle_start = explanation.counterexample.cycle_start;
    let first_of_cycle = steps
        .iter()
        .position(|step| Some(step.number - 1) == cycle_start);
    let (stem, cycle) = steps.split_at(first_of_cycle.unwrap_or(steps.len()));
    table.write(out, stem)?;
    if !cycle.is_empty() {
        table.write_rule(out, "the cycle starts here")?;
    }
    table.write(out, cycle)
}

fn write_closing_rule(
    out: &mut dyn Write,
    explanation: &Explanation,
    table: &mut Table,
) -> io::Result<()> {
    match explanation.counterexample.cycle_start {
        Some(start) if start == explanation.len() => {
            table.write_rule(out, "the run stays in this state for ever")
        }
        Some(start) => table.write_rule(out, &format!("back to step {}, for ever", start + 1)),
        None => Ok(()),
    }
}
