//! The folder of one command.

use crate::names::{self, IDENTITY, Kind, LOCK};
use crate::{Error, Fingerprint, Identity, Shelf, record};
use serde::Deserialize;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// It is locked until this is dropped, or the process ends.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    identity: Identity,
    is_labelled: AtomicBool,

    pub(crate) period: Duration,
    pub(crate) open_shelves: AtomicUsize,
    _lock: File,
}

/// All that the identities of two releases are sure to have in common.
#[derive(Deserialize)]
struct Versioned {
    version: String,
}

impl Folder {
    /// Creates it if need be. A checkpoint is due each `period`. A refusal changes no file.
    pub fn open(path: &Path, identity: &Identity, period: Duration) -> Result<Folder, Error> {
        fs::create_dir_all(path).map_err(Error::at(path))?;
        let lock = (File::options().write(true).create(true).truncate(false))
            .open(path.join(LOCK))
            .map_err(Error::at(path))?;
        lock.try_lock().map_err(|why| match why {
            TryLockError::WouldBlock => Error::InUse(path.into()),
            TryLockError::Error(why) => Error::at(path)(why),
        })?;

        let (label, files) = (path.join(IDENTITY), names::shelved(path)?);
        let refuse = |difference| Err(Error::Foreign(path.into(), difference));
        if let Some(Versioned { version }) = record::read(&label)? {
            (identity.difference_in_version(&version)).map_or(Ok(()), refuse)?;
        }
        let theirs = record::read::<Identity>(&label)?;
        match &theirs {
            Some(theirs) => identity.difference(theirs).map_or(Ok(()), refuse)?,
            None if files.is_empty() => {}
            None => return Err(Error::Damaged(label)),
        }
        let folder = Folder {
            path: path.into(),
            identity: identity.clone(),
            is_labelled: theirs.is_some().into(),

            period,
            open_shelves: AtomicUsize::new(0),
            _lock: lock,
        };
        match folder.label() {
            // A full disk is no bad input. It ends the first search that writes.
            Ok(()) | Err(Error::Full(..)) => Ok(folder),
            Err(error) => Err(error),
        }
    }

    /// Must come before any other file is written.
    pub(crate) fn label(&self) -> Result<(), Error> {
        if !self.is_labelled.load(Relaxed) {
            record::write(&self.path.join(IDENTITY), &self.identity)?;
            self.is_labelled.store(true, Relaxed);
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// True too if it cannot tell.
    pub fn has_checkpoint(&self) -> bool {
        names::shelved(&self.path).map_or(true, |files| {
            files.iter().any(|it| it.kind == Kind::Checkpoint)
        })
    }

    /// Whether a shelf is open, so that to end the process could lose work.
    pub fn is_busy(&self) -> bool {
        self.open_shelves.load(Relaxed) > 0
    }

    /// The files of the search with this fingerprint.
    pub fn shelf(&self, name: Fingerprint) -> Shelf<'_> {
        Shelf::new(self, name)
    }

    /// Deletes the work that it holds, so that any other may use it.
    pub fn clear(&self) -> Result<(), Error> {
        let label = self.path.join(IDENTITY);
        let shelved = names::shelved(&self.path)?.into_iter().map(|it| it.path);
        self.is_labelled.store(false, Relaxed);
        (shelved.chain([names::draft(&label), label])).try_for_each(|path| names::remove(&path))
    }
}
