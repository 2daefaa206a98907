//! Where users' files come from: the disk, or whatever an editor or a browser has in its place.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{fmt, fs::File, sync::Arc};

/// The most that a file written by hand may hold.
pub const SOURCE_MEBIBYTES: u64 = 64;

/// Supplies models, the files that they include, property files, trails and RML specifications.
pub trait FileSystem: Send + Sync {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// If there is a file at `path`, a name that all paths to that file share. `#include` looks
    /// for files with this, and `#pragma once` tells them apart by it.
    fn identify(&self, path: &Path) -> Option<PathBuf>;

    /// The path of a file or a folder, such that it means the same from any working folder.
    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// The operating system's files.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl FileSystem for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(File::open(path)?))
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        (path.is_file()).then(|| self.resolve(path))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        (Path::new(".").join(path).canonicalize()).unwrap_or_else(|_| path.to_owned())
    }
}

/// A [`FileSystem`] that clones share. The default is the [`Disk`].
#[derive(Clone)]
pub struct Files(Arc<dyn FileSystem>);

impl Files {
    pub fn new(system: impl FileSystem + 'static) -> Self {
        Self(Arc::new(system))
    }

    pub fn identify(&self, path: &Path) -> Option<PathBuf> {
        self.0.identify(path)
    }

    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.0.resolve(path)
    }

    /// Reads UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD, and each
    /// line ends in a line feed.
    pub fn read_text(&self, path: &Path, most_mebibytes: u64) -> io::Result<String> {
        let (mut bytes, limit) = (Vec::new(), most_mebibytes << 20);
        // A pipe or a device has no size to ask for, and may have no end.
        if self.0.open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            let limit = format!("the limit is {most_mebibytes} MiB");
            return Err(io::Error::other(limit));
        }
        let text = decode(&bytes);
        Ok(if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.into_owned()
        })
    }
}

/// `encoding_rs` would link the tables of every legacy encoding, a tenth of the playground's download.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units = (pairs.iter().copied().map(unit)).chain(odd.first().map(|_| 0xFFFD));
        String::from_utf16_lossy(&Vec::from_iter(units)).into()
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

impl Default for Files {
    fn default() -> Self {
        Self::new(Disk)
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Files").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn a_byte_order_mark_chooses_the_encoding_and_bad_bytes_are_replaced() {
        assert_eq!(decode(b"a\xC3\xA9\xE9"), "aé\u{FFFD}");
        assert_eq!(decode(b"\xEF\xBB\xBFa"), "a");
        assert_eq!(decode(b"\xFF\xFEa\0\x3D\xD8\0\xDEb"), "a\u{1F600}\u{FFFD}");
        assert_eq!(decode(b"\xFE\xFF\xD8\x3D\0a"), "\u{FFFD}a");
    }
}
