//! Line ends that separate statements.
//!
//! Within braces and outside parentheses, SPIN reads a line end after a token that could finish a
//! statement as `;`. We do too, unless the next line cannot be a statement.

use crate::operator::BinaryOp;
use crate::token::{Class, Gap, Token, word};
use pml_source::Span;

/// Also moves each `ltl` block to the end, as SPIN does: it may stand anywhere, even in a body.
pub(crate) fn insert_line_ends(mut tokens: &[Token]) -> Vec<Token> {
    let mut output: Vec<Token> = Vec::with_capacity(tokens.len() + tokens.len() / 8);
    let mut formulas = Vec::new();
    let (mut braces, mut brackets) = (0usize, 0usize);
    while let [token, rest @ ..] = tokens {
        if let Some(length) = formula_length(tokens) {
            formulas.extend_from_slice(&tokens[..length]);
            tokens = &tokens[length..];
            continue;
        }
        // An unclosed bracket must not change how the text after its process or statement is read.
        if starts_item(tokens) {
            (braces, brackets) = (0, 0);
        }
        tokens = rest;
        if token.gap >= Gap::Break
            && braces > 0
            && brackets == 0
            && !continues(token)
            && let [.., before, last] = &output[..]
            && may_finish(last)
            && before.symbol != word::RUN
        {
            output.push(Token::marker(
                word::LINE_END,
                Span {
                    start: last.span.end,
                    ..last.span
                },
            ));
        }
        match token.symbol {
            word::OPEN | word::OPEN_BRACKET => brackets += 1,
            word::CLOSE | word::CLOSE_BRACKET => brackets = brackets.saturating_sub(1),
            word::SEMICOLON | word::OPTION | word::FI | word::OD => brackets = 0,
            word::OPEN_BRACE => braces += 1,
            word::CLOSE_BRACE => (braces, brackets) = (braces.saturating_sub(1), 0),
            _ => {}
        }
        output.push(*token);
    }
    output.append(&mut formulas);
    output
}

/// Whether `tokens` starts with a process, a claim or a formula.
pub(crate) fn starts_behaviour(tokens: &[Token]) -> bool {
    use word::*;
    let symbol = |at: usize| tokens.get(at).map_or(TEXT_END, |token| token.symbol);
    let is_named = || tokens.get(1).is_some_and(Token::is_name);
    // A keyword that is misused as a variable starts nothing.
    match (symbol(0), symbol(1)) {
        (PROCTYPE | D_PROCTYPE, _)
        | (ACTIVE, PROCTYPE | D_PROCTYPE | TEXT_END)
        | (INIT | NEVER | TRACE | NOTRACE | LTL, OPEN_BRACE)
        | (INIT, PRIORITY | OPEN) => true,
        (ACTIVE, OPEN_BRACKET) => (2..16).any(|at| matches!(symbol(at), PROCTYPE | D_PROCTYPE)),
        (ACTIVE | NEVER | LTL, _) => is_named(),
        _ => false,
    }
}

/// Whether `tokens` starts with what cannot stand in a body.
pub(crate) fn starts_item(tokens: &[Token]) -> bool {
    let symbol = |at: usize| tokens.get(at).map(|token| token.symbol);
    match symbol(0) {
        Some(word::TYPEDEF) => true,
        // `mtype:fruit = { ... }`, but not `mtype:fruit variable`.
        Some(word::MTYPE) => {
            let after_name = if symbol(1) == Some(word::COLON) { 3 } else { 1 };
            matches!(symbol(after_name), Some(word::ASSIGN | word::OPEN_BRACE))
        }
        _ => starts_behaviour(tokens),
    }
}

/// Of the `ltl` block that `tokens` starts with, if it does.
fn formula_length(tokens: &[Token]) -> Option<usize> {
    let [ltl, rest @ ..] = tokens else {
        return None;
    };
    if ltl.symbol != word::LTL {
        return None;
    }
    let marks = rest
        .iter()
        .enumerate()
        .take_while(|(_, token)| token.symbol != word::LTL);
    let mut braces =
        marks.filter(|(_, token)| matches!(token.symbol, word::OPEN_BRACE | word::CLOSE_BRACE));
    let [(open, _), (close, last)] = [braces.next()?, braces.next()?];
    (open <= 1 && last.symbol == word::CLOSE_BRACE).then_some(close + 2)
}

fn may_finish(token: &Token) -> bool {
    use word::*;
    token.is_name()
        || matches!(token.class, Class::Number | Class::Character)
        || matches!(
            token.symbol,
            CLOSE | CLOSE_BRACKET | CLOSE_BRACE | INCREMENT | DECREMENT
        )
        || matches!(
            token.symbol,
            OD | FI | ELSE | BREAK | SKIP | TRUE | FALSE | TIMEOUT | NP
        )
}

/// No statement starts with it. A `-` may be a negation.
fn continues(token: &Token) -> bool {
    use word::*;
    matches!(token.symbol, UNLESS | OF | COMMA | CLOSE_BRACE | PRIORITY)
        || matches!(token.symbol, ASSIGN | QUERY | QUERY_QUERY | DOT)
        || BinaryOp::spelt(token.symbol).is_some_and(|operator| operator != BinaryOp::Subtract)
}
