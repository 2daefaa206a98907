//! Large systems written as functions on bytes.

use pml_system::*;

/// A state in which no process can move.
pub const DEADLOCK: Goals = Goals::when(Goal::new(0), true);

pub trait Toy: Sync {
    fn bytes(&self) -> usize;
    fn processes(&self) -> usize;
    /// Makes the process's one possible step, or returns false and changes nothing.
    fn step(&self, process: usize, state: &mut Bytes) -> bool;
    /// Cycles count if they stay in such states.
    fn starves(&self, _: &Bytes) -> bool {
        false
    }
}

pub struct Bytes<'a>(pub &'a mut [u64]);

impl Bytes<'_> {
    pub fn get(&self, at: usize) -> usize {
        (self.0[at / 8] >> (at % 8 * 8) & 255) as usize
    }

    fn set(&mut self, at: usize, value: usize) {
        self.0[at / 8] ^= ((self.get(at) ^ value) as u64) << (at % 8 * 8);
    }
}

/// Each takes the left fork, then the right, and puts both down.
pub struct Philosophers(pub usize);

impl Toy for Philosophers {
    fn bytes(&self) -> usize {
        2 * self.0
    }

    fn processes(&self) -> usize {
        self.0
    }

    fn step(&self, me: usize, state: &mut Bytes) -> bool {
        let phase = state.get(me);
        let right = if me + 1 == self.0 { 0 } else { me + 1 };
        let fork = self.0 + [me, right][phase % 2];
        if phase < 2 && state.get(fork) == 1 {
            return false;
        }
        state.set(fork, usize::from(phase < 2));
        state.set(me, (phase + 1) % 4);
        true
    }

    fn starves(&self, state: &Bytes) -> bool {
        state.get(0) == 1
    }
}

/// Peterson's filter lock, which starves nobody under weak fairness.
pub struct FilterLock(pub usize);

impl Toy for FilterLock {
    fn bytes(&self) -> usize {
        5 * self.0
    }

    fn processes(&self) -> usize {
        self.0
    }

    fn step(&self, me: usize, state: &mut Bytes) -> bool {
        let n = self.0;
        let [place, round, other, level, victim] = [me, n + me, 2 * n + me, 3 * n, 4 * n];
        let (l, k) = (state.get(round), state.get(other));
        let changes = match state.get(place) {
            0 if l + 1 < n => [(round, l + 1), (place, 1)],
            0 => [(round, 0), (place, 5)],
            1 => [(level + me, l), (place, 2)],
            2 => [(victim + l, me), (place, 3)],
            3 if k == n || state.get(victim + l) != me => [(other, 0), (place, 0)],
            3 if k == me || state.get(level + k) < l => [(other, k), (place, 4)],
            3 => return false,
            4 => [(other, k + 1), (place, 3)],
            _ => [(level + me, 0), (place, 0)],
        };
        for (at, value) in changes {
            state.set(at, value);
        }
        true
    }

    fn starves(&self, state: &Bytes) -> bool {
        state.get(self.0) != 0
    }
}

/// Counters that each go from 0 to `values - 1`, kept `spacing` bytes apart.
pub struct Counters {
    pub counters: usize,
    pub values: usize,
    pub spacing: usize,
}

impl Toy for Counters {
    fn bytes(&self) -> usize {
        self.counters * self.spacing + 2
    }

    fn processes(&self) -> usize {
        self.counters
    }

    fn step(&self, me: usize, state: &mut Bytes) -> bool {
        let at = me * self.spacing;
        let value = (0..3).map(|i| state.get(at + i) << (8 * i)).sum::<usize>() + 1;
        for i in (0..3).filter(|_| value < self.values) {
            state.set(at + i, value >> (8 * i) & 255);
        }
        value < self.values
    }
}

pub struct Interleaving<T> {
    pub toy: T,
    initial: Vec<u64>,
}

pub fn interleave<T: Toy>(toy: T) -> Interleaving<T> {
    let initial = vec![0; toy.bytes().div_ceil(8)];
    Interleaving { toy, initial }
}

impl<T: Toy> System for Interleaving<T> {
    fn shape(&self) -> Shape {
        Shape {
            state_words: self.initial.len(),
            process_words: 1,
        }
    }

    fn initial(&self) -> &[u64] {
        &self.initial
    }

    fn validate(&self, _: &[u64]) -> Result<(), InvalidState> {
        Ok(())
    }

    fn expander(&self) -> impl Expander {
        self
    }
}

impl<T: Toy> Expander for &Interleaving<T> {
    fn expand(&mut self, state: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        out.clear();
        for process in 0..self.toy.processes() {
            let end = out.successors.end();
            let (successor, label) = out.successors.buffer_mut()[end..].split_at_mut(state.len());
            successor.copy_from_slice(state);
            let mut bytes = Bytes(successor);
            if self.toy.step(process, &mut bytes) {
                let flags = (Flags::CYCLIC | Flags::ACCEPTING).when(self.toy.starves(&bytes));
                label[0] = Label::new(flags, Pid(0), Pid(0)).word();
                label[1] = 1 << process;
                out.enabled.0[0] |= 1 << process;
                out.successors.lengthen(state.len() + 2);
            }
        }
        if out.successors.is_empty() {
            out.here = DEADLOCK;
        }
        Ok(())
    }
}

/// A toy with a word more for each process, which scrambles the byte of that number. States are
/// as many as before, but many more of their bits vary.
pub struct Scrambled<T>(pub T);

impl<T: Toy> Toy for Scrambled<T> {
    fn bytes(&self) -> usize {
        8 * (self.0.bytes().div_ceil(8) + self.0.processes())
    }

    fn processes(&self) -> usize {
        self.0.processes()
    }

    fn step(&self, me: usize, state: &mut Bytes) -> bool {
        let moved = self.0.step(me, state);
        if moved {
            let scrambled = (state.get(me) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            state.0[self.0.bytes().div_ceil(8) + me] = scrambled;
        }
        moved
    }

    fn starves(&self, state: &Bytes) -> bool {
        self.0.starves(state)
    }
}
