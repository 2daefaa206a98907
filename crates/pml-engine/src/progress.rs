//! Keeps the count of a check's states from running backwards, though its search starts again, changes
//! engine, or is followed by one that shortens a trail.

use crate::{Check, Progress, Statistics};
use rustc_hash::FxHashMap;
use std::sync::Mutex;

#[derive(Default)]
pub struct Furthest(Mutex<FxHashMap<Check, Statistics>>);

impl Furthest {
    pub fn hold<'a>(&self, mut progress: Progress<'a>) -> Progress<'a> {
        if let Progress::Searching {
            checks: [check, ..],
            statistics,
            ..
        } = &mut progress
        {
            let mut all = self.0.lock().expect("no panic holds this lock");
            let furthest = all.entry(*check).or_default();
            match statistics.states >= furthest.states {
                true => *furthest = *statistics,
                false => *statistics = *furthest,
            }
        }
        progress
    }
}
