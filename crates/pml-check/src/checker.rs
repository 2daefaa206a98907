//! A loaded model, ready to be verified.

use crate::deadline::Deadline;
use crate::{Error, Outcome, Settings};
use pml_engine::{
    Check, CheckResult, Counterexample, Folder, Options, Progress, Shortfall, Subject, Verdict,
    Verification,
};
use pml_model::{Loaded, Model, PropertyId, Watch};
use pml_monitor::{Automaton, Specification};
use pml_report::{Session, Setup, Simulation};
use pml_source::Diagnostic;
use rustc_hash::FxHashSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;

/// Made by [`Request::load`](crate::Request::load).
pub struct Checker {
    setup: Setup,
    model: Model,
    monitor: Option<Automaton>,
    warnings: Vec<Diagnostic>,
    checks: Vec<Check>,
    invariants: Vec<PropertyId>,
    watches: Vec<Watch>,
    pub(crate) folder: Option<Folder>,
}

impl Checker {
    pub(crate) fn load(
        setup: Setup,
        choose_checks: impl FnOnce(&Loaded) -> Result<Vec<Check>, Diagnostic>,
    ) -> Result<Self, Error> {
        let loaded = pml_model::load(&setup.input)?;
        let specification = setup
            .monitor
            .as_deref()
            .map(|path| Specification::load_from(&setup.input.files, path))
            .transpose()?;
        let refusal = |why| Error::within(&loaded.model.sources, why);
        let checks = choose_checks(&loaded).map_err(refusal)?;
        for check in &checks {
            if let Check::Never(claim) = *check {
                loaded.require_claim(claim).map_err(refusal)?;
            }
        }
        let is_invariant = |&id: &PropertyId| pml_engine::invariant_of(&loaded.model, id).is_some();
        Ok(Self {
            setup,
            checks,
            invariants: loaded.model.property_ids().filter(is_invariant).collect(),
            watches: Vec::new(),
            model: loaded.model,
            monitor: specification.as_ref().map(Automaton::new),
            warnings: loaded.warnings,
            folder: None,
        })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    /// The properties, asked for or not, that say only what is true in every state.
    pub fn invariants(&self) -> &[PropertyId] {
        &self.invariants
    }

    /// Each trace then shows the expression's value. It changes no verdict, count or trail.
    pub fn watch(&mut self, expression: &str) -> Result<(), Error> {
        let watch = Watch::new(&self.setup.input, &self.model, expression)?;
        self.watches.push(watch);
        Ok(())
    }

    pub fn watches(&self) -> &[Watch] {
        &self.watches
    }

    /// With every invariant and watch, and no limit.
    pub fn simulation(&self, seed: u64) -> Simulation<'_> {
        Simulation {
            invariants: &self.invariants,
            watches: &self.watches,
            ..Simulation::new(&self.model, seed)
        }
    }

    /// A run to steer. The error is that the model fails as it starts.
    pub fn session(&self, seed: u64) -> Result<Session<'_>, Error> {
        Session::new(&self.setup, self.simulation(seed))
    }

    /// A result for each check, as if it had been cut short before any search.
    pub fn unsearched(&self, why: Shortfall) -> Vec<CheckResult> {
        let result = |&check| CheckResult::unsearched(check, Verdict::Incomplete(why.clone()));
        self.checks.iter().map(result).collect()
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject {
            model: &self.model,
            monitor: self.monitor.as_ref(),
        }
    }

    /// Those from loading. They point into the model's `sources`.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Those about the monitor's specification. They point into its own `sources`.
    pub fn monitor_warnings(&self) -> &[Diagnostic] {
        (self.monitor.as_ref()).map_or(&[], |monitor| monitor.specification().warnings())
    }

    /// Every file that was read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let sources = &self.model.sources;
        let files = sources.files().map(|file| Path::new(sources.name(file)));
        (files.chain([&*self.setup.input.path])).chain(self.setup.monitor.as_deref())
    }

    pub fn verify(&self, settings: &Settings) -> Outcome<'_> {
        self.verify_watched(settings, &AtomicBool::new(false), &|_| {})
    }

    /// Setting `stop` ends the search, and the time limit sets it too.
    pub fn verify_watched(
        &self,
        settings: &Settings,
        stop: &AtomicBool,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Outcome<'_> {
        self.verify_by(settings, stop, report, |options| {
            pml_engine::verify(self.subject(), self.checks(), options)
        })
    }

    pub(crate) fn verify_by(
        &self,
        settings: &Settings,
        stop: &AtomicBool,
        report: &(dyn Fn(Progress) + Sync),
        verify: impl FnOnce(&Options) -> Verification,
    ) -> Outcome<'_> {
        let deadline = Deadline::new(settings.clock, settings.max_time, stop);
        let progress = &|progress: Progress| {
            deadline.check();
            report(progress);
        };
        let options = self.options(settings, stop, progress);
        let verification = deadline.enforce(|| verify(&options));
        Outcome {
            warnings: self.with_own_warnings(verification.warnings),
            timed_out: deadline.has_stopped(),
            ..self.outcome(verification.results, settings)
        }
    }

    pub(crate) fn options<'a>(
        &'a self,
        settings: &Settings,
        stop: &'a AtomicBool,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Options<'a> {
        Options {
            fairness: settings.fairness,
            deadlocks: settings.deadlocks,
            assertions: settings.assertions,
            reduce: settings.reduce,
            engine: settings.engine(),
            symmetry: match settings.symmetry {
                true => pml_engine::Symmetry::On,
                false => pml_engine::Symmetry::Off,
            },
            threads: settings.threads(),
            max_memory: settings.max_memory(&self.model),
            audit: false,
            folder: self.folder.as_ref(),
            clock: settings.clock,
            bitstate: settings.bitstate,
            max_violations: settings.max_violations,
            profile: settings.profile,
            execution: settings.execution,
            stop,
            progress,
        }
    }

    /// Of results that were found under `settings`, such as an [`Interim`](crate::Interim)'s. It has
    /// only the warnings from loading.
    pub fn outcome(&self, results: Vec<CheckResult>, settings: &Settings) -> Outcome<'_> {
        Outcome {
            checker: self,
            results,
            warnings: self.warnings.clone(),
            monitor_warnings: self.monitor_warnings().to_vec(),
            fairness: settings.fairness,
            ignored: settings.ignored(),
            timed_out: false,
        }
    }

    /// A search may prove what was plain from the text already.
    fn with_own_warnings(&self, mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let key = |warning: &Diagnostic| (warning.severity, warning.span());
        let known: FxHashSet<_> = self.warnings.iter().map(key).collect();
        found.retain(|warning| !known.contains(&key(warning)));
        [&self.warnings[..], &found].concat()
    }

    /// Writes what [`Replay::open`](crate::Replay::open) reads. `shortest` says that no
    /// counterexample has fewer steps.
    pub fn write_trail(
        &self,
        out: &mut dyn Write,
        counterexample: &Counterexample,
        shortest: bool,
    ) -> io::Result<()> {
        pml_report::write_trail(
            out,
            &self.setup,
            self.subject(),
            counterexample,
            shortest,
            None,
        )
    }
}
