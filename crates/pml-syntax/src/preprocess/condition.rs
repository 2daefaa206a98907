//! The arithmetic of `#if`, which is C's: 64 bits, octal and hexadecimal, and `? :`.

use super::directive::macro_name;
use super::{Preprocessor, Result};
use crate::lex::unescape;
use crate::limits;
use crate::operator::{BinaryOp, UnaryOp};
use crate::token::{Class, Symbol, Symbols, Token, word};
use pml_source::{Diagnostic, Span};

impl Preprocessor {
    pub(super) fn condition(&mut self, directive: Span, tokens: &[Token]) -> Result<bool> {
        // The operand of `defined` must not be expanded.
        let mut tokens = tokens.to_vec();
        for at in 1..tokens.len() {
            let parenthesised = at > 1 && tokens[at - 1].symbol == word::OPEN;
            tokens[at].spent = tokens[at - 1 - usize::from(parenthesised)].symbol == word::DEFINED;
        }
        let expanded = self.expand_in_directive(&tokens)?;
        let mut evaluator = Evaluator {
            preprocessor: self,
            rest: &expanded,
            directive,
            depth: 0,
        };
        let value = evaluator.choice()?;
        if !evaluator.rest.is_empty() {
            return Err(evaluator.expected("an operator"));
        }
        let value = value
            .ok_or_else(|| Diagnostic::error("this condition divides by zero").at(directive))?;
        Ok(value != 0)
    }
}

/// A value is None after a division by zero, which is no error in a branch that is not taken.
type Value = Option<i64>;

struct Evaluator<'a> {
    preprocessor: &'a mut Preprocessor,
    rest: &'a [Token],
    directive: Span,
    depth: usize,
}

impl Evaluator<'_> {
    fn choice(&mut self) -> Result<Value> {
        let condition = self.binary(0)?;
        if !self.take(word::QUERY) {
            return Ok(condition);
        }
        let then = self.nested(Self::choice)?;
        self.expect(word::COLON)?;
        let otherwise = self.nested(Self::choice)?;
        Ok(condition.and_then(|condition| if condition != 0 { then } else { otherwise }))
    }

    fn binary(&mut self, weakest: u8) -> Result<Value> {
        let mut left = self.nested(Self::operand)?;
        while let Some(operator) = self
            .rest
            .first()
            .and_then(|token| BinaryOp::spelt(token.symbol))
            && operator.precedence() >= weakest
        {
            self.rest = &self.rest[1..];
            let right = self.binary(operator.precedence() + 1)?;
            left = left.and_then(|left| match operator {
                BinaryOp::And if left == 0 => Some(0),
                BinaryOp::Or if left != 0 => Some(1),
                _ => operator.on_constants(left, right?),
            });
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Value> {
        let [token, rest @ ..] = self.rest else {
            return Err(self.expected("a value"));
        };
        let start = std::mem::replace(&mut self.rest, rest);
        if let Some(operator) = UnaryOp::spelt(token.symbol) {
            return Ok(self
                .nested(Self::operand)?
                .map(|value| operator.on_constant(value)));
        }
        match token.symbol {
            word::PLUS => self.nested(Self::operand),
            word::BANG_BANG => Ok(self.nested(Self::operand)?.map(|value| (value != 0).into())),
            word::OPEN => {
                let value = self.choice()?;
                self.expect(word::CLOSE).map(|()| value)
            }
            word::DEFINED => {
                let parenthesised = self.take(word::OPEN);
                let name = macro_name(self.directive, self.rest)?;
                self.rest = &self.rest[1..];
                if parenthesised {
                    self.expect(word::CLOSE)?;
                }
                Ok(Some(self.preprocessor.look_up(name).is_some().into()))
            }
            _ => literal(token, &self.preprocessor.symbols)
                .map(Some)
                .ok_or_else(|| {
                    self.rest = start;
                    self.expected("a value")
                }),
        }
    }

    fn nested(&mut self, part: fn(&mut Self) -> Result<Value>) -> Result<Value> {
        if self.depth == limits::NESTING {
            return Err(limits::exceeded(
                self.directive,
                "this condition is nested too deeply",
                limits::NESTING,
            ));
        }
        self.depth += 1;
        let value = part(self);
        self.depth -= 1;
        value
    }

    fn take(&mut self, symbol: Symbol) -> bool {
        let found = self
            .rest
            .first()
            .is_some_and(|token| token.symbol == symbol);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn expect(&mut self, symbol: Symbol) -> Result<()> {
        if self.take(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{}`", symbol.fixed_text())))
        }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let span = self.rest.first().map_or(self.directive, |token| token.span);
        Diagnostic::error(format!("expected {what} in this condition")).at(span)
    }
}

fn literal(token: &Token, symbols: &Symbols) -> Option<i64> {
    let text = &symbols[token.symbol];
    match token.class {
        // A name that is no macro counts as 0.
        Class::Word => Some(0),
        Class::Character => unescape(&text[1..]).chars().next().map(|c| c as i64),
        Class::Number => {
            let text = text.to_ascii_lowercase();
            let digits = text.trim_end_matches(['u', 'l']);
            let (digits, radix) = match digits.strip_prefix("0x") {
                Some(digits) => (digits, 16),
                None => (digits, if digits.starts_with('0') { 8 } else { 10 }),
            };
            u64::from_str_radix(digits, radix)
                .ok()
                .map(|value| value as i64)
        }
        _ => None,
    }
}
