//! `pml-check MODEL`: load, search, save the trails, and report.

mod arguments;
mod point;
mod progress;
mod report;
mod saved;
mod sweep;
mod warnings;

pub use arguments::Arguments;

use super::files::Inputs;
use super::watchdog::{self, Overrun};
use super::{Status, interrupt, spin, terminal};
use pml_check::{Error, Outcome, Progress, Settings, memory_ceiling};
use pml_source::Diagnostic;
use point::Point;
use progress::ProgressLine;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use warnings::Policy;

/// After `--max-time`, what was found gets this long to be worked out, and a tenth of the limit.
const GRACE: Duration = Duration::from_secs(1);

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let pan = &arguments.pan;
    for (flag, _) in [('m', pan.depth), ('w', pan.table_size)]
        .iter()
        .filter(|set| set.1.is_some())
    {
        terminal::note(&spin::sizing_note(*flag));
    }
    // What the last words need is never freed, since they may be said at any moment.
    let arguments: &Arguments = Box::leak(Box::new(arguments));
    let job: &Job = Box::leak(Box::new(Job {
        arguments,
        policy: Policy::new(arguments),
        started: Instant::now(),
        ceiling: memory_ceiling(arguments.search.max_memory),
        stop: interrupt::catch(),
        progress: ProgressLine::new(),
    }));
    watchdog::leave_last_words(|overrun| job.report_unread(overrun));
    watchdog::limit_memory(job.ceiling);
    if let Some(limit) = arguments.search.max_time {
        watchdog::limit_time(limit.saturating_add(GRACE + limit / 10), Overrun::Time);
    }
    match job.load() {
        Ok(points) => job.verify(points.leak()),
        Err(error) => Ok(job.refuse(&error)),
    }
}

/// What a single verification and a sweep have in common.
struct Job {
    arguments: &'static Arguments,
    policy: Policy<'static>,
    started: Instant,
    /// Of the whole process, in bytes.
    ceiling: u64,
    stop: &'static AtomicBool,
    progress: ProgressLine,
}

impl Job {
    fn is_sweep(&self) -> bool {
        !self.arguments.search.sweep.is_empty()
    }

    /// All the models first, since bad input means that nothing is verified.
    fn load(&self) -> Result<Vec<Point>, Error> {
        let points = if self.is_sweep() {
            sweep::load(self.arguments)?
        } else {
            let loaded = self.arguments.request().load();
            let checker = loaded.map_err(|error| self.with_help_for_formula(error))?;
            vec![Point::new(Vec::new(), checker)]
        };
        let inputs = || Inputs::new(points.iter().flat_map(|point| point.checker.inputs()));
        match &self.arguments.output.html {
            Some(page) if inputs().contains(page) => {
                let error = format!("--html would write over {}, an input", page.display());
                Err(Diagnostic::error(error)
                    .help("name a new file, such as report.html")
                    .into())
            }
            _ => Ok(points),
        }
    }

    fn with_help_for_formula(&self, mut error: Error) -> Error {
        let path = &self.arguments.model.path;
        let text = path.to_string_lossy();
        if !path.exists() && ["[]", "<>", " U "].iter().any(|part| text.contains(part)) {
            let help = "to translate a formula, as `spin -f` does, use \
                `pml-check ltl FORMULA --format never`";
            error.diagnostics[0].help = Some(help.to_owned());
        }
        error
    }

    fn refuse(&self, error: &Error) -> Status {
        watchdog::undisturbed(|last_words| {
            *last_words = Some(Box::new(|_| Status::BadInput));
            if self.arguments.output.json {
                // The error itself is shown whether or not this can be.
                let _ = terminal::emit_json(|out| {
                    pml_report::write_errors_json(out, &error.sources, &error.diagnostics)
                });
            }
            super::fail(error)
        })
    }

    fn verify(&'static self, points: &'static [Point]) -> Result<Status, Error> {
        watchdog::leave_last_words(move |overrun| {
            let settings = self.arguments.search.assumptions();
            let so_far = points.iter().map(|point| point.abandon(overrun, &settings));
            // Even if every verdict is in, the warnings are not.
            (self.report_briefly(points, so_far.collect(), overrun)).max(Status::Incomplete)
        });
        self.show_early_warnings(&points[0]);
        let models = points.iter().map(|point| point.checker.model());
        let largest = models
            .max_by_key(|model| model.transitions.len())
            .expect("there is a model");
        let settings = self.arguments.search.settings(largest);
        let outcomes = if self.is_sweep() {
            sweep::verify_all(self, points, settings, settings.max_memory(largest))
        } else {
            vec![self.verify_point(&points[0], settings)]
        };
        self.progress.clear();
        self.report(points, outcomes)
    }

    /// They may be a reason not to wait for the search. A sweep merges its models' at the end.
    fn show_early_warnings(&self, Point { checker, .. }: &Point) {
        let show = |warnings, sources| self.policy.show(&self.policy.kept(warnings), sources);
        if !self.is_sweep() {
            show(checker.warnings(), &checker.model().sources);
        }
        if let Some(monitor) = checker.subject().monitor {
            let specification = monitor.specification();
            show(specification.warnings(), specification.sources());
        }
    }

    fn verify_point<'p>(&self, point: &'p Point, settings: Settings) -> Outcome<'p> {
        // `--max-time` is for the whole command.
        let left = |limit: Duration| limit.saturating_sub(self.started.elapsed());
        let settings = Settings {
            max_time: settings.max_time.map(left),
            // A search that stops a little short of the ceiling ends in good order.
            max_resident: Some(self.ceiling - self.ceiling / 50),
            ..settings
        };
        let watch = |progress: Progress| {
            point.note(progress);
            self.progress.update(point, progress);
        };
        point.checker.verify_watched(&settings, self.stop, &watch)
    }

    fn must_stop(&self) -> bool {
        let is_late = |limit| self.started.elapsed() > limit;
        self.stop.load(Ordering::Relaxed) || self.arguments.search.max_time.is_some_and(is_late)
    }

    fn page_path(&self, point: &Point) -> Option<PathBuf> {
        let page = self.arguments.output.html.as_ref()?;
        Some(match self.is_sweep() {
            true => sweep::page_of(page, point),
            false => page.clone(),
        })
    }
}
