//! The translator's result.

/// A Büchi automaton with accepting states. State 0 is initial, and always exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    pub states: Vec<State>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub accepting: bool,
    /// At most one for each target.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The edge may be taken when any of these holds.
    pub guard: Vec<Cube>,
    pub target: usize,
}

/// A conjunction; the empty one is true.
pub type Cube = Vec<Literal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub proposition: usize,
    pub value: bool,
}
