//! Each mistake is reported, and nothing that only follows from one.

use super::input;
use pml_model::{examine, load};
use pml_source::Severity;

/// The lines that end in `//!` must be those with an error, and `//?` those with a warning, one each.
#[track_caller]
fn check(text: &str) {
    let found = examine(&input(text));
    let mut marks = Vec::from_iter(found.diagnostics.iter().map(|each| {
        let line = found.sources.place(each.span().unwrap()).line as usize;
        (line, each.severity == Severity::Error)
    }));
    marks.sort();
    let lines = (1..).zip(text.lines());
    let wanted = lines.filter(|(_, line)| line.ends_with("//!") || line.ends_with("//?"));
    let wanted = Vec::from_iter(wanted.map(|(number, line)| (number, line.ends_with('!'))));
    let shown = found.diagnostics.iter();
    let shown = Vec::from_iter(shown.map(|each| each.render(&found.sources, false)));
    assert_eq!(marks, wanted, "\n{}", shown.join("\n"));

    let errors = wanted.iter().filter(|(_, is_error)| *is_error).count();
    let refusal = load(&input(text)).map(drop).unwrap_err();
    assert_eq!(refusal.diagnostics.len(), errors);
}

#[test]
fn every_stage_reports_its_mistakes_and_its_warnings() {
    check(
        "#defin N 3 //!
        #define TWICE(a) a + a
        byte count, a[N]
        inline add(n) { count = count + n }
        active proctype P() {
            count = = 1 //!
            cuont++ //!
            count = TWICE(1, 2) //!
            add() //!
            count = 1 – 1 //!
            0 < count < 3 //?
            if
            :: count = 1 -> skip //?
            :: else -> count = 2 count = 3 //!
            fi
            goto nowhere //!
        }
        ltl now { count > 0 } //?
        ltl later { [] ( } //!
        ltl never_mind { <> absent } //!",
    );
}

#[test]
fn what_a_bad_declaration_names_is_not_missed() {
    check(
        "byte a[; //!
        typedef T { byte f[ } //!
        mtype = { red, 3 } //!
        struct S { byte g } //!
        const int K = 3 //!
        byte fine
        proctype P(byte x, byte y) { //!
            bit[2] z //!
            here: x = = y //!
            z[0] = a[K] + red + fine + absent //!
            goto here
        }
        init { T t; S s; t.f[0] = s.g; run P(1, 2); P@here; P:z[1] }",
    );
}

#[test]
fn a_bad_inline_or_macro_is_blamed_once() {
    check(
        "#define F(a, a) a //!
        inline typed(byte x) { x++ } //!
        inlin spelt(x) { x++ } //!
        inline slip(x) { x = = 1 } //!
        inline open(x) { x++ //!
        init {
            byte n = F(1, 2)
            typed(n); spelt(n); slip(n); slip(n); open(n)
            absent //!
        }",
    );
}

#[test]
fn an_unpaired_bracket_spoils_only_its_own_process() {
    let after = "\nbyte late\nactive proctype Q()\n{ byte i; late = = i //!\nlate++; absent } //!";
    for body in [
        "do :: if :: x :: else -> skip\n:: else -> break\nod //!\n}",
        "do :: x\nfi //!\nx++ }",
        "x -> skip\n:: else -> break //!\nod }",
        "do :: atomic { x++\n:: else -> break //!\nod }",
        "atomic x++ } //!\nbyte i; x++ }",
        "x++ }\nbyte i; x++\n} //!",
        "if (x > 0) { skip } //!\nx++ }",
        "for (x = 0; x < 3; x++) { skip } //!\nx++ }",
        "printf(\"a) } //!",
        "assert(x > 0; //!\nx\n!x }",
        "mtype = { a } //!\nbyte i; x = a }",
    ] {
        check(&format!("byte x\nactive proctype P() {{\n{body}{after}"));
    }
    check("init { skip\nbyte late\nproctype Q() //!\n{ late++\nabsent } //!");
}

#[test]
fn nothing_is_guessed_about_text_that_is_missing() {
    check("#include \"absent.h\" //!\ninit { acquire(lock); FOREVER x++ END }");
    check("#ifdf A //!\nbyte x\n#else\nbit x\n#endif\ninit { x }");
    check("init { goto done /* //!\ndone: skip }");
}

#[test]
fn the_command_line_shows_the_first_errors_and_an_editor_more() {
    let text = format!("init {{\n{}}}", "= 1\n;".repeat(100_000));
    assert_eq!(examine(&input(&text)).diagnostics.len(), 100);
    let refusal = load(&input(&text)).map(drop).unwrap_err();
    assert_eq!(refusal.diagnostics.len(), 20);
}
