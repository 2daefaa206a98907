//! One Way Catch Them Young (Černá and Pelánek 2003), with weak fairness as further acceptance sets.
//!
//! Two rules remove nodes until neither can. A node goes if no remaining node leads to it. And it goes
//! if, for some demand, no path among the remaining nodes comes to it from an edge that serves that
//! demand. All demands spread at once, as a set for each node.
//!
//! Invariant: no node of a fair, accepting cycle is ever removed. If any node remains, so does a
//! component that no other leads to, and each demand is served inside it.
//!
//! Where an edge renames processes, it renames the sets that pass over it. That is the same algorithm on
//! the graph of real runs, in which all permutations of a state share their fate.

use super::flood::{Flood, Wave};
use super::graph::{Demands, Graph};
use super::walk::Reasons;
use crate::exchange::Fallible;
use pml_memory::Array;
use pml_search::End;
use pml_system::Processes;

const REMAINS: u8 = 1;
const WAITS: u8 = 2;
/// A count of predecessors that got here stays here. Only the second rule can remove such a node.
const COUNTLESS: u32 = u32::MAX;

/// One worker's nodes that may still follow a fair cycle.
pub struct Remainder<'a> {
    graph: &'a Graph,
    demands: &'a Demands,
    flags: Array<u8>,
    predecessors: Array<u32>,
    /// For each node, the units of the demands that are served on some path to it.
    served: Array<u32>,
    /// A ring of the nodes that wait for a visit.
    queue: Array<u32>,
    head: usize,
    waiting: usize,
}

impl<'a> Remainder<'a> {
    pub fn new(graph: &'a Graph, demands: &'a Demands, nodes: usize) -> Fallible<Self> {
        if nodes * demands.units >= u32::MAX as usize {
            return Err(End::OutOfMemory);
        }
        let mut flags = Array::zeroed(&graph.budget, nodes)?;
        for (node, flags) in flags.iter_mut().enumerate() {
            *flags = REMAINS * u8::from(!graph.places(node).is_empty());
        }
        Ok(Self {
            graph,
            demands,
            flags,
            predecessors: Array::zeroed(&graph.budget, nodes)?,
            served: Array::zeroed(&graph.budget, nodes * demands.units)?,
            queue: Array::zeroed(&graph.budget, nodes)?,
            head: 0,
            waiting: 0,
        })
    }

    /// Applies both rules for as long as they remove anything, and returns whether any node remains.
    pub fn reduce(&mut self, flood: &mut Flood) -> Fallible<bool> {
        self.queue_all();
        flood.run(&mut Count::<true>(self))?;
        self.remove_if(|it, node| it.predecessors[node] == 0);
        loop {
            flood.run(&mut Count::<false>(self))?;
            self.spread::<1>(flood, None)?;
            self.remove_if(|it, node| it.served_at(node) != it.demands.all);
            let own = [self.waiting as u64, self.first().is_some().into()];
            let all = flood.exchange.gather_each(own)?;
            if all.iter().all(|&[_, remains]| remains == 0) {
                return Ok(false);
            } else if all.iter().all(|&[removed, _]| removed == 0) {
                return Ok(true);
            }
        }
    }

    /// Spreads the demands once more, and notes how each came to each node.
    pub fn explain(mut self, flood: &mut Flood) -> Fallible<Reasons> {
        self.predecessors = Array::new(&self.graph.budget);
        let mut reasons = Reasons::new(&self.graph.budget, self.served.len(), self.first())?;
        self.spread::<2>(flood, Some(&mut reasons))?;
        Ok(reasons)
    }

    fn spread<const N: usize>(
        &mut self,
        flood: &mut Flood,
        reasons: Option<&mut Reasons>,
    ) -> Fallible<()> {
        self.served.fill(0);
        self.queue_all();
        let remainder = self;
        flood.run::<N>(&mut Spread { remainder, reasons })
    }

    fn first(&self) -> Option<usize> {
        (0..self.flags.len()).find(|&node| self.remains(node))
    }

    /// Nodes beyond those that are looked at do not.
    #[inline(always)]
    fn remains(&self, node: usize) -> bool {
        self.flags.get(node).is_some_and(|it| it & REMAINS != 0)
    }

    #[inline(always)]
    fn served_at(&self, node: usize) -> Processes {
        let (mut set, units) = (Processes::default(), self.demands.units);
        for (place, &unit) in self.served[node * units..][..units].iter().enumerate() {
            set.0[place / 2] |= u64::from(unit) << (place % 2 * 32);
        }
        set
    }

    fn queue_all(&mut self) {
        for node in 0..self.flags.len() {
            if self.remains(node) {
                self.push(node);
            }
        }
    }

    fn remove_if(&mut self, goes: impl Fn(&Self, usize) -> bool) {
        for node in 0..self.flags.len() {
            if self.remains(node) && goes(self, node) {
                self.remove(node);
            }
        }
    }

    /// It waits until its successors have been told.
    #[inline(always)]
    fn remove(&mut self, node: usize) {
        self.flags[node] &= !REMAINS;
        self.push(node);
    }

    #[inline(always)]
    fn push(&mut self, node: usize) {
        if self.flags[node] & WAITS == 0 {
            self.flags[node] |= WAITS;
            let place = self.wrapped(self.head + self.waiting);
            self.queue[place] = node as u32;
            self.waiting += 1;
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        self.waiting = self.waiting.checked_sub(1)?;
        let node = self.queue[self.head] as usize;
        self.head = self.wrapped(self.head + 1);
        self.flags[node] &= !WAITS;
        Some(node)
    }

    #[inline(always)]
    fn wrapped(&self, place: usize) -> usize {
        place.checked_sub(self.queue.len()).unwrap_or(place)
    }
}

/// Counts each waiting node as a predecessor, or takes it off the counts. An item is a successor.
struct Count<'r, 'a, const ADDS: bool>(&'r mut Remainder<'a>);

impl<const ADDS: bool> Wave<1> for Count<'_, '_, ADDS> {
    #[inline(always)]
    fn visit(&mut self, mut send: impl FnMut(usize, [u64; 1])) -> bool {
        let (graph, node) = (self.0.graph, self.0.pop());
        for place in node.map_or(0..0, |node| graph.places(node)) {
            let edge = graph.edge(place);
            send(graph.owner(edge), [edge.target.into()]);
        }
        node.is_some()
    }

    #[inline(always)]
    fn take(&mut self, _: usize, [node]: [u64; 1]) -> Fallible<()> {
        let node = node as usize;
        if !self.0.remains(node) || self.0.predecessors[node] == COUNTLESS {
            return Ok(());
        }
        let count = &mut self.0.predecessors[node];
        *count = if ADDS {
            *count + 1
        } else {
            count.saturating_sub(1)
        };
        if *count == 0 {
            self.0.remove(node);
        }
        Ok(())
    }
}

/// An item is a place in `served` above the bits to set there. For `reasons`, the edge follows.
struct Spread<'r, 'a> {
    remainder: &'r mut Remainder<'a>,
    reasons: Option<&'r mut Reasons>,
}

impl<const N: usize> Wave<N> for Spread<'_, '_> {
    #[inline(always)]
    fn visit(&mut self, mut send: impl FnMut(usize, [u64; N])) -> bool {
        let Some(node) = self.remainder.pop() else {
            return false;
        };
        let Remainder { graph, demands, .. } = *self.remainder;
        let before = self.remainder.served_at(node);
        for place in graph.places(node) {
            let edge = graph.edge(place);
            let label = graph.label(edge);
            let after = demands.forwards(label, before | demands.served_by(label));
            for unit in 0..demands.units {
                let bits = (after.0[unit / 2] >> (unit % 2 * 32)) as u32;
                let address = u64::from(edge.target) * demands.units as u64 + unit as u64;
                if bits != 0 && address < u32::MAX.into() {
                    let mut item = [place as u64; N];
                    item[0] = address << 32 | u64::from(bits);
                    send(graph.owner(edge), item);
                }
            }
        }
        true
    }

    #[inline(always)]
    fn take(&mut self, from: usize, item: [u64; N]) -> Fallible<()> {
        let (remainder, address) = (&mut *self.remainder, (item[0] >> 32) as usize);
        let news = (remainder.served.get(address)).map_or(0, |known| item[0] as u32 & !known);
        if news == 0 {
            return Ok(());
        }
        remainder.served[address] |= news;
        let node = address / remainder.demands.units;
        if remainder.remains(node) {
            remainder.push(node);
            if let Some(reasons) = &mut self.reasons {
                reasons.note(address, news, from, item[N - 1] as u32)?;
            }
        }
        Ok(())
    }
}
