//! A system that answers differently when it is asked again gets no verdict, and causes no panic.

use crate::graph::{Edge, Graph, Node};
use crate::toys::*;
use crate::{BITSTATE, FAIRNESSES, cycles, goals, settings};
use pml_search::*;
use pml_system::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

type Fault = fn(&mut Expansion);

const NO_SUCCESSORS: Fault = |out| out.successors.truncate(0);
const NO_GOALS: Fault = |out| (out.here, out.next) = (Goals::NONE, Goals::NONE);
const NO_CYCLES: Fault = |out| {
    let shape = out.successors.shape();
    for record in out.successors.iter_mut_from(0) {
        shape.label_mut(record).remove(Flags::CYCLIC);
    }
};
const OTHER_ORDER: Fault = |out| {
    if !out.successors.is_empty() {
        let first = out.successors.get(0).to_vec();
        out.successors.swap_remove(0);
        out.successors.extend(&first);
    }
};

/// Which expansion this is, each counted from 0.
#[derive(Clone, Copy)]
struct Call {
    expander: u64,
    expansion: u64,
}

struct Impure<'a> {
    pure: &'a dyn DynSystem,
    fault: Fault,
    is_faulty: &'a (dyn Fn(Call) -> bool + Sync),
    expanders: AtomicU64,
    expansions: AtomicU64,
}

impl System for Impure<'_> {
    fn shape(&self) -> Shape {
        self.pure.shape()
    }

    fn initial(&self) -> &[u64] {
        self.pure.initial()
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        self.pure.validate(state)
    }

    fn expander(&self) -> impl Expander {
        ImpureExpander(self, self.expanders.fetch_add(1, Relaxed))
    }
}

struct ImpureExpander<'a>(&'a Impure<'a>, u64);

impl Expander for ImpureExpander<'_> {
    fn expand(&mut self, state: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        let Self(system, expander) = *self;
        system.pure.expander().expand(state, out)?;
        let expansion = system.expansions.fetch_add(1, Relaxed);
        if (system.is_faulty)(Call {
            expander,
            expansion,
        }) {
            (system.fault)(out);
        }
        Ok(())
    }
}

/// How a search ends, and how many expansions it makes.
fn run(
    pure: &dyn DynSystem,
    query: Query,
    method: Method,
    fault: Fault,
    is_faulty: impl Fn(Call) -> bool + Sync,
) -> (End, u64) {
    let system = Impure {
        pure,
        fault,
        is_faulty: &is_faulty,
        expanders: AtomicU64::new(0),
        expansions: AtomicU64::new(0),
    };
    let end = search(&system, &query, &settings(method, 1)).end;
    (end, system.expansions.into_inner())
}

#[track_caller]
fn assert_inconsistent((end, _): (End, u64), words: &str) {
    assert!(
        matches!(end, End::Inconsistent(why) if why.contains(words)),
        "{end:?}"
    );
}

#[test]
fn a_path_that_cannot_be_retraced_is_an_inconsistency() {
    let system = interleave(Philosophers(3));
    for (query, fault) in [
        (goals(DEADLOCK), NO_SUCCESSORS),
        (cycles(Fairness::None), NO_CYCLES),
    ] {
        let (end, all) = run(&system, query, Method::Shortest, fault, |_| false);
        assert_eq!(end, End::Answered);
        let ends = (0..all).map(|honest| {
            run(&system, query, Method::Shortest, fault, |call| {
                call.expansion >= honest
            })
        });
        let last_to_fail = ends.rev().find(|(end, _)| *end != End::Answered);
        assert_inconsistent(last_to_fail.unwrap(), "other successors");
    }
}

/// The main search has the first expander, and the first probe the second.
#[test]
fn what_a_probe_found_must_be_found_again() {
    let system = interleave(Philosophers(20));
    let after_probe = |call: Call| call.expander > 1;
    assert_inconsistent(
        run(
            &system,
            cycles(Fairness::None),
            Method::Exhaustive,
            NO_CYCLES,
            after_probe,
        ),
        "second search",
    );
    let edges = vec![Edge {
        target: 0,
        flags: Flags::CYCLIC | Flags::ACCEPTING,
        movers: 1,
    }];
    let system = Graph::new(
        vec![Node {
            edges,
            ..Node::default()
        }],
        1,
        1,
    );
    let after_probe = |call: Call| call.expander > 0;
    assert_inconsistent(
        run(
            &system,
            cycles(Fairness::Strong),
            BITSTATE,
            NO_CYCLES,
            after_probe,
        ),
        "second search",
    );
}

#[test]
fn the_main_search_must_meet_the_goals_that_probes_met() {
    let system = interleave(Counters {
        counters: 4,
        values: 12,
        spacing: 3,
    });
    let query = goals(DEADLOCK | Goal::new(1).into());
    let main = |call: Call| call.expander == 0;
    assert_inconsistent(
        run(&system, query, Method::Exhaustive, NO_GOALS, main),
        "whole search",
    );
}

/// The two stacks have the first two expanders.
#[test]
fn what_a_bitstate_search_found_must_be_found_again() {
    let system = interleave(Philosophers(4));
    for (query, fault, words) in [
        (goals(DEADLOCK), NO_GOALS, "second search"),
        (goals(DEADLOCK), NO_SUCCESSORS, "other successors"),
        (cycles(Fairness::None), NO_CYCLES, "second search"),
    ] {
        assert_inconsistent(
            run(&system, query, BITSTATE, fault, |call| call.expander > 1),
            words,
        );
    }
}

#[test]
fn every_method_notices_a_fault_that_sets_in_and_none_panics() {
    for method in [Method::Shortest, BITSTATE] {
        for fault in [NO_SUCCESSORS, NO_CYCLES, OTHER_ORDER] {
            let mut noticed = 0;
            for seed in 0..12 {
                let (graph, query) = (
                    Graph::random(seed, 40),
                    cycles(FAIRNESSES[seed as usize % 3]),
                );
                let (_, all) = run(&graph, query, method, fault, |_| false);
                for honest in (0..all).step_by(all.div_ceil(30) as usize) {
                    let (end, _) = run(&graph, query, method, fault, |call| {
                        call.expansion >= honest
                    });
                    noticed += usize::from(matches!(end, End::Inconsistent(_)));
                }
            }
            assert!(noticed > 0, "{method:?}");
        }
    }
}
