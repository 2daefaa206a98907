//! LTL formulas and their translation to Büchi automata.

mod automaton;
mod components;
mod constants;
mod formula;
mod lasso;
mod print;
mod show;
mod stutter;
mod translate;

pub use automaton::{Automaton, Cube, Edge, Literal, State};
pub use formula::Formula;
pub use translate::{TranslationError, translate, translate_within};
