//! From a term to a graph (Couvreur, "On-the-fly verification of linear temporal logic", 1999).
//!
//! A state is a set of terms and accepts exactly the words that satisfy them all. Each term unfolds
//! into moves: a guard for now, terms for the next step, and the untils that the move puts off,
//! which are its debts. The paper holds all of a state's moves in one decision diagram; a list is
//! used here, so that a wide disjunction stays linear.

use std::rc::Rc;

use bit_set::BitSet;
use rustc_hash::FxHashMap;

use super::budget::{ALLOCATION, Result, within};
use super::graph::{Arc, Debts, EVERYTHING, Graph};
use super::guards::{Guard, Guards};
use super::numbering::Numbering;
use super::terms::{Mode, Node, Term, Terms};

/// The work allowed to comparing one move with the others.
const MAX_COMPARISON: usize = 2_048;

#[derive(Clone)]
struct Move {
    guard: Guard,
    /// Bit `2n` says that term `n` must hold next, and bit `2n + 1` that it is put off.
    duties: BitSet,
}

struct Tableau<'a, 'b> {
    terms: &'a Terms,
    guards: &'a mut Guards<'b>,
    /// The terms that states hold. A term comes after those that it always unfolds.
    held: Numbering<Term>,
    closures: FxHashMap<Term, BitSet>,
    unfolded: FxHashMap<Term, Rc<[Move]>>,
}

pub fn build(term: Term, terms: &Terms, guards: &mut Guards) -> Result<Graph> {
    let mut tableau = Tableau {
        terms,
        guards,
        held: Numbering::new(),
        closures: FxHashMap::default(),
        unfolded: FxHashMap::default(),
    };
    let initial = members(&tableau.closure(term)?, 0);
    let mut debts = Numbering::new();
    let (mut graph, _) = Graph::explore([initial], |state, keys| {
        let moves = tableau.moves_of_state(&state)?;
        let arcs = moves.iter().map(|Move { guard, duties }| {
            tableau
                .guards
                .spend(2 * tableau.move_cost() + 8 * duties.count())?;
            let owes = debts.number(members(duties, 1)) as Debts;
            Ok(Arc {
                target: keys.number(members(duties, 0)),
                owes,
                guard: *guard,
            })
        });
        arcs.collect()
    })?;
    number_debts(&mut graph, debts.keys(), guards)?;
    Ok(graph)
}

/// The terms that hold next (`parity` 0) or are put off (1), in rising order.
fn members(duties: &BitSet, parity: usize) -> Vec<usize> {
    duties
        .iter()
        .filter(|bit| bit % 2 == parity)
        .map(|bit| bit / 2)
        .collect()
}

/// Replaces each arc's index into `lists` by a set of debts. Only cycles matter, so each component
/// numbers its debts afresh, and a formula may have far more than 64 untils.
fn number_debts(graph: &mut Graph, lists: &[Vec<usize>], guards: &mut Guards) -> Result<()> {
    let (components, _) = graph.components(guards)?;
    for (component, states) in components.members.iter().enumerate() {
        let mut bits = Numbering::new();
        for &state in states {
            for arc in &mut graph.states[state] {
                let list = &lists[std::mem::replace(&mut arc.owes, EVERYTHING) as usize];
                if components.of[arc.target] == component {
                    guards.spend(list.len())?;
                    arc.owes = list.iter().try_fold(0, |owes, &until| {
                        let bit = bits.number(until);
                        within(bit + 1, Debts::BITS as usize).map(|()| owes | 1 << bit)
                    })?;
                }
            }
        }
    }
    Ok(())
}

impl Tableau<'_, '_> {
    fn move_cost(&self) -> usize {
        ALLOCATION + self.held.keys().len() / 4
    }

    fn comparison_cost(&self) -> usize {
        1 + self.held.keys().len() / 32
    }

    /// The duty to satisfy `term` next, with every term that is unfolded whenever it is. Listing
    /// those gives `[]<>p` and `[]<>p && <>p` one state.
    fn closure(&mut self, term: Term) -> Result<BitSet> {
        self.guards.spend(self.move_cost())?;
        if let Some(known) = self.closures.get(&term) {
            return Ok(known.clone());
        }
        let terms = self.terms;
        let mut closure = match &terms[term] {
            Node::Guard(Guard::TRUE) => return Ok(BitSet::new()),
            Node::Junction(Mode::All, operands) => return self.closure_of_all(operands),
            Node::Binary(Mode::All, _, right) => self.closure(*right)?,
            _ => BitSet::new(),
        };
        closure.insert(2 * self.held.number(term));
        self.closures.insert(term, closure.clone());
        Ok(closure)
    }

    fn closure_of_all(&mut self, terms: &[Term]) -> Result<BitSet> {
        let mut closure = BitSet::new();
        for &term in terms {
            closure.union_with(&self.closure(term)?);
        }
        Ok(closure)
    }

    fn moves_of_state(&mut self, state: &[usize]) -> Result<Rc<[Move]>> {
        let mut covered = BitSet::new();
        let mut outermost = Vec::new();
        for &number in state.iter().rev() {
            if !covered.contains(2 * number) {
                outermost.push(self.held[number]);
                covered.union_with(&self.closures[&self.held[number]]);
            }
        }
        self.unfold_all(&outermost)
    }

    fn unfold_all(&mut self, terms: &[Term]) -> Result<Rc<[Move]>> {
        let mut factors = terms
            .iter()
            .map(|&term| self.unfold(term))
            .collect::<Result<Vec<_>>>()?;
        // Terms that leave no choice go first, as they rule out choices of the others.
        factors.sort_by_key(|moves| moves.len());
        // Terms that share duties are combined first, while their lists are short.
        let mut groups: Vec<(BitSet, Rc<[Move]>)> = Vec::new();
        for mut moves in factors {
            self.guards
                .spend(self.move_cost() + (groups.len() + moves.len()) * self.comparison_cost())?;
            let mut duties = BitSet::new();
            moves.iter().for_each(|one| duties.union_with(&one.duties));
            while let Some(index) = groups
                .iter()
                .position(|(shared, _)| !shared.is_disjoint(&duties))
            {
                let (shared, others) = groups.remove(index);
                duties.union_with(&shared);
                moves = self.both(&others, &moves)?.into();
            }
            groups.push((duties, moves));
        }
        // Without a shared duty, no pair of moves is lighter than another on the same letter.
        let mut groups = groups.into_iter().map(|(_, moves)| moves);
        match groups.next() {
            None => self.unfold(Term::TRUE),
            Some(first) => {
                groups.try_fold(first, |moves, group| Ok(self.pairs(&moves, &group)?.into()))
            }
        }
    }

    fn unfold(&mut self, term: Term) -> Result<Rc<[Move]>> {
        if let Some(known) = self.unfolded.get(&term) {
            return Ok(known.clone());
        }
        let terms = self.terms;
        let later = |duties| {
            [Move {
                guard: Guard::TRUE,
                duties,
            }]
        };
        let moves: Rc<[Move]> = match terms[term] {
            Node::Guard(Guard::FALSE) => [].into(),
            Node::Guard(guard) => [Move {
                guard,
                duties: BitSet::new(),
            }]
            .into(),
            Node::Next(operand) => later(self.closure(operand)?).into(),
            Node::Junction(Mode::All, ref operands) => self.unfold_all(operands)?,
            Node::Junction(Mode::Any, ref operands) => {
                let choices = operands
                    .iter()
                    .map(|&operand| self.unfold(operand))
                    .collect::<Result<Vec<_>>>()?;
                self.either(choices.iter().map(|moves| &moves[..]))?.into()
            }
            Node::Binary(mode, left, right) => {
                let (left, right) = (self.unfold(left)?, self.unfold(right)?);
                let mut again = self.closure(term)?;
                if mode == Mode::Any {
                    again.insert(2 * self.held.number(term) + 1);
                    let wait = self.both(&left, &later(again))?;
                    self.either([&right[..], &wait])?.into()
                } else {
                    let release_or_wait = self.either([&left[..], &later(again)])?;
                    self.both(&right, &release_or_wait)?.into()
                }
            }
        };
        self.unfolded.insert(term, moves.clone());
        Ok(moves)
    }

    fn either<'m>(&mut self, choices: impl IntoIterator<Item = &'m [Move]>) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        for choice in choices {
            self.guards.spend(choice.len() * self.move_cost())?;
            moves.extend_from_slice(choice);
        }
        self.prefer_lighter(moves)
    }

    fn both(&mut self, first: &[Move], second: &[Move]) -> Result<Vec<Move>> {
        let pairs = self.pairs(first, second)?;
        self.prefer_lighter(pairs)
    }

    fn pairs(&mut self, first: &[Move], second: &[Move]) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        for a in first {
            self.guards.spend(second.len())?;
            for b in second {
                let guard = self.guards.and(a.guard, b.guard)?;
                if guard != Guard::FALSE {
                    self.guards.spend(self.move_cost())?;
                    let mut duties = a.duties.clone();
                    duties.union_with(&b.duties);
                    moves.push(Move { guard, duties });
                }
            }
        }
        Ok(moves)
    }

    /// Joins moves with equal duties, and keeps a move only for the letters that allow none with a
    /// subset of its duties.
    fn prefer_lighter(&mut self, mut moves: Vec<Move>) -> Result<Vec<Move>> {
        if moves.len() < 2 {
            return Ok(moves);
        }
        self.guards
            .spend(moves.len() * 2 * moves.len().ilog2() as usize)?;
        moves.sort_unstable_by(|a, b| {
            let (a, b) = (a.duties.get_ref(), b.duties.get_ref());
            // As numbers, sets come after their subsets. Equal sets are equally long, as none shrinks.
            a.len()
                .cmp(&b.len())
                .then_with(|| a.storage().iter().rev().cmp(b.storage().iter().rev()))
        });
        let mut kept: Vec<Move> = Vec::with_capacity(moves.len());

        for mut new in moves {
            if let Some(last) = kept
                .last_mut()
                .filter(|last| last.duties.get_ref() == new.duties.get_ref())
            {
                new.guard = self.guards.or(new.guard, last.guard)?;
                kept.pop();
            }
            let work = kept.len() * self.comparison_cost();
            if work <= MAX_COMPARISON {
                self.guards.spend(work)?;
                for lighter in kept.iter().filter(|old| old.duties.is_subset(&new.duties)) {
                    new.guard = self.guards.and(new.guard, !lighter.guard)?;
                }
            }
            if new.guard != Guard::FALSE {
                kept.push(new);
            }
        }
        Ok(kept)
    }
}
