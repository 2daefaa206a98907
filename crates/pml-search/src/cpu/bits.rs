//! Gathers and scatters the bits that a mask selects.
//!
//! `pext` and `pdep` do that in three cycles, but AMD's processors before Zen 3 run them as
//! microcode, in up to hundreds. Those, and all that lack them, move the bits in six rounds that
//! were planned for the mask (Warren, Hacker's Delight, 7-4 and 7-5). The rounds have no branch, so
//! several words go through them as one vector.

#[cfg(target_arch = "x86_64")]
use std::arch::{asm, x86_64::__cpuid};
use std::sync::LazyLock;

/// A mask, and the bits that move down by 1, 2, 4 and so on to close its gaps.
#[derive(Clone, Copy)]
pub struct Selection {
    mask: u64,
    rounds: [u64; 6],
}

impl Selection {
    pub const NONE: Selection = Selection {
        mask: 0,
        rounds: [0; 6],
    };
    pub fn new(mask: u64) -> Selection {
        let (mut selected, mut gaps) = (mask, !mask << 1);
        let rounds = std::array::from_fn(|round| {
            let odd_gaps_below = (0..6).fold(gaps, |parity, i| parity ^ parity << (1 << i));
            let moving = odd_gaps_below & selected;
            selected = selected ^ moving | moving >> (1 << round);
            gaps &= !odd_gaps_below;
            moving
        });
        Selection { mask, rounds }
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub struct BitMover {
    /// Set only if the processor has AVX2 and BMI2.
    is_recent: bool,
    /// Set only if it is recent.
    has_quick_pext: bool,
}

impl BitMover {
    const PORTABLE: BitMover = BitMover {
        is_recent: false,
        has_quick_pext: false,
    };

    pub fn detect() -> BitMover {
        // A virtual machine takes microseconds to answer.
        static DETECTED: LazyLock<BitMover> = LazyLock::new(|| {
            #[cfg(target_arch = "x86_64")]
            if !cfg!(portable)
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("avx2")
            {
                return BitMover {
                    is_recent: true,
                    has_quick_pext: !has_slow_pext(__cpuid(0).ebx.to_le_bytes(), __cpuid(1).eax),
                };
            }
            BitMover::PORTABLE
        });
        *DETECTED
    }

    /// Runs `work`, which if inlined is compiled for each kind of processor.
    #[inline(always)]
    pub fn accelerate<T>(self, work: impl FnOnce(BitMover) -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.is_recent {
            #[target_feature(enable = "avx2,bmi2")]
            fn accelerated<T, const PEXT: bool>(work: impl FnOnce(BitMover) -> T) -> T {
                work(BitMover {
                    is_recent: true,
                    has_quick_pext: PEXT,
                })
            }
            // SAFETY: a recent processor has both features.
            return unsafe {
                match self.has_quick_pext {
                    true => accelerated::<T, true>(work),
                    false => accelerated::<T, false>(work),
                }
            };
        }
        work(BitMover::PORTABLE)
    }

    #[inline(always)]
    pub fn gather(self, word: u64, selection: &Selection) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.has_quick_pext {
            let bits;
            // SAFETY: the processor has BMI2. Unlike the intrinsic, this inlines into any caller.
            unsafe {
                asm!("pext {}, {}, {}", lateout(reg) bits, in(reg) word, in(reg) selection.mask,
                    options(pure, nomem, nostack, preserves_flags));
            }
            return bits;
        }
        (0..6).fold(word & selection.mask, |bits, round| {
            let moving = bits & selection.rounds[round];
            bits ^ moving | moving >> (1 << round)
        })
    }

    #[inline(always)]
    pub fn scatter(self, bits: u64, selection: &Selection) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.has_quick_pext {
            let word;
            // SAFETY: the processor has BMI2.
            unsafe {
                asm!("pdep {}, {}, {}", lateout(reg) word, in(reg) bits, in(reg) selection.mask,
                    options(pure, nomem, nostack, preserves_flags));
            }
            return word;
        }
        let word = (0..6).rev().fold(bits, |word, round| {
            word ^ (word ^ word << (1 << round)) & selection.rounds[round]
        });
        word & selection.mask
    }
}

/// From the start of the vendor's name, and the signature. Hygon's processors are Zen 1.
#[cfg(target_arch = "x86_64")]
fn has_slow_pext(vendor: [u8; 4], signature: u32) -> bool {
    const ZEN_3: u32 = 0x19;
    let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    matches!(&vendor, b"Auth" | b"Hygo") && family < ZEN_3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_moving_bits_agrees_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut masks = vec![0, u64::MAX, 1 << 63];
        masks.extend((0..200).map(|_| random.u64(..)));
        masks.extend((0..200).map(|_| random.u64(..) & random.u64(..) & random.u64(..)));
        let without_pext = BitMover {
            has_quick_pext: false,
            ..BitMover::detect()
        };
        for mask in masks {
            let (word, selection) = (random.u64(..), Selection::new(mask));
            let selected = (0..64).rev().filter(|bit| mask >> bit & 1 != 0);
            let bits = selected.fold(0, |bits, bit| bits << 1 | word >> bit & 1);
            let other_bits = word.unbounded_shl(mask.count_ones());
            for mover in [BitMover::detect(), without_pext, BitMover::PORTABLE] {
                mover.accelerate(|mover| {
                    assert_eq!(mover.gather(word, &selection), bits);
                    assert_eq!(mover.scatter(bits | other_bits, &selection), word & mask);
                });
            }
        }
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    fn pext_is_avoided_before_zen_3() {
        let [excavator, zen_1, zen_2] = [0x0066_0f01, 0x0080_0f11, 0x0083_0f10];
        let [zen_3, zen_5, dhyana, skylake] = [0x00a0_0f11, 0x00b4_0f40, 0x0090_0f01, 0x0005_0654];
        assert_eq!(
            [excavator, zen_1, zen_2, zen_3, zen_5].map(|it| has_slow_pext(*b"Auth", it)),
            [true, true, true, false, false]
        );
        assert!(has_slow_pext(*b"Hygo", dhyana) && !has_slow_pext(*b"Genu", skylake));
    }
}
