//! Partial-order reduction in two phases (Nalumasu and Gopalakrishnan 2002): after each step, takes
//! the private steps of any process, and gives only where they lead.
//!
//! Preserves deadlocks, failures, and every run up to repetitions of what is observed. Each state
//! that it gives is expanded in full, so no process is ignored and no cycle proviso is needed. It is
//! sound to stop at any point: the limits here only bound the effort, and depend on nothing but the
//! states. With `fair` it also preserves whether a run is fair, if the model's private steps do.
//!
//! A step of the layer is a step below and then private ones, each going on from the record of the
//! last, so its origin names them all.

use crate::Chain;
use pml_system::{
    Expander, Expansion, Flags, Halt, Pid, Privacy, ProcessExpander, ProcessSystem, Stability,
    Status, System,
};

/// How many alternatives one successor may grow into.
const ALTERNATIVES: usize = 64;

pub struct PartialOrder<'s, M> {
    pub model: &'s M,
    pub fair: bool,
}

impl<M: ProcessSystem> System for PartialOrder<'_, M> {
    same_states!(model);

    fn expander(&self) -> impl Expander {
        Reducer {
            model: self.model,
            fair: self.fair,
            inner: self.model.process_expander(),
            current: vec![0; self.shape().record_words()],
            waiting: Vec::new(),
            finished: Vec::new(),
            order: Vec::new(),
            chain: Chain::default(),
        }
    }
}

struct Reducer<'s, M, E> {
    model: &'s M,
    fair: bool,
    inner: E,
    current: Vec<u64>,
    /// Alternatives that are still to be followed, and those that are finished.
    waiting: Vec<u64>,
    finished: Vec<u64>,
    /// The places of one process's steps.
    order: Vec<usize>,
    chain: Chain,
}

impl<M: ProcessSystem, E: ProcessExpander> Expander for Reducer<'_, M, E> {
    #[inline(always)]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        self.inner.expand(source, out)?;
        // Fairness must see the state after a timeout, where other timeouts may be disabled.
        if !self.model.has_private_steps() || (self.fair && out.status == Status::TimedOut) {
            return Ok(());
        }
        let is_initial = source.iter().zip(self.model.initial()).all(|(a, b)| a == b);
        if is_initial || out.seen.contains(Flags::WAKES) {
            self.reduce(out, is_initial)?;
        }
        Ok(())
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}

impl<M: ProcessSystem, E: ProcessExpander> Reducer<'_, M, E> {
    /// Replaces each successor by where its private steps lead. Unless `all`, only those that may
    /// have gained a private step are looked at.
    fn reduce(&mut self, out: &mut Expansion, all: bool) -> Result<(), Halt> {
        let stride = self.current.len();
        self.waiting.clear();
        self.finished.clear();
        for place in (0..out.successors.end()).step_by(stride) {
            let label = out.successors.label_at(place);
            if label.has(Flags::ENDLESS) || !(all || label.has(Flags::WAKES)) {
                continue;
            }
            self.current.copy_from_slice(out.successors.at(place));
            let mut alternatives = ALTERNATIVES;
            self.follow(out, &mut alternatives)?;
            out.successors.at_mut(place).copy_from_slice(&self.current);
            while let Some(last) = self.waiting.len().checked_sub(stride) {
                self.current.copy_from_slice(&self.waiting[last..]);
                self.waiting.truncate(last);
                self.follow(out, &mut alternatives)?;
                self.finished.extend(&self.current);
            }
        }
        out.successors.extend(&self.finished);
        out.drop_fatal();
        Ok(())
    }

    /// Takes private steps from the current record, each process in turn, until none is left.
    fn follow(&mut self, out: &mut Expansion, alternatives: &mut usize) -> Result<(), Halt> {
        let (shape, mut pids) = (out.successors.shape(), self.model.reducible(&self.current));
        let (mut turn, mut idle) = (0, 0);
        self.chain.restart();
        while idle < pids.len() && !shape.label(&self.current).has(Flags::FATAL) {
            let taken = match self.model.privacy(pids[turn], &self.current) {
                Privacy::Shared => 0,
                Privacy::PrivateIfSingle => self.take(out, pids[turn], 1)?,
                Privacy::Private => self.take(out, pids[turn], *alternatives + 1)?,
            };
            if taken == 0 {
                idle += 1;
                turn = if turn + 1 == pids.len() { 0 } else { turn + 1 };
                continue;
            }
            *alternatives -= taken - 1;
            // The step may have started or removed a process.
            pids = self.model.reducible(&self.current);
            (turn, idle) = (turn.min(pids.len().saturating_sub(1)), 0);
            if self.chain.ends_at(&mut self.current, shape) {
                break;
            }
        }
        Ok(())
    }

    /// Takes the steps of one process, if they are stable and there are at most `most`. Gives their number.
    #[inline]
    fn take(&mut self, out: &mut Expansion, pid: Pid, most: usize) -> Result<usize, Halt> {
        let (start, shape) = (out.successors.end(), out.successors.shape());
        let stability = self.inner.step(pid, &self.current, out)?;
        let steps = &out.successors;
        self.order.clear();
        if stability == Stability::Stable {
            self.order
                .extend((start..steps.end()).step_by(shape.record_words()));
        }
        if self.order.len() > 1 {
            // A tracing model gives the same steps, but not in the same order, nor as often.
            let key = |&place: &usize| {
                let flags = steps.label_at(place).flags();
                (!flags.contains(Flags::FATAL))
                    .then(|| (flags & Flags::MARKS, shape.state(steps.at(place))))
            };
            self.order.sort_unstable_by_key(key);
            self.order.dedup_by(|a, b| key(a) == key(b));
        }
        let taken = if self.order.len() <= most {
            self.order.len()
        } else {
            0
        };
        if let Some((&first, others)) = self.order[..taken].split_first() {
            self.current.copy_from_slice(steps.at(first));
            others
                .iter()
                .for_each(|&place| self.waiting.extend(steps.at(place)));
        }
        out.successors.truncate(start);
        Ok(taken)
    }
}
