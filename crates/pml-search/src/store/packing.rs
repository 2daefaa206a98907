//! Packs a state into a key: those of its bits that have been seen to vary, xor a base state.
//!
//! Invariant: widening only appends bits, which are zero for every state packed before. So old
//! keys stay valid, and the base state's key is always zero.

use crate::cpu::{BitMover, Selection};

/// States packed side by side, to share the cost of reading the pieces.
pub const GROUP: usize = 4;

/// Repacking fewer than this many costs next to nothing.
const FEW_STATES: usize = 30_000;

/// Some bits of one word of the state, and their place in a word of the key.
#[derive(Clone, Copy)]
struct Piece {
    bits: Selection,
    word: u32,
    shift: u32,
}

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

    /// The length of a key in 32-bit units.
    pub fn width(&self) -> usize {
        self.bits.div_ceil(32).max(1)
    }

    /// For each word, the bits that keep the states of these records from fitting.
    pub fn strays(&self, records: &[u64], record_words: usize) -> Vec<u64> {
        let stray = |word: usize| {
            let column = records[word..].iter().step_by(record_words);
            column.fold(0, |bits, value| bits | value ^ self.base[word]) & self.fixed[word]
        };
        (0..self.base.len()).map(stray).collect()
    }

    /// Packs the state at the start of each record, and returns whether all of them fit. `keys`
    /// has room for a whole number of groups.
    pub fn pack_all(&self, records: &[u64], record_words: usize, keys: &mut [u64]) -> bool {
        self.mover.accelerate(
            #[inline(always)]
            |mover| {
                let (words, key_words) = (self.base.len(), self.lanes.len());
                let (base, fixed) = (&self.base[..words], &self.fixed[..words]);
                let (mut start, mut key, mut strays) = (0, 0, 0);
                while start < records.len() {
                    // A last group that is short repeats its last state.
                    let at =
                        |i: usize| (start + i * record_words).min(records.len() - record_words);
                    let state = |i: usize| &records[at(i)..][..words];
                    let [a, b, c, d] = [state(0), state(1), state(2), state(3)];
                    for i in 0..words {
                        let differ = |state: &[u64]| state[i] ^ base[i];
                        strays |= (differ(a) | differ(b) | differ(c) | differ(d)) & fixed[i];
                    }
                    for lane in &self.lanes {
                        let mut packed = [lane.base; GROUP];
                        for piece in &lane.pieces {
                            for (bits, state) in packed.iter_mut().zip([a, b, c, d]) {
                                *bits ^= mover.gather(state[piece.word as usize], &piece.bits)
                                    << piece.shift;
                            }
                        }
                        for (i, bits) in packed.into_iter().enumerate() {
                            keys[key + i * key_words] = bits;
                        }
                        key += 1;
                    }
                    key += (GROUP - 1) * key_words;
                    start += GROUP * record_words;
                }
                strays == 0
            },
        )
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
            tidy.pieces() / 2 + 6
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
