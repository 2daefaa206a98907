//! Reserving addresses, and putting memory behind them.
//!
//! The unsafe functions take whole pages of one reservation, to which no reference is alive.

use std::ptr::{NonNull, null_mut};

std::cfg_select! {
    windows => {
        use windows_sys::Win32::System::Memory::*;

        pub fn reserve(bytes: usize) -> Option<NonNull<u8>> {
            // SAFETY: the system chooses addresses that are not in use.
            NonNull::new(unsafe { VirtualAlloc(null_mut(), bytes, MEM_RESERVE, PAGE_NOACCESS) }.cast())
        }

        pub unsafe fn commit(start: NonNull<u8>, bytes: usize) -> bool {
            // SAFETY: the caller owns the pages.
            !unsafe { VirtualAlloc(start.as_ptr().cast(), bytes, MEM_COMMIT, PAGE_READWRITE) }.is_null()
        }

        pub unsafe fn decommit(start: NonNull<u8>, bytes: usize) {
            // SAFETY: the caller owns the pages.
            unsafe { VirtualFree(start.as_ptr().cast(), bytes, MEM_DECOMMIT) };
        }

        pub unsafe fn release(start: NonNull<u8>, _bytes: usize) {
            // SAFETY: the caller owns the reservation that starts here.
            unsafe { VirtualFree(start.as_ptr().cast(), 0, MEM_RELEASE) };
        }
    }
    _ => {
        use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap_anonymous, mprotect, munmap};

        pub fn reserve(bytes: usize) -> Option<NonNull<u8>> {
            // SAFETY: the system chooses addresses that are not in use.
            let start = unsafe { mmap_anonymous(null_mut(), bytes, ProtFlags::empty(), MapFlags::PRIVATE) };
            NonNull::new(start.ok()?.cast())
        }

        pub unsafe fn commit(start: NonNull<u8>, bytes: usize) -> bool {
            let access = MprotectFlags::READ | MprotectFlags::WRITE;
            // SAFETY: the caller owns the pages.
            unsafe { mprotect(start.as_ptr().cast(), bytes, access) }.is_ok()
        }

        /// Mapping over the pages frees them at once, which `madvise` does not promise.
        pub unsafe fn decommit(start: NonNull<u8>, bytes: usize) {
            let flags = MapFlags::PRIVATE | MapFlags::FIXED;
            // SAFETY: the caller owns the pages.
            let _ = unsafe { mmap_anonymous(start.as_ptr().cast(), bytes, ProtFlags::empty(), flags) };
        }

        pub unsafe fn release(start: NonNull<u8>, bytes: usize) {
            // SAFETY: the caller owns the reservation.
            let _ = unsafe { munmap(start.as_ptr().cast(), bytes) };
        }
    }
}
