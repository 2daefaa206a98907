//! The results, as Markdown tables.

use crate::{contenders::Answer, table::Row};
use std::fmt;

pub const HEADING: &str = "\
| Suite | Model | Arguments | Their states | s | MB | Our states | s | MB | Speed-up |
|---|---|---|--:|--:|--:|--:|--:|--:|--:|";

pub struct Race {
    pub row: Row,
    pub peer: Answer,
    pub ours: Answer,
}

impl Race {
    /// Only a complete, unreduced safety search has a count that both must reach.
    pub fn agrees(&self) -> bool {
        let same_states = self.row.has("--no-reduce")
            && self.row.formula().is_none()
            && !self.row.is_bitstate()
            && !self.peer.violated;
        self.peer.violated == self.ours.violated
            && (!same_states || self.peer.states == self.ours.states)
    }

    fn speed_up(&self) -> f64 {
        let more_states = self.ours.states as f64 / self.peer.states as f64;
        let more_work = if self.row.is_bitstate() {
            more_states
        } else {
            1.0
        };
        more_work * self.peer.seconds / self.ours.seconds
    }

    fn memory_ratio(&self) -> f64 {
        self.peer.megabytes / self.ours.megabytes
    }
}

impl fmt::Display for Race {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Row { suite, model, .. } = &self.row;
        let model = model.file_name().unwrap_or_default().display();
        let arguments = self.row.arguments.join(" ");
        write!(out, "| {suite} | {model} | `{arguments}` |")?;
        for it in [self.peer, self.ours] {
            let (states, seconds, megabytes) = (it.states, it.seconds, it.megabytes);
            write!(out, " {states} | {seconds:.3} | {megabytes:.0} |")?;
        }
        if self.agrees() {
            write!(out, " {:.1}x |", self.speed_up())
        } else {
            write!(out, " **answers differ** |")
        }
    }
}

/// A line for each stretch of rows from one suite.
pub fn means(races: &[Race]) -> String {
    let mut table = "\
| Suite | Models | Speed-up, geometric mean | Worst | Their memory over ours, geometric mean |
|---|--:|--:|--:|--:|
"
    .to_owned();
    for suite in races.chunk_by(|a, b| a.row.suite == b.row.suite) {
        let (name, count) = (&suite[0].row.suite, suite.len());
        let mean = |ratio: fn(&Race) -> f64| {
            let logarithms = suite.iter().map(|race| ratio(race).ln());
            (logarithms.sum::<f64>() / count as f64).exp()
        };
        let (speed, memory) = (mean(Race::speed_up), mean(Race::memory_ratio));
        let worst = suite.iter().map(Race::speed_up).fold(f64::MAX, f64::min);
        table += &format!("| {name} | {count} | {speed:.1}x | {worst:.1}x | {memory:.1}x |\n");
    }
    table
}
