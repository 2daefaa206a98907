//! A model and an observer, as a transition system for `pml-search`.
//!
//! An expansion has three layers. `stepper` runs lowered code and finishes atomic sequences;
//! `urgent` then takes the private steps of partial-order reduction; `explorer` adds the observer.
//! `retrace` runs all three on stepwise code, to turn a search's path back into statements.

mod atomic;
mod explorer;
mod observer;
mod points;
mod retrace;
mod stepper;
mod urgent;

pub use observer::{OWN_GOAL, Observer, Product, SAFETY_GOAL};
pub use retrace::{Leg, Retracer};

use crate::{Execution, Subject, host::Interruption};
use explorer::Explorer;
use pml_jit::{Processor, Program};
use pml_lower::{Blueprint, Code, Coverage, Style, protocol::Note};
use pml_model::LocationId;
use pml_search::{Expander, Shape, System};
use points::Points;
use rustc_hash::FxHashSet;
use std::sync::{Arc, Mutex, atomic::AtomicBool};

/// How to search, apart from what the blueprint and the observer say.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub subject: Subject<'a>,
    pub deadlocks: bool,
    pub assertions: bool,
    pub fair: bool,
    pub execution: Execution,
    /// For the states inside one atomic sequence.
    pub max_atomic_bytes: usize,
    /// For the successors of one state.
    pub max_record_bytes: usize,
    pub stop: &'a AtomicBool,
}

/// What the threads noticed on the way.
#[derive(Default)]
pub struct Findings {
    pub coverage: Coverage,
    /// The propositions that were true in some state, 32 to a word.
    pub ever_true: Vec<u32>,
    /// A run-time error ended some run.
    pub fatal: bool,
    /// The propositions whose own run-time error left the observer in doubt, as goals.
    pub doubtful: u64,
    pub deadlocked: bool,
    /// The observer could not follow some run, so the search may have missed states.
    pub pruned: bool,
    /// Inside atomic sequences that can go round for ever.
    pub endless: FxHashSet<LocationId>,
    /// What the plan must learn before the search can start again.
    pub surprises: Vec<(Note, Vec<i32>)>,
    pub interruption: Option<Interruption>,
}

pub struct Space<'a> {
    conditions: Conditions<'a>,
    blueprint: Arc<Blueprint<'a>>,
    observer: &'a Observer,
    points: Points,
    program: Arc<Program<Code<'a>>>,
    shape: Shape,
    initial: Vec<u64>,
    findings: Mutex<Findings>,
}

impl<'a> Space<'a> {
    /// The model must be known to start without a run-time error.
    pub fn new(
        conditions: Conditions<'a>,
        blueprint: Blueprint<'a>,
        observer: &'a Observer,
    ) -> Self {
        let blueprint = Arc::new(blueprint);
        let process_words = if conditions.fair {
            blueprint.layout.slots.len().div_ceil(64).max(1)
        } else {
            0
        };
        let shape = Shape {
            state_words: blueprint.layout.state_words,
            process_words,
        };
        let code = Code::new(blueprint.clone(), Style::Fast, process_words);
        let program = Arc::new(Program::new(code, conditions.execution));
        let mut processor = Processor::new(program.clone());
        processor.call(
            Code::START,
            &vec![0; shape.state_words],
            &mut crate::host::Host::new(conditions.subject, conditions.stop),
        );
        let initial = processor.records()[..shape.state_words].to_vec();
        Self {
            conditions,
            points: Points::new(&blueprint),
            blueprint,
            observer,
            program,
            shape,
            initial,
            findings: Mutex::default(),
        }
    }

    /// Of the expanders that have been dropped.
    pub fn take_findings(&self) -> Findings {
        std::mem::take(&mut self.findings.lock().expect("no panic holds this lock"))
    }
}

impl System for Space<'_> {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn initial(&self) -> &[u64] {
        &self.initial
    }

    fn expander(&self) -> Box<dyn Expander + '_> {
        Box::new(Explorer::new(self, self.program.clone(), None))
    }
}
