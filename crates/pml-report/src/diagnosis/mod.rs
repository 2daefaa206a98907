//! Why a run is a violation, in sentences.

mod cycle;
mod divergence;
mod failure;
mod history;
mod influence;
mod monitor;
mod obligation;
mod parts;
mod starvation;
mod syntax;
mod waiting;

pub(crate) use cycle::{Proposition, Scheduling};
pub(crate) use divergence::Divergence;
pub(crate) use history::History;
pub(crate) use starvation::statement_use;

use crate::view::Wording;
use pml_engine::Run;
use serde::Serialize;

/// One line of a diagnosis. Promela stands between backticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// A note gives the reason for the nearest one before it that is less deep.
    pub depth: usize,
    pub text: String,
}

/// Writes notes about the state that `run` is in.
pub(crate) struct Diagnosis<'d, 'a> {
    wording: &'d Wording<'a>,
    run: &'d mut Run<'a>,
    history: &'d History,
    notes: Vec<Note>,
}

impl<'d, 'a> Diagnosis<'d, 'a> {
    pub fn new(wording: &'d Wording<'a>, run: &'d mut Run<'a>, history: &'d History) -> Self {
        Self {
            wording,
            run,
            history,
            notes: Vec::new(),
        }
    }

    pub fn note(&mut self, depth: usize, text: impl Into<String>) {
        self.notes.push(Note {
            depth,
            text: text.into(),
        });
    }

    pub fn finish(self) -> Vec<Note> {
        self.notes
    }
}
