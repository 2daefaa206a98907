//! The fixed words that trails and JSON share.

use pml_engine::{CheckResult, Engine, Fairness, Kind, Verdict};

/// A value that files name by one word.
pub trait Word: Copy + 'static {
    const ALL: &[Self];

    fn word(self) -> &'static str;

    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|each| each.word() == word)
    }
}

macro_rules! words {
    ($type:ident { $($variant:ident => $word:literal,)* }) => {
        impl Word for $type {
            const ALL: &[Self] = &[$($type::$variant),*];

            fn word(self) -> &'static str {
                match self {
                    $($type::$variant => $word,)*
                }
            }
        }
    };
}

words!(Fairness {
    None => "none",
    Weak => "weak",
    Strong => "strong",
Statements => "statements",
});

words!(Engine {
    Auto => "auto",
    Explicit => "explicit",
    Symbolic => "symbolic",
});

words!(Kind {
    Assertion => "assertion",
    Deadlock => "deadlock",
    RuntimeError => "runtime-error",
    Invariant => "invariant",
    Reached => "reached",
    Ltl => "ltl",
    Never => "never",
    Acceptance => "acceptance",
    NonProgress => "non-progress",
    Trace => "trace",
    Monitor => "monitor",
    Run => "run",
});

pub fn verdict_word(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Holds => "holds",
        Verdict::Violated => "violated",
        Verdict::Incomplete(_) => "incomplete",
    }
}

/// The engine that decided it.
pub fn engine_word(result: &CheckResult) -> &'static str {
    match result.statistics.techniques {
        it if it.bitstate => "bitstate",
        it if it.symbolic => Engine::Symbolic.word(),
        _ => Engine::Explicit.word(),
    }
}

/// The kind of a violation. A `--reach` that fails has no counterexample to take it from.
pub fn violation_word(result: &CheckResult) -> &'static str {
    let first = result.counterexamples.first();
    first.map_or("unreachable", |first| first.kind.word())
}
