//! Trail files: a counterexample, with all that it takes to load its model again.
//!
//! A trail names statements as the source has them, never by a number of the search's own, so it
//! outlives comments added to the model and is refused where an edit changed what it ran.

mod name;
mod parse;
mod statement;
mod write;

pub use name::{argument_of, file_name_part, trail_name};
pub use parse::MalformedTrail;
pub use write::write_trail;

use pml_engine::{
    Check, Counterexample, Fairness, Kind, Misfit, NEVER_STOP, Run, Sequence, Step, Subject,
};
use pml_model::{Input, TransitionId};
use pml_source::Files;
use statement::{Statement, proctype_names};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

const SIGNATURE: &str = "pml-check trail";
const VERSION: &str = "2";
/// Version 1 has no `model` line, and no digest after `shortest`.
const READABLE_VERSIONS: [&str; 2] = ["1", VERSION];

/// What a subject is loaded from.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub input: Input,
    pub monitor: Option<PathBuf>,
}

/// A trail that has been read, but not yet held against a model.
#[derive(Clone, Debug)]
pub struct Trail {
    /// Its paths start from the model's folder, and the model's own is left to the user.
    setup: Setup,
    /// A word of [`check_word`], and the check's name.
    check: (String, String),
    fairness: Fairness,
    kind: Kind,
    /// The [`digest`] of the subject in which no counterexample had fewer steps.
    shortest_in: Option<String>,
    statements: Vec<Statement>,
    /// Their transitions index `statements`.
    steps: Sequence<Step>,
    cycle_start: Option<usize>,
}

impl Trail {
    /// How to load `model` as it was loaded when this trail was written.
    pub fn setup(&self, files: Files, model: &Path) -> Setup {
        let folder = folder_of(model);
        let mut setup = self.setup.clone();
        let input = &mut setup.input;
        let paths = input
            .include_dirs
            .iter_mut()
            .chain(&mut input.properties_file)
            .chain(&mut input.claims_file);
        for path in paths.chain(&mut setup.monitor) {
            *path = folder.join(&path);
        }
        input.path = model.to_owned();
        input.files = files;
        setup
    }

    /// Whether no counterexample has fewer steps. An edit may have made a shorter one.
    pub fn is_shortest_in(&self, subject: Subject) -> bool {
        self.shortest_in == Some(digest(subject, self.check.0 == check_word(Check::Monitor)))
    }

    /// Finds the check and each statement in the model. Confirming the result is up to the caller.
    pub fn counterexample(self, subject: Subject) -> Result<Counterexample, Misfit> {
        let model = subject.model;
        let (word, name) = &self.check;
        let check = Check::stated_by(model)
            .into_iter()
            .chain([Check::Accept, Check::Progress])
            .chain(subject.monitor.map(|_| Check::Monitor))
            .find(|&check| check_word(check) == word && check.name(model) == name)
            .ok_or_else(|| Misfit {
                step: 0,
                reason: format!("the model has no check named `{name}`"),
            })?;

        let names = proctype_names(model);
        let found: Vec<_> = (self.statements.iter())
            .map(|statement| statement.find(model, &names))
            .collect();
        let mut steps = Sequence::default();
        for mut step in self.steps.iter().cloned() {
            let renumbered: Result<(), &String> =
                transitions_mut(&mut step).try_for_each(|transition| {
                    *transition = *found[transition.index()].as_ref()?;
                    Ok(())
                });
            if let Err(reason) = renumbered {
                take_all(subject, check, &steps)?;
                return Err(Misfit {
                    step: steps.len() + 1,
                    reason: reason.clone(),
                });
            }
            steps.push(step);
        }
        Ok(Counterexample {
            check,
            fairness: self.fairness,
            kind: self.kind,
            steps,
            cycle_start: self.cycle_start,
        })
    }
}

/// An edit elsewhere may block a step that comes before the first changed statement.
fn take_all(subject: Subject, check: Check, steps: &Sequence<Step>) -> Result<(), Misfit> {
    let mut run = Run::start(subject, check, &NEVER_STOP).map_err(|fault| Misfit {
        step: 0,
        reason: fault.problem.to_string(),
    })?;
    for (step, number) in steps.iter().zip(1..) {
        run.take_step(step).map_err(|reason| Misfit {
            step: number,
            reason,
        })?;
    }
    Ok(())
}

fn transitions_mut(step: &mut Step) -> impl Iterator<Item = &mut TransitionId> {
    let moved = step.moves.iter_mut().flat_map(|each| {
        let received = each.partner.as_mut().map(|(_, transition)| transition);
        std::iter::once(&mut each.transition).chain(received)
    });
    step.claim.iter_mut().chain(moved)
}

/// Of the text of every file of the model, and perhaps of the monitor's.
fn digest(subject: Subject, with_monitor: bool) -> String {
    let mut hasher = rustc_hash::FxHasher::default();
    let rules = subject.monitor.filter(|_| with_monitor);
    let rules = rules.map(|it| it.specification().sources());
    for sources in std::iter::once(&subject.model.sources).chain(rules) {
        (sources.files()).for_each(|file| sources.text(file).hash(&mut hasher));
    }
    format!("{:016x}", hasher.finish())
}

fn folder_of(model: &Path) -> &Path {
    model.parent().unwrap_or(Path::new(""))
}

/// Tells apart checks that share a name, such as `ltl safety { ... }` and safety itself.
fn check_word(check: Check) -> &'static str {
    match check {
        Check::Safety => "safety",
        Check::Property(_) => "property",
        Check::Never(_) => "never",
        Check::Accept => "accept",
        Check::Progress => "progress",
        Check::Monitor => "monitor",
    }
}
