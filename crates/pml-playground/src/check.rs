//! A verification, which reports as it goes what to show if it never returns.

use crate::Host;
use crate::project::Project;
use pml_check::{Checker, Error, Interim, Outcome, Progress, Settings, Shortfall, Threads};
use pml_report::verdict_word;
use serde_json::{Value, json};
use std::io;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(200);
/// A report with a long trace is dear, so the search gets this many times as long as the last one took.
const SEARCH_PER_REPORT: u32 = 20;

pub fn check(project: &Project, megabytes: usize, host: Host) -> Result<Value, Error> {
    let checker = project.request_with_check()?.load()?;
    let settings = Settings {
        threads: Some(Threads::UpTo(1)),
        max_memory: Some(megabytes.saturating_mul(1 << 20)),
        clock: host.clock,
        ..project.assumptions()?
    };
    let reporter = Reporter {
        checker: &checker,
        settings: &settings,
        host,
        interim: Interim::new(&checker),
        due: Mutex::new(host.clock.now() + PERIOD),
    };
    let never = AtomicBool::new(false);
    let outcome = checker.verify_watched(&settings, &never, &|progress| reporter.note(progress));
    outcome
        .bad_input()
        .map_or_else(|| Ok(report(&outcome)), Err)
}

struct Reporter<'a> {
    checker: &'a Checker,
    settings: &'a Settings,
    host: Host<'a>,
    interim: Interim,
    due: Mutex<Duration>,
}

impl Reporter<'_> {
    fn note(&self, progress: Progress) {
        self.interim.note(progress);
        let Progress::Searching {
            checks, statistics, ..
        } = progress
        else {
            return;
        };
        let mut due = self.due.lock().expect("a panic ends the verification");
        let began = self.host.clock.now();
        if began < *due {
            return;
        }
        let ended_by = |why| report(&self.checker.outcome(self.interim.copy(&why), self.settings));
        let names = checks.iter().map(|check| check.name(self.checker.model()));
        (self.host.send)(json!({ "progress": {
            "checks": Vec::from_iter(names),
            "states": statistics.states,
            "bytes": statistics.bytes,
            "stopped": ended_by(Shortfall::Stopped),
            "memory": ended_by(Shortfall::OutOfMemory),
        }}));
        let ended = self.host.clock.now();
        *due = ended + PERIOD.max((ended - began) * SEARCH_PER_REPORT);
    }
}

fn report(outcome: &Outcome) -> Value {
    let checks = outcome.results.iter().map(|result| {
        json!({
            "name": result.check.name(outcome.checker.model()),
            "verdict": verdict_word(&result.verdict),
            "states": result.states().to_string(),
        })
    });
    json!({ "checks": Value::from_iter(checks), "page": page(|out| outcome.write_html(out)) })
}

pub fn page(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut page = Vec::new();
    write(&mut page).expect("a vector takes every write");
    String::from_utf8(page).expect("a page is text")
}
