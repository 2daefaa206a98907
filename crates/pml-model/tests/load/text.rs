//! Statements as written, and what `printf` prints.

use super::{model, statements};
use pml_model::{Action, ExprKind};

#[test]
fn a_statement_is_shown_as_written_in_its_body() {
    let model = model(
        "#define conserved (a + b == 10)
         #define SET(v, e) v = e
         #define BOTH(s) atomic { s; b++ }
         #define N 2
         inline bump(v) { v = v + N; v }
         byte a, b, f[N]
         init {
           assert(conserved); conserved; SET(a, b); BOTH(a--); bump(f[a])
           !f[1 - /* other */
              _pid]
         }",
    );
    let expected = [
        "assert(conserved)",
        "conserved",
        "SET(a, b)",
        "a--",
        "BOTH(a--)",
        "v = v + N",
        "v",
        "!f[1 - _pid]",
    ];
    assert_eq!(statements(&model), expected);
}

#[test]
fn a_part_of_an_expression_is_shown_where_it_was_written() {
    let model = model(
        "#define LOW (a < 2)\nbyte a, f[2]; inline test(v) { LOW && v > 0 } init { test(f[a]) }",
    );
    let Action::Condition(condition) = &model.transitions[0].action else {
        panic!()
    };
    let mut parts = Vec::new();
    condition.visit(&mut |part| {
        parts.extend((!matches!(part.kind, ExprKind::Number(_))).then(|| model.text(part.span)))
    });
    assert_eq!(
        parts,
        ["LOW && v > 0", "(a < 2)", "a", "v > 0", "f[a]", "a"]
    );
}

#[test]
fn line_ends_and_quirks_separate_as_in_spin() {
    let cases: [(&str, &[&str]); 7] = [
        ("x = 5\n - 1", &["x = 5", "- 1"]),
        ("x = 5 -\n 1; x = (x\n - 1)", &["x = 5 - 1", "x = (x - 1)"]),
        (
            "x = 1 /* a\n */ x = 2 \\\n x = 3",
            &["x = 1", "x = 2", "x = 3"],
        ),
        (
            "atomic { x = 1 } x = 2 -> -> x = 3;;",
            &["x = 1", "x = 2", "x = 3"],
        ),
        ("x > 0 --> x--", &["x > 0", "x--"]),
        ("x++ /* outer /* inner */ */", &["x++"]),
        ("x++\n ltl { [] x }\n x--", &["x++", "x--"]),
    ];
    for (body, expected) in cases {
        assert_eq!(
            statements(&model(&format!("byte x; init {{ {body} }}"))),
            expected
        );
    }
}

#[test]
fn printf_converts_and_pads() {
    let model = model(
        r#"mtype = { on }; mtype:fruit = { fig }; mtype:fruit f; int n;
           init { printf("%d %u %x %o %c %e %e %e|%3d|%-3d|%04d|100%% %s \"%d\"\n", n, n, n, n, n, on, f, f, n, n, n) }"#,
    );
    let Action::Print { format, arguments } = &model.transitions[0].action else {
        panic!()
    };
    let printed = model.printed(format, arguments, &[-1, -1, 255, 8, 65, 1, 1, 0, 7, 7, -7]);
    assert_eq!(
        printed,
        "-1 4294967295 ff 10 A on fig 0|  7|7  |-007|100% %s \"%d\"\n"
    );
}
