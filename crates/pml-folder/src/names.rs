//! The names of our files. Nothing else in a folder is ever read, written or deleted.

use crate::{Error, Fingerprint};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// It is never deleted, since two processes could then each lock a file of this name.
pub const LOCK: &str = "pml-check.lock";
pub const IDENTITY: &str = "pml-check.identity";

const PREFIX: &str = "pml-check-";
const DRAFT: &str = ".new";
const CHECKPOINT: &str = "checkpoint";
const VOLUME: &str = ".states";

/// A file of some shelf.
pub struct Shelved {
    pub path: PathBuf,
    pub shelf: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Checkpoint,
    Draft,
    Volume(u64),
}

pub fn checkpoint(shelf: Fingerprint) -> String {
    format!("{PREFIX}{shelf}.{CHECKPOINT}")
}

pub fn volume(shelf: Fingerprint, number: u64) -> String {
    format!("{PREFIX}{shelf}.{number}{VOLUME}")
}

/// Where a record is written, before it takes the place of `path`.
pub fn draft(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(DRAFT);
    name.into()
}

/// Checkpoints come first, so that deleting in this order leaves none that names a missing volume.
pub fn shelved(folder: &Path) -> Result<Vec<Shelved>, Error> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(Error::at(folder))? {
        let entry = entry.map_err(Error::at(folder))?;
        if let Some((shelf, kind)) = entry.file_name().to_str().and_then(parse) {
            let (path, shelf) = (entry.path(), shelf.to_owned());
            files.push(Shelved { path, shelf, kind });
        }
    }
    files.sort_by_key(|file| file.kind);
    Ok(files)
}

fn parse(name: &str) -> Option<(&str, Kind)> {
    let (shelf, rest) = name.strip_prefix(PREFIX)?.split_once('.')?;
    let kind = match rest.strip_prefix(CHECKPOINT) {
        Some("") => Kind::Checkpoint,
        Some(DRAFT) => Kind::Draft,
        _ => Kind::Volume(rest.strip_suffix(VOLUME)?.parse().ok()?),
    };
    (shelf.len() == 32 && shelf.bytes().all(|it| it.is_ascii_hexdigit())).then_some((shelf, kind))
}

pub fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(why) if why.kind() != io::ErrorKind::NotFound => Err(Error::at(path)(why)),
        _ => Ok(()),
    }
}

/// An empty file. One that a crash left is unlinked first, so that no link is written through.
pub fn create(path: &Path) -> Result<fs::File, Error> {
    remove(path)?;
    fs::File::create_new(path).map_err(Error::at(path))
}
