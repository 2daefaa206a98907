//! The table of what to time.

use crate::Fallible;
use std::path::{Path, PathBuf};

const HEADING: &str = "suite\tmodel\targuments\tw\tdepth";

pub struct Row {
    pub suite: String,
    /// The model's path as the table has it, relative to the table's folder.
    pub name: String,
    pub model: PathBuf,
    /// pml-check's, from which SPIN's follow.
    pub arguments: Vec<String>,
    pub hash_bits: u32,
    pub depth: u64,
}

impl Row {
    pub fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|argument| argument == flag)
    }

    pub fn is_bitstate(&self) -> bool {
        self.has("--bitstate")
    }

    pub fn formula(&self) -> Option<&String> {
        self.arguments.iter().skip_while(|it| *it != "--ltl").nth(1)
    }
}

pub fn read(path: &Path) -> Fallible<Vec<Row>> {
    let shown = path.display();
    let text = std::fs::read_to_string(path).map_err(|error| format!("{shown}: {error}"))?;
    let mut lines = text.lines().zip(1..);
    if lines.next() != Some((HEADING, 1)) {
        return Err(format!("{shown}:1: expected the heading {HEADING:?}").into());
    }
    let mut folder = std::path::absolute(path)?;
    folder.pop();
    let located = |(line, number)| {
        row(line, &folder).map_err(|error| format!("{shown}:{number}: {error}").into())
    };
    lines.map(located).collect()
}

fn row(line: &str, folder: &Path) -> Fallible<Row> {
    let [suite, name, arguments, hash_bits, depth] = line.split('\t').collect::<Vec<_>>()[..]
    else {
        return Err("expected five columns".into());
    };
    Ok(Row {
        suite: suite.to_owned(),
        name: name.to_owned(),
        model: folder.join(name),
        arguments: arguments.split_whitespace().map(str::to_owned).collect(),
        hash_bits: hash_bits.parse()?,
        depth: depth.parse()?,
    })
}

#[test]
fn the_own_table_names_models_that_exist() {
    let rows = read(Path::new(crate::OWN_TABLE)).unwrap();
    assert!(!rows.is_empty());
    for row in rows {
        assert!(row.model.is_file(), "{} is missing", row.name);
    }
}
