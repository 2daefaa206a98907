//! Decides from a sample of states whether to collapse them, and into which parts.

use crate::context::Context;
use crate::store::{Id, Store, hash};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// The words of each part.
pub type Plan = Vec<Range<usize>>;

/// Narrower keys gain too little to pay for the time.
const WIDE_KEY_BYTES: usize = 40;
/// The search starts again after collapsing, so it decides while the keys are this small.
const DUE_AT_BYTES: usize = 2 << 20;
const SAMPLE: usize = 2048;
/// A part takes in the next word while it has at most one value for this many sampled states.
const SHARING: usize = 8;
const LONGEST_PART: usize = 32;

pub fn is_due(context: Context, store: &Store) -> bool {
    store.key_bytes() >= WIDE_KEY_BYTES
        && store.key_bytes() * store.id_bound()
            >= DUE_AT_BYTES.min(context.settings.max_memory / 16)
}

pub fn plan(context: Context, store: &Store) -> Option<Plan> {
    let words = context.system.shape().state_words;
    let count = SAMPLE
        .min(store.id_bound())
        .min(DUE_AT_BYTES / 8 / words)
        .max(1);
    let mut sample = vec![0; count * words];
    let mut random = fastrand::Rng::with_seed(0);
    for state in sample.chunks_exact_mut(words) {
        store.read(random.u32(..store.id_bound() as Id), state);
    }
    let (mut plan, mut distinct) = (Plan::new(), FxHashSet::default());
    // The hash of the last part in each sampled state, and the number of values of each part.
    let (mut hashes, mut values) = (vec![0; count], Vec::new());
    let mut extend = |word: usize, kept: u64| {
        distinct.clear();
        for (so_far, state) in hashes.iter_mut().zip(sample.chunks_exact(words)) {
            *so_far = hash([*so_far & kept, state[word]].into_iter());
            distinct.insert(*so_far);
        }
        distinct.len()
    };
    for word in 0..words {
        let joined = extend(word, u64::MAX);
        if let Some((part, values)) = plan.last_mut().zip(values.last_mut())
            && part.len() < LONGEST_PART
            && joined <= (count / SHARING).max(*values)
        {
            (part.end, *values) = (word + 1, joined);
        } else {
            plan.push(word..word + 1);
            values.push(extend(word, 0));
        }
    }
    // A number takes about two bytes, and a part that is hardly shared takes its whole size.
    let bytes = |(part, &values): (&Range<usize>, &usize)| match values > count / 2 {
        true => 8 * part.len() + 24,
        false => 2,
    };
    (plan.iter().zip(&values).map(bytes).sum::<usize>() <= store.key_bytes() / 2).then_some(plan)
}
