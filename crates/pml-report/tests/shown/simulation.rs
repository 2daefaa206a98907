use crate::support::{NEVER, model, plain};
use pml_model::Model;
use pml_report::{Ending, Simulation, simulate, simulate_interactively};
use std::io::{self, Write};
use std::sync::atomic::AtomicBool;

const COINS: &str = r#"init { do :: printf("h") :: printf("t") od }"#;

fn settings(model: &Model) -> Simulation<'_> {
    Simulation {
        model,
        seed: 1,
        max_steps: Some(64),
        trace: false,
        stop: &NEVER,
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
fn the_user_chooses_and_undoes_moves() {
    let model = model("byte x;\ninit { if :: x = 1 :: x = 2 fi;\nx == 2 }");
    let mut ending = Ending::Stopped;
    let commands = "u\n9\n1\n1\nv\nu\nv\n2\n\n\n";
    let screen = plain(|out| {
        simulate_interactively(settings(&model), &mut commands.as_bytes(), out)
            .map(|found| ending = found)
    });
    assert_eq!(ending, Ending::Finished);
    insta::assert_snapshot!(screen);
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
