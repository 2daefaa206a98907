//! Which model to load, and which checks to make.

use crate::{Checker, Error};
use pml_engine::Check;
use pml_model::{FairTo, Input, Loaded, Model, ProctypeId, Query, Role};
use pml_report::{Setup, argument_of};
use pml_source::{Diagnostic, Files, closest};
use std::path::PathBuf;

/// With no check named, everything that the model states is checked.
#[derive(Clone, Debug)]
pub struct Request {
    setup: Setup,
    named: Vec<Named>,
    watches: Vec<String>,
}

#[derive(Clone, Debug)]
enum Named {
    Stated,
    Fixed(Check),
    Never(Option<String>),
    Claim(String),
    /// Those of the file, unless some are named.
    ClaimsFile,
    /// An index into the input's queries.
    Query(usize),
}

impl Request {
    pub fn new(model: impl Into<PathBuf>) -> Self {
        let input = Input {
            path: model.into(),
            ..Input::default()
        };
        Self {
            setup: Setup {
                input,
                monitor: None,
            },
            named: Vec::new(),
            watches: Vec::new(),
        }
    }

    /// A model that is in no file. Messages call it `name`.
    pub fn from_text(name: &str, text: &str) -> Self {
        let mut request = Self::new(name);
        request.setup.input.text = Some(text.to_owned());
        request
    }

    /// Reads the model, and every other file, from `files` in place of the disk.
    pub fn files(mut self, files: Files) -> Self {
        self.setup.input.files = files;
        self
    }

    /// Like `-D NAME=VALUE`. It replaces an earlier value.
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        let defines = &mut self.setup.input.defines;
        defines.retain(|(earlier, _)| earlier != name);
        defines.push((name.to_owned(), value.to_string()));
        self
    }

    /// Like `-I FOLDER`.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.setup.input.include_dirs.push(folder.into());
        self
    }

    /// Lets the model's `#include` read only the files in these folders, and looks for them there.
    pub fn include_only(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let folders: Vec<_> = folders.into_iter().map(Into::into).collect();
        self.setup.input.include_dirs.extend(folders.clone());
        self.setup.input.include_only = Some(folders);
        self
    }

    /// Leaves out the runs in which some process can execute the statement with this label again and
    /// again, but stops doing so. It adds to [`Settings::fairness`](crate::Settings::fairness).
    pub fn fair_to(self, label: &str) -> Self {
        self.with_fairness(label, false)
    }

    /// As [`Request::fair_to`], but only for a statement that stays enabled.
    pub fn weakly_fair_to(self, label: &str) -> Self {
        self.with_fairness(label, true)
    }

    fn with_fairness(mut self, label: &str, is_weak: bool) -> Self {
        let (all, new) = (
            &mut self.setup.input.fair_to,
            FairTo {
                label: label.into(),
                is_weak,
            },
        );
        if !all.contains(&new) {
            all.push(new);
        }
        self
    }

    /// Everything that the model states, beside the checks that are named.
    pub fn stated(self) -> Self {
        self.with(Named::Stated)
    }

    /// Assertions, run-time errors, deadlocks, `trace` and `notrace`.
    pub fn safety(self) -> Self {
        self.with(Named::Fixed(Check::Safety))
    }

    /// The name of an `ltl` block, or a formula.
    pub fn ltl(self, name_or_formula: &str) -> Self {
        self.query(Query::Ltl(name_or_formula.to_owned()))
    }

    /// Puts the `ltl` blocks of `file` in place of the model's, and changes no other check. All of
    /// them are checked, unless [`Request::ltl`] names some.
    pub fn properties(mut self, file: impl Into<PathBuf>) -> Self {
        self.setup.input.properties_file = Some(file.into());
        self
    }

    /// One never claim, or all of them.
    pub fn never(self, name: Option<&str>) -> Self {
        self.with(Named::Never(name.map(str::to_owned)))
    }

    /// Puts the never claims of `file` in place of the model's, as `spin -N` does. All of them are
    /// checked, unless [`Request::never`] or [`Request::claim`] names some.
    pub fn claims(mut self, file: impl Into<PathBuf>) -> Self {
        self.setup.input.claims_file = Some(file.into());
        self.with(Named::ClaimsFile)
    }

    /// An `ltl` block or a never claim, whichever has this name. If none has, it may be a file for
    /// [`Request::claims`].
    pub fn claim(self, name: &str) -> Self {
        self.with(Named::Claim(name.to_owned()))
    }

    /// Cycles through `accept` labels. A model that has none is refused.
    pub fn accept(self) -> Self {
        self.with(Named::Fixed(Check::Accept))
    }

    /// Cycles that pass no `progress` label.
    pub fn progress(self) -> Self {
        self.with(Named::Fixed(Check::Progress))
    }

    /// Holds if `expression` is true in every reachable state.
    pub fn invariant(self, expression: &str) -> Self {
        self.query(Query::Invariant(expression.to_owned()))
    }

    /// Holds if `expression` is true in some reachable state.
    pub fn reach(self, expression: &str) -> Self {
        self.query(Query::Reach(expression.to_owned()))
    }

    /// A [`Request::reach`] with a name, which holds no `=`. It adds to the checks that would be
    /// made without it.
    pub fn goal(self, name: &str, expression: &str) -> Self {
        self.query(Query::Goal(format!("{name}={expression}")))
    }

    /// No search goes on from a state in which `expression` is false. If one meets such a state, its
    /// checks can be violated or reached, and else are incomplete.
    pub fn constraint(mut self, expression: &str) -> Self {
        let constraint = Query::Constraint(expression.to_owned());
        self.setup.input.queries.push(constraint);
        self
    }

    /// Holds if the events that each run prints satisfy an RML specification.
    pub fn monitor(mut self, specification: impl Into<PathBuf>) -> Self {
        self.setup.monitor = Some(specification.into());
        self.with(Named::Fixed(Check::Monitor))
    }

    /// Like `--watch EXPR`: see [`Checker::watch`].
    pub fn watch(mut self, expression: &str) -> Self {
        self.watches.push(expression.to_owned());
        self
    }

    fn with(mut self, named: Named) -> Self {
        self.named.push(named);
        self
    }

    fn query(mut self, query: Query) -> Self {
        let index = self.setup.input.queries.len();
        self.setup.input.queries.push(query);
        self.with(Named::Query(index))
    }

    pub fn load(&self) -> Result<Checker, Error> {
        let request = self.with_claims_file()?;
        let mut checker = Checker::load(request.setup.clone(), |loaded| request.checks(loaded))?;
        for text in &self.watches {
            checker.watch(text)?;
        }
        Ok(checker)
    }

    /// The same, where a [`Request::claim`] that can only mean a file has become that.
    fn with_claims_file(&self) -> Result<Self, Error> {
        let (mut request, input) = (self.clone(), &self.setup.input);
        for named in &mut request.named {
            let (Named::Claim(name), None) = (&*named, &request.setup.input.claims_file) else {
                continue;
            };
            let could_be_name = name.chars().all(|it| it.is_alphanumeric() || it == '_');
            if !could_be_name
                || (input.files.identify(name.as_ref()).is_some()
                    && !has_claim(&pml_model::load(input)?, name))
            {
                request.setup.input.claims_file = Some(name.into());
                *named = Named::ClaimsFile;
            }
        }
        Ok(request)
    }

    /// Each once, in the order in which they were named.
    fn checks(&self, loaded: &Loaded) -> Result<Vec<Check>, Diagnostic> {
        let model = &loaded.model;
        let properties = model.property_ids().map(Check::Property);
        let blocks: Vec<_> = properties
            .filter(|&check| argument_of(check, model).is_none())
            .collect();
        let is_claim = |&id: &ProctypeId| model[id].role == Role::Never;
        let claims: Vec<_> = (model.proctype_ids().filter(is_claim).map(Check::Never)).collect();
        let find = |what, name, among: &[Check]| find(model, what, name, among);
        // Asking for a block that cannot be checked is an error. None asks for them all.
        let require_blocks = |name: Option<&String>| {
            let mut uncheckable = loaded.uncheckable.iter();
            let asked = uncheckable.find(|(block, _)| name.is_none_or(|name| name == block));
            asked.map_or(Ok(()), |(_, error)| Err(error.clone()))
        };

        let mut checks = Vec::new();
        let queries = &self.setup.input.queries;
        let is_goal =
            |it: &Named| matches!(*it, Named::Query(at) if matches!(queries[at], Query::Goal(_)));
        let unnamed = self.named.iter().all(is_goal).then_some(&Named::Stated);
        for named in unnamed.into_iter().chain(&self.named) {
            match named {
                Named::Stated => {
                    require_blocks(None)?;
                    checks.extend(Check::stated_by(model));
                }
                Named::Fixed(Check::Accept)
                    if !Check::stated_by(model).contains(&Check::Accept) =>
                {
                    return Err(no_accept_label(!blocks.is_empty() || !claims.is_empty()));
                }
                Named::Fixed(check) => checks.push(*check),
                Named::Query(index) => checks.push(Check::Property(loaded.queries[*index])),
                Named::Never(Some(name)) => checks.push(find("never claim", name, &claims)?),
                Named::Never(None) if claims.is_empty() => {
                    return Err(Diagnostic::error("the model has no never claim"));
                }
                Named::Never(None) => checks.extend(&claims),
                Named::ClaimsFile => {}
                Named::Claim(name) => {
                    require_blocks(Some(name))?;
                    let both = [&blocks[..], &claims].concat();
                    checks.push(find("ltl block or never claim", name, &both)?);
                }
            }
        }
        if self.setup.input.claims_file.is_some() && !claims.iter().any(|it| checks.contains(it)) {
            checks.extend(&claims);
        }
        let has_file = self.setup.input.properties_file.is_some();
        if has_file && !blocks.iter().any(|block| checks.contains(block)) {
            require_blocks(None)?;
            checks.extend(blocks);
        }
        let mut seen = rustc_hash::FxHashSet::default();
        checks.retain(|&check| seen.insert(check));
        Ok(checks)
    }
}

/// Reads `NAME[=VALUE]`. As for a C compiler, a macro with no value is 1.
pub fn parse_define(text: &str) -> Result<(String, String), String> {
    let (head, value) = text.split_once('=').unwrap_or((text, "1"));
    let name = head.split('(').next().unwrap_or(head);
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name {
        Ok((head.to_owned(), value.to_owned()))
    } else {
        Err(format!("`{name}` is not a macro's name"))
    }
}

/// Whether an `ltl` block or a never claim has this name.
fn has_claim(loaded: &Loaded, name: &str) -> bool {
    let is_claim = |check: &Check| matches!(check, Check::Property(_) | Check::Never(_));
    let mut claims = Check::stated_by(&loaded.model).into_iter().filter(is_claim);
    claims.any(|it| it.name(&loaded.model) == name)
        || loaded.uncheckable.iter().any(|it| it.0 == name)
}

fn no_accept_label(has_claims: bool) -> Diagnostic {
    let help = match has_claims {
        true => "to check its formulas and never claims, as `pan -a` does, leave out `--accept`",
        false => "a label that starts with `accept` marks a place that no cycle may pass",
    };
    Diagnostic::error("`--accept` has nothing to check: no process has an `accept` label")
        .help(help)
}

fn find(model: &Model, what: &str, name: &str, among: &[Check]) -> Result<Check, Diagnostic> {
    let names: Vec<_> = among.iter().map(|check| check.name(model)).collect();
    if let Some(index) = names.iter().position(|&each| each == name) {
        return Ok(among[index]);
    }
    let all = names.join(", ");
    let help = match closest(name, names) {
        _ if among.is_empty() => format!("the model has no {what}"),
        Some(meant) if among.len() > 1 => format!("did you mean `{meant}`? There are: {all}"),
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("there are: {all}"),
    };
    Err(Diagnostic::error(format!("no {what} is named `{name}`")).help(help))
}
