//! Every method and thread count, against plain oracles.

mod compact;
mod disk;
mod graph;
mod impure;
mod large;
mod oracle;
mod toys;

use graph::{Edge, Graph, Node};
use pml_memory::Budget;
use pml_search::*;
use pml_system::*;
use std::sync::atomic::AtomicBool;

const FAIRNESSES: [Fairness; 3] = [Fairness::None, Fairness::Weak, Fairness::Strong];
const BITSTATE: Method = Method::Bitstate { seed: 1 };

fn settings(method: Method, threads: usize) -> Settings<'static> {
    static NEVER: AtomicBool = AtomicBool::new(false);
    let bytes = match method {
        Method::Bitstate { .. } => 1 << 20,
        _ => 1 << 30,
    };
    Settings {
        method,
        threads: Threads::Exactly(threads),
        budget: Box::leak(Box::new(Budget::new(bytes))),
        max_transitions: u64::MAX,
        probes_first: false,
        renamings: None,
        listener: None,
        tasks: &pml_system::NO_TASKS,
        stop: &NEVER,
        progress: &|_| {},
    }
}

/// One thread always, and more for some seeds.
fn exact_settings(seed: u64) -> Vec<Settings<'static>> {
    let mut all = vec![
        settings(Method::Exhaustive, 1),
        settings(Method::Shortest, 1),
    ];
    if seed.is_multiple_of(8) {
        all.extend([
            settings(Method::Exhaustive, 2),
            settings(Method::Shortest, 8),
        ]);
    }
    all
}

fn cycles(fairness: Fairness) -> Query {
    Query {
        cycles: Some(fairness),
        ..Query::default()
    }
}

fn goals(wanted: Goals) -> Query {
    Query {
        wanted,
        ..Query::default()
    }
}

/// A search for cycles that finds none must have run out of states, and not have given up.
fn assert_end(outcome: &Outcome, method: Method, case: &str) {
    let is_right = match outcome.end {
        End::Answered => outcome.lasso.is_some(),
        End::Exhausted => outcome.lasso.is_none() && method != BITSTATE,
        End::Lossy { .. } => outcome.lasso.is_none() && method == BITSTATE,
        _ => false,
    };
    assert!(is_right, "{case}: {:?}", outcome.end);
}

fn steps(graph: &Graph, witness: &Witness) -> usize {
    let mut node = 0;
    oracle::follow(graph, &mut node, &witness.path);
    oracle::steps_to_goal(graph, (node, witness.path.len()), witness.goal)
        .expect("it meets its goal")
}

fn steps_to_all(graph: &Graph, goal: Goal) -> Vec<usize> {
    let reachable = oracle::reachable(graph).into_iter();
    let mut all: Vec<_> = reachable
        .filter_map(|node| oracle::steps_to_goal(graph, node, goal))
        .collect();
    all.sort();
    all
}

#[test]
fn counts_are_exact_and_each_goal_gets_its_nearest_witnesses() {
    for seed in 0..120 {
        let graph = Graph::random(seed, if seed % 4 == 0 { 4000 } else { 60 });
        let reachable = oracle::reachable(&graph);
        let edges: usize = reachable
            .iter()
            .map(|&(node, _)| graph.nodes[node].edges.len())
            .sum();
        let depth = reachable.iter().map(|&(_, depth)| depth as u64).max();
        let query = Query {
            witnesses_per_goal: seed as usize % 5,
            ..Query::default()
        };
        for settings in exact_settings(seed) {
            let outcome = search(&graph, &query, &settings);
            assert_eq!(outcome.end, End::Exhausted);
            assert_eq!(
                outcome.statistics.states,
                reachable.len() as u64,
                "seed {seed}"
            );
            assert_eq!(outcome.statistics.transitions, edges as u64);
            assert_eq!(Some(outcome.statistics.depth), depth);
            for goal in (0..3).map(Goal::new) {
                let mut expected = steps_to_all(&graph, goal);
                expected.truncate(query.witnesses_per_goal.max(1));
                let found = outcome
                    .witnesses
                    .iter()
                    .filter(|witness| witness.goal == goal);
                let found: Vec<_> = found
                    .map(|witness| (steps(&graph, witness), witness.shortest))
                    .collect();
                let expected: Vec<_> = expected
                    .iter()
                    .map(|&steps| (steps, steps == expected[0]))
                    .collect();
                assert_eq!(found, expected, "seed {seed}");
            }
        }
    }
}

#[test]
fn a_wanted_goal_ends_the_search_with_a_shortest_witness() {
    for seed in 0..300 {
        let graph = Graph::random(seed, 200);
        let fewest = steps_to_all(&graph, Goal::new(1)).first().copied();
        for settings in exact_settings(seed) {
            let outcome = search(&graph, &goals(Goal::new(1).into()), &settings);
            assert_eq!(
                outcome.end,
                fewest.map_or(End::Exhausted, |_| End::Answered)
            );
            for witness in outcome.witnesses.iter().filter(|witness| witness.shortest) {
                assert_eq!(
                    steps(&graph, witness),
                    steps_to_all(&graph, witness.goal)[0]
                );
            }
            let wanted = outcome
                .witnesses
                .iter()
                .find(|witness| witness.goal == Goal::new(1));
            assert_eq!(wanted.map(|witness| witness.shortest), fewest.map(|_| true));
        }
    }
}

#[test]
fn a_roomy_bitstate_search_sees_every_state_and_goal() {
    for seed in 0..100 {
        let graph = Graph::random(seed, 1500);
        let outcome = search(
            &graph,
            &Query::default(),
            &settings(Method::Bitstate { seed }, 1),
        );
        assert!(
            matches!(outcome.end, End::Lossy { coverage, depth_limited: false } if coverage > 0.99)
        );
        assert_eq!(
            outcome.statistics.states,
            oracle::reachable(&graph).len() as u64
        );
        let met: Vec<_> = (0..3)
            .map(Goal::new)
            .filter(|&goal| !steps_to_all(&graph, goal).is_empty())
            .collect();
        assert!(outcome.witnesses.iter().map(|witness| witness.goal).eq(met));
        for witness in &outcome.witnesses {
            let mut node = 0;
            oracle::follow(&graph, &mut node, &witness.path);
            let Node { here, next, .. } = graph.nodes[node];
            assert!((here | next).contains(witness.goal) && !witness.shortest);
        }
    }
}

#[test]
fn cycles_agree_with_the_oracle_and_lassos_are_real() {
    let mut verdicts = std::collections::HashSet::new();
    for seed in 0..600 {
        let graph = Graph::random(seed, 40);
        verdicts.insert(FAIRNESSES.map(|fairness| {
            let expected = oracle::has_cycle(&graph, fairness);
            for settings in exact_settings(seed)
                .into_iter()
                .chain([settings(BITSTATE, 1)])
            {
                let outcome = search(&graph, &cycles(fairness), &settings);
                let case = format!("seed {seed}, {fairness:?}, {:?}", settings.method);
                assert_eq!(outcome.lasso.is_some(), expected, "{case}");
                assert_end(&outcome, settings.method, &case);
                if let Some(lasso) = &outcome.lasso {
                    oracle::assert_real(&graph, lasso, fairness);
                }
            }
            expected
        }));
    }
    assert_eq!(
        verdicts.len(),
        4,
        "each fairness must tell some graphs apart"
    );
}

#[test]
fn lassos_of_small_graphs_are_proved_shortest() {
    let mut lassos = 0;
    for seed in 0..200 {
        let graph = Graph::random(seed, 12);
        for fairness in FAIRNESSES {
            let lasso = search(&graph, &cycles(fairness), &settings(Method::Shortest, 1)).lasso;
            let found = lasso.map(|lasso| (lasso.stem.len() + lasso.cycle.len(), lasso.shortest));
            let fewest = oracle::shortest_lasso(&graph, fairness);
            assert_eq!(
                found,
                fewest.map(|steps| (steps, true)),
                "seed {seed}, {fairness:?}"
            );
            lassos += usize::from(found.is_some());
        }
    }
    assert!(lassos > 100, "{lassos}");
}

/// Only the deeper half of what is reachable accepts.
#[test]
fn deep_cycles_are_found_by_every_method() {
    let mut verdicts = Vec::new();
    for seed in 0..24 {
        let mut graph = Graph::random(seed, 30_000);
        let reachable = oracle::reachable(&graph);
        if reachable.len() < 5000 {
            continue;
        }
        for &(node, _) in &reachable[..reachable.len() / 2] {
            for edge in &mut graph.nodes[node].edges {
                edge.flags -= Flags::ACCEPTING;
            }
        }
        for fairness in FAIRNESSES {
            let expected = oracle::has_cycle(&graph, fairness);
            for (method, threads) in [
                (Method::Shortest, 1),
                (Method::Exhaustive, 8),
                (BITSTATE, 1),
            ] {
                let settings = Settings {
                    budget: &Budget::new(16 << 20),
                    ..settings(method, threads)
                };
                let outcome = search(&graph, &cycles(fairness), &settings);
                let case = format!("seed {seed}, {fairness:?}, {method:?}, {:?}", outcome.end);
                assert_eq!(outcome.lasso.is_some(), expected, "{case}");
                assert_end(&outcome, method, &case);
                if let Some(lasso) = &outcome.lasso {
                    oracle::assert_real(&graph, lasso, fairness);
                }
            }
            verdicts.push((fairness, expected));
        }
    }
    for fairness in FAIRNESSES {
        let count = |found| {
            verdicts
                .iter()
                .filter(|&&it| it == (fairness, found))
                .count()
        };
        assert!(count(true) >= 3 && count(false) >= 1, "{verdicts:?}");
    }
}

/// A target, the process that moves, and whether it accepts.
type Step = (usize, u32, bool);

/// Each node is its enabled set and its steps.
fn strongly_fair_cycle(nodes: &[(u64, &[Step])]) -> Option<Path> {
    let edge = |&(target, mover, accepting): &Step| Edge {
        target,
        flags: Flags::CYCLIC | Flags::ACCEPTING.when(accepting),
        movers: 1 << mover,
    };
    let node = |&(enabled, edges): &(u64, &[_])| Node {
        edges: edges.iter().map(edge).collect(),
        enabled,
        ..Node::default()
    };
    let graph = Graph::new(nodes.iter().map(node).collect(), 1, 1);
    let run = |fairness| search(&graph, &cycles(fairness), &settings(Method::Exhaustive, 1)).lasso;
    assert!(run(Fairness::Weak).is_some());
    run(Fairness::Strong).map(|lasso| lasso.cycle)
}

#[test]
fn an_unfair_component_may_hold_a_fair_cycle() {
    let with = |accepting| {
        strongly_fair_cycle(&[
            (0b11, &[(1, 0, true)]),
            (0b01, &[(0, 0, true), (2, 0, accepting)]),
            (0b01, &[(1, 0, false)]),
        ])
    };
    assert_eq!(with(true), Some(vec![1, 0]));
    assert_eq!(with(false), None);
}

#[test]
fn a_fair_component_may_hold_a_shorter_unfair_cycle() {
    let cycle = strongly_fair_cycle(&[
        (0b01, &[(1, 0, true)]),
        (0b11, &[(0, 0, false), (2, 1, false)]),
        (0b01, &[(0, 0, false)]),
    ]);
    assert_eq!(cycle, Some(vec![0, 1, 0]));
}

#[test]
fn a_state_may_have_thousands_of_successors() {
    let mut nodes = vec![Node::default(); 3001];
    let edge = |target| Edge {
        target,
        flags: Flags::empty(),
        movers: 0,
    };
    nodes[0].edges = (1..3001).map(edge).collect();
    nodes[1234].here = Goal::new(0).into();
    let graph = Graph::new(nodes, 3, 0);
    for method in [Method::Exhaustive, BITSTATE] {
        let outcome = search(&graph, &Query::default(), &settings(method, 2));
        assert_eq!(outcome.statistics.states, 3001);
        assert_eq!(outcome.witnesses[0].path, [1233]);
    }
}
