//! Stepping forwards and backwards through a counterexample.

use super::{Cursor, Explanation};
use crate::text::{Table, ask, write_heading, write_notes, write_state};
use std::io::{self, BufRead, Write};

const HELP: &str =
    "Enter: next step, b: back, a number: go to that step, c: the cycle, e: the end, q: quit";

/// Steps forwards and backwards on commands from `input`, until `q` or the end of the input.
pub fn replay_interactively(
    input: &mut dyn BufRead,
    out: &mut dyn Write,
    explanation: &Explanation,
) -> io::Result<()> {
    let (last, cycle_start) = (explanation.len(), explanation.counterexample.cycle_start);
    let mut cursor = explanation.cursor();
    write_heading(out, explanation)?;
    writeln!(out, "{HELP}")?;
    show(out, explanation, &mut cursor, 0)?;
    loop {
        let here = cursor.taken();
        let in_cycle = if cycle_start.is_some_and(|start| here > start) {
            ", in the cycle"
        } else {
            ""
        };
        let Some(command) = ask(input, out, &format!("step {here} of {last}{in_cycle}"))? else {
            return Ok(());
        };
        let target = match command.as_str() {
            "" | "n" if here < last => Ok(here + 1),
            "" | "n" => cycle_start
                .map(|start| start + 1)
                .filter(|&first| first <= last)
                .ok_or("This is the last step."),
            "b" => here.checked_sub(1).ok_or("This is the start."),
            "c" => cycle_start.ok_or("This trace has no cycle."),
            "e" => Ok(last),
            other => match other.parse() {
                Ok(step) if step <= last => Ok(step),
                Ok(_) => Err("There is no such step."),
                Err(_) => Err(HELP),
            },
        };
        match target {
            Ok(step) => show(out, explanation, &mut cursor, step)?,
            Err(hint) => writeln!(out, "{hint}")?,
        }
    }
}

/// A step, and the state after it.
fn show(
    out: &mut dyn Write,
    explanation: &Explanation,
    cursor: &mut Cursor,
    step: usize,
) -> io::Result<()> {
    let wording = &explanation.wording;
    writeln!(out)?;
    cursor.seek(step.saturating_sub(1));
    if let Some(view) = cursor.take(step.min(1)).next() {
        Table::new(wording, step).write(out, &[view])?;
        writeln!(out)?;
    }
    write_state(out, wording, &cursor.state())?;
    if step == explanation.len() {
        writeln!(out)?;
        write_notes(out, &explanation.notes)?;
    }
    Ok(())
}
