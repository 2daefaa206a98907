//! Which statements a cycle executes, and which it could have.

use super::{Effects, Run};
use pml_model::{Model, TransitionId};
use pml_system::{Fairness, Flags, Pid};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

type Statements = BTreeSet<(Pid, TransitionId)>;

/// It needs a run that is [following statements](Run::following_statements).
#[derive(Default)]
pub struct StatementUse {
    pub states: usize,
    /// How many moves it has tried.
    pub effort: usize,
    /// Each set that was enabled, and in how many states.
    enabled: FxHashMap<Statements, usize>,
    executed: Statements,
}

/// A process never executes some statements, though it could in this many states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neglect {
    pub pid: Pid,
    pub enabled: usize,
}

impl StatementUse {
    /// Notes all that some step from here executes. The run stays where it is. It gives up once its
    /// effort is over `most`.
    pub fn note_state(&mut self, run: &mut Run, most: usize) {
        let start = run.snapshot();
        let (mut enabled, mut inside) = (Statements::new(), FxHashSet::default());
        let mut pending = Vec::from_iter((!run.has_diverged()).then(|| start.clone()));
        while let Some(from) = pending.pop().filter(|_| self.effort <= most) {
            run.restore(&from);
            let moves = run.moves();
            self.effort += moves.len();
            enabled.extend(run.host.log.executed.iter().map(|&(_, pid, id)| (pid, id)));
            let labels = run.records.iter().map(|it| run.records.shape().label(it));
            let going_on =
                (moves.into_iter().zip(labels)).filter(|(_, label)| label.has(Flags::CONTINUES));
            for (chosen, _) in Vec::from_iter(going_on) {
                run.restore(&from);
                run.take(chosen);
                if run.is_inside_atomic() && inside.insert(run.snapshot()) {
                    pending.push(run.snapshot());
                }
            }
        }
        run.restore(&start);
        self.states += 1;
        *self.enabled.entry(enabled).or_default() += 1;
    }

    pub fn note_step(&mut self, effects: &[Effects]) {
        self.executed
            .extend(effects.iter().flat_map(|it| &it.executed));
    }

    /// The processes that could execute one of these statements, but execute none.
    pub fn neglect_of(&self, statements: &[TransitionId]) -> Vec<Neglect> {
        let pids = |set: &Statements| -> BTreeSet<_> {
            set.iter()
                .filter(|it| statements.contains(&it.1))
                .map(|it| it.0)
                .collect()
        };
        let (served, mut counts) = (pids(&self.executed), BTreeMap::new());
        for (set, states) in &self.enabled {
            for &pid in pids(set).difference(&served) {
                *counts.entry(pid).or_default() += states;
            }
        }
        counts
            .into_iter()
            .map(|(pid, enabled)| Neglect { pid, enabled })
            .collect()
    }

    /// The statements that some process could execute, but does not.
    pub fn starved(&self) -> BTreeSet<TransitionId> {
        let starved = (self.enabled.keys()).flat_map(|set| set.difference(&self.executed));
        starved.map(|it| it.1).collect()
    }

    /// Whether the statements get what `fairness` and the model's labels owe them.
    pub fn is_fair(&self, model: &Model, fairness: Fairness) -> bool {
        (fairness != Fairness::Statements || self.starved().is_empty())
            && model.fair_labels().all(|(label, is_weak)| {
                (self.neglect_of(&label.transitions).iter())
                    .all(|it| is_weak && it.enabled < self.states)
            })
    }
}
