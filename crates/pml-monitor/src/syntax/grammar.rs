//! Declarations, equations and terms.

use super::{
    Choice, Data, Declaration, Equation, File, Infix, Name, Postfix, Reference, Term,
    data::Angle,
    tokens::{Parsed, Parser, keyword, skip, symbol, word},
};
use nom::{
    Parser as _,
    branch::alt,
    character::complete::u32 as count,
    combinator::{opt, value},
    multi::many0,
    sequence::{delimited, preceded, terminated},
};
use pml_source::{Diagnostic, FileId};

const MAX_ERRORS: usize = 10;

/// Loosest first. Concatenation, which has no symbol, is tighter than all of them.
const LEVELS: [(&str, Infix); 3] = [
    ("|", Infix::Shuffle),
    ("\\/", Infix::Union),
    ("/\\", Infix::Intersection),
];

pub fn parse_specification(text: &str, file: FileId) -> Result<File<'_>, Vec<Diagnostic>> {
    let parser = Parser::new(text, file);
    let mut parsed = File::default();
    let mut errors = Vec::new();
    let mut input = text;
    while !skip(input).is_empty() && errors.len() < MAX_ERRORS {
        input = match parser.statement(input, &mut parsed) {
            Ok((rest, ())) => rest,
            Err(_) => {
                let (error, at) = parser.take_error(input);
                errors.push(error);
                next_statement(at)
            }
        };
    }
    if errors.is_empty() {
        Ok(parsed)
    } else {
        Err(errors)
    }
}

/// A trace as exercises write it: `acquire(0,42) use(0,42)`.
pub fn parse_trace(text: &str, file: FileId) -> Result<Vec<Reference<'_>>, Diagnostic> {
    let parser = Parser::new(text, file);
    let mut events = Vec::new();
    let mut input = text;
    while !skip(input).is_empty() {
        let separator = opt(alt((symbol(","), symbol(";"))));
        let parsed = terminated(|input| parser.reference(input), separator).parse(input);
        let (rest, event) = parsed.map_err(|_| parser.take_error(input).0)?;
        events.push(event);
        input = rest;
    }
    Ok(events)
}

/// From the next line on which a declaration or an equation seems to start.
fn next_statement(at: &str) -> &str {
    let mut rest = at;
    while let Some((_, next)) = rest.split_once('\n') {
        rest = next;
        let line = next.lines().next().unwrap_or_default();
        let starts = line.starts_with(char::is_lowercase) && line.contains(" matches ")
            || line.starts_with(char::is_uppercase) && line.contains('=') && !line.contains("==");
        if starts {
            return rest;
        }
    }
    ""
}

impl<'a> Parser<'a> {
    fn statement(&self, input: &'a str, file: &mut File<'a>) -> Parsed<'a, ()> {
        let rest = if let Ok((rest, name)) = self.upper_name(input) {
            let (rest, equation) = self.equation(name, rest)?;
            file.equations.push(equation);
            rest
        } else if let Ok((rest, _)) = self.lower_name(input) {
            if symbol("=")(rest).is_ok() {
                return self.expected("an equation's name, with a capital first", input);
            }
            let (rest, declaration) = self.declaration(input)?;
            file.declarations.push(declaration);
            rest
        } else {
            return self.expected("a declaration or an equation", input);
        };
        Ok((self.require(";")(rest)?.0, ()))
    }

    fn declaration(&self, input: &'a str) -> Parsed<'a, Declaration<'a>> {
        let (rest, head) = self.reference(input)?;
        self.event_types.borrow_mut().insert(head.signature());
        let (rest, not) = terminated(opt(keyword("not")), self.require("matches")).parse(rest)?;
        let choice = |input| match self.lower_name(input) {
            Ok(_) => (|i| self.reference(i)).map(Choice::Type).parse(input),
            Err(_) => (|i| self.atom(i)).map(Choice::Pattern).parse(input),
        };
        let (rest, choices) = self.separated("|", rest, choice)?;
        let (rest, constraint) = match keyword("with")(rest) {
            Ok((rest, _)) => (|i| self.expression(i, Angle::Compares))
                .map(Some)
                .parse(rest)?,
            Err(_) => (rest, None),
        };
        let declaration = Declaration {
            head,
            negated: not.is_some(),
            choices,
            constraint,
        };
        Ok((rest, declaration))
    }

    fn reference(&self, input: &'a str) -> Parsed<'a, Reference<'a>> {
        let named = self.lower_name(input);
        let (rest, name) = named.or_else(|_| self.expected("an event type", input))?;
        let (rest, arguments) = match symbol("(")(rest) {
            Ok((inside, _)) => match symbol(")")(inside) {
                Ok((rest, _)) => (rest, Vec::new()),
                Err(_) => {
                    let arguments = |input| self.separated(",", input, |i| self.data(i));
                    terminated(arguments, self.require(")")).parse(inside)?
                }
            },
            Err(_) => (rest, Vec::new()),
        };
        let reference = Reference {
            name,
            arguments,
            span: self.span(input, rest),
        };
        Ok((rest, reference))
    }

    fn equation(&self, name: Name<'a>, input: &'a str) -> Parsed<'a, Equation<'a>> {
        let (rest, parameters) = match symbol("<")(input) {
            Ok((rest, _)) => terminated(|i| self.binders(i), self.require(">")).parse(rest)?,
            Err(_) => (input, Vec::new()),
        };
        let (rest, body) = preceded(self.require("="), |i| self.term(i)).parse(rest)?;
        let equation = Equation {
            name,
            parameters,
            body,
        };
        Ok((rest, equation))
    }

    fn binders(&self, input: &'a str) -> Parsed<'a, Vec<Name<'a>>> {
        self.separated(",", input, |input| {
            let named = self.lower_name(input);
            let (rest, name) = named.or_else(|_| self.expected("a variable", input))?;
            self.variables.borrow_mut().insert(name.text);
            Ok((rest, name))
        })
    }

    fn term(&self, input: &'a str) -> Parsed<'a, Term<'a>> {
        self.nested(1, input, |input| self.infix(0, input))
    }

    fn infix(&self, level: usize, input: &'a str) -> Parsed<'a, Term<'a>> {
        let (operator, (rest, mut operands)) = match LEVELS.get(level) {
            Some(&(text, operator)) => {
                let operand = |input| self.infix(level + 1, input);
                (operator, self.separated(text, input, operand)?)
            }
            None => (Infix::Concatenation, self.sequence(input)?),
        };
        match operands.len() {
            1 => Ok((rest, operands.remove(0))),
            _ => Ok((rest, Term::Infix(operator, operands))),
        }
    }

    fn sequence(&self, mut input: &'a str) -> Parsed<'a, Vec<Term<'a>>> {
        let mut terms = Vec::new();
        loop {
            let postfix = alt((
                value(Postfix::Star, symbol("*")),
                value(Postfix::Plus, symbol("+")),
                value(Postfix::Optional, symbol("?")),
                value(Postfix::Prefixes, symbol("!")),
                delimited(symbol("{"), |i| count(skip(i)), self.require("}")).map(Postfix::Times),
            ));
            let (rest, (term, operators)) = (|i| self.primary(i), many0(postfix)).parse(input)?;
            terms.push(match operators[..] {
                [] => term,
                _ => Term::Postfix(Box::new(term), operators),
            });
            let goes_on = match word(rest) {
                Ok((_, next)) => !["else", "matches", "not"].contains(&next),
                Err(_) => skip(rest).starts_with(['(', '{']),
            };
            if !goes_on {
                return Ok((rest, terms));
            }
            input = rest;
        }
    }

    fn primary(&self, input: &'a str) -> Parsed<'a, Term<'a>> {
        let term = |input| self.term(input);
        if let Ok((rest, _)) = symbol("(")(input) {
            return terminated(term, self.require(")")).parse(rest);
        }
        if let Ok((rest, _)) = symbol("{")(input) {
            let opener = alt((keyword("var"), self.require("let")));
            let names = delimited(opener, |i| self.binders(i), self.require(";"));
            let (rest, (names, body, _)) = (names, term, self.require("}")).parse(rest)?;
            return Ok((rest, Term::Let(names, Box::new(body))));
        }
        if let Ok((rest, name)) = self.upper_name(input) {
            let Ok((inside, _)) = symbol("<")(rest) else {
                return Ok((rest, Term::Call(name, Vec::new())));
            };
            let argument = |input| self.expression(input, Angle::MayClose);
            let (rest, arguments) = self.separated(",", inside, argument)?;
            return Ok((self.require(">")(rest)?.0, Term::Call(name, arguments)));
        }
        match word(input) {
            Ok((rest, "empty")) => Ok((rest, Term::Empty)),
            Ok((rest, "all")) => Ok((rest, Term::All)),
            Ok((rest, "if")) => {
                let condition = |input| self.expression(input, Angle::Compares);
                let condition = delimited(self.require("("), condition, self.require(")"));
                let (rest, (condition, then, _, otherwise)) =
                    (condition, term, self.require("else"), term).parse(rest)?;
                Ok((rest, Term::If(condition, Box::new([then, otherwise]))))
            }
            _ => self.event_or_filter(input),
        }
    }

    fn event_or_filter(&self, input: &'a str) -> Parsed<'a, Term<'a>> {
        let named = self.lower_name(input);
        let (after_name, name) = named.or_else(|_| self.expected("a term", input))?;
        let (rest, event) = match self.reference(input) {
            Ok((rest, event)) if !self.is_group(name, after_name, &event.arguments) => {
                (rest, event)
            }
            Ok(_) | Err(nom::Err::Error(())) => {
                let bare = Reference {
                    name,
                    arguments: Vec::new(),
                    span: name.span,
                };
                (after_name, bare)
            }
            Err(fatal) => return Err(fatal),
        };
        let Ok((rest, _)) = symbol(">>")(rest) else {
            return Ok((rest, Term::Event(event)));
        };
        let (rest, then) = self.term(rest)?;
        let (rest, otherwise) = match symbol(":")(rest) {
            Ok((rest, _)) => self.term(rest)?,
            Err(_) => (rest, Term::All),
        };
        Ok((rest, Term::Filter(event, Box::new([then, otherwise]))))
    }

    /// Whether the parentheses of `a (b | c)` hold a term, though they also read as an argument.
    fn is_group(&self, name: Name<'a>, after_name: &str, arguments: &[Data<'a>]) -> bool {
        let [argument] = arguments else { return false };
        let Some(&first) = argument.variables().first() else {
            return false;
        };
        let declared = |text, arity| self.event_types.borrow().contains(&(text, arity));
        let takes_one = declared(name.text, 1);
        if self.variables.borrow().contains(first.text) {
            declared(first.text, 0) && !takes_one
        } else {
            declared(first.text, 0) || !takes_one && !after_name.starts_with('(')
        }
    }
}
