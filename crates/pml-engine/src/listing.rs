//! The different violations of each check, gathered as they are found. They outlive a search that
//! starts again.

use crate::evidence::Found;
use crate::{Counterexample, Kind, Run, WITNESSES_AFTER_STOP};
use pml_search::Path;
use pml_system::Goal;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard};

/// A list is cut to what fits, at this much for each counterexample.
const VIOLATION_BYTES: usize = 8 << 10;

pub struct Listing {
    /// For each check: as many as were asked for and fit, and as many as fit.
    pub most: usize,
    pub room: usize,
    lists: Mutex<BTreeMap<Goal, List>>,
}

#[derive(Default)]
pub struct List {
    pub counterexamples: Vec<Counterexample>,
    pub identities: FxHashSet<u64>,
    /// The paths of the present search whose violations have all been seen.
    pub followed: FxHashSet<Path>,
    /// The path to the first, and whether that is proved shortest.
    pub first: Option<(Path, bool)>,
    /// Whether a violation was passed over.
    is_partial: bool,
}

impl Listing {
    pub fn new(max_violations: usize, max_memory: usize) -> Self {
        let room = 2 + max_memory / VIOLATION_BYTES;
        Self {
            most: max_violations.min(room),
            room,
            lists: Mutex::default(),
        }
    }

    pub fn lists(&self) -> MutexGuard<'_, BTreeMap<Goal, List>> {
        self.lists.lock().expect("no panic holds this lock")
    }

    /// A path means something else in the next search.
    pub fn forget_paths(&self) {
        for list in self.lists().values_mut() {
            list.followed.clear();
            list.first.take_if(|(_, shortest)| !*shortest);
        }
    }

    pub fn is_empty(&self, goal: Goal) -> bool {
        (self.lists().get(&goal)).is_none_or(|it| it.counterexamples.is_empty())
    }

    pub fn is_full(&self, goal: Goal) -> bool {
        (self.lists().get(&goal)).is_some_and(|it| it.counterexamples.len() >= self.most)
    }

    /// Whether there is room and time for another. If not, that one is lost.
    pub fn admits(&self, list: &mut List, must_stop: bool) -> bool {
        let count = list.counterexamples.len();
        let admits = count < self.most && !(must_stop && count >= WITNESSES_AFTER_STOP);
        list.is_partial |= !admits;
        admits
    }

    pub fn lose_some(&self, goal: Goal) {
        self.lists().entry(goal).or_default().is_partial = true;
    }

    pub fn take(&self, goal: Goal) -> Option<Found> {
        let list = self.lists().remove(&goal)?;
        (!list.counterexamples.is_empty()).then(|| Found {
            counterexamples: list.counterexamples,
            shortest: list.first.is_some_and(|(_, shortest)| shortest),
            is_partial: list.is_partial,
        })
    }
}

/// Equal for two ways to one violation: the same state, or the same statement failing in the same step
/// from it. A lasso is all of its steps. `run` is at the start, and None means that they do not fit it.
pub fn identity(run: &mut Run, found: &Counterexample) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    (found.kind as u8, found.cycle_start).hash(&mut hasher);
    if found.cycle_start.is_some() {
        found.steps.iter().for_each(|step| step.hash(&mut hasher));
        return Some(hasher.finish());
    }
    let is_of_step = matches!(
        found.kind,
        Kind::Assertion | Kind::RuntimeError | Kind::Trace
    );
    let failing = (found.steps.last()).filter(|step| is_of_step || step.endless);
    let before = found.steps.len() - usize::from(failing.is_some());
    for step in found.steps.iter().take(before) {
        run.take_step(step).ok()?;
    }
    run.snapshot().hash(&mut hasher);
    if let Some((last, earlier)) = failing.and_then(|step| step.moves.split_last()) {
        for &made in earlier {
            run.take(made)?;
        }
        (run.snapshot(), last).hash(&mut hasher);
    }
    Some(hasher.finish())
}
