//! `--allow` and `--deny`.

use crate::cli::terminal;
use pml_report::diagnostic_kind as kind;
use pml_source::{Diagnostic, Severity, Sources};
use std::collections::BTreeMap;

const ALL: &str = "all";

pub const KINDS: [&str; 21] = [
    "unreached",
    "never-executable",
    "truncation",
    "vacuous",
    "endless-atomic",
    "unused-define",
    "overridden-define",
    "preprocessor",
    "grouping",
    "chained-comparison",
    "assignment-guard",
    "initial-state",
    "remote-reference",
    "precedence",
    "label-placement",
    "else-with-channel",
    "process-count",
    "ignored",
    "never-matches",
    "unknown-event",
    ALL,
];

/// More would push the verdicts off the screen.
const SHOWN_OF_A_KIND: usize = 10;

/// A kind that is named wins over `all`, and otherwise denying wins over allowing.
pub struct Policy<'a> {
    allowed: Vec<&'a str>,
    denied: Vec<&'a str>,
}

impl<'a> Policy<'a> {
    pub fn new(allowed: Vec<&'a str>, denied: Vec<&'a str>) -> Self {
        Self { allowed, denied }
    }

    pub fn denies(&self, warning: &Diagnostic) -> bool {
        let kind = kind(warning);
        self.denied.contains(&kind) || self.denied.contains(&ALL) && !self.allowed.contains(&kind)
    }

    fn allows(&self, warning: &Diagnostic) -> bool {
        let is_named = self.allowed.contains(&kind(warning)) || self.allowed.contains(&ALL);
        is_named && !self.denies(warning)
    }

    /// Those that are not allowed, in order.
    pub fn kept(&self, warnings: &[Diagnostic]) -> Vec<Diagnostic> {
        let kept = warnings.iter().filter(|warning| !self.allows(warning));
        kept.cloned().collect()
    }

    pub fn show(&self, warnings: &[Diagnostic], sources: &Sources) {
        self.show_each(warnings.iter().map(|warning| (warning, sources)));
    }

    pub fn show_each<'w>(&self, warnings: impl Iterator<Item = (&'w Diagnostic, &'w Sources)>) {
        let mut counts = BTreeMap::<_, usize>::new();
        for (warning, sources) in warnings {
            let count = counts.entry(kind(warning)).or_default();
            *count += 1;
            if *count > SHOWN_OF_A_KIND {
                continue;
            }
            let mut shown = warning.clone();
            if self.denies(warning) {
                shown.severity = Severity::Error;
                shown.message += &format!(" (--deny {})", kind(warning));
            }
            terminal::warn(&shown, sources);
        }
        for (kind, count) in counts
            .into_iter()
            .filter(|&(_, count)| count > SHOWN_OF_A_KIND)
        {
            let message = format!(
                "{} more of this kind, which `--json` lists",
                count - SHOWN_OF_A_KIND
            );
            terminal::warn(&Diagnostic::warning(kind, message), &Sources::default());
        }
    }
}
