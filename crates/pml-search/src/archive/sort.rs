//! Sorts keys where they lie, since memory is short: quicksort, with Lomuto's partition and no branch.
//!
//! The library's sorts want a length that is known at compile time.

use super::entries::{is_less, known, nth};
use crate::context::{Context, Fallible};
use crate::store::ANY;
use crate::threads::share_out;
use fastrand::Rng;
use pml_memory::Shrinking;

const FEW: usize = 12;
/// Pieces for each thread, so that uneven ones even out, and the fewest records worth a thread.
const PIECES_A_THREAD: usize = 4;
const SMALLEST_PIECE: usize = 256;

/// Records end to end, each of which is the 32-bit units of a key and then a tag.
pub struct Unsorted {
    pub units: Shrinking,
    pub stride: usize,
    pub len: usize,
}

impl Unsorted {
    /// Greatest first, so that a merge in ascending order frees memory from the end.
    pub(super) fn sort(&mut self, context: Context, threads: usize) -> Fallible<()> {
        let (stride, units) = (
            self.stride,
            &mut self.units.units()[..self.len * self.stride],
        );
        match stride {
            2 => Sorter::<2> { context, stride }.sort_on(threads, units),
            3 => Sorter::<3> { context, stride }.sort_on(threads, units),
            4 => Sorter::<4> { context, stride }.sort_on(threads, units),
            5 => Sorter::<5> { context, stride }.sort_on(threads, units),
            _ => Sorter::<ANY> { context, stride }.sort_on(threads, units),
        }
    }
}

struct Sorter<'a, const STRIDE: usize> {
    context: Context<'a>,
    stride: usize,
}

impl<const STRIDE: usize> Sorter<'_, STRIDE> {
    #[inline(always)]
    fn stride(&self) -> usize {
        known::<STRIDE>(self.stride)
    }

    fn sort_on(&self, threads: usize, units: &mut [u32]) -> Fallible<()> {
        let largest = (units.len() / (threads * PIECES_A_THREAD)).max(SMALLEST_PIECE * self.stride);
        let (mut large, mut pieces, mut random) = (vec![units], Vec::new(), Rng::with_seed(0));
        while let Some(piece) = large.pop() {
            self.context.check_stop()?;
            match piece.len() > largest {
                true => large.extend(self.partition(piece, &mut random)),
                false => pieces.push(piece),
            }
        }
        let sort = |random: &mut Rng, piece| self.sort(piece, random);
        (share_out(&mut vec![random; threads], pieces, sort).into_iter()).collect()
    }

    fn sort(&self, mut units: &mut [u32], random: &mut Rng) -> Fallible<()> {
        while units.len() > FEW * self.stride() {
            self.context.check_stop()?;
            let [mut short, mut long] = self.partition(units, random);
            if short.len() > long.len() {
                (short, long) = (long, short);
            }
            self.sort(short, random)?;
            units = long;
        }
        for next in 1..units.len() / self.stride() {
            let mut at = next;
            while at > 0 && is_less(self.key(units, at - 1), self.key(units, at)) {
                self.swap(units, at - 1, at);
                at -= 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn key<'u>(&self, units: &'u [u32], at: usize) -> &'u [u32] {
        &nth(units, self.stride(), at)[..self.stride() - 1]
    }

    #[inline(always)]
    fn swap(&self, units: &mut [u32], one: usize, other: usize) {
        if STRIDE == ANY {
            (0..self.stride)
                .for_each(|i| units.swap(one * self.stride + i, other * self.stride + i));
        } else {
            units.as_chunks_mut::<STRIDE>().0.swap(one, other);
        }
    }

    /// The records that are greater than the median of three, and those that are less.
    fn partition<'u>(&self, units: &'u mut [u32], random: &mut Rng) -> [&'u mut [u32]; 2] {
        let (stride, last) = (self.stride(), units.len() / self.stride() - 1);
        let [a, b, c] = [(); 3].map(|()| random.usize(..=last));
        let less = |one, other| is_less(self.key(units, one), self.key(units, other));
        let median = match (less(a, b) == less(b, c), less(a, b) == less(a, c)) {
            (true, _) => b,
            (false, true) => c,
            (false, false) => a,
        };
        self.swap(units, median, last);
        let (rest, pivot) = units.split_at_mut(last * stride);
        let (pivot, mut greater) = (self.key(pivot, 0), 0);
        for at in 0..last {
            let is_greater = is_less(pivot, self.key(rest, at));
            self.swap(rest, greater, at);
            greater += usize::from(is_greater);
        }
        self.swap(units, greater, last);
        let (greater, rest) = units.split_at_mut(greater * stride);
        [greater, &mut rest[stride..]]
    }
}
