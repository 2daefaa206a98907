//! Numbers. Whole ones are exact at any size, and never equal a real: `1` does not match `1.0`.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use serde::{Serialize, Serializer};
use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

/// No whole number is larger than the largest real.
pub const MAX_BITS: u64 = f64::MAX_EXP as u64;
/// Every whole number up to this size is also a real.
pub const EXACT_REALS: u64 = 1 << f64::MANTISSA_DIGITS;

#[derive(Clone, Debug, PartialEq)]
pub struct Number(Form);

/// Each number has one form.
#[derive(Clone, Debug, PartialEq)]
enum Form {
    Small(i64),
    Big(Arc<BigInt>),
    /// Always finite.
    Real(f64),
}

impl Number {
    pub(crate) fn real(real: f64) -> Option<Self> {
        real.is_finite().then_some(Self(Form::Real(real)))
    }

    pub(crate) fn whole(whole: BigInt) -> Option<Self> {
        match whole.to_i64() {
            Some(small) => Some(small.into()),
            None => (whole.to_f64()?.is_finite()).then(|| Self(Form::Big(whole.into()))),
        }
    }

    /// Reads a number as JSON spells it. None if it is too large.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        // This comes first since it takes linear time, and bounds the digits.
        let real = Self::real(text.parse().ok()?)?;
        match text.contains(['.', 'e', 'E']) {
            true => Some(real),
            false => Self::whole(text.parse().ok()?),
        }
    }

    pub(crate) fn to_whole(&self) -> Option<BigInt> {
        match &self.0 {
            Form::Small(small) => Some((*small).into()),
            Form::Big(big) => Some(BigInt::clone(big)),
            Form::Real(_) => None,
        }
    }

    pub fn is_whole(&self) -> bool {
        !matches!(self.0, Form::Real(_))
    }

    /// The nearest real.
    pub fn to_real(&self) -> f64 {
        match &self.0 {
            Form::Small(small) => *small as f64,
            Form::Big(big) => big.to_f64().expect("every whole number has a nearest real"),
            Form::Real(real) => *real,
        }
    }

    /// Whether it is whole, and so large that reals cannot tell it from its neighbours.
    pub(crate) fn outgrows_reals(&self) -> bool {
        match self.0 {
            Form::Small(small) => small.unsigned_abs() >= EXACT_REALS,
            Form::Big(_) => true,
            Form::Real(_) => false,
        }
    }

    /// By size. Where a real takes part, numbers within `tolerance` are equal.
    pub(crate) fn compare(&self, other: &Self, tolerance: f64) -> Ordering {
        // Next to such a large number, a real is either whole or far away.
        let truncated = |it: &Self| it.to_whole().or_else(|| BigInt::from_f64(it.to_real()));
        match (&self.0, &other.0) {
            (Form::Small(a), Form::Small(b)) => a.cmp(b),
            _ if self.outgrows_reals() || other.outgrows_reals() => {
                truncated(self).cmp(&truncated(other))
            }
            _ => sign(self.to_real() - other.to_real(), tolerance),
        }
    }
}

pub fn sign(number: f64, tolerance: f64) -> Ordering {
    if number.abs() <= tolerance {
        Ordering::Equal
    } else {
        number.total_cmp(&0.0)
    }
}

impl From<i64> for Number {
    fn from(small: i64) -> Self {
        Self(Form::Small(small))
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match &self.0 {
            Form::Small(small) => small.hash(hasher),
            Form::Big(big) => big.hash(hasher),
            // Adding 0 turns -0 into the 0 that it equals.
            Form::Real(real) => (real + 0.0).to_bits().hash(hasher),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Form::Small(small) => small.fmt(out),
            Form::Big(big) => big.fmt(out),
            Form::Real(real) => serde_json::Value::from(*real).fmt(out),
        }
    }
}

/// Past 128 bits, for which serde has no number, it is a string of digits.
impl Serialize for Number {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Form::Small(small) => small.serialize(out),
            Form::Big(big) if let Some(wide) = big.to_u128() => wide.serialize(out),
            Form::Big(big) if let Some(wide) = big.to_i128() => wide.serialize(out),
            Form::Big(big) => out.collect_str(big),
            Form::Real(real) => real.serialize(out),
        }
    }
}
