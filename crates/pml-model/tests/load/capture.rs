//! A model cannot change what a question from outside it means.

use crate::input;
use pml_model::{Input, Query, Question};

const MODEL: &str = "
    typedef T { bit f; bit g }; T t; mtype = { idle, busy }; mtype state; chan c = [1] of { byte };
    bool in_crit[2], zero[2], a, b; byte n;
    active proctype P() { byte own, other; cs: a = 1; out: b = 1 }
";

/// The last formula as it was read, or else the first error.
fn reading(input: &Input) -> String {
    let model = match pml_model::load(input) {
        Ok(loaded) => loaded.model,
        Err(refusal) => return refusal.diagnostics[0].message.clone(),
    };
    let property = model.properties.last().unwrap();
    let text = match &property.question {
        Question::Ltl {
            formula,
            propositions,
        } => formula.show(&|number| model.show(&propositions[number])),
        Question::Invariant(condition) | Question::Reach(condition) => model.show(condition),
    };
    format!("{}: {text}", property.name)
}

fn against_file(tail: &str, properties: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let header = "#ifndef H\n#define H\n#define MOST 1\n#endif\n";
    std::fs::write(folder.path().join("h.h"), header).unwrap();
    std::fs::write(folder.path().join("p.ltl"), properties).unwrap();
    reading(&Input {
        properties_file: Some(folder.path().join("p.ltl")),
        include_dirs: vec![folder.path().into()],
        defines: vec![("N".into(), "3".into())],
        ..input(&format!("{MODEL}\n{tail}\n"))
    })
}

fn against(tail: &str, formula: &str) -> String {
    against_file(tail, &format!("ltl f {{ {formula} }}"))
}

#[test]
fn a_macro_may_not_hide_what_a_question_names() {
    for (name, body, formula, hidden) in [
        ("in_crit", "zero", "[] !in_crit[0]", "a variable"),
        ("a", "(b)", "[] a", "a variable"),
        ("busy", "idle", "[] (state != busy)", "an mtype value"),
        ("cs", "out", "[] !P@cs", "a label"),
        ("f", "g", "[] t.f", "a field"),
        ("own", "other", "[] P:own", "a variable"),
    ] {
        let tail = format!("#define {name} {body}");
        let error = format!("the model's macro `{name}` hides {hidden} of that name");
        assert_eq!(against(&tail, formula), error);
        let indirect = format!("#define ID(x) x\n#define F ID({formula})\nltl q {{ F }}");
        assert_eq!(against_file(&tail, &indirect), error);
        let condition = &formula[3..];
        for query in [
            Query::Ltl(formula.into()),
            Query::Invariant(condition.into()),
            Query::Goal(format!("goal={condition}")),
        ] {
            let asked = crate::asking(&format!("{MODEL}\n{tail}"), &[query]);
            assert_eq!(reading(&asked), error);
        }
    }
    let passed = against_file("#define cs out", "#define AT(l) P@l\nltl f { [] AT(cs) }");
    assert!(passed.contains("hides a label"), "{passed}");
    let renamed = against("proctype Q() { cs: skip }\n#define P Q", "[] !P@cs");
    assert!(renamed.contains("hides a proctype"), "{renamed}");
}

#[test]
fn a_macro_is_one_operand() {
    for (tail, formula, meant) in [
        ("#define p a || b", "[] !p", "[] !(a || b)"),
        ("#define p a || b", "p && [] a", "(a || b) && [] a"),
        ("#define p a implies b", "[] p", "[] (a -> b)"),
        ("#define M N + 1", "[] (n < 2 * M)", "[] (n < 2 * (3 + 1))"),
        ("#define cs P@cs", "[] !cs", "[] !P@cs"),
        (
            "#define flag zero\n#define me t",
            "[] (flag[0] == me.f)",
            "[] (zero[0] == t.f)",
        ),
        (
            "#define at(i) in_crit[i]",
            "[] at(N - 3)",
            "[] in_crit[3 - 3]",
        ),
        ("#define W 4", "[] (n < W)", "[] (n < 4)"),
    ] {
        let plain = against("", meant);
        assert!(plain.starts_with("f: "), "{plain}");
        assert_eq!(against(tail, formula), plain);
    }
    for (tail, error) in [
        ("#define p a) || (true", "is not a whole expression"),
        ("#define p", "is not a whole expression"),
        ("#define p a } ltl g { a", "is not a whole expression"),
        ("#define DROP(x) a\n#define p DROP(", "are never closed"),
        ("#define p (__LINE__ == 1)", "cannot bring `__LINE__`"),
        (
            "#define J(x, y) x##y\n#define p J(__LI, NE__)",
            "cannot bring `__LINE__`",
        ),
    ] {
        let read = against(tail, "[] !(p && b)");
        assert!(read.contains(error), "{tail}: {read}");
    }
}

#[test]
fn the_words_of_the_language_keep_their_meaning() {
    let formula = "always (a U (len(c) < N)) && X (true) && eventually (_nr_pr == 1)";
    let honest = against("", formula);
    assert!(honest.starts_with("f: "), "{honest}");
    for tail in [
        "#define always(x) true",
        "#define eventually !",
        "#define U ||",
        "#define X",
        "#define len(x) 0",
        "#define true false",
        "#define _nr_pr 1",
        "#define ltl ltl g { true } ltl",
        "#define f other",
        "#undef N\n#define N 9",
        "#undef N",
    ] {
        assert_eq!(against(tail, formula), honest, "{tail}");
    }
    assert!(!against("#undef N\nmtype = { N }", formula).starts_with("f: "));
}

#[test]
fn the_model_does_not_choose_what_a_file_asks() {
    for directive in [
        "#ifdef EASY",
        "#ifndef EASY",
        "#ifndef EASY\n#define EASY 2",
        "#if EASY",
        "#if 0\n#elif defined(EASY)",
        "#define OWN EASY\n#if OWN > 0",
        "#if 1\n#include EASY",
    ] {
        let file = format!("{directive}\n#endif\nltl f {{ [] a }}");
        let read = against_file("#define EASY 1", &file);
        assert!(read.contains("cannot read the model's `EASY`"), "{read}");
    }
    let file = "#include \"h.h\"\n#if N == 3\nltl f { [] (n <= MOST) }\n#endif";
    let honest = against("", "[] (n <= 1)");
    for tail in ["#include \"h.h\"", "#define H\n#define MOST 9"] {
        assert_eq!(against_file(tail, file), honest);
    }
}

#[test]
fn an_mtype_or_a_proctype_may_not_pass_for_a_variable() {
    for formula in [
        "<> done",
        "[] !(a && done)",
        "[] (done <= N)",
        "[] (done != busy)",
    ] {
        let read = against("mtype = { done }", formula);
        assert_eq!(read, "`done` is an mtype name, not a variable");
    }
    assert!(against("", "[] (state == idle || c?[busy] || zero[busy])").starts_with("f: "));
    assert!(against("#define MODE idle", "[] (MODE == idle -> a)").starts_with("f: "));
    let read = against("proctype a() { bit z; skip }", "[] (n -> a : z)");
    assert_eq!(read, "`a` is both a proctype and a variable");
}
