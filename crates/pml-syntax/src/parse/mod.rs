//! The grammar, as nom parsers over tokens.
//!
//! Each rule is chosen by at most two tokens of lookahead and nothing is parsed twice, so the time
//! is linear. A rule that does not apply gives `Err::Error`; a mistake gives `Err::Failure`,
//! and `recovery` goes on from the statement or item that holds it.

mod declaration;
mod expression;
mod input;
mod item;
mod recovery;
mod statement;
mod syntax_error;

pub(crate) use input::{Context, SideTables};
pub(crate) use item::{formula, items};
