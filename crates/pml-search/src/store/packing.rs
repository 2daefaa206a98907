//! Packs a state into a key: those of its bits that have been seen to vary, xor a base state.
//!
//! Invariant: widening only appends bits, which are zero for every state packed before. So old
//! keys stay valid, and the base state's key is always zero.

use super::columns::{Piece, differences, gather, scatter};
use crate::cpu::{BitMover, Selection};

/// Repacking fewer than this many costs next to nothing.
const FEW_STATES: usize = 30_000;

/// One word of the key.
#[derive(Clone, Default)]
struct Lane {
    pieces: Vec<Piece>,
    /// The pieces' bits in the base state.
    base: u64,
}

#[derive(Clone)]
pub struct Packing {
    base: Vec<u64>,
    /// The bits in which every packed state equals the base.
    fixed: Vec<u64>,
    lanes: Vec<Lane>,
    bits: usize,
    mover: BitMover,
}

impl Packing {
    pub fn new(base: &[u64]) -> Packing {
        Packing {
            base: base.to_vec(),
            fixed: vec![u64::MAX; base.len()],
            lanes: vec![Lane::default()],
            bits: 0,
            mover: BitMover::detect(),
        }
    }

    pub fn state_words(&self) -> usize {
        self.base.len()
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The length of a key in 32-bit units.
    pub fn width(&self) -> usize {
        self.bits.div_ceil(32).max(1)
    }

    /// For each word, the bits that keep the states of these records from fitting.
    pub fn strays(&self, records: &[u64], record_words: usize) -> Vec<u64> {
        let mut strays = vec![0; self.base.len()];
        differences(&self.base, (records, record_words), |word, bits| {
            strays[word] = bits & self.fixed[word]
        });
        strays
    }

    /// Replaces `keys` by those of the states at the start of these records, and returns whether all
    /// of them fit.
    pub fn pack_all(&self, records: &[u64], record_words: usize, keys: &mut Vec<u64>) -> bool {
        let (key_words, records) = (self.lanes.len(), (records, record_words));
        keys.clear();
        keys.extend(self.lanes.iter().map(|lane| lane.base));
        repeat_to(keys, records.0.len() / record_words * key_words);
        self.mover.accelerate(
            #[inline(always)]
            |mover| {
                for (number, lane) in self.lanes.iter().enumerate() {
                    gather(mover, &lane.pieces, records, (keys, key_words), number);
                }
                let mut strays = 0;
                differences(&self.base, records, |word, bits| {
                    strays |= bits & self.fixed[word]
                });
                strays == 0
            },
        )
    }

    /// Replaces `states` by so many. `column` gives the word of each one's key that has this number.
    pub fn unpack_all<C: Iterator<Item = u64> + Clone>(
        &self,
        count: usize,
        column: impl Fn(usize) -> C,
        states: &mut Vec<u64>,
    ) {
        states.clone_from(&self.base);
        repeat_to(states, count * self.base.len());
        self.mover.accelerate(
            #[inline(always)]
            |mover| {
                for (number, lane) in self.lanes.iter().enumerate() {
                    scatter(
                        mover,
                        &lane.pieces,
                        column(number),
                        (states, self.base.len()),
                    );
                }
            },
        );
    }

    #[inline(always)]
    pub fn unpack(&self, key: impl Iterator<Item = u64>, state: &mut [u64]) {
        let mover = self.mover;
        state.copy_from_slice(&self.base);
        for (packed, lane) in key.zip(&self.lanes) {
            for piece in &lane.pieces {
                state[piece.word as usize] ^= mover.scatter(packed >> piece.shift, &piece.bits);
            }
        }
    }

    /// A packing that lets these bits of each word vary too.
    pub fn widened(&self, varying: &[u64]) -> Packing {
        let mut wide = self.clone();
        for (word, varying) in varying.iter().enumerate() {
            let mut rest = varying & wide.fixed[word];
            wide.fixed[word] ^= rest;
            while rest != 0 {
                let shift = wide.bits as u32 % 64;
                let mask = wide.mover.scatter(u64::MAX >> shift, &Selection::new(rest));
                let bits = Selection::new(mask);
                wide.lanes.resize_with(wide.bits / 64 + 1, Lane::default);
                let lane = &mut wide.lanes[wide.bits / 64];
                lane.base |= wide.mover.gather(wide.base[word], &bits) << shift;
                let word = word as u32;
                lane.pieces.push(Piece { bits, word, shift });
                wide.bits += mask.count_ones() as usize;
                rest ^= mask;
            }
        }
        wide
    }

    /// The same bits in the fewest pieces, if that saves enough to repack so many states.
    pub fn consolidated(&self, states: usize) -> Option<Packing> {
        let varying = Vec::from_iter(self.fixed.iter().map(|fixed| !fixed));
        let tidy = Packing::new(&self.base).widened(&varying);
        let tolerated = if states < FEW_STATES {
            0
        } else {
            tidy.pieces() / 4 + 1
        };
        (tidy.pieces() + tolerated < self.pieces()).then_some(tidy)
    }

    /// The words and bits by which a new packing must be widened, in turn, to give the same keys.
    pub fn order(&self) -> impl Iterator<Item = (usize, u64)> {
        let pieces = self.lanes.iter().flat_map(|lane| &lane.pieces);
        pieces.map(|it| (it.word as usize, self.mover.scatter(u64::MAX, &it.bits)))
    }

    fn pieces(&self) -> usize {
        self.lanes.iter().map(|lane| lane.pieces.len()).sum()
    }
}

/// Repeats the words until there are `len`.
fn repeat_to(words: &mut Vec<u64>, len: usize) {
    while words.len() < len {
        words.extend_from_within(..words.len().min(len - words.len()));
    }
    words.truncate(len);
}
