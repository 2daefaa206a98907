//! A specification as a deterministic automaton, whose states are numbered as a search meets them.

use crate::{
    Specification,
    events::Event,
    program::Program,
    rewrite::{Codec, Rewriter, Term, Unfolder},
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What a piece of printed text does to a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The text is not one JSON object.
    NotAnEvent,
    To(u32),
    Rejected,
    /// The successor is new, and past one of the limits in [`Automaton::LIMITS`].
    TooManyStates,
    /// The specification itself fails, by dividing by zero for instance.
    /// [`Specification::explain`] on the run's events gives the error.
    Undefined,
}

/// State 0 is the initial one. Equal terms get equal numbers, whatever led to them.
#[derive(Debug)]
pub struct Automaton {
    specification: Specification,
    states: Mutex<States>,
}

#[derive(Debug, Default)]
struct States {
    codec: Codec,
    /// Each state's code, and whether a trace may end in it.
    codes: IndexMap<Box<[u32]>, bool, FxBuildHasher>,
    code_bytes: usize,
}

const MAX_STATES: usize = 1_000_000;
const MAX_STATE_BYTES: usize = 16 << 10;
const MAX_BYTES: usize = 96 << 20;

fn rewriter(program: &Program) -> Rewriter<'_> {
    Rewriter {
        program,
        indexes: false,
    }
}

impl Automaton {
    pub fn new(specification: &Specification) -> Self {
        let mut states = States::default();
        let program = specification.program();
        let mut initial = Term::initial(program);
        let code = states.codec.code(rewriter(program), &mut initial);
        states
            .codes
            .insert(code.into(), Unfolder::new(program).may_end(&initial));
        Self {
            specification: specification.clone(),
            states: Mutex::new(states),
        }
    }

    pub fn specification(&self) -> &Specification {
        &self.specification
    }

    fn states(&self) -> MutexGuard<'_, States> {
        self.states.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether nothing is owed in `state`.
    pub fn may_end(&self, state: u32) -> bool {
        self.states().codes[state as usize]
    }

    pub fn step(&self, state: u32, printed: &str) -> Step {
        let mut event = Event::default();
        if !event.read(printed) {
            return Step::NotAnEvent;
        }
        let program = self.specification.program();
        let rewriter = rewriter(program);
        let states = &mut *self.states();
        let (code, _) =
            (states.codes.get_index(state as usize)).expect("a state of this automaton");
        let mut term = states.codec.decode(rewriter, &mut &code[..]);
        match rewriter.rewrite(&mut term, &mut event) {
            Ok(true) => {}
            Ok(false) => return Step::Rejected,
            Err(_) => return Step::Undefined,
        }
        if states.codec.value_bytes() > MAX_BYTES {
            return Step::TooManyStates;
        }
        let code = states.codec.code(rewriter, &mut term);
        if let Some(known) = states.codes.get_index_of(&code[..]) {
            return Step::To(known as u32);
        }
        let bytes = size_of_val(&code[..]);
        if states.codes.len() >= MAX_STATES
            || bytes > MAX_STATE_BYTES
            || bytes + states.code_bytes + states.codec.value_bytes() > MAX_BYTES
        {
            return Step::TooManyStates;
        }
        let mut unfolder = Unfolder::new(program);
        let may_end = unfolder.may_end(&term);
        if unfolder.finish(()).is_err() {
            return Step::Undefined;
        }
        states.code_bytes += bytes;
        Step::To(states.codes.insert_full(code.into(), may_end).0 as u32)
    }
}
