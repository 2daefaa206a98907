//! Clusters of threads on loopback, against plain oracles.

#[allow(dead_code)]
#[path = "../../../pml-search/tests/search/graph.rs"]
mod graph;
#[allow(dead_code)]
#[path = "../../../pml-search/tests/search/oracle.rs"]
mod oracle;

mod peers;
mod searches;

use graph::Graph;
use pml_cluster::{Cluster, Keeping, Membership};
use pml_memory::Budget;
use pml_search::{Method, Outcome, Query, Settings, Threads};
use pml_system::DynSystem;
use std::net::TcpListener;
use std::sync::atomic::AtomicBool;
use std::thread;

static NEVER: AtomicBool = AtomicBool::new(false);

/// Little enough that a level takes many rounds, and a round many letters.
const MEMORY: usize = 4 << 20;

fn settings(budget: &Budget) -> Settings<'_> {
    Settings {
        method: Method::Exhaustive,
        threads: Threads::Exactly(1),
        budget,
        max_transitions: u64::MAX,
        probes_first: false,
        renamings: None,
        listener: None,
        tasks: &pml_system::NO_TASKS,
        stop: &NEVER,
        progress: &|_| {},
    }
}

fn random_graph(seed: u64, most_nodes: usize) -> Graph {
    let mut graph = Graph::random(seed, most_nodes);
    // No process has the last pid.
    graph.last_pid = graph.last_pid.min([3, 40, 254][seed as usize % 3]);
    graph
}

fn on_each<T: Send, R: Send>(all: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(all.into_iter().map(|it| scope.spawn(|| work(it))));
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    })
}

fn join((membership, listener): (Membership, TcpListener)) -> Cluster {
    Cluster::join(membership, listener, &|| false).unwrap()
}

fn cluster(processes: usize, threads: usize) -> Vec<Cluster> {
    on_each(Membership::on_loopback(processes, threads).unwrap(), join)
}

/// One process's part in a search.
fn take_part(
    cluster: &Cluster,
    system: &dyn DynSystem,
    query: &Query,
    settings: &Settings,
    keeping: Option<&Keeping>,
) -> Outcome {
    match cluster.rank() {
        0 => cluster.order(b"search"),
        _ => drop(cluster.next_order()),
    }
    let outcome = cluster.search(system, query, settings, keeping);
    match cluster.rank() {
        0 => drop(cluster.replies()),
        _ => cluster.reply(b"done"),
    }
    outcome
}

fn search(all: &[Cluster], system: &dyn DynSystem, query: &Query) -> Outcome {
    let each = |it| take_part(it, system, query, &settings(&Budget::new(MEMORY)), None);
    on_each(all.iter().collect(), each).remove(0)
}
