//! Arithmetic, defined once for folding and interpreting.

/// Operators on wrapping 32-bit integers. Comparisons give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// The divisor must not be 0, here and in `Remainder`.
    Divide,
    Remainder,
    /// Counts are taken modulo 32.
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Unsigned `>=`: whether an index is outside an array of that length.
    Outside,
}

impl Operator {
    /// None for a division by zero.
    #[inline(always)]
    pub fn apply(self, left: i32, right: i32) -> Option<i32> {
        Some(match self {
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide | Operator::Remainder if right == 0 => return None,
            Operator::Divide => left.wrapping_div(right),
            Operator::Remainder => left.wrapping_rem(right),
            Operator::ShiftLeft => left.wrapping_shl(right as u32),
            Operator::ShiftRight => left.wrapping_shr(right as u32),
            Operator::And => left & right,
            Operator::Or => left | right,
            Operator::Xor => left ^ right,
            Operator::Equal => (left == right).into(),
            Operator::NotEqual => (left != right).into(),
            Operator::Less => (left < right).into(),
            Operator::LessOrEqual => (left <= right).into(),
            Operator::Greater => (left > right).into(),
            Operator::GreaterOrEqual => (left >= right).into(),
            Operator::Outside => (left as u32 >= right as u32).into(),
        })
    }
}
