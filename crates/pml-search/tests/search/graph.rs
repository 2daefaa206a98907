//! Systems given as explicit graphs.

use fastrand::Rng;
use pml_search::*;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub target: usize,
    pub flags: u64,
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
                    flags: (u64::from(random.f64() < cyclic) * flag::CYCLIC)
                        | (u64::from(random.f64() < accepting) * flag::ACCEPTING)
                        | random.u64(..) << 2,
                    movers,
                });
            }
            node.enabled |= random.u64(..1 << processes);
            let mut goal = || u64::from(random.usize(..count) < 4) << random.u32(..3);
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

    /// Spreads four processes over all the words of a set.
    fn spread(&self, processes: u64, set: &mut Vec<u64>) {
        let start = set.len();
        set.resize(start + self.process_words, 0);
        for process in (0..4).filter(|process| processes >> process & 1 != 0) {
            let bit = process * (self.process_words * 64 - 1) / 3;
            set[start + bit / 64] |= 1 << (bit % 64);
        }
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

    fn expander(&self) -> Box<dyn Expander + '_> {
        Box::new(Reader {
            graph: self,
            records: Vec::new(),
            enabled: Vec::new(),
        })
    }
}

struct Reader<'a> {
    graph: &'a Graph,
    records: Vec<u64>,
    enabled: Vec<u64>,
}

impl Expander for Reader<'_> {
    fn expand(&mut self, state: &[u64]) -> Result<Expansion<'_>, Halt> {
        let node = &self.graph.nodes[self.graph.numbers[state]];
        self.records.clear();
        for edge in &node.edges {
            self.records.extend(&self.graph.states[edge.target]);
            self.records.push(edge.flags);
            self.graph.spread(edge.movers, &mut self.records);
        }
        self.enabled.clear();
        self.graph.spread(node.enabled, &mut self.enabled);
        Ok(Expansion {
            successors: &self.records,
            enabled: &self.enabled,
            here: node.here,
            next: node.next,
        })
    }
}
