//! A model's parts as people read them.

mod printf;
mod show;

pub(crate) use printf::format_warning;

use crate::{Action, Model, TransitionId, Type, VariableId};
use pml_source::Span;
use std::fmt::Write;

/// A longer `d_step` is shown by its start.
const D_STEP_CHARACTERS: usize = 60;

impl Model {
    /// As written, on one line and without comments.
    pub fn text(&self, span: Span) -> String {
        pml_syntax::one_line(self.sources.excerpt(span))
    }

    /// As written, or for a step that is not written, what it does.
    pub fn statement_text(&self, id: TransitionId) -> String {
        let transition = &self[id];
        match &transition.action {
            Action::Exit => "(terminates)".into(),
            action if transition.generated => self.show_action(action),
            Action::DStep => {
                let text = self.text(transition.span);
                match text.char_indices().nth(D_STEP_CHARACTERS) {
                    Some((cut, _)) => format!(
                        "{} ... }}",
                        text[..cut]
                            .rsplit_once(' ')
                            .map_or(&text[..cut], |(start, _)| start)
                    ),
                    None => text,
                }
            }
            _ => self.text(transition.span),
        }
    }

    /// Such as `grid[1].cell[2]`.
    pub fn element_name(&self, variable: VariableId, element: u32) -> String {
        let mut stride = self[variable].elements();
        let indices = self[variable].dimensions().map(|length| {
            stride /= length;
            element / stride % length
        });
        self.path_text(variable, indices)
    }

    /// The variable's name with as many of its indices as are given.
    fn path_text(
        &self,
        variable: VariableId,
        mut indices: impl Iterator<Item = impl std::fmt::Display>,
    ) -> String {
        let mut text = String::new();
        for segment in &self[variable].path {
            if !text.is_empty() {
                text.push('.');
            }
            text.push_str(&segment.name);
            if let Some(index) = segment.length.and_then(|_| indices.next()) {
                let _ = write!(text, "[{index}]");
            }
        }
        text
    }

    /// With the names of mtypes, and `true` and `false` for a `bool`.
    pub fn show_value(&self, ty: Type, value: i32) -> String {
        match ty {
            Type::Bool => (value != 0).to_string(),
            Type::Mtype(mtype) => {
                let name = usize::try_from(value)
                    .ok()
                    .and_then(|value| self[mtype].values.get(value.checked_sub(1)?));
                name.cloned().unwrap_or_else(|| value.to_string())
            }
            Type::Unsigned(_) => (value as u32).to_string(),
            _ => value.to_string(),
        }
    }
}
