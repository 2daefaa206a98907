//! What lock-free structures are built from.
//!
//! Under `--cfg loom` these are loom's, so that it can try the orders in which threads may see each
//! other's writes. Only the tests named `races` can run then.

#[cfg(not(loom))]
pub use {
    crate::Array,
    bytemuck::Zeroable as Element,
    std::sync::Mutex,
    std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize},
};
#[cfg(loom)]
pub use {
    loom::sync::Mutex,
    loom::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize},
    modelled::Array,
    std::default::Default as Element,
};

#[cfg(loom)]
mod modelled {
    use crate::{Budget, OutOfMemory};

    /// Zeroed memory holds no atomics of loom's, so each element is constructed.
    pub struct Array<T>(Vec<T>);

    impl<T: Default> Array<T> {
        pub fn new(_: &Budget) -> Self {
            Array(Vec::new())
        }

        pub fn zeroed(budget: &Budget, len: usize) -> Result<Self, OutOfMemory> {
            let mut array = Self::new(budget);
            array.grow_to(len).map(|()| array)
        }

        pub fn grow_to(&mut self, len: usize) -> Result<(), OutOfMemory> {
            self.0.resize_with(len.max(self.0.len()), T::default);
            Ok(())
        }

        pub fn bytes(&self) -> usize {
            size_of_val(&*self.0)
        }
    }

    impl Array<super::AtomicU32> {
        pub fn into_shrinking(self) -> crate::Shrinking {
            unreachable!("no race ends in a compaction")
        }
    }

    impl<T> std::ops::Deref for Array<T> {
        type Target = [T];

        fn deref(&self) -> &[T] {
            &self.0
        }
    }
}
