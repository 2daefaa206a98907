//! Deciding whether some real values of the unknowns satisfy the constraints of `with`.
//!
//! As in CLP(R) (Jaffar, Michaylov, Stuckey and Yap, 1992), linear equations eliminate unknowns,
//! and a constraint that is not linear waits until it is. `||`, `!=`, `abs`, `min` and `max` split
//! into cases, and the inequalities of a case go to a simplex solver. Unlike CLP(R), a constraint
//! that never becomes linear is not assumed to hold: it takes a witness, or the answer is unknown.
//! So it is too if the solver would have to round a whole number.

use super::{
    Expression, Number, Operator, Undefined, Value, Variable,
    exact::{look_up, solve_exactly},
    linear::{Bound, Linear, feasible},
    number::{EXACT_REALS, sign},
};
use std::cell::Cell;

/// Reals closer than this are equal, as in RML's reference monitor.
const TOLERANCE: f64 = 1e-10;
const MAX_CASES: usize = 2_000;
/// Tried for an unknown that keeps a constraint from being linear.
const WITNESSES: [f64; 4] = [1.0, 0.0, -1.0, 2.0];

pub enum Satisfied {
    /// With the unknowns that the equations determine.
    Yes(Vec<(Variable, Value)>),
    No,
    Unknown,
}

/// The case holds no solution.
struct Contradiction;

/// Why a constraint has to wait.
enum Obstacle<'a> {
    Either(&'a [Expression]),
    Nonzero(Linear),
    /// This `abs`, `min` or `max` is the larger (`1.0`) or the smaller (`-1.0`) of two forms.
    Piecewise(&'a Expression, f64, [Linear; 2]),
    Nonlinear(Variable),
}

type Attempt<'a, T> = Result<Result<T, Obstacle<'a>>, Contradiction>;

#[derive(Clone, Default)]
struct Case<'a> {
    goals: Vec<&'a Expression>,
    /// No form in a case mentions an unknown that is solved.
    solved: Vec<(Variable, Linear)>,
    bounds: Vec<Bound>,
    pieces: Vec<(&'a Expression, Linear)>,
    guessed: bool,
    /// A form has lost digits of a whole number, so nothing follows from this case.
    rounded: Cell<bool>,
}

pub fn satisfy(goals: &[Expression], known: &impl Fn(Variable) -> Option<Value>) -> Satisfied {
    let exact = solve_exactly(goals, known);
    match solve(goals, &|variable| {
        known(variable).or_else(|| look_up(&exact, variable))
    }) {
        Satisfied::Yes(mut solved) => {
            solved.extend(
                exact
                    .into_iter()
                    .filter(|(variable, _)| !variable.is_local()),
            );
            Satisfied::Yes(solved)
        }
        other => other,
    }
}

fn solve(goals: &[Expression], known: &impl Fn(Variable) -> Option<Value>) -> Satisfied {
    let mut next = Some(Case {
        goals: goals.iter().collect(),
        ..Case::default()
    });
    let mut cases = Vec::new();
    let mut failure = Satisfied::No;
    for _ in 0..MAX_CASES {
        let Some(mut case) = next.take().or_else(|| cases.pop()) else {
            return failure;
        };
        let propagated = case.propagate(known);
        if case.rounded.get() {
            failure = Satisfied::Unknown;
            continue;
        }
        let Ok(obstacle) = propagated else {
            continue;
        };
        match (feasible(&case.bounds), obstacle) {
            (Some(false), _) => {}
            (None, _) => failure = Satisfied::Unknown,
            (Some(true), None) => return Satisfied::Yes(case.determined()),
            (Some(true), Some(obstacle)) => {
                if matches!(obstacle, Obstacle::Nonlinear(_)) {
                    failure = Satisfied::Unknown;
                }
                cases.extend(case.split(obstacle).into_iter().rev());
            }
        }
    }
    Satisfied::Unknown
}

impl<'a> Case<'a> {
    /// Takes in every goal that needs no split, and gives the obstacle to split on next.
    fn propagate(
        &mut self,
        known: &impl Fn(Variable) -> Option<Value>,
    ) -> Result<Option<Obstacle<'a>>, Contradiction> {
        let mut waiting = Vec::new();
        loop {
            let solved = self.solved.len();
            while let Some(goal) = self.goals.pop() {
                if let Err(obstacle) = self.take(goal, known)? {
                    waiting.push((goal, obstacle));
                }
            }
            if self.solved.len() == solved {
                break;
            }
            self.goals.extend(waiting.drain(..).map(|(goal, _)| goal));
        }
        let holds = |bound: &Bound| match sign(bound.form.constant, TOLERANCE) {
            order if bound.strict => order.is_gt(),
            order => order.is_ge(),
        };
        let mut settled = (self.bounds).extract_if(.., |bound| bound.form.terms.is_empty());
        if !settled.all(|bound| holds(&bound)) {
            return Err(Contradiction);
        }
        // Exact splits come before guesses.
        waiting.sort_by_key(|(_, obstacle)| !matches!(obstacle, Obstacle::Nonlinear(_)));
        let chosen = waiting.pop();
        self.goals.extend(waiting.into_iter().map(|(goal, _)| goal));
        Ok(chosen.map(|(goal, obstacle)| {
            if matches!(obstacle, Obstacle::Piecewise(..) | Obstacle::Nonlinear(_)) {
                self.goals.push(goal);
            }
            obstacle
        }))
    }

    fn take(
        &mut self,
        goal: &'a Expression,
        known: &impl Fn(Variable) -> Option<Value>,
    ) -> Attempt<'a, ()> {
        let require = |holds: bool| holds.then_some(Ok(())).ok_or(Contradiction);
        let (operator, sides) = match goal {
            Expression::Apply(Operator::And, operands) => {
                self.goals.extend(operands.iter().rev());
                return Ok(Ok(()));
            }
            Expression::Apply(Operator::Or, operands) => {
                return Ok(Err(Obstacle::Either(operands)));
            }
            Expression::Apply(operator, sides) if operator.compares() => (*operator, sides),
            _ => return require(goal.truth(known).is_ok_and(|truth| truth)),
        };
        match (sides[0].value(known), sides[1].value(known)) {
            (Ok(a), Ok(b)) => {
                return require(operator.compare(&a, &b, TOLERANCE).is_ok_and(|truth| truth));
            }
            (Err(Undefined::Unbound(_)), _) | (_, Err(Undefined::Unbound(_))) => {}
            _ => return Err(Contradiction),
        }
        let difference = match (self.form(&sides[0], known)?, self.form(&sides[1], known)?) {
            (Ok(a), Ok(b)) => a.plus(-1.0, &b),
            (Err(obstacle), _) | (_, Err(obstacle)) => return Ok(Err(obstacle)),
        };
        if let Some(constant) = difference.as_constant() {
            return require(operator.accepts(sign(constant, TOLERANCE)) == Some(true));
        }
        let strict = matches!(operator, Operator::Greater | Operator::Less);
        match operator {
            Operator::NotEqual => return Ok(Err(Obstacle::Nonzero(difference))),
            Operator::Equal => self.eliminate(difference),
            Operator::Greater | Operator::AtLeast => self.bound(difference, strict),
            _ => self.bound(difference.times(-1.0), strict),
        }
        Ok(Ok(()))
    }

    fn bound(&mut self, form: Linear, strict: bool) {
        self.bounds.push(Bound { form, strict });
    }

    fn eliminate(&mut self, zero: Linear) {
        let Some((variable, solution)) = zero.solve() else {
            return;
        };
        let solved = self.solved.iter_mut().map(|(_, form)| form);
        let pieces = self.pieces.iter_mut().map(|(_, form)| form);
        let bounds = self.bounds.iter_mut().map(|bound| &mut bound.form);
        for form in solved.chain(pieces).chain(bounds) {
            form.substitute(variable, &solution);
        }
        self.solved.push((variable, solution));
    }

    fn form(
        &self,
        expression: &'a Expression,
        known: &impl Fn(Variable) -> Option<Value>,
    ) -> Attempt<'a, Linear> {
        let constant = |real: Option<f64>| Ok(Ok(Linear::constant(real.ok_or(Contradiction)?)));
        let (operator, operands) = match expression {
            _ if let Ok(value) = expression.value(known) => {
                let number = value.as_number().ok_or(Contradiction)?;
                self.rounded
                    .set(self.rounded.get() || number.outgrows_reals());
                return constant(Some(number.to_real()));
            }
            Expression::Constant(_) => unreachable!("a constant has a value"),
            Expression::Variable(variable) => {
                let solved = self.solved.iter().find(|(each, _)| each == variable);
                return Ok(Ok(solved.map_or_else(
                    || Linear::unknown(*variable),
                    |(_, form)| form.clone(),
                )));
            }
            Expression::Apply(operator, operands) => (*operator, operands),
        };
        let is_this = |(piece, _): &&(&Expression, _)| std::ptr::eq(*piece, expression);
        if let Some((_, form)) = self.pieces.iter().find(is_this) {
            return Ok(Ok(form.clone()));
        }
        let mut forms = [Linear::default(), Linear::default()];
        for (form, operand) in forms.iter_mut().zip(operands) {
            match self.form(operand, known)? {
                Ok(linear) => *form = linear,
                waits => return Ok(waits),
            }
        }
        let [a, b] = forms;
        let Some(&unknown) = b.terms.keys().chain(a.terms.keys()).next() else {
            return constant(operator.on_reals(a.constant, b.constant));
        };
        let piecewise = |direction, forms| Err(Obstacle::Piecewise(expression, direction, forms));
        Ok(match (operator, a.as_constant(), b.as_constant()) {
            (Operator::Add, ..) => Ok(a.plus(1.0, &b)),
            (Operator::Subtract, ..) => Ok(a.plus(-1.0, &b)),
            (Operator::Negate, ..) => Ok(a.times(-1.0)),
            (Operator::Multiply, Some(factor), _) => Ok(b.times(factor)),
            (Operator::Multiply, _, Some(factor)) => Ok(a.times(factor)),
            (Operator::Divide, _, Some(0.0)) => return Err(Contradiction),
            (Operator::Divide, _, Some(divisor)) => Ok(a.times(1.0 / divisor)),
            (Operator::Abs, ..) => piecewise(1.0, [a.times(-1.0), a]),
            (Operator::Max, ..) => piecewise(1.0, [a, b]),
            (Operator::Min, ..) => piecewise(-1.0, [a, b]),
            _ => Err(Obstacle::Nonlinear(unknown)),
        })
    }

    fn split(&self, obstacle: Obstacle<'a>) -> Vec<Self> {
        let variant = |change: &dyn Fn(&mut Self)| {
            let mut case = self.clone();
            change(&mut case);
            case
        };
        match obstacle {
            Obstacle::Either(goals) => (goals.iter())
                .map(|goal| variant(&|case| case.goals.push(goal)))
                .collect(),
            Obstacle::Nonzero(form) => [1.0, -1.0]
                .map(|side| variant(&|case| case.bound(form.times(side), true)))
                .into(),
            Obstacle::Piecewise(piece, direction, [a, b]) => [(&a, &b), (&b, &a)]
                .map(|(chosen, other)| {
                    variant(&|case| {
                        case.bound(chosen.times(direction).plus(-direction, other), false);
                        case.pieces.push((piece, chosen.clone()));
                    })
                })
                .into(),
            Obstacle::Nonlinear(unknown) => WITNESSES
                .map(|witness| {
                    variant(&|case| {
                        case.eliminate(
                            Linear::constant(-witness).plus(1.0, &Linear::unknown(unknown)),
                        );
                        case.guessed = true;
                    })
                })
                .into(),
        }
    }

    fn determined(&self) -> Vec<(Variable, Value)> {
        let value = |real: f64| {
            let whole = real.round();
            if (real - whole).abs() <= TOLERANCE && whole.abs() < EXACT_REALS as f64 {
                Some(Value::Number((whole as i64).into()))
            } else {
                Number::real(real).map(Value::Number)
            }
        };
        (self.solved.iter())
            .filter(|(variable, _)| !variable.is_local() && !self.guessed)
            .filter_map(|(variable, form)| Some((*variable, value(form.as_constant()?)?)))
            .collect()
    }
}
