//! What expanding one state tells.

use crate::{Flags, Goals, Processes, Records, Shape};

/// The caller owns it, and each layer edits it in place.
#[derive(Clone, Debug)]
pub struct Expansion {
    /// A state may appear twice.
    pub successors: Records,
    /// The processes that fairness regards as enabled, if the shape has room for movers. A step may
    /// move others too.
    pub enabled: Processes,
    /// The [tasks](crate::Tasks) that some step does, as a set like a record's. It may lack words.
    pub enabled_tasks: Vec<u64>,
    /// Goals that this state meets.
    pub here: Goals,
    /// Goals that a step from this state meets, so that their trail is one step longer.
    pub next: Goals,
    /// Goals that cannot be decided here, since what they ask has a run-time error.
    pub undecided: Goals,
    /// The flags of every step that was tried, so that dropping or merging records loses no failure.
    pub seen: Flags,
    pub status: Status,
}

/// Whether the model itself can move, whatever a layer adds or drops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// It has a step, if only one that fails.
    #[default]
    Running,
    /// It has only steps that wait until no other can be taken.
    TimedOut,
    /// It has no step, and may rest here.
    Ended,
    Deadlocked,
    /// A layer had no use for its steps, so the search may miss states of the model.
    Pruned,
    /// A constraint forbids its steps, so the search may miss what it looks for.
    Cut,
    /// A [group](crate::Group) has no step, which leaves open whether the state has one.
    Idle,
    /// The same, but its process may not rest here.
    Blocked,
}

impl Status {
    #[inline]
    pub fn is_stuck(self) -> bool {
        matches!(self, Status::Ended | Status::Deadlocked)
    }

    /// Of a group: whether it keeps those of later tiers from firing.
    pub fn is_busy(self) -> bool {
        matches!(
            self,
            Status::Running | Status::TimedOut | Status::Pruned | Status::Cut
        )
    }
}

impl Expansion {
    pub fn new(shape: Shape) -> Self {
        Self {
            successors: Records::new(shape),
            enabled: Processes::default(),
            enabled_tasks: Vec::new(),
            here: Goals::NONE,
            next: Goals::NONE,
            undecided: Goals::NONE,
            seen: Flags::empty(),
            status: Status::Running,
        }
    }

    /// One word of the set of enabled processes and tasks.
    #[inline(always)]
    pub fn enabled_word(&self, word: usize) -> u64 {
        self.enabled.0.get(word).unwrap_or(&0) | self.enabled_tasks.get(word).unwrap_or(&0)
    }

    /// Takes all that is enabled in `other` as enabled here too.
    #[inline]
    pub fn enable(&mut self, other: &Expansion) {
        self.enabled = self.enabled | other.enabled;
        let words = self.enabled_tasks.len().max(other.enabled_tasks.len());
        self.enabled_tasks.resize(words, 0);
        (self.enabled_tasks.iter_mut().zip(&other.enabled_tasks))
            .for_each(|(all, own)| *all |= own);
    }

    /// Drops the steps that end in a run-time error, which have no state.
    #[inline(always)]
    pub fn drop_fatal(&mut self) {
        if self.seen.contains(Flags::FATAL) {
            let stride = self.successors.shape().record_words();
            for place in (0..self.successors.end()).step_by(stride).rev() {
                if self.successors.label_at(place).has(Flags::FATAL) {
                    self.successors.swap_remove(place);
                }
            }
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.successors.truncate(0);
        self.enabled = Processes::default();
        self.enabled_tasks.clear();
        (self.here, self.next, self.undecided) = (Goals::NONE, Goals::NONE, Goals::NONE);
        (self.seen, self.status) = (Flags::empty(), Status::Running);
    }
}
