//! Special instructions, each with a portable equivalent. `--cfg portable` builds those on x86-64 too.

mod bits;
mod snapshot;

pub use bits::{BitMover, Selection};
pub use snapshot::Snapshot;

/// Starts to load the cache line of `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    std::cfg_select! {
        all(target_arch = "x86_64", not(portable)) => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch never faults, and SSE is part of x86-64.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
        }
        all(target_arch = "aarch64", not(portable)) => {
            // SAFETY: a prefetch never faults, and changes nothing that a program can see.
            unsafe {
                std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address,
                    options(readonly, nostack, preserves_flags));
            }
        }
        _ => {
            let _ = address;
        }
    }
}
