//! Whether a never claim counts steps. One that does not can be checked on the reduced model.

use pml_ltl::{Automaton, Edge, Literal, State};
use pml_model::{Action, BinaryOp, Expr, ExprKind, LocationId, Model, ProctypeId, UnaryOp};

const MOST_PROPOSITIONS: usize = 8;
const MOST_LOCATIONS: usize = 200;
/// The most statements that one step of a claim may try.
const LONGEST_STEP: usize = 200;

/// The conditions that the claim reads, if all it does is read them and it ignores repetitions.
pub fn conditions_if_stutter_invariant(model: &Model, claim: ProctypeId) -> Option<Vec<Expr>> {
    let mut reader = Reader {
        model,
        texts: Vec::new(),
        propositions: Vec::new(),
    };
    for id in model[claim].transition_ids() {
        match &model[id].action {
            Action::Condition(condition) | Action::Assert(condition) => reader.collect(condition),
            Action::Skip | Action::Else => {}
            _ => return None,
        }
    }
    let mut is_simple =
        reader.texts.len() <= MOST_PROPOSITIONS && model[claim].locations.len() <= MOST_LOCATIONS;
    is_simple &= model[claim].locals.is_empty()
        && model[claim]
            .location_ids()
            .all(|at| model[at].escapes.is_empty());
    reader
        .propositions
        .iter()
        .for_each(|it| it.visit(&mut |part| is_simple &= !matches!(part.kind, ExprKind::Timeout)));
    (is_simple && reader.automaton(model[claim].entry)?.is_stutter_invariant())
        .then_some(reader.propositions)
}

struct Reader<'a> {
    model: &'a Model,
    /// Parts that are written alike are one proposition. A letter has a bit for each.
    texts: Vec<String>,
    propositions: Vec<Expr>,
}

impl Reader<'_> {
    fn collect(&mut self, condition: &Expr) {
        match &condition.kind {
            ExprKind::Number(_) => {}
            ExprKind::Unary(UnaryOp::Not, inner) => self.collect(inner),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
                [left, right].into_iter().for_each(|it| self.collect(it))
            }
            _ if self.number(condition).is_some() => {}
            _ => {
                self.texts.push(self.model.show(condition));
                self.propositions.push(condition.clone());
            }
        }
    }

    fn number(&self, proposition: &Expr) -> Option<usize> {
        let text = self.model.show(proposition);
        self.texts.iter().position(|it| *it == text)
    }

    fn holds(&self, condition: &Expr, letter: usize) -> bool {
        match &condition.kind {
            ExprKind::Number(value) => *value != 0,
            ExprKind::Unary(UnaryOp::Not, inner) => !self.holds(inner, letter),
            ExprKind::Binary(BinaryOp::And, left, right) => {
                self.holds(left, letter) && self.holds(right, letter)
            }
            ExprKind::Binary(BinaryOp::Or, left, right) => {
                self.holds(left, letter) || self.holds(right, letter)
            }
            _ => self
                .number(condition)
                .is_some_and(|number| letter >> number & 1 != 0),
        }
    }

    /// A state is a location, or None once the claim is matched.
    fn automaton(&self, entry: LocationId) -> Option<Automaton> {
        let (mut locations, mut states) = (vec![self.unless_end(entry)], Vec::new());
        while let Some(&location) = locations.get(states.len()) {
            let mut state = State {
                accepting: location.is_none_or(|at| self.model[at].accept),
                edges: Vec::new(),
            };
            for letter in 0..1 << self.texts.len() {
                let mut targets = Vec::new();
                match location {
                    Some(at) => {
                        _ = self.step(at, letter, &mut targets, &mut LONGEST_STEP.clone())?
                    }
                    None => targets.push(None),
                }
                for target in targets {
                    let target = index_of(&mut locations, |it| *it == target, target);
                    let edge = index_of(
                        &mut state.edges,
                        |it| it.target == target,
                        Edge {
                            guard: Vec::new(),
                            target,
                        },
                    );
                    let literal = |proposition| Literal {
                        proposition,
                        value: letter >> proposition & 1 != 0,
                    };
                    state.edges[edge]
                        .guard
                        .push((0..self.texts.len()).map(literal).collect());
                }
            }
            states.push(state);
        }
        Some(Automaton { states })
    }

    /// Whether any statement is executable. None for a step that an automaton cannot show.
    fn step(
        &self,
        from: LocationId,
        letter: usize,
        targets: &mut Vec<Option<LocationId>>,
        budget: &mut usize,
    ) -> Option<bool> {
        let mut moved = false;
        for transition in self.model[from].choices.iter().map(|&id| &self.model[id]) {
            *budget = budget.checked_sub(1)?;
            match &transition.action {
                Action::Condition(condition) if !self.holds(condition, letter) => continue,
                Action::Else if moved => continue,
                Action::Assert(condition) if !self.holds(condition, letter) => targets.push(None),
                _ if transition.stays_atomic && self.model[transition.target].accept => {
                    return None;
                }
                _ if transition.stays_atomic
                    && self.step(transition.target, letter, targets, budget)? => {}
                _ => targets.push(self.unless_end(transition.target)),
            }
            moved = true;
        }
        Some(moved)
    }

    fn unless_end(&self, location: LocationId) -> Option<LocationId> {
        (!self.model[location].end).then_some(location)
    }
}

fn index_of<T>(list: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: T) -> usize {
    list.iter().position(is_it).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    })
}
