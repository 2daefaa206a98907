//! Texts that stand in front of the files that they will be saved as.

use pml_source::{FileSystem, Files, SOURCE_MEBIBYTES};
use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Unsaved {
    /// By the paths that `resolve` gives.
    pub texts: BTreeMap<PathBuf, Arc<str>>,
    pub saved: Files,
}

impl FileSystem for Unsaved {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self.texts.get(&self.resolve(path)) {
            Some(text) => Box::new(text.as_bytes()),
            None => Box::new(Cursor::new(self.saved.read_text(path, SOURCE_MEBIBYTES)?)),
        })
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        let unsaved = Some(self.resolve(path)).filter(|path| self.texts.contains_key(path));
        unsaved.or_else(|| self.saved.identify(path))
    }

    /// A file that was never saved is known by its folder.
    fn resolve(&self, path: &Path) -> PathBuf {
        match (self.saved.identify(path), path.parent(), path.file_name()) {
            (None, Some(folder), Some(name)) => self.saved.resolve(folder).join(name),
            _ => self.saved.resolve(path),
        }
    }
}
