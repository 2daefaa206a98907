//! Times pml-check beside SPIN, or Rumur, on the rows of a table, and prints the ratios as Markdown.

mod contenders;
mod measure;
mod rumur;
mod summary;
mod table;

use clap::Parser;
use contenders::{Answer, Peer, Spin};
use rumur::Rumur;
use std::env::{consts::EXE_SUFFIX, current_exe};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use summary::Race;
use table::Row;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const OWN_TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models.tsv");

/// Times pml-check beside SPIN. Needs spin, gcc and GNU time.
///
/// pml-check is timed as a whole process. SPIN's verifier is compiled with -O2 and sized for the
/// model, and only its search is timed. In the suites `small` and `bugs`, where building it is most
/// of the wait, it is compiled with -O0 and timed from file to verdict. With --bitstate, pml-check
/// gets the memory that pan took, and speeds are states a second.
///
/// The suite `rumur` needs rumur, and times its verifier in place of SPIN's.
///
/// Exits with 1 if a verdict or an unreduced state count differs.
#[derive(Parser)]
struct Arguments {
    /// Tab-separated columns: suite, model, arguments, w (pan's -w) and depth (pan's -m)
    #[arg(default_value = OWN_TABLE)]
    table: PathBuf,
    /// Only this suite
    #[arg(long)]
    suite: Option<String>,
    /// Only the models whose path contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Take the median of this many runs
    #[arg(long, default_value = "3")]
    runs: NonZero<usize>,
    /// The pml-check to time [default: the one beside this program]
    #[arg(long)]
    program: Option<PathBuf>,
}

impl Arguments {
    fn selects(&self, row: &Row) -> bool {
        self.suite.as_ref().is_none_or(|suite| *suite == row.suite)
            && self.only.as_ref().is_none_or(|it| row.name.contains(it))
    }
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Whether all answers agree.
fn run(arguments: &Arguments) -> Fallible<bool> {
    let program = match &arguments.program {
        Some(program) => std::path::absolute(program)?,
        None => current_exe()?.with_file_name(format!("pml-check{EXE_SUFFIX}")),
    };
    let mut rows = table::read(&arguments.table)?;
    rows.retain(|row| arguments.selects(row));
    if rows.is_empty() {
        return Err("no row of the table is selected".into());
    }

    println!("{}", summary::HEADING);
    let mut races = Vec::new();
    for row in rows {
        let (peer, ours) = race(&row, &program, arguments.runs)
            .map_err(|error| format!("{}: {error}", row.name))?;
        let race = Race { row, peer, ours };
        println!("{race}");
        races.push(race);
    }
    print!("\n{}", summary::means(&races));
    Ok(races.iter().all(Race::agrees))
}

/// The two take turns, so that a change in the machine's load falls on both.
fn race(row: &Row, program: &Path, runs: NonZero<usize>) -> Fallible<(Answer, Answer)> {
    let folder = tempfile::tempdir()?;
    let peer: Box<dyn Peer> = match &row.suite[..] {
        "rumur" => Box::new(Rumur::build(row, folder.path())?),
        _ => Box::new(Spin::build(row, folder.path())?),
    };
    let (mut theirs, mut ours) = (Vec::new(), Vec::new());
    for _ in 0..runs.get() {
        let answer = peer.search()?;
        theirs.push(answer);
        ours.push(contenders::pml_check(program, row, answer, folder.path())?);
    }
    Ok((median(theirs), median(ours)))
}

fn median(mut answers: Vec<Answer>) -> Answer {
    answers.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    answers[answers.len() / 2]
}
