//! Collapse compression (Holzmann 1997): a state becomes the numbers of its parts, and each value
//! of a part is kept once.
//!
//! **Preserves** everything. Equal parts have equal numbers and others do not, so the two graphs
//! are isomorphic, with the same labels, movers, goals and statuses.
//!
//! **Paths** need no lifting: successors keep their order, so a path here is the same path below.
//!
//! Parts are numbered as they are met, so a state means something only to the layer that made it.

mod dictionary;
mod plan;
#[cfg(test)]
mod tests;

pub use plan::Plan;

use dictionary::Dictionary;
use pml_memory::{Budget, OutOfMemory};
use pml_system::{Expander, Expansion, Halt, InvalidState, Shape, System};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

struct Part {
    words: Range<usize>,
    values: Dictionary,
}

pub struct Collapse<S> {
    below: S,
    parts: Vec<Part>,
    /// Two numbers to a word. The parts of the initial state all have the number 0.
    initial: Vec<u64>,
    out_of_memory: AtomicBool,
}

impl<S: System> Collapse<S> {
    /// # Panics
    /// If the plan was made for states of another length.
    pub fn new(below: S, plan: &Plan, budget: &Budget) -> Result<Self, OutOfMemory> {
        let planned = plan.parts.last().map(|part| part.end);
        assert_eq!(planned, Some(below.shape().state_words));
        let part = |words: &Range<usize>| {
            let (words, values) = (words.clone(), Dictionary::new(budget, words.len()));
            values.number(&below.initial()[words.clone()])?;
            Ok(Part { words, values })
        };
        Ok(Collapse {
            initial: vec![0; plan.parts.len().div_ceil(2)],
            parts: plan.parts.iter().map(part).collect::<Result<_, _>>()?,
            out_of_memory: AtomicBool::new(false),
            below,
        })
    }

    /// Whether it has halted because the budget had no room for a part.
    pub fn ran_out_of_memory(&self) -> bool {
        self.out_of_memory.load(Relaxed)
    }

    /// The state below that these numbers stand for.
    fn restore(&self, numbers: &[u64]) -> Option<Vec<u64>> {
        let mut state = self.below.initial().to_vec();
        let spare = self.parts.len()..2 * self.initial.len();
        if numbers.len() != self.initial.len() || spare.into_iter().any(|i| number(numbers, i) != 0)
        {
            return None;
        }
        for (i, Part { words, values }) in self.parts.iter().enumerate() {
            let number = Some(number(numbers, i)).filter(|&it| values.has_given_out(it))?;
            values.read(number, &mut state[words.clone()]);
        }
        Some(state)
    }
}

impl<S: System> System for Collapse<S> {
    fn shape(&self) -> Shape {
        Shape {
            state_words: self.initial.len(),
            ..self.below.shape()
        }
    }

    fn initial(&self) -> &[u64] {
        &self.initial
    }

    fn validate(&self, numbers: &[u64]) -> Result<(), InvalidState> {
        let unknown = || InvalidState("these are not the numbers of its parts".into());
        (self.below).validate(&self.restore(numbers).ok_or_else(unknown)?)
    }

    fn expander(&self) -> impl Expander {
        CollapseExpander {
            parts: &self.parts,
            out_of_memory: &self.out_of_memory,
            below: self.below.expander(),
            numbers: self.initial.clone(),
            source: self.below.initial().to_vec(),
            expansion: Expansion::new(self.below.shape()),
        }
    }
}

struct CollapseExpander<'a, E> {
    parts: &'a [Part],
    out_of_memory: &'a AtomicBool,
    below: E,
    /// What was last expanded, in both forms. The next state shares most of its parts.
    numbers: Vec<u64>,
    source: Vec<u64>,
    expansion: Expansion,
}

#[inline(always)]
fn number(numbers: &[u64], part: usize) -> u32 {
    (numbers[part / 2] >> (part % 2 * 32)) as u32
}

impl<E: Expander> Expander for CollapseExpander<'_, E> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        let (numbers, label) = source.split_at(self.numbers.len());
        let words = self.expansion.successors.shape().state_words;
        for (i, part) in self.parts.iter().enumerate() {
            if number(numbers, i) != number(&self.numbers, i) {
                (part.values).read(number(numbers, i), &mut self.source[part.words.clone()]);
            }
        }
        self.numbers.copy_from_slice(numbers);
        self.source.truncate(words);
        self.source.extend(label.iter().copied());
        self.below.expand(&self.source, &mut self.expansion)?;

        let below = &self.expansion;
        (out.enabled, out.here, out.next) = (below.enabled, below.here, below.next);
        out.enabled_tasks.clone_from(&below.enabled_tasks);
        (out.seen, out.status) = (below.seen, below.status);
        out.successors.truncate(0);
        let record_words = out.successors.shape().record_words();
        for record in below.successors.iter() {
            let place = out.successors.lengthen(record_words);
            let (successor, label) = out.successors.at_mut(place).split_at_mut(numbers.len());
            successor.copy_from_slice(numbers);
            label.copy_from_slice(&record[words..]);
            for (i, part) in self.parts.iter().enumerate() {
                let value = &record[part.words.clone()];
                let pairs = value.iter().zip(&self.source[part.words.clone()]);
                if pairs.fold(0, |difference, (new, old)| difference | new ^ old) != 0 {
                    let Ok(new) = part.values.number(value) else {
                        self.out_of_memory.store(true, Relaxed);
                        return Err(Halt);
                    };
                    successor[i / 2] ^= u64::from(new ^ number(numbers, i)) << (i % 2 * 32);
                }
            }
        }
        Ok(())
    }

    fn persist(&mut self) {
        self.below.persist();
    }
}
