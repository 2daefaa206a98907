//! Special instructions, each with a portable equivalent.

use pml_memory::sync::AtomicU32;
#[cfg(target_arch = "x86_64")]
use std::arch::{asm, x86_64::*};

/// Starts to load the cache line of `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Gathers and scatters the bits that a mask selects.
#[derive(Clone, Copy)]
pub struct BitMover {
    #[cfg(target_arch = "x86_64")]
    bmi2: bool,
}

impl BitMover {
    pub fn detect() -> BitMover {
        BitMover {
            #[cfg(target_arch = "x86_64")]
            bmi2: is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("avx2"),
        }
    }

    /// Runs `work`, which if inlined is compiled for the newer processors too.
    #[inline(always)]
    pub fn accelerate<T>(self, work: impl FnOnce(BitMover) -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.bmi2 {
            #[target_feature(enable = "avx2,bmi2")]
            fn accelerated<T>(work: impl FnOnce(BitMover) -> T) -> T {
                work(BitMover { bmi2: true })
            }
            // SAFETY: the flag is set only if the processor has both features.
            return unsafe { accelerated(work) };
        }
        work(self)
    }

    #[inline(always)]
    pub fn gather(self, word: u64, mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.bmi2 {
            let bits;
            // SAFETY: the processor has BMI2. Unlike the intrinsic, this inlines into any caller.
            unsafe {
                asm!("pext {}, {}, {}", lateout(reg) bits, in(reg) word, in(reg) mask,
                    options(pure, nomem, nostack, preserves_flags));
            }
            return bits;
        }
        runs(mask).fold(0, |bits, (run, gap)| bits | (word & run) >> gap)
    }

    #[inline(always)]
    pub fn scatter(self, bits: u64, mask: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.bmi2 {
            let word;
            // SAFETY: the processor has BMI2.
            unsafe {
                asm!("pdep {}, {}, {}", lateout(reg) word, in(reg) bits, in(reg) mask,
                    options(pure, nomem, nostack, preserves_flags));
            }
            return word;
        }
        runs(mask).fold(0, |word, (run, gap)| word | (bits << gap) & run)
    }
}

/// Each run of ones in `mask`, with the number of zeros below it.
fn runs(mut mask: u64) -> impl Iterator<Item = (u64, u32)> {
    let mut ones = 0;
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let start = mask.trailing_zeros();
            let run = mask & !mask.wrapping_add(1 << start);
            let gap = start - ones;
            ones += run.count_ones();
            mask ^= run;
            (run, gap)
        })
    })
}

/// Eight words, each read as by an acquiring load.
#[derive(Clone, Copy)]
pub struct Snapshot {
    #[cfg(all(target_arch = "x86_64", not(loom)))]
    halves: [__m128i; 2],
    #[cfg(any(not(target_arch = "x86_64"), loom))]
    words: [u32; 8],
}

#[cfg(all(target_arch = "x86_64", not(loom)))]
impl Snapshot {
    #[inline(always)]
    pub fn of(words: &[AtomicU32; 8]) -> Snapshot {
        let (low, high);
        // SAFETY: it reads the 32 bytes of `words`. On x86-64 a vector load does not tear aligned
        // words and is ordered before later loads, so it acts as eight atomic loads.
        unsafe {
            asm!("movdqu {0}, [{2}]", "movdqu {1}, [{2} + 16]",
                out(xmm_reg) low, out(xmm_reg) high, in(reg) words,
                options(readonly, nostack, preserves_flags));
        }
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::Acquire);
        let halves = [low, high];
        Snapshot { halves }
    }

    /// A bit for each word that has `value` under `mask`.
    #[inline(always)]
    pub fn matching(self, mask: u32, value: u32) -> u32 {
        // SAFETY: SSE2 is part of x86-64.
        unsafe {
            let (mask, value) = (_mm_set1_epi32(mask as i32), _mm_set1_epi32(value as i32));
            let low = _mm_cmpeq_epi32(_mm_and_si128(self.halves[0], mask), value);
            let high = _mm_cmpeq_epi32(_mm_and_si128(self.halves[1], mask), value);
            let bytes = _mm_packs_epi16(_mm_packs_epi32(low, high), _mm_setzero_si128());
            _mm_movemask_epi8(bytes) as u32
        }
    }
}

#[cfg(any(not(target_arch = "x86_64"), loom))]
impl Snapshot {
    pub fn of(words: &[AtomicU32; 8]) -> Snapshot {
        let load = |word: &AtomicU32| word.load(std::sync::atomic::Ordering::Acquire);
        let words = words.each_ref().map(load);
        Snapshot { words }
    }

    /// A bit for each word that has `value` under `mask`.
    pub fn matching(self, mask: u32, value: u32) -> u32 {
        (0..8).fold(0, |bits, i| {
            bits | u32::from(self.words[i] & mask == value) << i
        })
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_moving_bits_agree_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut masks = vec![0, u64::MAX, 1 << 63];
        masks.extend((0..200).map(|_| random.u64(..)));
        for mask in masks {
            let word = random.u64(..);
            let selected = (0..64).rev().filter(|bit| mask >> bit & 1 != 0);
            let bits = selected.fold(0, |bits, bit| bits << 1 | word >> bit & 1);
            for mover in [BitMover::detect(), BitMover { bmi2: false }] {
                assert_eq!(mover.gather(word, mask), bits);
                assert_eq!(mover.scatter(bits, mask), word & mask);
            }
        }
    }
}
