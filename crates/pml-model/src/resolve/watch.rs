//! Expressions whose values people ask to see.

use super::Resolver;
use crate::watch::WATCH;
use crate::{Expr, ExprKind, Initial, Place, Question, VariableId};
use pml_source::Diagnostic;
use pml_syntax::ast::{self, ExprKind as Written, Reference};

/// Of a whole array or record.
const MOST_BYTES: u64 = 1024;

impl Resolver<'_> {
    /// Adds a property for each scalar, so that it is linked and vetted as any question is.
    pub(super) fn watch(&mut self, written: &ast::Expr) {
        let span = self.reader.sources().in_body(written.span);
        let scalars = match &written.kind {
            Written::Reference(reference) if self.names_variable(reference) => {
                self.scalars_of(reference)
            }
            _ => self.expression(written).map(|only| vec![only]),
        };
        for scalar in scalars.unwrap_or_default() {
            if let Some(part) = scalar.subexpressions().find(|it| needs_upkeep(it)) {
                let message = "`_last`, `timeout`, `enabled` and `pc_value` cannot be shown";
                return self.errors.push(Diagnostic::error(message).at(part.span));
            }
            self.add_property(WATCH.into(), span, Question::Reach(scalar));
        }
    }

    fn scalars_of(&mut self, reference: &Reference) -> Option<Vec<Expr>> {
        let part = self.part(reference)?;
        let (start, span) = (&part.place, reference.span);
        if self.size(part.shape, &Initial::Zero).bytes > MOST_BYTES {
            let error = Diagnostic::error("this is too large to show whole").at(span);
            return self.refuse(error.help("name one element or field of it"));
        }
        let mut scalars = Vec::new();
        let mut add = |_, variable, inner: &[u32]| {
            let inner = inner.iter().map(|&index| Expr::number(index as i32, span));
            scalars.push(Expr::read(Place {
                variable: VariableId(variable),
                indices: start.indices.iter().cloned().chain(inner).collect(),
                span,
            }));
        };
        self.for_each_scalar(part.shape, start.variable.0, &mut Vec::new(), &mut add);
        Some(scalars)
    }
}

/// A run keeps track of these only if the model asks for them, and a watch must not change it.
fn needs_upkeep(part: &Expr) -> bool {
    matches!(
        part.kind,
        ExprKind::Last | ExprKind::Timeout | ExprKind::Enabled(_) | ExprKind::PcValue(_)
    )
}
