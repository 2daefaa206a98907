//! The names that may be written at a place. The editor narrows them by what has been typed.

use crate::Position;
use crate::analysis::{Analysis, File};
use crate::hover::PREDEFINED;
use crate::names::{DefinitionId, is_scoped};
use pml_syntax::{Lexeme, NameKind, Symbol};
use rustc_hash::FxHashSet;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub name: String,
    /// None for a word of the language.
    pub kind: Option<NameKind>,
    pub signature: Option<String>,
}

/// What the text before the cursor asks for.
enum Wanted {
    Nothing,
    Anything,
    Proctype,
    /// Of this kind, and written in this definition.
    Member(NameKind, DefinitionId),
}

impl Analysis {
    pub fn completions(&self, path: &Path, position: Position) -> Vec<Completion> {
        let Some((file, offset)) = self.offset(path, position) else {
            return Vec::new();
        };
        let around = self.bodies_around(file, offset);
        let wanted = (self.wanted(file, offset, &around)).unwrap_or(Wanted::Nothing);
        let definitions = self.names.definitions.iter().zip(&self.names.owners);
        let offered = definitions.filter(|&(it, &owner)| match wanted {
            Wanted::Nothing => false,
            Wanted::Proctype => it.kind == NameKind::Proctype,
            Wanted::Member(kind, of) => it.kind == kind && owner == Some(of),
            Wanted::Anything => match it.kind {
                NameKind::Label | NameKind::Field | NameKind::Property => false,
                kind => !is_scoped(kind) || owner.is_some_and(|it| around.contains(&it)),
            },
        });
        // Neither `init` nor a predefined macro is worth offering as a name.
        let mut seen = FxHashSet::from_iter(Symbol::keywords());
        let offered = offered
            .filter(|(it, _)| self.sources.name(it.span.file) != "<predefined>")
            .filter(|(it, _)| seen.insert(&it.name));
        let mut completions = Vec::from_iter(offered.map(|(it, _)| Completion {
            name: it.name.clone(),
            kind: Some(it.kind),
            signature: Some(it.signature.clone()),
        }));
        if matches!(wanted, Wanted::Anything) {
            let keywords = Symbol::keywords().filter(|word| !word.starts_with("c_"));
            let words = keywords.chain(PREDEFINED.map(|(name, _)| name));
            completions.extend(words.map(|word| Completion {
                name: word.into(),
                kind: None,
                signature: None,
            }));
        }
        completions
    }

    /// Outermost first. A process that has no `}` yet goes on to the next definition.
    fn bodies_around(&self, file: &File, offset: usize) -> Vec<DefinitionId> {
        let definitions = &self.names.definitions;
        let last = (definitions.iter())
            .rposition(|it| it.extent.file == file.id && it.extent.start as usize <= offset);
        let around = std::iter::successors(last, |&id| self.names.owners[id]).filter(|&id| {
            let it = &definitions[id];
            let is_open = || !self.sources.excerpt(it.extent).ends_with('}');
            offset <= it.extent.end as usize || (it.kind == NameKind::Proctype && is_open())
        });
        let mut around = Vec::from_iter(around);
        around.reverse();
        around
    }

    fn wanted(&self, file: &File, offset: usize, around: &[DefinitionId]) -> Option<Wanted> {
        let mut before = (file.lexemes).partition_point(|(_, range)| range.start < offset);
        if let Some((lexeme, range)) = file.lexemes[..before].last()
            && offset <= range.end
        {
            match lexeme {
                Lexeme::Name | Lexeme::Keyword => before -= 1,
                Lexeme::Punctuation => {}
                _ => return None,
            }
        }
        let Some(mark) = before.checked_sub(1) else {
            return Some(Wanted::Anything);
        };
        let definitions = &self.names.definitions;
        let proctype = || {
            let owner = self.selected(file, mark)?;
            (definitions[owner].kind == NameKind::Proctype).then_some(owner)
        };
        Some(match self.spelling(file, mark) {
            "run" => Wanted::Proctype,
            "goto" => Wanted::Member(NameKind::Label, *around.first()?),
            "@" => Wanted::Member(NameKind::Label, proctype()?),
            "." => {
                let record = definitions[self.selected(file, mark)?].record?;
                let record = definitions.iter().position(|it| it.span == record)?;
                Wanted::Member(NameKind::Field, record)
            }
            ":" if let Some(owner) = proctype() => Wanted::Member(NameKind::Local, owner),
            _ => Wanted::Anything,
        })
    }

    /// What the `name` or `name[...]` before the lexeme `mark` means.
    fn selected(&self, file: &File, mark: usize) -> Option<DefinitionId> {
        let mut depth = 0;
        let name = (0..mark).rfind(|&index| {
            let (was_inside, spelling) = (depth > 0, self.spelling(file, index));
            depth += i32::from(spelling == "]") - i32::from(spelling == "[");
            depth <= 0 && !was_inside
        })?;
        self.names.meaning(file, name).first().copied()
    }
}
