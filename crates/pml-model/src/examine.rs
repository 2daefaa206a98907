//! All that the front end can say of a text, however broken: what an editor shows.

use crate::load::{distinct, open, read_and_resolve, with_reader};
use crate::{Input, load};
use pml_source::{Diagnostic, Sources};
use pml_syntax::Index;

#[derive(Debug)]
pub struct Examination {
    pub sources: Sources,
    /// Errors and warnings. It has an error if a check of all that the model states would be refused.
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
}

pub fn examine(input: &Input) -> Examination {
    let (index, sources, diagnostics) = with_reader(&input.files, |reader| {
        reader.start_index();
        let diagnostics = read_and_resolve(reader, input).map(|loaded| {
            let blocks = loaded.uncheckable.into_iter().map(|(_, error)| error);
            let claims = (loaded.uncheckable_claims.into_iter()).map(|(_, error)| error);
            blocks.chain(claims).chain(loaded.warnings).collect()
        });
        let index = reader.index().map(|mut index| std::mem::take(&mut *index));
        (index, diagnostics.unwrap_or_else(|found| found))
    });
    Examination {
        sources,
        diagnostics: distinct(diagnostics),
        index: index.unwrap_or_default(),
    }
}

/// What the macros at the end of the model make of `text`.
pub fn expand_macros(input: &Input, text: &str) -> Option<String> {
    let (expansion, ..) = with_reader(&input.files, |reader| {
        let expansion = open(reader, input).and_then(|model| {
            reader.expansion(model)?;
            let file = reader.add_text("text", text);
            reader.expansion(file)
        });
        (expansion.ok(), Vec::new())
    });
    expansion
}

/// The value of an expression that names nothing.
pub fn evaluate_constant(expression: &str) -> Option<i32> {
    let input = Input {
        text: Some(format!("int value = ({expression}); init {{ skip }}")),
        ..Input::default()
    };
    let model = load(&input).ok()?.model;
    model
        .variables
        .first()?
        .initial
        .values()
        .first()?
        .constant()
}
