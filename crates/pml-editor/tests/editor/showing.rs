//! Hover, completion, the outline, colours and checks.

use super::{analyse, at_cursor};
use pml_editor::{Analysis, Colour, Heading, Input, Lexeme, NameKind};

const MODEL: &str = "#define N 3
#define LAST (N - 1)
#define LEFT(i) ((i + LAST) % N)
mtype = { red, green }
typedef Cell { short value[N]; bit full_up }
Cell grid[2]
inline reset(c) { c.full_up = 0 }
active proctype P() { byte mine; again: progress: reset(grid[0]); goto again }
never quiet { accept: skip }
ltl { <> P@again }
";

fn hover(statement: &str) -> String {
    let (analysis, cursor) = at_cursor(&format!("{MODEL}init {{ {statement} }}"));
    let hover = analysis.hover(analysis.root(), cursor).unwrap();
    [hover.code, hover.remarks].concat().join(" | ")
}

#[test]
fn hover_gives_types_and_values() {
    assert_eq!(hover("$N"), "#define N 3 | Its value is 3.");
    assert_eq!(
        hover("LAST$"),
        "#define LAST (N - 1) | /* expands to */ (3 - 1) | Its value is 2."
    );
    assert!(hover("$LEFT(2)").ends_with("((2 + (3 - 1)) % 3) | Its value is 1."));
    assert_eq!(hover("$red"), "mtype red | Its value is 2.");
    assert_eq!(
        hover("grid[1].$value[0]"),
        "short value[N] | A field of `Cell`. | 3 elements, from -32768 to 32767."
    );
    assert_eq!(
        hover("P:$mine"),
        "byte mine | Local to `P`. | From 0 to 255."
    );
    assert_eq!(
        hover("$LAST\n#undef N\n#define N 7\n"),
        "#define LAST (N - 1)"
    );
}

/// The names of the model that are offered.
fn offered(unfinished: &str) -> String {
    let (analysis, cursor) = at_cursor(&format!("{MODEL}init {{ byte own\n{unfinished}"));
    let all = analysis.completions(analysis.root(), cursor).into_iter();
    Vec::from_iter(all.filter_map(|it| it.kind.map(|_| it.name))).join(" ")
}

#[test]
fn completion_offers_what_may_stand_there() {
    let all = "N LAST LEFT red green Cell grid reset P own";
    assert_eq!(offered("own = gr$"), all);
    assert_eq!(offered("\n\n$"), all);
    assert_eq!(offered("grid[grid[0].full_up].$"), "value full_up");
    assert_eq!(offered("grid[0].v$ }"), "value full_up");
    assert_eq!(offered("P[0]@$"), "again progress");
    assert_eq!(offered("P:$"), "mine");
    assert_eq!(offered("run $"), "P");
    assert_eq!(offered("here: skip; goto $"), "here");
    assert_eq!(offered("// gr$"), "");
}

#[test]
fn the_outline_is_a_tree() {
    fn show(headings: &[Heading]) -> String {
        let each = headings.iter().map(|it| match &it.children[..] {
            [] => it.name.clone(),
            children => format!("{}({})", it.name, show(children)),
        });
        Vec::from_iter(each).join(" ")
    }
    let analysis = analyse(MODEL);
    assert_eq!(
        show(&analysis.outline(analysis.root())),
        "N LAST LEFT red green Cell(value full_up) grid reset P(mine again progress) quiet(accept) ltl_0"
    );
    let checks = analysis.checks().into_iter();
    let checks = checks.map(|(check, at)| format!("{} {}", check.name(), at.range.start.line));
    assert_eq!(
        Vec::from_iter(checks),
        ["safety 7", "progress 7", "quiet 8", "ltl_0 9"]
    );
}

#[test]
fn colours_tell_names_apart() {
    let analysis = analyse("#define N 1 // one\nbyte x = N");
    let name = |kind, is_definition| Colour::Name {
        kind,
        is_definition,
    };
    let colours = analysis.colours(analysis.root());
    assert_eq!(
        Vec::from_iter(colours.iter().map(|it| it.colour)),
        [
            Colour::Lexeme(Lexeme::Directive),
            Colour::Lexeme(Lexeme::Directive),
            name(NameKind::Macro, true),
            Colour::Lexeme(Lexeme::Number),
            Colour::Lexeme(Lexeme::Comment),
            Colour::Lexeme(Lexeme::Keyword),
            name(NameKind::Global, true),
            Colour::Lexeme(Lexeme::Punctuation),
            name(NameKind::Macro, false),
        ]
    );
}

#[test]
fn an_rml_specification_gets_its_problems() {
    let analysis = Analysis::new(Input {
        path: "spec.rml".into(),
        text: Some("a matches {name: 'a'};\nMain = a (;".into()),
        ..Input::default()
    });
    let lines = analysis
        .problems()
        .into_iter()
        .map(|it| it.location.range.start.line);
    assert_eq!(Vec::from_iter(lines), [1]);
}
