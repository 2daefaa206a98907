use crate::toy::*;
use pml_layers::*;
use pml_ltl::Formula::{self, Always, Eventually, Not, Proposition};
use pml_system::{Expansion, Flags, Goal, Goals, Pid, Status, System, bytes};
use std::sync::{Mutex, atomic::AtomicBool};

const ACCEPTED: Flags = Flags::CYCLIC.union(Flags::ACCEPTING);
const SETS_X: [Rule; 1] = [shared(0, 1, set_x)];
const IDLES: [Rule; 1] = [shared(0, 0, |_| true)];
const ERRS: [Rule; 1] = [shared(0, 1, |state| {
    state[X] = 9;
    true
})];

/// How many steps after the start each state is that meets the goal, in a system with one run.
fn meeting(system: &impl System, goal: Goal, part: fn(&Expansion) -> Goals) -> Vec<usize> {
    let states = explore(system).into_iter().enumerate();
    states
        .filter(|(_, (_, out))| part(out).contains(goal))
        .map(|it| it.0)
        .collect()
}

fn with_product<T>(model: &Toy, formula: Formula, body: impl FnOnce(&Product<Toy, Toy>) -> T) -> T {
    let automaton =
        &BuchiTable::new(&pml_ltl::translate(&formula, &AtomicBool::new(false)).unwrap());
    body(&Product {
        inner: model,
        propositions: model,
        automaton,
        slot: slot(OBSERVER),
    })
}

#[test]
fn a_true_proposition_meets_its_goal_and_a_faulty_one_leaves_it_undecided() {
    for (rules, here, undecided) in [(SETS_X, vec![1], vec![]), (ERRS, vec![], vec![1])] {
        let model = &Toy::new(&[&rules]);
        let goals = StateGoals {
            inner: model,
            propositions: model,
            sought: 1,
        };
        assert_eq!(meeting(&goals, OWN_GOAL, |it| it.here), here);
        assert_eq!(meeting(&goals, OWN_GOAL, |it| it.undecided), undecided);
    }
}

#[test]
fn the_product_accepts_just_the_runs_that_its_automaton_does() {
    let never = || Always(Not(Proposition(0).into()).into());
    assert!(with_product(&Toy::new(&[&IDLES]), never(), |it| has_loop(
        it, ACCEPTED
    )));
    with_product(&Toy::new(&[&SETS_X]), never(), |product| {
        assert!(!has_loop(product, ACCEPTED));
        assert_eq!(explore(product)[1].1.status, Status::Pruned);
    });
}

#[test]
fn the_product_repeats_the_last_state_of_a_run_that_ends() {
    let settles = Eventually(Always(Proposition(0).into()).into());
    assert!(with_product(&Toy::new(&[&SETS_X]), settles, |it| has_loop(
        it, ACCEPTED
    )));
}

#[test]
fn the_product_needs_no_cycle_for_a_prefix_that_nothing_can_mend() {
    let comes = || Eventually(Proposition(0).into());
    with_product(&Toy::new(&[&SETS_X]), comes(), |it| {
        assert_eq!(meeting(it, OWN_GOAL, |it| it.here), [1])
    });
    with_product(&Toy::new(&[&ERRS]), comes(), |it| {
        assert_eq!(meeting(it, OWN_GOAL, |it| it.undecided), [1])
    });
}

#[test]
fn a_claim_moves_before_each_step_and_lifts_with_it() {
    let claim = [
        shared(0, 1, |state| state[X] == 0),
        shared(1, 1, |state| state[X] == 1),
    ];
    let model = &Toy::new(&[&SETS_X]).with_claim(&claim);
    let accepting = ClaimLocation {
        accept: true,
        end: false,
        component: Some(0),
    };
    let mut automaton = ClaimAutomaton {
        pid: Pid(1),
        counter: slot(1),
        locations: vec![ClaimLocation::default(), accepting],
    };
    let product = Claim {
        inner: model,
        model,
        automaton: &automaton,
    };
    assert!(has_loop(&product, ACCEPTED));
    let mut lifter = Lifter::new(&product, &product);
    let mut movers = || model.movers(lifter.follow(0).unwrap().unwrap());
    assert_eq!([movers(), movers()], [vec![1, 0], vec![1]]);
    drop(lifter);

    automaton.locations[1] = ClaimLocation {
        end: true,
        ..ClaimLocation::default()
    };
    assert_eq!(
        meeting(
            &Claim {
                inner: model,
                model,
                automaton: &automaton
            },
            OWN_GOAL,
            |it| it.here
        ),
        [0]
    );
}

#[test]
fn a_mark_counts_where_a_step_passes_it_or_a_process_waits_at_it() {
    let has_cycle = |rules: &[Rule], sought, waiting: Flags| {
        has_loop(
            &Marks {
                inner: &Toy::new(&[rules]),
                sought,
                marks_in: |_: &[u64]| waiting,
            },
            ACCEPTED,
        )
    };
    let (passes, none) = (
        [Rule {
            flags: Flags::MARKS,
            ..IDLES[0]
        }],
        Flags::empty(),
    );
    for (rules, waiting, accepts, starves) in [
        (IDLES, none, false, true),
        (passes, none, true, false),
        (IDLES, Flags::MARKS, true, false),
        (SETS_X, Flags::ACCEPT, true, false),
    ] {
        assert_eq!(has_cycle(&rules, Cycles::Acceptance, waiting), accepts);
        assert_eq!(has_cycle(&rules, Cycles::NonProgress, waiting), starves);
    }
}

#[test]
fn a_monitor_objects_to_a_rejected_event_and_to_an_early_end() {
    let inner = &Toy::new(&[&[Rule {
        flags: Flags::MONITOR,
        ..SETS_X[0]
    }]]);
    let monitor = Monitor {
        inner,
        may_end: |state: &[u64]| bytes(state)[X] > 1,
    };
    assert_eq!(meeting(&monitor, OWN_GOAL, |it| it.next), [0]);
    assert_eq!(meeting(&monitor, OWN_GOAL, |it| it.here), [1]);
}

#[test]
fn safety_reports_what_it_is_asked_to_and_sums_up_the_rest() {
    let inner = &Toy::new(&[&[
        Rule {
            flags: Flags::ASSERTION,
            ..SETS_X[0]
        },
        shared(1, 2, |_| false),
    ]]);
    for is_asked in [false, true] {
        let summary = &Mutex::default();
        let safety = Safety {
            inner,
            failures: Flags::ASSERTION.when(is_asked),
            deadlocks: is_asked,
            summary,
        };
        assert_eq!(
            meeting(&safety, SAFETY_GOAL, |it| it.next),
            Vec::from_iter(is_asked.then_some(0))
        );
        assert_eq!(
            meeting(&safety, SAFETY_GOAL, |it| it.here),
            Vec::from_iter(is_asked.then_some(1))
        );
        let summary: Summary = *summary.lock().unwrap();
        assert!(summary.deadlocked && summary.seen.contains(Flags::ASSERTION) && !summary.pruned);
    }
}
