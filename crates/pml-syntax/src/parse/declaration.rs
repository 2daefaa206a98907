//! Declarations of variables, parameters and fields.

use super::expression::{expression, literal};
use super::input::*;
use crate::ast::{Declaration, Declarator, Initialiser, TypeName};
use crate::token::{Symbol, word};
use nom::Parser;
use nom::combinator::{cut, opt};
use nom::sequence::terminated;

pub(super) fn is_type(symbol: Symbol) -> bool {
    use word::*;
    matches!(
        symbol,
        BIT | BOOL | BYTE | PID | SHORT | INT | UNSIGNED | MTYPE | CHAN
    )
}

fn is_visibility(symbol: Symbol) -> bool {
    matches!(symbol, word::HIDDEN | word::SHOW | word::LOCAL)
}

/// Two names in a row can only be a typedef's and a variable's.
pub(super) fn starts_declaration(input: Input) -> bool {
    is_type(input.symbol())
        || is_visibility(input.symbol())
        || (input.peek(0).is_name() && input.peek(1).is_name())
}

pub(super) fn declaration(input: Input<'_>) -> Parsed<'_, Declaration> {
    let hidden = input.symbol() == word::HIDDEN;
    let input = input.skip(is_visibility(input.symbol()).into());
    let (input, (ty, variables)) = cut((type_name, list(declarator))).parse(input)?;
    Ok((
        input,
        Declaration {
            hidden,
            ty,
            variables,
        },
    ))
}

/// Declarations with `;` or line ends between them, up to a closing bracket.
pub(super) fn declarations(mut input: Input<'_>) -> Parsed<'_, Vec<Declaration>> {
    let mut all = Vec::new();
    loop {
        input = match input.symbol() {
            word::SEMICOLON | word::LINE_END => input.skip(1),
            word::CLOSE | word::CLOSE_BRACE => return Ok((input, all)),
            _ if !all.is_empty() && !starts_declaration(input) => return Ok((input, all)),
            _ => declaration.map(|one| all.push(one)).parse(input)?.0,
        };
    }
}

fn type_name(input: Input<'_>) -> Parsed<'_, TypeName> {
    if !is_type(input.symbol()) && !input.peek(0).is_name() {
        return input.expected("a type");
    }
    let (input, ty) = any_word(input)?;
    let (input, subtype) = match ty.symbol {
        word::MTYPE => opt(after(word::COLON, name)).parse(input)?,
        _ => (input, None),
    };
    Ok((input, TypeName { name: ty, subtype }))
}

fn declarator(start: Input<'_>) -> Parsed<'_, Declarator> {
    let width = after(word::COLON, parenthesised(expression).or(literal));
    let parts = (
        name,
        opt(bracketed(expression)),
        opt(width),
        opt(after(word::ASSIGN, initialiser)),
    );
    let (input, (name, length, width, initialiser)) = cut(parts).parse(start)?;
    Ok((
        input,
        Declarator {
            name,
            length,
            width,
            initialiser,
            span: input.span_of_all_since(start),
        },
    ))
}

fn initialiser(input: Input<'_>) -> Parsed<'_, Initialiser> {
    match input.symbol() {
        word::OPEN_BRACE => braced(terminated(list(expression), opt(token(word::SEMICOLON))))
            .map(Initialiser::List)
            .parse(input),
        word::OPEN_BRACKET => {
            let fields = braced(terminated(list(type_name), opt(token(word::SEMICOLON))));
            let (input, (capacity, fields)) =
                (bracketed(expression), after(word::OF, fields)).parse(input)?;
            Ok((input, Initialiser::Channel { capacity, fields }))
        }
        _ => expression.map(Initialiser::Value).parse(input),
    }
}
