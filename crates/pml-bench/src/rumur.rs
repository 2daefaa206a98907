//! Rumur, on the Murphi model that lies beside a row's, with the same `N`.

use crate::contenders::{Answer, Peer};
use crate::{Fallible, measure::measure, table::Row};
use std::path::Path;
use std::process::Command;

/// A compiled verifier, which uses symmetry and two threads.
pub struct Rumur<'a> {
    folder: &'a Path,
}

impl<'a> Rumur<'a> {
    pub fn build(row: &Row, folder: &'a Path) -> Fallible<Self> {
        let size = row.arguments.iter().find_map(|it| it.strip_prefix("-DN="));
        let text = std::fs::read_to_string(row.model.with_extension("m"))?;
        let sized = with_size(&text, size.ok_or("the row has no -DN")?);
        std::fs::write(
            folder.join("model.m"),
            sized.ok_or("the Murphi model has no `const N:`")?,
        )?;
        for line in [
            "rumur --threads 2 --deadlock-detection off --symmetry-reduction heuristic --output v.c model.m",
            "gcc -O3 -march=native -mcx16 -o v v.c -lpthread -latomic",
        ] {
            let mut words = line.split(' ');
            let ran = measure(
                Command::new(words.next().unwrap_or_default()).args(words),
                folder,
            )?;
            if ran.status != Some(0) {
                return Err(ran.failure("Rumur's verifier was not built"));
            }
        }
        Ok(Self { folder })
    }
}

impl Peer for Rumur<'_> {
    fn search(&self) -> Fallible<Answer> {
        let ran = measure(&Command::new("./v"), self.folder)?;
        Ok(Answer {
            violated: !ran.stdout.contains("No error found"),
            states: states(&ran.stdout).ok_or_else(|| ran.failure("Rumur gave no verdict"))?,
            seconds: ran.seconds,
            megabytes: ran.megabytes,
        })
    }
}

fn with_size(text: &str, size: &str) -> Option<String> {
    let (before, rest) = text.split_once("const N:")?;
    Some(format!(
        "{before}const N: {size};{}",
        rest.split_once(';')?.1
    ))
}

fn states(report: &str) -> Option<u64> {
    let (_, summary) = report.split_once("State Space Explored:")?;
    summary.split_whitespace().next()?.parse().ok()
}

#[test]
fn the_size_is_set_and_the_count_is_read() {
    let sized = with_size("-- Set N.\nconst N: 3;\ntype T: 0 .. N;", "6");
    assert_eq!(sized.unwrap(), "-- Set N.\nconst N: 6;\ntype T: 0 .. N;");
    let report = "\t10000 states explored in 1s\nState Space Explored:\n\n\t56161 states, 9 rules fired in 2s.\n";
    assert_eq!(states(report), Some(56_161));
}
