//! Following one trace to its verdict.

use crate::{
    BadLine, Report, Specification,
    events::{Event, Log},
    rewrite::{Rewriter, Stepper, Term, Unfolder},
    specification::{WrittenEvent, read},
};
use pml_source::{Diagnostic, Files, Refusal};
use std::{io, path::Path};

/// Why a log has no verdict.
#[derive(Debug, thiserror::Error)]
pub enum LogError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error(transparent)]
    BadLine(BadLine),
    /// The specification itself failed, by dividing by zero for instance.
    #[error("{}", .0.message)]
    Undefined(Diagnostic),
}

impl From<Diagnostic> for LogError {
    fn from(error: Diagnostic) -> Self {
        Self::Undefined(error)
    }
}

impl Specification {
    /// Checks a log in JSON Lines, reading no further than the first event that it rejects.
    pub fn check_log(&self, log: impl io::Read) -> Result<Report, LogError> {
        let mut log = Log::new(log);
        self.follow(|event| log.next(event))
    }

    /// Checks what a run printed, given step by step: the end of each piece ends a line. Lines that
    /// do not open with `{` are no events, and are not counted. An error is a malformed event, or
    /// a failure of the specification itself.
    pub fn explain(
        &self,
        printed: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Report, Diagnostic> {
        let pieces: Vec<_> = printed.into_iter().collect();
        let mut lines = pieces.iter().flat_map(|piece| piece.as_ref().lines());
        self.follow(|event| {
            let mut readings = lines.by_ref().map(|line| event.read_printed(line));
            let next = readings.find(|reading| *reading != Ok(false));
            (next.unwrap_or(Ok(false))).map_err(|why| Diagnostic::error(why.to_string()))
        })
    }

    fn follow<E: From<Diagnostic>>(
        &self,
        mut next: impl FnMut(&mut Event) -> Result<bool, E>,
    ) -> Result<Report, E> {
        let program = self.program();
        let rewriter = Rewriter::indexing(program);
        let mut term = Term::initial(program);
        let mut event = Event::default();
        while next(&mut event)? {
            let taken = rewriter.rewrite(&mut term, &mut event);
            if !taken.map_err(|error| error.help(format!("at {}", event.quoted())))? {
                let expected = Stepper::expected(rewriter, &term, &mut event);
                return Ok(Report::of_rejection(program, &event, &expected));
            }
        }
        let events = event.quoted().number;
        let mut unfolder = Unfolder::new(program);
        let may_end = unfolder.may_end(&term);
        if unfolder
            .finish(may_end)
            .map_err(|error| error.help("at the end of the trace"))?
        {
            return Ok(Report::of_acceptance(events, matches!(term, Term::All)));
        }
        let mut owed = Vec::new();
        Unfolder::new(program).owed(&term, &mut owed);
        Ok(Report::of_debt(program, events, &owed))
    }
}

/// A specification with a trace written as event types, such as `acquire(0,42) use(0,42)`. Here an
/// event type matches by name, and needs no declaration.
#[derive(Clone, Debug)]
pub struct WrittenTrace {
    specification: Specification,
    events: Vec<WrittenEvent>,
}

impl WrittenTrace {
    pub fn load(specification: &Path, trace: &str) -> Result<Self, Refusal> {
        Self::from_text(
            &specification.display().to_string(),
            &read(&Files::default(), specification)?,
            trace,
        )
    }

    pub fn from_text(name: &str, specification: &str, trace: &str) -> Result<Self, Refusal> {
        let (specification, events) = Specification::build(name, specification, Some(trace))?;
        Ok(Self {
            specification,
            events,
        })
    }

    pub fn specification(&self) -> &Specification {
        &self.specification
    }

    /// An error is a failure of the specification itself.
    pub fn check(&self) -> Result<Report, Diagnostic> {
        let mut events = self.events.iter();
        self.specification.follow(|event| {
            let Some((text, json)) = events.next() else {
                return Ok(false);
            };
            let unreadable = |error| Diagnostic::error(format!("`{text}` is no event: {error}"));
            event.json.read(json).map_err(unreadable)?;
            event.advance(text, None);
            Ok(true)
        })
    }
}
