//! Expressions and formulas, by precedence climbing.

use super::input::*;
use crate::ast::*;
use crate::lex::unescape;
use crate::limits;
use crate::operator::{BinaryOp, ChannelQuery, IMPLICATION_PRECEDENCE, UNTIL_PRECEDENCE, UnaryOp};
use crate::token::{Class, Token, word};
use nom::Parser;
use nom::combinator::{cut, opt};
use pml_source::{Diagnostic, Span};

pub(super) fn expression(input: Input<'_>) -> Parsed<'_, Expr> {
    binary(input, 0)
}

#[derive(Clone, Copy, PartialEq)]
enum Infix {
    C(BinaryOp),
    Formula(Connective),
}

fn infix(input: Input) -> Option<(Infix, u8)> {
    let of_c = |operator: BinaryOp| (Infix::C(operator), operator.precedence());
    let (connective, precedence) = match input.symbol() {
        symbol if !input.in_formula => return BinaryOp::spelt(symbol).map(of_c),
        word::WEDGE => return Some(of_c(BinaryOp::And)),
        word::VEE => return Some(of_c(BinaryOp::Or)),
        word::ARROW | word::IMPLIES => (Connective::Implies, IMPLICATION_PRECEDENCE),
        word::BOTH_WAYS | word::EQUIVALENT => (Connective::Equivalent, IMPLICATION_PRECEDENCE),
        word::U | word::UNTIL | word::STRONG_UNTIL => (Connective::Until, UNTIL_PRECEDENCE),
        word::W | word::WEAK_UNTIL => (Connective::WeakUntil, UNTIL_PRECEDENCE),
        word::V | word::RELEASE => (Connective::Release, UNTIL_PRECEDENCE),
        symbol => return BinaryOp::spelt(symbol).map(of_c),
    };
    Some((Infix::Formula(connective), precedence))
}

fn binary(input: Input<'_>, weakest: u8) -> Parsed<'_, Expr> {
    let (mut input, mut left) = prefixed(input)?;
    let mut previous = None;
    while let Some((operator, precedence)) = infix(input)
        && precedence >= weakest
    {
        let symbol = input.peek(0).span;
        match operator {
            _ if previous != Some(precedence) => {}
            Infix::Formula(_) => warn_of_grouping(input, left.span),
            Infix::C(operator) if operator.compares() => warn_of_chain(input, left.span),
            Infix::C(_) => {}
        }
        previous = Some(precedence);
        let (rest, right) = nested(input.skip(1), |input| binary(input, precedence + 1))?;
        let span = rest.join(rest.join(left.span, symbol), right.span);
        let operands = Box::new([left, right]);
        let kind = match operator {
            Infix::C(operator) => ExprKind::Binary(operator, operands),
            Infix::Formula(connective) => ExprKind::Connective(connective, operands),
        };
        (input, left) = node(rest, kind, span)?;
    }
    Ok((input, left))
}

/// Textbooks group these operators to the right.
fn warn_of_grouping(input: Input, left: Span) {
    let operator = input.peek(0);
    let warning = Diagnostic::warning(
        "grouping",
        format!("`{}` groups to the left, as in SPIN", input.text(operator)),
    )
    .at(operator.span)
    .label(left, "this is its left side")
    .help("add parentheses to say which grouping is meant");
    input
        .context
        .side_tables
        .borrow_mut()
        .warnings
        .push(warning);
}

/// In mathematics, `a < b < c` is two comparisons.
fn warn_of_chain(input: Input, left: Span) {
    let message = "comparisons do not chain: the second compares the result of the first";
    let warning = Diagnostic::warning("chained-comparison", message)
        .at(input.peek(0).span)
        .label(left, "this is its left side, which is 0 or 1")
        .help("join two comparisons with `&&`, as in `a < b && b < c`");
    input
        .context
        .side_tables
        .borrow_mut()
        .warnings
        .push(warning);
}

fn node(input: Input<'_>, kind: ExprKind, span: Span) -> Parsed<'_, Expr> {
    let expr = Expr::new(kind, span);
    if usize::from(expr.height) > limits::EXPRESSION_HEIGHT {
        let problem = "this expression chains too many operators";
        let error = limits::exceeded(input.previous().span, problem, limits::EXPRESSION_HEIGHT);
        return fail(error.help("group its terms with parentheses"));
    }
    Ok((input, expr))
}

fn temporal(input: Input) -> Option<TemporalOp> {
    // Where no operand follows, the word is a variable's name.
    let next = input.skip(1);
    let applies = || match next.symbol() {
        word::OPEN | word::BANG | word::BANG_BANG | word::BOX | word::DIAMOND => true,
        _ => next.peek(0).class != Class::Punctuation && infix(next).is_none(),
    };
    match input.symbol() {
        _ if !input.in_formula => None,
        word::BOX => Some(TemporalOp::Always),
        word::DIAMOND => Some(TemporalOp::Eventually),
        word::ALWAYS if applies() => Some(TemporalOp::Always),
        word::EVENTUALLY if applies() => Some(TemporalOp::Eventually),
        word::X | word::NEXT if applies() => Some(TemporalOp::Next),
        _ => None,
    }
}

fn prefixed(start: Input<'_>) -> Parsed<'_, Expr> {
    let first = start.peek(0);
    if let Some(operator) = temporal(start) {
        let (input, operand) = prefix_operand(start.skip(1))?;
        let span = input.join(first.span, operand.span);
        return node(input, ExprKind::Temporal(operator, Box::new(operand)), span);
    }
    // Elsewhere, and with no model, these words are names like any other.
    let may_quantify = start.in_formula && start.context.proctypes.is_some();
    if may_quantify
        && matches!(
            (first.symbol, start.peek(1).symbol),
            (word::FORALL | word::EXISTS, word::OPEN)
        )
    {
        return quantified(start);
    }
    let twice = first.symbol == word::BANG_BANG;
    let Some(operator) = UnaryOp::spelt(if twice { word::BANG } else { first.symbol }) else {
        return primary(start);
    };
    let (input, mut operand) = nested(start.skip(1), prefixed)?;
    let span = input.join(first.span, operand.span);
    if twice {
        operand = Expr::new(ExprKind::Unary(operator, Box::new(operand)), span);
    }
    node(input, ExprKind::Unary(operator, Box::new(operand)), span)
}

/// `[] x > 0` is `[] (x > 0)`, while `[] a U b` is `([] a) U b`.
fn prefix_operand(input: Input<'_>) -> Parsed<'_, Expr> {
    nested(input, |input| binary(input, UNTIL_PRECEDENCE + 1))
}

fn quantified(start: Input<'_>) -> Parsed<'_, Expr> {
    let range = parenthesised(|input| {
        (
            name,
            after(word::COLON, expression),
            after(word::RANGE, expression),
        )
            .parse(input)
    });
    let (input, ((variable, from, to), body)) =
        cut((range, prefix_operand)).parse(start.skip(1))?;
    let span = input.join(start.peek(0).span, body.span);
    let quantified = Quantified {
        is_universal: start.symbol() == word::FORALL,
        variable,
        bounds: [from, to],
        body,
    };
    node(input, ExprKind::Quantified(Box::new(quantified)), span)
}

fn primary(start: Input<'_>) -> Parsed<'_, Expr> {
    let (first, input) = (start.peek(0), start.skip(1));
    let of_pid = |make: fn(Box<Expr>) -> ExprKind| {
        cut(parenthesised(expression))
            .map(Box::new)
            .map(make)
            .parse(input)
    };
    let (input, kind) = match first.symbol {
        word::OPEN => return group(start),
        word::TIMEOUT => (input, ExprKind::Timeout),
        word::NP => (input, ExprKind::NoProgress),
        word::ENABLED => of_pid(ExprKind::Enabled)?,
        word::PC_VALUE => of_pid(ExprKind::PcValue)?,
        word::GET_PRIORITY => of_pid(ExprKind::Priority)?,
        word::RUN => cut(run).parse(input)?,
        word::INIT if input.symbol() == word::AT => remote(
            input,
            Selector {
                name: any_word(start)?.1,
                index: None,
            },
        )?,
        _ if first.is_name() => named(start)?,
        symbol => match ChannelQuery::spelt(symbol) {
            Some(query) => cut(parenthesised(reference))
                .map(|channel| ExprKind::Channel(query, Box::new(channel)))
                .parse(input)?,
            None => return literal(start),
        },
    };
    let span = match &kind {
        ExprKind::Reference(reference) => reference.span,
        _ => input.span_since(start),
    };
    node(input, kind, span)
}

pub(super) fn literal(input: Input<'_>) -> Parsed<'_, Expr> {
    let token = input.peek(0);
    let value = match (token.class, token.symbol) {
        (_, word::TRUE | word::SKIP) => Ok(1),
        (_, word::FALSE) => Ok(0),
        (Class::Number, _) => number(token, input.text(token)),
        (Class::Character, _) => character(token, input.text(token)),
        _ if input.in_formula => return input.expected("a formula"),
        _ => return input.expected("an expression"),
    };
    Ok((
        input.skip(1),
        Expr::new(ExprKind::Number(value.or_else(fail)?), token.span),
    ))
}

/// As in SPIN, it is decimal even after a leading zero, and keeps its low 32 bits.
fn number(token: &Token, text: &str) -> Result<i32, Diagnostic> {
    text.parse::<i64>().map(|value| value as i32).map_err(|_| {
        let error = Diagnostic::error(format!("`{text}` is not a number")).at(token.span);
        error.help("numbers are decimal, and fit in 32 bits")
    })
}

fn character(token: &Token, text: &str) -> Result<i32, Diagnostic> {
    match unescape(&text[1..text.len() - 1]).as_bytes() {
        &[byte] => Ok(byte.into()),
        _ => {
            Err(Diagnostic::error("a character constant holds one ASCII character").at(token.span))
        }
    }
}

/// `(expression)` or `(condition -> a : b)`.
fn group(start: Input<'_>) -> Parsed<'_, Expr> {
    let (input, inside) = parenthesised(group_inside).parse(start)?;
    let span = input.span_since(start);
    match inside.kind {
        ExprKind::Conditional(_) => node(input, inside.kind, span),
        _ => Ok((input, Expr { span, ..inside })),
    }
}

fn group_inside(input: Input<'_>) -> Parsed<'_, Expr> {
    let (input, first) = expression(input)?;
    let (input, [condition, then]) = match (input.symbol(), first.kind) {
        // In a formula, the arrow has been read as an implication.
        (word::COLON, ExprKind::Connective(Connective::Implies, operands)) => (input, *operands),
        (word::ARROW, kind) => {
            let mut branch = input.skip(1);
            branch.awaits_colon = true;
            let (mut rest, then) = expression(branch)?;
            rest.awaits_colon = input.awaits_colon;
            (rest, [Expr { kind, ..first }, then])
        }
        (_, kind) => return Ok((input, Expr { kind, ..first })),
    };
    let (input, otherwise) = after(word::COLON, expression).parse(input)?;
    node(
        input,
        ExprKind::Conditional(Box::new([condition, then, otherwise])),
        first.span,
    )
}

fn run(input: Input<'_>) -> Parsed<'_, ExprKind> {
    let arguments = parenthesised(|input| match Input::symbol(input) {
        word::CLOSE => Ok((input, Vec::new())),
        _ => list(expression).parse(input),
    });
    let (input, (proctype, arguments, priority)) = (name, arguments, priority).parse(input)?;
    Ok((
        input,
        ExprKind::Run(Box::new(Run {
            proctype,
            arguments,
            priority,
        })),
    ))
}

pub(super) fn priority(input: Input<'_>) -> Parsed<'_, Option<Expr>> {
    opt(after(word::PRIORITY, |input| nested(input, primary))).parse(input)
}

/// A variable, a poll or a remote reference.
fn named(start: Input<'_>) -> Parsed<'_, ExprKind> {
    let (input, first) = selector(start)?;
    if input.symbol() == word::AT
        || (input.symbol() == word::COLON && start.may_be_remote(first.name.symbol))
    {
        return remote(input, first);
    }
    let (input, channel) = fields(start, input, first)?;
    if !matches!(
        (input.symbol(), input.peek(1).symbol),
        (word::QUERY | word::QUERY_QUERY, word::OPEN_BRACKET)
    ) {
        return Ok((input, ExprKind::Reference(channel)));
    }
    let anywhere = input.symbol() == word::QUERY_QUERY;
    let (input, patterns) = bracketed(patterns).parse(input.skip(1))?;
    Ok((
        input,
        ExprKind::Poll(Box::new(Receive {
            channel,
            patterns,
            anywhere,
        })),
    ))
}

fn remote(input: Input<'_>, process: Selector) -> Parsed<'_, ExprKind> {
    if input.symbol() == word::COLON {
        let (input, variable) = cut(reference).parse(input.skip(1))?;
        return Ok((
            input,
            ExprKind::RemoteRead(Box::new(process), Box::new(variable)),
        ));
    }
    let (input, label) = cut(name).parse(input.skip(1))?;
    input
        .context
        .side_tables
        .borrow_mut()
        .remote_labels
        .insert((process.name.symbol, label.symbol));
    Ok((input, ExprKind::At(Box::new(process), label)))
}

pub(super) fn reference(start: Input<'_>) -> Parsed<'_, Reference> {
    let (input, first) = selector(start)?;
    fields(start, input, first)
}

fn selector(input: Input<'_>) -> Parsed<'_, Selector> {
    let (input, (name, index)) = (name, opt(bracketed(expression))).parse(input)?;
    Ok((
        input,
        Selector {
            name,
            index: index.map(Box::new),
        },
    ))
}

fn fields<'a>(start: Input<'a>, mut input: Input<'a>, first: Selector) -> Parsed<'a, Reference> {
    let mut span = input.span_since(start);
    let mut path = vec![first];
    while input.symbol() == word::DOT {
        let (rest, field) = cut(selector).parse(input.skip(1))?;
        span = rest.join(span, rest.span_since(input));
        path.push(field);
        input = rest;
    }
    Ok((input, Reference { path, span }))
}

/// The fields of a receive. `a(b, c)` means `a, b, c`, and parentheses may stand anywhere.
pub(super) fn patterns(input: Input<'_>) -> Parsed<'_, Vec<Pattern>> {
    let (input, groups) = list((pattern, opt(parenthesised(patterns)))).parse(input)?;
    let all = groups
        .into_iter()
        .flat_map(|(head, tail)| head.into_iter().chain(tail.into_iter().flatten()));
    Ok((input, all.collect()))
}

fn pattern(input: Input<'_>) -> Parsed<'_, Vec<Pattern>> {
    let value = |value| vec![Pattern::Value(value)];
    match input.symbol() {
        word::OPEN => parenthesised(patterns).parse(input),
        word::EVAL => {
            let (input, values) = parenthesised(list(expression)).parse(input.skip(1))?;
            Ok((input, values.into_iter().map(Pattern::Value).collect()))
        }
        word::MINUS => {
            let (rest, number) = literal(input.skip(1))?;
            let negated = ExprKind::Unary(UnaryOp::Negate, Box::new(number));
            Ok((rest, value(Expr::new(negated, rest.span_since(input)))))
        }
        _ if input.peek(0).is_name() => {
            reference.map(|name| vec![Pattern::Name(name)]).parse(input)
        }
        _ => literal
            .map(value)
            .or(|input| Input::expected(input, "a variable, a constant or `eval(...)`"))
            .parse(input),
    }
}
