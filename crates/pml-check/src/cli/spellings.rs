//! Keeps apart names that differ only in case, which Windows and macOS take for one file.

use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The first spelling of each name.
#[derive(Default)]
pub struct Spellings(FxHashMap<String, String>);

impl Spellings {
    /// `name`, with a hash if another spelling of it came first.
    pub fn claim(&mut self, name: &str) -> String {
        let first = self.0.entry(name.to_lowercase());
        if first.or_insert_with(|| name.to_owned()) == name {
            return name.to_owned();
        }
        format!("{name}-{:08x}", FxBuildHasher.hash_one(name) as u32)
    }
}
