//! Compares the sixteen slots of a bucket at once.

use pml_memory::sync::AtomicU32;
#[cfg(any(not(target_arch = "x86_64"), loom, portable))]
use std::sync::atomic::Ordering::Relaxed;
#[cfg(all(target_arch = "x86_64", not(any(loom, portable))))]
use std::{
    arch::{asm, x86_64::*},
    sync::atomic::{Ordering::Acquire, compiler_fence},
};

/// Sixteen words, each read atomically. Whoever goes by one of them loads it again, to acquire it.
#[derive(Clone, Copy)]
pub struct Snapshot {
    #[cfg(all(target_arch = "x86_64", not(any(loom, portable))))]
    quarters: [__m128i; 4],
    #[cfg(any(not(target_arch = "x86_64"), loom, portable))]
    words: [u32; 16],
}

#[cfg(all(target_arch = "x86_64", not(any(loom, portable))))]
impl Snapshot {
    #[inline(always)]
    pub fn of(words: &[AtomicU32; 16]) -> Snapshot {
        let (a, b, c, d);
        // SAFETY: it reads the 64 bytes of `words`. On x86-64 a vector load does not tear aligned
        // words and is ordered before later loads, so it acts as sixteen atomic loads.
        unsafe {
            asm!("movdqu {0}, [{4}]", "movdqu {1}, [{4} + 16]",
                "movdqu {2}, [{4} + 32]", "movdqu {3}, [{4} + 48]",
                out(xmm_reg) a, out(xmm_reg) b, out(xmm_reg) c, out(xmm_reg) d, in(reg) words,
                options(readonly, nostack, preserves_flags));
        }
        compiler_fence(Acquire);
        let quarters = [a, b, c, d];
        Snapshot { quarters }
    }

    /// A bit for each word that has `value` under `mask`.
    #[inline(always)]
    pub fn matching(self, mask: u32, value: u32) -> u32 {
        // SAFETY: SSE2 is part of x86-64.
        unsafe {
            let (mask, value) = (_mm_set1_epi32(mask as i32), _mm_set1_epi32(value as i32));
            let [a, b, c, d] = self.quarters;
            let equal = |words| _mm_cmpeq_epi32(_mm_and_si128(words, mask), value);
            let bytes = _mm_packs_epi16(
                _mm_packs_epi32(equal(a), equal(b)),
                _mm_packs_epi32(equal(c), equal(d)),
            );
            _mm_movemask_epi8(bytes) as u32
        }
    }
}

#[cfg(any(not(target_arch = "x86_64"), loom, portable))]
impl Snapshot {
    #[inline(always)]
    pub fn of(words: &[AtomicU32; 16]) -> Snapshot {
        let words = words.each_ref().map(|word| word.load(Relaxed));
        Snapshot { words }
    }

    /// A bit for each word that has `value` under `mask`.
    #[inline(always)]
    pub fn matching(self, mask: u32, value: u32) -> u32 {
        (0..16).fold(0, |bits, i| {
            bits | u32::from(self.words[i] & mask == value) << i
        })
    }
}
