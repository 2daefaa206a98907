//! From files and command-line arguments to a model.

use crate::resolve::{self, Asked};
use crate::{FairTo, Model, ProctypeId, PropertyId, lints, meaningless};
use pml_ltl::Formula;
use pml_source::{Diagnostic, FileId, Files, Refusal, Severity, Sources, Span};
use pml_syntax::{
    Reader,
    ast::{Item, ProcessKind},
    limits,
};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// Enough for the deepest input that `pml_syntax::limits` lets through, even unoptimised.
pub const STACK_SIZE: usize = 64 << 20;
/// How much of such a stack a caller may have used, and still have enough.
const STACK_SLACK: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub path: PathBuf,
    /// In place of reading `path`.
    pub text: Option<String>,
    /// Names and values, as in `-D NAME=VALUE`. A bare `-D NAME` has the value `1`.
    pub defines: Vec<(String, String)>,
    pub include_dirs: Vec<PathBuf>,
    /// If given, the model's `#include` reads only the files in these folders.
    pub include_only: Option<Vec<PathBuf>>,
    /// Its `ltl` blocks replace the model's.
    pub properties_file: Option<PathBuf>,
    /// Its never claims replace the model's. It is read as if it followed the model's text.
    pub claims_file: Option<PathBuf>,
    pub queries: Vec<Query>,
    /// A label that no process has is refused.
    pub fair_to: Vec<FairTo>,
    /// Where the model, its includes and the properties file are read from.
    pub files: Files,
}

/// Text from the command line. It sees the model's macros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    /// A formula, or the name of an `ltl` block.
    Ltl(String),
    Invariant(String),
    Reach(String),
    /// A `Reach` with a name of its own, as `NAME=EXPRESSION`.
    Goal(String),
    /// See [`Property::is_constraint`](crate::Property::is_constraint).
    Constraint(String),
}

#[derive(Clone, Debug)]
pub struct Loaded {
    pub model: Model,
    pub warnings: Vec<Diagnostic>,
    /// One for each query.
    pub queries: Vec<PropertyId>,
    /// The `ltl` blocks that are left out of the model, each with the error that asking for it gives.
    pub uncheckable: Vec<(String, Diagnostic)>,
    /// The never claims that must not be checked, likewise. They stay in the model.
    pub uncheckable_claims: Vec<(ProctypeId, Diagnostic)>,
}

impl Loaded {
    /// Whether this never claim may be checked.
    pub fn require_claim(&self, claim: ProctypeId) -> Result<(), Diagnostic> {
        let refused = self.uncheckable_claims.iter().find(|(id, _)| *id == claim);
        refused.map_or(Ok(()), |(_, error)| Err(error.clone()))
    }
}

/// A failure holds warnings too. Its errors may all be with the reader.
type Outcome<T> = Result<T, Vec<Diagnostic>>;

pub fn load(input: &Input) -> Result<Loaded, Refusal> {
    let (mut loaded, sources, mut warnings) =
        unless_refused(&input.files, |reader| read_and_resolve(reader, input))?;
    warnings.append(&mut loaded.warnings);
    loaded.warnings = distinct(warnings);
    loaded.model.sources = sources;
    Ok(loaded)
}

/// Reads a formula about no model. Gives it with the text of each proposition, and any warnings,
/// which point into a first source that holds `text`.
pub fn parse_formula(text: &str) -> Result<(Formula, Vec<String>, Vec<Diagnostic>), Refusal> {
    let ((formula, propositions), _, warnings) = unless_refused(&Files::default(), |reader| {
        let file = reader.add_text("formula", text);
        let written = reader.free_formula(file)?;
        Ok(resolve::free_formula(&written, reader.sources()))
    })?;
    Ok((formula, propositions, warnings))
}

/// Does `work` on a new stack unless the caller's is large enough, so that no input can overflow it.
/// Gives the reader's errors and warnings, and then those of `work`.
pub(crate) fn with_reader<T>(
    files: &Files,
    work: impl FnOnce(&mut Reader) -> (T, Vec<Diagnostic>),
) -> (T, Sources, Vec<Diagnostic>) {
    stacker::maybe_grow(STACK_SIZE - STACK_SLACK, STACK_SIZE, || {
        let mut reader = Reader::new(files.clone());
        let (value, later) = work(&mut reader);
        let (sources, diagnostics) = reader.finish(later);
        (value, sources, diagnostics)
    })
}

/// The value and the warnings, or else the first few errors.
pub(crate) fn unless_refused<T>(
    files: &Files,
    work: impl FnOnce(&mut Reader) -> Outcome<T>,
) -> Result<(T, Sources, Vec<Diagnostic>), Refusal> {
    let (value, sources, mut diagnostics) = with_reader(files, |reader| match work(reader) {
        Ok(value) => (Some(value), Vec::new()),
        Err(found) => (None, found),
    });
    let is_error = |each: &Diagnostic| each.severity == Severity::Error;
    if let Some(value) = value.filter(|_| !diagnostics.iter().any(is_error)) {
        return Ok((value, sources, diagnostics));
    }
    diagnostics.retain(is_error);
    let mut diagnostics = distinct(diagnostics);
    diagnostics.truncate(limits::ERRORS);
    Err(Refusal {
        sources,
        diagnostics,
    })
}

/// What is wrong in a macro or inline is said once, however often it is used.
pub(crate) fn distinct(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let written_at = |each: &Diagnostic| {
        each.span().map(|span| Span {
            expansion: None,
            ..span
        })
    };
    diagnostics.retain(|each| seen.insert((written_at(each), each.message.clone())));
    diagnostics
}

/// Adds the model's text, and takes the options that say how to read it.
pub(crate) fn open(reader: &mut Reader, input: &Input) -> Outcome<FileId> {
    let file = match &input.text {
        Some(text) => reader.add_text(&input.path.to_string_lossy(), text),
        None => reader.add_file(&input.path)?,
    };
    reader.configure(&input.defines, &input.include_dirs)?;
    if let Some(folders) = &input.include_only {
        reader.confine_includes(folders);
    }
    Ok(file)
}

pub(crate) fn read_and_resolve(reader: &mut Reader, input: &Input) -> Outcome<Loaded> {
    read_and_resolve_with(reader, input, None)
}

pub(crate) fn read_and_resolve_with(
    reader: &mut Reader,
    input: &Input,
    watch: Option<&str>,
) -> Outcome<Loaded> {
    let file = open(reader, input)?;
    let mut items = reader.items(file)?;
    if let Some(path) = &input.claims_file {
        replace_items(reader, &mut items, path, ("never claims", is_claim))?;
    }
    reader.end_model(file);
    if let Some(path) = &input.properties_file {
        replace_items(reader, &mut items, path, ("`ltl` blocks", is_ltl))?;
    }
    if reader.has_errors() {
        // A question about a model that is partly missing would only add false errors.
        return resolve::model(reader, file, items, &[], &[]);
    }
    let blocks = resolve::block_names(&items, reader.symbols());
    let asked = input
        .queries
        .iter()
        .map(|query| read_query(reader, query, &blocks));
    let mut asked = asked.collect::<Outcome<Vec<_>>>()?;
    if let Some(text) = watch {
        let file = reader.add_text(crate::watch::WATCH, text);
        asked.push(Asked::Watch(reader.aside(file)?));
    }
    reader.check_defines()?;
    let mut loaded = resolve::model(reader, file, items, &asked, &input.fair_to)?;
    meaningless::set_aside(&mut loaded)
        .map_err(|errors| [&errors[..], &loaded.warnings].concat())?;
    let model = &loaded.model;
    let asks_nothing = loaded.queries.iter().all(|&id| model[id].is_constraint);
    let checked = (model.property_ids()).filter(|id| asks_nothing || loaded.queries.contains(id));
    (loaded.warnings).extend(checked.flat_map(|id| lints::about(model, &model[id])));
    Ok(loaded)
}

/// Puts the items of a file, which must all be of one kind, in place of the model's of that kind.
fn replace_items(
    reader: &mut Reader,
    items: &mut Vec<Item>,
    path: &Path,
    (kind, is_of_kind): (&str, fn(&Item) -> bool),
) -> Outcome<()> {
    let file = reader.add_file(path)?;
    let new = reader.items(file)?;
    if (new.is_empty() && !reader.has_errors()) || !new.iter().all(is_of_kind) {
        let message = format!(
            "`{}` must hold {kind}, and nothing else but macros",
            path.display()
        );
        return Err(vec![Diagnostic::error(message)]);
    }
    items.retain(|item| !is_of_kind(item));
    items.extend(new);
    Ok(())
}

fn is_claim(item: &Item) -> bool {
    matches!(item, Item::Process(process) if process.kind == ProcessKind::Never)
}

fn is_ltl(item: &Item) -> bool {
    matches!(item, Item::Ltl { .. })
}

fn read_query(reader: &mut Reader, query: &Query, blocks: &[String]) -> Outcome<Asked> {
    let (option, text, asked): (_, _, fn(_) -> _) = match query {
        Query::Ltl(text) => match blocks.iter().position(|name| name == text.trim()) {
            Some(block) => return Ok(Asked::Block(block)),
            None => ("--ltl", text, Asked::Ltl),
        },
        Query::Invariant(text) => ("--invariant", text, Asked::Invariant),
        Query::Reach(text) => ("--reach", text, Asked::Reach),
        Query::Constraint(text) => ("--constraint", text, Asked::Constraint),
        Query::Goal(goal) => {
            let (name, text) = goal.split_once('=').unwrap_or((goal, ""));
            let file = reader.add_text("--goal", text);
            return Ok(Asked::Goal(name.into(), reader.formula(file)?));
        }
    };
    let file = reader.add_text(option, text);
    reader.formula(file).map(asked)
}
