//! Takes a census of an explicit search while it runs, since none can be afforded once it must stop.
//!
//! If a profile was asked for, it looks at every state. If not, it looks at so few that the search is
//! no slower, and at more while the range of some variable grows.

use super::{Extent, Profile, census::Census};
use crate::{Options, Statistics};
use pml_lower::Encoding;
use std::sync::Mutex;

/// It looks at all of the first states.
const FIRST_STATES: u64 = 256;
/// The mean number of states that it then passes over, at least and at most.
const SHORTEST_GAP: u64 = 16;
const LONGEST_GAP: u64 = 2048;
/// States wait until they fill so many words, so that a small search pays for no census.
const WAITING_WORDS: usize = 8 << 10;

pub struct Sampler<'s, 'a> {
    encoding: &'s Encoding<'a>,
    options: &'s Options<'a>,
    sample: Mutex<Sample>,
}

struct Sample {
    census: Option<Census>,
    /// Each state after its time.
    waiting: Vec<u64>,
    /// About how many states have been expanded.
    time: u64,
    has_passed_some: bool,
    gap: u64,
    random: fastrand::Rng,
}

impl<'s, 'a> Sampler<'s, 'a> {
    pub fn new(encoding: &'s Encoding<'a>, options: &'s Options<'a>) -> Self {
        let sample = Sample {
            census: None,
            waiting: Vec::new(),
            time: 0,
            has_passed_some: false,
            gap: SHORTEST_GAP,
            random: fastrand::Rng::with_seed(0),
        };
        Self {
            encoding,
            options,
            sample: Mutex::new(sample),
        }
    }

    /// A [`Sink`](pml_layers::Sink).
    pub fn take(&self, state: &[u64]) -> u64 {
        let sample = match self.options.profile {
            true => self.sample.lock().ok(),
            false => self.sample.try_lock().ok(),
        };
        let Some(mut guard) = sample else {
            return LONGEST_GAP;
        };
        let sample = &mut *guard;
        let time = sample.time;
        sample.waiting.push(time);
        sample.waiting.extend(state);
        if sample.waiting.len() >= WAITING_WORDS {
            self.count_waiting(sample);
        }
        // A fixed gap could fall into step with the model.
        let (longest, takes_all) = (2 * sample.gap, self.options.profile || time < FIRST_STATES);
        let gap = match takes_all {
            true => 0,
            false => sample.random.u64(..longest),
        };
        sample.time += 1 + gap;
        sample.has_passed_some |= !takes_all;
        gap
    }

    fn count_waiting(&self, sample: &mut Sample) {
        let census =
            (sample.census).get_or_insert_with(|| Census::new(self.encoding, self.options));
        for entry in (sample.waiting).chunks_exact(1 + self.encoding.layout.state_words) {
            census.add(&entry[1..], entry[0]);
        }
        census.trim();
        sample.gap = match sample.waiting.first() {
            Some(&since) if census.has_grown_since(since) => SHORTEST_GAP,
            _ => LONGEST_GAP.min(2 * sample.gap),
        };
        sample.waiting.clear();
    }

    /// Of a search that stored so many states.
    pub fn profile(&self, extent: Extent, statistics: &Statistics) -> Option<Profile> {
        let sample = &mut *self.sample.lock().ok()?;
        self.count_waiting(sample);
        // A resumed search may expand many states twice, and has not seen the earlier ones.
        let saw_all = !sample.has_passed_some
            && sample.time >= statistics.states
            && !statistics.techniques.resumed;
        let (census, model) = (sample.census.take()?, self.encoding.facts.model);
        Some(census.finish(model, extent, saw_all, sample.time))
    }
}
