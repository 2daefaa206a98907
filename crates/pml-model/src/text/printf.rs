//! What `printf` prints.

use crate::{Expr, ExprKind, Model, MtypeId, Type};

/// A wider field is cut to this, so that a model cannot ask for a gigabyte of spaces.
const WIDEST_FIELD: usize = 1000;

impl Model {
    /// `values` are those of `arguments`. A conversion that is unknown, or has no argument, is
    /// printed as it stands.
    pub fn printed(&self, format: &str, arguments: &[Expr], values: &[i32]) -> String {
        let mut output = String::with_capacity(format.len());
        let mut arguments = arguments.iter().zip(values.iter().copied());
        let mut rest = format;
        while let Some((before, after)) = rest.split_once('%') {
            output.push_str(before);
            let (layout, tail) = after.split_at(
                after
                    .find(|c: char| !c.is_ascii_digit() && c != '-')
                    .unwrap_or(after.len()),
            );
            let conversion = tail.chars().next().filter(|&c| "duxocei".contains(c));
            match conversion.and_then(|conversion| Some((conversion, arguments.next()?))) {
                Some((conversion, (argument, value))) => {
                    output.push_str(&pad(self.convert(conversion, argument, value), layout));
                    rest = &tail[1..];
                }
                None => {
                    output.push('%');
                    rest = after.strip_prefix('%').unwrap_or(after);
                }
            }
        }
        output + rest
    }

    fn convert(&self, conversion: char, argument: &Expr, value: i32) -> String {
        match conversion {
            'u' => (value as u32).to_string(),
            'x' => format!("{value:x}"),
            'o' => format!("{value:o}"),
            'c' => char::from(value as u8).into(),
            'e' => self.show_value(Type::Mtype(self.mtype_of(argument)), value),
            _ => value.to_string(),
        }
    }

    fn mtype_of(&self, expr: &Expr) -> MtypeId {
        match &expr.kind {
            ExprKind::Symbol(mtype, _) => *mtype,
            ExprKind::Read(place) | ExprKind::RemoteRead(_, place)
                if let Type::Mtype(mtype) = self[place.variable].ty =>
            {
                mtype
            }
            ExprKind::Conditional(parts) => self.mtype_of(&parts[1]),
            _ => MtypeId(0),
        }
    }
}

/// `layout` is what stands between `%` and the conversion, such as `3`, `-3` or `03`.
fn pad(text: String, layout: &str) -> String {
    let width = layout
        .trim_start_matches('-')
        .parse()
        .unwrap_or(0)
        .min(WIDEST_FIELD);
    match (layout.chars().next(), text.strip_prefix('-')) {
        (Some('-'), _) => format!("{text:<width$}"),
        (Some('0'), Some(digits)) => format!("-{digits:0>0$}", width.saturating_sub(1)),
        (Some('0'), None) => format!("{text:0>width$}"),
        _ => format!("{text:>width$}"),
    }
}
