//! What to colour each piece of a file as.

use crate::Range;
use crate::analysis::Analysis;
use pml_syntax::{Lexeme, NameKind};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// Anything but a name that is known.
    Lexeme(Lexeme),
    Name {
        kind: NameKind,
        is_definition: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coloured {
    /// A comment's or a string's may span lines.
    pub range: Range,
    pub colour: Colour,
}

impl Analysis {
    /// In order, and of everything but blank space.
    pub fn colours(&self, path: &Path) -> Vec<Coloured> {
        let Some(file) = self.file(path) else {
            return Vec::new();
        };
        let each = (file.lexemes.iter().enumerate()).map(|(index, (lexeme, bytes))| Coloured {
            range: file.lines.range(bytes.clone()),
            colour: match self.names.meaning(file, index) {
                [] => Colour::Lexeme(*lexeme),
                &[id, ..] => Colour::Name {
                    kind: self.names.definitions[id].kind,
                    is_definition: self.names.is_definition(file, index),
                },
            },
        });
        each.collect()
    }
}
