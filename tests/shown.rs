//! Snapshots of what the user sees: each spec's verification, then the replay of its first trail.

use crate::support::{Folder, text};

fn session(line: &str) -> String {
    let model = line.split(' ').next().unwrap();
    let folder = Folder::with_spec(model);
    let show = |line: &str| {
        let ran = folder.run(line);
        format!(
            "$ pml-check {line}\n{}[exit {}]\n",
            ran.screen(),
            ran.status.unwrap()
        )
    };
    let mut screen = show(line);
    let json = folder.run(&format!("{line} --json")).json();
    let checks = json["checks"].as_array().unwrap().iter();
    let mut trails = checks.map(|check| &check["violation"]["trail"]);
    if let Some(trail) = trails.find(|trail| trail.is_string()) {
        screen += "\n";
        screen += &show(&format!("replay {model} {}", text(trail)));
    }
    screen
}

macro_rules! sessions {
    ($($name:ident: $line:literal,)*) => {$(
        #[test]
        fn $name() {
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(session($line));
            });
        }
    )*};
}

sessions! {
    lock0: "lock0.pml",
    lock1: "lock1.pml",
    lock2: "lock2.pml",
    lock2_idle_fair: "lock2_idle.pml --fair",
    lock3: "lock3.pml",
    lock3_fair: "lock3.pml --fair",
    lock3_stale_fair: "lock3_stale.pml --fair",
    philosophers: "philosophers.pml",
    philosophers_ordered: "philosophers.pml -DORDERED",
    bank_transfer: "bank_transfer.pml",
    bank_transfer_ordered: "bank_transfer.pml -DORDERED",
    bank_loans_deadlock: "bank_loans.pml -DCAP=6 --safety",
    bank_loans_starvation: "bank_loans.pml -DCAP=7 --ltl client0_served --fair",
    bank_loans_strong: "bank_loans.pml -DCAP=7 --fair=strong",
    stop_and_wait: "stop_and_wait.pml --safety",
    stop_and_wait_numbered: "stop_and_wait.pml -DNUMBERED --fair",
}
