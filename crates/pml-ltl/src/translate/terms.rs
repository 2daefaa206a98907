//! Interned formulas in negation normal form. Each temporal-free part is a single guard.
//!
//! Operators come in dual pairs, told apart by a `Mode`, so that each rule about them is written
//! once. A term's operands have lower numbers than the term.

use std::ops::{Index, Not};
use std::rc::Rc;

use super::guards::Guard;
use super::numbering::Numbering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Or, until and eventually.
    Any,
    /// And, release and always.
    All,
}

impl Mode {
    /// The constant that decides a junction. As a left operand it makes an until an "eventually",
    /// and a release an "always".
    pub fn absorbing(self) -> Term {
        match self {
            Mode::Any => Term::TRUE,
            Mode::All => Term::FALSE,
        }
    }
}

impl Not for Mode {
    type Output = Mode;

    fn not(self) -> Mode {
        match self {
            Mode::Any => Mode::All,
            Mode::All => Mode::Any,
        }
    }
}

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Guard(Guard),
    Next(Term),
    /// Two or more operands, sorted.
    Junction(Mode, Rc<[Term]>),
    /// Until or release.
    Binary(Mode, Term, Term),
}

/// Syntactic classes. The arrays are indexed by `Mode`.
#[derive(Clone, Copy)]
struct Class {
    stable: [bool; 2],
    uses: [bool; 2],
    alternates: bool,
}

pub struct Terms {
    nodes: Numbering<Node>,
    classes: Vec<Class>,
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Terms {
            nodes: Numbering::new(),
            classes: Vec::new(),
        };
        terms.intern(Node::Guard(Guard::FALSE));
        terms.intern(Node::Guard(Guard::TRUE));
        terms
    }

    pub fn intern(&mut self, node: Node) -> Term {
        let number = self.nodes.number(node);
        if number == self.classes.len() {
            self.classes.push(self.classify(&self.nodes[number]));
        }
        Term(number)
    }

    /// A junction of any number of operands, not simplified.
    pub fn junction(&mut self, mode: Mode, mut operands: Vec<Term>) -> Term {
        operands.sort_unstable();
        operands.dedup();
        match operands[..] {
            [] => (!mode).absorbing(),
            [only] => only,
            _ => self.intern(Node::Junction(mode, operands.into())),
        }
    }

    /// "Eventually" (for `Any`) or "always" (for `All`), not simplified.
    pub fn unary(&mut self, mode: Mode, operand: Term) -> Term {
        self.intern(Node::Binary(mode, mode.absorbing(), operand))
    }

    /// Whether "eventually" (for `Any`) or "always" (for `All`) leaves the term's meaning as it is:
    /// the pure eventualities and universal formulas of Etessami and Holzmann.
    pub fn is_stable(&self, mode: Mode, term: Term) -> bool {
        self.classes[term.0].stable[mode as usize]
    }

    /// Whether no finite prefix matters to the term, as with `[]<>p`.
    pub fn ignores_prefixes(&self, term: Term) -> bool {
        self.classes[term.0].stable == [true; 2]
    }

    /// Whether the term is, by its form, a Boolean combination of safety properties.
    pub fn is_obligation(&self, term: Term) -> bool {
        !self.classes[term.0].alternates
    }

    /// The operand, if the term is an "eventually" (for `Any`) or an "always" (for `All`).
    pub fn under(&self, mode: Mode, term: Term) -> Option<Term> {
        match self[term] {
            Node::Binary(own, left, right) if own == mode && left == mode.absorbing() => {
                Some(right)
            }
            _ => None,
        }
    }

    /// The term seen as a junction of this mode.
    pub fn operands(&self, mode: Mode, term: Term) -> Vec<Term> {
        match &self[term] {
            Node::Junction(own, operands) if *own == mode => operands.to_vec(),
            _ => vec![term],
        }
    }

    fn classify(&self, node: &Node) -> Class {
        let class = |term: &Term| self.classes[term.0];
        let join = |a: Class, b: Class| Class {
            stable: [0, 1].map(|mode| a.stable[mode] && b.stable[mode]),
            uses: [0, 1].map(|mode| a.uses[mode] || b.uses[mode]),
            alternates: a.alternates || b.alternates,
        };
        match node {
            Node::Guard(guard) => Class {
                stable: [*guard <= Guard::TRUE; 2],
                uses: [false; 2],
                alternates: false,
            },
            Node::Next(operand) => class(operand),
            Node::Junction(_, operands) => {
                operands.iter().map(class).fold(class(&Term::TRUE), join)
            }
            Node::Binary(mode, left, right) => {
                let mut result = join(class(left), class(right));
                result.stable = class(right).stable;
                result.stable[*mode as usize] |= *left == mode.absorbing();
                result.alternates |= result.uses[!*mode as usize];
                result.uses[*mode as usize] = true;
                result
            }
        }
    }
}

impl Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.0]
    }
}
