//! Equations over whole numbers that need no solver, and so none of its rounding.

use super::{Expression, Operator, Value, Variable};

/// The unknowns that an equation among `goals` gives a whole value, by sums and differences alone.
pub fn solve_exactly(
    goals: &[Expression],
    known: &impl Fn(Variable) -> Option<Value>,
) -> Vec<(Variable, Value)> {
    let (mut equations, mut pending) = (Vec::new(), Vec::from_iter(goals));
    while let Some(goal) = pending.pop() {
        match goal {
            Expression::Apply(Operator::And, operands) => pending.extend(operands),
            Expression::Apply(Operator::Equal, sides) => equations.push(sides),
            _ => {}
        }
    }
    let mut solved = Vec::new();
    loop {
        let before = solved.len();
        equations.retain(|sides| {
            let known = |variable| known(variable).or_else(|| look_up(&solved, variable));
            let solution = match (sides[0].value(&known), sides[1].value(&known)) {
                (Ok(_), Ok(_)) => return false,
                (Ok(value), _) => isolate(&sides[1], value, &known),
                (_, Ok(value)) => isolate(&sides[0], value, &known),
                _ => None,
            };
            let waits = solution.is_none();
            solved.extend(solution);
            waits
        });
        if solved.len() == before {
            return solved;
        }
    }
}

pub fn look_up(solved: &[(Variable, Value)], variable: Variable) -> Option<Value> {
    let found = solved.iter().find(|(each, _)| *each == variable);
    found.map(|(_, value)| value.clone())
}

/// Solves `unknown == value`, where `unknown` has no value yet.
fn isolate(
    unknown: &Expression,
    value: Value,
    known: &impl Fn(Variable) -> Option<Value>,
) -> Option<(Variable, Value)> {
    use Operator::{Add, Negate, Subtract};
    let (operator, operands) = match unknown {
        Expression::Variable(variable) if value.as_number()?.is_whole() => {
            return Some((*variable, value));
        }
        Expression::Apply(operator, operands) => (*operator, operands),
        _ => return None,
    };
    let operand = |position: usize| operands.get(position)?.value(known).ok();
    let (inner, value) = match (operator, operand(0), operand(1)) {
        (Negate, ..) => (0, Negate.on_values(&value, &value)),
        (Add, None, Some(right)) => (0, Subtract.on_values(&value, &right)),
        (Add, Some(left), None) => (1, Subtract.on_values(&value, &left)),
        (Subtract, None, Some(right)) => (0, Add.on_values(&value, &right)),
        (Subtract, Some(left), None) => (1, Subtract.on_values(&left, &value)),
        _ => return None,
    };
    isolate(&operands[inner], value.ok()?, known)
}
