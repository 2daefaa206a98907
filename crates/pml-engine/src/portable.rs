//! What lets another process go on with a search, or take part in it.
//!
//! A state's words depend only on the model, the job and the plan. That is not so for a monitor's
//! state, or under the collapse layer, whose numbers are given out as they are needed.

use crate::{Check, Options, Subject, Symmetry, job::Job, searcher::Effort, stack::Stack};
use pml_folder::{Fingerprint, Identity};
use pml_layers::Summary;
use pml_model::{LocationId, TransitionId};
use pml_promela::Promela;
use pml_symmetry::Finding;
use pml_system::{Flags, Goal, Goals, System};
use serde::{Deserialize, Serialize};

/// Raise this with any change to the bytes of a state, of a checkpoint or of a message.
const ENCODING: u32 = 1;
/// Raise this with any change to the successors or the goals of a state, reductions included.
const SEMANTICS: u32 = 1;

/// It leaves out paths, and what only limits or speeds a search.
pub fn identity(subject: Subject, checks: &[Check], options: &Options) -> Identity {
    let monitor = subject.monitor.map(|it| it.specification().sources());
    let texts = (std::iter::once(&subject.model.sources).chain(monitor))
        .flat_map(|sources| sources.files().map(|file| sources.text(file)));
    let texts = Vec::from_iter(texts.map(|text| Fingerprint::of_bytes(text.as_bytes())));
    let release = env!("CARGO_PKG_VERSION");
    Identity {
        version: format!("{release} (encoding {ENCODING}, semantics {SEMANTICS})"),
        model: Fingerprint::of(&texts),
        options: Fingerprint::of(&(
            checks,
            options.fairness,
            &subject.model.fair_to,
            options.deadlocks,
            options.assertions,
            options.reduce,
            options.symmetry != Symmetry::Off,
            options.max_violations,
            cfg!(target_endian = "little"),
        )),
    }
}

/// Tells a search from the others of the same [`identity`], whatever its plan.
pub fn name(job: &Job, effort: &Effort) -> Fingerprint {
    Fingerprint::of(&(&job.goals, job.part, job.seeks_error, effort.setup(job)))
}

/// One attempt at a search.
pub struct Portable<'p, 'a> {
    pub job: &'p Job,
    pub effort: &'p Effort,
    pub model: &'p Promela<'a>,
    pub stack: &'p Stack<'p>,
    pub finding: &'p Finding,
}

/// What expanders have noticed, on which verdicts and warnings rest besides the outcome.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notes {
    seen: u16,
    undecided: Vec<usize>,
    deadlocked: bool,
    pruned: bool,
    cut: bool,
    executed: Vec<TransitionId>,
    truncated: Vec<TransitionId>,
    ever_true: Vec<u32>,
    endless: Vec<LocationId>,
}

impl Portable<'_, '_> {
    /// Attempts with the same [`identity`] and fingerprint search the same graph, in the same words.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(
            name(self.job, self.effort),
            self.model.encoding.plan(),
            self.finding.groups(),
            self.model.initial(),
        ))
    }

    /// Of the expanders that have been dropped, and of all that was absorbed.
    pub fn notes(&self) -> Notes {
        let Summary {
            seen,
            undecided,
            deadlocked,
            pruned,
            cut,
        } = *self.stack.summary.lock().expect("no panic holds this lock");
        let observations = self.model.observations();
        let (coverage, model) = (&observations.coverage, self.model.encoding.facts.model);
        let statements = || model.transition_ids();
        Notes {
            seen: seen.bits(),
            undecided: undecided.iter().map(Goal::index).collect(),
            deadlocked,
            pruned,
            cut,
            executed: Vec::from_iter(statements().filter(|&it| coverage.is_executed(it))),
            truncated: Vec::from_iter(statements().filter(|&it| coverage.is_truncated(it))),
            ever_true: observations.ever_true.clone(),
            endless: observations.endless.iter().copied().collect(),
        }
    }

    /// Adds what was noticed elsewhere. Numbers that stand for nothing in this model are ignored.
    pub fn absorb(&self, notes: Notes) {
        let undecided = notes.undecided.into_iter().filter(|&it| it < Goal::LIMIT);
        (self.stack.summary.lock().expect("no panic holds this lock")).add(Summary {
            seen: Flags::from_bits_truncate(notes.seen),
            undecided: Goals::from_iter(undecided.map(Goal::new)),
            deadlocked: notes.deadlocked,
            pruned: notes.pruned,
            cut: notes.cut,
        });
        let model = self.model.encoding.facts.model;
        let known = |mut ids: Vec<TransitionId>| {
            ids.retain(|id| id.index() < model.transitions.len());
            ids
        };
        let mut observations = self.model.observations();
        (observations.coverage).add(&known(notes.executed), &known(notes.truncated));
        observations.note_true(&notes.ever_true);
        let endless = notes.endless.into_iter();
        (observations.endless).extend(endless.filter(|at| at.index() < model.locations.len()));
    }
}
