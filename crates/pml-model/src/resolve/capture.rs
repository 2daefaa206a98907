//! Refuses a model that gives a name in a question from outside it a meaning that is surely not
//! the one intended.

use super::Resolver;
use super::names::Binding;
use crate::flow::ControlFlowGraph;
use crate::{BinaryOp, Expr, ExprKind, Question, UnaryOp};
use pml_source::Diagnostic;
use pml_syntax::{BorrowedMacro, word};
use rustc_hash::FxHashSet;

impl Resolver<'_> {
    pub(super) fn refuse_hiding_macros(&mut self, cfgs: &[ControlFlowGraph]) {
        let mut seen = FxHashSet::default();
        for borrowed in self.reader.borrowed_macros() {
            if seen.insert((borrowed.name, borrowed.after, borrowed.opens_argument))
                && let Some(what) = self.hidden_by(borrowed, cfgs)
            {
                let name = &self.reader.symbols()[borrowed.name];
                let message = format!("the model's macro `{name}` hides {what} of that name");
                let error = (Diagnostic::error(message).at(borrowed.used_at))
                    .label(borrowed.defined_at, "it is defined here");
                self.errors.push(error.help("rename the macro"));
            }
        }
    }

    /// What the name would mean at that place, were it no macro.
    fn hidden_by(&self, used: &BorrowedMacro, cfgs: &[ControlFlowGraph]) -> Option<&'static str> {
        let may_follow = |symbol| used.opens_argument || used.after == Some(symbol);
        let mut labels = cfgs.iter().flat_map(|cfg| &cfg.labels);
        let mut fields = self.records.iter().flat_map(|record| &record.fields);
        Some(match self.names.get(used.name) {
            Some(Binding::Variable(..)) => "a variable",
            Some(Binding::Constant(..)) => "an mtype value",
            _ if self.proctypes.contains_key(&used.name) => "a proctype",
            _ if may_follow(word::AT) && labels.any(|it| it.name.symbol == used.name) => "a label",
            _ if may_follow(word::DOT) && fields.any(|it| it.name.symbol == used.name) => "a field",
            _ if may_follow(word::COLON) && self.locals.keys().any(|it| it.1 == used.name) => {
                "a variable"
            }
            _ => return None,
        })
    }

    pub(super) fn refuse_captured_names(&mut self, question: &Question) {
        for condition in question.expressions() {
            let parts = || condition.subexpressions();
            let mut tests = parts().flat_map(tested_by).chain([condition]);
            let error = (tests.find_map(|test| self.mtype_for_variable(test)))
                .or_else(|| parts().find_map(|part| self.proctype_for_variable(part)));
            self.errors.extend(error);
        }
    }

    fn mtype_for_variable(&self, test: &Expr) -> Option<Diagnostic> {
        test.constant()?;
        let is_name = |part: &&Expr| matches!(part.kind, ExprKind::Symbol(..));
        let names = || test.subexpressions().filter(is_name);
        // `MODE == fifo`, with a macro for `MODE`, is meant to be constant.
        let is_setting = names().any(|name| name.span.expansion != test.span.expansion);
        let name = names().next().filter(|_| !is_setting)?;
        let text = self.reader.sources().excerpt(name.span);
        let error = Diagnostic::error(format!("`{text}` is an mtype name, not a variable"));
        Some(error.label(test.span, "this would be the same in every state"))
    }

    /// `(c -> a : b)` is an implication, if `a` is a proctype with a local `b`.
    fn proctype_for_variable(&self, part: &Expr) -> Option<Diagnostic> {
        let ExprKind::RemoteRead(remote, _) = &part.kind else {
            return None;
        };
        let name = &self.model[remote.proctype].name;
        self.names.get(self.reader.symbols().find(name)?)?;
        let error = Diagnostic::error(format!("`{name}` is both a proctype and a variable"));
        Some(error.at(part.span).help("rename one of them"))
    }
}

/// The operands of `expr` that are taken for true or false.
fn tested_by(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
            expr.operands()
        }
        ExprKind::Conditional(parts) => vec![&parts[0]],
        _ => Vec::new(),
    }
}
