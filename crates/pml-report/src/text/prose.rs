//! Wrapped text: notes, and lists of values.

use super::WIDTH;
use super::style::{PLAIN, STRONG, paint};
use crate::diagnosis::Note;
use crate::view::{StateView, Wording};
use std::io::{self, Write};
use textwrap::core::display_width;

pub(super) fn write_paragraph(out: &mut dyn Write, indent: usize, text: &str) -> io::Result<()> {
    let pieces = text
        .split('`')
        .enumerate()
        .map(|(index, piece)| paint([PLAIN, STRONG][index % 2], piece));
    let text = pieces.collect::<Vec<_>>().join("`");
    let (first, later) = (" ".repeat(indent), " ".repeat(indent + 4));
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(&first)
        .subsequent_indent(&later)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&text, options))
}

pub(crate) fn write_notes(out: &mut dyn Write, notes: &[Note]) -> io::Result<()> {
    notes
        .iter()
        .try_for_each(|note| write_paragraph(out, 2 + 2 * note.depth, &note.text))
}

/// Joins items with commas into lines of at most `width` columns, never breaking an item.
pub(super) fn pack(items: impl IntoIterator<Item = String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if display_width(line) + 2 + display_width(&item) < width => {
                *line += &format!(", {item}")
            }
            Some(line) => {
                line.push(',');
                lines.push(item);
            }
            None => lines.push(item),
        }
    }
    lines
}

/// The lines of `label: a, b, c`. None if there are no items.
pub(super) fn list(label: &str, items: impl Iterator<Item = impl ToString>) -> Vec<String> {
    let indent = display_width(label) + 4;
    let items = items.map(|item| paint(PLAIN, &item.to_string()));
    let lines = pack(items, WIDTH.saturating_sub(indent))
        .into_iter()
        .enumerate();
    let lines = lines.map(|(index, line)| match index {
        0 => format!("  {}: {line}", paint(PLAIN, label)),
        _ => format!("{:indent$}{line}", ""),
    });
    lines.collect()
}

pub(super) fn state_lines(wording: &Wording, state: &StateView) -> Vec<String> {
    let mut lines = list("globals", state.globals.iter());
    lines.extend(list("channels", state.channels.iter()));
    for process in &state.processes {
        let place = format!("at {}", wording.long_place(process.line));
        let locals = process.locals.iter().map(ToString::to_string);
        lines.extend(list(
            &wording.process(process.actor),
            [place].into_iter().chain(locals),
        ));
    }
    lines.extend(list("watches", state.watches.iter()));
    lines
}
