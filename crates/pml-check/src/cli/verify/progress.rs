//! How a long search is doing: a live line on a terminal, and a line a minute in a log.

use super::instance::{Instance, label};
use crate::cli::watchdog::lock;
use bytesize::ByteSize;
use pml_check::{Progress, Statistics};
use pml_source::printable;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const LIVE_PERIOD: Duration = Duration::from_millis(500);
const LOG_PERIOD: Duration = Duration::from_secs(60);
/// A live line that wrapped could not be written over.
const LIVE_WIDTH: usize = 79;

pub struct ProgressLine {
    is_live: bool,
    started: Instant,
    shown: Mutex<Option<Instant>>,
}

impl ProgressLine {
    pub fn new() -> Self {
        Self {
            is_live: io::stderr().is_terminal(),
            started: Instant::now(),
            shown: Mutex::new(None),
        }
    }

    pub fn update(&self, instance: &Instance, progress: Progress) {
        if let Progress::Searching {
            checks,
            statistics,
            time,
            ..
        } = progress
            && self.is_due()
        {
            let model = instance.checker.model();
            let names: Vec<_> = checks.iter().map(|check| check.name(model)).collect();
            let what = format!("{} {}", label(&instance.swept), names.join(", "));
            let rate = statistics.states as f64 / time.as_secs_f64();
            self.show(&line(
                self.started.elapsed(),
                &statistics,
                rate,
                what.trim(),
            ));
        }
    }

    /// Wipes the live line, if there is one.
    pub fn clear(&self) {
        if self.is_live && lock(&self.shown).is_some() {
            self.show("");
        }
    }

    fn is_due(&self) -> bool {
        let period = if self.is_live {
            LIVE_PERIOD
        } else {
            LOG_PERIOD
        };
        let mut shown = lock(&self.shown);
        let is_due = shown.unwrap_or(self.started).elapsed() >= period;
        if is_due {
            *shown = Some(Instant::now());
        }
        is_due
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

fn line(elapsed: Duration, so_far: &Statistics, rate: f64, what: &str) -> String {
    let pace = match so_far.techniques.symbolic {
        true => "symbolic".to_owned(),
        false => format!("{}/s, depth {}", rounded(rate), so_far.depth),
    };
    format!(
        "[{}] {} states, {pace}, {}: {what}",
        humantime::format_duration(Duration::from_secs(elapsed.as_secs())),
        rounded(so_far.states as f64),
        ByteSize(so_far.bytes as u64),
    )
}

fn rounded(count: f64) -> String {
    match count {
        // The count goes no higher.
        1.8e19.. => "over 1.8e19".to_owned(),
        1e12.. => format!("{count:.1e}"),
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
            ..Statistics::default()
        };
        assert_eq!(
            line(Duration::from_millis(61_500), &so_far, 200_700.0, "safety"),
            "[1m 1s] 12.3M states, 201k/s, depth 91, 1.5 GiB: safety"
        );
    }
}
