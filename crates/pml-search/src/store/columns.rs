//! Passes over the same two words of many states. What says which bits to move then stays in registers.

use crate::cpu::{BitMover, Selection};

/// Some bits of one word of the state, and their place in a word of the key.
#[derive(Clone, Copy)]
pub struct Piece {
    pub bits: Selection,
    pub word: u32,
    pub shift: u32,
}

/// An odd piece is paired with one that has no bits.
#[inline(always)]
fn pairs(pieces: &[Piece]) -> impl Iterator<Item = [Piece; 2]> {
    pieces.chunks(2).map(|pair| {
        let none = Piece {
            bits: Selection::NONE,
            ..pair[0]
        };
        [pair[0], pair.get(1).copied().unwrap_or(none)]
    })
}

/// Xors these pieces of each state into one word of its key.
#[inline(always)]
pub fn gather(
    mover: BitMover,
    pieces: &[Piece],
    (records, record_words): (&[u64], usize),
    (keys, key_words): (&mut [u64], usize),
    lane: usize,
) {
    for pair in pairs(pieces) {
        assert!(lane < key_words && pair.iter().all(|it| (it.word as usize) < record_words));
        for (state, key) in
            (records.chunks_exact(record_words)).zip(keys.chunks_exact_mut(key_words))
        {
            let bits = |piece: &Piece| {
                mover.gather(state[piece.word as usize], &piece.bits) << piece.shift
            };
            key[lane] ^= bits(&pair[0]) | bits(&pair[1]);
        }
    }
}

/// Xors these pieces of each packed word into its state.
#[inline(always)]
pub fn scatter(
    mover: BitMover,
    pieces: &[Piece],
    packed: impl Iterator<Item = u64> + Clone,
    (states, words): (&mut [u64], usize),
) {
    for pair in pairs(pieces) {
        assert!(pair.iter().all(|it| (it.word as usize) < words));
        for (state, packed) in states.chunks_exact_mut(words).zip(packed.clone()) {
            for piece in &pair {
                state[piece.word as usize] ^= mover.scatter(packed >> piece.shift, &piece.bits);
            }
        }
    }
}

/// Tells `note` of each word the bits in which some state differs from `base`, maybe twice.
#[inline(always)]
pub fn differences(base: &[u64], records: (&[u64], usize), mut note: impl FnMut(usize, u64)) {
    match base.len() {
        1 => differences_by::<1>(base, records, &mut note),
        2..4 => differences_by::<2>(base, records, &mut note),
        4..8 => differences_by::<4>(base, records, &mut note),
        _ => differences_by::<8>(base, records, &mut note),
    }
}

#[inline(always)]
fn differences_by<const N: usize>(
    base: &[u64],
    (records, record_words): (&[u64], usize),
    note: &mut impl FnMut(usize, u64),
) {
    for first in (0..base.len()).step_by(N) {
        // The last columns may overlap those before them.
        let first = first.min(base.len() - N);
        assert!(first + N <= record_words);
        let columns = |words: &[u64]| <[u64; N]>::try_from(&words[first..first + N]).expect("N");
        let (base, mut bits) = (columns(base), [0; N]);
        for state in records.chunks_exact(record_words).map(columns) {
            bits = std::array::from_fn(|i| bits[i] | state[i] ^ base[i]);
        }
        (first..)
            .zip(bits)
            .for_each(|(word, bits)| note(word, bits));
    }
}
