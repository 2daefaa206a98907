use crate::support::{model, plain};
use pml_engine::Kind;
use pml_model::Model;
use pml_report::{Ending, Simulation, simulate, try_seeds};
use std::io::{self, Write};
use std::sync::atomic::AtomicBool;

const COINS: &str = r#"init { do :: printf("h") :: printf("t") od }"#;

fn settings(model: &Model) -> Simulation<'_> {
    Simulation {
        max_steps: Some(64),
        ..Simulation::new(model, 1)
    }
}

/// The ending, the model's output, and the log.
fn run(simulation: Simulation) -> (Ending, String, String) {
    let (mut output, mut ending) = (Vec::new(), Ending::Stopped);
    let log = plain(|log| simulate(simulation, &mut output, log).map(|found| ending = found));
    (ending, String::from_utf8(output).unwrap(), log)
}

#[test]
fn the_seed_alone_decides_the_run() {
    let model = model(COINS);
    let (ending, output, log) = run(settings(&model));
    assert_eq!((ending, output.len()), (Ending::StepLimit, 64));
    assert_eq!(
        log,
        "The run reached the step limit after 64 steps (--seed 1).\n"
    );
    let traced = run(Simulation {
        trace: true,
        ..settings(&model)
    });
    assert_eq!((&traced.1, traced.2.lines().count()), (&output, 66));
    assert_ne!(
        run(Simulation {
            seed: 2,
            ..settings(&model)
        })
        .1,
        output
    );
}

#[test]
fn each_ending_is_explained() {
    for (text, expected, said) in [
        ("init { skip }", Ending::Finished, "finished after 2 steps"),
        (
            "init { end: false }",
            Ending::Finished,
            "init rests at an `end` label",
        ),
        (
            "bit x; init { x = 1; !x }",
            Ending::Violation,
            "`x` is 1, last written by init in step 1",
        ),
        (
            "byte x; init { d_step { x = 2; assert(x == 0); x = 3 } }",
            Ending::Violation,
            "`x` is 2, last written",
        ),
        (
            "byte x; init { x = 1 / x }",
            Ending::Violation,
            "division by zero",
        ),
        (
            "byte x; byte y = 1 / x; init { y++ }",
            Ending::Violation,
            "cannot start",
        ),
        (
            "byte x; init { atomic { do :: x++ od } }",
            Ending::StepLimit,
            "after 64 steps",
        ),
    ] {
        let (ending, output, log) = run(settings(&model(text)));
        assert_eq!((ending, output.as_str()), (expected, ""), "{text}");
        assert!(log.contains(said), "{text}\n{log}");
    }
}

#[test]
fn an_endless_run_stops_for_the_flag_or_a_closed_pipe() {
    struct Failing(io::ErrorKind);
    impl Write for Failing {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(self.0.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let model = model(COINS);
    let endless = Simulation {
        max_steps: None,
        ..settings(&model)
    };
    assert_eq!(
        run(Simulation {
            stop: &AtomicBool::new(true),
            ..endless
        })
        .0,
        Ending::Stopped
    );
    let into = |kind| {
        simulate(
            endless,
            &mut Failing(kind),
            &mut Failing(io::ErrorKind::BrokenPipe),
        )
    };
    assert_eq!(into(io::ErrorKind::BrokenPipe).unwrap(), Ending::Stopped);
    assert!(into(io::ErrorKind::StorageFull).is_err());
}

#[test]
fn invariants_are_checked_in_the_states_that_others_see() {
    let body = "byte x, a[3]; init { atomic { x = 9; x = 1 }; x = 2; x = 3 }";
    for (formula, said) in [
        ("[] (x < 9)", "finished after 5 steps"),
        ("<> (x == 7)", "finished after 5 steps"),
        ("[] (x > 0)", "broke p after 0 steps"),
        ("[] (x < 9) && [] (x > 0 -> x < 2)", "broke p after 3 steps"),
        ("! <> (x == 2)", "`x` is 2, last written by init in step 3"),
        ("[] (a[x] == 0)", "run-time error in p after 4 steps"),
    ] {
        let model = model(&format!(
            "{body} ltl q {{ [] (x != 4) }} ltl p {{ {formula} }}"
        ));
        let invariants = &Vec::from_iter(model.property_ids());
        let simulation = Simulation {
            invariants,
            ..settings(&model)
        };
        let (ending, _, log) = run(simulation);
        assert!(log.contains(said), "{formula}\n{log}");
        assert_eq!(ending == Ending::Finished, said.starts_with("finished"));
        let found = try_seeds(simulation, 2).unwrap().counterexample;
        assert_eq!(found.is_none(), ending == Ending::Finished, "{formula}");
    }
}

#[test]
fn the_last_of_many_invariants_is_checked_too() {
    let blocks = (0..70).map(|it| format!("ltl p{it} {{ [] (x < {}) }}", 71 - it));
    let model = model(&format!(
        "byte x; init {{ x = 2 }} {}",
        String::from_iter(blocks)
    ));
    let invariants = &Vec::from_iter(model.property_ids());
    let log = run(Simulation {
        invariants,
        ..settings(&model)
    })
    .2;
    assert!(log.contains("broke p69 after 1 step"), "{log}");
}

/// The layout grows as processes are started, and is kept from one run to the next.
#[test]
fn a_seed_gives_one_run_whether_silent_traced_or_among_many() {
    let model = model(
        r#"chan c = [0] of { byte }; byte sum;
        proctype giver(byte n) { c ! n }
        proctype taker() { byte n; if :: c ? n -> atomic { if :: sum = sum + n :: skip fi } :: timeout fi }
        init { do :: _nr_pr < 6 -> run giver(_nr_pr); run taker() :: printf("%d ", sum); assert(sum != 7) od }"#,
    );
    let seeded = |seed| Simulation {
        seed,
        max_steps: Some(80),
        ..settings(&model)
    };
    let runs = Vec::from_iter((0..60).map(|seed| run(seeded(seed))));
    for (seed, silent) in (0..10).zip(&runs) {
        let traced = run(Simulation {
            trace: true,
            ..seeded(seed)
        });
        assert_eq!((traced.0, &traced.1), (silent.0, &silent.1));
        assert!(traced.2.ends_with(&silent.2));
    }
    let (mut first, mut failures) = (0, 0);
    for (seed, (_, _, log)) in (0..).zip(&runs).filter(|it| it.1.0 == Ending::Violation) {
        let said = log.lines().next().unwrap();
        let expected = said.replace("The run", &format!("Run {}", seed - first + 1));
        assert_eq!(try_seeds(seeded(first), 60).unwrap().summary, expected);
        (first, failures) = (seed + 1, failures + 1);
    }
    assert!((2..30).contains(&failures), "{failures}");
}

#[test]
fn a_failing_run_is_saved_without_its_loops() {
    let model = model(
        "byte x; init { do :: atomic { x < 5 -> x++ } :: x = 0 :: atomic { x == 5 -> assert(false) } od }",
    );
    let trials = try_seeds(Simulation::new(&model, 1), 1).unwrap();
    let found = trials.counterexample.unwrap();
    assert_eq!(
        (found.kind, found.steps.len()),
        (Kind::Assertion, 6),
        "{}",
        trials.summary
    );
}

#[test]
fn a_limit_on_steps_ends_a_d_step_that_never_comes_round() {
    let model = model("int n, m;\ninit { d_step { do :: n++; m = m + (n == 0) od } }");
    let (ending, _, log) = run(settings(&model));
    assert_eq!(ending, Ending::StepLimit);
    assert!(
        log.contains("a `d_step` that still loops at line 2"),
        "{log}"
    );
}

#[test]
fn a_long_d_step_prints_every_line() {
    let model = model(
        r#"init { int n; d_step { do :: n < 600000 -> n++; printf("%d\n", n) :: else -> break od; skip } }"#,
    );
    let (_, output, _) = run(settings(&model));
    assert_eq!(output.lines().count(), 600_000);
    assert!(output.ends_with("\n600000\n"));
}
