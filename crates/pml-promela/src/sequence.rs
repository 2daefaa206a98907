//! A list that may have millions of items, few of which differ.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::{fmt, hash::Hash, ops::Index, sync::Arc};

/// Each distinct item is kept once, and each place takes four bytes. A clone shares both.
#[derive(Clone, Default)]
pub struct Sequence<T> {
    distinct: Arc<IndexSet<T, FxBuildHasher>>,
    order: Arc<Vec<u32>>,
}

impl<T> Sequence<T> {
    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn get(&self, place: usize) -> Option<&T> {
        (place < self.len()).then(|| &self[place])
    }

    pub fn last(&self) -> Option<&T> {
        self.iter().next_back()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        (0..self.len()).map(|place| &self[place])
    }

    pub fn truncate(&mut self, len: usize) {
        Arc::make_mut(&mut self.order).truncate(len);
    }
}

impl<T: Clone + Hash + Eq> Sequence<T> {
    pub fn push(&mut self, item: T) {
        let (number, _) = Arc::make_mut(&mut self.distinct).insert_full(item);
        let number = u32::try_from(number).expect("memory runs out long before numbers do");
        Arc::make_mut(&mut self.order).push(number);
    }
}

impl<T> Index<usize> for Sequence<T> {
    type Output = T;

    fn index(&self, place: usize) -> &T {
        &self.distinct[self.order[place] as usize]
    }
}

impl<T: Clone + Default + Hash + Eq> FromIterator<T> for Sequence<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut sequence = Self::default();
        items.into_iter().for_each(|item| sequence.push(item));
        sequence
    }
}

impl<T: PartialEq> PartialEq for Sequence<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: Eq> Eq for Sequence<T> {}

impl<T: fmt::Debug> fmt::Debug for Sequence<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}
