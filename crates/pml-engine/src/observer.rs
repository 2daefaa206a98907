//! What a search looks for, besides failures.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use pml_layers::{BuchiTable, ClaimAutomaton, ClaimLocation, Cycles};
use pml_lower::{CLAIM, Encoding};
use pml_model::{Model, ProctypeId};

pub enum Observer {
    /// States in which one of the first so many propositions is true.
    States {
        sought: usize,
    },
    Formula(BuchiTable),
    /// Each of the claim's locations, in the order written.
    Claim(Vec<ClaimLocation>),
    Marks(Cycles),
    Monitor,
}

impl Observer {
    pub fn claim(model: &Model, claim: ProctypeId) -> Self {
        let (mut graph, first) = (DiGraph::<(), ()>::new(), model[claim].locations.start);
        let mut locations = Vec::new();
        for at in model[claim].location_ids() {
            graph.add_node(());
            locations.push(ClaimLocation {
                accept: model[at].accept,
                end: model[at].end,
                component: None,
            });
        }
        for at in model[claim].location_ids() {
            graph.extend_with_edges(
                model[at]
                    .transitions()
                    .map(|id| (at.0 - first, model[id].target.0 - first)),
            );
        }
        for (number, nodes) in kosaraju_scc(&graph).into_iter().enumerate() {
            let component = nodes
                .iter()
                .any(|node| locations[node.index()].accept)
                .then_some(number);
            nodes
                .iter()
                .for_each(|node| locations[node.index()].component = component);
        }
        Observer::Claim(locations)
    }

    pub fn has_cycles(&self) -> bool {
        match self {
            Observer::States { .. } | Observer::Monitor => false,
            Observer::Formula(automaton) => automaton.has_cycles(),
            Observer::Claim(locations) => locations.iter().any(|it| it.component.is_some()),
            Observer::Marks(_) => true,
        }
    }
}

/// The claim's locations, by the value of its counter.
pub fn claim_automaton(encoding: &Encoding, written: &[ClaimLocation]) -> ClaimAutomaton {
    let (claim, model) = (encoding.layout.process(CLAIM), encoding.facts.model);
    let mut locations = vec![ClaimLocation::default(); claim.counter_limit() as usize];
    for (counter, _, at) in claim.points(&encoding.facts) {
        locations[counter as usize] =
            written[(at.0 - model[model[at].owner].locations.start) as usize];
    }
    ClaimAutomaton {
        pid: CLAIM,
        counter: claim.counter,
        locations,
    }
}
