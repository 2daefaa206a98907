//! What the lecture specs are there to show, through the library.

use crate::support::spec;
use pml_check::{Counterexample, Fairness, Kind, Request, Settings, Verdict};

fn request(name: &str) -> Request {
    Request::new(spec(name))
}

/// The counterexample of the one check that `request` names, and whether it is proved shortest.
/// None if the check holds.
fn violation(request: Request, fairness: Fairness) -> Option<(Counterexample, bool)> {
    let checker = request.load().unwrap();
    let outcome = checker.verify(&Settings {
        fairness,
        ..Settings::default()
    });
    let [result] = &outcome.results[..] else {
        panic!("expected one result:\n{outcome}");
    };
    assert!(
        !matches!(result.verdict, Verdict::Incomplete(_)),
        "{outcome}"
    );
    (!outcome.holds()).then(|| (result.counterexamples[0].clone(), result.shortest))
}

fn unsafe_in(request: Request) -> Option<(Kind, usize)> {
    let (found, shortest) = violation(request.safety(), Fairness::None)?;
    assert!(shortest);
    Some((found.kind, found.steps.len()))
}

fn lasso_length(request: Request, formula: &str, fairness: Fairness) -> Option<usize> {
    let (found, _) = violation(request.ltl(formula), fairness)?;
    assert_eq!((found.kind, found.cycle_start.is_some()), (Kind::Ltl, true));
    Some(found.steps.len())
}

fn starves_in(name: &str, fairness: Fairness) -> Option<usize> {
    lasso_length(request(name), "zero_not_starved", fairness)
}

fn bank(capital: u32) -> Request {
    request("bank_loans.pml").define("CAP", capital)
}

#[test]
fn lock0_breaks_mutual_exclusion() {
    // Each process tests, raises its flag and enters; then one asserts.
    assert_eq!(unsafe_in(request("lock0.pml")), Some((Kind::Assertion, 7)));
}

#[test]
fn lock1_deadlocks_in_two_steps() {
    assert_eq!(unsafe_in(request("lock1.pml")), Some((Kind::Deadlock, 2)));
}

#[test]
fn lock2_holds_until_a_process_may_idle() {
    assert_eq!(unsafe_in(request("lock2.pml")), None);
    assert_eq!(starves_in("lock2.pml", Fairness::None), None);
    assert_eq!(unsafe_in(request("lock2_idle.pml")), None);
    for fairness in [Fairness::None, Fairness::Weak, Fairness::Strong] {
        assert!(starves_in("lock2_idle.pml", fairness).is_some());
    }
}

#[test]
fn lock3_starves_only_without_fairness() {
    assert_eq!(unsafe_in(request("lock3.pml")), None);
    let steps = starves_in("lock3.pml", Fairness::None).unwrap();
    assert!(steps <= 6, "{steps} steps");
    assert_eq!(starves_in("lock3.pml", Fairness::Weak), None);
}

#[test]
fn only_the_naive_transfer_deadlocks_and_money_is_conserved() {
    for (ordered, expected) in [(0, Some((Kind::Deadlock, 2))), (1, None)] {
        let transfer = request("bank_transfer.pml").define("ORDERED", ordered);
        assert_eq!(unsafe_in(transfer.clone()), expected);
        assert_eq!(
            violation(transfer.ltl("conservation"), Fairness::None),
            None
        );
    }
}

#[test]
fn n_naive_philosophers_deadlock_in_n_steps() {
    for count in [2, 3, 5, 8] {
        let table = request("philosophers.pml").define("N", count);
        assert_eq!(unsafe_in(table.clone()), Some((Kind::Deadlock, count)));
        assert_eq!(unsafe_in(table.define("ORDERED", 1)), None);
    }
}

#[test]
fn the_bank_deadlocks_up_to_a_capital_of_six() {
    for capital in 0..6 {
        assert_eq!(unsafe_in(bank(capital)).unwrap().0, Kind::Deadlock);
    }
    assert_eq!(unsafe_in(bank(6)), Some((Kind::Deadlock, 39)));
    assert_eq!(unsafe_in(bank(7)), None);
}

#[test]
fn at_seven_the_bank_starves_a_client_unless_fairness_is_strong() {
    let steps = lasso_length(bank(7), "client0_served", Fairness::Weak).unwrap();
    assert!(steps <= 60, "{steps} steps");
    assert_eq!(
        lasso_length(bank(7), "client0_served", Fairness::Strong),
        None
    );
}
