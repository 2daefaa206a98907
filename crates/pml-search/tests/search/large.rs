//! Growth, limits, probes and bitstate, on systems too large to list.

use crate::toys::*;
use crate::{BITSTATE, FAIRNESSES, cycles, goals, settings};
use pml_memory::{Budget, Charge};
use pml_search::*;
use pml_system::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

fn counters(counters: usize, values: usize) -> Interleaving<Counters> {
    interleave(Counters {
        counters,
        values,
        spacing: 7,
    })
}

/// Follows a path, and returns for each step the enabled set, the flags and the movers.
fn follow(system: &dyn DynSystem, state: &mut Vec<u64>, path: &Path) -> Vec<[u64; 3]> {
    let (mut expander, mut expansion) = (system.expander(), Expansion::new(system.shape()));
    let step = |&index: &u32| {
        expander.expand(state, &mut expansion).unwrap();
        let (next, label) = expansion
            .successors
            .get(index as usize)
            .split_at(state.len());
        *state = next.to_vec();
        [expansion.enabled.0[0], label[0], label[1]]
    };
    path.iter().map(step).collect()
}

pub fn assert_deadlock(system: &dyn DynSystem, witness: &Witness) {
    let mut state = system.initial().to_vec();
    follow(system, &mut state, &witness.path);
    let mut expansion = Expansion::new(system.shape());
    system.expander().expand(&state, &mut expansion).unwrap();
    assert_eq!(expansion.here, DEADLOCK);
}

/// So many states share a bucket and a tag that a store which trusted those would lose some.
#[test]
fn a_growing_store_loses_and_repeats_no_state() {
    let system = counters(4, 28);
    for threads in [Threads::Exactly(1), Threads::Exactly(8), Threads::UpTo(2)] {
        let settings = Settings {
            threads,
            ..settings(Method::Shortest, 1)
        };
        let outcome = search(&system, &Query::default(), &settings);
        let (Threads::Exactly(all) | Threads::UpTo(all)) = threads;
        assert_eq!(outcome.statistics.techniques.threads, all);
        assert_eq!(outcome.statistics.states, 28_u64.pow(4));
        assert_eq!(outcome.statistics.transitions, 4 * 27 * 28_u64.pow(3));
        assert_eq!(outcome.witnesses[0].path.len(), 4 * 27);
        assert_deadlock(&system, &outcome.witnesses[0]);
    }
}

#[test]
fn a_long_chain_needs_no_stack() {
    let system = counters(1, 100_000);
    for method in [Method::Exhaustive, BITSTATE] {
        let settings = Settings {
            budget: &Budget::new(64 << 20),
            ..settings(method, 1)
        };
        let outcome = search(&system, &goals(DEADLOCK), &settings);
        assert_eq!(outcome.witnesses[0].path.len(), 99_999);
    }
}

#[test]
fn probes_find_a_deep_deadlock_early_and_repeatably() {
    let system = interleave(Philosophers(20));
    let settings = Settings {
        max_transitions: 2_000_000,
        ..settings(Method::Exhaustive, 1)
    };
    let [first, second] = [(); 2].map(|()| search(&system, &goals(DEADLOCK), &settings));
    assert_eq!(first.end, End::Answered);
    assert_deadlock(&system, &first.witnesses[0]);
    assert!(first.witnesses[0].path.len() < 200 && !first.witnesses[0].shortest);
    assert_eq!(first.witnesses[0].path, second.witnesses[0].path);
}

#[test]
fn lassos_are_found_in_a_huge_space() {
    let system = interleave(Philosophers(14));
    for method in [Method::Exhaustive, BITSTATE] {
        for fairness in [Fairness::None, Fairness::Weak] {
            let settings = Settings {
                budget: &Budget::new(64 << 20),
                ..settings(method, 1)
            };
            let lasso = search(&system, &cycles(fairness), &settings).lasso.unwrap();
            let mut state = system.initial().to_vec();
            follow(&system, &mut state, &lasso.stem);
            let entry = state.clone();
            let steps = follow(&system, &mut state, &lasso.cycle);
            assert!(state == entry && !steps.is_empty());
            assert!(
                steps
                    .iter()
                    .all(|&[_, label, _]| Label::from_word(label).has(Flags::CYCLIC))
            );
            let starved = steps
                .iter()
                .fold(!0, |all, [enabled, _, movers]| all & enabled & !movers);
            assert!(fairness == Fairness::None || starved == 0);
        }
    }
}

#[test]
fn the_filter_lock_starves_only_without_fairness() {
    let system = interleave(FilterLock(3));
    let run = |fairness| search(&system, &cycles(fairness), &settings(Method::Exhaustive, 2)).end;
    assert_eq!(
        FAIRNESSES.map(run),
        [End::Answered, End::Exhausted, End::Exhausted]
    );
}

#[test]
fn memory_is_used_up_to_its_limit_and_no_further() {
    let system = interleave(FilterLock(6));
    for max_memory in [0, 5000, 300_000, 3_000_000] {
        for (query, threads) in [(goals(DEADLOCK), 1), (cycles(Fairness::Weak), 8)] {
            let settings = Settings {
                budget: &Budget::new(max_memory),
                ..settings(Method::Exhaustive, threads)
            };
            let outcome = search(&system, &query, &settings);
            assert_eq!(outcome.end, End::OutOfMemory);
            assert!(outcome.statistics.bytes <= max_memory);
            assert!(outcome.statistics.bytes + 5000 >= max_memory / 10 * 7);
        }
    }
}

#[test]
fn a_search_shares_its_budget_and_counts_only_its_own_part() {
    let system = interleave(FilterLock(6));
    for method in [Method::Shortest, BITSTATE] {
        let budget = Budget::new(10_000_000);
        let mut others = Charge::new(&budget);
        others.resize(9_700_000).unwrap();
        let settings = Settings {
            budget: &budget,
            max_transitions: 200_000,
            ..settings(method, 1)
        };
        let bytes = search(&system, &goals(DEADLOCK), &settings)
            .statistics
            .bytes;
        assert!((150_000..=300_000).contains(&bytes), "{bytes}");
        assert_eq!(budget.used(), others.bytes());
    }
}

#[test]
fn a_search_cut_short_keeps_what_it_found() {
    let system = interleave(Philosophers(9));
    let whole = search(&system, &Query::default(), &settings(Method::Shortest, 1));
    let max_transitions = whole.statistics.transitions - 500;
    let settings = Settings {
        max_transitions,
        ..settings(Method::Shortest, 1)
    };
    let outcome = search(&system, &Query::default(), &settings);
    assert_eq!(outcome.end, End::OutOfTransitions);
    assert_eq!(outcome.witnesses[0].path.len(), 9);

    let settings = Settings {
        max_transitions: 10_000,
        ..settings
    };
    let outcome = search(&system, &cycles(Fairness::None), &settings);
    assert!(outcome.lasso.is_some());
    assert!((10_000..11_000).contains(&outcome.statistics.transitions));
}

#[test]
fn stop_ends_every_method() {
    for (method, threads) in [
        (Method::Exhaustive, 1),
        (Method::Shortest, 8),
        (BITSTATE, 1),
    ] {
        let stop = AtomicBool::new(false);
        let settings = Settings {
            stop: &stop,
            progress: &|statistics| stop.store(statistics.states > 30_000, Relaxed),
            ..settings(method, threads)
        };
        let outcome = search(&interleave(FilterLock(6)), &goals(DEADLOCK), &settings);
        assert_eq!(outcome.end, End::Stopped);
    }
}

#[test]
fn a_halting_system_ends_every_method() {
    struct Halting;
    impl System for Halting {
        fn shape(&self) -> Shape {
            Shape {
                state_words: 1,
                process_words: 0,
            }
        }
        fn initial(&self) -> &[u64] {
            &[0]
        }
        fn validate(&self, _: &[u64]) -> Result<(), InvalidState> {
            Ok(())
        }
        fn expander(&self) -> impl Expander {
            Halting
        }
    }
    impl Expander for Halting {
        fn expand(&mut self, _: &[u64], _: &mut Expansion) -> Result<(), Halt> {
            Err(Halt)
        }
    }
    for (method, threads) in [
        (Method::Exhaustive, 1),
        (Method::Shortest, 8),
        (BITSTATE, 1),
    ] {
        let outcome = search(
            &Halting,
            &cycles(Fairness::None),
            &settings(method, threads),
        );
        assert_eq!(outcome.end, End::Halted);
    }
}

#[test]
fn the_two_stacks_of_a_deep_bitstate_search_see_each_state_once() {
    let system = interleave(Philosophers(11));
    let all = search(&system, &Query::default(), &settings(Method::Shortest, 1)).statistics;
    for seed in 0..3 {
        let settings = Settings {
            budget: &Budget::new(16 << 20),
            ..settings(Method::Bitstate { seed }, 1)
        };
        let Outcome {
            statistics,
            witnesses,
            ..
        } = search(&system, &Query::default(), &settings);
        assert_eq!(statistics.states, all.states);
        assert_deadlock(&system, &witnesses[0]);
        assert!(statistics.depth > 10_000, "{}", statistics.depth);
    }
}

#[test]
fn a_crowded_bitstate_search_says_so_and_varies_with_its_seed() {
    let system = counters(6, 8);
    let states = [1, 2].map(|seed| {
        let settings = Settings {
            budget: &Budget::new(64 << 10),
            ..settings(Method::Bitstate { seed }, 1)
        };
        let outcome = search(&system, &Query::default(), &settings);
        let End::Lossy { coverage, .. } = outcome.end else {
            panic!("{:?}", outcome.end);
        };
        let share = outcome.statistics.states as f64 / 8_f64.powi(6);
        assert!(
            0.4 < share && share < coverage && coverage < 0.8,
            "{coverage} for {share}"
        );
        outcome.statistics.states
    });
    assert_ne!(states[0], states[1]);
}

#[test]
fn wide_states_share_their_parts() {
    let (narrow, wide) = (Philosophers(11), interleave(Scrambled(Philosophers(11))));
    let expected = search(
        &interleave(narrow),
        &Query::default(),
        &settings(Method::Shortest, 1),
    );
    for threads in [1, 8] {
        let outcome = search(
            &wide,
            &Query::default(),
            &settings(Method::Shortest, threads),
        );
        assert_eq!(outcome.statistics.states, expected.statistics.states);
        assert_eq!(
            outcome.statistics.transitions,
            expected.statistics.transitions
        );
        assert!(outcome.statistics.techniques.collapse);
        assert!(outcome.statistics.bytes < 3 * expected.statistics.bytes);
        assert_eq!(outcome.witnesses[0].path.len(), 11);
        assert_deadlock(&wide, &outcome.witnesses[0]);
    }
}
