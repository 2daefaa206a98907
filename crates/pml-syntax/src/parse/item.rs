//! The top level of a file, and a formula by itself.

use super::declaration::{declaration, declarations, starts_declaration};
use super::expression::{expression, priority};
use super::input::*;
use super::recovery::{Brackets, find_body, pass_over, skip_item, skip_rest_of_body};
use super::statement::block;
use super::syntax_error::SyntaxError;
use crate::ast::*;
use crate::limits;
use crate::separators::starts_item;
use crate::token::{Gap, Symbol, word};
use nom::Parser;
use nom::combinator::{cut, opt};
use nom::multi::{many0_count, many1};
use nom::sequence::terminated;
use pml_source::Diagnostic;

/// Those that can be read. The errors of the others go to the context's `mistakes`.
pub(crate) fn items(context: &Context) -> Vec<Item> {
    let (mut items, mut input, mut failures) = (Vec::new(), Input::new(context), 0);
    // Where the last item starts, if it is a declaration that nothing has ended yet.
    let mut declaration = None;
    while input.symbol() != word::TEXT_END {
        if matches!(input.symbol(), word::SEMICOLON | word::ARROW) {
            (input, declaration) = (input.skip(1), None);
            continue;
        }
        context.brackets.set(Brackets::Paired);
        match item(input) {
            Ok((rest, item)) => {
                let goes_on = matches!(item, Item::Variables(_)) && rest.peek(0).gap < Gap::Break;
                declaration = goes_on.then_some(input);
                items.push(item);
                input = rest;
            }
            Err(error) => {
                // `struct T {` opens as a declaration does.
                let start = declaration.take().inspect(|_| drop(items.pop()));
                input = skip_item(start.unwrap_or(input), input, error);
                failures += 1;
                if failures == limits::ERRORS_SOUGHT {
                    context.mistakes.borrow_mut().text_is_unknown = true;
                    break;
                }
            }
        }
    }
    items
}

pub(crate) fn formula(context: &Context) -> Result<Expr, Diagnostic> {
    let input = Input::new(context);
    match formula_body(input) {
        Ok((rest, formula)) if rest.symbol() == word::TEXT_END => Ok(formula),
        Ok((rest, _)) => Err(SyntaxError::expected(rest, "an operator").describe(context)),
        Err(error) => Err(SyntaxError::of(error).describe(context)),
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
        word::TYPEDEF => {
            let (input, (name, fields)) = (name, braced(declarations)).parse(input)?;
            let span = input.span_since(start);
            Ok((input, Item::Typedef { name, fields, span }))
        }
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
        word::MTYPE if starts_item(start.rest()) => mtype(input),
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
    let (input, mut process) = header(start, kind).or_else(|error| {
        let found = find_body(start).map(|(name, body)| (opt(self::name).parse(name), body));
        match found {
            Some((Ok((_, name)), body)) if kind != ProcessKind::Proctype || name.is_some() => {
                pass_over(start, body, error);
                let is_named = matches!(kind, ProcessKind::Proctype | ProcessKind::Never);
                Ok((
                    body,
                    bare_process(start, body, kind, name.filter(|_| is_named)),
                ))
            }
            _ => Err(error),
        }
    })?;
    let (input, body) = cut(block).parse(input)?;
    process.body = body;
    process.closing_brace = input.context.sources.in_body(input.previous().span);
    let input = skip_rest_of_body(input, process.closing_brace);
    process.is_misnested = input.context.brackets.get() == Brackets::Unpaired;
    Ok((input, Item::Process(Box::new(process))))
}

/// With nothing but its name. Its header lies between `start` and `end`.
fn bare_process(start: Input, end: Input, kind: ProcessKind, name: Option<Name>) -> Process {
    let header = end.context.sources.in_body(end.span_since(start));
    Process {
        kind,
        name,
        deterministic: false,
        active: None,
        parameters: Vec::new(),
        priority: None,
        provided: None,
        body: Vec::new(),
        header,
        closing_brace: header,
        is_misnested: false,
    }
}

/// Up to the brace that opens the body.
fn header(start: Input<'_>, kind: ProcessKind) -> Parsed<'_, Process> {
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
    token(word::OPEN_BRACE)(input)?;
    let process = Process {
        deterministic,
        active,
        parameters,
        priority,
        provided,
        ..bare_process(start, input, kind, name)
    };
    Ok((input, process))
}
