//! Accepting, weakly fair cycles in a graph whose nodes lie on many workers.
//!
//! - `graph`: the edges that leave one worker's states.
//! - `flood`: passes items along them, until nobody has any left.
//! - `owcty`: removes the nodes that no such cycle leads to.
//! - `walk`: finds a cycle among those that remain.

mod flood;
mod graph;
mod owcty;
mod walk;

pub use graph::Graph;

use crate::exchange::{Exchange, Fallible};
use crate::outbox::Volume;
use pml_search::{End, Settings};

/// One of the recorded edges of one of a worker's states.
#[derive(Clone, Copy)]
pub struct Step {
    pub worker: usize,
    pub node: usize,
    pub edge: usize,
}

/// Looks among so many of each worker's first nodes. All workers get the same answer.
pub fn find(
    exchange: &mut Exchange,
    graph: &Graph,
    nodes: usize,
    settings: &Settings,
    volume: Volume,
) -> Fallible<Option<Vec<Step>>> {
    let renamings = settings.renamings.map(|it| it.list()).unwrap_or_default();
    let renamed = renamings.iter().map(|it| it.len()).max().unwrap_or(0);
    let own = [graph.accepting_edges, graph.processes().max(renamed) as u64];
    let all = exchange.gather_each(own)?;
    if all.iter().all(|&[accepting_edges, _]| accepting_edges == 0) {
        return Ok(None);
    }
    let processes = all.iter().fold(0, |most, &[_, it]| most.max(it));
    let processes =
        u8::try_from(processes).map_err(|_| End::Inconsistent("no pid is left for acceptance"))?;
    let demands = graph::Demands::new(processes, renamings);
    let mut remainder = owcty::Remainder::new(graph, &demands, nodes)?;
    let mut flood = flood::Flood::new(exchange, volume, settings.stop);
    if !remainder.reduce(&mut flood)? {
        return Ok(None);
    }
    let reasons = remainder.explain(&mut flood)?;
    walk::cycle(exchange, graph, &demands, &reasons).map(Some)
}
