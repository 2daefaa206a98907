//! What fairness asks of a cycle.

use crate::Fairness;
use crate::context::Context;
use pml_system::{Pid, Tasks, tasks};

/// The `i`th 32 processes of a set of them.
#[inline(always)]
pub fn unit(set: &[u64], i: usize) -> u32 {
    (set[i / 2] >> (i % 2 * 32)) as u32
}

/// What fairness is owed to: the processes and their tasks, numbered as in a record's movers.
pub struct Duties<'a> {
    pub tasks: &'a Tasks,
    /// Those that are owed anything, and those that are owed strong fairness.
    owed: Vec<u64>,
    strong: Vec<u64>,
}

impl<'a> Duties<'a> {
    pub fn new(context: Context<'a>, fairness: Fairness) -> Self {
        let (tasks, words) = (context.settings.tasks, context.shape().process_words);
        let (mut owed, mut strong) = (vec![0; words], vec![0; words]);
        for number in 0..64 * words {
            let is_weak = match tasks.is_weak(number) {
                None if fairness == Fairness::None => continue,
                None => fairness == Fairness::Weak,
                Some(is_weak) => is_weak,
            };
            tasks::insert(&mut owed, number);
            if !is_weak {
                tasks::insert(&mut strong, number);
            }
        }
        Self {
            tasks,
            owed,
            strong,
        }
    }

    pub fn any_is_strong(&self) -> bool {
        self.strong.iter().any(|&word| word != 0)
    }

    pub fn empty_set(&self) -> Vec<u64> {
        vec![0; self.owed.len()]
    }

    /// One word of the duties that a step discharges: those that it does, and the weak ones that
    /// are not enabled before it.
    #[inline(always)]
    pub fn discharged(&self, step: &StepSets, word: usize) -> u64 {
        step.movers[word] | !(step.enabled[word] | self.strong[word])
    }
}

/// What was enabled before a step, and what moved in it.
#[derive(Clone)]
pub struct StepSets {
    pub enabled: Vec<u64>,
    pub movers: Vec<u64>,
}

impl StepSets {
    pub fn new(duties: &Duties) -> Self {
        Self {
            enabled: duties.empty_set(),
            movers: duties.empty_set(),
        }
    }
}

/// What a walk still lacks to be accepting and fair, were it repeated for ever.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Obligations {
    pub accepted: bool,
    /// The duties that must be discharged and have not been.
    pub waiting: Vec<u64>,
    /// Kept for the strong ones only, which can come to be waited for later.
    moved: Vec<u64>,
}

impl Obligations {
    /// Of a walk that starts where these are enabled.
    pub fn new(duties: &Duties, enabled: &[u64]) -> Obligations {
        let mut new = Obligations {
            accepted: false,
            waiting: duties.empty_set(),
            moved: duties.empty_set(),
        };
        new.restart(duties, enabled);
        new
    }

    #[inline(always)]
    pub fn restart(&mut self, duties: &Duties, enabled: &[u64]) {
        self.accepted = false;
        for (word, owed) in duties.owed.iter().enumerate() {
            (self.waiting[word], self.moved[word]) = (enabled[word] & owed, 0);
        }
    }

    #[inline(always)]
    pub fn take(&mut self, duties: &Duties, step: &StepSets, accepting: bool) {
        self.accepted |= accepting;
        for (word, strong) in duties.strong.iter().enumerate() {
            self.moved[word] |= step.movers[word] & strong;
            self.waiting[word] |= step.enabled[word] & strong;
            self.waiting[word] &= !(self.moved[word] | duties.discharged(step, word));
        }
    }

    pub fn rename(&mut self, duties: &Duties, rename: impl Fn(Pid) -> Pid) {
        for set in [&mut self.waiting, &mut self.moved] {
            duties.tasks.rename(&set.clone(), set, &rename);
        }
    }

    /// Lets what one process of a class does count for all. `whole` adds to a set the rest of its classes.
    pub fn share(&mut self, duties: &Duties, whole: impl Fn(&[u64]) -> Vec<u64>) {
        let waiting = whole(&self.waiting);
        let served = (0..waiting.len()).map(|word| {
            self.moved[word] | waiting[word] & !self.waiting[word] & !duties.strong[word]
        });
        let served = whole(&Vec::from_iter(served));
        self.waiting = (waiting.iter().zip(served))
            .map(|(waiting, served)| waiting & !served)
            .collect();
    }

    #[inline]
    pub fn are_met(&self) -> bool {
        self.accepted && self.waiting.iter().all(|&word| word == 0)
    }

    /// Whether a step meets one of them.
    pub fn gain_from(&self, duties: &Duties, step: &StepSets, accepting: bool) -> bool {
        let mut waiting = self.waiting.iter().enumerate();
        (accepting && !self.accepted)
            || waiting.any(|(word, it)| it & duties.discharged(step, word) != 0)
    }

    pub fn wait_for_any(&self, set: &[u64]) -> bool {
        (self.waiting.iter().zip(set)).any(|(waiting, word)| waiting & word != 0)
    }
}

/// Turns weak fairness into plain acceptance (Choueka's counter, skipping all that an edge
/// satisfies at once). At 0 the counter waits for an accepting edge, and at `p + 1` for process `p`
/// to move or be disabled. `passed_over(i)` is the `i`th unit of 32 processes that were enabled and
/// did not move.
///
/// Returns the counter after the edge, and whether it completed a round. A cycle is accepting and
/// weakly fair if and only if repeating it completes rounds for ever, from any value.
#[inline(always)]
pub fn count_on(
    counter: u32,
    accepting: bool,
    units: usize,
    passed_over: impl Fn(usize) -> u32,
) -> (u32, bool) {
    if counter == 0 && !accepting {
        return (0, false);
    }
    let first = counter.saturating_sub(1);
    let mut from = u32::MAX << (first % 32);
    for unit in first as usize / 32..units {
        let waiting = passed_over(unit) & from;
        if waiting != 0 {
            return (unit as u32 * 32 + waiting.trailing_zeros() + 1, false);
        }
        from = u32::MAX;
    }
    (0, true)
}
