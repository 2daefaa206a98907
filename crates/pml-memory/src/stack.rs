//! A vector on an [`Array`].

use crate::{Array, Budget, OutOfMemory};
use bytemuck::Zeroable;
use std::ops::{Deref, DerefMut};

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

    pub fn with_capacity(budget: &Budget, capacity: usize) -> Result<Self, OutOfMemory> {
        Array::zeroed(budget, capacity).map(|array| Stack { array, len: 0 })
    }

    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> Result<(), OutOfMemory> {
        if self.len + more > self.array.len() {
            self.array.grow_past(self.len + more)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<(), OutOfMemory> {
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

    pub fn copy_from(&mut self, items: &[T]) -> Result<(), OutOfMemory> {
        self.len = 0;
        self.reserve(items.len())?;
        self.len = items.len();
        self.copy_from_slice(items);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.array.bytes()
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
