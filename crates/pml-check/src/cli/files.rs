//! Writing trails and pages: whole or not at all, and never over an input.

use pml_source::printable;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The files that a command read.
pub struct Inputs(Vec<PathBuf>);

impl Inputs {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        let real = paths
            .into_iter()
            .filter_map(|path| path.canonicalize().ok());
        Self(real.collect())
    }

    pub fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.0.contains(&real))
    }
}

pub fn save(
    path: &Path,
    inputs: &Inputs,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if inputs.contains(path) {
        return Err(io::Error::other("it is one of the inputs"));
    }
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush())
    };
    // A pipe or a device, such as /dev/stdout, is written to and not replaced.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fill(&File::create(path)?);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Made by `create_new`, it gets a new file's usual permissions and a plain error.
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    fill(draft.as_file())?;
    draft.persist(&path)?;
    Ok(())
}

/// As it can be pasted into a shell.
pub fn for_shell(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain =
        |c: char| c.is_alphanumeric() || "_-+=.:/".contains(c) || std::path::is_separator(c);
    if text.chars().all(is_plain) {
        text.into_owned()
    } else {
        format!("'{}'", printable(&text).replace('\'', r"'\''"))
    }
}
