//! What each written name means, and where else it is written.
//!
//! The front end says so for all text that reaches the model. Other text remains: a statement with
//! an error, a branch that `#if` leaves out, an unused macro or inline. Promela has no shadowing,
//! so a name there is taken for the one of its spelling that is in scope.

use crate::analysis::{Analysis, File, bytes};
use crate::{Location, Position};
use pml_source::{FileId, Sources, Span};
use pml_syntax::{Definition, Lexeme, NameKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

/// An index into `Names::definitions`.
pub(crate) type DefinitionId = usize;
/// A file, and the index of one of its lexemes.
pub(crate) type Occurrence = (FileId, usize);

pub(crate) struct Names {
    /// In the order written, each before those within it.
    pub definitions: Vec<Definition>,
    /// For each, the innermost other that it is written in.
    pub owners: Vec<Option<DefinitionId>>,
    /// A name in a macro or an inline may mean something else in each use.
    pub meanings: BTreeMap<Occurrence, Vec<DefinitionId>>,
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

/// Whether such a name is known only within its owner.
pub(crate) fn is_scoped(kind: NameKind) -> bool {
    use NameKind::*;
    matches!(kind, Local | Label | Parameter | Field)
}

impl Names {
    pub fn new(
        mut definitions: Vec<Definition>,
        uses: &FxHashSet<(Span, Span)>,
        files: &BTreeMap<FileId, File>,
        sources: &Sources,
    ) -> Self {
        let mut seen = FxHashSet::default();
        definitions.retain(|it| seen.insert((it.span, it.name.clone())));
        definitions.sort_by_key(|it| (it.span.file, it.extent.start, Reverse(it.extent.end)));
        let mut names = Self {
            owners: owners(&definitions),
            definitions,
            meanings: BTreeMap::new(),
        };
        names.meanings = names.find_meanings(uses, files, sources);
        names
    }

    fn find_meanings(
        &self,
        uses: &FxHashSet<(Span, Span)>,
        files: &BTreeMap<FileId, File>,
        sources: &Sources,
    ) -> BTreeMap<Occurrence, Vec<DefinitionId>> {
        let (mut by_place, mut by_name) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        let mut resolved = FxHashMap::<Span, Vec<Span>>::default();
        for (id, Definition { span, name, .. }) in self.definitions.iter().enumerate() {
            by_place.insert((*span, &**name), id);
            by_name.entry(&**name).or_default().push(id);
            resolved.entry(*span).or_default().push(*span);
        }
        for &(used, defined) in uses {
            resolved.entry(used).or_default().push(defined);
        }
        let mut meanings = Vec::new();
        for file in files.values() {
            let text = sources.text(file.id);
            let mut before = "";
            for (index, (lexeme, range)) in file.lexemes.iter().enumerate() {
                let (name, span) = (&text[range.clone()], Span::new(file.id, range.clone()));
                if *lexeme == Lexeme::Name
                    && let Some(namesakes) = by_name.get(name)
                {
                    let places = resolved.get(&span).into_iter().flatten();
                    let mut found = Vec::from_iter(
                        places.filter_map(|&place| by_place.get(&(place, name)).copied()),
                    );
                    if found.is_empty() {
                        found = self.guess(namesakes, span, before);
                    }
                    found.sort_unstable();
                    found.dedup();
                    meanings.extend((!found.is_empty()).then_some(((file.id, index), found)));
                }
                before = name;
            }
        }
        meanings.into_iter().collect()
    }

    /// `before` is the lexeme before the name.
    fn guess(&self, namesakes: &[DefinitionId], span: Span, before: &str) -> Vec<DefinitionId> {
        let those = |test: &dyn Fn(DefinitionId, NameKind) -> bool| {
            let all = namesakes.iter().copied();
            Vec::from_iter(all.filter(|&id| test(id, self.definitions[id].kind)))
        };
        let is_near =
            |id: usize| self.owners[id].is_some_and(|it| holds(self.definitions[it].extent, span));
        let nearest = match before {
            "." => return those(&|_, kind| kind == NameKind::Field),
            "@" => return those(&|_, kind| kind == NameKind::Label),
            "goto" => those(&|id, kind| kind == NameKind::Label && is_near(id)),
            _ => those(&|id, kind| is_scoped(kind) && is_near(id)),
        };
        match nearest.is_empty() {
            true => those(&|_, kind| !is_scoped(kind) && kind != NameKind::Property),
            false => nearest,
        }
    }

    pub fn meaning(&self, file: &File, lexeme: usize) -> &[DefinitionId] {
        self.meanings.get(&(file.id, lexeme)).map_or(&[], |it| it)
    }

    /// Those that must keep one name with `start`, because some text names several of them. All
    /// macros of one name do too, since `#ifdef` cannot tell them apart.
    pub fn linked(&self, start: &[DefinitionId]) -> FxHashSet<DefinitionId> {
        let mut linked = FxHashSet::from_iter(start.iter().copied());
        let macros = (0..self.definitions.len()).filter(|&id| {
            let it = &self.definitions[id];
            it.kind == NameKind::Macro
                && (start.iter()).any(|&other| self.definitions[other].name == it.name)
        });
        let macros = Vec::from_iter(macros);
        loop {
            let known = linked.len();
            for group in self.meanings.values().chain([&macros]) {
                if group.iter().any(|id| linked.contains(id)) {
                    linked.extend(group);
                }
            }
            if linked.len() == known {
                return linked;
            }
        }
    }

    pub fn occurrences(&self, of: &FxHashSet<DefinitionId>) -> Vec<Occurrence> {
        let all = self.meanings.iter();
        let found = all.filter(|(_, meaning)| meaning.iter().any(|id| of.contains(id)));
        found.map(|(&occurrence, _)| occurrence).collect()
    }

    pub fn is_definition(&self, file: &File, lexeme: usize) -> bool {
        let span = Span::new(file.id, file.lexemes[lexeme].1.clone());
        (self.meaning(file, lexeme).iter()).any(|&id| self.definitions[id].span == span)
    }
}

fn owners(definitions: &[Definition]) -> Vec<Option<DefinitionId>> {
    let mut open: Vec<DefinitionId> = Vec::new();
    let each = definitions.iter().enumerate().map(|(id, definition)| {
        let is_within = |&outer: &usize| {
            let outer = definitions[outer].extent;
            outer != definition.extent && holds(outer, definition.extent)
        };
        open.truncate(open.iter().rposition(is_within).map_or(0, |at| at + 1));
        let owner = open.last().copied();
        open.push(id);
        owner
    });
    each.collect()
}

impl Analysis {
    /// Of the name at `position`, or the file that an `#include` there names.
    pub fn definitions(&self, path: &Path, position: Position) -> Vec<Location> {
        let Some((file, offset)) = self.offset(path, position) else {
            return Vec::new();
        };
        let meaning = (file.name_at(offset)).map_or(&[][..], |it| self.names.meaning(file, it));
        let includes = (self.includes.iter())
            .find(|(named, _)| named.file == file.id && bytes(*named).contains(&offset));
        let spans = meaning.iter().map(|&id| self.names.definitions[id].span);
        let spans = spans.chain(includes.map(|&(_, start)| start));
        spans.filter_map(|span| self.location(span)).collect()
    }

    /// Each place that names what `position` does, and whether it is a definition.
    pub fn references(&self, path: &Path, position: Position) -> Vec<(Location, bool)> {
        let Some((file, lexeme)) = self.name_at(path, position) else {
            return Vec::new();
        };
        let meaning = self.names.meaning(file, lexeme).iter().copied().collect();
        let each = self.names.occurrences(&meaning).into_iter();
        let each = each.map(|(file, lexeme)| {
            let file = &self.files[&file];
            let location = file.location(file.lexemes[lexeme].1.clone());
            (location, self.names.is_definition(file, lexeme))
        });
        each.collect()
    }
}
