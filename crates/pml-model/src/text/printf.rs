//! What `printf` prints.

use crate::{Expr, ExprKind, Model, MtypeId, Type};

/// A wider field is cut to this, so that a model cannot ask for a gigabyte of spaces.
const WIDEST_FIELD: usize = 1000;

/// Plain text, or what a `%` opens.
struct Piece<'a> {
    text: &'a str,
    /// Its layout and its letter, if it takes an argument.
    conversion: Option<(&'a str, char)>,
}

fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let mut conversion = None;
        let length = match rest.strip_prefix('%') {
            None => rest.bytes().position(|it| it == b'%').unwrap_or(rest.len()),
            Some(after) if after.starts_with('%') => 2,
            Some(after) => {
                let tail = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
                let layout = &after[..after.len() - tail.len()];
                let letter = tail.chars().next().filter(char::is_ascii_alphabetic);
                conversion = letter
                    .filter(|&c| matches!(c, 'd' | 'u' | 'x' | 'o' | 'c' | 'e' | 'i'))
                    .map(|c| (layout, c));
                1 + layout.len() + usize::from(letter.is_some())
            }
        };
        let text = rest.get(..length).filter(|text| !text.is_empty())?;
        rest = &rest[length..];
        Some(Piece { text, conversion })
    })
}

/// Why a `printf` with this many arguments will not print what was meant, if it will not.
pub(crate) fn format_warning(format: &str, mut arguments: usize) -> Option<String> {
    pieces(format).find_map(|Piece { text, conversion }| {
        let why = match conversion {
            Some(_) if arguments == 0 => "has no argument",
            None if text.starts_with('%') && text.ends_with(char::is_alphabetic) => {
                "is no conversion"
            }
            _ => {
                arguments -= usize::from(conversion.is_some());
                return None;
            }
        };
        Some(format!("`{text}` {why}, and is printed as it stands"))
    })
}

impl Model {
    /// `values` are those of `arguments`. A conversion that is unknown, or has no argument, is
    /// printed as it stands.
    pub fn printed(&self, format: &str, arguments: &[Expr], values: &[i32]) -> String {
        let mut output = String::with_capacity(format.len());
        self.print(&mut output, format, arguments, values);
        output
    }

    /// Appends what [`Model::printed`] gives. A simulation may spend most of its time here.
    pub fn print(&self, output: &mut String, format: &str, arguments: &[Expr], values: &[i32]) {
        let mut arguments = arguments.iter().zip(values.iter().copied());
        for piece in pieces(format) {
            match piece
                .conversion
                .and_then(|it| Some((it, arguments.next()?)))
            {
                Some((("", 'd'), (_, value))) => output.push_str(itoa::Buffer::new().format(value)),
                Some(((layout, conversion), (argument, value))) => {
                    output.push_str(&pad(self.convert(conversion, argument, value), layout));
                }
                None => output.push_str(if piece.text == "%%" { "%" } else { piece.text }),
            }
        }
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
