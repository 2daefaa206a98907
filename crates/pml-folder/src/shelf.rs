//! The files of one search.
//!
//! Data is appended to *volumes*, and never changed. A checkpoint is a record that names the volumes
//! that it needs. A volume is deleted once neither the search nor the last checkpoint needs it.

use crate::names::{self, Kind};
use crate::{Error, Fingerprint, Folder, record};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;
use twox_hash::XxHash3_64;

/// A volume is closed at one part in this many of all, within these bounds. Space is freed by volumes.
const VOLUME_SHARE: u64 = 64;
const VOLUME_BYTES: RangeInclusive<u64> = 128 << 10..=1 << 30;
/// Volumes that only the checkpoint needs may take one part in this many, or a few small ones.
const OUTDATED_SHARE: u64 = 12;
const FEW_VOLUMES: u64 = 4;
/// A checkpoint that costs little is worth taking so many times as often.
const CHEAP_CHECKPOINTS: u32 = 8;

/// Where some words were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    volume: u64,
    offset: u64,
    words: usize,
    checksum: u64,
}

impl Extent {
    pub fn bytes(&self) -> u64 {
        (self.words * size_of::<u64>()) as u64
    }
}

#[derive(Serialize, Deserialize)]
struct Checkpoint<T> {
    shelf: Fingerprint,
    /// The length of each.
    volumes: BTreeMap<u64, u64>,
    content: T,
}

struct Ledger {
    /// The length of each volume, and of each that the checkpoint needs as it was then.
    volumes: BTreeMap<u64, u64>,
    committed: BTreeMap<u64, u64>,
    open: Option<(u64, File)>,
    next_volume: u64,
    /// The bytes of the volumes that only the checkpoint needs.
    outdated: u64,
    bytes: u64,
    most_bytes: u64,
    committed_at: Instant,
}

/// Threads may share it. [`Shelf::load`] comes first.
pub struct Shelf<'f> {
    folder: &'f Folder,
    name: Fingerprint,
    ledger: Mutex<Ledger>,
    fault: OnceLock<Error>,
}

impl<'f> Shelf<'f> {
    pub(crate) fn new(folder: &'f Folder, name: Fingerprint) -> Self {
        folder.open_shelves.fetch_add(1, Relaxed);
        Shelf {
            folder,
            name,
            ledger: Mutex::new(Ledger {
                volumes: BTreeMap::new(),
                committed: BTreeMap::new(),
                open: None,
                next_volume: 0,
                outdated: 0,
                bytes: 0,
                most_bytes: 0,
                committed_at: Instant::now(),
            }),
            fault: OnceLock::new(),
        }
    }

    /// The content of the last checkpoint. What was written after that is deleted.
    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        self.noting_fault(|| {
            let path = self.checkpoint_path();
            let (volumes, content) = match record::read::<Checkpoint<T>>(&path)? {
                Some(it) if it.shelf != self.name => return Err(Error::Damaged(path)),
                Some(it) => (it.volumes, Some(it.content)),
                None => (BTreeMap::new(), None),
            };
            self.remove_files(|kind| match kind {
                Kind::Checkpoint => false,
                Kind::Draft => true,
                Kind::Volume(number) => !volumes.contains_key(&number),
            })?;
            let mut ledger = self.ledger();
            ledger.next_volume = volumes.keys().last().map_or(0, |last| last + 1);
            ledger.bytes = volumes.values().sum();
            ledger.most_bytes = ledger.bytes;
            (ledger.committed, ledger.volumes) = (volumes.clone(), volumes);
            Ok(content)
        })
    }

    pub fn append(&self, words: &[u64]) -> Result<Extent, Error> {
        self.noting_fault(|| {
            let (bytes, ledger) = (bytemuck::cast_slice(words), &mut *self.ledger());
            let (volume, mut file) = match ledger.open.take() {
                Some(open) => open,
                None => {
                    self.folder.label()?;
                    let volume = ledger.next_volume;
                    ledger.next_volume += 1;
                    (volume, names::create(&self.volume_path(volume))?)
                }
            };
            let length = ledger.volumes.entry(volume).or_default();
            (file.write_all(bytes)).map_err(|why| Error::at(&self.volume_path(volume))(why))?;
            let extent = Extent {
                volume,
                offset: *length,
                words: words.len(),
                checksum: XxHash3_64::oneshot(bytes),
            };
            *length += extent.bytes();
            ledger.bytes += extent.bytes();
            ledger.most_bytes = ledger.most_bytes.max(ledger.bytes);
            let full =
                (ledger.bytes / VOLUME_SHARE).clamp(*VOLUME_BYTES.start(), *VOLUME_BYTES.end());
            ledger.open = (*length < full).then_some((volume, file));
            Ok(extent)
        })
    }

    /// What is appended next will be needed for another span of time than what came before.
    pub fn close_volume(&self) {
        self.ledger().open = None;
    }

    /// Replaces `words`.
    pub fn read(&self, extent: &Extent, words: &mut Vec<u64>) -> Result<(), Error> {
        self.noting_fault(|| {
            let path = self.volume_path(extent.volume);
            words.resize(extent.words, 0);
            let bytes = bytemuck::cast_slice_mut(words);
            let read = File::open(&path).and_then(|mut file| {
                file.seek(SeekFrom::Start(extent.offset))?;
                file.read_exact(bytes)
            });
            let is_lost = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::UnexpectedEof);
            match read {
                Ok(()) if XxHash3_64::oneshot(bytes) == extent.checksum => Ok(()),
                Err(why) if !is_lost(why.kind()) => Err(Error::at(&path)(why)),
                _ => Err(Error::Damaged(path)),
            }
        })
    }

    /// Makes `content` the checkpoint, which needs just the `live` extents.
    pub fn commit<'e>(
        &self,
        content: &impl Serialize,
        live: impl IntoIterator<Item = &'e Extent>,
    ) -> Result<(), Error> {
        self.noting_fault(|| {
            self.folder.label()?;
            let (live, ledger) = (volumes_of(live), &mut *self.ledger());
            let mut volumes = ledger.volumes.clone();
            volumes.retain(|number, _| live.contains(number));
            for (&number, length) in &volumes {
                if ledger.committed.get(&number) != Some(length) {
                    let path = self.volume_path(number);
                    let file = File::options().write(true).open(&path);
                    (file.and_then(|file| file.sync_all())).map_err(Error::at(&path))?;
                }
            }
            let checkpoint = Checkpoint {
                shelf: self.name,
                volumes,
                content,
            };
            // After an error, either checkpoint may be the one on disk.
            ledger.committed.extend(&checkpoint.volumes);
            record::write(&self.checkpoint_path(), &checkpoint)?;
            (ledger.committed, ledger.committed_at) = (checkpoint.volumes, Instant::now());
            self.sweep(ledger, &live)
        })
    }

    /// Frees what space it can, given that only the `live` extents will be read again.
    pub fn tidy<'e>(&self, live: impl IntoIterator<Item = &'e Extent>) -> Result<(), Error> {
        self.noting_fault(|| self.sweep(&mut self.ledger(), &volumes_of(live)))
    }

    fn sweep(&self, ledger: &mut Ledger, live: &BTreeSet<u64>) -> Result<(), Error> {
        ledger.open.take_if(|(number, _)| !live.contains(number));
        ledger.outdated = 0;
        for (number, length) in ledger.volumes.clone() {
            if live.contains(&number) {
                continue;
            } else if ledger.committed.contains_key(&number) {
                ledger.outdated += length;
            } else {
                names::remove(&self.volume_path(number))?;
                ledger.volumes.remove(&number);
                ledger.bytes -= length;
            }
        }
        Ok(())
    }

    /// Whether it is time for a checkpoint.
    pub fn is_due(&self) -> bool {
        self.ledger().committed_at.elapsed() >= self.folder.period
    }

    /// Whether one is worth taking if the data is on disk anyway: for the time, or to free space.
    pub fn is_nearly_due(&self) -> bool {
        let ledger = self.ledger();
        let tolerated = (ledger.bytes / OUTDATED_SHARE).max(FEW_VOLUMES * VOLUME_BYTES.start());
        ledger.committed_at.elapsed() >= self.folder.period / CHEAP_CHECKPOINTS
            || ledger.outdated > tolerated
    }

    /// The most that its volumes have taken at once, since it was loaded.
    pub fn most_bytes(&self) -> u64 {
        self.ledger().most_bytes
    }

    /// Deletes its files.
    pub fn clear(self) -> Result<(), Error> {
        self.close_volume();
        self.remove_files(|_| true)
    }

    /// The first error that it gave.
    pub fn fault(&self) -> Option<&Error> {
        self.fault.get()
    }

    /// For a checkpoint that is whole, but makes no sense.
    pub fn reject_checkpoint(&self) -> Error {
        (self.fault)
            .get_or_init(|| Error::Damaged(self.checkpoint_path()))
            .clone()
    }

    fn remove_files(&self, is_doomed: impl Fn(Kind) -> bool) -> Result<(), Error> {
        let (files, name) = (names::shelved(self.folder.path())?, self.name.to_string());
        let mut doomed = (files.iter()).filter(|file| file.shelf == name && is_doomed(file.kind));
        doomed.try_for_each(|file| names::remove(&file.path))
    }

    fn noting_fault<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        work().inspect_err(|error| drop(self.fault.set(error.clone())))
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn checkpoint_path(&self) -> PathBuf {
        self.folder.path().join(names::checkpoint(self.name))
    }

    fn volume_path(&self, number: u64) -> PathBuf {
        self.folder.path().join(names::volume(self.name, number))
    }
}

impl Drop for Shelf<'_> {
    /// Deletes what the checkpoint does not need, which matters most when the disk is full.
    fn drop(&mut self) {
        let _ = self.tidy([]);
        self.folder.open_shelves.fetch_sub(1, Relaxed);
    }
}

fn volumes_of<'e>(extents: impl IntoIterator<Item = &'e Extent>) -> BTreeSet<u64> {
    let mut last = None;
    let volumes = extents.into_iter().map(|extent| extent.volume);
    (volumes.filter(|&volume| last.replace(volume) != Some(volume))).collect()
}
