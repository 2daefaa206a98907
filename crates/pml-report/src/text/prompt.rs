//! A session at a prompt. Replay and simulation share it, and so their keys.

use super::explanation::write_heading;
use super::prose::{state_lines, write_notes, write_paragraph};
use super::style::{FAINT, NOTABLE, PLAIN, STRONG, paint};
use super::table::Table;
use crate::Session;
use crate::view::shorten;
use pml_engine::Counterexample;
use pml_source::Refusal;
use std::io::{self, BufRead, Write};

const HINT: &str = "Enter: go on, a number: take that move, b: back, ?: all keys, q: quit";
const KEYS: &str = "  Enter     the trail's next step, or else a random move
  N         take move N, even if it leaves the trail
  b, u      back
  g N       go to step N
  c, e      go to the cycle, or to the end
  l         list each statement of the last step
  v         the variables
  w         what each blocked process waits for
  p EXPR    the value of an expression, an array, a record or a channel
  s [FILE]  save the run so far as a trail
  q         quit";

const STATEMENT_WIDTH: usize = 70;
/// Unasked, the state is shown if it has at most so many lines, and so many blocked processes are.
const STATE_LINES: usize = 8;
const SHOWN_BLOCKED: usize = 6;
/// One key goes on at random for about this many statements at most.
const LONGEST_DASH: usize = 10_000;

/// Saves a run, under the name that the user gave if any. Gives the command that replays it.
pub type SaveTrail<'s> = dyn FnMut(&Counterexample, Option<&str>) -> Result<String, Refusal> + 's;

/// Obeys the commands of `input`, until `q` or its end.
pub fn interact(
    session: &mut Session,
    input: &mut dyn BufRead,
    out: &mut dyn Write,
    save: &mut SaveTrail,
) -> io::Result<()> {
    if let Some(trail) = &session.trail {
        write_heading(out, trail)?;
    }
    writeln!(out, "{HINT}")?;
    write_screen(out, session)?;
    while let Some(command) = ask(input, out, &prompt(session))? {
        let (key, argument) = command
            .split_once(char::is_whitespace)
            .unwrap_or((&command, ""));
        match (key, argument.trim()) {
            ("q", "") => break,
            ("?" | "h" | "help", "") => writeln!(out, "{KEYS}")?,
            ("l", "") if session.steps() == 0 => writeln!(out, "No step has been taken.")?,
            ("l", "") => write_step(out, session, false)?,
            ("v", "") => write_state(out, session, usize::MAX)?,
            ("w", "") if session.blocked().is_empty() => match session.conclusion() {
                Some(conclusion) => write_notes(out, &conclusion.notes)?,
                None if session.is_inside_atomic() => {
                    writeln!(out, "All others wait for the atomic sequence.")?
                }
                None => writeln!(out, "No process is blocked.")?,
            },
            ("w", "") => write_blocked(out, session, usize::MAX)?,
            ("p", text) if !text.is_empty() => {
                let value = session.evaluate(text);
                write_answer(out, value.map(|value| format!("  {text} = {value}")))?
            }
            ("s", file) => {
                let file = Some(file).filter(|file| !file.is_empty());
                let saved = session.counterexample().and_then(|run| save(&run, file));
                write_answer(
                    out,
                    saved.map(|replay| format!("Saved. To replay: {replay}")),
                )?
            }
            (key, argument) => match travel(session, key, argument) {
                Ok(()) => write_screen(out, session)?,
                Err(hint) => writeln!(out, "{hint}")?,
            },
        }
    }
    Ok(())
}

/// The keys that move. An error says why this one did not.
fn travel(session: &mut Session, key: &str, argument: &str) -> Result<(), &'static str> {
    let trail = (session.trail.as_ref()).map(|it| (it.len(), it.counterexample.cycle_start));
    let (has_moved, otherwise) = match (key, argument) {
        ("" | "n", "") if session.is_on_trail() => (session.advance(), "This is the last step."),
        ("" | "n", "") => (
            session.advance(),
            "The run is over. b: back, s: save it, q: quit",
        ),
        ("b" | "u", "") => (session.undo(), "This is the start."),
        ("c", "") => match trail {
            Some((_, Some(start))) => (session.go_to_trail(start), ""),
            _ => (false, "There is no cycle."),
        },
        ("e", "") => match trail {
            Some((last, _)) => (session.go_to_trail(last), ""),
            None => (dash(session, usize::MAX), "The run is over."),
        },
        ("g", step) if let Ok(step) = step.parse() => {
            let has_moved = session.go_to(step)
                || session.go_to_trail(step)
                || (trail.is_none() && dash(session, step));
            (has_moved, "There is no such step.")
        }
        (number, "") if let Ok(number) = number.parse::<usize>() => {
            let has_moved = session.take(number.wrapping_sub(1));
            (has_moved, "There is no such move. `g N` goes to step N.")
        }
        _ => (false, HINT),
    };
    if has_moved { Ok(()) } else { Err(otherwise) }
}

/// Takes random moves until `step` is over. Says whether there was any.
fn dash(session: &mut Session, step: usize) -> bool {
    let mut moves = 0;
    while moves < LONGEST_DASH
        && (session.steps() < step || session.is_inside_atomic())
        && session.advance()
    {
        moves += session.statements_of_last_turn();
    }
    moves > 0
}

fn prompt(session: &Session) -> String {
    let here = session.steps();
    match &session.trail {
        None => format!("step {here}"),
        Some(_) if !session.is_on_trail() => format!("step {here}, off the trail"),
        Some(trail) => match trail.counterexample.cycle_start {
            Some(start) if here > start => format!("step {here} of {}, in the cycle", trail.len()),
            _ => format!("step {here} of {}", trail.len()),
        },
    }
}

/// The user's next command, or None if the input ends.
fn ask(input: &mut dyn BufRead, out: &mut dyn Write, prompt: &str) -> io::Result<Option<String>> {
    write!(out, "{}> ", paint(STRONG, prompt))?;
    out.flush()?;
    let mut line = Vec::new();
    if input.read_until(b'\n', &mut line)? == 0 {
        writeln!(out)?;
        return Ok(None);
    }
    let line = String::from_utf8_lossy(&line);
    Ok(Some(line.trim_start_matches('\u{feff}').trim().to_owned()))
}

/// The last step, the state after it, and what can happen next.
fn write_screen(out: &mut dyn Write, session: &mut Session) -> io::Result<()> {
    writeln!(out)?;
    write_step(out, session, true)?;
    write_state(out, session, STATE_LINES)?;
    if let Some(conclusion) = session.conclusion() {
        writeln!(out, "{}", paint(STRONG, &conclusion.headline))?;
        write_notes(out, &conclusion.notes)?;
        return writeln!(out);
    }
    if session.is_inside_atomic() {
        writeln!(
            out,
            "  {}",
            paint(FAINT, "The atomic sequence goes on with:")
        )?;
    }
    for (offer, number) in session.offers().iter().zip(1..) {
        let parties = offer.parties.iter().map(|it| {
            let statement = shorten(&it.statement, STATEMENT_WIDTH);
            paint(PLAIN, &format!("{}, {}: {statement}", it.process, it.place))
        });
        let parties = parties.collect::<Vec<_>>().join("\n       with ");
        let mark = offer
            .follows_trail
            .then(|| paint(NOTABLE, "  <- the trail"));
        writeln!(out, "{number:>4})  {parties}{}", mark.unwrap_or_default())?;
    }
    write_blocked(out, session, SHOWN_BLOCKED)?;
    writeln!(out)
}

fn write_step(out: &mut dyn Write, session: &mut Session, is_brief: bool) -> io::Result<()> {
    let Some(view) = session.step_view(is_brief) else {
        return Ok(());
    };
    let table = Table::new(&session.wording, view.number);
    (if is_brief { table.folded() } else { table }).write(out, &[view])?;
    writeln!(out)
}

fn write_state(out: &mut dyn Write, session: &mut Session, most_lines: usize) -> io::Result<()> {
    let state = session.state_view();
    let lines = state_lines(&session.wording, &state);
    if (1..=most_lines).contains(&lines.len()) {
        writeln!(out, "{}\n", lines.join("\n"))?;
    }
    Ok(())
}

fn write_blocked(out: &mut dyn Write, session: &mut Session, most: usize) -> io::Result<()> {
    let blocked = session.blocked();
    for process in blocked.iter().take(most) {
        write_notes(out, &process.notes)?;
    }
    match blocked.len().saturating_sub(most) {
        0 => Ok(()),
        more => write_paragraph(out, 2, &format!("... and {more} more, which `w` shows")),
    }
}

fn write_answer(out: &mut dyn Write, answer: Result<String, Refusal>) -> io::Result<()> {
    match answer {
        Ok(text) => writeln!(out, "{}", paint(PLAIN, &text)),
        Err(refusal) => writeln!(out, "{}", refusal.render(true)),
    }
}
