//! A fair, accepting cycle among the nodes that OWCTY left.
//!
//! It walks backwards. From any of them, the edges by which a demand first came lead to one that serves
//! it. The walk serves all demands in turn, again and again, and ends when it meets a node that it had
//! passed before the last such lap.

use super::Step;
use super::graph::{Demands, Graph};
use crate::exchange::{Exchange, Fallible};
use bytemuck::{Pod, Zeroable};
use pml_memory::{Array, Budget, Stack};
use pml_search::End;
use pml_system::Processes;
use rustc_hash::FxHashMap;

const LOST: End = End::Inconsistent("the nodes that follow a fair cycle lead back to none");

/// For each node of one worker and each demand, the edge by which that first came there.
pub struct Reasons {
    /// For each unit of each node, the last of its list. Lists are numbered from 1.
    last: Array<u32>,
    list: Stack<Reason>,
    /// The worker's first remaining node.
    first: Option<usize>,
}

#[derive(Clone, Copy, Zeroable)]
struct Reason {
    earlier: u32,
    bits: u32,
    worker: u32,
    place: u32,
}

impl Reasons {
    pub fn new(budget: &Budget, addresses: usize, first: Option<usize>) -> Fallible<Self> {
        Ok(Self {
            last: Array::zeroed(budget, addresses)?,
            list: Stack::new(budget),
            first,
        })
    }

    pub fn note(&mut self, address: usize, bits: u32, worker: usize, place: u32) -> Fallible<()> {
        self.list.push(Reason {
            earlier: self.last[address],
            bits,
            worker: worker as u32,
            place,
        })?;
        self.last[address] = u32::try_from(self.list.len()).map_err(|_| End::OutOfMemory)?;
        Ok(())
    }

    fn find(&self, address: usize, bit: usize) -> Option<Reason> {
        let at = |number: u32| Some(self.list[number.checked_sub(1)? as usize]);
        std::iter::successors(at(*self.last.get(address)?), |it| at(it.earlier))
            .find(|it| it.bits >> bit & 1 != 0)
    }
}

/// What the owner of the walk's latest node tells all others. Its sets are in that node's pids.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Token {
    node: u64,
    /// The number of the node's edge that the walk came back over.
    edge: u64,
    /// The edge to go back over next.
    next_worker: u64,
    next_place: u64,
    /// The demands that this lap has yet to serve, which are all of them as it begins.
    unserved: [u64; 4],
    followed: [u64; 4],
    begins_lap: u64,
}

type Words = [u64; size_of::<Token>() / size_of::<u64>()];

struct Walker<'a> {
    graph: &'a Graph,
    demands: &'a Demands,
    reasons: &'a Reasons,
}

impl Walker<'_> {
    fn go_back(&self, token: Token) -> Option<Token> {
        let place = token.next_place as usize;
        let node = self.graph.source(place)?;
        let label = self.graph.label(self.graph.edge(place));
        let left =
            |set| self.demands.backwards(label, Processes(set)) - self.demands.served_by(label);
        let edge = place - self.graph.places(node).start;
        self.arrive(node, edge, left(token.unserved), left(token.followed))
    }

    fn arrive(
        &self,
        node: usize,
        edge: usize,
        unserved: Processes,
        followed: Processes,
    ) -> Option<Token> {
        let begins_lap = unserved.is_empty();
        let unserved = if begins_lap {
            self.demands.all
        } else {
            unserved
        };
        let demand = followed.iter().chain(unserved.iter()).next()?;
        let address = node * self.demands.units + demand.index() / 32;
        let reason = self.reasons.find(address, demand.index() % 32)?;
        Some(Token {
            node: node as u64,
            edge: edge as u64,
            next_worker: reason.worker.into(),
            next_place: reason.place.into(),
            unserved: unserved.0,
            followed: Processes::from_iter([demand]).0,
            begins_lap: begins_lap.into(),
        })
    }
}

/// It starts at its shallowest node, as far as ids tell.
pub fn cycle(
    exchange: &mut Exchange,
    graph: &Graph,
    demands: &Demands,
    reasons: &Reasons,
) -> Fallible<Vec<Step>> {
    let walker = Walker {
        graph,
        demands,
        reasons,
    };
    let firsts = exchange.gather_each([reasons.first.map_or(u64::MAX, |it| it as u64)])?;
    let mut worker = (0..firsts.len()).min_by_key(|&it| firsts[it]).ok_or(LOST)?;
    let (mut steps, mut token, mut lap_start) = (Vec::<Step>::new(), None, 0);
    // The latest place in the walk of each node, up to the start of the last whole lap.
    let (mut closing, mut closable) = (FxHashMap::default(), 0);
    loop {
        let own = (worker == exchange.worker).then(|| {
            let nobody = Processes::default();
            let next = match token {
                Some(token) => walker.go_back(token),
                None => (reasons.first).and_then(|node| walker.arrive(node, 0, nobody, nobody)),
            };
            next.map(|it| bytemuck::cast::<_, Words>(it).to_vec())
                .ok_or(LOST)
        });
        let heard = Words::try_from(exchange.hear(worker, own.transpose()?)?).ok();
        let next = (heard.map(bytemuck::cast::<_, Token>))
            .filter(|it| it.next_worker < exchange.workers as u64)
            .ok_or_else(|| exchange.malformed(worker))?;
        if next.begins_lap != 0 && token.is_some() {
            let places = closable..=lap_start;
            closing.extend(places.map(|it| ((steps[it].worker, steps[it].node), it)));
            (closable, lap_start) = (lap_start + 1, steps.len());
        }
        let (node, edge) = (next.node as usize, next.edge as usize);
        steps.push(Step { worker, node, edge });
        if let Some(&start) = closing.get(&(worker, node)) {
            let mut cycle = steps.split_off(start + 1);
            cycle.reverse();
            let entry = (0..cycle.len()).min_by_key(|&it| cycle[it].node);
            cycle.rotate_left(entry.unwrap_or(0));
            return Ok(cycle);
        }
        (worker, token) = (next.next_worker as usize, Some(next));
    }
}
