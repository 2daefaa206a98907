//! Arrays whose growth is charged to a budget and may be refused.
//!
//! Small arrays live on the heap. Large ones are mappings, which Linux grows without copying and
//! backs with huge pages. WebAssembly has only the heap.

use crate::mapping::Mapping;
use crate::{Budget, Charge, OutOfMemory};
use bytemuck::Zeroable;
use memmap2::MmapMut;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

const SMALLEST_MAPPING: usize = 128 << 10;
/// An array of at least this many bytes takes a whole number of these.
pub const HUGE_PAGE: usize = 2 << 20;
/// Left to the system's allocator, which aborts the process when it is refused.
const HEADROOM: usize = 8 << 20;

enum Block {
    Heap(Vec<u64>),
    Mapping(Mapping),
}

impl Block {
    fn start(&mut self) -> *mut u8 {
        match self {
            Block::Heap(words) => words.as_mut_ptr().cast(),
            Block::Mapping(mapping) => mapping.start(),
        }
    }

    /// Extends the first `old` bytes with zeros to `new` bytes, or cuts them. What is cut may stay
    /// behind, so a block must not grow afterwards. A refusal changes nothing.
    fn resize(&mut self, old: usize, new: usize) -> Option<()> {
        if let Block::Heap(words) = self
            && (new < SMALLEST_MAPPING || cfg!(target_family = "wasm"))
        {
            let more = new.div_ceil(8).saturating_sub(words.len());
            words.try_reserve_exact(more).ok()?;
            words.resize(new.div_ceil(8), 0);
            words.shrink_to_fit();
            return Some(());
        }
        let _headroom = match new > old {
            true => Some(MmapMut::map_anon(HEADROOM).ok()?),
            false => None,
        };
        if let Block::Mapping(mapping) = self {
            return mapping.resize(old, new);
        }
        let mut mapping = Mapping::new(new)?;
        // SAFETY: the blocks are distinct, and one has at least `old` bytes and the other `new`.
        unsafe { std::ptr::copy_nonoverlapping(self.start(), mapping.start(), old.min(new)) };
        *self = Block::Mapping(mapping);
        Some(())
    }
}

/// A slice that grows by zeros.
pub struct Array<T: Zeroable> {
    start: NonNull<T>,
    len: usize,
    block: Block,
    charge: Charge,
}

// SAFETY: the array owns the block that `start` points into, and its elements are `Send`.
unsafe impl<T: Zeroable + Send> Send for Array<T> {}
// SAFETY: a shared array gives only shared references to its elements, which are `Sync`.
unsafe impl<T: Zeroable + Sync> Sync for Array<T> {}

impl<T: Zeroable> Array<T> {
    pub fn new(budget: &Budget) -> Self {
        // A block is aligned as words are, and never drops its elements.
        const { assert!(align_of::<T>() <= align_of::<u64>() && !std::mem::needs_drop::<T>()) };
        const { assert!(size_of::<T>() > 0) };
        Array {
            start: NonNull::dangling(),
            len: 0,
            block: Block::Heap(Vec::new()),
            charge: Charge::new(budget),
        }
    }

    pub fn zeroed(budget: &Budget, len: usize) -> Result<Self, OutOfMemory> {
        let mut array = Array::new(budget);
        array.grow_to(len)?;
        Ok(array)
    }

    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    pub fn grow_to(&mut self, len: usize) -> Result<(), OutOfMemory> {
        if len <= self.len {
            return Ok(());
        }
        let old = self.bytes();
        let new = len.checked_mul(size_of::<T>()).ok_or(OutOfMemory)?;
        self.charge.resize(new)?;
        if self.block.resize(old, new).is_none() {
            self.charge.resize(old)?;
            return Err(OutOfMemory);
        }
        self.settle(len);
        Ok(())
    }

    fn settle(&mut self, len: usize) {
        self.start = NonNull::new(self.block.start().cast()).expect("a block has an address");
        self.len = len;
    }

    /// Grows to at least `len`, with room to spare if the budget has it.
    #[cold]
    pub fn grow_past(&mut self, len: usize) -> Result<(), OutOfMemory> {
        let doubling = self.bytes() < HUGE_PAGE;
        let spare = if doubling { len + 16 } else { len / 4 };
        let affordable = self.charge.budget().available() / size_of::<T>() / 4;
        self.grow_to(len + spare.min(affordable).max(len / 64))
    }
}

impl Array<AtomicU32> {
    /// For work that no other thread shares.
    pub fn into_shrinking(self) -> Shrinking {
        Shrinking(Array {
            start: self.start.cast(),
            len: self.len,
            block: self.block,
            charge: self.charge,
        })
    }
}

/// An array that is being used up from its end, and gives its memory back as it goes.
pub struct Shrinking(Array<u32>);

impl Shrinking {
    pub fn truncate(&mut self, len: usize) -> Result<(), OutOfMemory> {
        let (array, len) = (&mut self.0, len.max(1));
        if len < array.len {
            let bytes = len * size_of::<u32>();
            (array.block.resize(array.bytes(), bytes)).ok_or(OutOfMemory)?;
            array.settle(len);
            array.charge.resize(bytes)?;
        }
        Ok(())
    }

    pub fn units(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

impl<T: Zeroable> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the block holds `len` aligned elements, each zeroed or written since.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T: Zeroable> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the borrow of the array is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_keeps_the_elements_and_adds_zeros() {
        let budget = Budget::new(4 * HUGE_PAGE);
        let mut array = Array::<u32>::new(&budget);
        let mut written = Vec::new();
        for bytes in [4, 100, SMALLEST_MAPPING, HUGE_PAGE, 3 * HUGE_PAGE] {
            array.grow_to(bytes / 4).unwrap();
            written.resize(bytes / 4, 0);
            assert!(*array == *written);
            assert_eq!(budget.used(), bytes);
            (array[bytes / 4 - 1], written[bytes / 4 - 1]) = (7, 7);
        }
        for len in [HUGE_PAGE + 1, usize::MAX] {
            assert_eq!(array.grow_to(len), Err(OutOfMemory));
        }
        assert!(*array == *written);
        drop(array);
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn shrinking_keeps_the_start_and_refunds_the_rest() {
        let budget = Budget::new(4 * HUGE_PAGE);
        for most in [100, SMALLEST_MAPPING, HUGE_PAGE] {
            let array = Array::<AtomicU32>::zeroed(&budget, most).unwrap();
            let mut array = array.into_shrinking();
            for (unit, number) in array.units().iter_mut().zip(0..) {
                *unit = number;
            }
            for len in [most - 1, most / 3, most / 40, 1] {
                array.truncate(len).unwrap();
                assert!(array.units().iter().copied().eq(0..len as u32));
                assert_eq!(budget.used(), 4 * len);
            }
        }
    }

    #[test]
    fn what_the_system_refuses_is_refunded() {
        let budget = Budget::new(usize::MAX);
        assert!(Array::<u8>::zeroed(&budget, usize::MAX / 2).is_err());
        assert_eq!(budget.used(), 0);
    }
}
