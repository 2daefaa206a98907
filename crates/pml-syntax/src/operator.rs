//! C's operators: their spelling, their precedence and their value on constants.

use crate::token::{Symbol, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelQuery {
    Len,
    Empty,
    NotEmpty,
    Full,
    NotFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

macro_rules! spellings {
    ($operator:ident: $($variant:ident $word:ident)*) => {
        impl $operator {
            pub(crate) fn spelt(symbol: Symbol) -> Option<Self> {
                match symbol {
                    $(word::$word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => word::$word.fixed_text(),)*
                }
            }
        }
    };
}

spellings!(ChannelQuery: Len LEN Empty EMPTY NotEmpty NEMPTY Full FULL NotFull NFULL);
spellings!(UnaryOp: Negate MINUS Not BANG Complement TILDE);
spellings!(BinaryOp: Add PLUS Subtract MINUS Multiply STAR Divide SLASH Remainder PERCENT
    ShiftLeft SHIFT_LEFT ShiftRight SHIFT_RIGHT BitAnd AMPERSAND BitOr BAR BitXor CARET
    Equal EQUAL NotEqual NOT_EQUAL Less LESS LessOrEqual LESS_EQUAL Greater GREATER
    GreaterOrEqual GREATER_EQUAL And AND Or OR);

/// The precedences of a formula's own operators, which lie among C's.
pub(crate) const IMPLICATION_PRECEDENCE: u8 = 1;
pub(crate) const UNTIL_PRECEDENCE: u8 = 4;

impl UnaryOp {
    pub fn on_constant(self, operand: i64) -> i64 {
        match self {
            Self::Negate => operand.wrapping_neg(),
            Self::Not => (operand == 0).into(),
            Self::Complement => !operand,
        }
    }
}

impl BinaryOp {
    pub fn compares(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual
        )
    }

    /// Higher binds tighter. All of them group to the left.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 2,
            Self::And => 3,
            Self::BitOr => 5,
            Self::BitXor => 6,
            Self::BitAnd => 7,
            Self::Equal | Self::NotEqual => 8,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => 9,
            Self::ShiftLeft | Self::ShiftRight => 10,
            Self::Add | Self::Subtract => 11,
            Self::Multiply | Self::Divide | Self::Remainder => 12,
        }
    }

    /// None for a division by zero.
    pub fn on_constants(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Self::Divide | Self::Remainder if b == 0 => return None,
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.wrapping_shr(b as u32),
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::GreaterOrEqual => (a >= b).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::Or => (a != 0 || b != 0).into(),
        })
    }
}
