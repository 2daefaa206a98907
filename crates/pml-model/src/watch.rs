//! Expressions about a model that is loaded already: for `--watch`, and at a prompt.

use crate::load::{read_and_resolve_with, unless_refused};
use crate::{Expr, ExprKind, Input, Model};
use pml_source::{Diagnostic, Refusal};

/// The name of a watch's text in messages, and of its properties while it is resolved.
pub(crate) const WATCH: &str = "expression";

/// No check knows of it, so it changes no verdict, count or trail.
#[derive(Clone, Debug)]
pub struct Watch {
    pub text: String,
    /// The expression, or each scalar of a whole array or record. Their spans mean nothing.
    pub scalars: Vec<Expr>,
}

impl Watch {
    /// `model` was loaded from `input`. It is read again, for its macros and its names.
    pub fn new(input: &Input, model: &Model, text: &str) -> Result<Self, Refusal> {
        let known = &model.sources;
        let input = Input {
            text: known.files().next().map(|main| known.text(main).to_owned()),
            ..input.clone()
        };
        let (loaded, sources, _) = unless_refused(&input.files, |reader| {
            read_and_resolve_with(reader, &input, Some(text))
        })?;
        let mut files = known.files().zip(sources.files());
        if let Some((file, _)) = files.find(|&(old, new)| known.text(old) != sources.text(new)) {
            let name = known.name(file);
            return Err(Refusal::new(format!(
                "{name} has changed since it was read"
            )));
        }
        let refuse = |error| Err(Refusal::within(&sources, error));
        if let Some((_, error)) = loaded.uncheckable.iter().find(|(name, _)| name == WATCH) {
            return refuse(error.clone());
        }
        let own = loaded.model.properties.iter().skip(model.properties.len());
        let scalars: Vec<_> = (own.flat_map(|it| it.question.expressions()).cloned()).collect();
        let is_nowhere = |it: &&Expr| matches!(&it.kind, ExprKind::At(_, at) if at.is_empty());
        if let Some(part) = (scalars.iter().flat_map(Expr::subexpressions)).find(is_nowhere) {
            let error = Diagnostic::error("no process ever stands at this label").at(part.span);
            return refuse(
                error.help("a jump takes no step: label the statement that it leads to"),
            );
        }
        Ok(Self {
            text: pml_syntax::one_line(text),
            scalars,
        })
    }
}
