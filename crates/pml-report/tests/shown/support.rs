use pml_engine::{Check, Counterexample, Execution, Fairness, Options, Subject, Threads};
use pml_model::{Input, Model, Query, Watch};
use pml_monitor::{Automaton, Specification};
use pml_report::{Explanation, Length, Setup};
use std::io::{self, Write};
use std::sync::atomic::AtomicBool;

pub static NEVER: AtomicBool = AtomicBool::new(false);

pub fn model(text: &str) -> Model {
    Case::new(text).model
}

/// What `write` writes, without its styles.
pub fn plain(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out).unwrap();
    anstream::adapter::strip_str(&String::from_utf8(out).unwrap()).to_string()
}

/// A model and one check of it: by default, the last that it states.
pub struct Case {
    pub model: Model,
    pub setup: Setup,
    pub watches: Vec<Watch>,
    monitor: Option<Automaton>,
    check: Check,
    fairness: Fairness,
}

impl Case {
    pub fn new(text: &str) -> Self {
        Self::asking(text, None)
    }

    pub fn asking(text: &str, query: Option<Query>) -> Self {
        let input = Input {
            path: "m.pml".into(),
            text: Some(text.to_owned()),
            queries: Vec::from_iter(query),
            ..Input::default()
        };
        let model = pml_model::load(&input)
            .unwrap_or_else(|refusal| panic!("{refusal}"))
            .model;
        let check = Check::stated_by(&model).pop().unwrap();
        Self {
            model,
            setup: Setup {
                input,
                monitor: None,
            },
            watches: Vec::new(),
            monitor: None,
            check,
            fairness: Fairness::None,
        }
    }

    pub fn watching(mut self, text: &str) -> Self {
        let watch = Watch::new(&self.setup.input, &self.model, text);
        self.watches.push(watch.unwrap());
        self
    }

    pub fn fair(self) -> Self {
        Self {
            fairness: Fairness::Weak,
            ..self
        }
    }

    pub fn monitored(self, specification: &str) -> Self {
        let specification = Specification::from_text("s.rml", specification).unwrap();
        Self {
            monitor: Some(Automaton::new(&specification)),
            check: Check::Monitor,
            ..self
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject {
            model: &self.model,
            monitor: self.monitor.as_ref(),
        }
    }

    pub fn counterexample(&self) -> Counterexample {
        let options = Options {
            fairness: self.fairness,
            deadlocks: true,
            assertions: true,
            reduce: true,
            symmetry: pml_engine::Symmetry::On,
            threads: Threads::Exactly(1),
            max_memory: 1 << 28,
            engine: pml_engine::Engine::Auto,
            bitstate: None,
            max_violations: 1,
            profile: false,
            execution: Execution::Interpreted,
            stop: &NEVER,
            audit: false,
            folder: None,
            clock: &pml_engine::SystemClock,
            progress: &|_| {},
        };
        let results = pml_engine::verify(self.subject(), &[self.check], &options).results;
        let first = results
            .iter()
            .find_map(|result| result.counterexamples.first());
        first
            .unwrap_or_else(|| panic!("nothing is violated: {results:?}"))
            .clone()
    }

    pub fn show(
        &self,
        write: impl FnOnce(&mut dyn Write, &Explanation) -> io::Result<()>,
    ) -> String {
        let counterexample = self.counterexample();
        let explanation = Explanation::new(self.subject(), &counterexample, false).unwrap();
        let explanation = explanation.watching(&self.watches);
        plain(|out| write(out, &explanation))
    }

    pub fn text(&self) -> String {
        self.show(|out, explanation| {
            pml_report::write_explanation(out, explanation, Length::Folded { replay: None })
        })
    }
}
