//! What fairness asks of a cycle.

use crate::Fairness;
use pml_system::Processes;

/// The `i`th 32 processes of a set of them.
#[inline(always)]
pub fn unit(set: &[u64], i: usize) -> u32 {
    (set[i / 2] >> (i % 2 * 32)) as u32
}

/// What a walk still lacks to be accepting and fair, were it repeated for ever.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Obligations {
    pub accepted: bool,
    /// The processes that must move and have not.
    pub waiting: Processes,
    /// Kept under strong fairness only, where a process can come to be waited for later.
    moved: Processes,
}

impl Obligations {
    /// Of a walk that starts where these processes are enabled.
    pub fn new(fairness: Fairness, enabled: Processes) -> Obligations {
        let nobody = Processes::default();
        Obligations {
            accepted: false,
            waiting: if fairness == Fairness::None {
                nobody
            } else {
                enabled
            },
            moved: nobody,
        }
    }

    /// After an edge from a state where `enabled` could move.
    #[inline(always)]
    pub fn after(
        mut self,
        fairness: Fairness,
        enabled: Processes,
        movers: Processes,
        accepting: bool,
    ) -> Obligations {
        self.accepted |= accepting;
        if fairness == Fairness::Strong {
            self.moved = self.moved | movers;
            self.waiting = (self.waiting | enabled) - self.moved;
        } else {
            self.waiting = (self.waiting & enabled) - movers;
        }
        self
    }

    /// With each set of processes renamed.
    pub fn renamed(mut self, rename: impl Fn(Processes) -> Processes) -> Obligations {
        (self.waiting, self.moved) = (rename(self.waiting), rename(self.moved));
        self
    }

    /// If what one process of a class does counts for all. `whole` adds to a set the rest of its classes.
    pub fn shared(
        mut self,
        fairness: Fairness,
        whole: impl Fn(Processes) -> Processes,
    ) -> Obligations {
        let served = match fairness {
            Fairness::Strong => self.moved,
            Fairness::None | Fairness::Weak => whole(self.waiting) - self.waiting,
        };
        self.waiting = whole(self.waiting) - whole(served);
        self
    }

    pub fn are_met(self) -> bool {
        self.accepted && self.waiting.is_empty()
    }

    pub fn meet_more_than(self, earlier: Obligations) -> bool {
        self.accepted != earlier.accepted || !(earlier.waiting - self.waiting).is_empty()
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
