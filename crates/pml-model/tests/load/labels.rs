//! An observed label is refused just where `spin -a` refuses it.

use super::{asking, input, refusal};
use pml_model::Query;

fn with_body(body: &str, label: &str) -> String {
    let inlines = "inline f() { L: x++; x-- } inline g() { L: do :: x++ :: break od }
        inline h() { byte t; L: x++ } inline plain() { x++; x-- }";
    format!("byte x; {inlines} active proctype P() {{ skip; {body} }}").replace('L', label)
}

const REFUSED: [(&str, &str); 17] = [
    ("f()", "an inline"),
    ("do :: f() od", "an inline"),
    ("{ L: x++ }", "a block"),
    ("{ { L: x++ } }", "a block"),
    ("{ L: if :: x++ fi }", "a block"),
    ("{ L: goto m }; m: skip", "a block"),
    ("{ L: atomic { x++ } }", "a block"),
    ("{ L: select (x : 1 .. 2) }", "a block"),
    ("do :: atomic { L: x++ } od", "an `atomic`"),
    ("d_step { L: x++ }", "a `d_step`"),
    ("d_step { skip; d_step { L: x++ } }", "a `d_step`"),
    ("{ x++ } unless { L: x == 2 }", "an escape"),
    ("{ x++ } unless L: plain()", "an escape"),
    ("{ x++ } unless f()", "an escape"),
    (
        "{ L: x++ } unless { x == 2 }",
        "the left side of an `unless`",
    ),
    (
        "m: { L: x++ } unless { x == 2 }",
        "the left side of an `unless`",
    ),
    ("L: x++ unless { x == 2 }", "the left side of an `unless`"),
];

#[test]
fn an_observed_label_cannot_open_a_sequence() {
    for (body, what) in REFUSED {
        let expected = |label| Some(format!("the label `{label}` cannot open {what}"));
        for label in ["end", "accept1", "progress_a"] {
            assert_eq!(
                refusal(&input(&with_body(body, label))),
                expected(label),
                "{body}"
            );
        }
        let text = with_body(body, "cs");
        assert_eq!(refusal(&input(&text)), None, "{body}");
        for watching in [
            input(&format!("{text} ltl {{ [] !P@cs }}")),
            input(&format!("never {{ P[0]@cs }} {text}")),
            asking(&text, &[Query::Reach("P@cs".into())]),
        ] {
            assert_eq!(refusal(&watching), expected("cs"), "{body}");
        }
    }
}

#[test]
fn it_can_stand_before_one_or_on_a_loop() {
    for body in [
        "g()",
        "h()",
        "L: plain()",
        "L: d_step { x++ }",
        "{ L: for (x : 1 .. 2) { skip } }",
        "{ L: select (x : 1 .. x) }",
        "for (x : 1 .. 2) { L: skip }",
        "atomic { L: do :: x++ od }",
        "{ if :: L: x++ fi }",
        "L: { x++ } unless { x == 2 }",
        "L: plain() unless { x == 2 }",
        "L: do :: x++ od unless { x == 2 }",
        "{ x++ } unless { x == 2 -> L: x = 0 }",
    ] {
        assert_eq!(refusal(&input(&with_body(body, "accept"))), None, "{body}");
    }
}
