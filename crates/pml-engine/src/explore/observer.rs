//! What watches the system during a search.

use pml_ltl::Automaton;
use pml_model::{Model, ProctypeId};
use pml_search::flag::{ACCEPTING, CYCLIC};

/// An assertion, a run-time error, a deadlock or a trace assertion.
pub const SAFETY_GOAL: u32 = 0;
/// A finite violation of the observer's own property. [`Observer::States`] has several, from here on.
pub const OWN_GOAL: u32 = 1;

pub enum Observer {
    /// Looks for states in which one of the first so many propositions is true.
    States {
        sought: usize,
    },
    Formula(Product),
    /// For each location of the claim, the number of its component if that has an `accept` label.
    Claim {
        components: Vec<Option<usize>>,
    },
    Accept,
    Progress,
    Monitor,
}

impl Observer {
    pub fn claim(model: &Model, claim: ProctypeId) -> Self {
        let mut graph = petgraph::graph::DiGraph::<(), ()>::new();
        let first = model[claim].locations.start;
        model[claim]
            .location_ids()
            .for_each(|_| _ = graph.add_node(()));
        for location in model[claim].location_ids() {
            graph.extend_with_edges(
                model[location]
                    .transitions()
                    .map(|id| (location.0 - first, model[id].target.0 - first)),
            );
        }
        let mut components = vec![None; graph.node_count()];
        for (number, nodes) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            if nodes
                .iter()
                .any(|node| model.locations[first as usize + node.index()].accept)
            {
                nodes
                    .iter()
                    .for_each(|node| components[node.index()] = Some(number));
            }
        }
        Observer::Claim { components }
    }

    pub fn has_cycles(&self) -> bool {
        match self {
            Observer::States { .. } | Observer::Monitor => false,
            Observer::Formula(product) => product
                .edges
                .iter()
                .flatten()
                .any(|edge| edge.flags == CYCLIC | ACCEPTING && !edge.is_final),
            Observer::Claim { components } => components.iter().any(Option::is_some),
            Observer::Accept | Observer::Progress => true,
        }
    }
}

/// A Büchi automaton, with its guards as masks.
pub struct Product {
    pub edges: Vec<Vec<ProductEdge>>,
}

pub struct ProductEdge {
    /// Any of these, each of which is all of its parts.
    cubes: Vec<Vec<CubePart>>,
    pub target: u32,
    pub flags: u64,
    /// Every continuation is accepted from the target.
    pub is_final: bool,
}

/// The literals over one word of propositions.
struct CubePart {
    word: usize,
    tested: u32,
    wanted: u32,
}

impl Product {
    pub fn new(automaton: &Automaton) -> Self {
        let components = automaton.accepting_components();
        let edges = automaton
            .states
            .iter()
            .zip(&components)
            .map(|(state, component)| {
                let accepting = if state.accepting { ACCEPTING } else { 0 };
                let edges = state.edges.iter().map(|edge| {
                    let cyclic = component.is_some() && *component == components[edge.target];
                    ProductEdge {
                        cubes: edge.guard.iter().map(parts).collect(),
                        target: edge.target as u32,
                        flags: if cyclic { CYCLIC | accepting } else { 0 },
                        is_final: automaton.is_universal(edge.target),
                    }
                });
                edges.collect()
            });
        Self {
            edges: edges.collect(),
        }
    }
}

fn parts(cube: &pml_ltl::Cube) -> Vec<CubePart> {
    let mut literals = cube.clone();
    literals.sort_unstable();
    let parts = literals
        .chunk_by(|a, b| a.proposition / 32 == b.proposition / 32)
        .map(|literals| CubePart {
            word: literals[0].proposition / 32,
            tested: literals.iter().map(|it| 1 << (it.proposition % 32)).sum(),
            wanted: literals
                .iter()
                .map(|it| u32::from(it.value) << (it.proposition % 32))
                .sum(),
        });
    parts.collect()
}

impl ProductEdge {
    /// Each word of the valuation is the true propositions and the faulty ones. None if the answer
    /// depends on a faulty one.
    #[inline]
    pub fn is_allowed(&self, valuation: &[(u32, u32)]) -> Option<bool> {
        let mut answer = Some(false);
        for cube in &self.cubes {
            let (mut differing, mut faulty) = (0, 0);
            for part in cube {
                let (truths, errors) = valuation[part.word];
                differing |= (truths ^ part.wanted) & part.tested & !errors;
                faulty |= errors & part.tested;
            }
            match (differing, faulty) {
                (0, 0) => return Some(true),
                (0, _) => answer = None,
                _ => {}
            }
        }
        answer
    }
}
