//! Remote locals, and questions that cannot mean what their user meant.

use super::{asking, input, loaded, model, refusal};
use pml_model::{ExprKind, Input, Query, Use};

#[test]
fn a_remote_local_may_be_declared_later() {
    let model = model(
        "never { Q[0]:r.a[Q:i] == 1 }
        active proctype P() { byte Q; assert(P:late == (Q -> Q : 2)); byte late = 1 }
        typedef R { byte b, a[2] }
        active proctype Q() { R r; byte i }",
    );
    let mut read = Vec::new();
    for id in model.proctype_ids() {
        model.for_each_use(id, &mut |used| {
            if let Use::Evaluate(part) = used
                && let ExprKind::RemoteRead(_, place) = &part.kind
            {
                let name = &model[place.variable].path.last().unwrap().name;
                read.push((&**name, place.indices.len()));
            }
        });
    }
    assert_eq!(read, [("a", 1), ("i", 0), ("late", 0)]);
    let absent = input("active proctype P() { P:lat; byte late }");
    assert_eq!(refusal(&absent).unwrap(), "`P` has no variable `lat`");
}

#[test]
fn a_remote_local_must_be_the_only_one_of_its_name() {
    let ambiguous = Some("`P` has more than one variable named `t`".to_owned());
    for body in ["f(); f()", "{ byte t }; { bit t }", "f(); byte t"] {
        let text = format!("inline f() {{ byte t; t++ }} active proctype P() {{ {body} }}");
        assert_eq!(
            refusal(&asking(&text, &[Query::Reach("P:t".into())])),
            ambiguous
        );
        assert_eq!(
            refusal(&input(&format!("init {{ P[1]:t > 0 }} {text}"))),
            ambiguous
        );
        let unasked = loaded(&input(&format!("{text} ltl a {{ [] P:t }}")));
        assert_eq!(unasked.uncheckable[0].0, "a");
    }
    let record = "typedef T { bit a, b } active proctype P() { T t } init { byte t; P:t.a }";
    assert_eq!(refusal(&input(record)), None);
}

fn with_pc_value(body: &str) -> Input {
    input(&format!(
        "byte x, k = 5, a[9]; chan c = [1] of {{ byte }}; chan d = [1] of {{ byte }}
        proctype Five(byte n) {{ n == 5 }} proctype Get(chan from) {{ from?5 }}
        proctype Unused() {{ pc_value(0) == 5 }}
        init {{ {body} }}"
    ))
}

#[test]
fn a_pc_value_is_no_number() {
    for body in [
        "assert(pc_value(0) != 5)",
        "2 + 3 < pc_value(0)",
        "pc_value(0) == k",
        "pc_value(0)",
        "x = pc_value(0) - 5",
        "(x -> pc_value(0) : 0) == 5",
        "a[pc_value(0)] = 1",
        "do :: x == 5 :: x = a[1] :: a[1] = pc_value(0) od",
        "byte at = pc_value(0); at == 5",
        "run Five(pc_value(0))",
        "c!pc_value(0); c?x; x == 5",
        "c!pc_value(0); c?[5]",
        "c!pc_value(0); run Get(c)",
        "c!5; c?eval(pc_value(0))",
    ] {
        let message = refusal(&with_pc_value(body)).expect(body);
        assert_eq!(message, "a `pc_value` can be compared only with another");
    }
    for body in [
        "pc_value(0) == pc_value(k - 4)",
        "x = pc_value(0); x != pc_value(0); k == 5",
        "printf(\"%d\", pc_value(0) + 1)",
        "c!pc_value(0); c?eval(pc_value(1)); d!5; d?5",
    ] {
        assert_eq!(refusal(&with_pc_value(body)), None, "{body}");
    }
}

#[test]
fn only_the_checks_that_read_a_pc_value_are_refused() {
    let text = "byte x; init { x = pc_value(0) } never bad { x == 2 } never good { skip }
        ltl bad { [] pc_value(0) != 2 } ltl good { [] true }";
    let good = loaded(&asking(text, &[Query::Ltl("good".into())]));
    assert_eq!(good.model[good.queries[0]].name, "good");
    let claims = good.model.proctype_ids().skip(1);
    assert!(
        claims
            .map(|id| good.require_claim(id).is_ok())
            .eq([false, true])
    );
    for query in [Query::Ltl("bad".into()), Query::Invariant("x < 3".into())] {
        assert!(
            refusal(&asking(text, &[query]))
                .unwrap()
                .contains("`pc_value`")
        );
    }
}

#[test]
fn a_lone_word_must_name_a_block_or_a_temporal_formula() {
    let text = "#define safe (x < 2)\n#define same x\n#define yes 1\n#define live <> x
        mtype = { red }; byte x; init { x++ } ltl X { [] x }";
    let ask = |word: &str| refusal(&asking(text, &[Query::Ltl(word.into())]));
    for word in ["x", " x ", "safe", "same", "yes", "red", "absent"] {
        let expected = format!("the model has no `ltl` block named `{}`", word.trim());
        assert_eq!(ask(word), Some(expected));
    }
    for formula in ["X", "live", "(x)", "x == 0", "true"] {
        assert_eq!(ask(formula), None, "{formula}");
    }
}

#[test]
fn an_unread_define_must_not_be_a_macro_in_another_case() {
    let with = |directives: &str| Input {
        defines: vec![("fixed".into(), "1".into())],
        ..input(&format!("{directives}\ninit {{ skip }}"))
    };
    for directives in [
        "#define FIXED 0",
        "#define Fixed(x) x\n#undef Fixed",
        "#ifdef FIXED\n#endif",
        "#if 0\n#elif defined(A) || FIXED > 1\n#endif",
        "#if 0\n#ifndef FIXED\n#endif\n#endif",
    ] {
        let message = refusal(&with(directives)).expect(directives);
        assert_eq!(message, "the model never reads `-D fixed`");
    }
    for (directives, warnings) in [
        ("#define FIXES 0", 1),
        ("#define FIXED 0\n#if 0\n#ifdef fixed\n#endif\n#endif", 1),
        ("#define FIXED 0\nbyte x = fixed;", 0),
    ] {
        assert_eq!(
            loaded(&with(directives)).warnings.len(),
            warnings,
            "{directives}"
        );
    }
}
