//! A Promela model as a system. A step runs to the end of its atomic sequence.

mod atomic;
mod groups;
mod points;
mod propositions;
mod stepper;
mod tracer;

pub use tracer::Tracer;

use crate::{Execution, Interruption, NEVER_STOP, Subject, host::Host};
use groups::Grouping;
use pml_exec::{Processor, Program};
use pml_lower::{Code, Coverage, Encoding, Style, protocol::Note};
use pml_memory::Budget;
use pml_model::LocationId;
use pml_system::{
    Expander, Flags, InvalidState, Pid, Privacy, ProcessExpander, ProcessSystem, Records, Shape,
    System,
};
use points::Points;
use rustc_hash::FxHashSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, atomic::AtomicBool};
use stepper::Stepper;

/// How to run, apart from what the encoding says.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub subject: Subject<'a>,
    /// Whether expansions say who is enabled and who moves. They must if there are tasks.
    pub fair: bool,
    pub execution: Execution,
    /// Pays for the states inside a long atomic sequence, and for a great many successors.
    pub budget: &'a Budget,
    pub stop: &'a AtomicBool,
}

/// What the threads noticed on the way.
#[derive(Default)]
pub struct Observations {
    pub coverage: Coverage,
    /// The propositions that were true in some state, 32 to a word.
    pub ever_true: Vec<u32>,
    /// Inside atomic sequences that can go round for ever.
    pub endless: FxHashSet<LocationId>,
    /// What the plan must learn before the search can start again.
    pub surprises: Vec<(Note, Vec<i32>)>,
    pub interruption: Option<Interruption>,
}

impl Observations {
    pub fn was_ever_true(&self, proposition: usize) -> bool {
        (self.ever_true.get(proposition / 32))
            .is_some_and(|word| word & 1 << (proposition % 32) != 0)
    }
}

impl Observations {
    /// The first reason stands.
    fn note(&mut self, interruption: Option<Interruption>) {
        self.interruption = self.interruption.take().or(interruption);
    }

    pub fn note_true(&mut self, words: &[u32]) {
        self.ever_true
            .resize(words.len().max(self.ever_true.len()), 0);
        (self.ever_true.iter_mut().zip(words)).for_each(|(all, own)| *all |= own);
    }
}

pub struct Promela<'a> {
    conditions: Conditions<'a>,
    pub encoding: Arc<Encoding<'a>>,
    program: Arc<Program<Code<'a>>>,
    points: Points,
    grouping: OnceLock<Grouping>,
    initial: Vec<u64>,
    tracer: Option<Mutex<Tracer>>,
    observations: Mutex<Observations>,
}

impl<'a> Promela<'a> {
    /// The model must be known to start without a run-time error.
    pub fn new(conditions: Conditions<'a>, encoding: Encoding<'a>) -> Self {
        Self::in_style(conditions, Arc::new(encoding), Style::Fast)
    }

    /// The same system, whose [`Promela::tracer`] says which statements make each step. It is for
    /// states that were expanded before, so it does not heed the stop flag.
    pub fn tracing(&self) -> Self {
        let conditions = Conditions {
            stop: &NEVER_STOP,
            ..self.conditions
        };
        Self::in_style(conditions, self.encoding.clone(), Style::Stepwise)
    }

    /// A system with the same states and its own observations, for an audit. Unless `merge`, no step
    /// runs on through private statements.
    pub fn twin(&self, merge: bool) -> Self {
        Self::new(self.conditions, self.encoding.with_merging(merge))
    }

    fn in_style(conditions: Conditions<'a>, encoding: Arc<Encoding<'a>>, style: Style) -> Self {
        let bound = (encoding.layout.processes.len()).max(encoding.tasks.tasks.bound());
        let process_words = usize::from(conditions.fair) * bound.div_ceil(64).max(1);
        let code = Code::new(encoding.clone(), style, process_words);
        let (shape, program) = (
            code.shape,
            Arc::new(Program::new(code, conditions.execution)),
        );
        let (mut start, mut host) = (
            Records::new(shape),
            Host::new(conditions.subject, conditions.stop),
        );
        Processor::new(program.clone()).call(
            Code::START,
            &vec![0; shape.state_words],
            &mut start,
            &mut host,
        );
        Self {
            conditions,
            points: Points::new(&encoding),
            encoding,
            program,
            grouping: OnceLock::new(),
            initial: shape.state(start.get(0)).to_vec(),
            tracer: (style == Style::Stepwise).then(|| Mutex::new(Tracer::new(conditions.budget))),
            observations: Mutex::default(),
        }
    }

    /// None unless it came from [`Promela::tracing`].
    pub fn tracer(&self) -> Option<MutexGuard<'_, Tracer>> {
        self.tracer.as_ref().map(lock)
    }

    /// Of the expanders that have been dropped.
    pub fn observations(&self) -> MutexGuard<'_, Observations> {
        lock(&self.observations)
    }

    pub fn take_observations(&self) -> Observations {
        std::mem::take(&mut self.observations())
    }

    /// The [marks](Flags::MARKS) at which some process or trace waits.
    #[inline]
    pub fn marks_in(&self, state: &[u64]) -> Flags {
        self.points.marks(state)
    }

    /// Whether the monitor is owed nothing.
    pub fn monitor_may_end(&self, state: &[u64]) -> bool {
        let monitor = self.conditions.subject.monitor_in(&self.encoding, state);
        monitor.is_none_or(|(monitor, own)| monitor.may_end(own))
    }

    /// How many of its routines run as machine code.
    pub fn compiled_routines(&self) -> usize {
        self.program.compiled()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl System for Promela<'_> {
    fn shape(&self) -> Shape {
        self.program.library().shape
    }

    fn initial(&self) -> &[u64] {
        &self.initial
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        self.encoding.validate(state)?;
        match self.conditions.subject.monitor_in(&self.encoding, state) {
            Some((monitor, own)) if !monitor.has_state(own) => {
                Err(InvalidState("the monitor has no such state".into()))
            }
            _ => Ok(()),
        }
    }

    fn expander(&self) -> impl Expander {
        Stepper::new(self)
    }
}

impl ProcessSystem for Promela<'_> {
    fn process_expander(&self) -> impl ProcessExpander {
        Stepper::new(self)
    }

    #[inline]
    fn has_private_steps(&self) -> bool {
        !self.points.reducible.is_empty()
    }

    #[inline]
    fn reducible(&self, state: &[u64]) -> &[Pid] {
        self.points.reducible_in(state)
    }

    #[inline]
    fn privacy(&self, pid: Pid, state: &[u64]) -> Privacy {
        self.points.privacy(&self.encoding, pid, state)
    }

    fn identity(&self, state: &[u64]) -> Vec<u64> {
        self.encoding.identity(state)
    }
}
