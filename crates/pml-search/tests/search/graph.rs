//! Systems given as explicit graphs.

use fastrand::Rng;
use pml_system::*;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub target: usize,
    pub flags: Flags,
    pub movers: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub edges: Vec<Edge>,
    pub enabled: u64,
    pub here: Goals,
    pub next: Goals,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    states: Vec<Vec<u64>>,
    numbers: HashMap<Vec<u64>, usize>,
    process_words: usize,
    /// The pid of the fourth process.
    pub last_pid: usize,
}

impl Graph {
    /// States have `words` words, in which ever more bits vary as the numbers grow.
    pub fn new(nodes: Vec<Node>, words: usize, process_words: usize) -> Graph {
        let state = |number: usize| {
            let mut random = Rng::with_seed(number as u64);
            let mut state = vec![0x1234_5678_9abc_def0; words];
            state[0] ^= number as u64;
            if words > 1 {
                state[random.usize(1..words)] ^= 1 << random.usize(..=number.min(63));
            }
            state
        };
        let states: Vec<_> = (0..nodes.len()).map(state).collect();
        let numbers = states.iter().cloned().zip(0..).collect();
        Graph {
            nodes,
            states,
            numbers,
            process_words,
            last_pid: (process_words * 64).saturating_sub(1),
        }
    }

    pub fn random(seed: u64, most_nodes: usize) -> Graph {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(1..=most_nodes);
        let (degree, processes) = (random.usize(2..=5), random.u32(1..=4));
        let (cyclic, accepting) = (0.3 + random.f64(), random.f64().powi(2));
        let reach = [3, 10, count][random.usize(..3)];
        let node = |number: usize| {
            let mut node = Node::default();
            for _ in 0..random.usize(usize::from(number < 9)..=degree) {
                let mut movers = 1 << random.u32(..processes);
                node.enabled |= movers;
                if random.u8(..8) == 0 {
                    movers |= 1 << random.u32(..processes);
                }
                node.edges.push(Edge {
                    target: random
                        .usize(number.saturating_sub(reach / 2)..count.min(number + reach)),
                    flags: Flags::CYCLIC.when(random.f64() < cyclic)
                        | Flags::ACCEPTING.when(random.f64() < accepting)
                        | Flags::from_bits_retain((random.u64(..) << 2) as u16),
                    movers,
                });
            }
            node.enabled |= random.u64(..1 << processes);
            let mut goal = || {
                let is_met = random.usize(..count) < 4;
                Goals::when(Goal::new(random.u32(..3) as usize), is_met)
            };
            (node.here, node.next) = (goal(), goal());
            node
        };
        let nodes = (0..count).map(node).collect();
        Graph::new(
            nodes,
            [1, 2, 3, 5, 20][random.usize(..5)],
            random.usize(1..=4),
        )
    }

    /// Spreads four processes over all the words of a set, unless `last_pid` was lowered.
    fn spread(&self, processes: u64) -> Processes {
        let members = (0..4).filter(|process| processes >> process & 1 != 0);
        members
            .map(|process| Pid((process * self.last_pid / 3) as u8))
            .collect()
    }
}

impl System for Graph {
    fn shape(&self) -> Shape {
        Shape {
            state_words: self.states[0].len(),
            process_words: self.process_words,
        }
    }

    fn initial(&self) -> &[u64] {
        &self.states[0]
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        let known = self.numbers.get(state).map(drop);
        known.ok_or(InvalidState("no such node".into()))
    }

    fn expander(&self) -> impl Expander {
        self
    }
}

impl Expander for &Graph {
    fn expand(&mut self, state: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        let node = &self.nodes[self.numbers[state]];
        out.clear();
        for edge in &node.edges {
            let (place, label) = (out.successors.end(), Label::new(edge.flags, Pid(3), Pid(5)));
            out.successors.push(&self.states[edge.target], label);
            let movers = &mut out.successors.at_mut(place)[state.len() + 1..];
            movers.copy_from_slice(&self.spread(edge.movers).0[..self.process_words]);
        }
        (out.enabled, out.here, out.next) = (self.spread(node.enabled), node.here, node.next);
        Ok(())
    }
}
