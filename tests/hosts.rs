//! `--hosts` and `--rank`, with processes on loopback.

use crate::support::{Folder, Ran, repository, text, verdicts};
use std::net::TcpListener;
use std::process::Child;
use std::time::Duration;
use std::{fs, thread};

/// Each of three counters takes `N` values.
const COUNTERS: &str = "
    short count[3];
    active [3] proctype counter() {
        do :: count[_pid] = (count[_pid] + 1) % N od
    }";

trait Hosts {
    fn with_hosts(self, count: usize) -> Self;
    fn start(&self, line: &str, rank: usize) -> Process;
    fn run_ranks<const N: usize>(&self, line: &str) -> [Ran; N];
}

impl Hosts for Folder {
    fn with_hosts(self, count: usize) -> Self {
        let free = Vec::from_iter((0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
        let lines = (free.iter()).map(|it| format!("{}\r\n", it.local_addr().unwrap()));
        self.with("hosts", String::from_iter(lines))
    }

    fn start(&self, line: &str, rank: usize) -> Process {
        let mut command = self.command(&format!("{line} --hosts hosts --rank {rank}"));
        Process(Some(
            command.env("PML_CHECK_SECRET", "ours").spawn().unwrap(),
        ))
    }

    fn run_ranks<const N: usize>(&self, line: &str) -> [Ran; N] {
        let line = format!("{line} --join-time 60s");
        std::array::from_fn(|rank| self.start(&line, rank)).map(Process::finish)
    }
}

/// It is killed when it is dropped.
struct Process(Option<Child>);

impl Process {
    fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = (child.kill(), child.wait());
        }
    }
}

fn filter_lock(processes: usize) -> Folder {
    let model = fs::read_to_string(repository("tests/corpus/scaling/filter_lock.pml")).unwrap();
    Folder::with_model(&model).with_hosts(processes)
}

#[test]
fn three_processes_give_the_verdicts_and_counts_of_one() {
    let (folder, line) = (filter_lock(3), "m.pml -DN=3 --fair --no-reduce --json");
    let alone = folder.run(line).exits(0).json();
    let [first, second, third] = folder.run_ranks(line).map(|it| it.exits(0));
    let summary = |json: &serde_json::Value| {
        let checks = json["checks"].as_array().unwrap().iter();
        let counts = checks.map(|it| [it["states"].clone(), it["transitions"].clone()]);
        (
            verdicts(json),
            Vec::from_iter(counts),
            json["warnings"].clone(),
        )
    };
    assert_eq!(summary(&first.json()), summary(&alone));
    assert_eq!(second.logs("rank 1 held 3").stdout, "");
    assert_eq!(third.logs("rank 2 held 3").stdout, "");
}

#[test]
fn starvation_gets_a_trail_that_replays() {
    let folder = Folder::with_spec("lock2_idle.pml").with_hosts(2);
    let line = "lock2_idle.pml --ltl zero_not_starved --fair";
    let [first, _] = folder.run_ranks(line).map(|it| it.exits(1));
    first.prints("violated");
    let trails = Vec::from_iter(
        folder
            .names()
            .into_iter()
            .filter(|it| it.ends_with(".trail")),
    );
    assert_eq!(trails.len(), 1);
    (folder.run(&format!("replay lock2_idle.pml {}", trails[0]))).exits(0);
}

#[test]
fn a_process_that_never_starts_leaves_each_check_incomplete() {
    let ran = filter_lock(2).run("m.pml --hosts hosts --rank 0 --join-time 100ms --json");
    let json = ran.exits(3).json();
    for check in json["checks"].as_array().unwrap() {
        assert_eq!(text(&check["incomplete"]["reason"]), "cluster");
    }
}

#[test]
fn a_process_with_other_macros_or_options_is_refused_and_the_right_one_admitted() {
    let (folder, line) = (filter_lock(2), "m.pml --safety --join-time 60s");
    let first = folder.start(&format!("{line} -DN=2"), 0);
    let second = |more| folder.start(&format!("{line} {more}"), 1).finish();
    second("-DN=3").exits(2).logs("different models");
    second("-DN=2 --no-assert")
        .exits(2)
        .logs("different checks or options");
    second("-DN=2").exits(0);
    first.finish().exits(0).prints("holds");
}

#[test]
fn a_killed_process_leaves_the_search_incomplete_and_the_same_command_resumes_it() {
    let folder = Folder::with_model(COUNTERS).with_hosts(3);
    let line = "m.pml -DN=80 --safety --no-reduce --state-dir kept --checkpoint-every 1ms --json";
    let [first, second, third] = [0, 1, 2].map(|rank| folder.start(line, rank));
    let has_checkpoint = |rank| {
        let files = fs::read_dir(folder.path(&format!("kept/rank-{rank}")));
        (files.into_iter().flatten().flatten())
            .any(|it| it.file_name().to_string_lossy().ends_with("checkpoint"))
    };
    for _ in 0..30_000 {
        if (0..3).all(has_checkpoint) {
            break;
        }
        thread::sleep(Duration::from_millis(1));
    }
    drop(third);
    let json = first.finish().exits(3).json();
    assert_eq!(verdicts(&json), "safety incomplete");
    second.finish().exits(3).logs("rank 2");

    let [first, ..] = folder.run_ranks::<3>(&line.replace("1ms", "1h"));
    let json = first.logs("resuming").exits(0).json();
    assert_eq!(json["checks"][0]["states"], 80 * 80 * 80);
    assert!(!(0..3).any(has_checkpoint));
}

#[test]
fn what_a_cluster_cannot_do_is_refused_before_it_joins() {
    let folder = filter_lock(2).with("bad", "127.0.0.1:7000\nnode2\n");
    for (options, message) in [
        ("--rank 0 --fair=strong", "more than weak fairness"),
        ("--rank 0 --fair-to served", "more than weak fairness"),
        ("--rank 0 --bitstate", "bitstate"),
        ("--rank 1 --engine symbolic", "symbolic"),
        ("--rank 0 --all-violations", "all violations"),
        ("--rank 0 --profile", "profile"),
        ("--rank 0 --sweep N=2..3", "--sweep"),
        ("--rank 2", "no rank 2"),
        ("", "--rank"),
    ] {
        let ran = folder.run(&format!("m.pml --hosts hosts {options}"));
        ran.exits(2).logs(message);
    }
    let run = |hosts| {
        folder
            .run(&format!("m.pml --hosts {hosts} --rank 0"))
            .exits(2)
    };
    run("bad").logs("expected `host:port`").logs("bad:2:1");
    run("missing").logs("missing");
}
