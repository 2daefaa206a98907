//! Checks that private steps are invisible, and commute with the steps of every other process.
//!
//! It looks at each state that is expanded, at its successors, and along the private steps from
//! those, which are the states that partial-order reduction passes without storing.

use pml_system::{
    Evaluator, Expander, Expansion, Flags, Halt, Pid, Privacy, ProcessExpander, ProcessSystem,
    Propositions, Stability, System,
};
use rustc_hash::FxHashSet;

/// The most states that are looked at for one expansion.
const MOST_STATES: usize = 64;
/// A step with one of these has no state to compare.
const ENDS_RUN: Flags = Flags::FATAL.union(Flags::ENDLESS);

pub struct IndependenceAudit<'s, S, M> {
    pub inner: &'s S,
    /// Has the states of the model at the bottom of `inner`, and merges no private step into another.
    pub model: &'s M,
}

impl<S: System, M: ProcessSystem + Propositions> System for IndependenceAudit<'_, S, M> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        Auditor {
            inner: self.inner.expander(),
            model: self.model,
            steps: self.model.process_expander(),
            evaluator: self.model.evaluator(),
            audited: FxHashSet::default(),
        }
    }
}

struct Auditor<'s, E, M, P, V> {
    inner: E,
    model: &'s M,
    steps: P,
    evaluator: V,
    audited: FxHashSet<Vec<u64>>,
}

impl<E: Expander, M: ProcessSystem, P: ProcessExpander, V: Evaluator> Expander
    for Auditor<'_, E, M, P, V>
{
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        // The audit looks further ahead than the search, so its halts are not the search's.
        let _ = self.audit_around(self.model.shape().state(source));
        self.inner.expand(source, out)
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}

impl<E, M: ProcessSystem, P: ProcessExpander, V: Evaluator> Auditor<'_, E, M, P, V> {
    fn audit_around(&mut self, state: &[u64]) -> Result<(), Halt> {
        let successors = self.expand_model(state)?;
        let mut pending = self.states_of(&successors);
        pending.push(state.to_vec());
        for _ in 0..MOST_STATES + pending.len() {
            let Some(state) = pending.pop() else { break };
            if !self.audited.insert(state.clone()) {
                continue;
            }
            let all = self.expand_model(&state)?;
            // Nothing moves once a step has gone on for ever.
            if all
                .successors
                .iter()
                .any(|it| self.is_endless_loop(&state, it))
            {
                continue;
            }
            for &pid in self.model.reducible(&state) {
                if self.model.privacy(pid, &state) != Privacy::Shared {
                    pending.extend(self.audit_process(pid, &state, &all)?);
                }
            }
        }
        Ok(())
    }

    fn is_endless_loop(&self, state: &[u64], step: &[u64]) -> bool {
        self.model.shape().label(step).has(Flags::ENDLESS) && step.starts_with(state)
    }

    /// Gives the states after its private steps.
    fn audit_process(
        &mut self,
        pid: Pid,
        state: &[u64],
        all: &Expansion,
    ) -> Result<Vec<Vec<u64>>, Halt> {
        let (own, stability) = self.step(pid, state)?;
        if stability == Stability::Unstable
            || own.successors.is_empty()
            || own.seen.contains(Flags::FATAL)
        {
            return Ok(Vec::new());
        }
        let (after_own, shape) = (self.states_of(&own), self.model.shape());
        let observed = self.evaluator.evaluate(state).to_vec();
        let is_invisible = !own.seen.intersects(Flags::MARKS | Flags::ENDLESS)
            && after_own
                .iter()
                .all(|next| self.evaluator.evaluate(next) == observed);
        assert!(
            is_invisible,
            "a private step of process {pid} can be observed"
        );
        // A step whose changes the model cannot tell need not stay possible.
        let (model, identity) = (self.model, self.model.identity(state));
        let changes = |next: &[u64]| next == state || model.identity(next) != identity;
        let is_telling = after_own.iter().any(|next| changes(next));
        for step in all
            .successors
            .iter()
            .filter(|it| is_telling && changes(shape.state(it)))
        {
            let label = shape.label(step);
            if label.first_mover() != pid && !label.has(ENDS_RUN) {
                let commutes = self.commutes(pid, &after_own, step)?;
                assert!(
                    commutes,
                    "a private step of process {pid} does not commute with one of process {}",
                    label.first_mover()
                );
            }
        }
        Ok(after_own)
    }

    /// Whether the other's step and then each private one leads where a private one and then some
    /// step of the other does, and no private step is lost on the way.
    fn commutes(&mut self, pid: Pid, after_own: &[Vec<u64>], other: &[u64]) -> Result<bool, Halt> {
        let (shape, mut seen) = (self.model.shape(), Flags::empty());
        let label = shape.label(other);
        let mut ends = |auditor: &mut Self, pid, state: &[u64]| {
            let (steps, _) = auditor.step(pid, state)?;
            seen |= steps.seen;
            Ok(auditor.states_of(&steps))
        };
        let mut own_first = Vec::new();
        for state in after_own {
            own_first.push(ends(self, label.first_mover(), state)?);
        }
        let mut other_first = Vec::new();
        for state in ends(self, pid, shape.state(other))? {
            // The other may have blocked in mid-step on what the private step gives it.
            let mut resumed = ends(self, label.last_mover(), &state)?;
            resumed.push(state);
            other_first.push(resumed);
        }
        for end in own_first.iter_mut().chain(&mut other_first).flatten() {
            *end = self.model.identity(end);
        }
        let covers = |these: &[Vec<Vec<u64>>], those: &[Vec<Vec<u64>>]| {
            (these.iter()).all(|ends| those.iter().flatten().any(|end| ends.contains(end)))
        };
        Ok(seen.intersects(ENDS_RUN)
            || (covers(&own_first, &other_first) && covers(&other_first, &own_first)))
    }

    fn expand_model(&mut self, state: &[u64]) -> Result<Expansion, Halt> {
        let mut steps = Expansion::new(self.model.shape());
        self.steps.expand(state, &mut steps).map(|()| steps)
    }

    fn step(&mut self, pid: Pid, state: &[u64]) -> Result<(Expansion, Stability), Halt> {
        let mut steps = Expansion::new(self.model.shape());
        let stability = self.steps.step(pid, state, &mut steps)?;
        Ok((steps, stability))
    }

    fn states_of(&self, steps: &Expansion) -> Vec<Vec<u64>> {
        let shape = self.model.shape();
        let whole = steps
            .successors
            .iter()
            .filter(|it| !shape.label(it).has(ENDS_RUN));
        whole.map(|it| shape.state(it).to_vec()).collect()
    }
}
