//! A specification as a deterministic automaton, whose states are numbered as a search meets them.

mod open_lines;

pub use open_lines::OPEN_LINE;

use crate::{
    Specification,
    events::{Event, MalformedEvent},
    program::Program,
    rewrite::{Codec, Rewriter, Term, Unfolder},
};
use indexmap::IndexMap;
use open_lines::OpenLines;
use rustc_hash::FxBuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Why printed text leads to no state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoSuccessor {
    Rejected,
    /// The specification itself fails, by dividing by zero for instance.
    /// [`Specification::explain`] on the run's output gives the error.
    Undefined,
    /// The successor is new, and past a limit on the number or the size of states.
    TooManyStates,
    Malformed(MalformedEvent),
}

impl From<MalformedEvent> for NoSuccessor {
    fn from(event: MalformedEvent) -> Self {
        Self::Malformed(event)
    }
}

/// Reads a run's output line by line. A state is a term, with the line that is still unfinished.
/// State 0 is the initial one. With no line open, equal terms get equal numbers, whatever led to
/// them.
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
    open_lines: OpenLines,
    has_read_event: bool,
}

const MAX_STATES: usize = 1_000_000;
const MAX_STATE_BYTES: usize = 16 << 10;
const MAX_BYTES: usize = 96 << 20;

impl Automaton {
    pub fn new(specification: &Specification) -> Self {
        let mut states = States::default();
        let program = specification.program();
        let mut initial = Term::initial(program);
        let code = states.codec.code(Rewriter::plain(program), &mut initial);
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

    /// Whether nothing is owed in `state`. An open line does not count.
    pub fn may_end(&self, state: u32) -> bool {
        let states = self.states();
        states.codes[states.open_lines.line(state).0 as usize]
    }

    /// Whether this is the number of a state so far, with no line open.
    pub fn has_state(&self, state: u32) -> bool {
        (state as usize) < self.states().codes.len()
    }

    /// Whether [`Self::end_line`] has anything to do.
    pub const fn has_open_line(state: u32) -> bool {
        state & OPEN_LINE != 0
    }

    /// Whether any line so far, in any state, was an event.
    pub fn has_read_event(&self) -> bool {
        self.states().has_read_event
    }

    /// Reads each line that `text` ends, and keeps the rest as the open line.
    pub fn print(&self, mut state: u32, text: &str) -> Result<u32, NoSuccessor> {
        let states = &mut *self.states();
        let mut lines = text.split('\n');
        let rest = lines.next_back().unwrap_or_default();
        for end in lines {
            let (term, start) = states.open_lines.line(state);
            state = match start {
                Some(start) => states.read(self.specification.program(), term, &(start + end))?,
                None => term,
            };
        }
        states.open_lines.extend(state, rest)
    }

    /// Reads the open line, if there is one, as the end of a step does.
    pub fn end_line(&self, state: u32) -> Result<u32, NoSuccessor> {
        self.print(state, "\n")
    }
}

impl States {
    /// The state after a whole line, from a state with no line open.
    fn read(&mut self, program: &Program, state: u32, line: &str) -> Result<u32, NoSuccessor> {
        let mut event = Event::default();
        if !event.read_printed(line)? {
            return Ok(state);
        }
        self.has_read_event = true;
        let rewriter = Rewriter::plain(program);
        let (code, _) = (self.codes.get_index(state as usize)).expect("a state of this automaton");
        let mut term = self.codec.decode(rewriter, &mut &code[..]);
        match rewriter.rewrite(&mut term, &mut event) {
            Ok(true) => self.number(program, term),
            Ok(false) => Err(NoSuccessor::Rejected),
            Err(_) => Err(NoSuccessor::Undefined),
        }
    }

    fn number(&mut self, program: &Program, mut term: Term) -> Result<u32, NoSuccessor> {
        if self.codec.value_bytes() > MAX_BYTES {
            return Err(NoSuccessor::TooManyStates);
        }
        let code = self.codec.code(Rewriter::plain(program), &mut term);
        if let Some(known) = self.codes.get_index_of(&code[..]) {
            return Ok(known as u32);
        }
        let bytes = size_of_val(&code[..]);
        if self.codes.len() >= MAX_STATES
            || bytes > MAX_STATE_BYTES
            || bytes + self.code_bytes + self.codec.value_bytes() > MAX_BYTES
        {
            return Err(NoSuccessor::TooManyStates);
        }
        let mut unfolder = Unfolder::new(program);
        let may_end = unfolder.may_end(&term);
        unfolder.finish(()).map_err(|_| NoSuccessor::Undefined)?;
        self.code_bytes += bytes;
        Ok(self.codes.insert_full(code.into(), may_end).0 as u32)
    }
}
