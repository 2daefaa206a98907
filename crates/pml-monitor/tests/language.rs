//! The language, one rule at a time.

use pml_monitor::{Specification, Verdict, WrittenTrace};

/// The verdict on a written trace, with the number of any rejected event.
#[track_caller]
fn written(specification: &str, trace: &str) -> String {
    let loaded = WrittenTrace::from_text("test.rml", specification, trace);
    let report = loaded
        .map_err(|refusal| refusal.diagnostics)
        .unwrap()
        .check()
        .unwrap();
    match report.rejected {
        Some(event) => format!("at {}", event.number),
        None => report.verdict.to_string(),
    }
}

#[track_caller]
fn accepts(specification: &str, events: &[&str]) -> bool {
    let loaded = Specification::from_text("test.rml", specification);
    let report = loaded
        .map_err(|refusal| refusal.diagnostics)
        .unwrap()
        .explain(events)
        .unwrap();
    assert!(report.verdict == Verdict::False || report.events == events.len() as u64);
    report.verdict.is_accepted()
}

#[test]
fn operators_are_deterministic_and_bind_as_published() {
    for (main, trace, verdict) in [
        (r"(a b) \/ (a c)", "a c", "at 2"),
        ("(a b) | (a c)", "a c a b", "at 2"),
        ("a* a", "a a", "Maybe False"),
        ("(a none)!", "a", "Maybe True"),
        ("(a all) | b", "a c", "at 2"),
        ("a all b", "a c", "True"),
        ("a{2}b{0} c", "a a c", "Maybe True"),
        ("a{2}", "a a a", "at 3"),
        ("(a b)*!", "a b a", "Maybe True"),
        (r"a \/ b | c", "c b", "Maybe True"),
        (r"a /\ b \/ c", "c", "Maybe True"),
        (r"any* /\ a >> a | a", "a b a", "Maybe True"),
        ("a >> a : b c", "b a c", "Maybe True"),
        ("a if (1 > 2) b else c | d", "a d c", "Maybe True"),
        ("a (b | c)", "a c b", "Maybe True"),
        (
            "a {var x; b(x) {let x; b(x)} b(x)}",
            "a b(1) b(2) b(1)",
            "Maybe True",
        ),
        (r"{let x; a(x, _) /\ a(_, x)}", "a(1,2)", "at 1"),
        ("{let x; a b(x) b(x)}", "a b(1) b(2)", "at 3"),
        ("{let x; a(x) Rest}; Rest = b(x)", "a(1) b(2)", "at 2"),
        (
            "N<1>e(3); N<k> = if (k < 3) e(k) N<k+1>else empty",
            "e(1) e(2) e(3)",
            "Maybe True",
        ),
        (
            "N<2>1, 1>a>>a; N<p, k> = if (p) e(k) else none",
            "e(1) b a",
            "Maybe True",
        ),
        (
            "Fan<2>; Fan<n> = if (n > 0) (a(n) | Fan<n-1>) else empty",
            "a(1) a(2)",
            "Maybe True",
        ),
        (
            "{let who; a(who) b(who)}",
            "a(alice), b('alice')",
            "Maybe True",
        ),
    ] {
        assert_eq!(
            written(&format!("Main = {main};"), trace),
            verdict,
            "{main} on {trace}"
        );
    }
}

#[test]
fn parentheses_after_an_event_type_hold_a_term_or_an_argument() {
    let declarations = "a(v) matches {a: v}; a matches a(_); b matches {b: _}; v matches {v: _};";
    for (main, trace) in [
        ("a(b | a)", "a(1) a(2) b"),
        ("{let v; a (v) b(v) a(v)}", "a(1) b v a(1)"),
    ] {
        assert_eq!(
            written(&format!("{declarations} Main = {main};"), trace),
            "Maybe True"
        );
    }
}

#[test]
fn arithmetic_has_a_level_for_each_operator() {
    for (expression, value) in [
        ("10-3+2", "5"),
        ("10-3-2", "5"),
        ("12/2*3", "2"),
        ("7/2", "3.5"),
        ("2^-3", "0.125"),
        ("-2^2", "-4"),
        ("2*-3", "-6"),
        ("1.5+1.5", "3.0"),
        ("max(abs(-7), min(1, 2))", "7"),
        ("cos(0)+sin(0)+tan(0)", "1.0"),
        ("1 == 1.0 && 2 != 3 || false", "true"),
        ("9007199254740992+1", "9007199254740993"),
    ] {
        let specification = format!("Main = Is<{expression}>; Is<v> = e(v);");
        assert_eq!(
            written(&specification, &format!("e({value})")),
            "Maybe True",
            "{expression}"
        );
    }
}

#[test]
fn patterns_match_json() {
    for (pattern, event, matches) in [
        ("{a: {b: 1}}", r#"{"a": {"c": 0, "b": 1}, "d": 2}"#, true),
        ("{a: null}", "{}", false),
        ("{a: 1}", r#"{"a": 1.0}"#, false),
        ("{a: -1.50}", r#"{"a": -1.5}"#, true),
        (
            "{a: 18446744073709551615}",
            r#"{"a": 18446744073709551614}"#,
            false,
        ),
        (
            "{a: 2.675045270915847}",
            r#"{"a": 2.6750452709158474}"#,
            false,
        ),
        ("{a: [1, _]}", r#"{"a": [1, 2, 3]}"#, false),
        (
            "{a: [1, ...], b: [...], c: []}",
            r#"{"a": [1], "b": [2], "c": []}"#,
            true,
        ),
        (
            "{'a b': 'é' | ('y' | true), Not: _}",
            r#"{"a b": "\u00e9", "Not": 0}"#,
            true,
        ),
        ("{a: [x, x]}", r#"{"a": [1, 2]}"#, false),
        (
            "{a: [x, _] | [_, x], b: x}",
            r#"{"a": [1, 2], "b": 2}"#,
            true,
        ),
        ("{a: 1} | {b: 2}", r#"{"b": 2}"#, true),
        ("{not: 1, with: 2}", r#"{"not": 1, "with": 2}"#, true),
    ] {
        let specification = format!("e matches {pattern}; Main = e;");
        assert_eq!(
            accepts(&specification, &[event]),
            matches,
            "{pattern} on {event}"
        );
    }
}

#[test]
fn a_bound_value_acts_as_a_pattern() {
    // Enough are open for the index to be used.
    let specification = "put(v) matches {put: v}; get(v) matches {get: v};
        Main = {let v; put(v) (Main | get(v))}!;";
    let puts = [r#"{"put": [{"a": 1}, "x"]}"#; 6];
    for (get, matches) in [
        (r#"{"get": [{"a": 1, "b": 2}, "x"]}"#, true),
        (r#"{"get": [{}, "x"]}"#, false),
        (r#"{"get": [{"a": 1}, "x", 0]}"#, false),
    ] {
        assert_eq!(
            accepts(specification, &[&puts[..], &[get]].concat()),
            matches,
            "{get}"
        );
    }
}

#[test]
fn event_types_derive_from_others() {
    let declarations = "
        e(x, y) matches {x: x, y: y};
        e(x) matches e(x, 'p' | {q: _}) | e(0, x);
        either(x, y) matches {x: x} | {y: y};
        quiet(limit) not matches e(_, _) with limit > 0;
        above(limit) matches e(x, _) with x > limit;";
    for (main, events, accepted) in [
        ("e(1)", &[r#"{"x": 1, "y": {"q": 5}}"#][..], true),
        ("e(1)", &[r#"{"x": 0, "y": 1}"#], true),
        ("e(1)", &[r#"{"x": 1, "y": 1}"#], false),
        (
            "{let x, y; either(x, y) e(x, y)}",
            &[r#"{"x": 1}"#, r#"{"x": 1, "y": 9}"#],
            true,
        ),
        ("quiet(1)", &["{}"], true),
        ("quiet(0)", &["{}"], false),
        ("N<1>; N<k> = above(k+1)", &[r#"{"x": 3, "y": 0}"#], true),
        ("N<1>; N<k> = above(k+1)", &[r#"{"x": 2, "y": 0}"#], false),
        ("N<1>; N<k> = e(k+1, 0)", &[r#"{"x": 2, "y": 0}"#], false),
    ] {
        assert_eq!(
            accepts(&format!("{declarations} Main = {main};"), events),
            accepted,
            "{main}"
        );
    }
}

#[test]
fn constraints_are_solved() {
    for (constraint, holds) in [
        ("abs(d) <= 1 && d == (v-2)/2", true),
        ("abs(d) <= 0.4 && d == (v-2)/2", false),
        ("p+q == v && p-q == 1 && p*q == 2", true),
        ("p+q == v && 2*p+2*q == 7", false),
        ("p >= v && p <= 3", true),
        ("p > v && p <= 3", false),
        ("p > v && p < 3.00001", true),
        ("p < q && q < r && r < p+v-3", false),
        ("p >= v && p <= 3 && p != 3", false),
        ("(p == 1 || p == 4) && p > v", true),
        ("abs(p-v) < 1 && max(p, 0) > 4", false),
        ("min(p, q) >= v && p+q <= 6", true),
        (
            "e1 == v-g*2 && e2 == 6.000015-g*4 && abs(e1) <= 10^-5 && abs(e2) <= 10^-5",
            true,
        ),
        (
            "e1 == v-g*2 && e2 == 6.000035-g*4 && abs(e1) <= 10^-5 && abs(e2) <= 10^-5",
            false,
        ),
        ("p*q == v", true),
        ("v/10 == 0.1+0.2", true),
        ("v/0 > 1", false),
        ("text > 0", false),
        ("text == 'x'", true),
    ] {
        let specification = format!("e matches {{v: v, text: text}} with {constraint}; Main = e;");
        assert_eq!(
            accepts(&specification, &[r#"{"v": 3, "text": "x"}"#]),
            holds,
            "{constraint}"
        );
    }
}

#[test]
fn a_wildcard_argument_is_an_unknown_and_an_equation_can_bind() {
    let declarations = "
        spend(total, used) matches {used: used} with used <= total && total <= 10;
        next(n) matches {n: m} with n == m+1;
        is(n) matches {n: n};";
    let accepted = |main, events| accepts(&format!("{declarations} Main = {main};"), events);
    assert!(accepted("spend(_, _)", &[r#"{"used": 10}"#]));
    assert!(!accepted("spend(_, _)", &[r#"{"used": 11}"#]));
    assert!(accepted(
        "{let n; next(n) is(n)}",
        &[r#"{"n": 1}"#, r#"{"n": 2}"#]
    ));
    assert!(!accepted(
        "{let n; next(n) is(n)}",
        &[r#"{"n": 1}"#, r#"{"n": 3}"#]
    ));
}

#[test]
fn a_written_event_matches_by_name_and_as_its_declaration_would() {
    let specification = "
        open(f) matches {call: 'open', args: [f, ...]};
        slow matches {speed: s} with s < 10;
        call matches {call: _};
        other not matches open(_) | slow;
        Main = (call >> open(1)) /\\ (any slow other);";
    assert_eq!(written(specification, "open(1) slow stop"), "Maybe True");
    assert_eq!(written(specification, "open(2)"), "at 1");
    assert_eq!(written(specification, "open(1) slow slow"), "at 3");
}
