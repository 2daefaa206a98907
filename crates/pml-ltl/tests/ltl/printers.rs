//! The three formats.

use crate::support::automaton;

const NAMES: [&str; 2] = ["x > 0", "done"];

#[test]
fn hoa() {
    let expected = r#"HOA: v1
name: "x > 0 U done"
States: 2
Start: 0
AP: 2 "x > 0" "done"
acc-name: Buchi
Acceptance: 1 Inf(0)
properties: trans-labels explicit-labels state-acc
--BODY--
State: 0
[0&!1] 0
[1] 1
State: 1 {0}
[t] 1
--END--
"#;
    assert_eq!(
        automaton("U p0 p1").to_hoa(&NAMES, "x > 0 U done"),
        expected
    );
}

#[test]
fn never_claim() {
    let expected = "never { /* x > 0 U done */
S0:
  if
  :: ((x > 0) && !(done)) -> goto S0
  :: ((done)) -> goto accept_S1
  fi;
accept_S1:
  skip
}
";
    assert_eq!(
        automaton("U p0 p1").to_never(&NAMES, "x > 0 U done"),
        expected
    );
}

#[test]
fn never_claims_of_constants() {
    assert_eq!(
        automaton("t").to_never(&NAMES, "true"),
        "never { /* true */\naccept_S0:\n  skip\n}\n"
    );
    assert_eq!(
        automaton("f").to_never(&NAMES, "false"),
        "never { /* false */\nS0:\n  if\n  :: (false) -> goto S0\n  fi;\n}\n"
    );
}

#[test]
fn dot() {
    let expected = r#"digraph automaton {
  rankdir=LR; labelloc=t; label="x > 0 U done";
  start [shape=point, style=invis];
  start -> 0;
  0 [shape=circle];
  0 -> 0 [label="(x > 0) &amp;&amp; !(done)"];
  0 -> 1 [label="(done)"];
  1 [shape=doublecircle];
  1 -> 1 [label="true"];
}
"#;
    assert_eq!(
        automaton("U p0 p1").to_dot(&NAMES, "x > 0 U done"),
        expected
    );
}

#[test]
fn text_stays_text() {
    let (automaton, names, formula) = (automaton("G p0"), [r#"c == '"'"#], "a */\n\"\\N &lt; \x1b");
    let hoa = automaton.to_hoa(&names, formula);
    assert!(
        hoa.contains(r#"name: "a */ \"\\N &lt; \\u{1b}""#) && hoa.contains(r#"AP: 1 "c == '\"'""#),
        "{hoa}"
    );
    let dot = automaton.to_dot(&names, formula);
    assert!(
        dot.contains(r#"label="a */ \"\\N &amp;lt; \\u{1b}";"#)
            && dot.contains(r#"[label="(c == '\"')"]"#),
        "{dot}"
    );
    let never = automaton.to_never(&names, formula);
    assert_eq!(
        never.lines().next(),
        Some(r#"never { /* a * / "\N &lt; \u{1b} */"#)
    );
}
