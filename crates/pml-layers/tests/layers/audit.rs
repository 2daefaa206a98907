use crate::toy::*;
use pml_layers::{FootprintAudit, IndependenceAudit};

const TOGGLES_Y: [Rule; 1] = [shared(0, 0, |state| {
    state[Y] ^= 1;
    true
})];

fn audited_states(processes: &[&[Rule]]) -> usize {
    let model = &Toy::new(processes);
    explore(&IndependenceAudit {
        inner: &FootprintAudit {
            inner: model,
            model,
        },
        model,
    })
    .len()
}

#[test]
fn an_honest_model_passes_unchanged() {
    let sets_x = Rule {
        reads: &[],
        writes: &[X],
        ..shared(1, 2, set_x)
    };
    assert_eq!(audited_states(&[&[private(0, 1), sets_x], &TOGGLES_Y]), 6);
}

#[test]
#[should_panic = "writes outside its footprint"]
fn an_undeclared_write_is_caught() {
    audited_states(&[&[Rule {
        writes: &[Y],
        ..shared(0, 1, set_x)
    }]]);
}

#[test]
#[should_panic = "reads outside its footprint"]
fn an_undeclared_read_is_caught() {
    audited_states(&[
        &[Rule {
            reads: &[X],
            writes: &[X],
            ..shared(0, 1, |state| state[Y] == 1)
        }],
        &TOGGLES_Y,
    ]);
}

#[test]
#[should_panic = "has parts that bear on each other"]
fn an_undeclared_tie_is_caught() {
    let swaps = shared(0, 0, |state| {
        (state[X], state[Y]) = ((state[Y] + 1) % 3, state[X]);
        true
    });
    audited_states(&[&[Rule {
        is_tied: false,
        ..swaps
    }]]);
}

#[test]
#[should_panic = "x is too large"]
fn an_invalid_state_is_caught() {
    audited_states(&[&[shared(0, 1, |state| {
        state[X] = 200;
        true
    })]]);
}

#[test]
#[should_panic = "a private step of process 0 does not commute with one of process 1"]
fn a_private_step_that_another_can_disable_is_caught() {
    audited_states(&[
        &[Rule {
            is_private: true,
            ..shared(0, 1, |state| state[Y] == 0)
        }],
        &TOGGLES_Y,
    ]);
}

#[test]
#[should_panic = "a private step of process 0 can be observed"]
fn a_private_step_that_changes_a_proposition_is_caught() {
    audited_states(&[&[Rule {
        is_private: true,
        ..shared(0, 1, set_x)
    }]]);
}
