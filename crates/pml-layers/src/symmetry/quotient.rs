//! The layer.

use super::{Symmetry, canonical::Sorter, keys::Keys};
use pml_system::{Expander, Expansion, Halt, Pid, Renaming, Renamings, System};
use rustc_hash::FxHashMap;

/// A thread forgets the numbers of renamings once it knows so many.
const MOST_REMEMBERED: usize = 1 << 16;

pub struct Quotient<'s, S> {
    inner: &'s S,
    pub(super) symmetry: &'s Symmetry,
    keys: Keys,
    /// For fairness, where each step says how it renamed the processes.
    renamings: Option<&'s Renamings>,
}

impl<'s, S: System> Quotient<'s, S> {
    pub fn new(inner: &'s S, symmetry: &'s Symmetry, renamings: Option<&'s Renamings>) -> Self {
        Self {
            inner,
            symmetry,
            keys: Keys::new(symmetry, inner.shape().state_words),
            renamings,
        }
    }

    pub(super) fn sorter(&self) -> Sorter<'_> {
        Sorter::new(self.symmetry, &self.keys, self.shape().state_words)
    }
}

impl<S: System> System for Quotient<'_, S> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        Canonicaliser {
            inner: self.inner.expander(),
            sorter: self.sorter(),
            members: &self.symmetry.members,
            renamings: self.renamings,
            known: FxHashMap::default(),
        }
    }
}

struct Canonicaliser<'s, E> {
    inner: E,
    sorter: Sorter<'s>,
    members: &'s [Pid],
    renamings: Option<&'s Renamings>,
    /// By the sorter's order.
    known: FxHashMap<Vec<u8>, Renaming>,
}

impl<E: Expander> Expander for Canonicaliser<'_, E> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        self.inner.expand(source, out)?;
        let shape = out.successors.shape();
        self.sorter.leave(shape.state(source));
        for record in out.successors.iter_mut_from(0) {
            self.sorter.sort(&mut record[..shape.state_words]);
            if let Some(renamings) = self.renamings.filter(|_| !self.sorter.swaps.is_empty()) {
                shape
                    .label_mut(record)
                    .set_renaming(self.renaming(renamings));
            }
        }
        Ok(())
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}

impl<E> Canonicaliser<'_, E> {
    fn renaming(&mut self, renamings: &Renamings) -> Renaming {
        let order = &self.sorter.order;
        if let Some(&known) = self.known.get(order) {
            return known;
        } else if self.known.len() == MOST_REMEMBERED {
            self.known.clear();
        }
        let last = self.members.iter().max().map_or(0, |it| it.0);
        let mut pids: Vec<_> = (0..=last).map(Pid).collect();
        for (&member, &place) in order.iter().zip(self.members) {
            pids[self.members[usize::from(member)].index()] = place;
        }
        *(self.known.entry(order.clone())).or_insert(renamings.number(pids))
    }
}
