//! Counts, paths, cycles, limits and checkpoints.

use crate::graph::{Edge, Graph, Node};
use crate::{MEMORY, cluster, on_each, oracle, random_graph, search, settings, take_part};
use pml_cluster::{Cluster, Keeping};
use pml_folder::{Fingerprint, Folder, Identity};
use pml_memory::Budget;
use pml_search::{End, Fairness, Outcome, Query, Settings, Statistics};
use pml_system::{Flags, Goal};
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Processes, and the threads of each.
const SIZES: [(usize, usize); 5] = [(1, 1), (2, 1), (3, 1), (2, 2), (8, 1)];

/// Each node leads to three others far away, so that levels are few and wide.
pub fn wide_graph(count: usize) -> Graph {
    let node = |number: usize| {
        let edge = |step| Edge {
            target: (3 * number + step) % count,
            flags: Flags::CYCLIC | Flags::ACCEPTING,
            movers: 1,
        };
        Node {
            edges: (1..=3).map(edge).collect(),
            enabled: 3,
            ..Node::default()
        }
    };
    let mut nodes = Vec::from_iter((0..count).map(node));
    nodes[count - 1].here = Goal::new(1).into();
    Graph::new(nodes, 3, 1)
}

fn assert_whole(graph: &Graph, outcome: &Outcome) {
    let reachable = oracle::reachable(graph);
    let edges = reachable.iter().map(|&(it, _)| graph.nodes[it].edges.len());
    let Statistics {
        states,
        transitions,
        depth,
        ..
    } = outcome.statistics;
    assert_eq!(outcome.end, End::Exhausted);
    assert_eq!(
        [states, transitions, depth].map(|it| it as usize),
        [reachable.len(), edges.sum(), reachable.last().unwrap().1]
    );
    for goal in (0..3).map(Goal::new) {
        let steps = |node| oracle::steps_to_goal(graph, node, goal);
        let found = (outcome.witnesses.iter().find(|it| it.goal == goal)).map(|witness| {
            let mut node = 0;
            oracle::follow(graph, &mut node, &witness.path);
            assert!(witness.shortest);
            steps((node, witness.path.len())).expect("it meets its goal")
        });
        assert_eq!(found, reachable.iter().copied().filter_map(steps).min());
    }
}

#[test]
fn counts_are_exact_and_paths_are_shortest() {
    for (number, (processes, threads)) in (0..).zip(SIZES) {
        let all = cluster(processes, threads);
        for seed in 8 * number..8 * number + 8 {
            let graph = random_graph(seed, 100);
            assert_whole(&graph, &search(&all, &graph, &Query::default()));
        }
    }
}

#[test]
fn each_process_holds_its_share() {
    let graph = wide_graph(30_000);
    for processes in [2, 3, 8] {
        let all = cluster(processes, 1);
        assert_whole(&graph, &search(&all, &graph, &Query::default()));
        let shares = Vec::from_iter(all.iter().map(|it| it.share().states as usize));
        assert_eq!(shares.iter().sum::<usize>(), 30_000);
        let is_even = |share: &usize| (share * processes).abs_diff(30_000) < 2000;
        assert!(shares.iter().all(is_even), "{shares:?}");
    }
}

fn has_cycle(all: &[Cluster], graph: &Graph, fairness: Fairness) -> bool {
    let query = Query {
        cycles: Some(fairness),
        ..Query::default()
    };
    let outcome = search(all, graph, &query);
    let expected = oracle::has_cycle(graph, fairness);
    assert_eq!(outcome.lasso.is_some(), expected, "{:?}", outcome.end);
    match &outcome.lasso {
        Some(lasso) => oracle::assert_real(graph, lasso, fairness),
        None => assert_whole(graph, &outcome),
    }
    expected
}

#[test]
fn a_fair_cycle_is_found_just_where_there_is_one() {
    let mut cases = [0; 3];
    for (number, (processes, threads)) in (0..).zip(&SIZES[..4]) {
        let all = cluster(*processes, *threads);
        for seed in 40 * number..40 * number + 40 {
            let graph = random_graph(seed, 30);
            let found = [Fairness::None, Fairness::Weak].map(|it| has_cycle(&all, &graph, it));
            cases[found.iter().filter(|&&it| it).count()] += 1;
        }
    }
    assert!(cases.iter().all(|&it| it >= 8), "{cases:?}");
}

#[test]
fn one_edge_of_a_large_graph_decides_whether_it_is_fair() {
    let (all, mut graph) = (cluster(3, 1), wide_graph(20_000));
    assert!(!has_cycle(&all, &graph, Fairness::Weak));
    graph.nodes[19_000].edges[0].movers = 2;
    assert!(has_cycle(&all, &graph, Fairness::Weak));
}

#[test]
fn one_process_without_memory_leaves_the_search_incomplete() {
    let (all, graph) = (cluster(3, 1), wide_graph(30_000));
    let starved = |it: &Cluster| {
        let budget = Budget::new(if it.rank() == 2 { 60_000 } else { MEMORY });
        take_part(it, &graph, &Query::default(), &settings(&budget), None).end
    };
    assert_eq!(
        on_each(all.iter().collect(), starved),
        [End::OutOfMemory; 3]
    );
    assert_whole(&graph, &search(&all, &graph, &Query::default()));
}

/// It stops once it has stored so many states.
fn search_in(root: &Path, all: &[Cluster], graph: &Graph, most_states: u64) -> Outcome {
    let (name, stop) = (Fingerprint::of(&"test"), AtomicBool::new(false));
    let identity = Identity {
        version: String::new(),
        model: name,
        options: name,
    };
    let each = |it: &Cluster| {
        let path = root.join(it.rank().to_string());
        let keeping = Keeping {
            folder: &Folder::open(&path, &identity, Duration::MAX).unwrap(),
            name,
            fingerprint: name,
            notes: &|| "noted".into(),
            absorb: &|notes| (notes == "noted").then_some(()),
        };
        let budget = Budget::new(MEMORY);
        let settings = Settings {
            stop: &stop,
            progress: &|it| stop.store(it.states >= most_states, Relaxed),
            ..settings(&budget)
        };
        take_part(it, graph, &Query::default(), &settings, Some(&keeping))
    };
    on_each(all.iter().collect(), each).remove(0)
}

#[test]
fn a_search_resumes_from_the_last_checkpoint_that_all_have() {
    let (root, graph) = (tempfile::tempdir().unwrap(), wide_graph(30_000));
    let (all, second) = (cluster(2, 2), root.path().join("1"));
    let go_on = |most_states| search_in(root.path(), &all, &graph, most_states);
    assert_eq!(go_on(300).end, End::Stopped);
    let files = fs::read_dir(&second).unwrap().map(|it| it.unwrap().path());
    let earlier = Vec::from_iter(files.map(|path| (fs::read(&path).unwrap(), path)));
    assert_eq!(go_on(5000).end, End::Stopped);
    // As if rank 1 had died before it finished that checkpoint.
    (earlier.iter()).for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
    assert!(go_on(10_000).statistics.techniques.resumed);
    let outcome = go_on(u64::MAX);
    assert!(outcome.statistics.techniques.resumed);
    assert_whole(&graph, &outcome);

    fs::remove_dir_all(second).unwrap();
    let outcome = go_on(u64::MAX);
    assert!(!outcome.statistics.techniques.resumed);
    assert_whole(&graph, &outcome);
}
