//! Packs a state into a key: those of its bits that have been seen to vary, xor a base state.
//!
//! Invariant: widening only appends bits, which are zero for every state packed before. So old
//! keys stay valid, and the base state's key is always zero.

use crate::cpu::BitMover;

/// Some bits of one word of the state, and their place in a word of the key.
#[derive(Clone, Copy)]
struct Piece {
    mask: u64,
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

    #[inline(always)]
    pub fn fits(&self, state: &[u64]) -> bool {
        self.strays(state).fold(0, |all, stray| all | stray) == 0
    }

    /// For each word, the bits that keep `state` from fitting.
    #[inline(always)]
    pub fn strays(&self, state: &[u64]) -> impl Iterator<Item = u64> {
        let known = self.base.iter().zip(&self.fixed);
        (state.iter().zip(known)).map(|(word, (base, fixed))| (word ^ base) & fixed)
    }

    #[inline(always)]
    pub fn pack(&self, state: &[u64], key: &mut [u64]) {
        let mover = self.mover;
        let lanes = &self.lanes[..key.len()];
        for (packed, lane) in key.iter_mut().zip(lanes) {
            *packed = lane.pieces.iter().fold(lane.base, |bits, piece| {
                bits ^ mover.gather(state[piece.word as usize], piece.mask) << piece.shift
            });
        }
    }

    #[inline(always)]
    pub fn unpack(&self, key: impl Iterator<Item = u64>, state: &mut [u64]) {
        let mover = self.mover;
        state.copy_from_slice(&self.base);
        for (packed, lane) in key.zip(&self.lanes) {
            for piece in &lane.pieces {
                state[piece.word as usize] ^= mover.scatter(packed >> piece.shift, piece.mask);
            }
        }
    }

    /// Lets these bits of each word vary too.
    pub fn widen(&mut self, varying: &[u64]) {
        for (word, varying) in varying.iter().enumerate() {
            let mut rest = varying & self.fixed[word];
            self.fixed[word] ^= rest;
            while rest != 0 {
                let shift = self.bits as u32 % 64;
                let mask = self.mover.scatter(u64::MAX >> shift, rest);
                self.lanes.resize_with(self.bits / 64 + 1, Lane::default);
                let lane = &mut self.lanes[self.bits / 64];
                lane.base |= self.mover.gather(self.base[word], mask) << shift;
                let word = word as u32;
                lane.pieces.push(Piece { mask, word, shift });
                self.bits += mask.count_ones() as usize;
                rest ^= mask;
            }
        }
    }

    /// The same bits in the fewest pieces, if that is notably fewer.
    pub fn consolidated(&self) -> Option<Packing> {
        let mut tidy = Packing::new(&self.base);
        tidy.widen(&self.fixed.iter().map(|fixed| !fixed).collect::<Vec<_>>());
        (tidy.pieces() + tidy.pieces() / 8 < self.pieces()).then_some(tidy)
    }

    fn pieces(&self) -> usize {
        self.lanes.iter().map(|lane| lane.pieces.len()).sum()
    }
}
