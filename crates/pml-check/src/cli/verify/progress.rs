//! How a long search is doing: a live line on a terminal, and a line a minute in a log.

use super::sweep::label;
use crate::cli::model::Define;
use bytesize::ByteSize;
use pml_check::{Check, Model, Statistics};
use pml_source::printable;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const LIVE_PERIOD: Duration = Duration::from_millis(500);
const LOG_PERIOD: Duration = Duration::from_secs(60);
/// A live line that wrapped could not be written over.
const LIVE_WIDTH: usize = 79;

/// Dropping it clears the live line.
pub struct Progress {
    is_live: bool,
    started: Instant,
    shown: Mutex<Option<Instant>>,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            is_live: io::stderr().is_terminal(),
            started: Instant::now(),
            shown: Mutex::new(None),
        }
    }

    /// Gives the `progress` of one verification. `swept` tells it from the others of a sweep.
    pub fn watch<'a>(
        &'a self,
        swept: &'a [Define],
        model: &'a Model,
    ) -> impl Fn(&[Check], &Statistics) + Sync + 'a {
        let search = Mutex::new(Search::new());
        move |checks, so_far| {
            let rate = search.lock().map_or(0.0, |mut search| search.rate(so_far));
            if self.is_due() {
                let names: Vec<_> = checks.iter().map(|check| check.name(model)).collect();
                let what = format!("{} {}", label(swept), names.join(", "));
                self.show(&line(self.started.elapsed(), so_far, rate, what.trim()));
            }
        }
    }

    fn is_due(&self) -> bool {
        let period = if self.is_live {
            LIVE_PERIOD
        } else {
            LOG_PERIOD
        };
        self.shown.lock().is_ok_and(|mut shown| {
            let is_due = shown.unwrap_or(self.started).elapsed() >= period;
            if is_due {
                *shown = Some(Instant::now());
            }
            is_due
        })
    }

    fn show(&self, line: &str) {
        let line = printable(line).replace(['\n', '\t'], " ");
        let text = if self.is_live {
            format!("\r{line:LIVE_WIDTH$.LIVE_WIDTH$}\r")
        } else {
            line + "\n"
        };
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_live && self.shown.get_mut().is_ok_and(|shown| shown.is_some()) {
            self.show("");
        }
    }
}

/// The search under way: a verification makes several, one after another.
struct Search {
    started: Instant,
    updated: Instant,
    states: u64,
}

impl Search {
    fn new() -> Self {
        Self {
            started: Instant::now(),
            updated: Instant::now(),
            states: 0,
        }
    }

    /// States a second.
    fn rate(&mut self, so_far: &Statistics) -> f64 {
        if so_far.states < self.states {
            self.started = self.updated;
        }
        (self.updated, self.states) = (Instant::now(), so_far.states);
        so_far.states as f64 / self.started.elapsed().as_secs_f64()
    }
}

fn line(elapsed: Duration, so_far: &Statistics, rate: f64, what: &str) -> String {
    format!(
        "[{}] {} states, {}/s, depth {}, {}: {what}",
        humantime::format_duration(Duration::from_secs(elapsed.as_secs())),
        rounded(so_far.states as f64),
        rounded(rate),
        so_far.depth,
        ByteSize(so_far.bytes as u64),
    )
}

fn rounded(count: f64) -> String {
    match count {
        1e9.. => format!("{:.2}G", count / 1e9),
        1e6.. => format!("{:.1}M", count / 1e6),
        1e4.. => format!("{:.0}k", count / 1e3),
        _ => format!("{count:.0}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_states_rate_depth_and_memory() {
        let so_far = Statistics {
            states: 12_345_678,
            transitions: 0,
            depth: 91,
            bytes: 3 << 29,
        };
        assert_eq!(
            line(Duration::from_millis(61_500), &so_far, 200_700.0, "safety"),
            "[1m 1s] 12.3M states, 201k/s, depth 91, 1.5 GiB: safety"
        );
    }
}
