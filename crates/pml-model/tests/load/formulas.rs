//! How formulas are grouped and split into propositions.

use super::{asking, loaded};
use pml_ltl::Formula;
use pml_model::{Query, Question, load, parse_formula};

fn prefix_form(formula: &Formula, propositions: &[String]) -> String {
    use Formula::*;
    let part = |operand| prefix_form(operand, propositions);
    let binary = |name, left, right| format!("{name}({}, {})", part(left), part(right));
    match formula {
        Constant(value) => value.to_string(),
        Proposition(number) => format!("{number}:`{}`", propositions[*number]),
        Not(operand) => format!("!{}", part(operand)),
        Next(operand) => format!("X {}", part(operand)),
        Always(operand) => format!("G {}", part(operand)),
        Eventually(operand) => format!("F {}", part(operand)),
        And(a, b) => binary("and", a, b),
        Or(a, b) => binary("or", a, b),
        Implies(a, b) => binary("implies", a, b),
        Equivalent(a, b) => binary("iff", a, b),
        Until(a, b) => binary("U", a, b),
        WeakUntil(a, b) => binary("W", a, b),
        Release(a, b) => binary("V", a, b),
    }
}

const MODEL: &str = "#define big (x > 3)\nbyte a, b, x, next; ltl named { [] a } active proctype P() { byte v; cs: skip }";

#[test]
fn formulas_about_a_model() {
    let cases = [
        ("[] x > 0", "G 0:`x > 0`"),
        ("[] a && b", "and(G 0:`a`, 1:`b`)"),
        ("[] !(a && b)", "G !0:`a && b`"),
        ("a -> b -> x", "implies(implies(0:`a`, 1:`b`), 2:`x`)"),
        (
            "a U b == 1 && x < -1",
            "and(U(0:`a`, 1:`b == 1`), 2:`x < -1`)",
        ),
        (
            "always (big implies eventually !(x>3))",
            "G implies(0:`x > 3`, F !0:`x > 3`)",
        ),
        (
            "a weakuntil b \\/ a V b <-> true",
            "iff(or(W(0:`a`, 1:`b`), V(0:`a`, 1:`b`)), true)",
        ),
        ("next next == 1", "X 0:`next == 1`"),
        ("<>[] (P[0]@cs || P:v)", "F G 0:`P[0]@cs || P:v`"),
        ("[] (a -> x : b) > 1", "G 0:`(a -> x : b) > 1`"),
        (" named ", "G 0:`a`"),
    ];
    for (text, expected) in cases {
        let loaded = loaded(&asking(MODEL, &[Query::Ltl(text.into())]));
        let Question::Ltl {
            formula,
            propositions,
        } = &loaded.model[loaded.queries[0]].question
        else {
            panic!("{text}")
        };
        let propositions: Vec<_> = propositions
            .iter()
            .map(|each| loaded.model.show(each))
            .collect();
        assert_eq!(prefix_form(formula, &propositions), expected);
    }
}

#[test]
fn formulas_about_no_model() {
    let cases = [
        ("[](p && !q || 0)", "G or(and(0:`p`, !1:`q`), false)"),
        ("Xp0 U XX!p0", "U(X 0:`p0`, X X !0:`p0`)"),
        ("X(XMAX) V (n  > 1)", "V(X 0:`XMAX`, 1:`n > 1`)"),
        (
            "full -> <>(len(c) == 0)",
            "implies(0:`full`, F 1:`len(c) == 0`)",
        ),
    ];
    for (text, expected) in cases {
        let (formula, propositions, _) = parse_formula(text).unwrap();
        assert_eq!(prefix_form(&formula, &propositions), expected);
    }
}

#[test]
fn queries_are_named_by_kind() {
    let queries = [
        Query::Reach("big".into()),
        Query::Ltl("<> a".into()),
        Query::Invariant("a -> b".into()),
        Query::Ltl("named".into()),
        Query::Reach("a".into()),
    ];
    let loaded = loaded(&asking(MODEL, &queries));
    let names: Vec<_> = loaded
        .queries
        .iter()
        .map(|&id| &loaded.model[id].name)
        .collect();
    assert_eq!(
        names,
        ["reach_0", "formula_0", "invariant_0", "named", "reach_1"]
    );
    let Question::Invariant(invariant) = &loaded.model[loaded.queries[2]].question else {
        panic!()
    };
    assert_eq!(loaded.model.show(invariant), "!a || b");
}

#[test]
fn a_formula_with_timeout_does_not_keep_others_from_being_asked() {
    let text = "init { skip } ltl stuck { <> timeout } ltl fine { [] true }";
    let fine = loaded(&asking(text, &[Query::Ltl("fine".into())]));
    assert_eq!(fine.model[fine.queries[0]].name, "fine");
    assert!(load(&asking(text, &[Query::Ltl("stuck".into())])).is_err());
}
