//! Divides a state into parts, each of which takes few values in a sample of states.

use rustc_hash::FxHashMap;
use std::ops::Range;

/// A part takes in the next word while it has at most one value for this many sampled states.
const SHARING: usize = 8;
const LONGEST_PART: usize = 32;

/// Consecutive runs of words that cover a state. Any plan is correct, and a good one saves memory.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) parts: Vec<Range<usize>>,
    bytes_per_state: usize,
}

impl Plan {
    /// `sample` holds whole states of `words` words, end to end.
    pub fn from_sample(sample: &[u64], words: usize) -> Plan {
        let count = sample.len() / words;
        // Which of the last part's values each sampled state has.
        let (mut numbers, mut distinct) = (vec![0; count], FxHashMap::default());
        let mut count_values = |word: usize, joined: bool| {
            distinct.clear();
            for (number, state) in numbers.iter_mut().zip(sample.chunks_exact(words)) {
                let (value, next) = ((joined.then_some(*number), state[word]), distinct.len());
                *number = *distinct.entry(value).or_insert(next);
            }
            distinct.len()
        };
        let mut parts = Vec::<(Range<usize>, usize)>::new();
        for word in 0..words {
            let joined = count_values(word, true);
            if let Some((part, values)) = parts.last_mut()
                && part.len() < LONGEST_PART
                && joined <= (count / SHARING).max(*values)
            {
                (part.end, *values) = (word + 1, joined);
            } else {
                parts.push((word..word + 1, count_values(word, false)));
            }
        }
        // A number takes about two bytes, and a part that is hardly shared takes its whole size.
        let bytes = |(part, values): &(Range<usize>, usize)| match *values > count / 2 {
            true => 8 * part.len() + 24,
            false => 2,
        };
        Plan {
            bytes_per_state: parts.iter().map(bytes).sum(),
            parts: parts.into_iter().map(|(part, _)| part).collect(),
        }
    }

    /// About what a collapsed state will take once it is packed, with its share of the parts.
    pub fn bytes_per_state(&self) -> usize {
        self.bytes_per_state
    }
}
