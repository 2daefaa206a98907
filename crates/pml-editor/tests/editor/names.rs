//! Definitions, references and renaming.

use super::{at_cursor, replace};

/// `name` is written as `%` wherever it must be renamed with the one at the cursor.
#[track_caller]
fn renames(name: &str, marked: &str) {
    let (analysis, cursor) = at_cursor(&marked.replace('%', name));
    let places = analysis.rename(analysis.root(), cursor, "fresh").unwrap();
    let marked = marked.replace('$', "");
    let renamed = replace(&marked.replace('%', name), &places, "fresh");
    assert_eq!(renamed, marked.replace('%', "fresh"));
}

fn refusal(marked: &str, name: &str) -> String {
    let (analysis, cursor) = at_cursor(marked);
    analysis.rename(analysis.root(), cursor, name).unwrap_err()
}

#[test]
fn a_variable_is_followed_through_macros_and_inlines() {
    renames(
        "x",
        "#define READY (% > 0)
        #define TWICE(x) x + x
        typedef T { byte x }
        byte $%; T t
        inline add(x) { x = x + 1 }
        inline bump() { %++; add(%) }
        init { bump(); READY; t.x = TWICE(%); printf(\"x\") /* x */ }
        ltl { [] % < 9 }",
    );
}

#[test]
fn a_local_is_followed_through_nested_arguments() {
    renames(
        "i",
        "#define NEXT (% + 1)
        inline tell(v) { printf(\"\", v) }
        inline twice(w) { tell(w * 2) }
        active proctype P() { byte $%; twice(NEXT) }
        active proctype Q() { byte i; twice(i) }
        ltl { [] P:% < Q:i }",
    );
}

#[test]
fn variables_that_share_a_use_share_a_renaming() {
    renames(
        "i",
        "inline step() { %++ }
        active proctype P() { byte $%; step() }
        active proctype Q() { byte %; step() }
        active proctype R() { byte i; i++ }",
    );
}

#[test]
fn text_that_is_left_out_is_renamed_too() {
    renames(
        "x",
        "#define UNUSED (% + 1)
        byte %$
        inline uncalled() { %-- }
        init {
        #ifdef OTHER
            % = 2
        #endif
            % = = 3
        }",
    );
    renames(
        "N",
        "#ifndef %\n#ifdef BIG\n#define % 9\n#else\n#define % 2\n#endif\n#endif\nbyte a[$%]\ninit { skip }",
    );
}

#[test]
fn each_kind_of_name_is_renamed() {
    renames(
        "cs",
        "active proctype P() { $%: goto % }\nproctype Q() { cs: goto cs }\nltl { <> P@% }",
    );
    renames("P", "proctype %() { a: skip }\ninit { run $%(); %@a }");
    renames(
        "red",
        "mtype = { %, blue }\nchan c = [1] of { mtype }\ninit { c!%; c?$% }",
    );
    renames(
        "T",
        "typedef % { bit f }\nchan c = [1] of { % }\ninit { $% t; c!t }",
    );
    renames(
        "f",
        "typedef T { bit % }\ntypedef U { bit f }\nT t[2]; U u\ninit { t[u.f].$% = 1 }",
    );
    renames("fruit", "mtype:% = { fig }\ninit { mtype:$% m = fig }");
    renames(
        "go",
        "inline %() { skip }\ninline on() { %() }\ninit { on(); $%() }",
    );
    renames("v", "byte v\ninline set(%) { $% = 1 }\ninit { set(v) }");
    renames("v", "#define SET($%) % = 1\nbyte v\ninit { SET(v) }");
}

#[test]
fn a_renaming_that_changes_the_meaning_is_refused() {
    let text = "byte $x, y\ninline add(n) { x = x + n }\ninit { add(1) }";
    assert_eq!(refusal(text, "do"), "`do` is a keyword");
    assert_eq!(refusal(text, "a b"), "`a b` is not a name");
    assert!(refusal(text, "y").ends_with("`y` is declared twice"));
    let captured = "byte $x, y\ninline add(n) { x = x + n }\ninit { add(y) }";
    assert_eq!(
        refusal(captured, "n"),
        "`n` already means something else there"
    );
    let pasted = "#define V(n) v ## n\nbyte $v1\ninit { V(1)++ }";
    assert!(refusal(pasted, "w").ends_with("cannot find a variable `v1`"));
    let broken = "#define NEXT (i + 1)\ninit { byte $i; i = = NEXT }";
    assert!(refusal(broken, "j").starts_with("mend the errors first"));
    assert!(refusal("init { $_pid }", "me").starts_with("no definition"));
}

#[test]
fn a_name_in_an_inline_has_a_definition_for_each_caller() {
    let (analysis, cursor) = at_cursor(
        "inline step() { /* é𝄞 */ $i++ }
active proctype P() { byte i; step() }
active proctype Q() { /* 𝄞 */ byte i; step() }",
    );
    let found = analysis.definitions(analysis.root(), cursor);
    let starts = found
        .iter()
        .map(|it| (it.range.start.line, it.range.start.column));
    assert_eq!(Vec::from_iter(starts), [(1, 27), (2, 36)]);
    let references = analysis.references(analysis.root(), cursor);
    assert_eq!(
        Vec::from_iter(references.iter().map(|it| it.1)),
        [false, true, true]
    );
}
