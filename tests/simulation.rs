//! `simulate`, the prompt and `--watch`, from the command line.

use crate::support::Folder;

const COUNTER: &str = r#"byte x;
active proctype p() { do :: x < LIMIT -> x++; printf("up\n") :: x > 0 -> x-- od }
ltl small { [] (x < 6) }
ltl live { [] <> (x == 0) }"#;

#[test]
fn a_simulation_checks_the_invariants_that_are_stated_or_named() {
    let folder = Folder::with_model(COUNTER);
    let run = |more| {
        folder.run(&format!(
            "simulate m.pml -DLIMIT=9 --seed 1 --steps 5000 {more}"
        ))
    };
    run("").exits(1).logs("broke small").logs("`x` is 6");
    run("--safety").exits(0);
    run("--invariant x<10").exits(0);
    run("--invariant x<8").exits(1).logs("broke invariant_0");
    run("--ltl small").exits(1);
    run("--ltl live").exits(2).logs("only a formula `[] p`");
    assert_eq!(folder.names(), ["m.pml"]);
}

#[test]
fn many_runs_save_the_first_that_fails() {
    let folder = Folder::with_model(COUNTER);
    let none = folder
        .run("simulate m.pml -DLIMIT=5 --runs 20 --steps 50")
        .exits(0);
    none.prints("No violation in 20 runs, of 1,000 steps in all");
    let line = "simulate m.pml -DLIMIT=9 --runs 500 --steps 30 --seed 0 --trail-dir out";
    let found = folder.run(line).exits(1).prints("broke small after");
    let trail = "m.pml.small.LIMIT=9.run.trail";
    let replayed = folder.run(&format!("replay m.pml out/{trail}"));
    replayed.exits(0).prints("`x` is 6");

    let said = found.prints(trail).stdout;
    let seed = said.split(['(', ')']).nth(1).unwrap();
    let again = folder.run(&format!("simulate m.pml -DLIMIT=9 --steps 30 {seed}"));
    again.exits(1).logs("broke small");
}

#[test]
fn a_deadlock_may_be_passed_over() {
    let folder = Folder::with_model("init { if :: skip; false :: skip; assert(false) fi }");
    for seed in 0..4 {
        let line = format!("simulate m.pml --runs 50 --no-deadlock --seed {seed}");
        folder.run(&line).exits(1).prints("failed an assertion");
    }
}

#[test]
fn a_steered_run_is_saved_and_replayed() {
    let folder = Folder::with_model(COUNTER).with("notes.txt", "mine");
    let commands = "1\n1\ns\ns two steps.trail\ns notes.txt\ns m.pml\n";
    (folder.run_with_input("simulate m.pml -DLIMIT=9 --interactive", commands))
        .exits(0)
        .prints("two steps.trail")
        .prints("cannot write notes.txt")
        .prints("cannot write m.pml");
    assert_eq!(
        [folder.read("notes.txt"), folder.read("m.pml")],
        ["mine", COUNTER]
    );
    let trail = "m.pml.safety.LIMIT=9.run.trail";
    assert!(folder.read(trail).contains("\nshows run\n"));
    let replay = |more| format!("replay m.pml {trail} {more}");
    folder
        .run(&replay("--html p.html"))
        .exits(0)
        .prints("run: 2 steps");
    let commands = format!("e\n{}s\n", "1\n".repeat(15));
    (folder.run_with_input(&replay("--interactive"), &commands))
        .exits(0)
        .prints("The run broke small after 17 steps.")
        .prints("m.pml.small.LIMIT=9.run.trail");
}

#[test]
fn a_watch_shows_in_each_command_and_changes_no_trail() {
    let folder = Folder::with_model(COUNTER);
    let (verify, trail) = ("m.pml -DLIMIT=9 --ltl small", "m.pml.small.LIMIT=9.trail");
    folder.run(verify).exits(1);
    let unwatched = folder.read(trail);
    for line in [
        verify,
        "replay m.pml",
        "replay m.pml --brief",
        "simulate m.pml -DLIMIT=9",
    ] {
        let screen = folder.run(&format!("{line} --watch x*111+LIMIT")).screen();
        assert!(screen.contains("step  x*111+LIMIT  process"), "{screen}");
        assert!(screen.contains("  675  "), "{screen}");
        let unknown = folder.run(&format!("{line} --watch y"));
        unknown.exits(2).logs("cannot find a variable `y`");
    }
    assert_eq!(folder.read(trail), unwatched);
    folder
        .run("replay m.pml --watch x*111 --html p.html")
        .exits(0);
    assert!(folder.read("p.html").contains("\"666\""));
}
