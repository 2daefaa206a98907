//! What waits until every proctype is known: the arguments of `run`, and remote labels and locals.

use super::Resolver;
use super::reference::Path;
use crate::flow::{ControlFlowGraph, add_graph};
use crate::{ExprKind, Initial, LocationId, Place, ProctypeId, VariableId};
use pml_source::{Diagnostic, Span, closest};
use pml_syntax::ast::Name;
use pml_syntax::wrong_count;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Links {
    /// Each `run`, with how many values it passes.
    pub runs: Vec<(ProctypeId, usize, Span)>,
    /// The proctypes with a mistake in their parameters.
    pub uncallable: FxHashSet<ProctypeId>,
    watched: Vec<(ProctypeId, Name)>,
    /// Each `P@label`, with repeats.
    remote_labels: Vec<(ProctypeId, Name)>,
    /// Each `P:x` that was met while `x` might still be declared.
    awaited: Vec<(ProctypeId, Path)>,
    /// What each of those reads.
    found: Vec<Place>,
    pub has_all_locals: bool,
}

impl Links {
    /// What stands for a remote local until `link`. Its variable counts down from the largest id.
    pub fn await_local(&mut self, proctype: ProctypeId, path: Path) -> Place {
        let indices = path.selectors.iter().filter_map(|(_, index)| index.clone());
        let place = Place {
            variable: VariableId(u32::MAX - self.awaited.len() as u32),
            indices: indices.collect(),
            span: path.span,
        };
        self.awaited.push((proctype, path));
        place
    }

    /// What stands for the locations of `label` until `link`: its position in `watched`.
    pub fn watch(&mut self, proctype: ProctypeId, label: Name) -> Vec<LocationId> {
        self.remote_labels.push((proctype, label));
        let known = self
            .watched
            .iter()
            .position(|&(owner, name)| (owner, name.symbol) == (proctype, label.symbol));
        let position = known.unwrap_or_else(|| {
            self.watched.push((proctype, label));
            self.watched.len() - 1
        });
        vec![LocationId(position as u32)]
    }
}

impl Resolver<'_> {
    pub(super) fn find_awaited_locals(&mut self) {
        self.links.has_all_locals = true;
        for (proctype, path) in std::mem::take(&mut self.links.awaited) {
            if self.has_given_up() {
                return;
            }
            let place = self.local_of(proctype, path);
            self.links.found.extend(place);
        }
    }

    pub(super) fn check_links(&mut self, cfgs: &[ControlFlowGraph]) {
        for &(id, given, span) in self
            .links
            .runs
            .iter()
            .filter(|run| !self.links.uncallable.contains(&run.0))
        {
            let proctype = &self.model[id];
            if given != proctype.parameters.len() {
                let mut error = wrong_count(
                    &format!("`{}`", proctype.name),
                    proctype.parameters.len(),
                    given,
                    span,
                    proctype.span,
                );
                if proctype
                    .parameters
                    .iter()
                    .any(|parameter| self.model[parameter.variable].path.len() > 1)
                {
                    error = error.help("a record counts as one argument for each number in it");
                }
                self.errors.push(error);
            }
        }
        for &(id, label) in &self.links.remote_labels {
            let labels = &cfgs[id.index()].labels;
            let mut is_found = false;
            for other in labels.iter().filter(|it| it.name.symbol == label.symbol) {
                self.index_use(label, other.name);
                is_found = true;
            }
            if !is_found && !self.is_excused(label) {
                let text = self.text(label);
                let error =
                    Diagnostic::error(format!("`{}` has no label `{text}`", self.model[id].name))
                        .at(label.span);
                self.errors
                    .push(error.suggest(closest(text, labels.iter().map(|label| &*label.text))));
            }
        }
    }

    /// Makes the graphs, and gives each remote reference its locations or its variable.
    pub(super) fn link(&mut self, cfgs: Vec<ControlFlowGraph>) {
        let mut initials = self
            .model
            .variables
            .iter()
            .map(|variable| &variable.initial);
        let has_rendezvous = initials
            .any(|initial| matches!(initial, Initial::Channels(channel) if channel.capacity == 0));
        for (id, cfg) in self.model.proctype_ids().zip(cfgs) {
            add_graph(&mut self.model, id, cfg, has_rendezvous);
        }
        if self.links.watched.is_empty() && self.links.found.is_empty() {
            return;
        }
        let mut by_label = FxHashMap::<_, Vec<_>>::default();
        for id in self.model.location_ids() {
            for label in &self.model[id].labels {
                by_label
                    .entry((self.model[id].owner, &**label))
                    .or_default()
                    .push(id);
            }
        }
        let watched = self
            .links
            .watched
            .iter()
            .map(|&(id, label)| by_label.remove(&(id, self.text(label))).unwrap_or_default());
        let watched: Vec<_> = watched.collect();
        let found = &self.links.found;
        self.model
            .change_expressions(&mut |expr| match &mut expr.kind {
                ExprKind::At(_, locations) => *locations = watched[locations[0].index()].clone(),
                ExprKind::RemoteRead(_, place) => {
                    if let Some(found) = found.get((u32::MAX - place.variable.0) as usize) {
                        *place = found.clone();
                    }
                }
                _ => {}
            });
    }
}
