//! Successors, end to end in one buffer.

use crate::Label;

/// A record is a state, a [`Label`], and the set of the processes that moved and the tasks that they did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// At least 1. Most bits of a state never vary, and the store finds out which.
    pub state_words: usize,
    /// The words in a set of processes and their [tasks](crate::Tasks): 0 without fairness.
    pub process_words: usize,
}

impl Shape {
    #[inline(always)]
    pub fn record_words(self) -> usize {
        self.state_words + 1 + self.process_words
    }

    #[inline(always)]
    pub fn state(self, record: &[u64]) -> &[u64] {
        &record[..self.state_words]
    }

    #[inline(always)]
    pub fn label(self, record: &[u64]) -> Label {
        Label::from_word(record[self.state_words])
    }

    #[inline(always)]
    pub fn label_mut(self, record: &mut [u64]) -> &mut Label {
        bytemuck::cast_mut(&mut record[self.state_words])
    }

    /// If there are no tasks, for [`Processes::from_words`](crate::Processes::from_words).
    #[inline(always)]
    pub fn movers(self, record: &[u64]) -> &[u64] {
        &record[self.state_words + 1..]
    }
}

/// A record's *place* is the number of words before it, which spares hot loops a division.
#[derive(Clone, Debug)]
pub struct Records {
    shape: Shape,
    /// Whole records: those in use, and at least two more.
    buffer: Vec<u64>,
    end: usize,
}

impl Records {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            buffer: vec![0; 4 * shape.record_words()],
            end: 0,
        }
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn len(&self) -> usize {
        self.end / self.shape.record_words()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.end == 0
    }

    /// The place of the next record.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.end
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.buffer[..self.end]
    }

    /// The record of this number.
    #[inline(always)]
    pub fn get(&self, number: usize) -> &[u64] {
        self.at(number * self.shape.record_words())
    }

    #[inline(always)]
    pub fn at(&self, place: usize) -> &[u64] {
        &self.buffer[place..place + self.shape.record_words()]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, place: usize) -> &mut [u64] {
        &mut self.buffer[place..place + self.shape.record_words()]
    }

    #[inline(always)]
    pub fn label_at(&self, place: usize) -> Label {
        Label::from_word(self.buffer[place + self.shape.state_words])
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[u64]> + Clone {
        self.iter_from(0)
    }

    #[inline(always)]
    pub fn iter_from(&self, place: usize) -> impl Iterator<Item = &[u64]> + Clone {
        let (mut rest, stride) = (&self.buffer[place..self.end], self.shape.record_words());
        std::iter::from_fn(move || rest.split_off(..stride))
    }

    #[inline(always)]
    pub fn iter_mut_from(&mut self, place: usize) -> impl Iterator<Item = &mut [u64]> {
        let (mut rest, stride) = (&mut self.buffer[place..self.end], self.shape.record_words());
        std::iter::from_fn(move || rest.split_off_mut(..stride))
    }

    /// Keeps the records before this place.
    #[inline(always)]
    pub fn truncate(&mut self, place: usize) {
        self.end = self.end.min(place);
    }

    /// Puts the last record in the place of this one.
    #[inline]
    pub fn swap_remove(&mut self, place: usize) {
        let last = self.end - self.shape.record_words();
        self.buffer.copy_within(last..self.end, place);
        self.end = last;
    }

    /// Appends whole records.
    #[inline]
    pub fn extend(&mut self, records: &[u64]) {
        let start = self.lengthen(records.len());
        self.buffer[start..self.end].copy_from_slice(records);
    }

    /// Appends a step to this state in which nobody moves.
    #[inline]
    pub fn push(&mut self, state: &[u64], label: Label) {
        let start = self.lengthen(self.shape.record_words());
        let (own, rest) = self.buffer[start..self.end].split_at_mut(self.shape.state_words);
        own.copy_from_slice(state);
        rest.fill(0);
        rest[0] = label.word();
    }

    /// Appends a copy of the records before this place.
    #[inline]
    pub fn repeat(&mut self, place: usize) {
        let start = self.lengthen(place);
        self.buffer.copy_within(..place, start);
    }

    /// The whole buffer, for code that writes records in place and then calls
    /// [`Records::lengthen`]. It has room for at least two more.
    #[inline(always)]
    pub fn buffer_mut(&mut self) -> &mut [u64] {
        &mut self.buffer
    }

    /// Takes in so many more words of the buffer, and gives the place of the first.
    #[inline(always)]
    pub fn lengthen(&mut self, words: usize) -> usize {
        while self.buffer.len() < self.end + words + 2 * self.shape.record_words() {
            self.double_buffer();
        }
        self.end += words;
        self.end - words
    }

    #[cold]
    pub fn double_buffer(&mut self) {
        self.buffer.resize(2 * self.buffer.len(), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_keep_their_order_as_the_buffer_grows() {
        let shape = Shape {
            state_words: 1,
            process_words: 1,
        };
        let mut records = Records::new(shape);
        (0..10).for_each(|state| records.push(&[state], Label::default()));
        records.repeat(2 * shape.record_words());
        records.swap_remove(0);
        let states: Vec<_> = records.iter().map(|record| record[0]).collect();
        assert_eq!(states, [1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0]);
    }
}
