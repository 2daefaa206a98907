//! `pml-check MODEL`: load, search, save the trails, and report.

mod arguments;
mod progress;
mod saved;
mod sweep;
mod warnings;

pub use arguments::Arguments;

use super::files::{Inputs, for_shell};
use super::{Status, interrupt, spin, terminal};
use pml_check::{Checker, Error, Outcome, Settings, Verdict};
use pml_report::{JsonHead, JsonRun};
use pml_source::Diagnostic;
use progress::Progress;
use saved::Saved;
use std::path::Path;
use std::time::Instant;
use warnings::Policy;

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let pan = &arguments.pan;
    for (flag, _) in [('m', pan.depth), ('w', pan.table_size)]
        .iter()
        .filter(|set| set.1.is_some())
    {
        terminal::note(&spin::sizing_note(*flag));
    }
    let job = Job {
        arguments: &arguments,
        policy: Policy::new(&arguments),
        started: Instant::now(),
    };
    let status = if arguments.search.sweep.is_empty() {
        job.verify_once()
    } else {
        sweep::run(&job)
    };
    status.inspect_err(|error| {
        if arguments.output.json {
            // The error itself is shown whether or not this can be.
            let _ = terminal::emit_json(|out| {
                pml_report::write_errors_json(out, &error.sources, &error.diagnostics)
            });
        }
    })
}

/// What a single verification and a sweep have in common.
struct Job<'a> {
    arguments: &'a Arguments,
    policy: Policy<'a>,
    started: Instant,
}

/// One verification, with what it left on disk.
struct Finished<'a> {
    outcome: Outcome<'a>,
    saved: Saved,
}

impl Job<'_> {
    fn verify_once(&self) -> Result<Status, Error> {
        let checker = self.load()?;
        self.refuse_page_over_input([&checker])?;
        let sources = &checker.model().sources;
        // Those from loading come now, since they may be a reason not to wait for the search.
        let early = self.policy.kept(checker.warnings());
        self.policy.show(&early, sources);
        self.show_monitor_warnings(&checker);

        let settings = self.in_time_left(self.arguments.search.settings());
        let progress = Progress::new();
        let watch = progress.watch(&[], checker.model());
        let outcome = checker.verify_watched(&settings, interrupt::catch(), &watch);
        drop(watch);
        drop(progress);
        let finished = self.finish(outcome, self.arguments.output.html.as_deref());

        self.policy
            .show(&finished.outcome.warnings[early.len()..], sources);
        if self.arguments.output.json {
            let head = self.json_head(finished.outcome.timed_out, &settings);
            terminal::emit_json(|out| pml_report::write_json(out, head, finished.json()))?;
        } else {
            terminal::show(|out| {
                (finished.outcome).write_text(out, &finished.replay_commands())?;
                finished.saved.write_others(out, &finished.outcome)
            })?;
        }
        finished.saved.show_failures();
        Ok(self.status(&finished.outcome))
    }

    fn load(&self) -> Result<Checker, Error> {
        let path = &self.arguments.model.path;
        self.arguments.request().load().map_err(|mut error| {
            let text = path.to_string_lossy();
            if !path.exists() && ["[]", "<>", " U "].iter().any(|part| text.contains(part)) {
                let help = "to translate a formula, as `spin -f` does, use \
                    `pml-check ltl FORMULA --format never`";
                error.diagnostics[0].help = Some(help.to_owned());
            }
            error
        })
    }

    fn show_monitor_warnings(&self, checker: &Checker) {
        if let Some(monitor) = checker.subject().monitor {
            let specification = monitor.specification();
            let kept = self.policy.kept(specification.warnings());
            self.policy.show(&kept, specification.sources());
        }
    }

    fn refuse_page_over_input<'c>(
        &self,
        checkers: impl IntoIterator<Item = &'c Checker>,
    ) -> Result<(), Diagnostic> {
        let inputs = || Inputs::new(checkers.into_iter().flat_map(Checker::inputs));
        match &self.arguments.output.html {
            Some(page) if inputs().contains(page) => {
                let error = format!("--html would write over {}, an input", page.display());
                Err(Diagnostic::error(error).help("name a new file, such as report.html"))
            }
            _ => Ok(()),
        }
    }

    /// `--max-time` is for the whole command.
    fn in_time_left(&self, settings: Settings) -> Settings {
        let left = |limit: std::time::Duration| limit.saturating_sub(self.started.elapsed());
        Settings {
            max_time: settings.max_time.map(left),
            ..settings
        }
    }

    fn finish<'c>(&self, mut outcome: Outcome<'c>, page: Option<&Path>) -> Finished<'c> {
        outcome.warnings = self.policy.kept(&outcome.warnings);
        let saved = Saved::new(&outcome, self.arguments, page);
        Finished { outcome, saved }
    }

    fn json_head(&self, timed_out: bool, settings: &Settings) -> JsonHead<'_> {
        JsonHead {
            model: &self.arguments.model.path,
            defines: &self.arguments.model.defines,
            fairness: settings.fairness,
            all_violations: self.arguments.search.all_violations.is_some(),
            timed_out,
        }
    }

    fn status(&self, outcome: &Outcome) -> Status {
        let verdicts = outcome.results.iter().map(|result| match result.verdict {
            Verdict::Holds => Status::Success,
            Verdict::Violated => Status::Violated,
            Verdict::Incomplete(_) => Status::Incomplete,
        });
        let denied = (outcome.warnings.iter()).filter(|warning| self.policy.denies(warning));
        let statuses = verdicts.chain(denied.map(|_| Status::Violated));
        statuses.max().unwrap_or(Status::Success)
    }
}

impl Finished<'_> {
    fn json(&self) -> JsonRun<'_> {
        let checker = self.outcome.checker;
        JsonRun {
            model: checker.model(),
            defines: &checker.setup().input.defines,
            results: &self.outcome.results,
            trails: &self.saved.trails,
            warnings: &self.outcome.warnings,
        }
    }

    /// For each result, the command that replays its first trail.
    fn replay_commands(&self) -> Vec<Option<String>> {
        let model = for_shell(&self.outcome.checker.setup().input.path);
        let firsts = self.saved.trails.iter().map(|trails| trails.first());
        let command = |trail| format!("pml-check replay {model} {}", for_shell(trail));
        firsts
            .map(|first| first.map(|trail| command(trail)))
            .collect()
    }
}
