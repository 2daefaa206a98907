//! Sets of a process's steps that fairness is owed to apart: the *tasks* of Lynch and Tuttle (1989).
//!
//! Tasks are numbered after the pids, so that one set of bits holds processes and tasks alike.

use crate::Pid;

pub static NO_TASKS: Tasks = Tasks {
    firsts: Vec::new(),
    list: Vec::new(),
};

#[derive(Clone, Debug, Default)]
pub struct Tasks {
    /// For each pid, the number of its first task.
    firsts: Vec<usize>,
    /// Each task's process, and whether weak fairness is all that it is owed.
    list: Vec<(Pid, bool)>,
}

impl Tasks {
    /// For each pid in turn, whether each of its tasks is weak. Processes that a step may rename to
    /// each other must have theirs in the same order.
    pub fn new(weakness: &[Vec<bool>]) -> Self {
        let mut tasks = Self::default();
        for (own, pid) in weakness.iter().zip((0..=u8::MAX).map(Pid)) {
            tasks.firsts.push(weakness.len() + tasks.list.len());
            tasks.list.extend(own.iter().map(|&is_weak| (pid, is_weak)));
        }
        tasks
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Every pid and task is below this, if there are tasks.
    pub fn bound(&self) -> usize {
        self.firsts.len() + self.list.len()
    }

    /// The number of the task that has this place among those of its process.
    #[inline]
    pub fn number(&self, pid: Pid, place: usize) -> usize {
        self.firsts[pid.index()] + place
    }

    #[inline]
    fn get(&self, number: usize) -> Option<(Pid, bool)> {
        (self.list.get(number.checked_sub(self.firsts.len())?)).copied()
    }

    /// None for the number of a process.
    pub fn is_weak(&self, number: usize) -> Option<bool> {
        self.get(number).map(|(_, is_weak)| is_weak)
    }

    /// The process that has this number, or whose task has it.
    #[inline]
    pub fn owner(&self, number: usize) -> Pid {
        self.get(number).map_or(Pid(number as u8), |(pid, _)| pid)
    }

    /// The number that stands to `pid` as this one does to its owner.
    #[inline]
    pub fn counterpart(&self, number: usize, pid: Pid) -> usize {
        match self.get(number) {
            Some((owner, _)) => self.number(pid, number - self.firsts[owner.index()]),
            None => pid.index(),
        }
    }

    /// Makes `image` the set that `set` becomes when each process takes its tasks to a new pid.
    #[inline]
    pub fn rename(&self, set: &[u64], image: &mut [u64], rename: impl Fn(Pid) -> Pid) {
        image.fill(0);
        for number in members(set) {
            insert(image, self.counterpart(number, rename(self.owner(number))));
        }
    }

    /// Leaves only the processes in a set.
    pub fn remove_from(&self, set: &mut [u64]) {
        for number in self.firsts.len()..self.bound() {
            set[number / 64] &= !(1 << (number % 64));
        }
    }
}

/// The numbers in a set of processes and tasks, lowest first.
#[inline]
pub fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(index, &word)| {
        let mut rest = word;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(64 * index + lowest)
        })
    })
}

#[inline]
pub fn insert(set: &mut [u64], number: usize) {
    set[number / 64] |= 1 << (number % 64);
}

#[inline]
pub fn contains(set: &[u64], number: usize) -> bool {
    set[number / 64] >> (number % 64) & 1 != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_process_takes_its_tasks_along() {
        let tasks = Tasks::new(&[vec![false; 40], vec![true], vec![false; 40]]);
        let (mut set, mut image) = ([0; 2], [0; 2]);
        for number in [0, tasks.number(Pid(0), 39), tasks.number(Pid(1), 0)] {
            insert(&mut set, number);
        }
        tasks.rename(&set, &mut image, |pid| Pid(2 - pid.0));
        assert_eq!(Vec::from_iter(members(&image)), [2, 43, 83]);
        assert_eq!(
            [2, 43, 83].map(|it| tasks.is_weak(it)),
            [None, Some(true), Some(false)]
        );
        tasks.remove_from(&mut image);
        assert_eq!(image, [0b100, 0]);
    }
}
