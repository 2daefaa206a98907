//! The language, held to tables of answers: SPIN's, or reasoned ones where SPIN is wrong.
//!
//! Each row runs with and without reduction, interpreted and compiled. Each of its trails is
//! written, read back and replayed, and a row with a count must store just that many states.
//!
//! A row that does not hold ends with its cause: the kind of each violation, as `--json` words it
//! and with commas between, or a part of the message of the first error.

use crate::support::{Folder, repository};
use pml_check::{Error, Execution, Fairness, Replay, Request, Settings, Threads, Verdict};
use pml_report::violation_word;
use std::path::Path;
use std::{fs, panic};

struct Row<'a> {
    model: &'a Path,
    arguments: &'a str,
    verdict: &'a str,
    states: Option<u64>,
    cause: &'a str,
}

impl Row<'_> {
    fn request(&self) -> (Request, Settings) {
        let mut request = Request::new(self.model);
        let mut settings = Settings {
            threads: Some(Threads::UpTo(1)),
            max_memory: Some(1 << 30),
            ..Settings::default()
        };
        let mut words = self.arguments.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "--safety" => request = request.safety(),
                "--ltl" => request = request.ltl(words.next().unwrap()),
                "--never" => request = request.never(None),
                "--accept" => request = request.accept(),
                "--progress" => request = request.progress(),
                "--fair" => settings.fairness = Fairness::Weak,
                "--fair=strong" => settings.fairness = Fairness::Strong,
                "--no-deadlock" => settings.deadlocks = false,
                _ => {
                    let (name, value) = word.strip_prefix("-D").unwrap().split_once('=').unwrap();
                    request = request.define(name, value);
                }
            }
        }
        (request, settings)
    }

    fn check(&self, reduce: bool, execution: Execution, scratch: &Folder) -> Result<(), String> {
        let (request, settings) = self.request();
        if self.cause.is_empty() != (self.verdict == "holds") {
            return Err("a row has a cause just if it does not hold".to_owned());
        }
        let is_cause = |error: &Error| error.diagnostics[0].message.contains(self.cause);
        let checker = match request.load() {
            Ok(checker) => checker,
            Err(error) if self.verdict == "rejected" && is_cause(&error) => return Ok(()),
            Err(error) => return Err(error.to_string()),
        };
        let outcome = checker.verify(&Settings {
            reduce,
            execution,
            ..settings
        });
        let results = &outcome.results;
        let violated = results.iter().filter(|it| it.verdict == Verdict::Violated);
        let kinds: Vec<_> = violated.map(violation_word).collect();
        let is_right = match self.verdict {
            "holds" => outcome.holds(),
            "violated" => kinds.join(",") == self.cause,
            _ => false,
        };
        if !is_right {
            let Self { verdict, cause, .. } = self;
            return Err(format!("expected {verdict} {cause}, but:\n{outcome}"));
        }
        let stored = results[0].statistics.states;
        if let Some(states) = self.states.filter(|&states| !reduce && states != stored) {
            return Err(format!("expected {states} states, but stored {stored}"));
        }
        for found in results.iter().flat_map(|result| &result.counterexamples) {
            let mut trail = Vec::new();
            checker.write_trail(&mut trail, found, false).unwrap();
            scratch.write("trail", trail);
            let replay = Replay::open(self.model, scratch.path("trail"))
                .map_err(|error| error.to_string())?;
            if replay.counterexample != *found {
                return Err("the trail reads back as another counterexample".to_owned());
            }
            replay.explain();
        }
        Ok(())
    }
}

fn check_table(models: &str, table: &str, reduce: bool, execution: Execution) {
    let table = fs::read_to_string(repository(table)).unwrap();
    let rows: Vec<Vec<_>> = (table.lines().skip(1))
        .map(|line| line.split('\t').collect())
        .collect();
    assert!(!rows.is_empty());
    let scratch = Folder::new();
    let failures = rows.iter().filter_map(|fields| {
        let row = Row {
            model: &repository(models).join(fields[0]),
            arguments: fields[1],
            verdict: fields[2],
            states: (!fields[3].is_empty()).then(|| fields[3].parse().unwrap()),
            cause: fields.get(4).unwrap_or(&""),
        };
        let checked = panic::catch_unwind(|| row.check(reduce, execution, &scratch));
        let failure = checked.unwrap_or(Err("panicked".to_owned())).err()?;
        Some(format!("{} {}: {failure}", fields[0], fields[1]))
    });
    let failures: Vec<_> = failures.collect();
    assert!(
        failures.is_empty(),
        "{} rows fail:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

macro_rules! tables {
    ($($name:ident: $models:literal, $table:literal;)*) => {$(
        mod $name {
            use super::{Execution, check_table};

            #[test]
            fn reduced_and_compiled() {
                check_table($models, $table, true, Execution::Compiled);
            }

            #[test]
            fn reduced_and_interpreted() {
                check_table($models, $table, true, Execution::Interpreted);
            }

            #[test]
            fn whole_and_compiled() {
                check_table($models, $table, false, Execution::Compiled);
            }

            #[test]
            fn whole_and_interpreted() {
                check_table($models, $table, false, Execution::Interpreted);
            }
        }
    )*};
}

tables! {
    specs: "specs", "tests/corpus/specs.tsv";
    probes: "tests/corpus/probes", "tests/corpus/probes/expected.tsv";
    traps: "tests/corpus/traps", "tests/corpus/traps/expected.tsv";
    generated: "tests/corpus/generated", "tests/corpus/generated/expected.tsv";
    refusals: "tests/corpus/refusals", "tests/corpus/refusals/expected.tsv";
    silent: "tests/corpus/silent", "tests/corpus/silent/expected.tsv";
    reports: "tests/corpus/reports", "tests/corpus/reports/expected.tsv";
    almost_symmetric: "tests/corpus/almost-symmetric", "tests/corpus/almost-symmetric/expected.tsv";
    scaling: "tests/corpus/scaling", "tests/corpus/scaling/expected.tsv";
}
