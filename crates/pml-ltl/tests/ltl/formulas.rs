//! What a formula can tell without being translated.

use crate::support::{Lasso, formula};

#[test]
fn operators_have_their_meaning_on_lassos() {
    // Letter 1 is p0, 2 is p1, and 3 is both.
    let cases: [(&str, &[u128], usize, bool); 16] = [
        ("G p0", &[1, 3], 0, true),
        ("G p0", &[0, 1], 1, false),
        ("F G p0", &[0, 1], 1, true),
        ("F G p0", &[0, 1], 0, false),
        ("G F p0", &[1, 0, 0], 0, true),
        ("G F p0", &[1, 0, 0], 1, false),
        ("X X p1", &[0, 2], 1, true),
        ("X X p1", &[0, 2], 0, false),
        ("U p0 p1", &[1], 0, false),
        ("W p0 p1", &[1], 0, true),
        ("W p0 p1", &[1, 0, 2], 0, false),
        ("X U p0 p1", &[2, 1, 1], 0, true),
        ("V p0 p1", &[2, 3, 0], 2, true),
        ("V p0 p1", &[2, 1], 1, false),
        ("V p0 p1", &[2], 0, true),
        ("G e p0 X p1", &[1, 2], 0, true),
    ];
    for (text, letters, cycle_start, expected) in cases {
        let lasso = Lasso {
            letters: letters.to_vec(),
            cycle_start,
        };
        assert_eq!(
            lasso.satisfies(&formula(text)),
            expected,
            "{text} on {lasso:?}"
        );
        assert_eq!(
            lasso.satisfies(&formula(text).negated()),
            !expected,
            "the negation of {text}"
        );
    }
}

#[test]
fn a_lasso_may_have_a_million_steps() {
    let response = formula("G i p0 F p1");
    let value = |at: usize, proposition: usize| proposition == 0 || at == 500_000;
    assert!(response.holds_on_lasso(1_000_000, 500_000, value));
    assert!(!response.holds_on_lasso(1_000_000, 500_001, value));
}

#[test]
fn next_is_found_at_any_depth() {
    assert!(formula("G i p0 U p1 ! X p2").uses_next());
    assert!(!formula("G i p0 U p1 ! F p2").uses_next());
}
