//! How a trail names a statement, and finds it again.

use pml_model::{Model, TransitionId};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub struct Statement {
    pub proctype: String,
    /// Among the statements of its proctype, from 1.
    pub ordinal: u32,
    /// For people only: comments may move it.
    pub line: u32,
    pub text: String,
}

impl Statement {
    /// `names` is from [`proctype_names`].
    pub fn of(model: &Model, names: &[String], id: TransitionId) -> Self {
        let transition = &model[id];
        Self {
            proctype: names[transition.owner.index()].clone(),
            ordinal: id.0 - model[transition.owner].transitions.start + 1,
            line: model.sources.place(transition.span).line,
            text: model.text(transition.span),
        }
    }

    /// How steps refer to it, such as `worker#3@17`.
    pub fn key(&self) -> String {
        format!("{}#{}@{}", self.proctype, self.ordinal, self.line)
    }

    pub fn from_key(key: &str, text: String) -> Option<Self> {
        let (proctype, numbers) = key.split_once('#')?;
        let (ordinal, line) = numbers.split_once('@')?;
        Some(Self {
            proctype: proctype.to_owned(),
            ordinal: ordinal.parse().ok().filter(|&ordinal| ordinal > 0)?,
            line: line.parse().ok()?,
            text,
        })
    }

    /// The same statement in `model`, or why it is not there.
    pub fn find(&self, model: &Model, names: &[String]) -> Result<TransitionId, String> {
        let Self { proctype, text, .. } = self;
        let owner = (names.iter().position(|name| name == proctype))
            .ok_or_else(|| format!("the model has no proctype `{proctype}`"))?;
        let expected = format!("the trail has `{text}` (line {})", self.line);
        let id = (model.proctypes[owner].transition_ids())
            .nth(self.ordinal as usize - 1)
            .ok_or_else(|| format!("{expected}, but `{proctype}` has fewer statements now"))?;
        let now = Statement::of(model, names, id);
        if now.text.replace(' ', "") == text.replace(' ', "") {
            Ok(id)
        } else {
            let Self { text, line, .. } = now;
            Err(format!(
                "{expected} where the model has `{text}` (line {line})"
            ))
        }
    }
}

/// A distinct name for each proctype: a second `init` is `init~2`.
pub fn proctype_names(model: &Model) -> Vec<String> {
    let mut seen = FxHashMap::default();
    let names = model.proctypes.iter().map(|proctype| {
        let count = seen.entry(&proctype.name).or_insert(0);
        *count += 1;
        match *count {
            1 => proctype.name.clone(),
            count => format!("{}~{count}", proctype.name),
        }
    });
    names.collect()
}
