//! One search, and the checks that it answers.

use crate::{
    Check, Fairness, Kind, Options, Shortfall, listing::Listing, observer::Observer,
    stutter::conditions_if_stutter_invariant,
};
use pml_layers::{BuchiTable, Cycles, OWN_GOAL, SAFETY_GOAL};
use pml_lower::{Followed, Reduction, Setup};
use pml_ltl::{Formula, TranslationError};
use pml_model::{BinaryOp, Expr, ExprKind, Model, PropertyId, Question, UnaryOp};
use pml_source::Span;
use pml_system::{Goal, Goals};
use std::ops::Range;

/// How many properties of single states share a search: one word of propositions.
pub const SHARING: usize = 32;

pub struct Job {
    /// Each check, with the goal that decides it.
    pub goals: Vec<(Check, Goal)>,
    pub setup: Setup,
    pub observer: Observer,
    /// The strongest that preserves these checks.
    pub reduction: Reduction,
    /// With the fairness that the processes are owed. The setup has their tasks.
    pub cycles: Option<Fairness>,
    /// If more than one violation of each check gets a counterexample.
    pub listing: Option<Listing>,
    /// Whether a run-time error is all that it looks for.
    pub seeks_error: bool,
    /// The propositions that no check needs, but a warning may.
    pub watched: Range<usize>,
    /// The number of the formula's part, if it checks only that.
    pub part: Option<usize>,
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
    let (listed, unlisted): (Vec<_>, Vec<_>) =
        (shared.into_iter()).partition(|&check| is_listed(model, check, options));
    let mut groups: Vec<_> = (listed.chunks(SHARING).chain(unlisted.chunks(SHARING)))
        .map(<[Check]>::to_vec)
        .chain(alone.into_iter().map(|check| vec![check]))
        .collect();
    groups.sort_by_key(|group| !group.contains(&Check::Safety));
    groups
}

/// What a `--reach` finds is no violation, so one is enough.
fn is_listed(model: &Model, check: Check, options: &Options) -> bool {
    options.max_violations > 1 && kind_of(model, check) != Kind::Reached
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
    /// The search also notes which of `watched` are ever true.
    pub fn new(
        model: &Model,
        checks: &[Check],
        watched: Vec<Expr>,
        options: &Options,
    ) -> Result<Self, Shortfall> {
        let leader = if checks.contains(&Check::Safety) {
            Check::Safety
        } else {
            checks[0]
        };
        let observing = |observer| Self::observing(model, leader, observer, options);
        let mut job = match leader {
            Check::Never(claim) => {
                let job = observing(Observer::claim(model, claim));
                match options
                    .reduce
                    .then(|| conditions_if_stutter_invariant(model, claim))
                    .flatten()
                {
                    Some(conditions) => job.reading(conditions),
                    None => job.counting_steps(),
                }
            }
            Check::Accept => observing(Observer::Marks(Cycles::Acceptance)),
            Check::Progress => observing(Observer::Marks(Cycles::NonProgress)),
            Check::Monitor => observing(Observer::Monitor),
            Check::Property(id)
                if let (
                    None,
                    Question::Ltl {
                        formula,
                        propositions,
                    },
                ) = (sought_state(model, id), &model[id].question) =>
            {
                Self::of_formula(model, leader, formula, propositions, options)?
            }
            Check::Safety | Check::Property(_) => {
                let sought = checks.iter().filter_map(|&check| match check {
                    Check::Property(id) => Some((check, sought_state(model, id)?)),
                    _ => None,
                });
                let job = Self::of_states(model, sought.collect(), options);
                if leader == Check::Safety {
                    job.with_safety(model, checks)
                } else {
                    job
                }
            }
        };
        job = job.constrained(model);
        job.listing = is_listed(model, leader, options)
            .then(|| Listing::new(options.max_violations, options.max_memory));
        let propositions = &mut job.setup.propositions;
        job.watched = propositions.len()..propositions.len() + watched.len();
        propositions.extend(watched);
        Ok(job)
    }

    pub fn constrained(mut self, model: &Model) -> Self {
        if let Some(constraint) = constraint(model) {
            self.setup.constraint = Some(self.setup.propositions.len());
            self.setup.propositions.push(constraint);
        }
        self
    }

    /// Observes all that a search for cycles would, for any formula over these propositions.
    pub fn setup_for_all(
        model: &Model,
        check: Check,
        propositions: Vec<Expr>,
        counts_steps: bool,
        options: &Options,
    ) -> Setup {
        let job = Self::observing(model, check, Observer::Marks(Cycles::Acceptance), options);
        let job = job.reading(propositions).constrained(model);
        let job = if counts_steps {
            job.counting_steps()
        } else {
            job
        };
        Setup {
            reduction: job.reduction,
            ..job.setup
        }
    }

    /// Seeks a run that breaks the formula, on behalf of `check`.
    pub fn of_formula(
        model: &Model,
        check: Check,
        formula: &Formula,
        propositions: &[Expr],
        options: &Options,
    ) -> Result<Self, Shortfall> {
        let automaton =
            pml_ltl::translate_within(&formula.negated(), options.max_memory, options.stop)
                .map_err(|error| match error {
                    TranslationError::Stopped => Shortfall::Stopped,
                    TranslationError::TooLarge => Shortfall::AutomatonTooLarge,
                    TranslationError::OutOfMemory => Shortfall::OutOfMemory,
                })?;
        let observer = Observer::Formula(BuchiTable::new(&automaton));
        let mut job =
            Self::observing(model, check, observer, options).reading(propositions.to_vec());
        job.setup.observer_states = automaton.states.len() as u32;
        let counts_steps = formula.uses_next() && !automaton.is_stutter_invariant();
        Ok(if counts_steps {
            job.counting_steps()
        } else {
            job
        })
    }

    /// Seeks a state for each of up to [`SHARING`] conditions, on behalf of its check.
    pub fn of_states(model: &Model, sought: Vec<(Check, Expr)>, options: &Options) -> Self {
        let (checks, conditions): (Vec<_>, Vec<_>) = sought.into_iter().unzip();
        let observer = Observer::States {
            sought: conditions.len(),
        };
        let goals = (OWN_GOAL.index()..).map(Goal::new);
        let job = Self::observing(model, Check::Safety, observer, options);
        Self {
            goals: checks.into_iter().zip(goals).collect(),
            setup: search_setup(Setup::default()),
            ..job
        }
        .reading(conditions)
    }

    fn observing(model: &Model, check: Check, observer: Observer, options: &Options) -> Self {
        let (fairness, followed) = match options.fairness {
            _ if !observer.has_cycles() => (Fairness::None, Followed::None),
            Fairness::Statements => (Fairness::Strong, Followed::Choices),
            fairness if model.fair_to.is_empty() => (fairness, Followed::None),
            fairness => (fairness, Followed::Labels),
        };
        let cycles = observer.has_cycles().then_some(fairness);
        let fair = fairness != Fairness::None || followed != Followed::None;
        Self {
            goals: vec![(check, OWN_GOAL)],
            setup: Setup {
                followed,
                ..search_setup(check.setup(model))
            },
            observer,
            reduction: if options.reduce {
                Reduction::Order { fair }
            } else {
                Reduction::None
            },
            cycles,
            listing: None,
            seeks_error: false,
            watched: 0..0,
            part: None,
        }
    }

    fn reading(mut self, propositions: Vec<Expr>) -> Self {
        self.setup.propositions = propositions;
        self
    }

    /// The order of private steps then matters.
    fn counting_steps(mut self) -> Self {
        if self.reduction != Reduction::None {
            self.reduction = Reduction::DeadValues;
        }
        self
    }

    /// Safety takes its place among `checks`.
    fn with_safety(mut self, model: &Model, checks: &[Check]) -> Self {
        let place = checks.iter().take_while(|&&check| check != Check::Safety);
        self.goals
            .insert(place.count(), (Check::Safety, SAFETY_GOAL));
        self.setup = Setup {
            propositions: self.setup.propositions,
            ..search_setup(Check::Safety.setup(model))
        };

        self
    }

    /// Looks past failed assertions, for the run-time error that left its check with no verdict.
    pub fn seeking_error(self) -> Self {
        let job = Self {
            seeks_error: true,
            listing: None,
            ..self
        };
        // A never claim's trail has a move of the claim for every step.
        if job.setup.claim.is_some() {
            job.counting_steps()
        } else {
            job
        }
    }

    pub fn checks(&self) -> Vec<Check> {
        self.goals.iter().map(|&(check, _)| check).collect()
    }

    pub fn wanted(&self) -> Goals {
        match self.seeks_error {
            true => [SAFETY_GOAL].into_iter().collect(),
            false => self.goals.iter().map(|&(_, goal)| goal).collect(),
        }
    }

    /// How many propositions come before the watched ones.
    pub fn needed_propositions(&self) -> usize {
        self.setup.propositions.len() - self.watched.len()
    }

    pub fn check_of(&self, goal: Goal) -> Option<Check> {
        self.goals.iter().find(|it| it.1 == goal).map(|it| it.0)
    }
}

fn search_setup(of_check: Setup) -> Setup {
    Setup {
        specialise: true,
        coverage: true,
        merge: true,
        ..of_check
    }
}

/// For a property that one state decides, what that state satisfies.
pub fn sought_state(model: &Model, id: PropertyId) -> Option<Expr> {
    match &model[id].question {
        Question::Reach(goal) => Some(goal.clone()),
        Question::Invariant(invariant) => Some(not(invariant.clone())),
        Question::Ltl {
            formula: Formula::Always(inner),
            propositions,
        } => as_expression(inner, propositions, model[id].span).map(not),
        Question::Ltl { .. } if model[id].parts.is_empty() => None,
        Question::Ltl { .. } => crate::invariant_of(model, id).map(not),
    }
}

/// All of the model's together.
fn constraint(model: &Model) -> Option<Expr> {
    let constraints = model.properties.iter().filter(|it| it.is_constraint);
    let conditions = constraints.flat_map(|it| it.question.expressions());
    conditions.cloned().reduce(|left, right| Expr {
        span: left.span,
        kind: ExprKind::Binary(BinaryOp::And, left.into(), right.into()),
    })
}

fn not(inner: Expr) -> Expr {
    Expr {
        span: inner.span,
        kind: ExprKind::Unary(UnaryOp::Not, inner.into()),
    }
}

/// None for a formula with a temporal operator.
pub fn as_expression(formula: &Formula, propositions: &[Expr], span: Span) -> Option<Expr> {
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
