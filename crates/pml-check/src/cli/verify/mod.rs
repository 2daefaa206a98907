//! `pml-check MODEL`: load, search, save the trails, and report.
//!
//! Each module uses only those before it: `early`, `instance`, `saved`, `state_dir`, `sweep`, `warnings`,
//! `hosts`, `arguments`, `progress`, `load`, `report`.

mod arguments;
mod early;
mod hosts;
mod instance;
mod load;
mod progress;
mod report;
mod saved;
mod state_dir;
mod sweep;
mod warnings;

pub use arguments::{Arguments, duration, size};
pub use warnings::Kinds;

use super::status::Status;
use super::trails::TrailFolder;
use super::watchdog::Watchdog;
use super::{interrupt, spin, terminal};
use hosts::Member;
use instance::Instance;
use pml_check::cluster::Cluster;
use pml_check::{Error, Folder, Outcome, Progress, Settings, memory_ceiling};
use progress::ProgressLine;
use report::Reporter;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// After `--max-time`, trails and explanations may take this long, plus a tenth of the limit.
const GRACE: Duration = Duration::from_secs(1);

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let (search, pan, across) = (&arguments.search, &arguments.pan, &arguments.across);
    for (flag, size) in [('m', pan.depth), ('w', pan.table_size)] {
        if size.is_some() {
            terminal::note(&spin::sizing_note(flag));
        }
    }
    let job = Job {
        arguments: &arguments,
        started: Instant::now(),
        stop: interrupt::catch(),
        progress: ProgressLine::new(),
        trails: arguments.trail_folder(),
    };
    let with_grace = |limit: Duration| limit.saturating_add(GRACE + limit / 10);
    let watchdog = Watchdog::new(
        memory_ceiling(search.max_memory),
        (search.max_time.filter(|_| !across.is_follower())).map(with_grace),
    );
    let must_stop = || job.must_stop();
    let reporter = Reporter::new(&arguments, &must_stop);

    let loaded = watchdog.watch(
        || load::instances(&arguments),
        |overrun| reporter.report_unread(overrun),
    );
    let mut instances = match loaded {
        Ok(instances) => instances,
        Err(error) => return Ok(reporter.refuse(&error)),
    };
    if let Some(path) = &search.state_dir {
        let (checker, path) = (&mut instances[0].checker, &across.own_part_of(path));
        let settings = search.settings(checker.model());
        if let Err(error) = state_dir::open(checker, path, &settings, search.checkpoint_every) {
            return Ok(reporter.refuse(&error));
        }
    }
    let checker = &instances[0].checker;
    let folder = checker.state_folder();
    let is_saving = || folder.is_some_and(Folder::is_busy);
    let member = match across.join(checker, || search.settings(checker.model()), &must_stop) {
        Ok(member) => member,
        Err(error) => return Ok(reporter.refuse(&error)),
    };
    if let Some(member) = member.as_ref().filter(|_| across.is_follower()) {
        let follow = || member.follow(checker, job.stop);
        return watchdog.watch_patiently(is_saving, follow, |it| hosts::give_up(it.words()));
    }
    reporter.show_early_warnings(&instances[0]);

    let outcomes = watchdog.watch_patiently(
        is_saving,
        || match &member {
            Some(member) => vec![job.verify(&instances[0], member.settings, Some(&member.cluster))],
            None => job.verify_all(&instances),
        },
        |overrun| {
            job.progress.clear();
            let settings = search.assumptions();
            let so_far = instances.iter().map(|it| it.abandon(overrun, &settings));
            // Even if every verdict is in, the warnings are not.
            (reporter.report_briefly(&instances, so_far.collect(), overrun)).max(Status::Incomplete)
        },
    );
    job.progress.clear();
    if let Some(error) = member.as_ref().and_then(Member::refusal) {
        return Ok(reporter.refuse(&error));
    }
    for (instance, outcome) in instances.iter().zip(&outcomes) {
        if let Some(error) = outcome.bad_input() {
            return Ok(reporter.refuse(&instance::name_run(error, &instance.swept)));
        }
    }
    let is_cut_short = outcomes.iter().any(Outcome::is_cut_short);
    let status = reporter.report(&watchdog, &instances, outcomes);
    if let Some(member) = member {
        member.dismiss(status.as_ref().ok().copied(), is_cut_short);
    }
    if let Some(folder) = folder.filter(|_| status.is_ok()) {
        state_dir::close(folder, is_cut_short);
    }
    // Freeing a huge model takes time that a limit may not have left.
    std::mem::forget(instances);
    status
}

/// The searches of one command, which share its limits.
struct Job<'a> {
    arguments: &'a Arguments,
    started: Instant,
    stop: &'a AtomicBool,
    progress: ProgressLine,
    trails: Option<TrailFolder>,
}

impl Job<'_> {
    fn verify_all<'i>(&self, instances: &'i [Instance]) -> Vec<Outcome<'i>> {
        let models = instances.iter().map(|instance| instance.checker.model());
        let largest = models
            .max_by_key(|model| model.transitions.len())
            .expect("there is a model");
        let settings = self.arguments.search.settings(largest);
        if !self.arguments.is_sweep() {
            return vec![self.verify(&instances[0], settings, None)];
        }
        let verify = |instance, settings| self.verify(instance, settings, None);
        let memory = settings.max_memory(largest);
        sweep::verify_all(instances, settings, memory, self.stop, verify)
    }

    fn verify<'i>(
        &self,
        instance: &'i Instance,
        settings: Settings,
        cluster: Option<&Cluster>,
    ) -> Outcome<'i> {
        // `--max-time` is for the whole command.
        let left = |limit: Duration| limit.saturating_sub(self.started.elapsed());
        let settings = Settings {
            max_time: settings.max_time.map(left),
            ..settings
        };
        let watch = |progress: Progress| {
            instance.interim.note(progress);
            if let Some(folder) = &self.trails {
                (instance.early_trails).note(folder, &instance.checker, progress);
            }
            self.progress.update(instance, progress);
        };
        match cluster {
            Some(cluster) => (instance.checker).lead(cluster, &settings, self.stop, &watch),
            None => (instance.checker).verify_watched(&settings, self.stop, &watch),
        }
    }

    fn must_stop(&self) -> bool {
        let is_late = |limit| self.started.elapsed() > limit;
        self.stop.load(Ordering::Relaxed) || self.arguments.search.max_time.is_some_and(is_late)
    }
}
