//! Reading a trail: one line at a time, each opened by a keyword.

use super::statement::Statement;
use super::{READABLE_VERSIONS, SIGNATURE, Setup, Trail, VERSION, check_word};
use crate::Word;
use pml_engine::{Check, Fairness, Kind, Move, Pid, Sequence, Step};
use pml_model::{Query, TransitionId};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct MalformedTrail {
    pub message: String,
    /// The bytes at fault.
    pub place: Range<usize>,
}

type Parsed<T> = Result<T, MalformedTrail>;

impl Trail {
    /// `head` is how a file starts.
    pub fn is_trail(head: &str) -> bool {
        head.trim_start_matches('\u{feff}').starts_with(SIGNATURE)
    }

    /// The way from a trail's folder to its model, if the trail that starts with `head` gives it.
    pub fn model_of(head: &str) -> Option<String> {
        let path = head.lines().find_map(|line| line.strip_prefix("model "));
        serde_json::from_str(path.filter(|_| Self::is_trail(head))?).ok()
    }

    pub fn parse(text: &str) -> Parsed<Trail> {
        let mut reader = Reader {
            text,
            ..Reader::default()
        };
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut last = lines.next().unwrap_or(text);
        reader.signature(last)?;
        while let Some(line) = lines.next() {
            if line == "end" {
                return match lines.next() {
                    Some(extra) => Err(reader.error(extra, "nothing may follow `end`")),
                    None => reader.finish(line),
                };
            }
            reader.line(line)?;
            last = line;
        }
        Err(reader.error(
            last,
            "the trail is cut short: its last line should be `end`",
        ))
    }
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    setup: Setup,
    check: Option<(String, String)>,
    fairness: Fairness,
    kind: Option<Kind>,
    shortest_in: Option<String>,
    statements: Vec<Statement>,
    keys: FxHashMap<&'a str, TransitionId>,
    steps: Sequence<Step>,
    cycle_start: Option<usize>,
}

impl<'a> Reader<'a> {
    fn signature(&self, line: &str) -> Parsed<()> {
        let message = match line.strip_prefix(SIGNATURE).map(str::trim) {
            Some(version) if READABLE_VERSIONS.contains(&version) => return Ok(()),
            Some(_) => {
                format!("this pml-check reads the trail format only up to version {VERSION}")
            }
            None if line.split(':').all(|field| field.parse::<i32>().is_ok()) => {
                "this is a trail of SPIN's; verify the model to get one of pml-check's".to_owned()
            }
            None => format!("this is not a trail, which starts with `{SIGNATURE} {VERSION}`"),
        };
        Err(self.error(line, message))
    }

    fn line(&mut self, line: &'a str) -> Parsed<()> {
        let (keyword, rest) = first_word(line);
        match keyword {
            "step" => self.steps.push(self.step(rest)?),
            "cycle" if self.cycle_start.is_some() => {
                return Err(self.error(line, "a trail has at most one cycle"));
            }
            "cycle" => self.cycle_start = Some(self.steps.len()),
            "statement" => {
                let (key, text) = first_word(rest);
                let statement = Statement::from_key(key, self.string(text)?)
                    .ok_or_else(|| self.error(key, "expected PROCTYPE#ORDINAL@LINE"))?;
                let index = TransitionId(self.statements.len() as u32);
                self.keys.insert(key, index);
                self.statements.push(statement);
            }
            "check" => {
                let (word, name) = first_word(rest);
                self.check = Some((word.to_owned(), self.string(name)?));
            }
            "fairness" => self.fairness = self.word(rest)?,
            "shows" => self.kind = Some(self.word(rest)?),
            "shortest" => self.shortest_in = Some(rest.to_owned()),
            // The user names the model to replay, which may be a copy.
            "model" => drop(self.string(rest)?),
            _ => self.setup_line(keyword, rest)?,
        }
        Ok(())
    }

    fn setup_line(&mut self, keyword: &str, rest: &str) -> Parsed<()> {
        let text = self.string(rest);
        let input = &mut self.setup.input;
        match keyword {
            "define" => match text?.split_once('=') {
                Some((name, value)) => input.defines.push((name.into(), value.into())),
                None => return Err(self.error(rest, "expected \"NAME=VALUE\"")),
            },
            "include" => input.include_dirs.push(text?.into()),
            "properties" => input.properties_file = Some(text?.into()),
            "claims" => input.claims_file = Some(text?.into()),
            "ltl" => input.queries.push(Query::Ltl(text?)),
            "invariant" => input.queries.push(Query::Invariant(text?)),
            "reach" => input.queries.push(Query::Reach(text?)),
            "goal" => input.queries.push(Query::Goal(text?)),
            "constraint" => input.queries.push(Query::Constraint(text?)),
            "fair-to" => match text?.parse() {
                Ok(fair_to) => input.fair_to.push(fair_to),
                Err(message) => return Err(self.error(rest, message)),
            },
            "monitor" => self.setup.monitor = Some(text?.into()),
            _ => return Err(self.error(keyword, "no line of a trail starts with this word")),
        }
        Ok(())
    }

    fn step(&self, words: &str) -> Parsed<Step> {
        let mut step = Step::default();
        for word in words.split_ascii_whitespace() {
            if word == "endless" {
                step.endless = true;
            } else if word.contains(':') {
                let mut sides = word.splitn(2, '>').map(|side| self.side(side));
                let (pid, transition) = sides.next().expect("a split has a first part")?;
                // Most steps have one move, and a trail may have millions of steps.
                if step.moves.is_empty() {
                    step.moves.reserve_exact(1);
                }
                step.moves.push(Move {
                    pid,
                    transition,
                    partner: sides.next().transpose()?,
                });
            } else {
                step.claim.push(self.statement(word)?);
            }
        }
        Ok(step)
    }

    fn side(&self, word: &str) -> Parsed<(Pid, TransitionId)> {
        let parts = word.split_once(':');
        let parts = parts.and_then(|(pid, key)| Some((Pid(pid.parse().ok()?), key)));
        let (pid, key) = parts.ok_or_else(|| self.error(word, "expected PID:STATEMENT"))?;
        Ok((pid, self.statement(key)?))
    }

    fn statement(&self, key: &str) -> Parsed<TransitionId> {
        let unknown = || self.error(key, "no `statement` line above has this name");
        self.keys.get(key).copied().ok_or_else(unknown)
    }

    fn string(&self, text: &str) -> Parsed<String> {
        serde_json::from_str(text).map_err(|_| self.error(text, "expected a string in quotes"))
    }

    fn word<T: Word>(&self, text: &str) -> Parsed<T> {
        T::from_word(text).ok_or_else(|| {
            let words: Vec<_> = T::ALL.iter().map(|each| each.word()).collect();
            self.error(text, format!("expected one of: {}", words.join(", ")))
        })
    }

    fn finish(mut self, end: &str) -> Parsed<Trail> {
        let (Some(check), Some(kind)) = (self.check.take(), self.kind) else {
            return Err(self.error(end, "a trail needs a `check` line and a `shows` line"));
        };
        if kind == Kind::Deadlock && check.0 != check_word(Check::Safety) {
            return Err(self.error(end, "a deadlock fits no check but safety"));
        }
        Ok(Trail {
            setup: self.setup,
            check,
            fairness: self.fairness,
            kind,
            shortest_in: self.shortest_in,
            statements: self.statements,
            steps: self.steps,
            cycle_start: self.cycle_start,
        })
    }

    /// `part` is a slice of the text.
    fn error(&self, part: &str, message: impl Into<String>) -> MalformedTrail {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        MalformedTrail {
            message: message.into(),
            place: start..start + part.len(),
        }
    }
}

/// Both halves are slices of `text`, even if empty, so that errors can point at them.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find([' ', '\t']).unwrap_or(text.len()));
    (word, rest.trim_start())
}
