//! Patterns and expressions.

use super::{
    Data, DataKind,
    tokens::{Parsed, Parser, number, skip, symbol, word},
};
use crate::data::{Operator, Value, negate};
use nom::{Parser as _, branch::alt, combinator::opt, sequence::preceded};

/// Loosest first. RML gives each operator a level of its own, so `a-b+c` is `a-(b+c)`.
const LEVELS: [(&str, Operator); 12] = [
    ("||", Operator::Or),
    ("&&", Operator::And),
    ("!=", Operator::NotEqual),
    ("==", Operator::Equal),
    (">=", Operator::AtLeast),
    (">", Operator::Greater),
    ("<=", Operator::AtMost),
    ("<", Operator::Less),
    ("-", Operator::Subtract),
    ("+", Operator::Add),
    ("/", Operator::Divide),
    ("*", Operator::Multiply),
];

/// What a `>` means here.
#[derive(Clone, Copy, PartialEq)]
pub enum Angle {
    Compares,
    /// Between the brackets of `Name<...>`.
    MayClose,
}

impl<'a> Parser<'a> {
    /// A pattern or an expression.
    pub fn data(&self, input: &'a str) -> Parsed<'a, Data<'a>> {
        let choice = |input| self.expression(input, Angle::Compares);
        let (rest, mut choices) = self.separated("|", input, choice)?;
        match choices.len() {
            1 => Ok((rest, choices.remove(0))),
            _ => self.spanned(input, rest, DataKind::Either(choices)),
        }
    }

    pub fn expression(&self, input: &'a str, angle: Angle) -> Parsed<'a, Data<'a>> {
        self.nested(1, input, |input| self.level(0, input, angle))
    }

    fn spanned(&self, input: &'a str, rest: &'a str, kind: DataKind<'a>) -> Parsed<'a, Data<'a>> {
        let span = self.span(input, rest);
        Ok((rest, Data { kind, span }))
    }

    fn level(&self, level: usize, input: &'a str, angle: Angle) -> Parsed<'a, Data<'a>> {
        let Some(&(text, operator)) = LEVELS.get(level) else {
            return self.signed(input, Self::power);
        };
        let operand = |input| self.level(level + 1, input, angle);
        let is_operator = |after: &'a str| match operator {
            // In `N<k> e(k)` the `>` closes; in `N<k > 0>` the arguments go on after the operand.
            Operator::Greater if angle == Angle::MayClose => {
                operand(after).is_ok_and(|(rest, _)| {
                    let goes_on = |text| skip(rest).starts_with(text);
                    [",", ">", "&&", "||", "==", "!="].into_iter().any(goes_on) && !goes_on(">>")
                })
            }
            _ => !after.starts_with('='),
        };
        self.left_associative(input, (text, operator), is_operator, operand)
    }

    fn left_associative(
        &self,
        input: &'a str,
        (text, operator): (&'static str, Operator),
        is_operator: impl Fn(&'a str) -> bool,
        operand: impl Fn(&'a str) -> Parsed<'a, Data<'a>>,
    ) -> Parsed<'a, Data<'a>> {
        let (mut rest, mut left) = operand(input)?;
        let mut height = 0;
        while let Ok((after, _)) = symbol(text)(rest)
            && is_operator(after)
        {
            if height == 0 {
                height = left.height();
            }
            height += 1;
            self.nested(height, after, |input| Ok((input, ())))?;
            let (after, right) = self.nested(1, after, &operand)?;
            (rest, left) =
                self.spanned(input, after, DataKind::Apply(operator, vec![left, right]))?;
        }
        Ok((rest, left))
    }

    fn signed(
        &self,
        input: &'a str,
        unsigned: fn(&Self, &'a str) -> Parsed<'a, Data<'a>>,
    ) -> Parsed<'a, Data<'a>> {
        let Ok((after, _)) = symbol("-")(input) else {
            return unsigned(self, input);
        };
        let (rest, operand) = self.nested(1, after, |input| self.signed(input, unsigned))?;
        let kind = match &operand.kind {
            DataKind::Literal(value) if let Ok(negated) = negate(value) => {
                DataKind::Literal(negated)
            }
            _ => DataKind::Apply(Operator::Negate, vec![operand]),
        };
        self.spanned(input, rest, kind)
    }

    fn power(&self, input: &'a str) -> Parsed<'a, Data<'a>> {
        let operand = |input| self.signed(input, Self::atom);
        self.left_associative(input, ("^", Operator::Power), |_| true, operand)
    }

    pub fn atom(&self, input: &'a str) -> Parsed<'a, Data<'a>> {
        let inside = skip(input).get(1..).unwrap_or_default();
        let (rest, kind) = match skip(input).chars().next() {
            Some('(') => {
                let (rest, (inner, _)) = (|i| self.data(i), self.require(")")).parse(inside)?;
                (rest, inner.kind)
            }
            Some('{') => self.object(inside)?,
            Some('[') => self.list(inside)?,
            Some('\'' | '"') => {
                let (rest, text) = self.string(input)?;
                (rest, DataKind::Literal(Value::String(text)))
            }
            _ => alt((number.map(DataKind::Literal), |i| self.named(i)))
                .parse(input)
                .or_else(|error| match error {
                    nom::Err::Error(()) => self.expected("a value, a variable or a pattern", input),
                    fatal => Err(fatal),
                })?,
        };
        self.spanned(input, rest, kind)
    }

    fn named(&self, input: &'a str) -> Parsed<'a, DataKind<'a>> {
        let (rest, text) = word(input)?;
        let (operator, arity) = match text {
            "_" => return Ok((rest, DataKind::Wildcard)),
            "true" | "false" => return Ok((rest, DataKind::Literal((text == "true").into()))),
            "null" => return Ok((rest, DataKind::Literal(Value::Null))),
            "abs" => (Operator::Abs, 1),
            "sin" => (Operator::Sin, 1),
            "cos" => (Operator::Cos, 1),
            "tan" => (Operator::Tan, 1),
            "min" => (Operator::Min, 2),
            "max" => (Operator::Max, 2),
            _ => return Ok((rest, DataKind::Variable(self.lower_name(input)?.1.text))),
        };
        let Ok((mut rest, _)) = symbol("(")(rest) else {
            return Ok((rest, DataKind::Variable(text)));
        };
        let mut operands = Vec::new();
        for closer in &[",", ")"][2 - arity..] {
            let operand = |input| self.expression(input, Angle::Compares);
            let (after, (operand, _)) = (operand, self.require(closer)).parse(rest)?;
            operands.push(operand);
            rest = after;
        }
        Ok((rest, DataKind::Apply(operator, operands)))
    }

    fn object(&self, input: &'a str) -> Parsed<'a, DataKind<'a>> {
        if let Ok((rest, _)) = symbol("}")(input) {
            return Ok((rest, DataKind::Object(Vec::new())));
        }
        let field = |input| {
            let key = alt((
                word.map(str::to_owned),
                |input| self.string(input),
                |input| self.expected("a key", input),
            ));
            (key, preceded(self.require(":"), |input| self.data(input))).parse(input)
        };
        let (rest, fields) = self.separated(",", input, field)?;
        Ok((self.require("}")(rest)?.0, DataKind::Object(fields)))
    }

    fn list(&self, mut input: &'a str) -> Parsed<'a, DataKind<'a>> {
        let mut items = Vec::new();
        let mut open = false;
        let mut more = symbol("]")(input).is_err();
        while more {
            if let Ok((rest, _)) = symbol("...")(input) {
                (input, open) = (rest, true);
                break;
            }
            let (rest, (item, comma)) = (|i| self.data(i), opt(symbol(","))).parse(input)?;
            items.push(item);
            (input, more) = (rest, comma.is_some());
        }
        Ok((self.require("]")(input)?.0, DataKind::List { items, open }))
    }
}

impl<'a> Data<'a> {
    fn parts(&self) -> Vec<&Self> {
        match &self.kind {
            DataKind::Object(fields) => fields.iter().map(|(_, value)| value).collect(),
            DataKind::List { items, .. } | DataKind::Either(items) | DataKind::Apply(_, items) => {
                items.iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn height(&self) -> usize {
        1 + self
            .parts()
            .into_iter()
            .map(Self::height)
            .max()
            .unwrap_or(0)
    }

    /// The variables, in the order written.
    pub fn variables(&self) -> Vec<super::Name<'a>> {
        match self.kind {
            DataKind::Variable(text) => vec![super::Name {
                text,
                span: self.span,
            }],
            _ => self.parts().into_iter().flat_map(Self::variables).collect(),
        }
    }
}
