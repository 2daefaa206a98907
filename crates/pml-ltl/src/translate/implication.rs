//! Implications between terms that follow from their forms (Somenzi and Bloem, "Efficient Büchi
//! automata from LTL formulae", 2000). A yes is certain; a no only means that no proof was found.

use rustc_hash::FxHashMap;

use super::budget::{ALLOCATION, Result};
use super::guards::Guards;
use super::terms::{Mode, Node, Term, Terms};

/// The operands of a wider junction are not compared one by one.
pub const MAX_PAIRED: usize = 24;
/// How far below two terms to look for a proof.
const PROOF_DEPTH: usize = 8;

#[derive(Default)]
pub struct Prover {
    known: FxHashMap<(Term, Term), bool>,
}

impl Prover {
    pub fn implies(
        &mut self,
        a: Term,
        b: Term,
        terms: &Terms,
        guards: &mut Guards,
    ) -> Result<bool> {
        self.recall(a, b, PROOF_DEPTH, terms, guards)
    }

    fn recall(
        &mut self,
        a: Term,
        b: Term,
        depth: usize,
        terms: &Terms,
        guards: &mut Guards,
    ) -> Result<bool> {
        if a == b || a == Term::FALSE || b == Term::TRUE {
            return Ok(true);
        }
        if let (&Node::Guard(a), &Node::Guard(b)) = (&terms[a], &terms[b]) {
            return guards.implies(a, b);
        }
        if depth == 0 || a == Term::TRUE || b == Term::FALSE {
            return Ok(false);
        }
        guards.spend(4)?;
        if let Some(&known) = self.known.get(&(a, b)) {
            return Ok(known);
        }
        guards.spend(ALLOCATION)?;
        let proved = self.prove(a, b, depth - 1, terms, guards)?;
        self.known.insert((a, b), proved);
        Ok(proved)
    }

    fn prove(
        &mut self,
        a: Term,
        b: Term,
        depth: usize,
        terms: &Terms,
        guards: &mut Guards,
    ) -> Result<bool> {
        let (first, second) = (terms[a].clone(), terms[b].clone());
        let (a_lasts, b_waits) = (terms.is_stable(Mode::All, a), terms.is_stable(Mode::Any, b));
        let mut implies = |a, b| self.recall(a, b, depth, terms, guards);
        let by_both = match (&first, &second) {
            (&Node::Next(a), &Node::Next(b)) => implies(a, b)?,
            (&Node::Binary(m, a1, a2), &Node::Binary(n, b1, b2)) => {
                m == n && implies(a1, b1)? && implies(a2, b2)?
            }
            _ => false,
        };
        Ok(by_both
            || match first {
                Node::Guard(_) => false,
                Node::Next(a) => b_waits && implies(a, b)?,
                Node::Junction(mode, operands) => quantify(!mode, &operands, |a| implies(a, b))?,
                Node::Binary(Mode::All, _, right) => implies(right, b)?,
                Node::Binary(Mode::Any, left, right) => {
                    (b_waits || implies(left, b)?) && implies(right, b)?
                }
            }
            || match second {
                Node::Guard(_) => false,
                Node::Next(b) => a_lasts && implies(a, b)?,
                Node::Junction(mode, operands) => quantify(mode, &operands, |b| implies(a, b))?,
                Node::Binary(Mode::Any, _, right) => implies(a, right)?,
                Node::Binary(Mode::All, left, right) => {
                    (a_lasts || implies(a, left)?) && implies(a, right)?
                }
            })
    }
}

/// Whether any, or all, of the terms pass the test. Too many terms count as a failure.
pub fn quantify(
    mode: Mode,
    terms: &[Term],
    mut test: impl FnMut(Term) -> Result<bool>,
) -> Result<bool> {
    if terms.len() > MAX_PAIRED {
        return Ok(false);
    }
    let decisive = mode == Mode::Any;
    for &term in terms {
        if test(term)? == decisive {
            return Ok(decisive);
        }
    }
    Ok(!decisive)
}
