//! Which processes can exist, and which of their values never change.
//!
//! The first pids are *stable*: each only ever belongs to one proctype, and gets code of its own, in
//! which its pid, its addresses and most parameters are constants. All later pids form the *pool*, with
//! one body of code for each proctype. A plan is a guess that lowered code checks. A step that it does
//! not cover halts, the plan learns from its note, and the work starts again. Each lesson is broad, so
//! that there are few.

use crate::{Facts, Pid, protocol::Note};
use pml_model::{MAX_PROCESSES, ProctypeId, Role, VariableId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// After this many wrong guesses, nothing that has a `run` behind it is taken to be stable, and after
/// twice as many only the first process is.
const FORGIVEN: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// In order of pid.
    pub stable: Vec<Stable>,
    /// What may be in the pool, and how many at once.
    pub(crate) pooled: BTreeSet<ProctypeId>,
    pub(crate) capacity: usize,
    /// See [`Facts::allows_anonymity`].
    pub anonymous: bool,
    /// The elements of the globals that nothing writes.
    pub globals: BTreeMap<VariableId, Vec<i32>>,
    lessons: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stable {
    pub proctype: ProctypeId,
    /// For each of [`Facts::constants`], its value if that is always the same. Those left out vary.
    pub constants: Vec<Option<i32>>,
}

impl Stable {
    /// Forgets the constants that differ from these.
    pub fn allow(&mut self, values: &[i32]) {
        for (known, &seen) in self.constants.iter_mut().zip(values) {
            *known = known.filter(|&value| value == seen);
        }
    }
}

impl Plan {
    /// The active processes, with nothing known of them.
    pub fn new(facts: &Facts) -> Self {
        let model = facts.model;
        let proctypes = model
            .proctype_ids()
            .filter(|&id| model[id].role == Role::Process);
        let actives = proctypes.flat_map(|id| std::iter::repeat_n(id, model[id].active as usize));
        Self {
            stable: actives
                .map(|proctype| Stable {
                    proctype,
                    constants: Vec::new(),
                })
                .collect(),
            ..Self::default()
        }
    }

    /// From all the notes of a step, or a search, that halted.
    pub fn learn<'a>(&mut self, facts: &Facts, notes: impl IntoIterator<Item = (Note, &'a [i32])>) {
        let before = (self.stable.clone(), self.pooled.clone());
        for (note, arguments) in notes {
            match note {
                Note::Unplanned(proctype) => self.admit(facts, Pid(arguments[0] as u8), proctype),
                Note::Misguessed(pid) => self
                    .stable
                    .get_mut(pid.index())
                    .into_iter()
                    .for_each(|it| it.allow(arguments)),
                _ => {}
            }
        }
        self.lessons += u32::from((&self.stable, &self.pooled) != (&before.0, &before.1));
        if self.lessons > FORGIVEN {
            let kept = if self.lessons > 2 * FORGIVEN {
                1
            } else {
                Self::new(facts).stable.len()
            };
            self.cut_stable(facts, kept);
            self.pool(facts, facts.started());
            self.make_room(facts, self.stable.len() + 1);
        }
    }

    /// Covers a process of this type with this pid.
    pub fn admit(&mut self, facts: &Facts, pid: Pid, proctype: ProctypeId) {
        if self
            .stable
            .get(pid.index())
            .is_some_and(|it| it.proctype == proctype)
        {
            return;
        }
        self.cut_stable(facts, pid.index());
        self.pool(facts, [proctype]);
        if pid.index() >= self.stable.len() + self.capacity {
            self.make_room(facts, 2 * (pid.index() + 1) - self.stable.len());
        }
        assert!(
            pid.index() < self.stable.len() + self.capacity,
            "a run outgrew its census"
        );
    }

    /// Moves all but the first so many pids to the pool.
    pub fn cut_stable(&mut self, facts: &Facts, kept: usize) {
        let moved = self.stable.split_off(kept.min(self.stable.len()));
        self.capacity += moved.len();
        self.pool(facts, moved.iter().map(|it| it.proctype));
    }

    /// Lets these be in the pool, with all that they may start.
    pub fn pool(&mut self, facts: &Facts, proctypes: impl IntoIterator<Item = ProctypeId>) {
        let mut pending: Vec<_> = proctypes.into_iter().collect();
        while let Some(proctype) = pending.pop() {
            if self.pooled.insert(proctype) {
                pending.extend(
                    facts.model[proctype]
                        .transition_ids()
                        .filter_map(|id| facts.started_by(id)),
                );
            }
        }
    }

    /// For this many processes at once, and as many more in the pool, if a run can create them.
    pub fn make_room(&mut self, facts: &Facts, processes: usize) {
        let most = MAX_PROCESSES.min(facts.census().processes as usize);
        let wanted = 2 * processes.saturating_sub(self.stable.len());
        self.capacity = self
            .capacity
            .max(wanted)
            .min(most.saturating_sub(self.stable.len()));
    }

    pub fn has_pool(&self) -> bool {
        self.capacity > 0 && !self.pooled.is_empty()
    }
}
