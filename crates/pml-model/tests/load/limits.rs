//! Input just within a limit is accepted and input past it is refused, whatever the caller's stack.

use super::{input, model};
use pml_model::load;

#[track_caller]
fn assert_refused(text: &str, problem: &str) {
    let refusal = load(&input(text)).map(drop).unwrap_err();
    assert_eq!(refusal.diagnostics[0].message, problem);
    assert!(refusal.to_string().len() < 5000);
}

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

#[test]
fn nesting() {
    let pairs = [
        ("(", ")"),
        ("! ", ""),
        ("a[", "]"),
        ("{ ", " }"),
        ("atomic { ", " }"),
        ("if :: ", " fi"),
        ("do :: ", " od"),
        ("x unless ", ""),
        ("for (x in a) { ", " }"),
        ("c?[eval(", ")]"),
    ];
    for (open, close) in pairs {
        let text = |depth| {
            format!(
                "byte x, a[1]; chan c; init {{ {} }}",
                nest(open, "x", close, depth)
            )
        };
        model(&text(if open.starts_with("c?") { 490 } else { 990 }));
        assert_refused(&text(20_000), "this is nested too deeply");
    }
    assert_refused(
        &format!("ltl {{ {} }}", nest("[]", "x", "", 20_000)),
        "this is nested too deeply",
    );
    assert_refused(
        &format!("#if {}\n#endif", nest("(", "1", ")", 20_000)),
        "this condition is nested too deeply",
    );
}

#[test]
fn chains_of_operators() {
    let text = |length| {
        format!(
            "byte x; init {{ x{0} }} ltl {{ x{1} }}",
            " + x".repeat(length),
            " U x".repeat(length)
        )
    };
    model(&text(1990));
    assert_refused(&text(20_000), "this expression chains too many operators");
}

/// `first`, then a line for each of 1 to `count` that may name the number before it.
fn tower(first: &str, count: usize, line: fn(usize, usize) -> String) -> String {
    (1..=count).fold(format!("{first}\n"), |text, level| {
        text + &line(level, level - 1) + "\n"
    })
}

#[test]
fn macros() {
    let doubling = tower("#define M0 skip;", 40, |n, before| {
        format!("#define M{n} M{before} M{before}")
    });
    assert_refused(
        &(doubling + "init { M40 }"),
        "the model expands to too much text",
    );
    let chain = tower("#define M0 skip", 300, |n, before| {
        format!("#define M{n} M{before}")
    });
    model(&format!("{chain} init {{ M240 }}"));
    assert_refused(&(chain + "init { M300 }"), "macros are nested too deeply");
    assert_refused(
        &format!("#define F(x) x\n{}", nest("F(", "1", ")", 300)),
        "macros are nested too deeply",
    );
    let pasting = "#define CAT(x) x ## x\n#define F(x) CAT(x)\n";
    assert_refused(
        &(pasting.to_string() + &nest("F(", "a", ")", 60)),
        "the model expands to too much text",
    );
}

#[test]
fn inlines() {
    let doubling = tower("inline f0() { skip }", 40, |n, before| {
        format!("inline f{n}() {{ f{before}(); f{before}() }}")
    });
    assert_refused(
        &(doubling + "init { f40() }"),
        "the model expands to too much text",
    );
    let chain = tower("inline f0() { skip }", 300, |n, before| {
        format!("inline f{n}() {{ f{before}() }}")
    });
    model(&format!("{chain} init {{ f240() }}"));
    assert_refused(
        &(chain + "init { f300() }"),
        "inlines are nested too deeply",
    );
}

#[test]
fn state_size() {
    model("int a[262144]; init { skip }");
    let too_large = "this makes the state too large";
    assert_refused("int a[262144]; bit b; init { skip }", too_large);
    assert_refused("int a[2000000000]; init { skip }", too_large);
    assert_refused("chan c = [2000000000] of { int }; init { skip }", too_large);
    assert_refused("active [200] proctype P() { int a[2000] }", too_large);
    let doubling = tower("typedef T0 { byte b }", 90, |n, before| {
        format!("typedef T{n} {{ T{before} a, b }}")
    });
    assert_refused(&format!("{doubling} T90 t; init {{ skip }}"), too_large);
    assert_refused(
        &(doubling + "chan c = [1] of { T90 }"),
        "the model's records, lists and messages have too many parts",
    );
}

#[test]
fn processes_and_channels() {
    model("chan c[255] = [0] of { bit }; active [255] proctype P() { skip }");
    assert_refused(
        "active [100000] proctype P() { skip }",
        "the number of processes must be from 0 to 255",
    );
    assert_refused(
        "active [255] proctype P() { skip } init { skip }",
        "the model starts too many processes",
    );
    assert_refused(
        "active [128] proctype P() { chan c[2] = [0] of { bit } }",
        "the model has too many channels",
    );
}

#[test]
fn errors_are_cut_to_the_first_few() {
    let text = tower("init {", 5000, |n, _| format!("unknown{n}++")) + "}";
    assert_eq!(load(&input(&text)).unwrap_err().diagnostics.len(), 20);
}

/// Each token of a model that uses most of the language is dropped or replaced in turn.
#[test]
fn damaged_models_never_panic() {
    let text = "#define F( v ) v + 1 \n mtype = { m } typedef T { byte f [ 2 ] = { 1 } } chan c = [ 1 ] of { T } \
        inline g ( v ) { return F ( v ) } \n active [ 2 ] proctype P ( T t ) provided ( true ) { byte x \n \
        L : do :: atomic { c ! t ; x = g ( m ) } unless { c ?? [ 1 , _ ] -> goto L } :: else -> break od ; \
        for ( x in t . f ) { d_step { select ( x : 1 .. 2 ) } } run P ( t ) ; printf ( \"%d\" , ( x -> 1 : 2 ) ) } \
        ltl p { [] ( P [ 0 ] @ L U P : x ) }";
    model(text);
    let tokens: Vec<_> = text.split(' ').collect();
    let mut refused = 0;
    for at in 0..tokens.len() {
        for replacement in [
            "", "(", "}", "::", "x", "é", "\\", "\"", "ltl", "else", "\n#",
        ] {
            let mut damaged = tokens.clone();
            damaged[at] = replacement;
            if let Err(refusal) = load(&input(&damaged.join(" "))) {
                assert!(refusal.to_string().starts_with("error"));
                refused += 1;
            }
        }
    }
    assert!(refused > tokens.len());
}
