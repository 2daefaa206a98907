//! A mapping that grows into addresses reserved for it. When it outgrows those it moves a piece at a
//! time, giving each piece back as it goes.

use super::pages;
use crate::HUGE_PAGE;
use std::ptr::NonNull;

/// A multiple of every system's page.
const GRAIN: usize = 64 << 10;
/// Addresses are reserved for this many times the length.
const ROOM_TO_GROW: usize = 8;

pub struct Mapping {
    start: NonNull<u8>,
    /// Both are whole grains.
    committed: usize,
    reserved: usize,
}

impl Mapping {
    pub fn new(length: usize) -> Option<Self> {
        let needed = length.checked_next_multiple_of(GRAIN)?;
        let reserve = |bytes| Some((pages::reserve(bytes)?, bytes));
        let roomy = needed.checked_mul(ROOM_TO_GROW).and_then(reserve);
        let (start, reserved) = roomy.or_else(|| reserve(needed))?;
        let mut mapping = Self {
            start,
            committed: 0,
            reserved,
        };
        mapping.commit(needed).then_some(mapping)
    }

    pub fn start(&mut self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub fn resize(&mut self, used: usize, length: usize) -> Option<()> {
        let needed = length.checked_next_multiple_of(GRAIN)?;
        if needed <= self.reserved {
            return self.commit(needed).then_some(());
        }
        let larger = Self::new(length)?;
        assert!(used <= self.committed);
        let mut end = used;
        for piece in (0..used).step_by(HUGE_PAGE).rev() {
            // SAFETY: the mappings are distinct, and both have committed `end` bytes or more.
            unsafe { (larger.start.add(piece)).copy_from_nonoverlapping(self.start.add(piece), end - piece) };
            self.commit(piece);
            end = piece;
        }
        *self = larger;
        Some(())
    }

    /// Has memory behind the first `bytes`, and no others. Only growth can be refused.
    fn commit(&mut self, bytes: usize) -> bool {
        let (from, length) = (bytes.min(self.committed), bytes.abs_diff(self.committed));
        // SAFETY: these are whole pages of our reservation, and `self` is borrowed exclusively.
        unsafe {
            if bytes < self.committed {
                pages::decommit(self.start.add(from), length);
            } else if length > 0 && !pages::commit(self.start.add(from), length) {
                return false;
            }
        }
        self.committed = bytes;
        true
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it is the whole reservation, which nothing else owns.
        unsafe { pages::release(self.start, self.reserved) }
    }
}
