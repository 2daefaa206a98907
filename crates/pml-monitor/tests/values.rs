//! Strings and numbers mean the same in a specification, in a log and in arithmetic.

use pml_monitor::{Report, Specification, WrittenTrace};

const BIG: &str = "18446744073709551616";
const NEXT: &str = "18446744073709551617";

fn check(declaration: &str, event: &str) -> Result<Report, String> {
    let text = format!("e matches {declaration}; Main = e;");
    let specification = Specification::from_text("test.rml", &text).map_err(|it| it.to_string())?;
    (specification.check_log(event.as_bytes())).map_err(|it| it.to_string())
}

fn matches(declaration: &str, event: &str) -> bool {
    check(declaration, event).unwrap().verdict.is_accepted()
}

#[test]
fn a_string_has_the_escapes_of_json() {
    for string in [
        r#""Ren\u00e9""#,
        r#""\ud83d\ude00""#,
        r#""\b\f\n\r\t\\\/\"""#,
    ] {
        let object = format!("{{{string}: {string}}}");
        assert!(matches(&object, &object), "{string}");
    }
    assert!(matches(r"{a: 'Ren\u00E9\'s'}", r#"{"a": "René's"}"#));
    for string in [
        r"C:\dir",
        r"\x41",
        r"\u00e",
        r"\ud83d",
        r"\ude00\ud83d",
        r"\0",
    ] {
        let error = check(&format!("{{a: '{string}'}}"), "{}").unwrap_err();
        assert!(error.contains("this is not an escape"), "{error}");
    }
}

#[test]
fn whole_numbers_are_exact_at_any_size() {
    let huge = "9".repeat(299);
    for (a, b) in [
        (BIG, NEXT),
        (BIG, "18446744073709551616.0"),
        ("9223372036854775808", "9223372036854775809"),
        ("-9223372036854775809", "-9223372036854775808"),
        (&format!("{huge}0"), &format!("{huge}1")),
        ("-0", "0.0"),
    ] {
        let event = |x: &str, y: &str| {
            format!(r#"{{"\\": "1\" 2", "t": [true, 1e-3], "x": {x}, "y": {y}}}"#)
        };
        let pattern = format!("{{x: {a}}}");
        assert!(
            matches(&pattern, &event(a, b)) && !matches(&pattern, &event(b, a)),
            "{a}"
        );
        let twice = "{x: v, y: v}";
        assert!(
            matches(twice, &event(a, a)) && !matches(twice, &event(a, b)),
            "{a}"
        );
        for (second, accepted) in [(a, true), (b, false)] {
            let trace = format!("e({a}) e({second})");
            let written = WrittenTrace::from_text("test.rml", "Main = {let v; e(v) e(v)};", &trace);
            assert_eq!(
                written.unwrap().check().unwrap().verdict.is_accepted(),
                accepted,
                "{trace}"
            );
        }
    }
    let error = check("{x: 1}", &format!(r#"{{"x": {huge}{huge}}}"#)).unwrap_err();
    assert!(error.contains("number out of range"), "{error}");
}

#[test]
fn arithmetic_on_them_is_exact_or_refused() {
    let event = format!(r#"{{"x": {BIG}, "y": {NEXT}}}"#);
    let with = |constraint| check(&format!("{{x: x, y: y}} with {constraint}"), &event);
    for (constraint, holds) in [
        ("x == y", false),
        ("x < y && x + 1 == y && x == 2^64", true),
        ("(x*y)/x == y && max(x, y) == y && abs(-y) > x", true),
        ("2^200 == 2^200 + 1", false),
        (
            "y > 18446744073709551616.0 && x == 18446744073709551616.0",
            true,
        ),
        ("d == y - x && d > 0", true),
        ("x + d == y && d < 1", false),
        ("d == x && d == y", false),
        ("2*d == y - x && d > 0.4", true),
        ("2^4000000000 > 0", false),
    ] {
        assert_eq!(
            with(constraint).unwrap().verdict.is_accepted(),
            holds,
            "{constraint}"
        );
    }
    assert!(
        with("x < d && d < y")
            .unwrap_err()
            .contains("cannot be decided")
    );
}

#[test]
fn a_report_keeps_every_digit() {
    let text = "e(v) matches {e: v}; Main = {let v; e(v) e(v)};";
    let specification = Specification::from_text("test.rml", text).unwrap();
    let report = specification
        .explain([format!(r#"{{"e": [{NEXT}, null]}}"#)])
        .unwrap();
    assert_eq!(report.owed[0][0].event_type, format!("e([{NEXT},null])"));
    let json = serde_json::to_string(&report).unwrap();
    assert!(
        json.contains(&format!(r#""value":[{NEXT},null]"#)),
        "{json}"
    );
}
