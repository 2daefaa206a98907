//! Putting one row's question to each checker.

use crate::{Fallible, measure::measure, table::Row};
use serde_json::Value;
use std::path::Path;
use std::process::Command;

const FILE_TO_VERDICT: [&str; 2] = ["small", "bugs"];

#[derive(Clone, Copy)]
pub struct Answer {
    pub violated: bool,
    pub states: u64,
    pub seconds: f64,
    pub megabytes: f64,
}

/// A bitstate search gets the memory that `peer` took.
pub fn pml_check(program: &Path, row: &Row, peer: Answer, folder: &Path) -> Fallible<Answer> {
    let mut command = Command::new(program);
    command.arg(&row.model).args(&row.arguments).arg("--json");
    if row.is_bitstate() {
        command.arg(format!("--max-memory={:.0}K", peer.megabytes * 1024.0));
    }
    let ran = measure(&command, folder)?;
    let json = serde_json::from_str::<Value>(&ran.stdout).unwrap_or_default();
    match (ran.status, json["checks"][0]["states"].as_u64()) {
        (Some(status), Some(states)) if status < 2 || status == 3 && row.is_bitstate() => {
            Ok(Answer {
                violated: status == 1,
                states,
                seconds: ran.seconds,
                megabytes: ran.megabytes,
            })
        }
        _ => Err(ran.failure("pml-check gave no verdict")),
    }
}

/// Another checker, ready to search.
pub trait Peer {
    fn search(&self) -> Fallible<Answer>;
}

/// A compiled verifier.
pub struct Spin<'a> {
    pan: Command,
    folder: &'a Path,
    /// The seconds of building that count towards each answer.
    charged: f64,
    is_lossy: bool,
}

impl<'a> Spin<'a> {
    pub fn build(row: &Row, folder: &'a Path) -> Fallible<Self> {
        let is_charged = FILE_TO_VERDICT.contains(&row.suite.as_str());
        let [mut spin, mut gcc, mut pan] = ["spin", "gcc", "./pan"].map(Command::new);
        spin.args(row.arguments.iter().filter(|it| it.starts_with("-D")));
        gcc.args(["pan.c", "-o", "pan", "-w", "-DVECTORSZ=2048"])
            .arg(if is_charged { "-O0" } else { "-O2" });
        pan.args([format!("-w{}", row.hash_bits), format!("-m{}", row.depth)])
            .arg("-n");
        if row.has("--no-reduce") {
            spin.args(["-o1", "-o2", "-o3"]);
            gcc.arg("-DNOREDUCE");
        }
        if row.is_bitstate() {
            gcc.arg("-DBITSTATE");
        }
        if row.has("--no-deadlock") {
            pan.arg("-E");
        }
        match row.formula() {
            Some(name) => pan.args(["-a", "-N", name]),
            None => gcc.args(["-DSAFETY", "-DNOCLAIM"]),
        };
        if row.has("--fair") {
            gcc.arg("-DNFAIR=6");
            pan.arg("-f");
        } else {
            gcc.arg("-DNOFAIR");
        }
        spin.arg("-a").arg(&row.model);

        let mut seconds = 0.0;
        for step in [spin, gcc] {
            let ran = measure(&step, folder)?;
            if ran.status != Some(0) {
                return Err(ran.failure("SPIN's verifier was not built"));
            }
            seconds += ran.seconds;
        }
        Ok(Self {
            pan,
            folder,
            charged: if is_charged { seconds } else { 0.0 },
            is_lossy: row.is_bitstate(),
        })
    }
}

impl Peer for Spin<'_> {
    fn search(&self) -> Fallible<Answer> {
        let ran = measure(&self.pan, self.folder)?;
        let (violated, states) = verdict(&ran.stdout, self.is_lossy)
            .ok_or_else(|| ran.failure("pan gave no verdict"))?;
        Ok(Answer {
            violated,
            states,
            seconds: self.charged + ran.seconds,
            megabytes: ran.megabytes,
        })
    }
}

/// Whether pan found an error, and its stored states. None if an exhaustive search ran into a limit.
fn verdict(report: &str, is_lossy: bool) -> Option<(bool, u64)> {
    let (_, after) = report.split_once("errors: ")?;
    let (before, _) = report.split_once(" states, stored")?;
    let violated = after.split_whitespace().next()? != "0";
    // A large count is printed with an exponent.
    let states: f64 = before.split_whitespace().next_back()?.parse().ok()?;
    let is_cut_short = report.contains("too small") || report.contains("out of memory");
    (is_lossy || !is_cut_short).then_some((violated, states as u64))
}

#[test]
fn a_search_that_pan_cut_short_has_no_verdict() {
    let report = "State-vector 28 byte, depth reached 9, errors: 0\n 1.25e+08 states, stored\n";
    assert_eq!(verdict(report, false), Some((false, 125_000_000)));
    let failed = report.replace("errors: 0", "errors: 1");
    assert_eq!(verdict(&failed, false), Some((true, 125_000_000)));
    let shallow = format!("error: max search depth too small\n{report}");
    assert_eq!(verdict(&shallow, false), None);
    assert_eq!(verdict(&shallow, true), Some((false, 125_000_000)));
}
