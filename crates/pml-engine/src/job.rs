//! One search, and the checks that it answers.

use crate::{
    Check, Fairness, Kind, Options, Shortfall, observer::Observer,
    stutter::conditions_if_stutter_invariant,
};
use pml_layers::{BuchiTable, Cycles, OWN_GOAL, SAFETY_GOAL};
use pml_lower::{Reduction, Setup};
use pml_ltl::{Formula, TranslationError};
use pml_model::{BinaryOp, Expr, ExprKind, Model, PropertyId, Question, UnaryOp};
use pml_source::Span;
use pml_system::Goal;

/// How many properties of single states share a search: one word of propositions.
const SHARING: usize = 32;

pub struct Job {
    /// Each check, with the goal that decides it.
    pub goals: Vec<(Check, Goal)>,
    pub setup: Setup,
    pub observer: Observer,
    /// The strongest that preserves these checks.
    pub reduction: Reduction,
    pub cycles: Option<Fairness>,
    /// Whether more than one violating state gets a counterexample.
    pub lists_violations: bool,
    /// Each formula's premises, as numbers of propositions.
    pub premises: Vec<(PropertyId, usize)>,
}

/// Safety and the properties of single states share searches. Each other check has its own.
pub fn groups(model: &Model, checks: &[Check], options: &Options) -> Vec<Vec<Check>> {
    let distinct = checks
        .iter()
        .enumerate()
        .filter(|&(index, check)| !checks[..index].contains(check))
        .map(|(_, &check)| check);
    let shares = |check: &Check| match *check {
        Check::Safety => options.max_violations <= 1,
        Check::Property(id) => sought_state(model, id).is_some(),
        _ => false,
    };
    let (shared, mut alone): (Vec<_>, Vec<_>) = distinct.partition(shares);
    alone.sort_by_key(|&check| check != Check::Safety);
    let mut groups: Vec<_> = shared
        .chunks(SHARING)
        .map(<[Check]>::to_vec)
        .chain(alone.into_iter().map(|check| vec![check]))
        .collect();
    groups.sort_by_key(|group| !group.contains(&Check::Safety));
    groups
}

pub fn kind_of(model: &Model, check: Check) -> Kind {
    match check {
        Check::Safety => Kind::Assertion,
        Check::Property(id) => match model[id].question {
            Question::Ltl { .. } => Kind::Ltl,
            Question::Invariant(_) => Kind::Invariant,
            Question::Reach(_) => Kind::Reached,
        },
        Check::Never(_) => Kind::Never,
        Check::Accept => Kind::Acceptance,
        Check::Progress => Kind::NonProgress,
        Check::Monitor => Kind::Monitor,
    }
}

impl Job {
    pub fn new(model: &Model, checks: &[Check], options: &Options) -> Result<Self, Shortfall> {
        let leader = if checks.contains(&Check::Safety) {
            Check::Safety
        } else {
            checks[0]
        };
        let mut setup = Setup {
            specialise: true,
            coverage: true,
            merge: true,
            ..leader.setup(model)
        };
        let mut goals = vec![(leader, OWN_GOAL)];
        let lists_violations = leader == Check::Safety && options.max_violations > 1;
        let mut counts_steps = false;
        let observer = match leader {
            Check::Never(claim) => {
                let conditions = options
                    .reduce
                    .then(|| conditions_if_stutter_invariant(model, claim))
                    .flatten();
                counts_steps = conditions.is_none();
                setup.propositions.extend(conditions.into_iter().flatten());
                Observer::claim(model, claim)
            }
            Check::Accept => Observer::Marks(Cycles::Acceptance),
            Check::Progress => Observer::Marks(Cycles::NonProgress),
            Check::Monitor => Observer::Monitor,
            Check::Property(id)
                if let (
                    None,
                    Question::Ltl {
                        formula,
                        propositions,
                    },
                ) = (sought_state(model, id), &model[id].question) =>
            {
                let automaton =
                    pml_ltl::translate_within(&formula.negated(), options.max_memory, options.stop)
                        .map_err(|error| match error {
                            TranslationError::Stopped => Shortfall::Stopped,
                            TranslationError::TooLarge => Shortfall::AutomatonTooLarge,
                            TranslationError::OutOfMemory => Shortfall::OutOfMemory,
                        })?;
                setup.propositions.clone_from(propositions);
                setup.observer_states = automaton.states.len() as u32;
                counts_steps = formula.uses_next() && !automaton.is_stutter_invariant();
                Observer::Formula(BuchiTable::new(&automaton))
            }
            Check::Safety | Check::Property(_) => {
                goals.clear();
                for &check in checks {
                    let Check::Property(id) = check else {
                        goals.push((check, SAFETY_GOAL));
                        continue;
                    };
                    goals.push((
                        check,
                        Goal::new(OWN_GOAL.index() + setup.propositions.len()),
                    ));
                    setup.propositions.extend(sought_state(model, id));
                }
                Observer::States {
                    sought: setup.propositions.len(),
                }
            }
        };

        let mut premises = Vec::new();
        for &check in checks {
            if let Check::Property(id) = check
                && let Question::Ltl {
                    formula,
                    propositions,
                } = &model[id].question
            {
                for premise in formula
                    .premises()
                    .into_iter()
                    .filter_map(|it| as_expression(it, propositions, model[id].span))
                {
                    premises.push((id, setup.propositions.len()));
                    setup.propositions.push(premise);
                }
            }
        }
        let cycles = observer.has_cycles().then_some(options.fairness);
        let reduction = match () {
            _ if !options.reduce || lists_violations => Reduction::None,
            _ if counts_steps => Reduction::DeadValues,
            _ => Reduction::Order {
                fair: cycles.is_some_and(|fairness| fairness != Fairness::None),
            },
        };
        Ok(Self {
            goals,
            setup,
            observer,
            reduction,
            cycles,
            lists_violations,
            premises,
        })
    }

    pub fn check_of(&self, goal: Goal) -> Option<Check> {
        self.goals.iter().find(|it| it.1 == goal).map(|it| it.0)
    }
}

/// For a property that one state decides, what that state satisfies.
fn sought_state(model: &Model, id: PropertyId) -> Option<Expr> {
    match &model[id].question {
        Question::Reach(goal) => Some(goal.clone()),
        Question::Invariant(invariant) => Some(not(invariant.clone())),
        Question::Ltl {
            formula: Formula::Always(inner),
            propositions,
        } => as_expression(inner, propositions, model[id].span).map(not),
        Question::Ltl { .. } => None,
    }
}

fn not(inner: Expr) -> Expr {
    Expr {
        span: inner.span,
        kind: ExprKind::Unary(UnaryOp::Not, inner.into()),
    }
}

/// None for a formula with a temporal operator.
fn as_expression(formula: &Formula, propositions: &[Expr], span: Span) -> Option<Expr> {
    let part = |formula| as_expression(formula, propositions, span);
    let (op, left, right) = match formula {
        Formula::Constant(value) => {
            return Some(Expr {
                kind: ExprKind::Number((*value).into()),
                span,
            });
        }
        Formula::Proposition(number) => return Some(propositions[*number].clone()),
        Formula::Not(inner) => return part(inner).map(not),
        Formula::And(left, right) => (BinaryOp::And, part(left)?, part(right)?),
        Formula::Or(left, right) => (BinaryOp::Or, part(left)?, part(right)?),
        Formula::Implies(left, right) => (BinaryOp::Or, not(part(left)?), part(right)?),
        Formula::Equivalent(left, right) => (BinaryOp::Equal, not(part(left)?), not(part(right)?)),
        _ => return None,
    };
    Some(Expr {
        kind: ExprKind::Binary(op, left.into(), right.into()),
        span,
    })
}
