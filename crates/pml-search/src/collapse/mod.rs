//! Shares the parts of states that stay wide after packing (Holzmann 1997).
//!
//! It wraps a system in one whose states are the numbers of their parts. Invariant: equal parts
//! have equal numbers and others do not, so both systems have the same graph and the same paths.

mod dictionary;
mod plan;

pub use plan::{Plan, is_due, plan};

use crate::context::{Context, Fallible};
use crate::{End, Expander, Expansion, Halt, Outcome, Shape, System};
use dictionary::Dictionary;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Runs `search` on the collapsed system.
pub fn search(context: Context, plan: Plan, search: impl FnOnce(Context) -> Outcome) -> Outcome {
    let system = match Collapsed::new(context, plan) {
        Ok(system) => system,
        Err(end) => return Outcome::empty(end),
    };
    let mut outcome = search(Context {
        system: &system,
        ..context
    });
    if outcome.end == End::Halted && system.out_of_memory.load(Relaxed) {
        outcome.end = End::OutOfMemory;
    }
    outcome
}

struct Part {
    words: Range<usize>,
    values: Dictionary,
}

struct Collapsed<'a> {
    whole: &'a dyn System,
    parts: Vec<Part>,
    /// Two numbers to a word. The parts of the initial state all have the number 0.
    initial: Vec<u64>,
    out_of_memory: AtomicBool,
}

impl<'a> Collapsed<'a> {
    fn new(context: Context<'a>, plan: Plan) -> Fallible<Self> {
        let part = |words: Range<usize>| {
            let values = Dictionary::new(context.budget, words.len());
            values.number(&context.system.initial()[words.clone()])?;
            Ok(Part { words, values })
        };
        Ok(Collapsed {
            whole: context.system,
            initial: vec![0; plan.len().div_ceil(2)],
            parts: plan.into_iter().map(part).collect::<Fallible<_>>()?,
            out_of_memory: AtomicBool::new(false),
        })
    }
}

impl System for Collapsed<'_> {
    fn shape(&self) -> Shape {
        Shape {
            state_words: self.initial.len(),
            ..self.whole.shape()
        }
    }

    fn initial(&self) -> &[u64] {
        &self.initial
    }

    fn expander(&self) -> Box<dyn Expander + '_> {
        Box::new(CollapsedExpander {
            system: self,
            whole: self.whole.expander(),
            record_words: self.whole.shape().record_words(),
            numbers: self.initial.clone(),
            state: self.whole.initial().to_vec(),
            records: Vec::new(),
        })
    }
}

struct CollapsedExpander<'a> {
    system: &'a Collapsed<'a>,
    whole: Box<dyn Expander + 'a>,
    record_words: usize,
    /// The state last expanded, in both forms. The next one shares most of its parts.
    numbers: Vec<u64>,
    state: Vec<u64>,
    records: Vec<u64>,
}

fn number(numbers: &[u64], part: usize) -> u32 {
    (numbers[part / 2] >> (part % 2 * 32)) as u32
}

impl Expander for CollapsedExpander<'_> {
    fn persist(&mut self) {
        self.whole.persist();
    }

    fn expand(&mut self, numbers: &[u64]) -> Result<Expansion<'_>, Halt> {
        let parts = &self.system.parts;
        for (i, part) in parts.iter().enumerate() {
            if number(numbers, i) != number(&self.numbers, i) {
                part.values
                    .read(number(numbers, i), &mut self.state[part.words.clone()]);
            }
        }
        self.numbers.copy_from_slice(numbers);
        let expansion = self.whole.expand(&self.state)?;
        self.records.clear();
        for record in expansion.successors.chunks_exact(self.record_words) {
            let start = self.records.len();
            self.records.extend_from_slice(numbers);
            self.records.extend_from_slice(&record[self.state.len()..]);
            for (i, part) in parts.iter().enumerate() {
                let value = &record[part.words.clone()];
                let pairs = value.iter().zip(&self.state[part.words.clone()]);
                if pairs.fold(0, |difference, (new, old)| difference | new ^ old) != 0 {
                    let Ok(new) = part.values.number(value) else {
                        self.system.out_of_memory.store(true, Relaxed);
                        return Err(Halt);
                    };
                    self.records[start + i / 2] ^=
                        u64::from(new ^ number(numbers, i)) << (i % 2 * 32);
                }
            }
        }
        Ok(Expansion {
            successors: &self.records,
            ..expansion
        })
    }
}
