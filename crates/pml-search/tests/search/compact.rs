//! Searches that are short of memory, held to those that are not.

use crate::graph::Graph;
use crate::toys::*;
use crate::{FAIRNESSES, cycles, oracle, settings, steps};
use pml_memory::Budget;
use pml_search::*;
use pml_system::*;

pub fn counts(outcome: &Outcome) -> [u64; 3] {
    let it = outcome.statistics;
    [it.states, it.transitions, it.depth]
}

pub fn lengths(graph: &Graph, outcome: &Outcome) -> Vec<(Goal, usize, bool)> {
    let witnesses = outcome.witnesses.iter();
    Vec::from_iter(witnesses.map(|it| (it.goal, steps(graph, it), it.shortest)))
}

/// The outcomes under ever less memory than `plenty` took, until it runs out.
fn squeezed(
    system: &dyn DynSystem,
    query: &Query,
    threads: usize,
    plenty: &Outcome,
) -> Vec<Outcome> {
    let limits = std::iter::successors(Some(plenty.statistics.bytes / 2), |it| Some(it / 3 * 2));
    let run = |limit| {
        let settings = Settings {
            budget: &Budget::new(limit),
            ..settings(Method::Shortest, threads)
        };
        let outcome = search(system, query, &settings);
        assert_eq!(settings.budget.used(), 0);
        outcome
    };
    let finished = limits.map(run).take_while(|it| it.end != End::OutOfMemory);
    finished.collect()
}

pub fn large_graphs(seeds: u64) -> impl Iterator<Item = (u64, Graph)> {
    let graphs = (0..seeds).map(|seed| (seed, Graph::random(seed, 20_000)));
    graphs.filter(|(_, graph)| oracle::reachable(graph).len() > 3000)
}

/// The keys of these graphs widen all the way, and their levels are of every width.
#[test]
fn compaction_changes_no_count_and_keeps_witnesses_nearest() {
    let (mut compactions, mut traced) = (Vec::new(), 0);
    for (seed, graph) in large_graphs(40) {
        let query = Query {
            witnesses_per_goal: seed as usize % 4,
            ..Query::default()
        };

        let plenty = search(&graph, &query, &settings(Method::Shortest, 1));
        assert_eq!(plenty.statistics.techniques.compactions, 0);
        for outcome in squeezed(&graph, &query, 1 + seed as usize % 2 * 2, &plenty) {
            assert_eq!(
                (outcome.end, counts(&outcome)),
                (End::Exhausted, counts(&plenty)),
                "seed {seed}"
            );
            assert_eq!(
                lengths(&graph, &outcome),
                lengths(&graph, &plenty),
                "seed {seed}"
            );
            compactions.push(outcome.statistics.techniques.compactions);
            traced += outcome.witnesses.len() * usize::from(compactions.last() > Some(&1));
        }
    }
    let with = |fewest| compactions.iter().filter(|&&it| it >= fewest).count();
    assert!(
        with(1) >= 15 && with(4) >= 5 && traced >= 20,
        "{compactions:?} {traced}"
    );
}

/// Checks every squeezed search for cycles, and returns the ends of those that drew their graph again.
fn redrawn_verdicts(graph: &Graph, fairness: Fairness, threads: usize) -> Vec<End> {
    let query = cycles(fairness);
    let plenty = search(graph, &query, &settings(Method::Shortest, 1));
    assert_eq!(plenty.lasso.is_some(), oracle::has_cycle(graph, fairness));
    let mut verdicts = Vec::new();
    for outcome in squeezed(graph, &query, threads, &plenty) {
        assert_eq!(outcome.end, plenty.end);
        match &outcome.lasso {
            Some(lasso) => oracle::assert_real(graph, lasso, fairness),
            None => assert_eq!(counts(&outcome), counts(&plenty)),
        }
        if outcome.statistics.techniques.compactions > 1 {
            verdicts.push(outcome.end);
        }
    }
    verdicts
}

/// Only the last states that are found accept, so no look before the last can see a cycle.
#[test]
fn a_graph_that_is_drawn_again_has_the_same_cycles() {
    let mut verdicts = Vec::new();
    for (seed, mut graph) in large_graphs(30) {
        let reachable = oracle::reachable(&graph);
        for &(node, _) in &reachable[..reachable.len() / 10 * 7] {
            (graph.nodes[node].edges.iter_mut()).for_each(|edge| edge.flags -= Flags::ACCEPTING);
        }
        // Large sets of processes would make the graph all that takes memory.
        graph.last_pid = 3;
        let fairness = FAIRNESSES[seed as usize % 3];
        verdicts.extend(redrawn_verdicts(&graph, fairness, 1 + seed as usize % 2));
        if fairness != Fairness::None {
            // The last process is always enabled and never moves, so no cycle is fair.
            for node in &mut graph.nodes {
                node.enabled |= 0b1000;
                node.edges.iter_mut().for_each(|edge| edge.movers &= 0b111);
            }
            verdicts.extend(redrawn_verdicts(&graph, fairness, 2 - seed as usize % 2));
        }
    }
    let count = |end| verdicts.iter().filter(|&&it| it == end).count();
    assert!(
        count(End::Answered) >= 3 && count(End::Exhausted) >= 2,
        "{verdicts:?}"
    );
}

#[test]
fn a_state_takes_five_bytes_in_wide_and_in_deep_spaces() {
    let counters = |counters, values| {
        interleave(Counters {
            counters,
            values,
            spacing: 3,
        })
    };
    let (table, cube, chain) = (
        interleave(Philosophers(11)),
        counters(4, 20),
        counters(1, 100_000),
    );
    for (system, threads) in [(&table as &dyn DynSystem, 1), (&cube, 4), (&chain, 1)] {
        let plenty = search(system, &Query::default(), &settings(Method::Shortest, 1));
        let settings = Settings {
            budget: &Budget::new(5 * plenty.statistics.states as usize),
            ..settings(Method::Exhaustive, threads)
        };
        let outcome = search(system, &Query::default(), &settings);
        assert_eq!(
            (outcome.end, counts(&outcome)),
            (End::Exhausted, counts(&plenty))
        );
        let [found, expected] = [&outcome, &plenty].map(|it| &it.witnesses[0]);
        assert_eq!(found.path.len(), expected.path.len());
        crate::large::assert_deadlock(system, found);
    }
}
