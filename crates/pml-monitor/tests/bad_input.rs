//! Faults in specifications and logs, and files as people save them.

use pml_monitor::{Automaton, LogError, NoSuccessor, Specification, Verdict, WrittenTrace};
use pml_source::{Diagnostic, Sources};

fn render(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    diagnostics
        .iter()
        .map(|each| each.render(sources, false) + "\n\n")
        .collect()
}

/// The errors or warnings of a specification.
fn complaints(text: &str) -> String {
    match Specification::from_text("test.rml", text) {
        Ok(loaded) => render(loaded.sources(), loaded.warnings()),
        Err(refusal) => render(&refusal.sources, &refusal.diagnostics),
    }
}

#[test]
fn faults_in_a_specification_are_shown_in_place() {
    let declarations = "get(id) matches {get: id};\nstop matches {stop: _};\n";
    let shown = [
        "",
        "Main = stop\nOther = stop;",
        "main = stop;",
        "put matches {put: ‘x’};\nMain = (stop;\nOther = {let; stop};",
        "put matches {put: 'x};\nMain = stop;",
        "Main = stpo get(1, 2) put(1) Othre;\nOther = stop;\nOther = stop;",
        "Main = {let item; get(item) get(itme)};",
        "Main = stop? Again;\nAgain = stop | Main;",
        "Main = Loop<1>;\nLoop<n> = if (n > 0) Loop<n> else stop;",
        "Main = Up<1>;\nUp<n> = if (n > 0) Up<n+1> else stop;",
        "loop matches stop | loop;\nMain = loop;",
        "pair(x, x) matches {} with x > [1];\nMain = pair(1, 1);",
        "spare matches gte(_);\nMain = N<1-2+3>;\nN<k> = get(k+1);",
    ]
    .map(|rest| complaints(&format!("{declarations}{rest}")));
    insta::assert_snapshot!(shown.join("========\n"));
}

#[test]
fn faults_at_run_time_name_their_event() {
    let shown = [
        ("Main = {let x; a(x) b N<1/x>}; N<k> = a(k);", "a(0) b a(1)"),
        ("Main = {let x; a(x) if (x > 0) b else b};", "a('one')"),
        ("Main = {let x; a(1) N<x>}; N<k> = a(k);", "a(1) a(2)"),
        ("a(v) matches {v: v} with p*p == v; Main = a(_);", "a(-1)"),
    ]
    .map(|(specification, trace)| {
        let written = WrittenTrace::from_text("test.rml", specification, trace).unwrap();
        render(
            written.specification().sources(),
            &[written.check().unwrap_err()],
        )
    });
    insta::assert_snapshot!(shown.concat());

    let text = "a(v) matches {v: v}; Main = {let x; a(x) N<1/x>}; N<k> = a(k);";
    let automaton = Automaton::new(&Specification::from_text("test.rml", text).unwrap());
    assert_eq!(
        automaton.print(0, "{\"v\": 0}\n"),
        Err(NoSuccessor::Undefined)
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let many = |piece: &str| piece.repeat(200_000);
    let doubling =
        |rule: &dyn Fn(usize, usize) -> String| (1..60).map(|n| rule(n, n - 1)).collect::<String>();
    let types = doubling(&|n, m| format!("e{n} matches e{m} | e{m};"));
    let arguments = doubling(&|n, m| format!("e{n}(x) matches e{m}([x, x]);"));
    let equations = doubling(&|n, m| format!("E{n} = E{m} | E{m};"));
    let names: String = (0..200).map(|n| format!("{{let x{n}; any}}")).collect();
    for (text, message) in [
        (format!("Main = {};", many("(")), "nested more than"),
        (format!("Main = {};", many("any >> ")), "nested more than"),
        (format!("e matches {};", many("[")), "nested more than"),
        (format!("Main = N<{}1>;", many("-")), "nested more than"),
        (format!("Main = N<{}1>;", many("1+")), "nested more than"),
        (format!("Main = N<{}1>;", many("1^-")), "nested more than"),
        (format!("e0 matches {{}}; {types} Main = e59;"), "too large"),
        (
            format!("e0(x) matches {{a: x}}; {arguments} Main = e59(1);"),
            "too large",
        ),
        (
            format!("e matches {{a: [{}...]}}; Main = e;", "x|y,".repeat(80)),
            "too large",
        ),
        (
            format!("E0 = any?; {equations} Main = E59;"),
            "limit on the work",
        ),
        (format!("Main = {names};"), "more than 128"),
    ] {
        let refusal = Specification::from_text("test.rml", &text)
            .map(|_| ())
            .unwrap_err();
        let first = &refusal.diagnostics[0].message;
        assert!(first.contains(message), "{}: {first}", &text[..40]);
    }
}

#[test]
fn long_flat_specifications_work() {
    for operator in [" ", r" \/ ", r" /\ ", " | "] {
        let text = format!(
            "e matches {{}}; Main = {};",
            vec!["e?"; 20_000].join(operator)
        );
        let report = Specification::from_text("test.rml", &text)
            .unwrap()
            .explain(["{}"])
            .unwrap();
        assert_eq!(report.verdict, Verdict::MaybeTrue);
    }
}

#[test]
fn damaged_specifications_never_panic() {
    let whole = include_str!("../../../specs/exclusive.rml").to_owned()
        + "big(n) not matches {v: [v, ...] | 'é'} with abs(v) > 2^-n; N<k> = if (k > 0) big(k){2} N<k-1> else all;";
    let characters: Vec<char> = whole.chars().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..2_000 {
        let mut damaged = characters.clone();
        for _ in 0..rng.usize(1..4) {
            let (at, from) = (
                rng.usize(..damaged.len() - 8),
                rng.usize(..characters.len() - 8),
            );
            damaged.splice(
                at..at + rng.usize(..8),
                characters[from..from + rng.usize(..8)].to_vec(),
            );
        }
        let text = String::from_iter(damaged);
        refused += usize::from(complaints(&text).starts_with("error"));
        if let Ok(written) = WrittenTrace::from_text("test.rml", &text, "acquire(1,2) use(2,2)") {
            assert!(
                written.check().is_ok_and(|report| report.events > 0),
                "{text}"
            );
        }
    }
    assert!((500..2_000).contains(&refused), "{refused}");
}

fn check(log: &[u8]) -> Result<(Verdict, Option<u64>), LogError> {
    let text = "e matches {e: 'é'};\r\nMain = e*;";
    let report = Specification::from_text("test.rml", text)
        .unwrap()
        .check_log(log)?;
    Ok((report.verdict, report.rejected.and_then(|event| event.line)))
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let plain = "{\"e\": \"é\"}\n\n  \n{\"e\": \"é\"}\n{\"e\": 1}";
    let windows = format!("\u{feff}{}\r\n", plain.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for log in [plain.into(), windows.into_bytes(), utf16] {
        assert_eq!(check(&log).unwrap(), (Verdict::False, Some(5)));
    }
    assert_eq!(check(b"").unwrap(), (Verdict::MaybeTrue, None));
}

#[test]
fn a_line_that_is_no_event_is_an_error() {
    let deep = "[".repeat(200_000);
    let lines: [&[u8]; 7] = [
        b"3 processes created",
        b"{\"e\": 1",
        b"{'e': 1}",
        b"[{}]",
        b"{\"e\": \"\xe9\"}",
        b"\x1b[31m{}",
        deep.as_bytes(),
    ];
    let shown = lines.map(|line| match check(&[b"\n", line, b"\n"].concat()) {
        Err(LogError::BadLine(bad)) => bad.render("events.jsonl"),
        other => panic!("{other:?}"),
    });
    insta::assert_snapshot!(shown.join("\n\n"));

    let endless = Specification::from_text("test.rml", "Main = all;")
        .unwrap()
        .check_log(std::io::repeat(b' '));
    assert_eq!(
        endless.unwrap_err().to_string(),
        "line 1 is longer than 16 MB"
    );
}
