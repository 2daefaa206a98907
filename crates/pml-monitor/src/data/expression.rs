//! Evaluating expressions. Whole numbers stay whole wherever the result is, since `1` does not
//! match `1.0`.

use super::{Number, Value, Variable, number::MAX_BITS};
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Or,
    And,
    NotEqual,
    Equal,
    AtLeast,
    Greater,
    AtMost,
    Less,
    Subtract,
    Add,
    Divide,
    Multiply,
    Negate,
    Power,
    Abs,
    Sin,
    Cos,
    Tan,
    Min,
    Max,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Constant(Value),
    Variable(Variable),
    Apply(Operator, Vec<Expression>),
}

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub enum Undefined {
    Unbound(Variable),
    NotANumber(Value),
    NotATruthValue(Value),
    NoResult,
}

impl Operator {
    /// Whether this comparison holds of operands in that order. `None` for other operators.
    pub fn accepts(self, order: Ordering) -> Option<bool> {
        Some(match self {
            Self::NotEqual => order.is_ne(),
            Self::Equal => order.is_eq(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
            Self::AtMost => order.is_le(),
            Self::Less => order.is_lt(),
            _ => return None,
        })
    }

    pub fn compares(self) -> bool {
        self.accepts(Ordering::Equal).is_some()
    }

    /// Arithmetic on real numbers. An operator with one operand ignores `b`.
    pub fn on_reals(self, a: f64, b: f64) -> Option<f64> {
        let result = match self {
            Self::Subtract => a - b,
            Self::Add => a + b,
            Self::Divide => a / b,
            Self::Multiply => a * b,
            Self::Negate => -a,
            Self::Power => a.powf(b),
            Self::Abs => a.abs(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Tan => a.tan(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            _ => return None,
        };
        result.is_finite().then_some(result)
    }

    /// None if the result is not whole, or is far too large.
    fn on_wholes(self, a: BigInt, b: BigInt) -> Option<BigInt> {
        match self {
            Self::Subtract => Some(a - b),
            Self::Add => Some(a + b),
            Self::Divide => (!b.is_zero() && (&a % &b).is_zero()).then(|| a / b),
            Self::Multiply => Some(a * b),
            Self::Negate => Some(-a),
            Self::Power => {
                let exponent = b.to_u32()?;
                let least_bits = a.bits().saturating_sub(1) * u64::from(exponent);
                (least_bits <= MAX_BITS).then(|| a.pow(exponent))
            }
            Self::Abs => Some(a.abs()),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            _ => None,
        }
    }

    pub(super) fn on_values(self, a: &Value, b: &Value) -> Result<Value, Undefined> {
        let (a, b) = (number(a)?, number(b)?);
        let wholes = a.to_whole().zip(b.to_whole());
        let result = match wholes.and_then(|(a, b)| self.on_wholes(a, b)) {
            Some(whole) => Number::whole(whole),
            None => self
                .on_reals(a.to_real(), b.to_real())
                .and_then(Number::real),
        };
        result.map(Value::Number).ok_or(Undefined::NoResult)
    }

    /// Compares numbers by size, taking reals within `tolerance` as equal. Other values are only
    /// equal or not.
    pub fn compare(self, a: &Value, b: &Value, tolerance: f64) -> Result<bool, Undefined> {
        let numeric = a.as_number().and(b.as_number()).is_some();
        let order = match self {
            Self::Equal | Self::NotEqual if !numeric => (a != b).cmp(&false),
            _ => number(a)?.compare(number(b)?, tolerance),
        };
        Ok(self.accepts(order) == Some(true))
    }
}

fn number(value: &Value) -> Result<&Number, Undefined> {
    (value.as_number()).ok_or_else(|| Undefined::NotANumber(value.clone()))
}

pub fn negate(value: &Value) -> Result<Value, Undefined> {
    Operator::Negate.on_values(value, value)
}

impl Expression {
    pub fn value(&self, lookup: &impl Fn(Variable) -> Option<Value>) -> Result<Value, Undefined> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Variable(variable) => lookup(*variable).ok_or(Undefined::Unbound(*variable)),
            Self::Apply(Operator::Or, operands) => {
                Ok((operands[0].truth(lookup)? || operands[1].truth(lookup)?).into())
            }
            Self::Apply(Operator::And, operands) => {
                Ok((operands[0].truth(lookup)? && operands[1].truth(lookup)?).into())
            }
            Self::Apply(operator, operands) => {
                let a = operands[0].value(lookup)?;
                let b = operands.get(1).map(|b| b.value(lookup)).transpose()?;
                let b = b.as_ref().unwrap_or(&a);
                if operator.compares() {
                    operator.compare(&a, b, 0.0).map(Value::from)
                } else {
                    operator.on_values(&a, b)
                }
            }
        }
    }

    pub fn truth(&self, lookup: &impl Fn(Variable) -> Option<Value>) -> Result<bool, Undefined> {
        match self.value(lookup)? {
            Value::Bool(truth) => Ok(truth),
            value => Err(Undefined::NotATruthValue(value)),
        }
    }

    pub fn variables(&self) -> Vec<Variable> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Variable(variable) => vec![*variable],
            Self::Apply(_, operands) => operands.iter().flat_map(Self::variables).collect(),
        }
    }
}
