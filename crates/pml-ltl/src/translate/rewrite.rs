//! Builds terms from formulas, simplifying as it goes. Every rule keeps the meaning.
//!
//! The rules follow Somenzi and Bloem ("Efficient Büchi automata from LTL formulae", 2000), Etessami
//! and Holzmann ("Optimizing Büchi automata", 2000) and Babiak et al. ("LTL to Büchi automata
//! translation: fast and more deterministic", 2012). Comments state a rule for `Mode::Any`; the
//! same code applies its dual.

use rustc_hash::FxHashMap;

use super::budget::{ALLOCATION, MAX_DEPTH, Result, within};
use super::guards::{Guard, Guards};
use super::terms::{Mode, Node, Term, Terms};
use crate::Formula;

/// Rules that compare operands in pairs skip junctions wider than this.
const MAX_PAIRED: usize = 24;
/// How far below two terms to look for a proof that one implies the other.
const PROOF_DEPTH: usize = 8;

pub struct Rewriter<'a, 'b> {
    terms: &'a mut Terms,
    guards: &'a mut Guards<'b>,
    implications: FxHashMap<(Term, Term), bool>,
}

/// A formula and its negation.
type Pair = [Term; 2];

impl<'a, 'b> Rewriter<'a, 'b> {
    pub fn new(terms: &'a mut Terms, guards: &'a mut Guards<'b>) -> Self {
        Rewriter {
            terms,
            guards,
            implications: FxHashMap::default(),
        }
    }

    /// The terms of a formula, found `depth` operators down, and of its negation.
    pub fn lower(&mut self, formula: &Formula, depth: usize) -> Result<Pair> {
        within(depth, MAX_DEPTH)?;
        self.guards.spend(ALLOCATION)?;
        let operands = chain(formula)
            .into_iter()
            .map(|operand| self.lower(operand, depth + 1))
            .collect::<Result<Vec<_>>>()?;
        self.apply(formula, &operands)
    }

    fn apply(&mut self, operator: &Formula, operands: &[Pair]) -> Result<Pair> {
        let not = |[positive, negative]: Pair| [negative, positive];
        let constant = |mode: Mode| [mode.absorbing(), (!mode).absorbing()];
        match operator {
            Formula::Constant(value) => Ok(constant(if *value { Mode::Any } else { Mode::All })),
            Formula::Proposition(proposition) => {
                let guard = self.guards.proposition(*proposition)?;
                Ok([guard, !guard].map(|guard| self.terms.intern(Node::Guard(guard))))
            }
            Formula::Not(_) => Ok(not(operands[0])),
            Formula::Next(_) => Ok(operands[0].map(|term| self.next(term))),
            Formula::And(..) => self.junctions(Mode::All, operands),
            Formula::Or(..) => self.junctions(Mode::Any, operands),
            Formula::Implies(..) => self.junctions(Mode::Any, &[not(operands[0]), operands[1]]),
            Formula::Equivalent(..) => {
                let mut same = |[a, not_a]: Pair, [b, not_b]: Pair| {
                    let both = self.junction(Mode::All, &[a, b])?;
                    let neither = self.junction(Mode::All, &[not_a, not_b])?;
                    self.junction(Mode::Any, &[both, neither])
                };
                Ok([
                    same(operands[0], operands[1])?,
                    same(operands[0], not(operands[1]))?,
                ])
            }
            Formula::Eventually(_) => self.binaries(Mode::Any, constant(Mode::Any), operands[0]),
            Formula::Always(_) => self.binaries(Mode::All, constant(Mode::All), operands[0]),
            Formula::Until(..) => self.binaries(Mode::Any, operands[0], operands[1]),
            Formula::Release(..) => self.binaries(Mode::All, operands[0], operands[1]),
            Formula::WeakUntil(..) => {
                let either = self.junctions(Mode::Any, operands)?;
                self.binaries(Mode::All, operands[1], either)
            }
        }
    }

    fn junctions(&mut self, mode: Mode, operands: &[Pair]) -> Result<Pair> {
        let (positive, negative): (Vec<_>, Vec<_>) =
            operands.iter().map(|&[a, not_a]| (a, not_a)).unzip();
        Ok([
            self.junction(mode, &positive)?,
            self.junction(!mode, &negative)?,
        ])
    }

    fn binaries(&mut self, mode: Mode, left: Pair, right: Pair) -> Result<Pair> {
        Ok([
            self.binary(mode, left[0], right[0])?,
            self.binary(!mode, left[1], right[1])?,
        ])
    }

    fn next(&mut self, term: Term) -> Term {
        if self.terms.ignores_prefixes(term) {
            term
        } else {
            self.terms.intern(Node::Next(term))
        }
    }

    fn junction(&mut self, mode: Mode, operands: &[Term]) -> Result<Term> {
        let flat: Vec<Term> = operands
            .iter()
            .flat_map(|&term| self.terms.operands(mode, term))
            .collect();
        self.guards.spend(ALLOCATION + 8 * flat.len())?;
        let signed = |guard: Guard| if mode == Mode::Any { guard } else { !guard };
        let mut guard = Guard::FALSE;
        let mut kept = Vec::new();
        // From the right, each guard goes on top of the diagram so far, which takes one step.
        for &term in flat.iter().rev() {
            match self.terms[term] {
                Node::Guard(own) => guard = self.guards.or(guard, signed(own))?,
                _ => kept.push(term),
            }
        }
        let constant = self.terms.intern(Node::Guard(signed(guard)));
        if guard == Guard::TRUE || kept.is_empty() {
            return Ok(constant);
        }
        kept.extend((guard != Guard::FALSE).then_some(constant));
        kept.sort_unstable();
        kept.dedup();
        if kept.len() <= MAX_PAIRED {
            for second in 1..kept.len() {
                for first in 0..second {
                    if let Some(fused) = self.fuse(mode, kept[first], kept[second])? {
                        kept[first] = fused;
                        kept.remove(second);
                        return self.junction(mode, &kept);
                    }
                }
            }
        }
        Ok(match kept[..] {
            [only] => only,
            _ => self.terms.intern(Node::Junction(mode, kept.into())),
        })
    }

    /// One term for `a || b`, if there is a simpler one.
    fn fuse(&mut self, mode: Mode, a: Term, b: Term) -> Result<Option<Term>> {
        self.guards.spend(8)?;
        for (a, b) in [(a, b), (b, a)] {
            if self.yields(mode, a, b)? {
                return Ok(Some(b));
            }
        }
        // []<>a || []<>b = [](<>a || <>b)
        if let (Some(a), Some(b)) = (self.terms.under(!mode, a), self.terms.under(!mode, b))
            && self.terms.is_stable(mode, a)
            && self.terms.is_stable(mode, b)
        {
            let either = self.junction(mode, &[a, b])?;
            return self.unary(!mode, either).map(Some);
        }
        Ok(match (&self.terms[a], &self.terms[b]) {
            // X a || X b = X (a || b)
            (&Node::Next(a), &Node::Next(b)) => {
                let either = self.junction(mode, &[a, b])?;
                Some(self.next(either))
            }
            // (l U a) || (l U b) = l U (a || b)
            (&Node::Binary(m, left, a), &Node::Binary(n, other, b))
                if m == mode && n == mode && left == other =>
            {
                let either = self.junction(mode, &[a, b])?;
                Some(self.binary(mode, left, either)?)
            }
            // (a V r) || (b V r) = (a || b) V r
            (&Node::Binary(m, a, right), &Node::Binary(n, b, other))
                if m != mode && n != mode && right == other =>
            {
                let either = self.junction(mode, &[a, b])?;
                Some(self.binary(!mode, either, right)?)
            }
            _ => None,
        })
    }

    fn unary(&mut self, mode: Mode, operand: Term) -> Result<Term> {
        self.binary(mode, mode.absorbing(), operand)
    }

    fn binary(&mut self, mode: Mode, left: Term, right: Term) -> Result<Term> {
        self.guards.spend(ALLOCATION)?;
        if self.terms.is_stable(mode, right) || self.yields(mode, left, right)? {
            return Ok(right);
        }
        if left == mode.absorbing() {
            if let Some(simpler) = self.simplify_unary(mode, right)? {
                return Ok(simpler);
            }
            return Ok(self.terms.intern(Node::Binary(mode, left, right)));
        }
        match (self.terms[left].clone(), self.terms[right].clone()) {
            // X a U X b = X (a U b)
            (Node::Next(a), Node::Next(b)) => {
                let inner = self.binary(mode, a, b)?;
                Ok(self.next(inner))
            }
            // a U b = <>b, if a || b is true
            (Node::Guard(_), Node::Guard(_))
                if self.junction(mode, &[left, right])? == mode.absorbing() =>
            {
                self.unary(mode, right)
            }
            // a U (b U c) = b U c, if a implies b
            (_, Node::Binary(own, b, _)) if own == mode && self.yields(mode, left, b)? => Ok(right),
            // (a U b) U b = a U b
            (Node::Binary(own, _, b), _) if own == mode && b == right => Ok(left),
            _ => Ok(self.terms.intern(Node::Binary(mode, left, right))),
        }
    }

    /// A simpler term for `<>operand`, if there is one.
    fn simplify_unary(&mut self, mode: Mode, operand: Term) -> Result<Option<Term>> {
        // <>X a = X <>a
        if let Node::Next(a) = self.terms[operand] {
            let inner = self.unary(mode, a)?;
            return Ok(Some(self.next(inner)));
        }
        // <>(a || (b U c)) = <>(a || c)
        let goal = |terms: &Terms, term| match terms[term] {
            Node::Binary(own, _, right) if own == mode => right,
            _ => term,
        };
        if let Some(goals) = self.map_operands(mode, operand, goal)? {
            return self.unary(mode, goals).map(Some);
        }
        // <>(a && []<>b) = <>a && []<>b
        let (mut outside, inside): (Vec<_>, Vec<_>) = self
            .terms
            .operands(!mode, operand)
            .into_iter()
            .partition(|&term| self.terms.ignores_prefixes(term));
        if !outside.is_empty() {
            let inside = self.junction(!mode, &inside)?;
            outside.push(self.unary(mode, inside)?);
            return self.junction(!mode, &outside).map(Some);
        }
        match self.terms.under(!mode, operand) {
            Some(body) => self.simplify_limit(mode, body),
            None => Ok(None),
        }
    }

    /// A simpler term for `<>[]body`, if there is one.
    fn simplify_limit(&mut self, mode: Mode, body: Term) -> Result<Option<Term>> {
        // <>[](a && X b) = <>[](a && b)
        let now = |terms: &Terms, term| match terms[term] {
            Node::Next(operand) => operand,
            _ => term,
        };
        if let Some(body) = self.map_operands(!mode, body, now)? {
            return self.limit(mode, body).map(Some);
        }
        // <>[](a || []b) = <>[]a || <>[]b, and likewise with && or <>b: in the end, both []b and
        // <>b keep one value.
        let Node::Junction(junction, operands) = self.terms[body].clone() else {
            return Ok(None);
        };
        let (settling, rest): (Vec<Term>, Vec<Term>) = operands.iter().partition(|&&term| {
            self.terms.is_stable(mode, term) || self.terms.is_stable(!mode, term)
        });
        if settling.is_empty() {
            return Ok(None);
        }
        let rest = self.junction(junction, &rest)?;
        let limits = settling
            .into_iter()
            .chain([rest])
            .map(|term| self.limit(mode, term))
            .collect::<Result<Vec<_>>>()?;
        self.junction(junction, &limits).map(Some)
    }

    fn limit(&mut self, mode: Mode, body: Term) -> Result<Term> {
        let inner = self.unary(!mode, body)?;
        self.unary(mode, inner)
    }

    /// The junction with each operand mapped, if that changes any.
    fn map_operands(
        &mut self,
        mode: Mode,
        term: Term,
        map: impl Fn(&Terms, Term) -> Term,
    ) -> Result<Option<Term>> {
        let operands = self.terms.operands(mode, term);
        let mapped: Vec<Term> = operands
            .iter()
            .map(|&operand| map(self.terms, operand))
            .collect();
        if mapped == operands {
            Ok(None)
        } else {
            self.junction(mode, &mapped).map(Some)
        }
    }

    /// Whether `a || b` is known to be just `b`.
    fn yields(&mut self, mode: Mode, a: Term, b: Term) -> Result<bool> {
        match mode {
            Mode::Any => self.implies(a, b, PROOF_DEPTH),
            Mode::All => self.implies(b, a, PROOF_DEPTH),
        }
    }

    /// Whether the terms' forms prove that `a` implies `b`.
    fn implies(&mut self, a: Term, b: Term, depth: usize) -> Result<bool> {
        if a == b || a == Term::FALSE || b == Term::TRUE {
            return Ok(true);
        }
        if let (&Node::Guard(a), &Node::Guard(b)) = (&self.terms[a], &self.terms[b]) {
            return self.guards.implies(a, b);
        }
        if depth == 0 || a == Term::TRUE || b == Term::FALSE {
            return Ok(false);
        }
        self.guards.spend(4)?;
        if let Some(&known) = self.implications.get(&(a, b)) {
            return Ok(known);
        }
        self.guards.spend(ALLOCATION)?;
        let proved = self.prove(a, b, depth - 1)?;
        self.implications.insert((a, b), proved);
        Ok(proved)
    }

    fn prove(&mut self, a: Term, b: Term, depth: usize) -> Result<bool> {
        let (first, second) = (self.terms[a].clone(), self.terms[b].clone());
        let (a_lasts, b_waits) = (
            self.terms.is_stable(Mode::All, a),
            self.terms.is_stable(Mode::Any, b),
        );
        let mut implies = |a, b| self.implies(a, b, depth);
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
fn quantify(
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

/// A formula's operands, with a whole chain of `&&` or of `||` taken as one operator.
fn chain(formula: &Formula) -> Vec<&Formula> {
    let mut operands = Vec::new();
    let mut pending: Vec<&Formula> = formula.operands().rev().collect();
    while let Some(operand) = pending.pop() {
        match (formula, operand) {
            (Formula::And(..), Formula::And(..)) | (Formula::Or(..), Formula::Or(..)) => {
                pending.extend(operand.operands().rev())
            }
            _ => operands.push(operand),
        }
    }
    operands
}
