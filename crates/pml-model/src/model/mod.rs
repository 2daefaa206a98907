//! The resolved model: plain data, with no macro, inline, record, label jump or loop syntax left.

mod control;
mod data;
mod expression;
mod uses;
mod walk;

pub use control::*;
pub use data::*;
pub use expression::*;
pub use uses::Use;

use pml_ltl::Formula;
use pml_source::{Sources, Span};

/// The most processes that can be alive at once, as in SPIN.
pub const MAX_PROCESSES: usize = 255;

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub sources: Sources,
    pub mtypes: Vec<Mtype>,
    /// In the order written, which is the order of initialisation.
    pub variables: Vec<Variable>,
    /// In the order written, which is the order of the first pids. Claims are here too.
    pub proctypes: Vec<Proctype>,
    pub locations: Vec<Location>,
    pub transitions: Vec<Transition>,
    pub properties: Vec<Property>,
    /// Each call of an inline has labels of its own.
    pub labels: Vec<Label>,
    /// Each names some of those.
    pub fair_to: Vec<FairTo>,
}

/// Only the runs count that are fair, in each process, to the statement with this label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FairTo {
    pub label: String,
    /// It is owed a turn only if it stays enabled, and not if it is merely enabled again and again.
    pub is_weak: bool,
}

impl std::str::FromStr for FairTo {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=').unwrap_or((text, "strong")) {
            (label, strength @ ("weak" | "strong")) if !label.is_empty() => Ok(Self {
                label: label.into(),
                is_weak: strength == "weak",
            }),
            _ => Err("expected LABEL or LABEL=weak"),
        }
    }
}

impl std::fmt::Display for FairTo {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{}{}",
            self.label,
            if self.is_weak { "=weak" } else { "" }
        )
    }
}

/// A question about the model, from an `ltl` block or from the command line.
#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    pub span: Span,
    pub question: Question,
    /// If it has quantifiers that make it a conjunction, or make a goal a disjunction, the operands.
    pub parts: Vec<Part>,
    /// Whether it is no check, but an invariant beyond which no search goes.
    pub is_constraint: bool,
}

/// A property for one value of each of some of its quantifiers.
#[derive(Clone, Debug)]
pub struct Part {
    /// Outermost first. There are none for what stands beside the quantifiers.
    pub bindings: Vec<(String, i32)>,
    pub question: Question,
}

#[derive(Clone, Debug)]
pub enum Question {
    /// Each proposition is a largest part of the formula that holds no temporal operator, `->` or
    /// `<->`, less its leading negations. Equal parts share a number.
    Ltl {
        formula: Formula,
        propositions: Vec<Expr>,
    },
    Invariant(Expr),
    Reach(Expr),
}

macro_rules! ids {
    ($($id:ident, $all:ident => $field:ident: $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Model {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl Model {
            pub fn $all(&self) -> impl Iterator<Item = $id> + Clone + use<> {
                (0..self.$field.len() as u32).map($id)
            }
        }
    )*};
}

ids! {
    MtypeId, mtype_ids => mtypes: Mtype;
    VariableId, variable_ids => variables: Variable;
    ProctypeId, proctype_ids => proctypes: Proctype;
    LocationId, location_ids => locations: Location;
    TransitionId, transition_ids => transitions: Transition;
    PropertyId, property_ids => properties: Property;
}
