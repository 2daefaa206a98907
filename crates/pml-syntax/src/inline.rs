//! Expands inlines. As in SPIN, arguments are pasted as text, and a body is parsed only where it
//! is called.

use crate::index::{Definition, Index, NameKind};
use crate::lex::one_line;
use crate::limits::{self, Budget};
use crate::mistakes::Mistakes;
use crate::separators::starts_item;
use crate::token::{Class, Gap, Symbol, Symbols, Token, closing, word};
use pml_source::{Diagnostic, Expansion, ExpansionId, ExpansionKind, Sources, Span};
use rustc_hash::FxHashMap;

type Result<T> = std::result::Result<T, Diagnostic>;

type Arguments<'t> = Vec<&'t [Token]>;

#[derive(Clone, Copy)]
struct Inline<'a> {
    name: &'a Token,
    /// Names and commas in turn.
    parameters: &'a [Token],
    /// With its braces.
    body: &'a [Token],
}

/// Removes the definitions, and replaces each call by `word::CALL` and the body in braces. Also
/// gives the names defined.
pub(crate) fn expand_inlines(
    tokens: &[Token],
    sources: &mut Sources,
    symbols: &Symbols,
    mistakes: &mut Mistakes,
    index: Option<&mut Index>,
) -> Result<(Vec<Token>, Vec<Symbol>)> {
    let mut expander = Expander {
        sources,
        symbols,
        mistakes,
        index,
        inlines: FxHashMap::default(),
        calling: Vec::new(),
        budget: Budget::default(),
        output: Vec::with_capacity(2 * tokens.len()),
    };
    let mut rest = tokens;
    while let Some(at) = rest.iter().position(|token| token.symbol == word::INLINE) {
        expander.copy(&rest[..at])?;
        rest = match expander.define(&rest[at..]) {
            Ok(after) => after,
            Err(error) => expander.pass_over_definition(&rest[at..], error)?,
        };
    }
    expander.copy(rest)?;
    Ok((expander.output, expander.inlines.into_keys().collect()))
}

struct Expander<'a> {
    sources: &'a mut Sources,
    symbols: &'a Symbols,
    mistakes: &'a mut Mistakes,
    index: Option<&'a mut Index>,
    inlines: FxHashMap<Symbol, Inline<'a>>,
    calling: Vec<Symbol>,
    budget: Budget,
    output: Vec<Token>,
}

impl<'a> Expander<'a> {
    /// `tokens` starts with `inline`. Gives what follows the definition.
    fn define(&mut self, tokens: &'a [Token]) -> Result<&'a [Token]> {
        let malformed = |at: usize| {
            Diagnostic::error("an inline is defined as `inline name(a, b) { ... }`")
                .at(tokens[at.min(tokens.len() - 1)].span)
                .help("its parameters are plain names, with no types")
        };
        let is =
            |at: usize, symbol: Symbol| tokens.get(at).is_some_and(|token| token.symbol == symbol);
        let name = tokens
            .get(1)
            .filter(|name| name.is_name())
            .ok_or_else(|| malformed(1))?;
        if !is(2, word::OPEN) {
            return Err(malformed(2));
        }
        let mut close = 3;
        while tokens.get(close).is_some_and(Token::is_name) && is(close + 1, word::COMMA) {
            close += 2;
        }
        close += usize::from(tokens.get(close).is_some_and(Token::is_name));
        if !is(close, word::CLOSE) || !is(close + 1, word::OPEN_BRACE) {
            return Err(malformed(close + usize::from(is(close, word::CLOSE))));
        }
        let rest = &tokens[close + 1..];
        let (body, rest) = rest.split_at(closed(rest, word::OPEN_BRACE, word::CLOSE_BRACE)? + 1);
        let inline = Inline {
            name,
            parameters: &tokens[3..close],
            body,
        };
        if let Some(index) = &mut self.index {
            let text = &self.symbols[name.symbol];
            let header = self.sources.join(tokens[0].span, tokens[close].span);
            let signature = one_line(self.sources.excerpt(header));
            let definition = Definition {
                extent: self.sources.join(header, body[body.len() - 1].span),
                ..Definition::new(NameKind::Inline, text, name.span, signature)
            };
            index.define(definition, self.sources);
            index.parameters(text, inline.parameters, body, self.sources);
        }
        match self.inlines.insert(name.symbol, inline) {
            Some(first) => Err(crate::defined_twice(
                &format!("inline `{}`", &self.symbols[name.symbol]),
                name.span,
                first.name.span,
            )),
            None => Ok(rest),
        }
    }

    /// Gives what follows the bad definition that `tokens` starts with.
    fn pass_over_definition(
        &mut self,
        tokens: &'a [Token],
        error: Diagnostic,
    ) -> Result<&'a [Token]> {
        self.mistakes.report_or_give_up(error)?;
        if let Some(name) = tokens.iter().take(3).find(|token| token.is_name()) {
            self.mistakes.leave_unexpanded(name.symbol);
            self.inlines.remove(&name.symbol);
        }
        let ends = |&at: &usize| tokens[at].symbol == word::INLINE || starts_item(&tokens[at..]);
        let limit = (1..tokens.len()).find(ends).unwrap_or(tokens.len());
        let end = (1..limit)
            .find(|&at| tokens[at].symbol == word::OPEN_BRACE)
            // Any other `{` may open only a block of the body.
            .filter(|&open| tokens[open - 1].symbol == word::CLOSE)
            .and_then(|open| {
                Some(open + closing(&tokens[open..limit], word::OPEN_BRACE, word::CLOSE_BRACE)? + 1)
            });
        let (skipped, rest) = tokens.split_at(end.unwrap_or(limit));
        self.mistakes.skip(skipped);
        Ok(rest)
    }

    fn copy(&mut self, mut tokens: &[Token]) -> Result<()> {
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            if token.class == Class::Word
                && rest.first().is_some_and(|next| next.symbol == word::OPEN)
                && let Some(&inline) = self.inlines.get(&token.symbol)
                && !self
                    .output
                    .last()
                    .is_some_and(|last| matches!(last.symbol, word::RUN | word::PROCTYPE))
            {
                if let Some(index) = &mut self.index {
                    index.refer(token.name(), inline.name.name());
                }
                match self.read_call(inline, token, rest) {
                    Ok((arguments, span, after)) => {
                        self.output.push(Token {
                            gap: token.gap,
                            ..Token::marker(word::CALL, span)
                        });
                        self.call(inline, &arguments, span)?;
                        tokens = after;
                        continue;
                    }
                    Err(error) => {
                        self.mistakes.report_or_give_up(error)?;
                        self.mistakes.leave_unexpanded(token.symbol);
                        self.mistakes.skip(inline.body);
                    }
                }
            }
            self.output.push(*token);
        }
        Ok(())
    }

    /// `tokens` starts with the parenthesis after `callee`. Gives the arguments, the span of the call,
    /// and what follows it.
    fn read_call<'t>(
        &self,
        inline: Inline,
        callee: &Token,
        tokens: &'t [Token],
    ) -> Result<(Arguments<'t>, Span, &'t [Token])> {
        let close = closed(tokens, word::OPEN, word::CLOSE)?;
        let span = self.sources.join(callee.span, tokens[close].span);
        let arguments = split_arguments(&tokens[1..close]);
        let name = &self.symbols[inline.name.symbol];
        if self.calling.contains(&inline.name.symbol) {
            return Err(Diagnostic::error(format!("inline `{name}` calls itself"))
                .at(span)
                .help("an inline is pasted in place of its call, so it cannot be recursive; use a loop"));
        }
        if self.calling.len() == limits::EXPANSION_DEPTH {
            return Err(limits::exceeded(
                span,
                "inlines are nested too deeply",
                limits::EXPANSION_DEPTH,
            ));
        }
        let wanted = inline.parameters.len().div_ceil(2);
        if arguments.len() != wanted {
            return Err(crate::wrong_count(
                &format!("inline `{name}`"),
                wanted,
                arguments.len(),
                span,
                inline.name.span,
            ));
        }
        if arguments.iter().any(|argument| argument.is_empty()) {
            return Err(Diagnostic::error("an argument is missing in this call").at(span));
        }
        Ok((arguments, span, &tokens[close + 1..]))
    }

    fn call(&mut self, inline: Inline, arguments: &[&[Token]], span: Span) -> Result<()> {
        let call = self.sources.add_expansion(Expansion {
            kind: ExpansionKind::Inline,
            name: self.symbols.shared(inline.name.symbol),
            used_at: span,
        });
        let body = self.instantiate(inline, arguments, call)?;
        self.calling.push(inline.name.symbol);
        self.copy(&body)?;
        self.calling.pop();
        Ok(())
    }

    fn instantiate(
        &mut self,
        inline: Inline,
        arguments: &[&[Token]],
        call: ExpansionId,
    ) -> Result<Vec<Token>> {
        let names = inline.parameters.iter().step_by(2).map(|name| name.symbol);
        let arguments: FxHashMap<_, _> = names.zip(arguments.iter().copied()).collect();
        let mut body = Vec::with_capacity(inline.body.len());
        let mut carried = FxHashMap::default();
        for token in inline.body {
            let span = self.carry(token.span, call, &mut carried);
            let start = body.len();
            match arguments.get(&token.symbol) {
                Some(argument) => {
                    self.paste_argument(argument, Token { span, ..*token }, &mut body)
                }
                None => body.push(Token { span, ..*token }),
            }
            self.budget.spend(body.len() - start, span)?;
        }
        self.budget.spend(carried.len(), inline.name.span)?;
        Ok(body)
    }

    /// `span` of a body as it lies in one call. The macros used in the body are copied under it.
    fn carry(
        &mut self,
        span: Span,
        call: ExpansionId,
        carried: &mut FxHashMap<ExpansionId, ExpansionId>,
    ) -> Span {
        let expansion = match span.expansion {
            None => call,
            Some(original) if carried.contains_key(&original) => carried[&original],
            Some(original) => {
                let mut copy = self.sources.expansion(original).clone();
                copy.used_at = self.carry(copy.used_at, call, carried);
                let copy = self.sources.add_expansion(copy);
                carried.insert(original, copy);
                copy
            }
        };
        Span {
            expansion: Some(expansion),
            ..span
        }
    }

    /// The argument keeps its own text, and a larger span that holds it shows the parameter.
    fn paste_argument(&mut self, argument: &[Token], parameter: Token, body: &mut Vec<Token>) {
        let name = self.symbols.shared(parameter.symbol);
        let expansion = Expansion {
            kind: ExpansionKind::Parameter,
            name,
            used_at: parameter.span,
        };
        let expansion = Some(self.sources.add_expansion(expansion));
        let whole = argument.iter().fold(argument[0].span, |whole, token| {
            self.sources.join(whole, token.span)
        });
        for (at, token) in argument.iter().enumerate() {
            let written = self
                .sources
                .levels(token.span)
                .find(|level| level.expansion == whole.expansion);
            let gap = if at == 0 {
                parameter.gap
            } else {
                token.gap.min(Gap::Space)
            };
            let span = Span {
                expansion,
                ..written.unwrap_or(whole)
            };
            if let Some(index) = self.index.as_mut().filter(|_| token.is_name()) {
                index.moved(token, span);
            }
            body.push(Token {
                gap,
                span,
                ..*token
            });
        }
    }
}

fn closed(tokens: &[Token], open: Symbol, close: Symbol) -> Result<usize> {
    closing(tokens, open, close).ok_or_else(|| {
        Diagnostic::error(format!("this `{}` is never closed", open.fixed_text()))
            .at(tokens[0].span)
    })
}

fn split_arguments(list: &[Token]) -> Arguments<'_> {
    let mut depth = 0;
    let arguments = list.split(|token| {
        match token.symbol {
            word::OPEN | word::OPEN_BRACKET => depth += 1,
            word::CLOSE | word::CLOSE_BRACKET => depth -= 1,
            _ => {}
        }
        depth == 0 && token.symbol == word::COMMA
    });
    arguments.filter(|_| !list.is_empty()).collect()
}
