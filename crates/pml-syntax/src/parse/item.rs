//! The top level of a file, and a formula by itself.

use super::declaration::{declaration, declarations, starts_declaration};
use super::expression::{expression, priority};
use super::input::*;
use super::statement::block;
use super::syntax_error::SyntaxError;
use crate::ast::*;
use crate::limits;
use crate::token::{Symbol, word};
use nom::combinator::{cut, opt};
use nom::multi::{many0_count, many1};
use nom::sequence::terminated;
use nom::{Err, Parser};
use pml_source::Diagnostic;

/// After a mistake, parsing starts again at the next process or formula.
pub(crate) fn items(context: &Context) -> Result<Vec<Item>, Vec<Diagnostic>> {
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    let mut input = Input::new(context);
    while input.symbol() != word::TEXT_END && errors.len() < limits::ERRORS {
        if matches!(input.symbol(), word::SEMICOLON | word::ARROW) {
            input = input.skip(1);
            continue;
        }
        match item(input) {
            Ok((rest, item)) => {
                items.push(item);
                input = rest;
            }
            Err(error) => {
                errors.push(describe(error, input));
                input = next_item(input);
            }
        }
    }
    if errors.is_empty() {
        Ok(items)
    } else {
        Err(errors)
    }
}

pub(crate) fn formula(context: &Context) -> Result<Expr, Diagnostic> {
    let input = Input::new(context);
    match formula_body(input) {
        Ok((rest, formula)) if rest.symbol() == word::TEXT_END => Ok(formula),
        Ok((rest, _)) => Err(SyntaxError::expected(rest, "an operator").describe(context)),
        Err(error) => Err(describe(error, input)),
    }
}

fn describe(error: Err<SyntaxError>, input: Input) -> Diagnostic {
    match error {
        Err::Error(error) | Err::Failure(error) => error.describe(input.context),
        Err::Incomplete(_) => unreachable!("no rule asks for more input"),
    }
}

fn next_item(start: Input) -> Input {
    let mut in_header = start.symbol() == word::ACTIVE;
    let mut input = start.skip(1);
    loop {
        match (input.symbol(), input.peek(1).symbol) {
            (word::PROCTYPE, _) if in_header => in_header = false,
            (word::ACTIVE, word::PROCTYPE | word::OPEN_BRACKET)
            | (word::INIT | word::NEVER, word::OPEN_BRACE)
            | (word::PROCTYPE | word::LTL | word::TEXT_END, _) => return input,
            _ => {}
        }
        input = input.skip(1);
    }
}

fn item(start: Input<'_>) -> Parsed<'_, Item> {
    let input = start.skip(1);
    match start.symbol() {
        word::ACTIVE | word::PROCTYPE | word::D_PROCTYPE => process(start, ProcessKind::Proctype),
        word::INIT => process(start, ProcessKind::Init),
        word::NEVER => process(start, ProcessKind::Never),
        word::TRACE => process(start, ProcessKind::Trace),
        word::NOTRACE => process(start, ProcessKind::Notrace),
        word::TYPEDEF => (name, braced(declarations))
            .map(|(name, fields)| Item::Typedef { name, fields })
            .parse(input),
        word::LTL => {
            let (input, (name, formula)) = (opt(name), braced(formula_body)).parse(input)?;
            Ok((
                input,
                Item::Ltl {
                    name,
                    formula,
                    span: input.span_since(start),
                },
            ))
        }
        word::MTYPE if lists_values(input) => mtype(input),
        _ if starts_declaration(start) => declaration.map(Item::Variables).parse(start),
        _ => start.expected("a declaration, a proctype or an `ltl` block"),
    }
}

fn formula_body(mut input: Input<'_>) -> Parsed<'_, Expr> {
    input.in_formula = true;
    let (mut input, formula) =
        terminated(expression, many0_count(token(word::SEMICOLON))).parse(input)?;
    input.in_formula = false;
    Ok((input, formula))
}

/// After `mtype`, tells `mtype:fruit = { ... }` from `mtype:fruit variable`.
fn lists_values(input: Input) -> bool {
    let after_name = if input.symbol() == word::COLON { 2 } else { 0 };
    matches!(
        input.peek(after_name).symbol,
        word::ASSIGN | word::OPEN_BRACE
    )
}

fn mtype(input: Input<'_>) -> Parsed<'_, Item> {
    let gap = token(word::COMMA)
        .or(token(word::LINE_END))
        .or(token(word::SEMICOLON));
    let values = braced(many1(terminated(name, many0_count(gap))));
    let (input, (name, _, values)) = (
        opt(after(word::COLON, name)),
        opt(token(word::ASSIGN)),
        values,
    )
        .parse(input)?;
    Ok((input, Item::Mtype { name, values }))
}

fn process(start: Input<'_>, kind: ProcessKind) -> Parsed<'_, Item> {
    let one = || Expr::new(ExprKind::Number(1), start.peek(0).span);
    let (input, active) = match start.symbol() {
        word::ACTIVE => opt(bracketed(expression))
            .map(|count| Some(count.unwrap_or_else(one)))
            .parse(start.skip(1))?,
        word::INIT => (start, Some(one())),
        _ => (start, None),
    };
    let deterministic = input.symbol() == word::D_PROCTYPE;
    let (input, (name, parameters)) = match kind {
        ProcessKind::Proctype => {
            let keyword: Symbol = if deterministic {
                word::D_PROCTYPE
            } else {
                word::PROCTYPE
            };
            after(keyword, (name.map(Some), parenthesised(declarations))).parse(input)?
        }
        ProcessKind::Never => opt(name)
            .map(|name| (name, Vec::new()))
            .parse(input.skip(1))?,
        _ => (input.skip(1), (None, Vec::new())),
    };
    let (input, (priority, provided)) = (
        priority,
        opt(after(word::PROVIDED, parenthesised(expression))),
    )
        .parse(input)?;
    let header = input.context.sources.in_body(input.span_since(start));
    let (input, body) = cut(block).parse(input)?;
    let closing_brace = input.context.sources.in_body(input.previous().span);
    let process = Process {
        kind,
        name,
        deterministic,
        active,
        parameters,
        priority,
        provided,
        body,
        header,
        closing_brace,
    };
    Ok((input, Item::Process(Box::new(process))))
}
