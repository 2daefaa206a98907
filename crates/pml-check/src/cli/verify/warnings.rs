//! `--allow` and `--deny`.

use crate::cli::terminal;
use pml_report::{Annotation, diagnostic_kind as kind};
use pml_source::{Diagnostic, Severity, Sources};
use std::collections::BTreeMap;
use std::path::Path;

const ALL: &str = "all";

const KINDS: [&str; 21] = [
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

#[derive(clap::Args)]
pub struct Kinds {
    /// Silence a kind of warning; repeatable
    #[arg(long, value_name = "KIND", value_parser = KINDS, value_delimiter = ',')]
    #[arg(hide_short_help = true)]
    allow: Vec<String>,

    /// Make a kind of warning exit with 1; repeatable
    #[arg(long, value_name = "KIND", value_parser = KINDS, value_delimiter = ',')]
    #[arg(hide_short_help = true)]
    deny: Vec<String>,
}

impl Kinds {
    pub fn policy(&self) -> Policy<'_> {
        Policy {
            allowed: self.allow.iter().map(String::as_str).collect(),
            denied: self.deny.iter().map(String::as_str).collect(),
        }
    }
}

/// A kind that is named wins over `all`, and otherwise denying wins over allowing.
pub struct Policy<'a> {
    allowed: Vec<&'a str>,
    denied: Vec<&'a str>,
}

impl<'a> Policy<'a> {
    pub fn allowing(mut self, kind: Option<&'a str>) -> Self {
        self.allowed.extend(kind);
        self
    }

    pub fn denies(&self, warning: &Diagnostic) -> bool {
        warning.severity != Severity::Error && self.denies_kind(kind(warning))
    }

    pub fn denies_kind(&self, kind: &str) -> bool {
        self.denied.contains(&kind) || self.denied.contains(&ALL) && !self.allowed.contains(&kind)
    }

    pub fn allows(&self, warning: &Diagnostic) -> bool {
        let is_named = self.allowed.contains(&kind(warning)) || self.allowed.contains(&ALL);
        is_named && warning.severity != Severity::Error && !self.denies(warning)
    }

    /// Those that are not allowed, in order.
    pub fn kept(&self, warnings: &[Diagnostic]) -> Vec<Diagnostic> {
        let kept = warnings.iter().filter(|warning| !self.allows(warning));
        kept.cloned().collect()
    }

    /// A denied warning is shown as an error.
    pub fn as_shown(&self, warning: &Diagnostic) -> Diagnostic {
        let mut shown = warning.clone();
        if self.denies(warning) {
            shown.severity = Severity::Error;
            shown.message += &format!(" (--deny {})", kind(warning));
        }
        shown
    }

    pub fn annotate(&self, diagnostic: &Diagnostic, sources: &Sources, model: &Path) -> Annotation {
        let mut annotation = Annotation::of_diagnostic(diagnostic, sources, model);
        annotation.is_error |= self.denies(diagnostic);
        annotation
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
            terminal::warn(&self.as_shown(warning), sources);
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
