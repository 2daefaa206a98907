//! How to search.

use crate::memory_for_searches;
use pml_engine::{Clock, Engine, Execution, Fairness, Kind, SystemClock, Threads};
use pml_model::Model;
use std::num::NonZero;
use std::time::Duration;

/// A bitstate search fills all that it is given, so by default it is given little.
const BITSTATE_MEMORY: usize = 128 << 20;

/// The defaults are those of the command line: an exhaustive search for every kind of error.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub fairness: Fairness,
    pub deadlocks: bool,
    pub assertions: bool,
    /// Whether reductions may leave out states that change no verdict.
    pub reduce: bool,
    /// By default [`Engine::Auto`], or the explicit one where there is no reduction.
    pub engine: Option<Engine>,
    /// Whether those include the states that differ only in the order of interchangeable processes.
    pub symmetry: bool,
    /// By default, up to as many as there are cores.
    pub threads: Option<Threads>,
    /// Bytes for the searches alone; see [`memory_for_searches`], which is the default.
    pub max_memory: Option<usize>,
    /// For all the checks together.
    pub max_time: Option<Duration>,
    /// A lossy search in fixed memory, with this seed.
    pub bitstate: Option<u64>,
    /// How many violations of each check get a counterexample.
    pub max_violations: usize,
    /// Whether each result says which parts of the model have the most values.
    pub profile: bool,
    pub execution: Execution,
    /// For the time limit, and for the times that are reported.
    pub clock: &'static dyn Clock,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fairness: Fairness::None,
            deadlocks: true,
            assertions: true,
            reduce: true,
            engine: None,
            symmetry: true,
            threads: None,
            max_memory: None,
            max_time: None,
            bitstate: None,
            max_violations: 1,
            profile: false,
            execution: Execution::default(),
            clock: &SystemClock,
        }
    }
}

impl Settings {
    /// The kinds of error that the safety check passes over.
    pub fn ignored(&self) -> &'static [Kind] {
        match (self.deadlocks, self.assertions) {
            (true, true) => &[],
            (false, true) => &[Kind::Deadlock],
            (true, false) => &[Kind::Assertion],
            (false, false) => &[Kind::Deadlock, Kind::Assertion],
        }
    }

    /// [`Settings::engine`], or its default.
    pub fn engine(&self) -> Engine {
        self.engine.unwrap_or(match self.reduce {
            true => Engine::Auto,
            false => Engine::Explicit,
        })
    }

    /// [`Settings::threads`], or its default.
    pub fn threads(&self) -> Threads {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.threads.unwrap_or_else(|| Threads::UpTo(cores()))
    }

    /// [`Settings::max_memory`], or its default.
    pub fn max_memory(&self, model: &Model) -> usize {
        self.max_memory.unwrap_or_else(|| match self.bitstate {
            Some(_) => memory_for_searches(model, None).min(BITSTATE_MEMORY),
            None => memory_for_searches(model, None),
        })
    }
}
