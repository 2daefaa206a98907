//! Where each `goto` leads.

use super::cfg::{ControlFlowGraph, Kind};
use crate::Action;
use pml_source::Diagnostic;
use pml_syntax::ast::Name;
use pml_syntax::{Symbol, defined_twice};

/// A label's name, its scope and its index, which sort in that order.
type Entry = (Symbol, usize, usize);

impl ControlFlowGraph {
    /// Links each `goto` to its label, once the whole body is added. Gives the label of each.
    pub fn link_jumps(&mut self, errors: &mut Vec<Diagnostic>) -> Vec<Option<Name>> {
        let entries = self.labels.iter().enumerate();
        let mut entries: Vec<Entry> = entries
            .map(|(index, label)| (label.name.symbol, label.scope, index))
            .collect();
        entries.sort_unstable();
        for pair in entries
            .windows(2)
            .filter(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1))
        {
            let [first, again] = [pair[0].2, pair[1].2].map(|index| &self.labels[index]);
            errors.push(defined_twice(
                &format!("the label `{}`", again.text),
                again.name.span,
                first.name.span,
            ));
        }
        let mut targets = Vec::new();
        for &(node, name, scope) in &self.gotos {
            let label =
                (self.nearest(&entries, name.symbol, scope)).map(|label| &self.labels[label]);
            if let Some(label) = label {
                self.nodes[node].next = label.node;
            }
            targets.push(label.map(|label| label.name));
        }
        for id in 0..self.nodes.len() {
            if matches!(self.nodes[id].kind, Kind::Jump) {
                let (jump, target) = (&self.nodes[id], &self.nodes[self.nodes[id].next]);
                if target.context.d_step.is_some() && target.context.d_step != jump.context.d_step {
                    errors.push(
                        Diagnostic::error("a jump cannot enter a `d_step`")
                            .at(jump.span)
                            .label(target.span, "it leads here"),
                    );
                }
                self.nodes[id].keeps_atomic = jump.context.atomic && target.context.atomic;
            }
        }
        self.break_free_cycles();
        targets
    }

    /// The label in the innermost scope around `scope` that holds one, at any depth. Each call of
    /// an inline thus finds its own.
    fn nearest(&self, entries: &[Entry], name: Symbol, scope: usize) -> Option<usize> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].outer).find_map(|scope| {
            let within = &self.scopes[scope].within;
            let &(found, at, index) =
                entries.get(entries.partition_point(|&entry| entry < (name, within.start, 0)))?;
            (found == name && within.contains(&at)).then_some(index)
        })
    }

    /// Makes one jump of `a: goto a` and its like a step, so that following jumps always ends.
    fn break_free_cycles(&mut self) {
        let mut reached_from = vec![None; self.nodes.len()];
        for start in 0..self.nodes.len() {
            let mut at = start;
            while self.nodes[at].is_free() && reached_from[at].is_none() {
                reached_from[at] = Some(start);
                at = self.nodes[at].next;
            }
            if reached_from[at] == Some(start) {
                self.nodes[at].kind = Kind::Step(Action::Skip);
            }
        }
    }
}
