//! Line ends that separate statements.
//!
//! Within braces and outside parentheses, SPIN reads a line end after a token that could finish a
//! statement as `;`.

use crate::token::{Class, Gap, Token, word};
use pml_source::Span;

pub(crate) fn insert_line_ends(tokens: &[Token]) -> Vec<Token> {
    let mut output: Vec<Token> = Vec::with_capacity(tokens.len() + tokens.len() / 8);
    let (mut braces, mut brackets, mut in_formula) = (0usize, 0usize, false);
    for token in tokens {
        if token.gap >= Gap::LineInComment
            && braces > 0
            && brackets == 0
            && !in_formula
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
            word::LTL => in_formula = true,
            word::OPEN | word::OPEN_BRACKET => brackets += 1,
            word::CLOSE | word::CLOSE_BRACKET => brackets = brackets.saturating_sub(1),
            word::OPEN_BRACE => braces += 1,
            word::CLOSE_BRACE => {
                (braces, brackets, in_formula) = (braces.saturating_sub(1), 0, false)
            }
            _ => {}
        }
        output.push(*token);
    }
    output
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

fn continues(token: &Token) -> bool {
    matches!(
        token.symbol,
        word::UNLESS | word::OF | word::COMMA | word::CLOSE_BRACE | word::PRIORITY
    )
}
