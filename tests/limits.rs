//! Searches that cannot finish all end the same way: the verdicts so far, and exit 3.

use crate::support::{Folder, Ran, text, verdicts};

/// Far more states than any machine holds.
const HUGE: &str = "
    int a, b;
    active proctype p() { do :: a++ :: b = b + a od }
    active proctype q() { do :: b++ :: assert(a != -7 || b != -7) od }
";

/// As many, which no compaction makes smaller, so that memory is soon full.
const NOISY: &str = "
    int a, h[6];
    inline stir(n) {
        h[0] = h[5] * 69069 + n; h[1] = h[1] * 69069 + h[0]; h[2] = h[2] * 69069 + h[1];
        h[3] = h[3] * 69069 + h[2]; h[4] = h[4] * 69069 + h[3]; h[5] = h[5] * 69069 + h[4]
    }
    active proctype p() { do :: d_step { a++; stir(1) } :: d_step { stir(2); assert(a != -7 || h[0]) } od }
";

const LONG_D_STEP: &str = "int a; init { d_step { do :: a++ od } }";

/// A few lines that expand to 2 to the power of `doublings` statements.
fn expanding(doublings: u32) -> String {
    let inline = |n| format!("inline f{n}() {{ f{0}(); f{0}() }}\n", n - 1);
    let inlines: String = (1..=doublings).map(inline).collect();
    format!("int a;\ninline f0() {{ a++ }}\n{inlines}init {{ f{doublings}() }}\n")
}

#[track_caller]
fn assert_cut_short(ran: Ran, reason: &str) {
    let json = ran.exits(3).json();
    let check = &json["checks"][0];
    assert_eq!(
        (
            text(&check["verdict"]),
            text(&check["incomplete"]["reason"])
        ),
        ("incomplete", reason)
    );
}

#[test]
fn time_runs_out() {
    let folder = Folder::with_model(HUGE);
    assert_cut_short(folder.run("m.pml --max-time 100ms --json"), "time");
    folder
        .run("m.pml --max-time 0.1")
        .exits(3)
        .prints("incomplete");
    // More time is the advice only where nothing seems to grow without bound.
    Folder::with_spec("philosophers.pml")
        .run("philosophers.pml -DN=40 -DORDERED=1 --safety --no-reduce --max-time 0.1")
        .exits(3)
        .prints("--max-time");
}

#[test]
fn time_runs_out_inside_an_atomic_sequence() {
    let model = "int a, b; active proctype p() { atomic { do :: a++; b = b + (a == 0) od } }";
    assert_cut_short(
        Folder::with_model(model).run("m.pml --max-time 100ms --json"),
        "time",
    );
}

#[test]
fn a_limit_that_is_not_reached_changes_nothing() {
    Folder::with_spec("lock2.pml")
        .run("lock2.pml --max-time 1000h --max-memory 8M")
        .exits(0);
}

#[test]
fn memory_runs_out() {
    let folder = Folder::with_model(NOISY);
    let ran = folder.run("m.pml --max-memory 24M --json");
    assert!(ran.json()["checks"][0]["bytes"].as_u64().unwrap() < 24 << 20);
    assert_cut_short(ran, "memory");
    folder
        .run("m.pml --max-memory 24M")
        .exits(3)
        .prints("--bitstate");
}

#[test]
fn a_violation_outranks_a_search_that_was_cut_short() {
    let ran =
        Folder::with_model(NOISY).run("m.pml --safety --invariant 'a < 2' --max-memory 24M --json");
    assert_eq!(
        verdicts(&ran.exits(1).json()),
        "safety incomplete, invariant_0 violated"
    );
}

#[test]
fn a_violation_after_a_long_d_step_outlasts_the_time_limit() {
    let model = "
        int a, b, i;
        active proctype p() {
            d_step { do :: i < 2000 -> i++ :: else -> break od };
            do :: a++ :: b = b + a od
        }
    ";
    let verdicts =
        Folder::with_model(model).verdicts("m.pml --safety --invariant 'a < 2' --max-time 2s");
    assert_eq!(verdicts, "safety incomplete, invariant_0 violated");
}

#[test]
fn the_successors_of_one_state_count_against_the_memory() {
    let model = "int a[20000]; active [250] proctype p() { do :: a[_pid]++ :: a[_pid]-- od }";
    let ran = Folder::with_model(model).run("m.pml --max-memory 64M --json");
    assert_eq!(ran.json()["checks"][0]["transitions"], 0);
    assert_cut_short(ran, "memory");
}

#[test]
fn memory_runs_out_in_translation() {
    let untils: Vec<_> = (0..20).map(|n| format!("(p[{n}] U p[{n} + 20])")).collect();
    let model = format!(
        "bit p[40]; init {{ p[0] = 1 }} ltl wide {{ !({}) }}",
        untils.join(" && ")
    );
    let ran = Folder::with_model(&model).run("m.pml --ltl wide --max-memory 40M --json");
    assert_cut_short(ran, "memory");
}

#[test]
fn processes_cannot_make_a_state_grow_without_bound() {
    let model = "proctype p() { int a[200000]; end: a[1] } init { do :: run p() od }";
    let ran = Folder::with_model(model).run("m.pml --json");
    assert_cut_short(ran, "state-too-large");
}

#[test]
fn one_time_limit_covers_a_whole_sweep() {
    let ran = Folder::with_model(HUGE).run("m.pml --sweep N=1..5 --max-time 100ms --json");
    let json = ran.exits(3).json();
    let runs = json["runs"].as_array().unwrap().iter();
    let reasons: Vec<_> = runs
        .map(|run| text(&run["checks"][0]["incomplete"]["reason"]))
        .collect();
    assert_eq!(reasons, ["time"; 5]);
}

#[test]
fn bitstate_never_says_holds_and_its_trails_replay() {
    let folder = Folder::with_spec("lock3.pml");
    let ran = folder.run("lock3.pml --fair --bitstate --json");
    assert!(
        ran.json()["checks"][0]["incomplete"]["coverage"]
            .as_f64()
            .unwrap()
            > 0.99
    );
    assert_eq!(
        verdicts(&ran.json()),
        "safety incomplete, zero_not_starved incomplete"
    );
    assert_cut_short(ran, "bitstate");
    folder
        .run("lock3.pml --bitstate --seed 7 --max-memory 16M")
        .exits(1);
    folder.run("replay lock3.pml").exits(0);
}

#[test]
fn the_same_seed_and_memory_repeat_a_bitstate_search() {
    let folder =
        Folder::with_model("short a, b; init { do :: a = (a + 1) % 900 :: b = (b + a) % 900 od }");
    let size = |seed| {
        let json = folder
            .run(&format!(
                "m.pml --bitstate --seed {seed} --max-memory 1M --json"
            ))
            .json();
        ["states", "depth", "bytes"].map(|field| json["checks"][0][field].as_u64().unwrap())
    };
    assert_eq!(size(1), size(1));
    assert_ne!(size(1), size(2));
}

#[test]
fn a_list_of_violations_that_is_cut_short_keeps_those_so_far() {
    let model = "int a, b, c; init { do :: a++ :: b++ :: c++ :: assert(a + b + c < 5) od }";
    let folder = Folder::with_model(model);
    for limit in [
        "--max-time 2s",
        "--max-memory 12M",
        "--max-memory 12M --bitstate",
    ] {
        let json = folder
            .run(&format!("m.pml --all-violations --json {limit}"))
            .exits(1)
            .json();
        let violation = &json["checks"][0]["violation"];
        assert_eq!(violation["partial"], true, "{limit}");
        let last = violation["trails"].as_array().unwrap().last().unwrap();
        folder.run(&format!("replay m.pml {}", text(last))).exits(0);
    }
    let asked_for = folder.run("m.pml --all-violations=3 --json").json();
    assert_eq!(asked_for["checks"][0]["violation"]["partial"], false);
}

#[test]
fn bitstate_says_when_its_depth_limit_hid_states() {
    let folder = Folder::with_model("int a; init { do :: a++ od } ltl low { [] (a < 1000000) }");
    let line = "m.pml --ltl low --bitstate --max-memory 1M";
    let json = folder.run(&format!("{line} --json")).exits(3).json();
    assert_eq!(json["checks"][0]["incomplete"]["depth_limited"], true);
    folder.run(line).prints("bitstate, depth limit reached");
}

#[test]
fn a_graph_is_refused_at_a_d_step_that_goes_on_and_on() {
    Folder::with_model(LONG_D_STEP)
        .run("graph m.pml --states")
        .exits(2)
        .logs("a `d_step` loops more than");
}

#[test]
fn memory_runs_out_while_the_model_is_read() {
    let folder = Folder::with_model(&expanding(18));
    assert_cut_short(folder.run("m.pml --max-memory 32M --json"), "memory");
    let sweep = folder
        .run("m.pml --max-memory 32M --sweep N=1..2 --json")
        .exits(3);
    assert_eq!(verdicts(&sweep.json()["runs"][0]), "all incomplete");
    folder
        .run("m.pml --max-memory 32M")
        .exits(3)
        .prints("still being read")
        .prints("--max-memory");
}

#[cfg(target_os = "linux")]
mod imposed {
    use super::{HUGE, LONG_D_STEP, NOISY, assert_cut_short, expanding};
    use crate::support::{Folder, PROGRAM, Ran, verdicts};
    use rustix::process::{Pid, Signal, kill_process};
    use std::os::unix::process::CommandExt;
    use std::{fs, process::Child, thread, time::Duration};

    /// The first property fails at once. The second does only after an atomic sequence whose statements take
    /// hundreds of megabytes to retrace.
    const ONE_TRAIL_TOO_MANY: &str = "
        int a;
        init { a = 1; a = 2; a = 3; atomic { do :: a < 20000000 -> a++ :: else -> break od } }
        ltl first { [] (a != 1) }
        ltl second { <> [] (a == 1) }
    ";

    /// A line of the kernel's account of a process, until it ends.
    fn status_of(child: &Child, field: &str) -> Option<String> {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
        let value = status.lines().find_map(|line| line.strip_prefix(field))?;
        Some(value.trim().trim_end_matches(" kB").to_owned())
    }

    /// Runs with this `--max-memory`, and holds the process's peak to a tenth above it.
    #[track_caller]
    fn within(mebibytes: u64, folder: &Folder, line: &str) -> Ran {
        let line = format!("{line} --max-memory {mebibytes}M");
        let child = folder.command(&line).spawn().unwrap();
        let mut peak = 0;
        while let Some(kibibytes) = status_of(&child, "VmHWM:") {
            peak = kibibytes.parse::<u64>().unwrap() << 10;
            thread::sleep(Duration::from_millis(1));
        }
        assert!((1..=(mebibytes << 20) * 11 / 10).contains(&peak), "{peak}");
        child.wait_with_output().unwrap().into()
    }

    /// Starts it with `disposition` for `signal`, whatever the tests themselves have inherited.
    fn start(folder: &Folder, line: &str, signal: Signal, disposition: usize) -> Child {
        let mut command = folder.command(line);
        let set = move || {
            // SAFETY: neither disposition is a handler.
            unsafe { libc::signal(signal.as_raw(), disposition) };
            Ok(())
        };
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe { command.pre_exec(set) }.spawn().unwrap()
    }

    fn wait_until(condition: impl Fn() -> bool) {
        assert!((0..3000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            condition()
        }));
    }

    fn has_in(mask: &str, child: &Child, signal: Signal) -> bool {
        let mask = u64::from_str_radix(&status_of(child, mask).unwrap(), 16).unwrap();
        mask >> (signal.as_raw() - 1) & 1 != 0
    }

    fn send(signal: Signal, child: Child) -> Ran {
        wait_until(|| has_in("SigCgt:", &child, signal));
        kill_process(Pid::from_child(&child), signal).unwrap();
        child.wait_with_output().unwrap().into()
    }

    fn interrupt(folder: &Folder, line: &str) -> Ran {
        send(Signal::INT, start(folder, line, Signal::INT, libc::SIG_DFL))
    }

    #[test]
    fn the_signals_of_a_scheduler_keep_the_verdicts_and_trails() {
        for signal in [Signal::TERM, Signal::HUP, Signal::XCPU] {
            let folder = Folder::with_model(HUGE);
            let line = "m.pml --safety --invariant 'a < 2' --json --max-time 60s";
            let child = start(&folder, line, signal, libc::SIG_DFL);
            // By then the search is far past the violation.
            let kibibytes = || status_of(&child, "RssAnon:").unwrap().parse::<u64>();
            wait_until(|| kibibytes().unwrap() > 20_000);
            let json = send(signal, child).exits(1).json();
            assert_eq!(verdicts(&json), "safety incomplete, invariant_0 violated");
            assert_eq!(json["checks"][0]["incomplete"]["reason"], "interrupted");
            assert_eq!(folder.names().len(), 2);
            folder.run("replay m.pml").exits(0);
        }
    }

    #[test]
    fn a_signal_that_was_ignored_stays_ignored() {
        for signal in [Signal::HUP, Signal::INT] {
            let folder = Folder::with_model(HUGE);
            let child = start(&folder, "m.pml --max-time 60s", signal, libc::SIG_IGN);
            wait_until(|| has_in("SigCgt:", &child, Signal::XFSZ));
            assert!(has_in("SigIgn:", &child, signal));
            send(Signal::TERM, child).exits(3);
        }
    }

    #[test]
    fn the_peak_holds_in_a_search_of_a_model_with_much_code() {
        let idle = format!(
            "active [20] proctype r() {{ int c; {} }}",
            "c++;".repeat(400)
        );
        let folder = Folder::with_model(&format!("{NOISY} {idle}"));
        assert_cut_short(within(64, &folder, "m.pml --json"), "memory");
    }

    #[test]
    fn the_peak_holds_in_a_search() {
        assert_cut_short(
            within(40, &Folder::with_model(HUGE), "m.pml --json"),
            "memory",
        );
    }

    #[test]
    fn the_peak_holds_in_lowering() {
        let model = format!(
            "active [250] proctype p() {{ int a; {} }}",
            "a++;".repeat(2000)
        );
        let ran = within(40, &Folder::with_model(&model), "m.pml --json");
        assert_eq!(verdicts(&ran.json()), "safety incomplete");
        assert_cut_short(ran, "memory");
    }

    #[test]
    fn a_trail_of_half_a_million_steps_fits_in_little_memory() {
        let folder = Folder::with_model("int a; init { do :: a++; assert(a < 250000) od }");
        within(40, &folder, "m.pml")
            .exits(1)
            .prints("`a` is 250000");
    }

    #[test]
    fn a_trail_that_does_not_fit_costs_no_earlier_verdict() {
        let folder = Folder::with_model(ONE_TRAIL_TOO_MANY);
        let line = "m.pml --ltl first --ltl second";
        let json = within(40, &folder, &format!("{line} --json"))
            .exits(1)
            .json();
        assert_eq!(verdicts(&json), "first violated, second incomplete");
        assert_eq!(json["checks"][1]["incomplete"]["reason"], "memory");
        within(40, &folder, line)
            .exits(1)
            .logs("pml-check replay m.pml m.pml.first.trail");
        folder.run("replay m.pml m.pml.first.trail").exits(0);
    }

    #[test]
    fn a_trail_that_does_not_fit_costs_no_shorter_one_of_the_same_search() {
        let folder = Folder::with_model(ONE_TRAIL_TOO_MANY);
        within(
            40,
            &folder,
            "m.pml --ltl first --invariant 'a < 4' --no-trail",
        )
        .exits(1)
        .prints("false after 1 step")
        .prints("No verdict for invariant_0: the search found a run");
    }

    #[test]
    fn ctrl_c_in_a_d_step_is_no_deadlock() {
        let folder = Folder::with_model(LONG_D_STEP);
        interrupt(&folder, "simulate m.pml")
            .exits(0)
            .logs("The run was stopped");
    }

    #[test]
    fn memory_that_is_refused_while_the_model_is_read_is_no_crash() {
        for limit in ["-v 150000", "-d 100000"] {
            assert_cut_short(model_under_ulimit(&expanding(18), limit), "memory");
        }
    }

    #[test]
    fn time_and_ctrl_c_end_the_wait_for_a_model() {
        let folder = Folder::new();
        assert!(
            folder
                .program("mkfifo")
                .arg("m.pml")
                .status()
                .unwrap()
                .success()
        );
        assert_cut_short(folder.run("m.pml --max-time 1ms --json"), "time");
        assert_cut_short(interrupt(&folder, "m.pml --json"), "interrupted");
    }

    fn under_ulimit(limit: &str) -> Ran {
        model_under_ulimit(NOISY, limit)
    }

    fn model_under_ulimit(model: &str, limit: &str) -> Ran {
        let folder = Folder::with_model(model);
        let script = format!("ulimit {limit} && exec \"$0\" m.pml --json");
        folder
            .program("sh")
            .args(["-c", &script, PROGRAM])
            .output()
            .unwrap()
            .into()
    }

    #[test]
    fn a_limit_on_addresses_is_respected() {
        assert_cut_short(under_ulimit("-v 300000"), "memory");
    }

    #[test]
    fn few_addresses_are_enough_for_many_small_allocations() {
        let model = "int a; active proctype p() { atomic { do :: a++ od } }".to_owned()
            + &format!("proctype idle() {{ {} }}", "a = 1;".repeat(5000));
        assert_cut_short(model_under_ulimit(&model, "-v 135000"), "memory");
    }

    #[test]
    fn a_limit_on_data_is_respected() {
        assert_cut_short(under_ulimit("-d 150000"), "memory");
    }

    #[test]
    fn room_for_one_stack_is_enough_to_search() {
        assert_cut_short(under_ulimit("-d 100000"), "memory");
    }

    #[test]
    fn a_file_with_no_end_is_refused() {
        let folder = Folder::with_model(HUGE);
        for line in ["/dev/zero", "m.pml --monitor /dev/zero"] {
            folder.run(line).exits(2).logs("the limit is 64 MiB");
        }
    }

    #[test]
    fn no_room_for_a_stack_is_a_plain_error() {
        under_ulimit("-d 20000")
            .exits(2)
            .logs("cannot start a thread");
    }

    #[test]
    fn ctrl_c_gives_the_verdicts_so_far() {
        let folder = Folder::with_model(HUGE);
        assert_cut_short(
            interrupt(&folder, "m.pml --json --max-time 60s"),
            "interrupted",
        );
    }
}
