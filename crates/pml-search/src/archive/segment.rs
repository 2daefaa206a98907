//! Some thousands of ascending keys and their depths, in words that need nothing else to be read.
//!
//! A segment is a header, the first key of each block, a dictionary of differences, each block's
//! offset among the bytes, and the bytes. A block's bytes give each further key as its xor with the
//! one before: as a place in the dictionary, in one byte or two, or as a literal. A literal is, for
//! each eight words, a mask of those that differ, and for each of those a mask of the bytes that
//! differ and then these. Last come the block's least depth, and the bits by which each exceeds it.

use super::entries::{Entries, is_less, is_same, known, nth, partition_point};
use crate::cpu::prefetch;
use crate::store::ANY;
use std::hint::select_unpredictable;
use std::ops::Range;

/// A first byte below this is a whole code.
pub const SHORT_CODES: usize = 232;
pub const LITERAL: u8 = u8::MAX;
pub const CODES: usize = SHORT_CODES + (LITERAL as usize - SHORT_CODES) * 256;
const HEADER_WORDS: usize = 2;

/// The logarithm of the keys in a block. A lookup decodes half of them, and the first is kept whole.
#[inline(always)]
pub fn block_shift(key_words: usize) -> u32 {
    if key_words <= 2 { 5 } else { 6 }
}

#[derive(Clone, Copy, Default)]
pub struct Segment<'a> {
    pub len: usize,
    pub key_words: usize,
    pub heads: &'a [u64],
    pub dictionary: &'a [u64],
    pub offsets: &'a [u32],
    /// One more than the blocks take, so that a code's second byte can always be read.
    pub bytes: &'a [u8],
}

impl<'a> Segment<'a> {
    pub fn to_words(self) -> Vec<u64> {
        let lengths = self.len as u64 | (self.key_words as u64) << 32;
        let header = [lengths, self.dictionary.len() as u64];
        let mut words = [&header, self.heads, self.dictionary].concat();
        for bytes in [bytemuck::cast_slice(self.offsets), self.bytes] {
            let start = words.len();
            words.resize(start + bytes.len().div_ceil(8), 0);
            bytemuck::cast_slice_mut(&mut words[start..])[..bytes.len()].copy_from_slice(bytes);
        }
        words
    }

    #[inline(always)]
    pub fn from_words(words: &'a [u64]) -> Segment<'a> {
        let (len, key_words) = (words[0] as u32 as usize, (words[0] >> 32) as usize);
        let blocks = ((len - 1) >> block_shift(key_words)) + 1;
        let (heads, rest) = words[HEADER_WORDS..].split_at(blocks * key_words);
        let (dictionary, rest) = rest.split_at(words[1] as usize);
        let (offsets, bytes) = rest.split_at(blocks.div_ceil(2));
        Segment {
            len,
            key_words,
            heads,
            dictionary,
            offsets: &bytemuck::cast_slice(offsets)[..blocks],
            bytes: bytemuck::cast_slice(bytes),
        }
    }

    #[inline(always)]
    fn block_len(&self, block: usize) -> usize {
        let shift = block_shift(self.key_words);
        (self.len - (block << shift)).min(1 << shift)
    }

    #[inline(always)]
    fn cursor(&self, block: usize) -> Cursor<'a> {
        Cursor {
            bytes: self.bytes,
            at: self.offsets[block] as usize,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, block: usize) {
        let start = (self.bytes.as_ptr()).wrapping_add(self.offsets[block] as usize);
        prefetch(start);
        prefetch(start.wrapping_add(40));
    }

    /// The place in the segment of `key`, if this block has it. `current` is scratch space.
    #[inline(always)]
    pub fn find(&self, block: usize, key: &[u64], current: &mut [u64]) -> Option<usize> {
        current.copy_from_slice(nth(self.heads, key.len(), block));
        let (mut cursor, mut place, last) = (self.cursor(block), 0, self.block_len(block) - 1);
        while place < last && is_less(current, key) {
            cursor.step(self.dictionary, current);
            place += 1;
        }
        is_same(current, key).then_some((block << block_shift(self.key_words)) + place)
    }

    /// For each of these entries, which ascend and may have longer keys, marks whether it is here.
    pub fn mark(&self, entries: &Entries, among: Range<usize>, marks: &mut [bool]) {
        let fits = |at: usize| {
            entries.key::<ANY>(at)[self.key_words..]
                .iter()
                .all(|&it| it == 0)
        };
        let among = among.start..partition_point(among.end, fits);
        with_key_words!(self.key_words, self.mark_keys(entries, among, marks));
    }

    fn mark_keys<const K: usize>(
        &self,
        entries: &Entries,
        among: Range<usize>,
        marks: &mut [bool],
    ) {
        let words = known::<K>(self.key_words);
        let (mut fixed, mut any) = ([0; K], vec![0; if K == ANY { words } else { 0 }]);
        let current = if K == ANY { &mut any[..] } else { &mut fixed };
        current.copy_from_slice(nth(self.heads, words, 0));
        let (mut block, mut cursor, mut left) = (0, self.cursor(0), self.block_len(0) - 1);
        for at in among {
            let (key, before) = (&entries.keys[at * entries.key_words..][..words], block);
            while block + 1 < self.offsets.len() && !is_less(key, nth(self.heads, words, block + 1))
            {
                block += 1;
            }
            if block > before {
                current.copy_from_slice(nth(self.heads, words, block));
                (cursor, left) = (self.cursor(block), self.block_len(block) - 1);
            }
            while left > 0 && is_less(current, key) {
                cursor.step(self.dictionary, current);
                left -= 1;
            }
            marks[at] = is_same(current, key);
        }
    }

    /// The number of blocks at the start whose first keys satisfy `is_before`.
    pub fn blocks_while(&self, is_before: impl Fn(&[u64]) -> bool) -> usize {
        partition_point(self.offsets.len(), |block| {
            is_before(nth(self.heads, self.key_words, block))
        })
    }

    /// Appends all entries. Those of `out` may have longer keys.
    pub fn decode(&self, out: &mut Entries) {
        (0..self.offsets.len()).for_each(|block| self.decode_block(block, out));
    }

    pub fn decode_block(&self, block: usize, out: &mut Entries) {
        with_key_words!(self.key_words, self.decode_keys(block, out));
    }

    fn decode_keys<const K: usize>(&self, block: usize, out: &mut Entries) {
        let (words, len) = (known::<K>(self.key_words), self.block_len(block));
        let (mut fixed, mut any) = ([0; K], vec![0; if K == ANY { words } else { 0 }]);
        let current = if K == ANY { &mut any[..] } else { &mut fixed };
        current.copy_from_slice(nth(self.heads, words, block));
        let (mut cursor, start) = (self.cursor(block), out.keys.len());
        out.keys.resize(start + len * out.key_words, 0);
        let keys = &mut out.keys[start..];
        for place in 0..len {
            if place > 0 {
                cursor.step(self.dictionary, current);
            }
            keys[place * out.key_words..][..words].copy_from_slice(current);
        }
        cursor.read_depths(len, &mut out.depths);
    }
}

struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    #[inline(always)]
    fn byte(&mut self) -> u8 {
        self.at += 1;
        self.bytes[self.at - 1]
    }

    /// Turns a key into the next.
    #[inline(always)]
    fn step(&mut self, dictionary: &[u64], key: &mut [u64]) {
        let first = self.byte();
        if first == LITERAL {
            let mut changed = 1;
            for i in 0..key.len() {
                if i % 8 == 0 && key.len() > 1 {
                    changed = self.byte();
                }
                let mut mask = match changed >> (i % 8) & 1 {
                    0 => 0,
                    _ => self.byte(),
                };
                while mask != 0 {
                    key[i] ^= u64::from(self.byte()) << (8 * mask.trailing_zeros());
                    mask &= mask - 1;
                }
            }
            return;
        }
        let (first, second) = (usize::from(first), usize::from(self.bytes[self.at]));
        let is_long = first >= SHORT_CODES;
        let long = (first << 8 | second).wrapping_sub(SHORT_CODES * 255);
        self.at += usize::from(is_long);
        let code = select_unpredictable(is_long, long, first);
        let difference = nth(dictionary, key.len(), code);
        for (word, difference) in key.iter_mut().zip(difference) {
            *word ^= difference;
        }
    }

    fn read_depths(&mut self, len: usize, depths: &mut Vec<u32>) {
        let form = self.byte();
        let bits = u32::from(form % 64);
        let least = (0..=form / 64).fold(0, |least, i| least | u32::from(self.byte()) << (8 * i));
        let (mut buffer, mut held) = (0_u64, 0);
        depths.extend((0..len).map(|_| {
            while held < bits {
                buffer |= u64::from(self.byte()) << held;
                held += 8;
            }
            let excess = buffer & ((1 << bits) - 1);
            (buffer, held) = (buffer >> bits, held - bits);
            least + excess as u32
        }));
    }
}
