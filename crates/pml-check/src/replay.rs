//! Opening a trail.

use crate::{Checker, Error};
use pml_engine::{Counterexample, Misfit};
use pml_report::{Explanation, Session, Trail};
use pml_source::{Diagnostic, Files, Sources, Span};
use std::path::Path;

/// Room for tens of millions of steps.
const TRAIL_MEBIBYTES: u64 = 1000;

/// A trail that reproduces its violation, and the model as the trail's own options load it.
pub struct Replay {
    pub checker: Checker,
    pub counterexample: Counterexample,
    shortest: bool,
}

impl Replay {
    pub fn open(model: impl AsRef<Path>, trail: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_in(Files::default(), model, trail)
    }

    /// Reads the trail, and every other file, from `files` in place of the disk.
    pub fn open_in(
        files: Files,
        model: impl AsRef<Path>,
        trail: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        let (model, file) = (model.as_ref(), trail.as_ref());
        let trail = read_trail(&files, file)?;
        let checker = Checker::load(trail.setup(files, model), |_| Ok(Vec::new()))?;
        let shortest = trail.is_shortest_in(checker.subject());
        let refuse = |misfit| refusal(model, file, &misfit);
        let counterexample = trail.counterexample(checker.subject()).map_err(refuse)?;
        pml_engine::confirm(checker.subject(), &counterexample).map_err(refuse)?;
        Ok(Self {
            checker,
            counterexample,
            shortest,
        })
    }

    pub fn explain(&self) -> Explanation<'_> {
        Explanation::new(self.checker.subject(), &self.counterexample, self.shortest)
            .expect("the counterexample is confirmed")
            .watching(self.checker.watches())
    }

    /// A run to steer along the trail, or off it. The error is that the model fails as it starts.
    pub fn session(&self) -> Result<Session<'_>, Error> {
        Session::following(
            self.checker.setup(),
            self.checker.simulation(0),
            self.explain(),
        )
    }
}

fn read_trail(files: &Files, path: &Path) -> Result<Trail, Error> {
    let text = (files.read_text(path, TRAIL_MEBIBYTES))
        .map_err(|why| Error::unreadable(path.display(), why))?;
    Trail::parse(&text).map_err(|malformed| {
        let mut sources = Sources::default();
        let file = sources.add(path.display().to_string(), text);
        let span = Span::new(file, malformed.place);
        Error::within(&sources, Diagnostic::error(malformed.message).at(span))
    })
}

fn refusal(model: &Path, trail: &Path, misfit: &Misfit) -> Diagnostic {
    let (model, trail, reason) = (model.display(), trail.display(), &misfit.reason);
    let message = match misfit.step {
        0 => format!("{trail} does not fit {model}: {reason}"),
        step => format!("{trail} stops fitting {model} at step {step}: {reason}"),
    };
    Diagnostic::error(message).help("if the model has changed, verify it again for a new trail")
}
