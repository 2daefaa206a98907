//! Reduction spares states, and changes no verdict where it is most tempted to.

use crate::support::{Folder, repository};

fn states(folder: &Folder, line: &str) -> u64 {
    let result = folder.run(&format!("{line} --json --no-trail")).json();
    assert_eq!(result["checks"][0]["verdict"], "holds");
    result["checks"][0]["states"].as_u64().unwrap()
}

fn assert_verdicts(model: &str, arguments: &str, expected: &str) {
    let folder = Folder::with_model(model);
    assert_eq!(folder.verdicts(&format!("m.pml {arguments}")), expected);
    assert_eq!(
        folder.verdicts(&format!("m.pml {arguments} --no-reduce")),
        expected
    );
}

#[test]
fn a_ring_needs_no_more_states_than_spin_with_xr_and_xs() {
    let ring =
        std::fs::read_to_string(repository("tests/corpus/scaling/ring_election.pml")).unwrap();
    let folder = Folder::with_model(&ring);
    folder.edit("m.pml", "xr inbox; xs outbox;", "");
    assert!(states(&folder, "m.pml -DN=9 --safety") <= 184);
    assert!(states(&folder, "m.pml -DN=9 --ltl one_leader") <= 321);
    assert!(states(&folder, "m.pml -DN=9 --ltl one_leader --fair") <= 321);
}

#[test]
fn a_cell_indexed_by_pid_is_private() {
    let folder = Folder::with_model(
        "byte a[6]; active [6] proctype p() { a[_pid]++; a[_pid]++; assert(a[_pid] == 2) }",
    );
    assert!(states(&folder, "m.pml") <= 2);
    assert!(states(&folder, "m.pml --no-reduce") > 4_000);
}

#[test]
fn a_private_step_after_a_timeout_excuses_other_timeouts() {
    for after in ["skip", "c!1; c?_"] {
        let model = format!(
            "bit done; chan c = [1] of {{ bit }};
             active proctype a() {{ do :: timeout -> {after} od }}
             active proctype b() {{ timeout -> done = 1 }}
             ltl served {{ <> done }}"
        );
        assert_verdicts(&model, "--ltl served --fair", "served violated");
        assert_verdicts(&model, "--ltl served --fair=strong", "served holds");
    }
}

#[test]
fn an_endless_private_loop_starves_nobody_of_the_search() {
    let model = "active proctype spinner() { byte i; do :: i++ od }
                 byte x;
                 active [2] proctype racer() { x++; assert(x == 1); x-- }";
    assert_verdicts(model, "--safety", "safety violated");
}

#[test]
fn a_process_that_appears_late_and_rarely_is_still_checked() {
    let model = "chan c = [1] of { byte }; short turns; bit luck;
                 proctype late(chan out; byte value) { out!value }
                 active proctype reader() { byte got; end: do :: c?got -> assert(got == 1) od }
                 init {
                     run late(c, 1);
                     do
                     :: turns < 2000 -> turns++
                     :: turns == 2000 -> run late(c, 2); break
                     :: break
                     od
                 }";
    assert_verdicts(model, "--safety", "safety violated");
}

#[test]
fn a_never_claim_is_reduced_unless_it_counts_steps() {
    let model = |claim: &str| {
        format!(
            "byte x; active proctype a() {{ x = 1 }} active [4] proctype b() {{ byte i; i++; i++; i++ }} never {{ {claim} }}"
        )
    };
    let patient = Folder::with_model(&model(
        "do :: true :: atomic { x == 2 -> assert(x != 2) } od",
    ));
    assert!(states(&patient, "m.pml --never") * 20 < states(&patient, "m.pml --never --no-reduce"));
    assert_verdicts(
        &model("do :: true :: x == 1 -> break od; accept: do :: x == 1 od"),
        "--never",
        "never_0 violated",
    );
    assert_verdicts(
        &model("x == 0; x == 0; x == 0; x == 0; x == 1"),
        "--never",
        "never_0 violated",
    );
}

#[test]
fn a_send_after_a_private_guard_is_as_patient_as_a_first_one() {
    let folder = Folder::with_model(
        "chan c = [0] of { bit };
         active proctype sender() { bit ready = 1; end: do :: atomic { ready -> c!1 } od }
         active [4] proctype receiver() { byte i; i++; i++; c?_ }",
    );
    assert!(states(&folder, "m.pml -E") * 8 < states(&folder, "m.pml -E --no-reduce"));
}

#[test]
fn two_senders_that_also_listen_can_both_block_in_mid_atomic() {
    let model = "chan c = [0] of { bit }; chan d = [0] of { bit };
                 active proctype a() { bit go; go = 1; if :: atomic { go -> c!1 } :: d?_ fi }
                 active proctype b() { bit go; go = 1; if :: atomic { go -> d!1 } :: c?_ fi }";
    assert_verdicts(model, "--safety", "safety violated");
}

#[test]
fn a_send_may_come_after_the_channel_has_gone_with_its_owner() {
    let model = "bit ready, done;
                 proctype user(chan c) { ready; done = 1; c!1 }
                 proctype owner() { chan first = [1] of { bit }; ready = 1; done }
                 init { atomic { run user(1); run owner() } }";
    assert_verdicts(model, "--safety", "safety violated");
}

#[test]
fn a_send_may_come_before_the_channel_goes_with_its_owner() {
    let model = "chan link; bit sent;
                 active proctype user() { link != 0; link!1; sent = 1 }
                 active proctype owner() { chan mine = [1] of { bit }; link = mine }";
    assert_verdicts(model, "--reach sent", "reach_0 holds, safety violated");
}

#[test]
fn a_private_loop_with_a_select_in_it_is_no_endless_step() {
    for counter in ["byte i", "bit i", "unsigned i : 2"] {
        for body in [
            "do :: select (i : 0 .. N - 1); up[i] = !up[i] od",
            "do :: select (i : 0 .. N - 1) od",
            "do :: atomic { up[0] = 0; up[1] = 0 }; select (i : 0 .. N - 1); up[i] = 1 od",
            "select (i : 0 .. N - 1); up[i] = 1",
        ] {
            let model = format!(
                "#define N 6\nbit g\nactive proctype p() {{ {counter}; bit up[N]; {body} }}\n\
                 active proctype q() {{ g = 1 }}\nltl set {{ <> g }}\n"
            );
            assert_verdicts(&model, "--fair", "safety holds, set holds");
        }
    }
}
