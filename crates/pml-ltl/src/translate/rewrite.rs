//! Builds terms from formulas, simplifying as it goes. Every rule keeps the meaning.
//!
//! The rules follow Somenzi and Bloem ("Efficient Büchi automata from LTL formulae", 2000), Etessami
//! and Holzmann ("Optimizing Büchi automata", 2000) and Babiak et al. ("LTL to Büchi automata
//! translation: fast and more deterministic", 2012). Comments state a rule for `Mode::Any`; the
//! same code applies its dual.

use super::budget::{ALLOCATION, MAX_DEPTH, Result, within};
use super::guards::{Guard, Guards};
use super::implication::{MAX_PAIRED, Prover, quantify};
use super::terms::{Mode, Node, Term, Terms};
use crate::Formula;

pub struct Rewriter<'a, 'b> {
    terms: &'a mut Terms,
    guards: &'a mut Guards<'b>,
    prover: Prover,
}

/// What can be pulled out of a junction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Context {
    /// `X a || X b = X (a || b)`
    Next,
    /// `(l U a) || (l U b) = l U (a || b)`
    RightOf(Term),
    /// `(a V r) || (b V r) = (a || b) V r`
    LeftOf(Term),
    /// `[]<>a || []<>b = [](<>a || <>b)`
    Limit,
}

/// A formula and its negation.
type Pair = [Term; 2];

impl<'a, 'b> Rewriter<'a, 'b> {
    pub fn new(terms: &'a mut Terms, guards: &'a mut Guards<'b>) -> Self {
        Rewriter {
            terms,
            guards,
            prover: Prover::default(),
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
            self.drop_subsumed(mode, &mut kept)?;
        }
        if let [only] = kept[..] {
            return Ok(only);
        }
        let factored = self.factor(mode, &kept)?;
        if factored.len() < kept.len() {
            return self.junction(mode, &factored);
        }
        Ok(self.terms.junction(mode, kept))
    }

    /// `a || b = b`, if `a` implies `b`.
    fn drop_subsumed(&mut self, mode: Mode, operands: &mut Vec<Term>) -> Result<()> {
        for index in (0..operands.len()).rev() {
            let a = operands[index];
            if quantify(Mode::Any, operands, |b| {
                Ok(a != b && self.yields(mode, a, b)?)
            })? {
                operands.remove(index);
            }
        }
        Ok(())
    }

    /// Joins the operands of a junction that share a context.
    fn factor(&mut self, mode: Mode, operands: &[Term]) -> Result<Vec<Term>> {
        let mut factored = Vec::new();
        let mut shared = Vec::new();
        for &term in operands {
            let (context, part) = match self.terms[term] {
                Node::Next(part) => (Context::Next, part),
                Node::Binary(own, left, part) if own == mode => (Context::RightOf(left), part),
                Node::Binary(own, left, part)
                    if left == own.absorbing() && self.terms.is_stable(mode, part) =>
                {
                    (Context::Limit, part)
                }
                Node::Binary(_, part, right) => (Context::LeftOf(right), part),
                _ => {
                    factored.push(term);
                    continue;
                }
            };
            shared.push((context, part, term));
        }
        shared.sort_unstable();
        for group in shared.chunk_by(|a, b| a.0 == b.0) {
            if let [(_, _, alone)] = group {
                factored.push(*alone);
                continue;
            }
            let parts: Vec<Term> = group.iter().map(|&(_, part, _)| part).collect();
            let joined = self.junction(mode, &parts)?;
            factored.push(match group[0].0 {
                Context::Next => self.next(joined),
                Context::RightOf(left) => self.binary(mode, left, joined)?,
                Context::LeftOf(right) => self.binary(!mode, joined, right)?,
                Context::Limit => self.unary(!mode, joined)?,
            });
        }
        Ok(factored)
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
            return Ok(self.terms.unary(mode, right));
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
        let (a, b) = if mode == Mode::Any { (a, b) } else { (b, a) };
        self.prover.implies(a, b, self.terms, self.guards)
    }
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
