//! RML: `pml-check monitor` on traces, and `--monitor` on the resource pool.

use crate::support::{Folder, Ran, spec};
use serde_json::json;
use std::io::Write;

fn folder() -> Folder {
    let names = [
        "non-exclusive1.rml",
        "non-exclusive2.rml",
        "exclusive.rml",
        "resource_pool.pml",
    ];
    let add = |folder: Folder, name| folder.with(name, std::fs::read(spec(name)).unwrap());
    names.into_iter().fold(Folder::new(), add)
}

fn line(name: &str, entity: u32, resource: u32) -> String {
    json!({"event": "func_pre", "name": name, "args": [entity, resource]}).to_string() + "\n"
}

/// What the exercise's traces show, each given with its exit status.
fn exercise(name: &str, traces: [(&str, i32); 4]) {
    let shown = traces.map(|(trace, status)| {
        let trace =
            (trace.replace("a(", "acquire(").replace("u(", "use(")).replace("r(", "release(");
        let command = format!("monitor {name}.rml --events '{trace}'");
        format!(
            "$ pml-check {command}\n{}",
            folder().run(&command).exits(status).screen()
        )
    });
    insta::assert_snapshot!(name, shown.join("\n"));
}

#[test]
fn the_twelve_traces_of_the_exercises() {
    exercise(
        "non-exclusive1",
        [
            ("a(42) a(42) u(42) r(42) u(42) r(42)", 0),
            ("a(42) a(42) r(42) u(42) u(42) r(42)", 0),
            ("a(42) a(43) u(43) r(42) u(42) r(43)", 1),
            ("a(42) a(42) r(42) u(42) r(42) u(42)", 1),
        ],
    );
    exercise(
        "non-exclusive2",
        [
            ("a(0,42) a(1,42) u(1,42) r(1,42) u(0,42) r(0,42)", 0),
            ("a(0,42) a(1,42) r(0,42) u(1,42) u(1,42) r(1,42)", 0),
            ("a(0,42) a(0,43) u(0,43) r(0,42) u(0,42) r(0,43)", 1),
            ("a(0,42) a(1,42) u(1,42) u(0,42) r(1,42) a(0,42) r(0,42)", 1),
        ],
    );
    exercise(
        "exclusive",
        [
            ("a(0,42) a(1,42) u(1,42) u(0,42) r(1,42) a(0,42) r(0,42)", 1),
            ("a(0,42) u(0,42) a(1,43) r(0,42) u(1,42) r(1,43)", 1),
            ("a(0,42) u(0,42) a(0,43) u(0,43) r(0,42) r(0,43)", 0),
            ("a(0,42) u(0,42) r(0,42) a(1,43) u(1,43) r(1,43)", 0),
        ],
    );
}

#[test]
fn a_rejection_names_its_line_and_the_event_that_bound_the_values() {
    let log = [line("acquire", 0, 42), "\n".into(), line("use", 1, 42)].concat();
    let folder = folder().with("log.jsonl", log);
    let ran = folder.run("monitor exclusive.rml log.jsonl").exits(1);
    insta::assert_snapshot!(ran.screen());

    let result = folder
        .run("monitor exclusive.rml log.jsonl --json")
        .exits(1)
        .json();
    assert_eq!(
        (&result["accepted"], &result["verdict"]),
        (&json!(false), &json!("false"))
    );
    assert_eq!(
        (&result["rejected"]["number"], &result["rejected"]["line"]),
        (&json!(2), &json!(3))
    );
    assert_eq!(result["expected"][0]["event_type"], "use(0, 42)");
    assert_eq!(result["expected"][0]["bound"][0]["by"]["line"], 1);
}

#[test]
fn an_unfinished_trace_says_what_it_owes() {
    let log = [
        line("acquire", 0, 42),
        line("acquire", 1, 43),
        line("use", 0, 42),
    ]
    .concat();
    let ran = folder()
        .run_with_input("monitor exclusive.rml", &log)
        .exits(1);
    insta::assert_snapshot!(ran.screen());
}

#[test]
fn a_bad_event_is_answered_while_the_pipe_is_open() {
    let folder = folder();
    let mut child = folder.command("monitor exclusive.rml -").spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(line("use", 0, 42).as_bytes()).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    ran.exits(1).prints("rejected (False): event 1");
}

#[test]
fn a_closed_output_keeps_the_exit_status() {
    let folder = folder();
    let mut child = folder.command("monitor exclusive.rml").spawn().unwrap();
    drop(child.stdout.take());
    Ran::from(child.wait_with_output().unwrap())
        .exits(0)
        .logs_nothing();
}

#[test]
fn written_events_need_no_declarations() {
    let folder = Folder::new().with("s.rml", "Main = {let f; open(f) close(f)}*;");
    folder
        .run("monitor s.rml --events 'open(1) close(1)'")
        .exits(0)
        .logs_nothing();
    folder
        .run("monitor s.rml --events 'open(1) clsoe(1)'")
        .exits(1)
        .logs("did you mean `close`?");
    folder
        .run("monitor s.rml --events 'open(1'")
        .exits(2)
        .logs("--events:1:7");
    folder
        .run("monitor s.rml")
        .exits(2)
        .logs("there is no event type `open`");
}

#[test]
fn bad_input_exits_with_2() {
    let folder = folder().with("log.jsonl", line("acquire", 0, 42) + "oops\n");
    let result = folder
        .run("monitor exclusive.rml log.jsonl --json")
        .exits(2)
        .json();
    assert_eq!(
        result["errors"][0]["message"],
        "log.jsonl: line 2 is not JSON: expected value"
    );
    folder
        .run("monitor exclusive.rml log.jsonl")
        .exits(2)
        .logs("log.jsonl:2:1");
    folder
        .run("monitor exclusive.rml absent.jsonl")
        .exits(2)
        .logs("cannot read absent.jsonl");
    folder
        .run("monitor absent.rml log.jsonl")
        .exits(2)
        .logs("cannot read absent.rml");
    folder
        .run("monitor exclusive.rml log.jsonl --events a")
        .exits(2);
}

#[test]
fn the_pool_has_a_race_that_its_macro_fixes() {
    let folder = folder();
    let check = "resource_pool.pml --monitor exclusive.rml";
    assert_eq!(folder.verdicts(check), "monitor violated");
    assert_eq!(
        folder.verdicts(&format!("{check} -DFIXED")),
        "monitor holds"
    );
    assert_eq!(
        folder.verdicts("resource_pool.pml --monitor non-exclusive2.rml"),
        "monitor holds"
    );
}

#[test]
fn simulations_of_the_fixed_pool_are_accepted() {
    let folder = folder();
    for seed in 1..=5 {
        let run = folder
            .run(&format!("simulate resource_pool.pml -DFIXED --seed {seed}"))
            .exits(0);
        let ran = folder.run_with_input("monitor exclusive.rml", &run.stdout);
        ran.exits(0).prints("accepted (Maybe True): 18 events");
    }
}

/// A model with this body, and a specification that wants each `a` answered by its `b`.
fn printing(body: &str) -> Folder {
    let pairs = "a(n) matches {a: n}; b(n) matches {b: n}; Main = {let n; a(n) b(n)}*;";
    let model = format!("byte n = 1;\nactive proctype P() {{\n{body}\n}}");
    Folder::new().with("m.pml", model).with("s.rml", pairs)
}

const CHECK: &str = "m.pml --monitor s.rml";

#[test]
fn a_run_is_read_line_by_line_as_its_simulation_is() {
    for body in [
        r#"printf("{\"a\": 1}\n{\"b\": %d}\n", n)"#,
        r#"atomic { printf("{\"a\": 1}\n{\"b\""); printf(": %d}\n", n) }"#,
        r#"printf("{\"a\": 1}\n"); d_step { printf(" {"); printf("\"b\": %d", n); printf("}\n") }"#,
    ] {
        for (start, status) in [("skip", 0), ("n = 2", 1)] {
            let folder = printing(&format!("{start}; {body}"));
            let log = folder.run("simulate m.pml").exits(0).stdout;
            folder.run_with_input("monitor s.rml", &log).exits(status);
            let ran = folder.run(CHECK).exits(status);
            if status == 1 {
                ran.prints(r#"event 2: {"b": 2}"#);
                folder.run("replay m.pml").exits(0);
            }
        }
    }
}

#[test]
fn the_end_of_a_step_ends_a_line_and_other_lines_are_ignored() {
    let body = r#"printf("n is {%d}", n); printf("{\"a\": 1}"); printf("[]\n{\"b\": %d}", n)"#;
    assert_eq!(printing(body).verdicts(CHECK), "monitor holds");
    let ran = printing(&format!("n = 2; {body}")).run(CHECK).exits(1);
    ran.prints(r#"event 2: {"b": 2}"#);
}

#[test]
fn a_malformed_event_is_an_error_at_its_printf() {
    for (body, line, problem) in [
        (r#"printf("{a: 1}\n")"#, "{a: 1}", "key must be a string"),
        (
            r#"printf("{\"a\": 1}{}")"#,
            r#"{"a": 1}{}"#,
            "trailing characters",
        ),
        (
            r#"printf("{\"a\":"); printf("1}\n")"#,
            r#"{"a":"#,
            "the line ends before its value does",
        ),
    ] {
        let folder = printing(&format!(
            "{}\n{body}",
            r#"printf("{\"a\": 0}\n{\"b\": 0}\n")"#
        ));
        let message = format!("the printed line `{line}` is not JSON: {problem}");
        let ran = folder.run(CHECK).exits(2).logs(&message).logs("m.pml:4:1");
        assert_eq!(ran.stdout, "");
        let json = folder.run(&format!("{CHECK} --json")).exits(2).json();
        assert_eq!(json["errors"][0]["message"], message);
    }
}

#[test]
fn a_model_that_prints_no_event_is_an_error() {
    for body in [
        "skip",
        r#"printf("a 1\n")"#,
        r#"if :: n == 0 -> printf("{}\n") :: else fi"#,
    ] {
        let folder = printing(body);
        folder
            .run(CHECK)
            .exits(2)
            .logs("no run of the model prints an event");
        let json = folder.run(&format!("{CHECK} --json")).exits(2).json();
        assert_eq!(json["errors"].as_array().unwrap().len(), 1);
    }
    let sweep = printing(r#"if :: N == 1 -> printf("{\"a\": 1}\n{\"b\": 1}\n") :: else fi"#);
    sweep.run(&format!("{CHECK} -DN=1")).exits(0);
    sweep
        .run(&format!("{CHECK} --sweep N=1..2"))
        .exits(2)
        .logs("N=2");
}
