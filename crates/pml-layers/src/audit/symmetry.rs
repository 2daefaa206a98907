//! Checks that every swap commutes with expansion, and changes nothing that is observed.

use crate::symmetry::Symmetry;
use pml_system::{
    Evaluator, Expander, Expansion, Flags, Halt, Pid, ProcessExpander, ProcessSystem, Propositions,
    Status, System, Tasks,
};
use std::collections::BTreeSet;

pub struct SymmetryAudit<'s, S, M> {
    pub inner: &'s S,
    /// Has the states of the model at the bottom of `inner`, and merges no private step into another.
    pub model: &'s M,
    pub symmetry: &'s Symmetry,
    pub tasks: &'s Tasks,
    /// The first so many propositions must keep their values.
    pub propositions: usize,
    /// A process that the model steps only when asked.
    pub claim: Option<Pid>,
}

impl<S: System, M: ProcessSystem + Propositions> System for SymmetryAudit<'_, S, M> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        Auditor {
            audit: self,
            inner: self.inner.expander(),
            steps: self.model.process_expander(),
            evaluator: self.model.evaluator(),
        }
    }
}

struct Auditor<'s, S, M, E, P, V> {
    audit: &'s SymmetryAudit<'s, S, M>,
    inner: E,
    steps: P,
    evaluator: V,
}

/// All that a search learns from a state.
#[derive(Debug, PartialEq)]
struct Behaviour {
    status: Status,
    enabled: Vec<u64>,
    failures: Flags,
    truths: Vec<(bool, bool)>,
    steps: BTreeSet<(Flags, Vec<u64>, Vec<u64>)>,
}

impl<S, M: System, E: Expander, P: ProcessExpander, V: Evaluator> Expander
    for Auditor<'_, S, M, E, P, V>
{
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        let (symmetry, mut state) = (
            self.audit.symmetry,
            self.audit.model.shape().state(source).to_vec(),
        );
        symmetry.settle(&mut state);
        for swap in (0..symmetry.swaps().len() as u8).filter(|_| symmetry.applies_to(&state)) {
            let mut image = state.clone();
            symmetry.rename(&[swap], &mut image);
            if let (Ok(expected), Ok(found)) =
                (self.behaviour(&state, &[swap]), self.behaviour(&image, &[]))
            {
                let pids = symmetry.swaps()[usize::from(swap)].pids;
                assert_eq!(
                    expected, found,
                    "swapping {pids:?} does not commute with the steps of {state:x?}"
                );
            }
        }
        self.inner.expand(source, out)
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}

impl<S, M: System, E, P: ProcessExpander, V: Evaluator> Auditor<'_, S, M, E, P, V> {
    /// As it is after no swap or one.
    fn behaviour(&mut self, state: &[u64], swap: &[u8]) -> Result<Behaviour, Halt> {
        let (symmetry, shape) = (self.audit.symmetry, self.audit.model.shape());
        let tasks = self.audit.tasks;
        let renamed = |set: &[u64]| {
            let (a, b) = swap.first().map_or_else(Default::default, |&it| {
                symmetry.swaps()[usize::from(it)].pids
            });
            let mut image = set.to_vec();
            tasks.rename(set, &mut image, |it| match it == a || it == b {
                true => Pid(it.0 ^ a.0 ^ b.0),
                false => it,
            });
            image
        };
        let mut all = Expansion::new(shape);
        self.steps.expand(state, &mut all)?;
        if let Some(claim) = self.audit.claim {
            self.steps.step(claim, state, &mut all)?;
            all.drop_fatal();
        }
        let steps = all.successors.iter().map(|record| {
            let flags = shape.label(record).flags() & (Flags::MARKS | Flags::ENDLESS);
            // Of the state after an endless step, only its flags count.
            let mut state = shape.state(record).to_vec();
            symmetry.rename(swap, &mut state);
            state.retain(|_| !flags.contains(Flags::ENDLESS));
            (flags, renamed(shape.movers(record)), state)
        });
        // An error in one turn of a loop hides the tasks, and the failures, of the turns after it.
        let has_erred = all.seen.contains(Flags::FATAL);
        let mut enabled = Vec::from_iter((0..shape.process_words).map(|it| all.enabled_word(it)));
        if has_erred {
            tasks.remove_from(&mut enabled);
        }
        let valuation = self.evaluator.evaluate(state);
        let truth = |it: usize| {
            let word = valuation[it / 32];
            (
                word.truths >> (it % 32) & 1 != 0,
                word.errors >> (it % 32) & 1 != 0,
            )
        };
        Ok(Behaviour {
            status: all.status,
            enabled: renamed(&enabled),
            failures: match has_erred {
                true => Flags::FATAL,
                false => all.seen & (Flags::ASSERTION | Flags::MONITOR | Flags::TRAPPED),
            },
            truths: (0..self.audit.propositions).map(truth).collect(),
            steps: steps.collect(),
        })
    }
}
