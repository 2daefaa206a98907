//! What a search knows of the thing it searches.

/// A set of up to 64 things to look for, one to a bit.
pub type Goals = u64;

/// Bits of a successor's flag word. The others are the system's own, and searches ignore them.
pub mod flag {
    /// A cycle counts only if all its edges have this bit.
    pub const CYCLIC: u64 = 1;
    /// A cycle counts only if one of its edges has this bit.
    pub const ACCEPTING: u64 = 2;
}

/// A successor is a record of words: the state, one flag word, and the set of processes that moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// At least 1. Most bits of a state never vary, and the store finds out which.
    pub state_words: usize,
    /// The words in a set of processes: 0 without fairness, else from 1 to 4.
    pub process_words: usize,
}

impl Shape {
    pub fn record_words(self) -> usize {
        self.state_words + 1 + self.process_words
    }
}

/// A graph given by its initial state and a function from a state to its successors.
pub trait System: Sync {
    fn shape(&self) -> Shape;
    fn initial(&self) -> &[u64];
    /// The scratch space of one thread.
    fn expander(&self) -> Box<dyn Expander + '_>;
}

pub trait Expander {
    /// A pure function of `state`: every call, on every thread, gives the same successors in the
    /// same order.
    fn expand(&mut self, state: &[u64]) -> Result<Expansion<'_>, Halt>;

    /// Only states that were expanded before will follow, to trace a path to what was found. An
    /// expander that would halt because the search was cut short must now carry on.
    fn persist(&mut self) {}
}

#[derive(Clone, Copy, Debug)]
pub struct Expansion<'a> {
    /// Whole records, end to end. A state may appear twice.
    pub successors: &'a [u64],
    /// The processes that fairness regards as enabled. A step may move others too.
    pub enabled: &'a [u64],
    /// Goals that this state meets.
    pub here: Goals,
    /// Goals that a step from this state meets, so that their trail is one step longer.
    pub next: Goals,
}

/// The system cannot go on, for a reason that its owner knows. The search ends at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halt;
