//! Replacing one use of a macro by its body.

use super::macros::Macro;
use super::{Pending, Preprocessor, Result};
use crate::lex::Scanner;
use crate::limits;
use crate::token::{Class, Gap, Token, word};
use pml_source::{Diagnostic, Expansion, ExpansionId, ExpansionKind, Span};

struct Argument {
    written: Vec<Token>,
    expanded: Option<Vec<Token>>,
}

impl Preprocessor {
    /// If `name` starts a use of a macro, reads the rest of it and pushes back its replacement.
    pub(super) fn expand_macro(&mut self, name: Token) -> Result<bool> {
        let Some((replacement, _)) = self.replacement(name)? else {
            return Ok(false);
        };
        self.expanding.insert(name.symbol);
        self.pending.push(Pending::EndOfMacro(name.symbol));
        self.push_back(&replacement);
        Ok(true)
    }

    /// The body with its arguments in place, and the span of the whole use.
    pub(super) fn replacement(&mut self, name: Token) -> Result<Option<(Vec<Token>, Span)>> {
        let Some(definition) = self.look_up(name.symbol) else {
            return Ok(None);
        };
        let (mut arguments, mut used_at) = (Vec::new(), name.span);
        if definition.parameters.is_some() {
            let next = self.next_token()?;
            let Some(open) = next.filter(|next| next.symbol == word::OPEN) else {
                self.push_back(next.as_slice());
                return Ok(None);
            };
            let mut read = vec![open];
            (arguments, used_at) = match self.arguments(&definition, name.span, &mut read) {
                Ok(found) => found,
                Err(error) if self.budget.is_spent() => return Err(error),
                Err(error) => {
                    self.mistakes.get_mut().report_or_give_up(error)?;
                    self.mistakes.get_mut().leave_unexpanded(name.symbol);
                    self.push_back(&read);
                    return Ok(None);
                }
            };
        }
        self.index_use(&name);
        if self.expanding.len() + self.argument_depth >= limits::EXPANSION_DEPTH {
            return Err(limits::exceeded(
                name.span,
                "macros are nested too deeply",
                limits::EXPANSION_DEPTH,
            ));
        }
        let expansion = Expansion {
            kind: ExpansionKind::Macro,
            name: self.symbols.shared(name.symbol),
            used_at,
        };
        let expansion = self.sources.add_expansion(expansion);
        let mut replacement = self.substitute(&definition, &mut arguments, expansion)?;
        if let Some(first) = replacement.first_mut() {
            first.gap = Gap::None;
        }
        Ok(Some((replacement, used_at)))
    }

    /// Reads up to the closing parenthesis. Also gives the span of the whole use. `read` gains
    /// each token.
    fn arguments(
        &mut self,
        definition: &Macro,
        name: Span,
        read: &mut Vec<Token>,
    ) -> Result<(Vec<Argument>, Span)> {
        let wanted = definition
            .parameters
            .as_ref()
            .map_or(0, |parameters| parameters.len());
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let close = loop {
            let Some(token) = self.next_token()? else {
                return Err(
                    Diagnostic::error("the arguments of this macro are never closed").at(name),
                );
            };
            self.budget.spend(1, name)?;
            read.push(token);
            match token.symbol {
                word::CLOSE if depth == 0 => break token.span,
                word::COMMA
                    if depth == 0 && !(definition.variadic && arguments.len() + 1 == wanted) =>
                {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                word::OPEN => depth += 1,
                word::CLOSE => depth -= 1,
                _ => {}
            }
            current.push(Token {
                gap: token.gap.min(Gap::Space),
                ..token
            });
        };
        if wanted > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if definition.variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        let span = self.sources.join(name, close);
        if arguments.len() != wanted {
            let what = format!("macro `{}`", &self.symbols[definition.name]);
            return Err(crate::wrong_count(
                &what,
                wanted,
                arguments.len(),
                span,
                definition.span,
            ));
        }
        Ok((
            arguments
                .into_iter()
                .map(|written| Argument {
                    written,
                    expanded: None,
                })
                .collect(),
            span,
        ))
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &mut [Argument],
        expansion: ExpansionId,
    ) -> Result<Vec<Token>> {
        let body = &definition.body;
        let mut output: Vec<Token> = Vec::with_capacity(body.len());
        // Where the left operand of a `##` would start in `output`.
        let mut operand = 0;
        let mut at = 0;
        while at < body.len() {
            let pasted = body[at].symbol == word::PASTE && at + 1 < body.len();
            at += usize::from(pasted);
            let mut token = body[at];
            token.span.expansion = Some(expansion);
            at += 1;
            let start = output.len();
            let next = body.get(at);
            if token.symbol == word::HASH
                && let Some(index) = next.and_then(|next| definition.parameter(next))
            {
                output.push(self.stringify(&arguments[index].written, token)?);
                at += 1;
            } else if let Some(index) = definition.parameter(&token) {
                let as_written = pasted || next.is_some_and(|next| next.symbol == word::PASTE);
                output.extend_from_slice(self.argument_tokens(&mut arguments[index], as_written)?);
                // In `, ## __VA_ARGS__` nothing is pasted, and the comma goes if nothing follows it.
                let takes_rest = definition.variadic && index + 1 == arguments.len();
                if pasted
                    && takes_rest
                    && start > operand
                    && output[start - 1].symbol == word::COMMA
                {
                    output.truncate(output.len() - usize::from(output.len() == start));
                    continue;
                }
            } else {
                output.push(token);
            }
            self.budget.spend(output.len() - start + 1, token.span)?;
            if let Some(first) = output.get_mut(start) {
                first.gap = token.gap;
            }
            if !pasted {
                operand = start;
            } else if operand < start && start < output.len() {
                let right = output.remove(start);
                output[start - 1] = self.paste(output[start - 1], right, token.span)?;
            }
        }
        Ok(output)
    }

    fn argument_tokens<'a>(
        &mut self,
        argument: &'a mut Argument,
        as_written: bool,
    ) -> Result<&'a [Token]> {
        if as_written {
            return Ok(&argument.written);
        }
        if argument.expanded.is_none() {
            self.argument_depth += 1;
            let expanded = self.expand_alone(&argument.written);
            self.argument_depth -= 1;
            argument.expanded = Some(expanded?);
        }
        Ok(argument.expanded.as_deref().unwrap_or_default())
    }

    fn stringify(&mut self, tokens: &[Token], hash: Token) -> Result<Token> {
        let mut text = String::from('"');
        for token in tokens {
            if token.gap != Gap::None && text.len() > 1 {
                text.push(' ');
            }
            let spelling = &self.symbols[token.symbol];
            self.budget.spend(spelling.len(), hash.span)?;
            text.push_str(&spelling.replace('\\', "\\\\").replace('"', "\\\""));
        }
        text.push('"');
        Ok(Token {
            symbol: self.symbols.intern(&text),
            class: Class::String,
            ..hash
        })
    }

    fn paste(&mut self, left: Token, right: Token, operand: Span) -> Result<Token> {
        let text = [&self.symbols[left.symbol], &self.symbols[right.symbol]].concat();
        self.budget.spend(text.len(), operand)?;
        match Scanner::new(&text).next() {
            Some((class, _, range)) if range.len() == text.len() => {
                let span = self.sources.join(left.span, operand);
                Ok(Token {
                    symbol: self.symbols.intern(&text),
                    class,
                    gap: left.gap,
                    spent: false,
                    span,
                })
            }
            _ => Err(
                Diagnostic::error(format!("`##` gives `{text}`, which is not one token"))
                    .at(operand),
            ),
        }
    }

    /// The value of `__LINE__` or `__FILE__`.
    pub(super) fn position_macro(&mut self, token: Token) -> Token {
        let place = self.sources.place(self.sources.in_body(token.span));
        let (class, text) = match token.symbol {
            word::LINE => (Class::Number, place.line.to_string()),
            _ => (Class::String, format!("{:?}", place.file)),
        };
        Token {
            symbol: self.symbols.intern(&text),
            class,
            ..token
        }
    }
}
