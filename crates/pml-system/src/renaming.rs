//! How steps rename processes, in a system whose states stand for all their permutations.

use crate::Pid;
use indexmap::IndexSet;
use std::sync::{Arc, Mutex, PoisonError};

/// A number from [`Renamings`]. The default renames nobody.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Renaming(pub u32);

/// Permutations, numbered as threads meet them. Each gives, for a pid in the source of a step, the
/// same process's pid in the successor. Pids past its end stay as they are.
#[derive(Debug)]
pub struct Renamings(Mutex<IndexSet<Arc<[Pid]>>>);

impl Default for Renamings {
    fn default() -> Self {
        Self(Mutex::new([Arc::default()].into()))
    }
}

impl Renamings {
    pub fn number(&self, pids: Vec<Pid>) -> Renaming {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Renaming(all.insert_full(pids.into()).0 as u32)
    }

    /// All so far, in order of number.
    pub fn list(&self) -> Vec<Arc<[Pid]>> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().cloned().collect()
    }
}
