//! Saves and shows what was found, whether the command ran its course or was abandoned.

use super::arguments::Arguments;
use super::instance::{Instance, label, page_paths};
use super::saved::{Destination, Findings, Finished, Page, Replays, Saved};
use super::sweep;
use super::warnings::Policy;
use crate::cli::status::{Status, fail};

use crate::cli::watchdog::{Overrun, Watchdog};
use crate::cli::{messages, terminal};
use pml_check::{Error, Outcome, Verdict};
use pml_report::{Annotation, Finding, JsonHead};

pub struct Reporter<'a> {
    arguments: &'a Arguments,
    policy: Policy<'a>,
    must_stop: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Reporter<'a> {
    pub fn new(arguments: &'a Arguments, must_stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self {
            arguments,
            policy: arguments.policy(),
            must_stop,
        }
    }

    pub fn refuse(&self, error: &Error) -> Status {
        if self.arguments.output.json {
            // The error itself is shown whether or not this can be.
            let _ = terminal::emit_json(|out| {
                pml_report::write_errors_json(out, &error.sources, &error.diagnostics)
            });
        }
        if !self.annotates() {
            return fail(error);
        }
        let emitted = self.emit(messages::of_error(error, &self.arguments.model.path));
        emitted.map_or_else(|error| fail(&error), |()| Status::BadInput)
    }

    fn annotates(&self) -> bool {
        self.arguments.output.messages.are_for_programs()
    }

    fn emit(&self, annotations: Vec<Annotation>) -> Result<(), Error> {
        let output = &self.arguments.output;
        output.messages.emit(annotations, output.json)
    }

    fn annotations(&self, instances: &[Instance], runs: &[Finished]) -> Vec<Annotation> {
        let (path, mut all) = (&self.arguments.model.path, Vec::new());
        for (instance, run) in instances.iter().zip(runs) {
            let verdicts = run.outcome.verdicts();
            for mut annotation in Annotation::of_verdicts(&verdicts, &run.findings, path) {
                if self.arguments.is_sweep() {
                    annotation.message += &format!(" (with {})", label(&instance.swept));
                }
                all.push(annotation);
            }
            let warnings = verdicts.warnings.iter();
            all.extend(warnings.map(|it| self.policy.annotate(it.diagnostic, it.sources, path)));
        }
        all
    }

    fn findings(&self, outcome: &Outcome) -> Findings {
        let finding = |result| {
            Some(Finding {
                explanation: self
                    .arguments
                    .output
                    .explain
                    .then(|| outcome.explain_plainly(result))
                    .flatten(),
                ..Finding::new(outcome.checker.subject(), result)?
            })
        };
        outcome.results.iter().map(finding).collect()
    }

    /// They may be a reason not to wait for the search. A sweep merges its models' at the end.
    pub fn show_early_warnings(&self, Instance { checker, .. }: &Instance) {
        if self.annotates() {
            return;
        }
        let show = |warnings, sources| self.policy.show(&self.policy.kept(warnings), sources);
        if !self.arguments.is_sweep() {
            show(checker.warnings(), &checker.model().sources);
        }
        if let Some(monitor) = checker.subject().monitor {
            let specification = monitor.specification();
            show(specification.warnings(), specification.sources());
        }
    }

    /// Pages and explanations re-execute each counterexample, which a limit may cut short. Trails
    /// and verdicts must be whole, and are not watched.
    pub fn report(
        &self,
        watchdog: &Watchdog,
        instances: &[Instance],
        outcomes: Vec<Outcome>,
    ) -> Result<Status, Error> {
        let outcomes = self.as_shown(outcomes);
        let pages = self.arguments.output.html.as_ref().map(|path| {
            let pages = page_paths(instances, path).into_iter().zip(&outcomes);
            watchdog.watch(
                || {
                    pages
                        .map(|(path, outcome)| Page::new(path, outcome))
                        .collect()
                },
                |overrun| self.report_briefly(instances, outcomes.clone(), overrun),
            )
        });
        let is_found = |outcome: &Outcome| {
            outcome
                .results
                .iter()
                .any(|it| !it.counterexamples.is_empty())
        };
        let is_wanted = self.arguments.output.json || self.annotates();
        let findings = (is_wanted && outcomes.iter().any(is_found)).then(|| {
            watchdog.watch(
                || Vec::from_iter(outcomes.iter().map(|outcome| self.findings(outcome))),
                |overrun| self.report_briefly(instances, outcomes.clone(), overrun),
            )
        });
        let mut runs = self.save(instances, outcomes, pages.unwrap_or_default());
        for (run, findings) in runs.iter_mut().zip(findings.unwrap_or_default()) {
            run.findings = findings;
        }
        let (owed, status) = self.show_outcome(instances, &runs);
        let show_failures = || runs.iter().for_each(|run| run.saved.show_failures());
        if let Some(replays) = &owed {
            let explain = || {
                terminal::show(|out| {
                    runs[0].outcome.write_explanations(out, replays)?;
                    runs[0].saved.write_others(out, &runs[0].outcome)
                })
            };
            watchdog.watch(explain, |overrun| {
                excuse_explanations(overrun, owed.clone());
                show_failures();
                status
            })?;
        }
        show_failures();
        Ok(status)
    }

    /// Verdicts and trails alone, when a limit was overrun.
    pub fn report_briefly(
        &self,
        instances: &[Instance],
        outcomes: Vec<Outcome>,
        overrun: Overrun,
    ) -> Status {
        let runs = self.save(instances, self.as_shown(outcomes), Vec::new());
        let (owed, status) = self.show_outcome(instances, &runs);
        excuse_explanations(overrun, owed);
        if self.arguments.output.html.is_some() {
            terminal::note(&format!("{}: no page was written", overrun.words()));
        }
        runs.iter().for_each(|run| run.saved.show_failures());
        status
    }

    /// When a limit is overrun before the models are read, not even the checks are known.
    pub fn report_unread(&self, overrun: Overrun) -> Status {
        let (shortfall, timed_out) = (overrun.shortfall(), overrun == Overrun::Time);
        let shown = if self.arguments.output.json {
            let head = self.json_head(timed_out);
            terminal::emit_json(|out| {
                pml_report::write_unread_json(out, head, self.arguments.is_sweep(), &shortfall)
            })
        } else if self.annotates() {
            Ok(())
        } else {
            terminal::show(|out| pml_report::write_unread(out, &shortfall, timed_out))
        };
        let message = format!("every check is incomplete: {}", overrun.words());
        let annotation = Annotation {
            is_error: false,
            ..Annotation::error("incomplete", message, None, &self.arguments.model.path)
        };
        let shown = shown.and_then(|()| self.emit(vec![annotation]));
        shown.map_or_else(|error| fail(&error), |()| Status::Incomplete)
    }

    /// Without the warnings that are allowed, and with the time limit that all runs share.
    fn as_shown<'c>(&self, outcomes: Vec<Outcome<'c>>) -> Vec<Outcome<'c>> {
        let timed_out = outcomes.iter().any(|outcome| outcome.timed_out);
        let shown = |outcome: Outcome<'c>| Outcome {
            warnings: self.policy.kept(&outcome.warnings),
            monitor_warnings: self.policy.kept(&outcome.monitor_warnings),
            timed_out,
            ..outcome
        };
        outcomes.into_iter().map(shown).collect()
    }

    fn save<'c>(
        &self,
        instances: &[Instance],
        outcomes: Vec<Outcome<'c>>,
        pages: Vec<Page>,
    ) -> Vec<Finished<'c>> {
        let destination = self.arguments.trail_folder().map(|folder| Destination {
            folder,
            all_violations: self.arguments.search.all_violations.is_some(),
            must_stop: self.must_stop,
        });
        let mut pages = pages.into_iter();
        let finish = |(mut outcome, instance): (Outcome<'c>, &Instance)| Finished {
            saved: Saved::new(
                &mut outcome,
                destination.as_ref(),
                &instance.early_trails,
                pages.next(),
            ),
            findings: (outcome.results.iter())
                .map(|result| Finding::brief(outcome.checker.model(), result))
                .collect(),
            outcome,
        };
        outcomes.into_iter().zip(instances).map(finish).collect()
    }

    /// Shows the verdicts. If explanations should follow, it gives each result's replay command.
    fn show_outcome(&self, instances: &[Instance], runs: &[Finished]) -> (Option<Replays>, Status) {
        if let Err(error) = self.show_verdicts(instances, runs) {
            return (None, fail(&error));
        }
        let explains = !self.arguments.is_sweep()
            && !self.arguments.output.json
            && !self.annotates()
            && runs[0].has_counterexample();
        (
            explains.then(|| runs[0].replay_commands()),
            self.status(runs),
        )
    }

    fn show_verdicts(&self, instances: &[Instance], runs: &[Finished]) -> Result<(), Error> {
        let first = &runs[0].outcome;
        if self.annotates() {
            self.emit(self.annotations(instances, runs))?;
        } else if self.arguments.is_sweep() {
            let merged = sweep::merged_warnings(instances, runs);
            (self.policy).show_each(merged.iter().map(|(warning, sources)| (warning, *sources)));
        } else {
            let shown = self.policy.kept(first.checker.warnings()).len();
            (self.policy).show(&first.warnings[shown..], &first.checker.model().sources);
        }
        let head = self.json_head(first.timed_out);
        let objects: Vec<_> = runs.iter().map(Finished::json).collect();
        let axes = &self.arguments.search.sweep;
        match (self.arguments.output.json, self.arguments.is_sweep()) {
            (true, true) => {
                terminal::emit_json(|out| pml_report::write_sweep_json(out, head, &objects))
            }
            (true, false) => {
                terminal::emit_json(|out| pml_report::write_json(out, head, &objects[0]))
            }
            (false, _) if self.annotates() => Ok(()),
            (false, true) => terminal::show(|out| sweep::write_table(out, axes, instances, runs)),
            (false, false) => {
                terminal::show(|out| pml_report::write_verdicts(out, first.verdicts()))
            }
        }
    }

    fn json_head(&self, timed_out: bool) -> JsonHead<'_> {
        JsonHead {
            model: &self.arguments.model.path,
            defines: &self.arguments.model.defines,
            fairness: self.arguments.search.fairness(),
            fair_to: &self.arguments.search.fair_to,
            ignored: self.arguments.search.assumptions().ignored(),
            all_violations: self.arguments.search.all_violations.is_some(),
            timed_out,
        }
    }

    fn status(&self, runs: &[Finished]) -> Status {
        let results = runs.iter().flat_map(|run| &run.outcome.results);
        let verdicts = results.map(|result| match result.verdict {
            Verdict::Holds => Status::Success,
            Verdict::Violated => Status::Violated,
            Verdict::Incomplete(_) => Status::Incomplete,
        });
        let warnings = runs.iter().flat_map(|run| run.outcome.all_warnings());
        let denied = warnings.filter(|warning| self.policy.denies(warning.diagnostic));
        let statuses = verdicts.chain(denied.map(|_| Status::Violated));
        statuses.max().unwrap_or(Status::Success)
    }
}

fn excuse_explanations(overrun: Overrun, owed: Option<Replays>) {
    let Some(replays) = owed else { return };
    terminal::note(&format!(
        "{}: not every trace was explained",
        overrun.words()
    ));
    for command in replays.iter().flatten() {
        terminal::note(&format!("to replay: {command}"));
    }
}
