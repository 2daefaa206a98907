use crate::toy::*;
use pml_layers::{Lifter, PartialOrder};
use pml_system::{Flags, Status, System};

const CHAIN: [Rule; 3] = [shared(0, 1, set_x), private(1, 2), private(2, 3)];

fn reduced(model: &Toy) -> PartialOrder<'_, Toy> {
    PartialOrder { model, fair: false }
}

fn stuck_states(system: &impl System) -> Vec<(u64, Status)> {
    let mut stuck: Vec<_> = explore(system)
        .into_iter()
        .map(|(state, out)| (state, out.status))
        .filter(|it| it.1.is_stuck())
        .collect();
    stuck.sort_by_key(|it| it.0);
    stuck
}

#[test]
fn it_spares_the_interleavings_of_private_steps_and_keeps_each_deadlock() {
    let waits = [
        private(0, 1),
        private(0, 2),
        shared(1, 3, |state| state[X] == 0),
    ];
    let model = Toy::new(&[&CHAIN, &CHAIN, &waits]);
    assert_eq!(
        (explore(&model).len(), explore(&reduced(&model)).len()),
        (64, 13)
    );
    assert_eq!(stuck_states(&reduced(&model)), stuck_states(&model));
    assert!(
        stuck_states(&model)
            .iter()
            .any(|it| it.1 == Status::Deadlocked)
    );
}

#[test]
fn a_failure_in_a_private_step_is_seen_though_its_state_is_not_given() {
    for flags in [Flags::ASSERTION, Flags::FATAL] {
        let model = Toy::new(&[&[
            CHAIN[0],
            Rule {
                flags,
                ..private(1, 2)
            },
            CHAIN[2],
        ]]);
        let (_, first) = &explore(&reduced(&model))[0];
        assert!(first.seen.contains(flags));
        assert_eq!(first.successors.len(), usize::from(flags != Flags::FATAL));
    }
}

#[test]
fn an_endless_private_loop_is_one_state_and_starves_nobody() {
    let model = Toy::new(&[&[private(0, 1), private(1, 2), private(2, 1)], &CHAIN[..1]]);
    let states: Vec<_> = explore(&reduced(&model))
        .iter()
        .map(|it| it.0.to_le_bytes())
        .collect();
    assert_eq!(states.len(), 3);
    assert!(states.iter().any(|state| state[X] == 1));
}

#[test]
fn a_step_lifts_to_the_moves_that_it_stands_for() {
    let [searched, tracing] = [(); 2].map(|()| Toy::new(&[&CHAIN, &CHAIN]));
    let (searched, traced) = (reduced(&searched), reduced(&tracing));
    let mut lifter = Lifter::new(&searched, &traced);
    let mut movers = |successor| {
        lifter
            .follow(successor)
            .unwrap()
            .map(|label| tracing.movers(label))
    };
    assert_eq!(
        [movers(1), movers(0), movers(0)],
        [Some(vec![1, 1, 1]), Some(vec![0, 0, 0]), None]
    );
}
