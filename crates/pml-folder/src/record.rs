//! A small file that is replaced in one step: a line with a checksum, and then JSON.
//!
//! Every release must keep this form, so that each can tell which other one wrote a folder.

use crate::{Error, Fingerprint, names};
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

fn first_line(json: &[u8]) -> String {
    format!("{}\n", Fingerprint::of_bytes(json))
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    let bytes = match fs::read(path) {
        Err(why) if why.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(Error::at(path))?,
    };
    let value = (bytes.split_at_checked(first_line(&[]).len()))
        .filter(|(line, json)| *line == first_line(json).as_bytes())
        .and_then(|(_, json)| serde_json::from_slice(json).ok());
    value.map(Some).ok_or_else(|| Error::Damaged(path.into()))
}

/// When it returns, the record and the names of the files beside it survive a loss of power.
pub fn write(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_vec(value).expect("a record is plain data");
    let (draft, folder) = (names::draft(path), path.parent());
    let sync_names = || {
        // Not every system can open or flush a folder.
        let _ = folder.map(|folder| File::open(folder)?.sync_all());
    };
    let mut file = names::create(&draft)?;
    let written = (file.write_all(first_line(&json).as_bytes()))
        .and_then(|()| file.write_all(&json))
        .and_then(|()| file.sync_all());
    drop(file);
    sync_names();
    if let Err(why) = written.and_then(|()| fs::rename(&draft, path)) {
        let _ = names::remove(&draft);
        return Err(Error::at(path)(why));
    }
    sync_names();
    Ok(())
}
