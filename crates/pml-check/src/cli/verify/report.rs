//! Saves and shows what was found, whether the command ran its course or was abandoned.

use super::point::Point;
use super::saved::{Page, Saved};
use super::{Job, sweep};
use crate::cli::files::for_shell;
use crate::cli::watchdog::{self, Overrun};
use crate::cli::{Status, fail, terminal};
use pml_check::{Error, Outcome, Verdict};
use pml_report::{JsonHead, JsonRun};

type Replays = Vec<Option<String>>;

/// One verification, with what it left on disk.
pub struct Finished<'a> {
    pub outcome: Outcome<'a>,
    pub saved: Saved,
}

impl Job {
    /// Pages and explanations re-execute each counterexample, which a limit may cut short.
    pub(super) fn report(
        &'static self,
        points: &'static [Point],
        outcomes: Vec<Outcome<'static>>,
    ) -> Result<Status, Error> {
        let kept = outcomes.clone();
        watchdog::leave_last_words(move |overrun| self.report_briefly(points, kept, overrun));
        let outcomes = self.as_shown(outcomes);
        let page_of = |(point, outcome)| self.page_path(point).map(|path| Page::new(path, outcome));
        let pages = points.iter().zip(&outcomes).map(page_of).collect();

        let (runs, owed, status) = watchdog::undisturbed(|last_words| {
            let runs = self.save(outcomes, pages);
            let (owed, status) = self.show_outcome(points, &runs);
            let replays = owed.clone();
            *last_words = Some(Box::new(move |overrun| {
                excuse_explanations(overrun, replays);
                status
            }));
            (runs, owed, status)
        });
        if let Some(replays) = owed {
            terminal::show(|out| {
                runs[0].outcome.write_explanations(out, &replays)?;
                runs[0].saved.write_others(out, &runs[0].outcome)
            })?;
        }
        runs.iter().for_each(|run| run.saved.show_failures());
        Ok(status)
    }

    /// Verdicts and trails alone, as last words.
    pub(super) fn report_briefly(
        &self,
        points: &[Point],
        outcomes: Vec<Outcome>,
        overrun: Overrun,
    ) -> Status {
        self.progress.clear();
        let runs = self.save(self.as_shown(outcomes), Vec::new());
        let (owed, status) = self.show_outcome(points, &runs);
        excuse_explanations(overrun, owed);
        if self.arguments.output.html.is_some() {
            terminal::note(&format!("{}: no page was written", overrun.words()));
        }
        runs.iter().for_each(|run| run.saved.show_failures());
        status
    }

    /// The last words until the models are read, when not even the checks are known.
    pub(super) fn report_unread(&self, overrun: Overrun) -> Status {
        let (shortfall, timed_out) = (overrun.shortfall(), overrun == Overrun::Time);
        let shown = if self.arguments.output.json {
            let head = self.json_head(timed_out);
            terminal::emit_json(|out| {
                pml_report::write_unread_json(out, head, self.is_sweep(), &shortfall)
            })
        } else {
            terminal::show(|out| pml_report::write_unread(out, &shortfall, timed_out))
        };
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

    fn save<'c>(&self, outcomes: Vec<Outcome<'c>>, pages: Vec<Option<Page>>) -> Vec<Finished<'c>> {
        let mut pages = pages.into_iter();
        let finish = |mut outcome: Outcome<'c>| Finished {
            saved: Saved::new(&mut outcome, self, pages.next().flatten()),
            outcome,
        };
        outcomes.into_iter().map(finish).collect()
    }

    /// Shows the verdicts. If explanations should follow, it gives each result's replay command.
    fn show_outcome(&self, points: &[Point], runs: &[Finished]) -> (Option<Replays>, Status) {
        if let Err(error) = self.show_verdicts(points, runs) {
            return (None, fail(&error));
        }
        let explains =
            !self.is_sweep() && !self.arguments.output.json && runs[0].has_counterexample();
        (
            explains.then(|| runs[0].replay_commands()),
            self.status(runs),
        )
    }

    fn show_verdicts(&self, points: &[Point], runs: &[Finished]) -> Result<(), Error> {
        let first = &runs[0].outcome;
        if self.is_sweep() {
            sweep::show_warnings(self, points, runs);
        } else {
            let shown = self.policy.kept(first.checker.warnings()).len();
            (self.policy).show(&first.warnings[shown..], &first.checker.model().sources);
        }
        let head = self.json_head(first.timed_out);
        let objects: Vec<_> = runs.iter().map(Finished::json).collect();
        let axes = &self.arguments.search.sweep;
        match (self.arguments.output.json, self.is_sweep()) {
            (true, true) => {
                terminal::emit_json(|out| pml_report::write_sweep_json(out, head, &objects))
            }
            (true, false) => {
                terminal::emit_json(|out| pml_report::write_json(out, head, &objects[0]))
            }
            (false, true) => terminal::show(|out| sweep::write_table(out, axes, points, runs)),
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

impl Finished<'_> {
    fn has_counterexample(&self) -> bool {
        let mut results = self.outcome.results.iter();
        results.any(|result| !result.counterexamples.is_empty())
    }

    fn json(&self) -> JsonRun<'_> {
        let checker = self.outcome.checker;
        JsonRun {
            model: checker.model(),
            defines: &checker.setup().input.defines,
            results: &self.outcome.results,
            trails: &self.saved.trails,
            warnings: self.outcome.all_warnings(),
        }
    }

    /// For each result, the command that replays its first trail.
    pub fn replay_commands(&self) -> Replays {
        let model = for_shell(&self.outcome.checker.setup().input.path);
        let firsts = self.saved.trails.iter().map(|trails| trails.first());
        let command = |trail| format!("pml-check replay {model} {}", for_shell(trail));
        firsts
            .map(|first| first.map(|trail| command(trail)))
            .collect()
    }
}
