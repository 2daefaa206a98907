//! Data expressions: their values, and the constraints of `with`.

mod constraints;
mod exact;
mod expression;
mod linear;
mod number;
mod value;

pub use constraints::{Satisfied, satisfy};
pub use expression::{Expression, Operator, Undefined, negate};
pub use number::Number;
pub use value::Value;

/// A variable of the equations, numbered by name, or one that is local to a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(pub u32);

/// A set of the equations' variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variables(u128);

impl Variable {
    /// Local variables are numbered from here.
    pub const MAX_NAMED: u32 = u128::BITS;

    pub fn is_local(self) -> bool {
        self.0 >= Self::MAX_NAMED
    }
}

impl Variables {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, variable: Variable) -> bool {
        !variable.is_local() && self.0 >> variable.0 & 1 == 1
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Variable> {
        let remainders =
            std::iter::successors(Some(self.0), |bits| Some(bits & bits.checked_sub(1)?));
        (remainders.take_while(|&bits| bits != 0)).map(|bits| Variable(bits.trailing_zeros()))
    }
}

impl FromIterator<Variable> for Variables {
    fn from_iter<I: IntoIterator<Item = Variable>>(variables: I) -> Self {
        let named = variables.into_iter().filter(|each| !each.is_local());
        Self(named.fold(0, |bits, each| bits | 1 << each.0))
    }
}
