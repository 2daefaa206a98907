//! A verdict with its explanation, as data and as text.

use crate::{
    QuotedEvent,
    data::Value,
    events::Event,
    program::{Label, Node, Piece, Program, Test},
    rewrite::Closure,
};
use indexmap::{IndexMap, IndexSet};
use pml_source::printable;
use serde::Serialize;
use std::{cmp::Reverse, fmt};

/// How many expected or owed event types a report lists.
const LISTED: usize = 8;
/// Values are shown up to this many bytes.
const SHOWN_BYTES: usize = 80;

/// RML's four verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The trace is correct, and so is every continuation.
    True,
    /// The trace is correct so far.
    MaybeTrue,
    /// No event was rejected, but something is owed.
    MaybeFalse,
    /// An event was rejected.
    False,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    /// How many events were read, with any rejected one.
    pub events: u64,
    pub rejected: Option<QuotedEvent>,
    /// What could have come in place of the rejected event, the closest to it first.
    pub expected: Vec<Expectation>,
    /// What an unfinished trace owes. Each entry is a choice of event types.
    pub owed: Vec<Vec<Expectation>>,
    /// How many more are expected or owed than are listed.
    pub omitted: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Expectation {
    /// With the values of its arguments, such as `release(0, 42)`.
    pub event_type: String,
    /// What a type declared with `not` rules out.
    pub except: Vec<String>,
    pub bound: Vec<BoundValue>,
}

/// A value that an earlier event gave to a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct BoundValue {
    pub variable: String,
    pub value: Value,
    pub by: QuotedEvent,
}

impl Verdict {
    pub fn is_accepted(self) -> bool {
        matches!(self, Self::True | Self::MaybeTrue)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::True => "True",
            Self::MaybeTrue => "Maybe True",
            Self::MaybeFalse => "Maybe False",
            Self::False => "False",
        })
    }
}

fn show(value: &Value) -> String {
    let text = value.to_string();
    match text.floor_char_boundary(SHOWN_BYTES) {
        end if end < text.len() => format!("{}...", &text[..end]),
        _ => text,
    }
}

fn test_of<'a>(program: &'a Program, closure: &Closure) -> &'a Test {
    match program[closure.node] {
        Node::Event(test) => &program[test],
        _ => unreachable!("only event types are expected"),
    }
}

impl Expectation {
    fn new(program: &Program, closure: &Closure) -> Self {
        let test = test_of(program, closure);
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => text.replace(['\r', '\n'], " "),
            Piece::Variable(variable) => (closure.environment.value(*variable))
                .map_or_else(|| program.name(*variable).to_owned(), show),
        };
        let text = |label: &Label| label.iter().map(piece).collect();
        let bound = closure
            .environment
            .only(test.variables)
            .filter_map(|binding| {
                Some(BoundValue {
                    variable: program.name(binding.variable).to_owned(),
                    value: binding.value.clone(),
                    by: QuotedEvent::clone(binding.origin.as_ref()?),
                })
            });
        Self {
            event_type: text(&test.label),
            except: test.except.iter().map(text).collect(),
            bound: bound.collect(),
        }
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.event_type)?;
        if !self.except.is_empty() {
            write!(f, ": anything but {}", self.except.join(" or "))?;
        }
        Ok(())
    }
}

/// The first few distinct items, and how many more there are.
fn shortlist<T: std::hash::Hash + Eq>(items: impl Iterator<Item = T>) -> (Vec<T>, usize) {
    let distinct: IndexSet<_> = items.collect();
    let omitted = distinct.len().saturating_sub(LISTED);
    (distinct.into_iter().take(LISTED).collect(), omitted)
}

impl Report {
    fn new(verdict: Verdict, events: u64) -> Self {
        Self {
            verdict,
            events,
            rejected: None,
            expected: Vec::new(),
            owed: Vec::new(),
            omitted: 0,
        }
    }

    pub(crate) fn of_acceptance(events: u64, for_ever: bool) -> Self {
        Self::new(
            if for_ever {
                Verdict::True
            } else {
                Verdict::MaybeTrue
            },
            events,
        )
    }

    pub(crate) fn of_rejection(program: &Program, event: &Event, expected: &[Closure]) -> Self {
        let mut expected: Vec<_> = (expected.iter())
            .filter(|each| !test_of(program, each).alternatives.is_empty())
            .collect();
        // A value that many obligations have, such as an entity, says less than a rare one.
        let shared = |closure: &Closure| -> Vec<Value> {
            let values = closure
                .environment
                .only(test_of(program, closure).variables);
            values
                .map(|each| &each.value)
                .filter(|value| event.json.contains(value))
                .cloned()
                .collect()
        };
        let mut holders = IndexMap::<Value, usize>::new();
        for value in expected.iter().flat_map(|each| shared(each)) {
            *holders.entry(value).or_default() += 1;
        }
        expected.sort_by_cached_key(|each| {
            Reverse(
                shared(each)
                    .iter()
                    .map(|value| u32::MAX as usize / holders[value])
                    .sum::<usize>(),
            )
        });
        let (expected, omitted) =
            shortlist(expected.iter().map(|each| Expectation::new(program, each)));
        Self {
            rejected: Some(event.quoted().clone()),
            expected,
            omitted,
            ..Self::new(Verdict::False, event.quoted().number)
        }
    }

    pub(crate) fn of_debt(program: &Program, events: u64, owed: &[Vec<Closure>]) -> Self {
        let choice = |choice: &Vec<Closure>| -> Vec<_> {
            shortlist(choice.iter().map(|each| Expectation::new(program, each))).0
        };
        let (owed, omitted) = shortlist(owed.iter().map(choice));
        Self {
            owed,
            omitted,
            ..Self::new(Verdict::MaybeFalse, events)
        }
    }

    /// One line: "accepted" or "rejected", RML's verdict, and what that means here.
    pub fn headline(&self) -> String {
        let events = match self.events {
            1 => "1 event".to_owned(),
            count => format!("{count} events"),
        };
        let meaning = match self.verdict {
            Verdict::True => format!("{events}; no later event could be wrong"),
            Verdict::MaybeTrue => {
                format!("{events}; nothing is owed, but a later event could be wrong")
            }
            Verdict::MaybeFalse => format!("the trace ends unfinished after {events}"),
            Verdict::False => format!("event {} is not allowed", self.events),
        };
        let outcome = if self.verdict.is_accepted() {
            "accepted"
        } else {
            "rejected"
        };
        format!("{outcome} ({}): {meaning}", self.verdict)
    }

    /// The explanation, safe for a terminal. An accepted trace needs none.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.rejected.as_ref().map(QuotedEvent::to_string));
        let mut items: Vec<_> = self.expected.iter().map(Expectation::to_string).collect();
        items.extend(self.owed.iter().map(|choice| {
            choice
                .iter()
                .map(Expectation::to_string)
                .collect::<Vec<_>>()
                .join(", or ")
        }));
        // Obligations opened by different events can read alike.
        if self.rejected.is_some() {
            items = IndexSet::<_>::from_iter(items).into_iter().collect();
        }
        let heading = match (self.verdict, items.len()) {
            (Verdict::True | Verdict::MaybeTrue, _) => return lines,
            (Verdict::MaybeFalse, _) => "still owed:",
            (Verdict::False, 0) => "the specification has no way to go on with it",
            (Verdict::False, 1) => "expected instead:",
            (Verdict::False, _) => "expected instead, one of:",
        };
        lines.push(heading.to_owned());
        lines.extend(items.iter().map(|item| format!("  {item}")));
        if self.omitted > 0 {
            lines.push(format!("  and {} more", self.omitted));
        }

        let mut sources = IndexMap::<_, IndexSet<_>>::new();
        let listed = self.expected.iter().chain(self.owed.iter().flatten());
        for BoundValue {
            variable,
            value,
            by,
        } in listed.flat_map(|each| &each.bound)
        {
            sources
                .entry(by)
                .or_default()
                .insert(format!("{variable} = {}", show(value)));
        }
        for (by, values) in sources {
            lines.push(format!(
                "{} came from {by}",
                Vec::from_iter(values).join(", ")
            ));
        }
        lines
            .iter()
            .map(|line| printable(line).into_owned())
            .collect()
    }
}
