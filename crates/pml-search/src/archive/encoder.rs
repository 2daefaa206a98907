//! Writes a segment: counts the differences between its keys, and gives codes to those that repay one.

use super::entries::{Entries, is_same, known, nth};
use super::segment::{CODES, LITERAL, SHORT_CODES, Segment, block_shift};
use crate::store::hash;
use std::cmp::Reverse;
use std::ops::Range;

const NO_CODE: u32 = u32::MAX;

/// One thread's scratch space.
#[derive(Default)]
pub struct Encoder {
    /// The distinct differences, how often each occurs, and an index of their numbers plus one.
    differences: Vec<u64>,
    counts: Vec<u32>,
    index: Vec<u32>,
    /// For each key but the first of a block, the number of its difference.
    numbers: Vec<u32>,
    /// For each number.
    codes: Vec<u32>,
    bytes: Vec<u8>,
}

impl Encoder {
    /// The words of a segment for some of the entries, which ascend.
    pub fn encode(&mut self, entries: &Entries, range: Range<usize>) -> Vec<u64> {
        let keys = &entries.keys[range.start * entries.key_words..range.end * entries.key_words];
        let (depths, words) = (&entries.depths[range], entries.key_words);
        with_key_words!(words, self.count_differences(keys, words));
        let dictionary = self.choose_codes(words);
        let (mut heads, mut offsets) = (Vec::new(), Vec::new());
        let (block_len, mut numbers) = (1 << block_shift(words), self.numbers.iter());
        self.bytes.clear();
        for (keys, depths) in keys.chunks(block_len * words).zip(depths.chunks(block_len)) {
            heads.extend(&keys[..words]);
            offsets.push(self.bytes.len() as u32);
            for &number in numbers.by_ref().take(depths.len() - 1) {
                let code = self.codes[number as usize];
                if code == NO_CODE {
                    let difference = nth(&self.differences, words, number as usize);
                    write_literal(difference, &mut self.bytes);
                    continue;
                }
                // Both bytes are written, to spare a branch.
                let is_short = code < SHORT_CODES as u32;
                let long = (code + SHORT_CODES as u32 * 255) as u16;
                let pair = if is_short { (code as u16) << 8 } else { long };
                self.bytes.extend(pair.to_be_bytes());
                (self.bytes).truncate(self.bytes.len() - usize::from(is_short));
            }
            write_depths(depths, &mut self.bytes);
        }
        self.bytes.push(0);
        let segment = Segment {
            len: depths.len(),
            key_words: words,
            heads: &heads,
            dictionary: &dictionary,
            offsets: &offsets,
            bytes: &self.bytes,
        };
        segment.to_words()
    }

    fn count_differences<const K: usize>(&mut self, keys: &[u64], words: usize) {
        let words = known::<K>(words);
        let len = keys.len() / words;
        let mask = (len + len / 4).next_power_of_two() - 1;
        self.index.clear();
        self.index.resize(mask + 1, 0);
        self.differences.resize(keys.len(), 0);
        self.counts.clear();
        self.numbers.clear();
        for at in (0..len).filter(|at| at % (1 << block_shift(words)) != 0) {
            let (known, rest) = self.differences.split_at_mut(self.counts.len() * words);
            let (key, before) = (nth(keys, words, at), nth(keys, words, at - 1));
            let difference = &mut rest[..words];
            for i in 0..words {
                difference[i] = key[i] ^ before[i];
            }
            let mut slot = hash(difference.iter().copied()) as usize & mask;
            let number = loop {
                match (self.index[slot] as usize).checked_sub(1) {
                    Some(number) if is_same(nth(known, words, number), difference) => break number,
                    Some(_) => slot = (slot + 1) & mask,
                    None => {
                        self.counts.push(0);
                        self.index[slot] = self.counts.len() as u32;
                        break self.counts.len() - 1;
                    }
                }
            };
            self.counts[number] += 1;
            self.numbers.push(number as u32);
        }
    }

    /// Returns the dictionary, commonest first.
    fn choose_codes(&mut self, words: usize) -> Vec<u64> {
        let difference = |number: usize| nth(&self.differences, words, number);
        let mut chosen = Vec::new();
        for (number, &count) in self.counts.iter().enumerate().filter(|it| *it.1 > 1) {
            self.bytes.clear();
            write_literal(difference(number), &mut self.bytes);
            if count as usize * (self.bytes.len() - 1) >= 8 * words {
                chosen.push((Reverse(count), number as u32));
            }
        }
        chosen.sort_unstable();
        chosen.truncate(CODES);
        self.codes.clear();
        self.codes.resize(self.counts.len(), NO_CODE);
        let mut dictionary = Vec::with_capacity(chosen.len() * words);
        for (&(_, number), code) in chosen.iter().zip(0..) {
            self.codes[number as usize] = code;
            dictionary.extend(difference(number as usize));
        }
        dictionary
    }
}

fn write_literal(difference: &[u64], bytes: &mut Vec<u8>) {
    fn mask<T: Default + PartialEq>(items: &[T]) -> u8 {
        (items.iter().rev()).fold(0, |mask, item| mask << 1 | u8::from(*item != T::default()))
    }
    bytes.push(LITERAL);
    for group in difference.chunks(8) {
        if difference.len() > 1 {
            bytes.push(mask(group));
        }
        for word in group.iter().filter(|&&word| word != 0) {
            let word = word.to_le_bytes();
            let mut rest = mask(&word);
            bytes.push(rest);
            while rest != 0 {
                bytes.push(word[rest.trailing_zeros() as usize]);
                rest &= rest - 1;
            }
        }
    }
}

/// One byte says how many bits each excess has, and above that how many bytes the least depth has.
fn write_depths(depths: &[u32], bytes: &mut Vec<u8>) {
    let least = depths.iter().fold(u32::MAX, |least, &it| least.min(it));
    let excesses = depths.iter().fold(0, |all, depth| all | (depth - least));
    let (bits, further_bytes) = (32 - excesses.leading_zeros(), (least | 1).ilog2() / 8);
    bytes.push((bits | further_bytes << 6) as u8);
    bytes.extend(&least.to_le_bytes()[..=further_bytes as usize]);
    let (mut buffer, mut held) = (0_u64, 0);
    for depth in depths {
        buffer |= u64::from(depth - least) << held;
        held += bits;
        if held >= 32 {
            bytes.extend((buffer as u32).to_le_bytes());
            (buffer, held) = (buffer >> 32, held - 32);
        }
    }
    bytes.extend(&buffer.to_le_bytes()[..held.div_ceil(8) as usize]);
}
