//! Statements and sequences of them.

use super::declaration::{declaration, starts_declaration};
use super::expression::{expression, patterns, reference};
use super::input::*;
use super::recovery::{report_empty_sequence, report_unclosed, skip_statement};
use super::syntax_error::SyntaxError;
use crate::ast::*;
use crate::lex::unescape;
use crate::operator::BinaryOp;
use crate::token::{Class, Gap, Symbol, word};
use nom::combinator::{cut, opt};
use nom::multi::many1;
use nom::sequence::separated_pair;
use nom::{Err, Parser};
use pml_source::{Diagnostic, ExpansionKind};

fn is_separator(symbol: Symbol) -> bool {
    matches!(symbol, word::SEMICOLON | word::ARROW | word::LINE_END)
}

/// An item ends it too, so that a missing `}` is reported as one.
fn ends_sequence(input: Input) -> bool {
    use word::*;
    matches!(input.symbol(), CLOSE_BRACE | OPTION | FI | OD) || input.ends_item()
}

fn skip_separators(mut input: Input) -> Input {
    while is_separator(input.symbol()) {
        input = input.skip(1);
    }
    input
}

pub(super) fn block(start: Input<'_>) -> Parsed<'_, Vec<Statement>> {
    let (input, _) = token(word::OPEN_BRACE)(start)?;
    nested(input, |input| {
        let (mut input, mut statements) = sequence(input);
        while input.symbol() != word::CLOSE_BRACE {
            report_unclosed(start, input, word::CLOSE_BRACE);
            if input.ends_item() {
                return Ok((input, statements));
            }
            let (rest, more) = sequence(input.skip(1));
            statements.extend(more);
            input = rest;
        }
        Ok((input.skip(1), statements))
    })
}

/// The options of an `if` or a `do`, which `close` should end.
fn options(start: Input<'_>, close: Symbol) -> Parsed<'_, Vec<Vec<Statement>>> {
    let option = after(word::OPTION, |input| Ok(sequence(input)));
    let (input, options) = nested(start.skip(1), |input| many1(option).parse(input))?;
    if input.symbol() != close {
        report_unclosed(start, input, close);
    }
    let is_closed = matches!(input.symbol(), word::FI | word::OD);
    Ok((input.skip(is_closed.into()), options))
}

/// Never empty: what cannot be read is recorded as a mistake, and stands as `Unreadable`.
fn sequence(input: Input<'_>) -> (Input<'_>, Vec<Statement>) {
    let mut statements = Vec::new();
    let mut input = skip_separators(input);
    while !ends_sequence(input) {
        let (read, error) = match step(input) {
            Ok((rest, statement)) if is_separated(&statement, rest) => {
                statements.push(statement);
                input = skip_separators(rest);
                continue;
            }
            Ok((rest, _)) => (
                rest,
                Err::Failure(SyntaxError::missing(rest, word::SEMICOLON)),
            ),
            Err(error) => (input, error),
        };
        statements.push(unreadable(input));
        input = skip_separators(skip_statement(input, read, error));
    }
    if statements.is_empty() {
        statements.push(unreadable(input));
        report_empty_sequence(input);
    }
    statements.shrink_to_fit();
    (input, statements)
}

fn is_separated(statement: &Statement, rest: Input) -> bool {
    // The `>` that closes `c?<x>` looks like an operator to the rule for line ends.
    is_separator(rest.symbol())
        || ends_sequence(rest)
        || rest.peek(0).gap >= Gap::Break
        || matches!(
            rest.previous().symbol,
            word::CLOSE_BRACE | word::ELSE | word::FI | word::OD
        )
        || matches!(statement.kind, StatementKind::Select { .. })
}

fn unreadable(input: Input) -> Statement {
    Statement {
        labels: Vec::new(),
        kind: StatementKind::Unreadable,
        before_arrow: false,
        span: input.context.sources.in_body(input.peek(0).span),
    }
}

fn step(input: Input<'_>) -> Parsed<'_, Statement> {
    let (input, main) = statement(input)?;
    if input.symbol() != word::UNLESS {
        return Ok((input, main));
    }
    let (input, escape) = nested(input.skip(1), step)?;
    let span = input.join(main.span, escape.span);
    Ok((
        input,
        Statement {
            labels: Vec::new(),
            kind: StatementKind::Unless(Box::new([main, escape])),
            before_arrow: false,
            span,
        },
    ))
}

fn statement(mut start: Input<'_>) -> Parsed<'_, Statement> {
    let mut labels = Vec::new();
    while start.peek(0).is_name()
        && start.peek(1).symbol == word::COLON
        && !start.names_proctype(start.symbol())
    {
        labels.push(any_word(start)?.1);
        start = start.skip(2);
    }
    let (input, kind, span) = match labels.last() {
        Some(label) if is_separator(start.symbol()) || ends_sequence(start) => (
            start,
            StatementKind::Condition(Expr::new(ExprKind::Number(1), label.span)),
            start.join(label.span, start.previous().span),
        ),
        _ if start.symbol() == word::FOR => {
            let (input, header) = cut(parenthesised(for_header)).parse(start.skip(1))?;
            let span = input.span_since(start);
            let (input, body) = cut(block).parse(skip_separators(input))?;
            let kind = match header {
                ForHeader::Range(range) => StatementKind::ForRange(range, body),
                ForHeader::In(variable, source) => StatementKind::ForIn {
                    variable,
                    source,
                    body,
                },
            };
            (input, kind, span)
        }
        _ => {
            let (input, kind) = unlabelled(start)?;
            let span = match kind {
                StatementKind::If(_)
                | StatementKind::Do(_)
                | StatementKind::Block(..)
                | StatementKind::Call { .. } => input.span_since(start),
                _ => input.span_of_all_since(start),
            };
            (input, kind, span)
        }
    };
    Ok((
        input,
        Statement {
            labels,
            kind,
            before_arrow: input.symbol() == word::ARROW,
            span: input.context.sources.in_body(span),
        },
    ))
}

fn unlabelled(start: Input<'_>) -> Parsed<'_, StatementKind> {
    use StatementKind as Kind;
    let input = start.skip(1);
    let block_of = |kind, input| block.map(move |body| Kind::Block(kind, body)).parse(input);
    match start.symbol() {
        word::IF => options(start, word::FI).map(|(rest, all)| (rest, Kind::If(all))),
        word::DO => options(start, word::OD).map(|(rest, all)| (rest, Kind::Do(all))),
        word::OPEN_BRACE => block_of(BlockKind::Plain, start),
        word::ATOMIC => block_of(BlockKind::Atomic, input),
        word::D_STEP => block_of(BlockKind::DStep, input),
        word::CALL => block
            .map(|body| Kind::Call { result: None, body })
            .parse(input),
        _ => simple(start),
    }
}

/// Kept out of line, so that its locals take no room in the frames of nested blocks.
#[inline(never)]
fn simple(start: Input<'_>) -> Parsed<'_, StatementKind> {
    use StatementKind as Kind;
    let input = start.skip(1);
    match start.symbol() {
        word::ELSE => Ok((input, Kind::Else)),
        word::BREAK => Ok((input, Kind::Break)),
        word::GOTO => name.map(Kind::Goto).parse(input),
        word::RETURN => expression.map(Kind::Return).parse(input),
        word::ASSERT => expression.map(Kind::Assert).parse(input),
        word::XR | word::XS => list(reference).map(Kind::Exclusive).parse(input),
        word::PRINTF => parenthesised(printf).parse(input),
        word::PRINTM => parenthesised(expression)
            .map(|value| Kind::Print {
                format: "%e".into(),
                arguments: vec![value],
            })
            .parse(input),
        word::SET_PRIORITY => {
            parenthesised(separated_pair(expression, token(word::COMMA), expression))
                .map(|(pid, value)| Kind::SetPriority(Box::new([pid, value])))
                .parse(input)
        }
        word::SELECT => select(input),
        _ if starts_declaration(start) => declaration.map(Kind::Declaration).parse(start),
        _ => match expression(start) {
            Ok((
                input,
                Expr {
                    kind: ExprKind::Reference(target),
                    span,
                    ..
                },
            )) => after_reference(input, target, span),
            Ok((input, condition)) => Ok((input, Kind::Condition(condition))),
            Err(Err::Error(_)) => start.expected("a statement"),
            Err(failure) => Err(failure),
        },
    }
}

fn after_reference(
    start: Input<'_>,
    target: Reference,
    span: pml_source::Span,
) -> Parsed<'_, StatementKind> {
    use StatementKind as Kind;
    let input = start.skip(1);
    Ok(match start.symbol() {
        word::INCREMENT => (input, Kind::Step(target, BinaryOp::Add)),
        word::DECREMENT => (input, Kind::Step(target, BinaryOp::Subtract)),
        word::ASSIGN if input.symbol() == word::CALL => {
            let (input, body) = block(input.skip(1))?;
            (
                input,
                Kind::Call {
                    result: Some(target),
                    body,
                },
            )
        }
        word::ASSIGN => {
            let (input, value) = expression(input)?;
            (input, Kind::Assign(target, value))
        }
        symbol @ (word::BANG | word::BANG_BANG) => {
            let (input, values) = message(input)?;
            (
                input,
                Kind::Send {
                    channel: target,
                    values,
                    sorted: symbol == word::BANG_BANG,
                },
            )
        }
        symbol @ (word::QUERY | word::QUERY_QUERY) => {
            let keep = input.symbol() == word::LESS;
            let (input, patterns) = between(word::LESS, patterns, word::GREATER)
                .or(patterns)
                .parse(input)?;
            let receive = Receive {
                channel: target,
                patterns,
                anywhere: symbol == word::QUERY_QUERY,
            };
            (input, Kind::Receive { receive, keep })
        }
        _ => (
            start,
            Kind::Condition(Expr::new(ExprKind::Reference(target), span)),
        ),
    })
}

/// `a, b, c` or `a(b, c)`.
fn message(input: Input<'_>) -> Parsed<'_, Vec<Expr>> {
    let (input, (mut values, more)) =
        (list(expression), opt(parenthesised(list(expression)))).parse(input)?;
    values.extend(more.into_iter().flatten());
    Ok((input, values))
}

fn printf(input: Input<'_>) -> Parsed<'_, StatementKind> {
    let (input, (format, arguments)) =
        (many1(string), opt(after(word::COMMA, list(expression)))).parse(input)?;
    Ok((
        input,
        StatementKind::Print {
            format: format.concat(),
            arguments: arguments.unwrap_or_default(),
        },
    ))
}

fn string(input: Input<'_>) -> Parsed<'_, String> {
    let text = input.text(input.peek(0));
    match input.peek(0).class {
        Class::String => Ok((input.skip(1), unescape(&text[1..text.len() - 1]))),
        _ => input.expected("a format in double quotes"),
    }
}

enum ForHeader {
    Range(Box<Range>),
    In(Reference, Reference),
}

fn for_header(input: Input<'_>) -> Parsed<'_, ForHeader> {
    let (input, variable) = reference(input)?;
    match input.symbol() {
        word::IN => {
            let (input, source) = reference(input.skip(1))?;
            Ok((input, ForHeader::In(variable, source)))
        }
        word::COLON => {
            let (input, range) = bounds(input, variable)?;
            Ok((input, ForHeader::Range(range)))
        }
        _ => fail(
            Diagnostic::error("expected `:` or `in`")
                .at(input.peek(0).span)
                .help("a loop is written `for (i : 1 .. n) { ... }` or `for (i in array) { ... }`"),
        ),
    }
}

fn bounds(input: Input<'_>, variable: Reference) -> Parsed<'_, Box<Range>> {
    let (input, (from, to)) = (
        after(word::COLON, expression),
        after(word::RANGE, expression),
    )
        .parse(input)?;
    Ok((input, Box::new(Range { variable, from, to })))
}

fn select(start: Input<'_>) -> Parsed<'_, StatementKind> {
    let (input, range) = parenthesised(|input| {
        reference(input).and_then(|(input, variable)| bounds(input, variable))
    })
    .parse(start)?;
    let mut carriers = start.context.sources.expansions(start.previous().span);
    let literal = match &start.context.tokens[start.at..input.at] {
        [_, variable, _, from, _, to, _] => {
            !start.text(variable).contains('_')
                && [from, to].iter().all(|bound| bound.class == Class::Number)
                && carriers.all(|carrier| carrier.kind == ExpansionKind::Macro)
        }
        _ => false,
    };
    Ok((input, StatementKind::Select { range, literal }))
}
