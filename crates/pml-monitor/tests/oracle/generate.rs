//! Random specifications, and their text.

use crate::reference::{Data, Equations, Term, Term::*, Type};
use fastrand::Rng;

pub const NAMES: [&str; 3] = ["a", "b", "c"];
pub const VALUES: i64 = 4;

const DECLARATIONS: &str = "
a(v) matches {name: 'a', value: v};
b(v) matches {name: 'b', value: v};
c(v) matches {name: 'c', value: v};
about(v) matches a(v) | b(v);
not_about(v) not matches about(v);
large(v) matches c(v) with v > 1;
";

/// What a term may use where it stands.
#[derive(Clone, Default)]
struct Context {
    variables: Vec<&'static str>,
    /// Those that surely have a value.
    bound: Vec<&'static str>,
    /// Whether an event has been consumed, so that recursion is allowed.
    guarded: bool,
}

fn data(rng: &mut Rng, variables: &[&'static str]) -> Data {
    match rng.choice(variables) {
        Some(name) if rng.u8(..5) > 0 => Data::Variable(name),
        _ => Data::Number(rng.i64(0..VALUES)),
    }
}

fn event_type(rng: &mut Rng, context: &Context) -> Type {
    let (name, data) = (NAMES[rng.usize(..3)], data(rng, &context.variables));
    match rng.u8(..20) {
        0 => Type::Any,
        1 => Type::None,
        2..=4 => Type::AnyNamed(name),
        5..=7 => Type::About(data),
        8..=10 => Type::NotAbout(data),
        11 => Type::Large(data),
        _ => Type::Named(name, data),
    }
}

fn term(rng: &mut Rng, context: &Context, depth: u32) -> Term {
    if depth == 0 {
        return match rng.u8(..16) {
            0 => Empty,
            1 => All,
            2 | 3 if context.guarded => Main,
            4 | 5 if context.guarded => Other(data(rng, &context.bound), rng.i64(0..2)),
            _ => Event(event_type(rng, context)),
        };
    }
    let part = |rng: &mut Rng| {
        let depth = rng.u32(..depth).max(rng.u32(..depth));
        Box::new(term(rng, context, depth))
    };
    match rng.u8(..20) {
        0..=2 => Then(part(rng), part(rng)),
        3 | 4 => Or(part(rng), part(rng)),
        5 | 6 => And(part(rng), part(rng)),
        7..=9 => Shuffle(part(rng), part(rng)),
        10 => Filter(event_type(rng, context), part(rng), part(rng)),
        11 => Filter(event_type(rng, context), part(rng), All.into()),
        12 => If(data(rng, &context.bound), part(rng), part(rng)),
        13 => Prefixes(part(rng)),
        14 => Optional(part(rng)),
        15 => Star(part(rng)),
        16 if rng.bool() => Plus(part(rng)),
        16 => Times(part(rng), rng.u32(1..4)),
        17 => opening(rng, context, |rng, inner| term(rng, inner, depth - 1)),
        _ => {
            let (variable, mut inner) = (["x", "y"][rng.usize(..2)], context.clone());
            inner.variables.push(variable);
            inner.bound.retain(|&each| each != variable);
            Let(variable, term(rng, &inner, depth - 1).into())
        }
    }
}

/// `{let x; a(x) rest}`.
fn opening(
    rng: &mut Rng,
    context: &Context,
    rest: impl FnOnce(&mut Rng, &Context) -> Term,
) -> Term {
    let (variable, mut inner) = (["x", "y"][rng.usize(..2)], context.clone());
    inner.variables.push(variable);
    inner.bound.push(variable);
    inner.guarded = true;
    let first = Event(Type::Named(NAMES[rng.usize(..2)], Data::Variable(variable)));
    Let(
        variable,
        Then(first.into(), rest(rng, &inner).into()).into(),
    )
}

/// Wraps more operators around `Main` with each round, as resource specifications do.
fn growing(rng: &mut Rng, context: &Context) -> Term {
    let body = opening(rng, context, |rng, context| {
        (0..rng.u8(1..4)).fold(Main, |core, _| {
            let (core, mut other) = (Box::new(core), Box::new(term(rng, context, 2)));
            let data = data(rng, &context.variables);
            let choice = rng.u8(..9);
            if choice < 3 {
                // A constraint that lets most events pass, so that the term lives long.
                let rest = Then(other, All.into()).into();
                other = Box::new(match rng.bool() {
                    true => Filter(Type::About(data), rest, All.into()),
                    false => Then(Star(Event(Type::NotAbout(data)).into()).into(), rest),
                });
            }
            match choice {
                0 | 1 => And(core, other),
                2 => And(other, core),
                3..=5 => Shuffle(core, other),
                6 | 7 => Shuffle(other, core),
                _ => Prefixes(core),
            }
        })
    });
    match rng.u8(..5) {
        4 => Star(body.into()),
        0 => Prefixes(body.into()),
        1 => Then(
            Star(Event(Type::AnyNamed("c")).into()).into(),
            Optional(body.into()).into(),
        ),
        _ => Optional(body.into()),
    }
}

pub fn equations(rng: &mut Rng) -> Equations {
    let closed = Context::default();
    let with_n = Context {
        variables: vec!["n"],
        bound: vec!["n"],
        guarded: false,
    };
    Equations {
        main: if rng.bool() {
            growing(rng, &closed)
        } else {
            term(rng, &closed, 5)
        },
        other: term(rng, &with_n, 3),
    }
}

pub fn text(equations: &Equations) -> String {
    let (main, other) = (term_text(&equations.main), term_text(&equations.other));
    format!("{DECLARATIONS}Main = {main};\nOther<n> = {other};\n")
}

fn data_text(data: Data) -> String {
    match data {
        Data::Number(number) => number.to_string(),
        Data::Variable(name) => name.to_owned(),
    }
}

fn type_text(kind: Type) -> String {
    match kind {
        Type::Any => "any".to_owned(),
        Type::None => "none".to_owned(),
        Type::Named(name, data) => format!("{name}({})", data_text(data)),
        Type::AnyNamed(name) => format!("{name}(_)"),
        Type::About(data) => format!("about({})", data_text(data)),
        Type::NotAbout(data) => format!("not_about({})", data_text(data)),
        Type::Large(data) => format!("large({})", data_text(data)),
    }
}

fn term_text(term: &Term) -> String {
    let text = term_text;
    match term {
        Empty => "empty".to_owned(),
        All => "all".to_owned(),
        Main => "Main".to_owned(),
        Event(kind) => type_text(*kind),
        Then(t, u) => format!("({} {})", text(t), text(u)),
        Or(t, u) => format!("({} \\/ {})", text(t), text(u)),
        And(t, u) => format!("({} /\\ {})", text(t), text(u)),
        Shuffle(t, u) => format!("({} | {})", text(t), text(u)),
        Filter(kind, t, u) => format!("({} >> {} : {})", type_text(*kind), text(t), text(u)),
        Let(variable, t) => format!("{{let {variable}; {}}}", text(t)),
        Other(data, 0) => format!("Other<{}>", data_text(*data)),
        Other(data, offset) => format!("Other<{}+{offset}>", data_text(*data)),
        If(data, t, u) => format!(
            "(if ({} > 1) {} else {})",
            data_text(*data),
            text(t),
            text(u)
        ),
        Prefixes(t) => format!("{}!", text(t)),
        Optional(t) => format!("{}?", text(t)),
        Star(t) => format!("{}*", text(t)),
        Plus(t) => format!("{}+", text(t)),
        Times(t, count) => format!("{}{{{count}}}", text(t)),
    }
}
