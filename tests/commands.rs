//! The commands other than verification.

use crate::support::{Folder, repository};

const DICE: &str = r#"init { byte face; do :: select(face : 1 .. 6); printf("%d\n", face) od }"#;

#[test]
fn help_opens_with_examples_and_fits_a_screen() {
    let help = Folder::new().run("--help").exits(0).stdout;
    assert!(help.starts_with("Examples:"));
    assert!(help.lines().count() <= 40, "{help}");
    assert!(
        help.lines().all(|line| line.chars().count() <= 80),
        "{help}"
    );
    Folder::new().run("").exits(2).logs("Examples:");
    Folder::new()
        .run("simulate --help")
        .exits(0)
        .prints("--seed");
}

#[test]
fn help_is_a_command_too() {
    let shown = |line| Folder::new().run(line).exits(0).stdout;
    assert_eq!(shown("help"), shown("--help"));
    assert_eq!(shown("help replay"), shown("replay --help"));
}

#[test]
fn the_version_is_the_crates() {
    let expected = concat!("pml-check ", env!("CARGO_PKG_VERSION"), "\n");
    assert_eq!(Folder::new().run("--version").exits(0).stdout, expected);
}

#[test]
fn every_option_is_in_the_manual_the_man_page_and_the_completions() {
    let folder = Folder::new();
    let helps = [
        "--help-all",
        "replay -h",
        "simulate -h",
        "graph -h",
        "ltl -h",
        "monitor -h",
    ];
    let help = helps.map(|line| folder.run(line).exits(0).stdout).concat();
    let words = help.split(|c: char| c != '-' && !c.is_ascii_lowercase());
    let options: Vec<_> = words
        .filter(|word| word.starts_with("--") && word.len() > 2)
        .collect();
    assert!(options.len() > 30);
    for reference in [
        std::fs::read_to_string(repository("docs/command-line.md")).unwrap(),
        folder.run("man").exits(0).stdout.replace("\\-", "-"),
        folder.run("completions bash").exits(0).stdout,
    ] {
        for option in &options {
            assert!(
                reference.contains(option),
                "{option} is not in:\n{reference}"
            );
        }
    }
}

#[test]
fn every_shell_gets_a_completion_script() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Folder::new()
            .run(&format!("completions {shell}"))
            .exits(0)
            .prints("simulate");
    }
}

#[test]
fn replay_gives_its_steps_to_programs_and_to_a_prompt() {
    let folder = Folder::with_spec("lock1.pml");
    folder.run("lock1.pml").exits(1);
    let json = folder.run("replay lock1.pml --json").exits(0).json();
    assert_eq!(json["steps"].as_array().unwrap().len(), 2);
    let ran = folder.run_with_input("replay lock1.pml --interactive", "\n\nq\n");
    ran.exits(0).prints("flag[_pid] = true");
    folder.run("replay lock1.pml --html page.html").exits(0);
    assert!(folder.read("page.html").contains("</html>"));
}

#[test]
fn a_seed_repeats_a_simulation_whose_output_is_only_the_models() {
    let folder = Folder::with_model(DICE);
    let throws = |options| {
        folder
            .run(&format!("simulate m.pml --steps 300 {options}"))
            .exits(0)
            .stdout
    };
    let first = throws("--seed 1");
    assert!(first.lines().count() > 10 && first.lines().all(|line| ("1"..="6").contains(&line)));
    assert_eq!(first, throws("--seed 1 --trace"));
    assert_ne!(first, throws("--seed 2"));
}

#[test]
fn a_simulation_says_why_it_ended() {
    let folder = Folder::with_model("active proctype p() { byte x = N; x > 0; assert(x > 1) }");
    folder.run("simulate m.pml -DN=0").exits(1).logs("x > 0");
    folder.run("simulate m.pml -DN=1").exits(1).logs("x > 1");
    folder.run("simulate m.pml -DN=2").exits(0);
    folder
        .run_with_input("simulate m.pml -DN=2 --interactive", "q\n")
        .exits(0)
        .prints("x > 0");
}

#[test]
fn graph_draws_control_flow_and_small_state_spaces() {
    let folder = Folder::with_spec("lock1.pml").with("big.pml", "int x; init { do :: x++ od }");
    folder
        .run("graph lock1.pml")
        .exits(0)
        .prints("digraph")
        .prints("!flag[1 - _pid]");
    folder
        .run("graph lock1.pml --states")
        .exits(0)
        .prints("digraph");
    folder.run("graph big.pml --states").exits(2).logs("states");
    assert_eq!(folder.names(), ["big.pml", "lock1.pml"]);
}

#[test]
fn ltl_prints_each_format() {
    let folder = Folder::new();
    folder
        .run("ltl '[] <> p'")
        .exits(0)
        .prints("HOA: v1")
        .prints("States: 2");
    folder
        .run("ltl '[] <> p' --format dot")
        .exits(0)
        .prints("digraph");
    folder
        .run("ltl 'a -> b -> c'")
        .exits(0)
        .logs("groups to the left");
    folder.run("ltl '[] (p U'").exits(2).logs("formula:1:");
}

#[test]
fn a_printed_never_claim_checks_like_its_formula() {
    let folder = Folder::with_spec("lock3.pml");
    let claim = folder
        .run("ltl '![] (victim == 0 -> <> in_crit[0])' --format never")
        .exits(0)
        .stdout;
    folder.write("lock3.pml", folder.read("lock3.pml") + &claim);
    folder.run("lock3.pml --never").exits(1);
    folder.run("lock3.pml --never --fair").exits(0);
}

#[test]
fn a_server_that_outlives_its_client_is_offered_an_end_label() {
    let deadlock = |server: &str| {
        let model = format!(
            "chan c = [0] of {{ bit }}\nactive proctype server() {{ {server} }}\ninit {{ c!1 }}"
        );
        Folder::with_model(&model).run("m.pml").exits(1).stdout
    };
    assert!(deadlock("do :: c?_ od").contains("put `end:` before its loop"));
    assert!(!deadlock("c?_; c?_").contains("`end:`"));
}
