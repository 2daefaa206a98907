//! Text that reads otherwise than it runs.

use super::{input, loaded, model, statements};
use pml_source::Severity;

fn warnings(body: &str) -> Vec<Severity> {
    let loaded = loaded(&input(&format!("byte x, y; init {{ {body} }}")));
    loaded.warnings.iter().map(|it| it.severity).collect()
}

#[test]
fn a_chain_of_comparisons_is_named() {
    for body in ["0 <= x <= 9", "assert(9 > x + 1 >= y)", "x == y == 2"] {
        assert_eq!(
            warnings(body),
            [Severity::Warning("chained-comparison")],
            "{body}"
        );
    }
    for body in [
        "(0 <= x) <= y",
        "x < 1 == y < 1",
        "0 < x && x < 9",
        "x - y - 1",
    ] {
        assert_eq!(warnings(body), [], "{body}");
    }
}

#[test]
fn an_assignment_written_as_a_guard_is_named() {
    for body in [
        "do :: x = _pid -> y++ od",
        "if :: x = 1 -> y++ :: else fi",
        "if :: atomic { x = y -> y++ } :: x != y fi",
    ] {
        assert_eq!(
            warnings(body),
            [Severity::Warning("assignment-guard")],
            "{body}"
        );
    }
    for body in [
        "if :: x = 1; y++ :: y > 0 -> x = 2 -> y-- fi",
        "if :: x = 1 -> y++ :: x = 2 -> y-- fi",
        "do :: x = x + 1 -> y++ :: y++ -> break od",
        "x = 1 -> y++",
    ] {
        assert_eq!(warnings(body), [], "{body}");
    }
}

#[test]
fn a_line_goes_on_if_the_next_cannot_be_a_statement() {
    let steps = |body: String| statements(&model(&format!("byte x, y; init {{ {body} }}"))).len();
    for operator in "&& || + * / % & | ^ << >> == != < <= > >= =".split(' ') {
        assert_eq!(steps(format!("x\n{operator} y")), 1, "{operator}");
    }
    for operator in ["-", "!", "~"] {
        assert_eq!(steps(format!("x\n{operator} y")), 2, "{operator}");
    }
}
