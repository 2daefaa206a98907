//! Holds the preprocessor to the stored output of `cpp -std=gnu99 -P`.

use super::Preprocessor;
use crate::lex::Scanner;
use pml_source::Files;
use std::path::Path;

fn check(case: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cpp");
    let mut preprocessor = Preprocessor::default();
    preprocessor.include_dirs.push(folder.join("library"));
    preprocessor.define_all(&[]).unwrap();
    let file = preprocessor
        .read(&folder.join(case).with_extension("in"))
        .unwrap();
    let tokens = preprocessor.run(file).unwrap();
    let ours: Vec<_> = tokens
        .iter()
        .map(|token| &preprocessor.symbols[token.symbol])
        .collect();
    let expected = Files::default()
        .read_text(&folder.join(case).with_extension("out"), 1)
        .unwrap();
    let expected: Vec<_> = Scanner::new(&expected)
        .map(|(_, _, range)| &expected[range])
        .collect();
    assert_eq!(ours.join(" "), expected.join(" "));
}

#[test]
fn macros_are_rescanned_without_recursion() {
    check("macros");
}

#[test]
fn operands_are_pasted_and_quoted() {
    check("operators");
}

#[test]
fn conditions_use_c_arithmetic() {
    check("conditions");
}

#[test]
fn files_are_found_beside_their_includer_then_on_the_path() {
    check("includes");
}
