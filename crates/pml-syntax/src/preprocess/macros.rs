//! What a `#define` says.

use super::Result;
use super::directive::macro_name;
use crate::token::{Class, Gap, Symbol, Token, word};
use pml_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

pub(super) struct Macro {
    pub name: Symbol,
    pub span: Span,
    /// The position of each. None if the macro takes no parentheses.
    pub parameters: Option<FxHashMap<Symbol, usize>>,
    /// The last parameter takes all remaining arguments.
    pub variadic: bool,
    pub body: Vec<Token>,
}

impl Macro {
    /// `line` is what follows `#define`.
    pub fn parse(span: Span, line: &[Token]) -> Result<Self> {
        let name = macro_name(span, line)?;
        let mut defined = Self {
            name,
            span: line[0].span,
            parameters: None,
            variadic: false,
            body: Vec::new(),
        };
        let body = match &line[1..] {
            [open, rest @ ..] if open.symbol == word::OPEN && open.gap == Gap::None => {
                let close = rest.iter().position(|token| token.symbol == word::CLOSE);
                let close = close
                    .ok_or_else(|| Diagnostic::error("this `(` is never closed").at(open.span))?;
                defined.parse_parameters(open.span, &rest[..close])?;
                &rest[close + 1..]
            }
            body => body,
        };
        if let Some(edge) = [body.first(), body.last()]
            .into_iter()
            .flatten()
            .find(|edge| edge.symbol == word::PASTE)
        {
            return Err(Diagnostic::error("`##` needs something on each side").at(edge.span));
        }
        defined.body = body
            .iter()
            .map(|&token| Token {
                gap: token.gap.min(Gap::Space),
                ..token
            })
            .collect();
        Ok(defined)
    }

    fn parse_parameters(&mut self, open: Span, list: &[Token]) -> Result<()> {
        let parameters = self.parameters.insert(FxHashMap::default());
        for parameter in list
            .split(|token| token.symbol == word::COMMA)
            .filter(|_| !list.is_empty())
        {
            let span = parameter.first().map_or(open, |token| token.span);
            let (name, variadic) = match parameter {
                [name] if name.class == Class::Word => (Some(name.symbol), false),
                [dots] if dots.symbol == word::ELLIPSIS => (Some(word::VA_ARGS), true),
                [name, dots] if name.class == Class::Word && dots.symbol == word::ELLIPSIS => {
                    (Some(name.symbol), true)
                }
                _ => (None, false),
            };
            let position = parameters.len();
            if self.variadic || name.is_none_or(|name| parameters.insert(name, position).is_some())
            {
                return Err(
                    Diagnostic::error("a macro's parameters must be distinct names")
                        .at(span)
                        .help("if the parenthesis starts the macro's value, put a space before it"),
                );
            }
            self.variadic = variadic;
        }
        Ok(())
    }

    pub fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.get(&token.symbol).copied()
    }

    pub fn has_same_body(&self, other: &Self) -> bool {
        let symbol = |token: &Token| token.symbol;
        self.body
            .iter()
            .map(symbol)
            .eq(other.body.iter().map(symbol))
    }
}
