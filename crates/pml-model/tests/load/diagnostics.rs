//! Errors and warnings, as the user sees them.

use super::{asking, input, loaded};
use pml_model::{Input, Query, load};

fn refusals(inputs: impl IntoIterator<Item = Input>) -> String {
    let each = inputs.into_iter().map(|input| match load(&input) {
        Ok(_) => panic!("accepted: {input:?}"),
        Err(refusal) => refusal.to_string(),
    });
    each.collect::<Vec<_>>().join("\n=====\n")
}

fn warnings(input: &Input) -> String {
    let loaded = loaded(input);
    let each = loaded
        .warnings
        .iter()
        .map(|warning| warning.render(&loaded.model.sources, false));
    each.collect::<Vec<_>>().join("\n")
}

#[test]
fn preprocessor_errors() {
    insta::assert_snapshot!(refusals(
        [
            "#defin N 3",
            "#if N >\n#endif",
            "#ifdef N\ninit { skip }",
            "#else",
            "#ifndef N\n#error N is needed\n#endif",
            "#include \"absent.h\"",
            "#define F(a, b) a\ninit { F(1) }",
            "init { skip } /* never closed",
        ]
        .map(input)
    ));
}

#[test]
fn syntax_errors() {
    insta::assert_snapshot!(refusals(
        [
            "init { printf(“a”); 1 – 1 }",
            "init { c_code { now.x = $1; } }",
            "init { byte x; x = 1 x = 2 }\nproctype P(byte a, byte b) { skip }",
            "init {\n  do\n  :: skip\n  fi\n}",
            "init {\n  skip\n\nactive proctype P() { skip }",
            "init { byte x; x += 1 }",
            "init { byte x; if (x > 0) { skip } }",
            "inline acquire() { skip }\ninit { aquire() }",
            "activ proctype P() { skip }",
            "inline f() { f() }\ninit { f() }",
            "byte len; init { skip }",
        ]
        .map(input)
    ));
}

#[test]
fn habits_from_other_languages_get_promelas_form() {
    for (text, form) in [
        ("byte floor\ninit { true && floor = 2 -> skip }", "`==`"),
        ("bit a, b\ninit { a > 0 and b }", "`&&`"),
        ("const int N = 3", "`#define NAME 3`"),
        ("#define N 3;\nbit a[N]", "no `=` or `;`"),
        ("#define N = 3\nbit a[N]", "no `=` or `;`"),
        ("enum { up, down }", "mtype ="),
        ("struct T { byte x }", "typedef"),
        ("boolean b\ninit { skip }", "`bool`"),
        ("init { float f }", "whole numbers"),
        ("init() { skip }", "`init { ... }`"),
        ("bit[3] a", "`byte name[3]`"),
        ("chan c[1] of { bit }", "`chan name = [2]"),
        ("byte x\ninit { x = (x < 2) ? 1 : 0 }", "-> a : b"),
        ("bit a\ninit { a }\nltl { G F a }", "`[]` for G"),
        ("bit a\ninit { a }\nltl { G (a) }", "`[]` for G"),
        ("bit a\ninit { a }\nltl { [] (a => a) }", "`->`"),
    ] {
        let refusal = refusals([input(text)]);
        let help = refusal.lines().find(|line| line.contains("help:"));
        assert!(help.is_some_and(|help| help.contains(form)), "{refusal}");
    }
}

#[test]
fn errors_of_meaning() {
    insta::assert_snapshot!(refusals([
        "byte count, a[2]\ninit {\n  cuont++\n  a = 1\n  count!1\n  goto don\ndone: break\n}",
        "#define READY (flg == 1)\nbit flag\ninline wait(v) { READY && v }\ninit { wait(other); wait(flag) }",
        "typedef T { byte next }\nT s, t\ninit { s.nxt = 1; s = t }",
        "byte x\ninit { byte x; Missing m; m.f = 1 }",
        "proctype P(byte a) { here: skip }\ninit { run P(); run Q(); P@her; 1 + run P(1) }",
        "init { if :: if :: false :: else fi :: else fi }",
        "init { goto in; d_step { skip; in: skip } }",
        "proctype P() { skip }",
        "active proctype P() { byte n }\nltl { [] n < 3 }",
    ].map(input)));
}

#[test]
fn errors_point_into_arguments() {
    let model =
        "#define high (x > 3)\nbyte x\ninit { x++ }\nltl bounded { [] !high }\nltl { <> x }";
    let queries = [
        Query::Ltl("bonded".into()),
        Query::Ltl("[] (high -> ".into()),
        Query::Invariant("x < 2 && hihg".into()),
        Query::Reach("<> x".into()),
    ];
    insta::assert_snapshot!(refusals(queries.map(|query| asking(model, &[query]))));
}

#[test]
fn doubtful_models_get_warnings() {
    let text = "#define N 2
chan c = [N] of { bit }
byte i
init {
  if :: c?1 :: else fi
  do :: end: _nr_pr == 1 -> break od
again: for (i : 1 .. N) { goto again }
}
ltl { i -> i -> <> i }";
    let defines =
        [("N", "3"), ("SAFETY", "1"), ("NN", "1")].map(|(name, value)| (name.into(), value.into()));
    insta::assert_snapshot!(warnings(&Input {
        defines: defines.into(),
        ..input(text)
    }));
}

#[test]
fn sound_models_get_none() {
    let text = "#ifndef N
#define N 2
#endif
chan c = [N] of { bit }
init { end: do :: retry: c!1 :: timeout -> goto retry od; _nr_pr == 1 }";
    assert_eq!(
        warnings(&Input {
            defines: vec![("N".into(), "3".into())],
            ..input(text)
        }),
        ""
    );
}

#[test]
fn no_control_character_reaches_the_terminal_in_an_excerpt() {
    let is_control = |c: char| c.is_control() && c != '\n';
    let controls = ('\0'..='\u{9f}').filter(|&c| is_control(c));
    let shown = refusals(controls.map(|c| input(&format!("init {{ /* {c} */ absent }}"))));
    assert!(
        shown.contains("*/ absent") && !shown.contains(is_control),
        "{shown:?}"
    );
}
