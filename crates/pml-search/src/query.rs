//! What a search is asked, and what it answers.

use pml_memory::Budget;

use pml_system::{Goal, Goals, Renamings, Tasks};
use serde::{Deserialize, Serialize};
use std::sync::atomic::AtomicBool;

/// Once a search is told to stop, a goal gets no more witnesses than this, since each takes time.
pub const WITNESSES_AFTER_STOP: usize = 100;

pub use pml_system::Fairness;

/// Every goal that is met gets a witness, whether or not it is `wanted`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Query {
    /// Meeting all of these answers the query. With none, meeting goals never answers it.
    pub wanted: Goals,
    /// Finding a reachable, accepting cycle that is fair in this sense answers the query.
    pub cycles: Option<Fairness>,
    /// When above 1, a wanted goal gets a witness for each state that meets it, up to this many, and
    /// counts as met only then. A [listener](Settings::listener) likewise hears of so many lassos.
    pub witnesses_per_goal: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// Up to this many, once the search is big enough to gain.
    UpTo(usize),
    /// This many, from the start.
    Exactly(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Exhaustive, with a share of the time spent probing for deep goals and cycles.
    Exhaustive,
    /// Exhaustive and strictly breadth-first: for short witnesses.
    Shortest,
    /// Lossy, in all that the budget has left. The seed varies the hashes and the order.
    Bitstate { seed: u64 },
}

pub type Listener<'a> = &'a (dyn Fn(&[Witness], &[Lasso], &Statistics) + Sync);

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub method: Method,
    pub threads: Threads,
    /// Charged for everything that grows with the search, and refunded at its end.
    pub budget: &'a Budget,
    pub max_transitions: u64,
    /// Whether a goal is likely to lie deep, so that probes begin at once.
    pub probes_first: bool,
    /// If the system's steps rename processes, what their labels say of that. A bitstate search
    /// cannot then be fair.
    pub renamings: Option<&'a Renamings>,
    /// Those of the system. A cycle must be fair to them, however fair it must be to the processes.
    pub tasks: &'a Tasks,
    /// An exhaustive search tells it of witnesses as it goes, though not always of all that the outcome
    /// has, and of every lasso. It may tell of one twice.
    pub listener: Option<Listener<'a>>,
    /// Ends the search soon after it becomes true.
    pub stop: &'a AtomicBool,
    /// Called from the calling thread, many times a second.
    pub progress: &'a (dyn Fn(&Statistics) + Sync),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistics {
    /// Distinct states stored.
    pub states: u64,
    pub transitions: u64,
    pub depth: u64,
    /// The most that the search itself had of the budget.
    pub bytes: usize,
    pub techniques: Techniques,
}

/// What a search turned to as it grew. None of it changes a verdict, or the count of a whole space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Techniques {
    /// The times that all stored states were packed again.
    pub repackings: u64,
    /// Whether it started again under the collapse layer.
    pub collapse: bool,
    /// The times that memory was short, and the stored states were moved into compact form.
    pub compactions: u64,
    /// The times that the stored states were moved to disk, and the most bytes that were there at once.
    pub spills: u64,
    pub disk_bytes: u64,
    /// Whether it went on from a checkpoint.
    pub resumed: bool,
    /// The turns that probes had.
    pub probes: u64,
    /// The threads that were started, and the caller's.
    pub threads: usize,
    /// The pieces of the system that came to run as machine code, which only its owner can fill in.
    pub compiled_routines: usize,
    /// Whether it was a bitstate search, or a symbolic one. Its owner fills these in too.
    pub bitstate: bool,
    pub symbolic: bool,
}

/// A way from the initial state: at each state, the index of the successor taken.
pub type Path = Vec<u32>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witness {
    pub goal: Goal,
    /// To the state whose expansion reported the goal.
    pub path: Path,
    /// Proved to have the fewest steps, counting one more for a goal reported in `next`.
    pub shortest: bool,
}

#[derive(Clone, Debug)]
pub struct Lasso {
    pub stem: Path,
    /// From the end of the stem back to it. Never empty.
    pub cycle: Path,
    /// Proved to have the fewest steps in all.
    pub shortest: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// Every reachable state was expanded, and there are fewer cycles than were asked for.
    Exhausted,
    Answered,
    /// A bitstate search ran out of states. It saw about this share of them.
    Lossy {
        coverage: f64,
        /// Whether its stack was too short. The share is then of the states that it could reach.
        depth_limited: bool,
    },
    OutOfMemory,
    OutOfTransitions,
    Stopped,
    Halted,
    /// Two parts of the search disagreed, in the way that this says. Either the system's expander
    /// is not pure or the search has a fault, so nothing is proved.
    Inconsistent(&'static str),
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub end: End,
    pub witnesses: Vec<Witness>,
    pub lasso: Option<Lasso>,
    pub statistics: Statistics,
}
