//! Tests of the analysis, in one binary. In their texts, `$` stands where the cursor is.

mod half_typed;
mod names;
mod showing;
mod workspace;

use pml_editor::{Analysis, Input, Location, Position};

fn analyse(text: &str) -> Analysis {
    Analysis::new(Input {
        path: "m.pml".into(),
        text: Some(text.into()),
        ..Input::default()
    })
}

fn end_of(text: &str) -> Position {
    Position {
        line: text.matches('\n').count() as u32,
        column: (text.rsplit('\n').next().unwrap().encode_utf16()).count() as u32,
    }
}

fn at_cursor(marked: &str) -> (Analysis, Position) {
    let (before, after) = marked.split_once('$').unwrap();
    (analyse(&[before, after].concat()), end_of(before))
}

/// ASCII `text` with `new` in each of the places, which are in order.
fn replace(text: &str, places: &[Location], new: &str) -> String {
    let mut lines = Vec::from_iter(text.split('\n').map(String::from));
    for Location { range, .. } in places.iter().rev() {
        let columns = range.start.column as usize..range.end.column as usize;
        lines[range.start.line as usize].replace_range(columns, new);
    }
    lines.join("\n")
}
