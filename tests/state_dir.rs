//! `--state-dir`: whatever ends a search, the same command resumes it.

use crate::support::{Folder, verdicts};
use serde_json::Value;
use std::process::Child;
use std::time::Duration;
use std::{fs, thread};

/// The first statement and the truncation are met only early, and `far` only in the last level.
const MODEL: &str = "
    byte n[3], small;
    init { small = n[0] + 300; atomic { run count(0); run count(1); run count(2) } }
    proctype count(byte i) {
    end: do
        :: d_step { n[i] < 24 && n[(i + 1) % 3] < 99 -> n[i]++ }
        :: d_step { n[i] > 2 -> n[i] = n[i] - 3 }
        :: n[i] > 24 -> small = 0
        od
    }
    ltl far { [] (n[0] + n[1] + n[2] < 72) }
    ltl steady { [] (small == 44 -> X (small == 44)) }
";

const PLAIN: &str = "m.pml --no-reduce --json";
const KEPT: &str = "m.pml --no-reduce --json --state-dir kept";

fn files(folder: &Folder, ending: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path("kept")).into_iter().flatten();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = names.filter(|name| name.ends_with(ending));
    let mut paths = Vec::from_iter(names.map(|name| format!("kept/{name}")));
    paths.sort();
    paths
}

fn checkpoints(folder: &Folder) -> Vec<Option<Vec<u8>>> {
    let paths = files(folder, ".checkpoint").into_iter();
    paths
        .map(|path| fs::read(folder.path(&path)).ok())
        .collect()
}

/// Returns once it has written a checkpoint, or has ended.
fn start(folder: &Folder, line: &str) -> Child {
    let before = checkpoints(folder);
    let mut child = folder.command(line).spawn().unwrap();
    while checkpoints(folder) == before && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[track_caller]
fn assert_same(expected: &Value, found: &Value) {
    assert_eq!(verdicts(found), "safety holds, far violated, steady holds");
    assert_eq!(expected["warnings"], found["warnings"]);
    for check in [0, 2] {
        for count in ["states", "transitions", "depth"] {
            assert_eq!(
                expected["checks"][check][count],
                found["checks"][check][count]
            );
        }
    }
    let steps = |json: &Value| json["checks"][1]["violation"]["steps"].as_u64().unwrap();
    assert_eq!(steps(expected), steps(found));
}

#[test]
fn a_search_that_is_killed_resumes_to_the_same_result() {
    let folder = Folder::with_model(MODEL).with("kept/notes.txt", "mine");
    let expected = folder.run(&format!("{PLAIN} --no-trail")).exits(1).json();
    assert_eq!(
        expected["warnings"].as_array().unwrap().len(),
        2,
        "{expected:#}"
    );
    for round in 0..8 {
        let threads = 1 + round % 2;
        let child = start(
            &folder,
            &format!("{KEPT} --checkpoint-every 0s --threads {threads}"),
        );
        thread::sleep(Duration::from_millis(round * 7));
        kill(child);
    }
    kill(start(&folder, &format!("{KEPT} --checkpoint-every 0s")));
    let found = folder.run(KEPT).exits(1).logs("resuming").json();
    assert_same(&expected, &found);
    assert!(found["checks"][0]["disk_bytes"].as_u64().unwrap() > 0);
    folder.run("replay m.pml").exits(0);
    assert_eq!(
        files(&folder, ""),
        ["kept/notes.txt", "kept/pml-check.lock"]
    );
}

const ENDLESS: &str = "int a, b; active proctype p() { do :: a++ :: b = b + a od }";

#[test]
fn a_limit_takes_a_checkpoint() {
    let folder = Folder::with_model(ENDLESS);
    let states = |limit: &str| {
        let ran = folder.run(&format!("{KEPT} --max-time {limit}")).exits(3);
        let json = ran.logs("the same command resumes").json();
        assert_eq!(json["checks"][0]["incomplete"]["reason"], "time");
        json["checks"][0]["states"].as_u64().unwrap()
    };
    kill(start(&folder, &format!("{KEPT} --checkpoint-every 0s")));
    let mut earlier = (1, checkpoints(&folder));
    // On a busy machine a limit may pass before the search has begun.
    for limit in ["300ms", "1s", "5s", "30s"] {
        let now = (states(limit), checkpoints(&folder));
        if now.0 > 1000 {
            assert!(now.1 != earlier.1 && now.0 > earlier.0);
            return;
        }
        earlier = now;
    }
    panic!("the search never began");
}

#[test]
fn a_folder_that_holds_other_work_or_is_damaged_is_refused() {
    let folder = Folder::with_model(ENDLESS);
    let child = start(
        &folder,
        &format!("{KEPT} --checkpoint-every 0s --max-time 60s"),
    );
    let second = folder.run("m.pml --no-reduce --state-dir kept");
    kill(child);
    second.exits(2).logs("another process is using kept");

    let before = (files(&folder, ""), checkpoints(&folder));
    let refused = |line: &str, words: &str| {
        let ran = folder.run(&format!("{line} --state-dir kept --max-time 60s"));
        ran.exits(2).logs(words);
    };
    refused("m.pml", "kept holds a search of other checks or options");
    refused(
        "m.pml --no-reduce -DN=1",
        "kept holds a search of another model",
    );
    refused("m.pml --engine symbolic", "keeps nothing on disk");
    refused("m.pml --bitstate", "cannot be used with");
    assert!(before == (files(&folder, ""), checkpoints(&folder)));

    for ending in [".states", ".checkpoint", ".identity"] {
        for path in files(&folder, ending) {
            let mut bytes = fs::read(folder.path(&path)).unwrap();
            bytes.iter_mut().for_each(|byte| *byte ^= 1);
            folder.write(&path, bytes);
        }
        refused(
            "m.pml --no-reduce",
            &format!("{ending} is damaged or missing"),
        );
    }
    folder
        .run("m.pml --state-dir m.pml")
        .exits(2)
        .logs("cannot use m.pml");
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_incomplete_and_resumable() {
    let folder = Folder::with_model(MODEL);
    let expected = folder.run(&format!("{PLAIN} --no-trail")).exits(1).json();
    let line = format!("ulimit -f 4; exec \"$0\" {KEPT} --checkpoint-every 0s");
    let ran = (folder
        .program("sh")
        .args(["-c", &line, crate::support::PROGRAM]))
    .output();
    let json = crate::support::Ran::from(ran.unwrap()).exits(3).json();
    assert_eq!(json["checks"][0]["incomplete"]["reason"], "disk");
    assert_same(
        &expected,
        &folder.run(KEPT).exits(1).logs("resuming").json(),
    );
}

#[cfg(unix)]
#[test]
fn a_signal_takes_a_checkpoint() {
    use rustix::process::{Pid, Signal, kill_process};
    let folder = Folder::with_model(ENDLESS);
    let child = start(
        &folder,
        &format!("{KEPT} --checkpoint-every 300ms --max-time 60s"),
    );
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let ran = crate::support::Ran::from(child.wait_with_output().unwrap());
    let json = ran.exits(3).logs("the same command resumes").json();
    assert_eq!(json["checks"][0]["incomplete"]["reason"], "interrupted");
}
