//! Compares what a verification answered with what its case expects.

use super::manifest::{Entry, Expectation, Verdict};
use super::models::Case;
use super::process::Answer;
use pml_source::Place;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

pub struct CaseResult<'a> {
    pub case: &'a Case<'a>,
    pub passed: bool,
    pub verdict: Verdict,
    pub surprises: Vec<Surprise>,
    /// The verification's own JSON, or null.
    pub json: Value,
    pub time: Duration,
}

#[derive(Default, Serialize)]
pub struct Surprise {
    pub check: Option<String>,
    pub message: String,
    pub file: Option<String>,
    pub line: Option<u64>,
    pub column: Option<u64>,
    pub explanation: String,
}

impl CaseResult<'_> {
    pub fn is_starved(&self) -> bool {
        checks(&self.json).any(|check| check["incomplete"]["reason"] == "memory")
    }
}

impl Surprise {
    /// `about` is a violation, an error or a warning, in the JSON.
    fn new(message: String, about: &Value) -> Self {
        Self {
            check: None,
            message,
            file: about["file"].as_str().map(String::from),
            line: about["line"].as_u64(),
            column: about["column"].as_u64(),
            explanation: text(&about["explanation"]).to_owned(),
        }
    }

    fn of_check(check: &Value, expected: Verdict) -> Self {
        let (name, incomplete) = (text(&check["name"]), &check["incomplete"]);
        let traces = [&check["violation"], &check["witness"], &incomplete["error"]];
        let trace = traces.into_iter().find(|it| !it.is_null());
        let trace = trace.unwrap_or(&Value::Null);
        let expected = expected.word();
        let mut message = match verdict(check) {
            Verdict::Holds => format!("{name} holds"),
            Verdict::Incomplete => {
                format!("{name} is incomplete ({})", text(&incomplete["reason"]))
            }
            _ => format!("{name} is violated"),
        };
        if expected != Verdict::Holds.word() {
            message += &format!(", but should be {expected}");
        }
        if let Some(why) = trace["message"].as_str() {
            message += &format!(": {why}");
        }
        Self {
            check: Some(name.to_owned()),
            ..Self::new(message, trace)
        }
    }

    pub fn place(&self) -> Option<Place<'_>> {
        Some(Place {
            file: self.file.as_deref()?,
            line: self.line? as u32,
            column: self.column? as u32,
        })
    }
}

pub fn judge<'a>(
    case: &'a Case<'a>,
    answer: Result<Answer, String>,
    time: Duration,
) -> CaseResult<'a> {
    let (verdict, surprises, json) = match answer {
        Ok(answer) => {
            let (verdict, surprises) = compare(case.entry, &answer);
            (verdict, surprises, answer.json)
        }
        Err(why) => {
            let (message, log) = why.split_once('\n').unwrap_or((&why, ""));
            let surprise = Surprise {
                message: message.to_owned(),
                explanation: log.to_owned(),
                ..Surprise::default()
            };
            (Verdict::Error, vec![surprise], Value::Null)
        }
    };
    CaseResult {
        case,
        passed: surprises.is_empty(),
        verdict,
        surprises,
        json,
        time,
    }
}

fn compare(entry: &Entry, Answer { json, log }: &Answer) -> (Verdict, Vec<Surprise>) {
    let mut surprises = Vec::new();
    let logged = |message, about| Surprise {
        explanation: log.clone(),
        ..Surprise::new(message, about)
    };
    if let Some(error) = list(&json["errors"]).first() {
        if !matches!(entry.expect, Expectation::Overall(Verdict::Error)) {
            surprises.push(logged(text(&error["message"]).to_owned(), error));
        }
        return (Verdict::Error, surprises);
    }

    // A goal that is missed is not the violation that a case hopes for.
    let is_goal = |check: &Value| entry.goals.iter().any(|goal| check["name"] == **goal);
    let overall = checks(json).filter(|it| !is_goal(it)).map(verdict).max();
    let overall = overall.unwrap_or(Verdict::Incomplete);
    for check in checks(json) {
        let expected = match &entry.expect {
            Expectation::ByCheck(table) => table.get(text(&check["name"])).copied(),
            &Expectation::Overall(wanted) if wanted != Verdict::Holds && !is_goal(check) => {
                continue;
            }
            Expectation::Overall(_) => None,
        };
        let expected = expected.unwrap_or(Verdict::Holds);
        if verdict(check) != expected {
            surprises.push(Surprise::of_check(check, expected));
        }
    }
    match entry.expect {
        Expectation::ByCheck(ref table) => {
            let is_missing = |name: &&String| checks(json).all(|check| check["name"] != **name);
            surprises.extend(table.keys().filter(is_missing).map(|name| Surprise {
                check: Some(name.clone()),
                message: format!("there is no check named {name}"),
                ..Surprise::default()
            }));
        }
        Expectation::Overall(wanted) if wanted != Verdict::Holds && wanted != overall => {
            let deciding = checks(json).filter(|it| !is_goal(it) && verdict(it) == overall);
            let deciding = deciding
                .map(|check| Surprise::of_check(check, wanted))
                .next();
            surprises.push(match deciding.filter(|_| overall != Verdict::Holds) {
                Some(surprise) => surprise,
                None => Surprise {
                    message: format!("every check holds, but \"{}\" was expected", wanted.word()),
                    ..Surprise::default()
                },
            });
        }
        Expectation::Overall(_) => {}
    }
    let policy = entry.arguments.policy();
    let mut warnings = list(&json["warnings"]).iter();
    if let Some(denied) = warnings.find(|it| policy.denies_kind(text(&it["kind"]))) {
        let (message, kind) = (text(&denied["message"]), text(&denied["kind"]));
        surprises.push(logged(format!("{message} (--deny {kind})"), denied));
    }
    let verdict = checks(json).map(verdict).max().unwrap_or(overall);
    (verdict, surprises)
}

/// Of a sweep, those of every run.
fn checks(json: &Value) -> impl Iterator<Item = &Value> {
    let runs = std::iter::once(json).chain(list(&json["runs"]));
    runs.flat_map(|run| list(&run["checks"]))
}

fn verdict(check: &Value) -> Verdict {
    Verdict::deserialize(&check["verdict"]).unwrap_or(Verdict::Error)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
