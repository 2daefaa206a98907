//! LTL formulas and their translation to Büchi automata.

mod automaton;
mod formula;

pub use automaton::{Automaton, Cube, Edge, Literal, State};
pub use formula::Formula;
