//! From keys to ranks, and back.
//!
//! Keys are looked up in groups, stage by stage, so that their cache misses overlap.

use super::Archive;
use super::entries::{Entries, is_less, known, nth};
use super::segment::{Segment, block_shift};
use crate::store::ANY;
use std::hint::select_unpredictable;

const GROUP: usize = 8;

/// One thread's keys on their way to ranks.
#[derive(Default)]
pub struct Lookup {
    pub keys: Vec<u64>,
    /// For each key, once it is looked up.
    pub ranks: Vec<Option<usize>>,
    /// The segment and block where each would be.
    blocks: Vec<(usize, usize)>,
    current: Vec<u64>,
}

impl Archive {
    pub fn look_up(&self, lookup: &mut Lookup) {
        with_key_words!(self.key_words, self.look_up_keys(lookup));
    }

    fn look_up_keys<const K: usize>(&self, lookup: &mut Lookup) {
        let words = known::<K>(self.key_words);
        let len = lookup.keys.len() / words;
        let key = |at: usize| nth(&lookup.keys, words, at);
        lookup.blocks.clear();
        for start in (0..len).step_by(GROUP) {
            // A last group that is short repeats its last key.
            let keys = std::array::from_fn(|i| key((start + i).min(len - 1)));
            let numbers = last_at_most([&self.first_keys[..]; GROUP], keys, words);
            let mut segments = [Segment::default(); GROUP];
            for (segment, number) in segments.iter_mut().zip(numbers) {
                *segment = self.run.segment(number);
            }
            let blocks = last_at_most(std::array::from_fn(|i| segments[i].heads), keys, words);
            for i in 0..GROUP {
                segments[i].prefetch(blocks[i]);
                lookup.blocks.push((numbers[i], blocks[i]));
            }
        }
        let mut fixed = [0; K];
        lookup.current.resize(words, 0);
        let current = if K == ANY {
            &mut lookup.current[..]
        } else {
            &mut fixed
        };
        lookup.ranks.clear();
        for (at, &(number, block)) in lookup.blocks[..len].iter().enumerate() {
            let place = self.run.segment(number).find(block, key(at), current);
            (lookup.ranks).push(place.map(|place| self.first_ranks[number] + place));
        }
    }
}

/// For each list of ascending keys, the place of the last that is not above the key of that number.
#[inline(always)]
fn last_at_most(lists: [&[u64]; GROUP], keys: [&[u64]; GROUP], words: usize) -> [usize; GROUP] {
    let lasts: [usize; GROUP] = std::array::from_fn(|i| lists[i].len() / words - 1);
    let mut step = (lasts.iter().fold(0, |all, last| all | last) + 1).next_power_of_two() / 2;
    let mut places = [0; GROUP];
    while step > 0 {
        for i in 0..GROUP {
            let further = (places[i] + step).min(lasts[i]);
            let is_past = is_less(&keys[i][..words], nth(lists[i], words, further));
            places[i] = select_unpredictable(is_past, places[i], further);
        }
        step /= 2;
    }
    places
}

/// Reads one archive by rank, and keeps the last block, so that it is quick to read on.
#[derive(Default)]
pub struct Reader {
    block: Entries,
    first_rank: usize,
}

impl Reader {
    /// The key of this rank, and its depth.
    #[inline]
    pub fn read(&mut self, archive: &Archive, rank: usize) -> (&[u64], u32) {
        if !(self.first_rank..self.first_rank + self.block.len()).contains(&rank) {
            let number = archive.first_ranks.partition_point(|&first| first <= rank) - 1;
            let (first, shift) = (archive.first_ranks[number], block_shift(archive.key_words));
            let block = (rank - first) >> shift;
            self.block.clear(archive.key_words);
            (archive.run.segment(number)).decode_block(block, &mut self.block);
            self.first_rank = first + (block << shift);
        }
        let at = rank - self.first_rank;
        (self.block.key::<ANY>(at), self.block.depths[at])
    }
}
