//! Formulas as text, with the parentheses that make their grouping plain to a reader.

use crate::Formula::{self, *};

impl Formula {
    /// `text` gives a proposition's text, which has spaces around its binary operators.
    pub fn show(&self, text: &impl Fn(usize) -> String) -> String {
        let prefix = |symbol, a: &Formula| format!("{symbol}{}", a.as_operand(text));
        let infix = |a: &Formula, symbol, b: &Formula| {
            let side = |side: &Formula| match (self, side) {
                (Implies(..) | Equivalent(..), Proposition(_))
                | (And(..), And(..))
                | (Or(..), Or(..)) => side.show(text),
                _ => side.as_operand(text),
            };
            match a {
                // Many read `[] p -> q` as `[] (p -> q)`.
                Next(_) | Always(_) | Eventually(_) => {
                    format!("({}) {symbol} {}", side(a), side(b))
                }
                _ => format!("{} {symbol} {}", side(a), side(b)),
            }
        };
        match self {
            Constant(value) => value.to_string(),
            Proposition(number) => text(*number),
            Not(a) => prefix("!", a),
            Next(a) => prefix("X ", a),
            Always(a) => prefix("[] ", a),
            Eventually(a) => prefix("<> ", a),
            And(a, b) => infix(a, "&&", b),
            Or(a, b) => infix(a, "||", b),
            Implies(a, b) => infix(a, "->", b),
            Equivalent(a, b) => infix(a, "<->", b),
            Until(a, b) => infix(a, "U", b),
            WeakUntil(a, b) => infix(a, "W", b),
            Release(a, b) => infix(a, "V", b),
        }
    }

    fn as_operand(&self, text: &impl Fn(usize) -> String) -> String {
        let shown = self.show(text);
        match self {
            Constant(_) | Not(_) | Next(_) | Always(_) | Eventually(_) => shown,
            Proposition(_) if !shown.contains(' ') => shown,
            _ => format!("({shown})"),
        }
    }
}
