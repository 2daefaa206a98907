//! Reads `pml-check.toml`. Every mistake in it is found before any case runs.

use crate::cli::{grammar, verify};
use clap::FromArgMatches;
use pml_check::{Diagnostic, Error, Files};
use pml_source::{SOURCE_MEBIBYTES, Sources, Span};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::{Spanned, Value};

pub struct Manifest {
    /// Where its paths start.
    pub folder: PathBuf,
    pub entries: Vec<Entry>,
}

/// One `[[case]]`, which may stand for many models.
pub struct Entry {
    pub name: Option<String>,
    pub model: String,
    pub expect: Expectation,
    pub goals: Vec<String>,
    pub is_confined: bool,
    /// The options of its verification, as they are passed and as they are read.
    pub words: Vec<String>,
    pub arguments: verify::Arguments,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Expectation {
    Overall(Verdict),
    /// A check that is not listed must hold.
    ByCheck(BTreeMap<String, Verdict>),
}

/// In rising order of precedence, as for the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Incomplete,
    Violated,
    /// The model is refused.
    Error,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Incomplete => "incomplete",
            Self::Violated => "violated",
            Self::Error => "error",
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    case: Vec<Spanned<Written>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: Option<String>,
    model: Spanned<String>,
    arguments: Option<Spanned<Vec<String>>>,
    expect: Option<Spanned<Value>>,
    #[serde(default)]
    reach: BTreeMap<String, String>,
    include_only: Option<Vec<String>>,
}

/// A message, and the bytes that it is about.
type Mistake = (String, Range<usize>);

impl Manifest {
    pub fn read(path: &Path, max_memory: Option<u64>) -> Result<Self, Error> {
        let text = (Files::default().read_text(path, SOURCE_MEBIBYTES))
            .map_err(|why| Error::unreadable(path.display(), why))?;
        let entries = entries(&text, max_memory).map_err(|(message, place)| {
            let mut sources = Sources::default();
            let file = sources.add(path.display().to_string(), &*text);
            let error = Diagnostic::error(message).at(Span::new(file, place));
            Error::within(&sources, error)
        })?;
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self { folder, entries })
    }
}

fn entries(text: &str, max_memory: Option<u64>) -> Result<Vec<Entry>, Mistake> {
    let document: Document = toml::from_str(text)
        .map_err(|error| (error.message().to_owned(), error.span().unwrap_or(0..0)))?;
    if document.case.is_empty() {
        return Err(("the manifest has no `[[case]]`".into(), 0..0));
    }
    let each = document.case.into_iter();
    each.map(|case| entry(case.span(), case.into_inner(), max_memory))
        .collect()
}

fn entry(whole: Range<usize>, case: Written, max_memory: Option<u64>) -> Result<Entry, Mistake> {
    let model = case.model.get_ref();
    if let Err(error) = glob::Pattern::new(model) {
        return Err((error.msg.to_owned(), case.model.span()));
    }
    if case.include_only.is_some() && model.contains("**") {
        let message = "`**` follows links, so it cannot go with `include_only`: use `*/*`";
        return Err((message.into(), case.model.span()));
    }

    let mut words = vec!["--json".to_owned(), "--explain".to_owned()];
    words.extend(case.arguments.iter().flat_map(|it| it.get_ref().clone()));
    let place = case.arguments.as_ref().map_or(whole.clone(), Spanned::span);
    let own = read_options(&words).map_err(|message| (message, place.clone()))?;
    if max_memory.is_some() && own.search.max_memory > max_memory {
        return Err((
            "this asks for more memory than all cases have".into(),
            place,
        ));
    }
    if own.output.trail_dir.is_none() && !own.output.no_trail {
        words.push("--no-trail".into());
    }
    words.extend((case.reach.iter()).map(|(name, goal)| format!("--goal={name}={goal}")));
    match case.include_only.as_deref() {
        Some([]) => words.push("--include-only".into()),
        folders => {
            let folders = folders.unwrap_or_default().iter();
            words.extend(folders.map(|folder| format!("--include-only={folder}")));
        }
    }
    Ok(Entry {
        name: case.name,
        model: case.model.into_inner(),
        expect: (case.expect).map_or(Ok(Expectation::Overall(Verdict::Holds)), expectation)?,
        goals: case.reach.into_keys().collect(),
        is_confined: case.include_only.is_some(),
        arguments: read_options(&words).map_err(|message| (message, whole))?,
        words,
    })
}

fn read_options(words: &[String]) -> Result<verify::Arguments, String> {
    let words = words.iter().map(String::as_str);
    let line = ["pml-check", "MODEL"].into_iter().chain(words);
    let matches = grammar().try_get_matches_from(line);
    let arguments = matches.and_then(|it| verify::Arguments::from_arg_matches(&it));
    arguments.map_err(|error| {
        let text = error.to_string();
        let first = text
            .lines()
            .next()
            .and_then(|it| it.strip_prefix("error: "));
        first
            .unwrap_or("these are not the options of a verification")
            .to_owned()
    })
}

fn expectation(written: Spanned<Value>) -> Result<Expectation, Mistake> {
    let place = written.span();
    let read = match written.into_inner() {
        table @ Value::Table(_) => table.try_into().map(Expectation::ByCheck),
        word => word.try_into().map(Expectation::Overall),
    };
    read.map_err(|_: toml::de::Error| {
        let message = r#"expected "holds", "violated", "incomplete" or "error", or a table of checks with such words"#;
        (message.into(), place)
    })
}
