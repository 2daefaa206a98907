//! The lecture specs, at every moment of being typed or mended.

use super::{analyse, end_of};
use pml_editor::{Analysis, Heading, Lexeme, Position};
use pml_source::Severity;
use std::fs;

fn specs() -> Vec<String> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../specs")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let models = paths.filter(|path| path.extension().is_some_and(|it| it == "pml"));
    let texts = Vec::from_iter(models.map(|path| fs::read_to_string(path).unwrap()));
    assert!(texts.len() > 8);
    texts
}

fn errors(analysis: &Analysis) -> Vec<String> {
    let errors = analysis.problems().into_iter();
    let errors = errors.filter(|it| it.severity == Severity::Error);
    errors
        .map(|it| format!("{}: {}", it.location.range.start.line + 1, it.message))
        .collect()
}

/// VS Code refuses an outline that breaks these rules.
fn assert_nested(headings: &[Heading]) {
    for Heading {
        name,
        range,
        extent,
        children,
        ..
    } in headings
    {
        assert!(!name.is_empty() && extent.start <= range.start && range.end <= extent.end);
        assert_nested(children);
    }
}

fn ask_everything(analysis: &Analysis, cursor: Position) {
    let path = analysis.root();
    assert_nested(&analysis.outline(path));
    assert!(
        analysis
            .colours(path)
            .is_sorted_by(|a, b| a.range.end <= b.range.start)
    );
    analysis.checks();
    analysis.completions(path, cursor);
    analysis.hover(path, cursor);
    let references = analysis.references(path, cursor);
    for definition in analysis.definitions(path, cursor) {
        assert!(references.contains(&(definition, true)));
    }
}

#[test]
fn every_prefix_is_answered_with_no_cascade() {
    for spec in specs() {
        for (end, _) in spec.char_indices() {
            let (text, cursor) = (&spec[..end], end_of(&spec[..end]));
            let analysis = analyse(text);
            ask_everything(&analysis, cursor);
            // The end of the text may cut a word, and the statement, and what is named later.
            let mut errors = errors(&analysis);
            errors.retain(|it| !it.contains("cannot find"));
            assert!(errors.len() <= 2, "{text}\n{errors:#?}");
        }
    }
}

#[test]
fn one_lost_token_gives_one_syntax_error() {
    let (mut cases, mut cascades) = (0, Vec::new());
    for spec in specs() {
        for (lexeme, range) in pml_syntax::lexemes(&spec) {
            let line = spec[..range.end].rsplit('\n').next().unwrap();
            // A changed macro can be wrong in each of its uses.
            if lexeme == Lexeme::Comment || line.starts_with('#') {
                continue;
            }
            let analysis = analyse(&[&spec[..range.start], &spec[range.end..]].join(" "));
            ask_everything(&analysis, end_of(&spec[..range.start]));
            cases += 1;
            let mut errors = errors(&analysis);
            // A declaration that loses a word is gone, and each use of it is an error by itself.
            if lexeme != Lexeme::Punctuation || &spec[range.clone()] == ":" {
                let is_use = |error: &str| {
                    ["cannot find", "has no label", "takes 0"]
                        .iter()
                        .any(|it| error.contains(it))
                };
                errors.retain(|error| !is_use(error));
            }
            // An inline is parsed at each call, and its braces are paired before that.
            let in_inline = spec[..range.start]
                .rsplit("\n}")
                .next()
                .unwrap()
                .contains("\ninline");
            if errors.len() > 1 + usize::from(in_inline) {
                cascades.push(format!("{line} <- {errors:?}"));
            }
        }
    }
    assert!(
        cascades.is_empty(),
        "{} of {cases}\n{}",
        cascades.len(),
        cascades.join("\n")
    );
}
