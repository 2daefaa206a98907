//! Arrays whose growth is charged to a budget and may be refused.
//!
//! Small arrays live on the heap. Large ones are mappings, which Linux grows without copying and
//! backs with huge pages.

use crate::End;
use crate::context::Fallible;
use memmap2::MmapMut;
use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

const SMALLEST_MAPPING: usize = 128 << 10;
pub const HUGE_PAGE: usize = 2 << 20;
/// Left to the system's allocator, which aborts the process when it is refused.
const HEADROOM: usize = 8 << 20;

#[derive(Clone)]
pub struct Budget {
    limit: usize,
    max_resident: Option<u64>,
    used: Arc<AtomicUsize>,
}

impl Budget {
    pub fn new(limit: usize) -> Budget {
        let used = Arc::default();
        Budget {
            limit,
            max_resident: None,
            used,
        }
    }

    /// For when the rest of the process turns out larger than was allowed for.
    pub fn in_process_of(self, max_resident: Option<u64>) -> Budget {
        Budget {
            max_resident,
            ..self
        }
    }

    fn would_outgrow_process(&self, bytes: usize) -> bool {
        let resident = || memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
        bytes >= SMALLEST_MAPPING
            && self
                .max_resident
                .is_some_and(|most| (resident() + bytes) as u64 > most)
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn available(&self) -> usize {
        self.limit - self.used()
    }

    fn charge(&self, bytes: usize) -> Option<usize> {
        let add = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, add).ok()
    }

    fn refund(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }
}

/// # Safety
/// All-zero bytes are a value of the type, which needs no drop and at most 8-byte alignment.
pub unsafe trait Zeroable: Send + Sync {}
// SAFETY: an integer.
unsafe impl Zeroable for u8 {}
// SAFETY: an integer.
unsafe impl Zeroable for u16 {}
// SAFETY: an integer.
unsafe impl Zeroable for u32 {}
// SAFETY: an integer.
unsafe impl Zeroable for u64 {}
// SAFETY: it has the representation of an integer.
unsafe impl Zeroable for AtomicU32 {}
// SAFETY: it has the representation of an integer.
unsafe impl Zeroable for AtomicU64 {}
// SAFETY: an array is nothing but its elements.
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}

enum Block {
    Heap(Vec<u64>),
    Mapping(MmapMut),
}

impl Block {
    fn start(&mut self) -> *mut u8 {
        match self {
            Block::Heap(words) => words.as_mut_ptr().cast(),
            Block::Mapping(mapping) => mapping.as_mut_ptr(),
        }
    }

    /// Extends the first `old` bytes with zeros to `new` bytes. A refusal changes nothing.
    fn grow(&mut self, old: usize, new: usize) -> Option<()> {
        if let Block::Heap(words) = self
            && new < SMALLEST_MAPPING
        {
            words
                .try_reserve_exact(new.div_ceil(8) - words.len())
                .ok()?;
            words.resize(new.div_ceil(8), 0);
            return Some(());
        }
        let _headroom = MmapMut::map_anon(HEADROOM).ok()?;
        let huge = new >= HUGE_PAGE;
        let length = new.checked_next_multiple_of(if huge { HUGE_PAGE } else { 1 })?;
        #[cfg(target_os = "linux")]
        if let Block::Mapping(mapping) = self
            && old >= HUGE_PAGE
        {
            let options = memmap2::RemapOptions::new().may_move(true);
            // SAFETY: the mapping is anonymous, so it cannot outgrow a file.
            return unsafe { mapping.remap(length, options) }.ok();
        }
        let mut mapping = MmapMut::map_anon(length).ok()?;
        #[cfg(target_os = "linux")]
        if huge {
            // Without huge pages the search is only slower.
            let _ = mapping.advise(memmap2::Advice::HugePage);
        }
        // SAFETY: the blocks are distinct, and both have at least `old` bytes.
        unsafe { std::ptr::copy_nonoverlapping(self.start(), mapping.as_mut_ptr(), old) };
        *self = Block::Mapping(mapping);
        Some(())
    }
}

/// A slice that grows by zeros.
pub struct Array<T: Zeroable> {
    start: NonNull<T>,
    len: usize,
    block: Block,
    budget: Budget,
}

// SAFETY: the array owns the block that `start` points into, and its elements are `Send`.
unsafe impl<T: Zeroable> Send for Array<T> {}
// SAFETY: a shared array gives only shared references to its elements, which are `Sync`.
unsafe impl<T: Zeroable> Sync for Array<T> {}

impl<T: Zeroable> Array<T> {
    pub fn new(budget: &Budget) -> Self {
        Array {
            start: NonNull::dangling(),
            len: 0,
            block: Block::Heap(Vec::new()),
            budget: budget.clone(),
        }
    }

    pub fn zeroed(budget: &Budget, len: usize) -> Fallible<Self> {
        let mut array = Array::new(budget);
        array.grow_to(len)?;
        Ok(array)
    }

    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    pub fn grow_to(&mut self, len: usize) -> Fallible<()> {
        if len <= self.len {
            return Ok(());
        }
        let old = self.bytes();
        let new = len.checked_mul(size_of::<T>()).ok_or(End::OutOfMemory)?;
        self.budget.charge(new - old).ok_or(End::OutOfMemory)?;
        if self.budget.would_outgrow_process(new - old) || self.block.grow(old, new).is_none() {
            self.budget.refund(new - old);
            return Err(End::OutOfMemory);
        }
        self.start = NonNull::new(self.block.start().cast()).expect("a block has an address");
        self.len = len;
        Ok(())
    }

    /// Grows to at least `len`, with room to spare if the budget has it.
    #[cold]
    pub fn grow_past(&mut self, len: usize) -> Fallible<()> {
        let doubling = self.bytes() < HUGE_PAGE;
        let spare = if doubling { len + 16 } else { len / 4 };
        let affordable = self.budget.available() / size_of::<T>() / 4;
        self.grow_to(len + spare.min(affordable).max(len / 64))
    }
}

impl<T: Zeroable> Drop for Array<T> {
    fn drop(&mut self) {
        self.budget.refund(self.bytes());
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

/// A vector whose `push` may be refused.
pub struct Stack<T: Zeroable> {
    array: Array<T>,
    len: usize,
}

impl<T: Zeroable + Copy> Stack<T> {
    pub fn new(budget: &Budget) -> Self {
        let array = Array::new(budget);
        Stack { array, len: 0 }
    }

    pub fn with_capacity(budget: &Budget, capacity: usize) -> Fallible<Self> {
        Array::zeroed(budget, capacity).map(|array| Stack { array, len: 0 })
    }

    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> Fallible<()> {
        if self.len + more > self.array.len() {
            self.array.grow_past(self.len + more)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Fallible<()> {
        self.reserve(1)?;
        self.array[self.len] = item;
        self.len += 1;
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self.array[self.len])
    }

    pub fn copy_from(&mut self, items: &[T]) -> Fallible<()> {
        self.len = 0;
        self.reserve(items.len())?;
        self.len = items.len();
        self.copy_from_slice(items);
        Ok(())
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T: Zeroable> Deref for Stack<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.array[..self.len]
    }
}

impl<T: Zeroable> DerefMut for Stack<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.array[..self.len]
    }
}

/// A set of numbers that starts with all those from a bound on.
pub struct Bits(Array<AtomicU64>);

impl Bits {
    pub fn new(budget: &Budget, bound: usize) -> Fallible<Bits> {
        let mut words = Array::zeroed(budget, bound / 64 + 1)?;
        words[bound / 64] = AtomicU64::new(u64::MAX << (bound % 64));
        Ok(Bits(words))
    }

    #[inline(always)]
    pub fn contains(&self, number: u32) -> bool {
        let word = self.0.get(number as usize / 64);
        word.is_none_or(|word| word.load(Relaxed) >> (number % 64) & 1 != 0)
    }

    /// Threads that insert at once may undo each other's insertions, but add nothing else.
    #[inline(always)]
    pub fn insert(&self, number: u32) {
        let word = &self.0[number as usize / 64];
        word.store(word.load(Relaxed) | 1 << (number % 64), Relaxed);
    }
}

/// Takes at least `need` places below `room` from a shared counter. So that threads rarely meet
/// there, it takes up to `spare` more, but never many beside those already taken.
pub fn claim(taken: &AtomicUsize, need: usize, spare: usize, room: usize) -> Option<Range<usize>> {
    let end = |start: usize| (start + need + spare.min(start / 8)).min(room);
    let take = |start| (start + need <= room).then(|| end(start));
    let start = taken.fetch_update(Relaxed, Relaxed, take).ok()?;
    Some(start..end(start))
}
