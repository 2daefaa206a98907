//! Why a folder cannot be used.

use crate::Difference;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("another process is using {0}")]
    InUse(PathBuf),
    #[error("{0} holds a search of {1}")]
    Foreign(PathBuf, Difference),
    #[error("{0} is damaged or missing")]
    Damaged(PathBuf),
    /// With the system's words.
    #[error("cannot write {0}: {1}")]
    Full(PathBuf, String),
    #[error("cannot use {0}: {1}")]
    Unusable(PathBuf, String),
}

impl Error {
    /// Whether the folder's content is at fault, so that to try again is no use.
    pub fn is_refusal(&self) -> bool {
        !matches!(self, Error::Full(..) | Error::Unusable(..))
    }

    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
        move |why| match why.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Error::Full(path.to_owned(), why.to_string())
            }
            _ => Error::Unusable(path.to_owned(), why.to_string()),
        }
    }
}
